#!/bin/bash
# The study's link to Slurm. Edit it freely: gridboost never writes it again.
#
#   sbatch.sh start LIBRARY RANKS FOLDER [OPTION...] -- PROGRAM ARGUMENT...
#       submits one point, and prints only the job's number
#   sbatch.sh jobs
#       prints the numbers of your jobs that wait or run, and fails if it cannot tell
#
# The study sets STUDY_WALLTIME and, where they apply, STUDY_SHARE_NODES and STUDY_RANKS_PER_NODE.
set -eo pipefail

if [ "$1" = jobs ]; then
	exec squeue --noheader --all --user="$(id -u)" --format=%i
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

request=(--ntasks="$ranks" --cpus-per-task="$threads" --time="$STUDY_WALLTIME")
[ -n "$STUDY_SHARE_NODES" ] || request+=(--exclusive)
per_node=$STUDY_RANKS_PER_NODE
[ -z "$per_node" ] || request+=(--nodes=$(((ranks + per_node - 1) / per_node)) --ntasks-per-node="$per_node")

# Slurm gives % a meaning in the log's name.
sbatch --parsable "${request[@]}" --output="${folder//%/%%}/log" --open-mode=append \
	"${options[@]}" "$(dirname "$0")/sbatch-job.sh" "$library" "$@" | cut -d';' -f1
