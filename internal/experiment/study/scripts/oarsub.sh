#!/bin/bash
# The study's link to OAR. Edit it freely: gridboost never writes it again.
# It follows OAR's manual, and has run only against stand-ins for oarsub and oarstat.
#
#   oarsub.sh start LIBRARY RANKS FOLDER [OPTION...] -- PROGRAM ARGUMENT...
#       submits one point, and prints only the job's number
#   oarsub.sh jobs
#       prints the numbers of your jobs that wait or run, and fails if it cannot tell
#
# The study sets STUDY_WALLTIME and, where they apply, STUDY_SHARE_NODES and STUDY_RANKS_PER_NODE.
set -eo pipefail

if [ "$1" = jobs ]; then
	oarstat -u | awk '$1 ~ /^[0-9]+$/ { print $1 }'
	exit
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

# OAR counts whole nodes only as nodes, so each rank gets one unless the study says how many go on a node.
per_node=${STUDY_RANKS_PER_NODE:-1}
resources=/nodes=$(((ranks + per_node - 1) / per_node))
if [ -n "$STUDY_SHARE_NODES" ] && [ -n "$STUDY_RANKS_PER_NODE" ]; then
	resources+=/core=$((per_node * threads))
elif [ -n "$STUDY_SHARE_NODES" ]; then
	resources=/core=$((ranks * threads)) per_node=0
fi

# OAR hands its command to a shell, so the arguments travel in a file.
printf '%s\0' "$library" "$ranks" "$threads" "$per_node" "$PWD" "$@" >"$folder/arguments"
# The whole request is one -l, as OAR takes several for alternatives.
oarsub -n gridboost-study -l "$resources,walltime=$STUDY_WALLTIME" -d "$folder" \
	"${options[@]}" 'bash ../../oarsub-job.sh' |
	awk -F= '$1 == "OAR_JOB_ID" { print $2; next } { print | "cat >&2" }'
