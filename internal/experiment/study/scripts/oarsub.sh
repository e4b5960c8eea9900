#!/bin/bash
# The study's link to OAR. Edit it freely: gridboost never writes it again.
# It follows OAR's manual, and has run only against stand-ins for oarsub and oarstat.
#
#   oarsub.sh start LIBRARY RANKS FOLDER [OPTION...] -- PROGRAM ARGUMENT...
#       submits one point, and prints only the job's number
#   oarsub.sh jobs
#       prints the numbers of your jobs that wait or run, and fails if it cannot tell
set -eo pipefail

walltime=1:00:00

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
	case $argument in --threads=[1-9]*) threads=${argument#*=} ;; esac
done

# OAR hands its command to a shell, so the arguments travel in a file.
printf '%s\0' "$library" "$ranks" "$threads" "$@" >"$folder/arguments"
oarsub -n gridboost-study -l "/core=$((ranks * threads)),walltime=$walltime" -d "$folder" \
	"${options[@]}" 'bash ../../oarsub-job.sh' |
	awk -F= '$1 == "OAR_JOB_ID" { print $2; next } { print | "cat >&2" }'
