#!/bin/bash
# The study's link to PBS Professional or OpenPBS. Edit it freely: gridboost never writes it again.
# It follows the manual of PBS, and has run only against stand-ins for qsub and qselect.
#
#   qsub.sh start LIBRARY RANKS FOLDER [OPTION...] -- PROGRAM ARGUMENT...
#       submits one point, and prints only the job's identifier
#   qsub.sh jobs
#       prints the identifiers of your jobs that wait or run, and fails if it cannot tell
#
# The study sets STUDY_WALLTIME and, where they apply, STUDY_SHARE_NODES and STUDY_RANKS_PER_NODE.
set -eo pipefail

if [ "$1" = jobs ]; then
	exec qselect -u "$(id -un)"
fi

library=$2 ranks=$3 folder=$4
shift 4
options=()
while [ "$1" != -- ]; do options+=("$1"); shift; done
shift

threads=1
for argument; do
	case $argument in --threads=[1-9]*) threads=${argument#*=} ;; --) break ;; esac
done

# A chunk is one rank that PBS may place anywhere, or else all the ranks of one node.
per_chunk=${STUDY_RANKS_PER_NODE:-1} place=free
[ -z "$STUDY_RANKS_PER_NODE" ] || place=scatter
[ -n "$STUDY_SHARE_NODES" ] || place+=:exclhost
chunks=$(((ranks + per_chunk - 1) / per_chunk))

# A PBS script takes no arguments, so they travel in a file.
printf '%s\0' "$library" "$ranks" "$PWD" "$@" >"$folder/arguments"
cd "$folder"
qsub -N gridboost-study -V -j oe -S /bin/bash -l "select=$chunks:ncpus=$((per_chunk * threads)):mpiprocs=$per_chunk" \
	-l "place=$place" -l "walltime=$STUDY_WALLTIME" "${options[@]}" ../../qsub-job.sh
