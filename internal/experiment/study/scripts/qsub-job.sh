#!/bin/bash
# One point of the study as a PBS job, submitted from the point's folder. Add your modules and network settings here.
set -eo pipefail
cd "$PBS_O_WORKDIR"
exec >>log 2>&1

words=()
while IFS= read -r -d '' word; do words+=("$word"); done <arguments
library=${words[0]} ranks=${words[1]}
cd "${words[2]}"
set -- "${words[@]:3}"

case $library in
openmpi) exec "${MPIRUN:-mpirun}" --bind-to none --hostfile "$PBS_NODEFILE" -n "$ranks" "$@" ;;
mpich) exec "${MPIRUN:-mpirun}" -bind-to none -f "$PBS_NODEFILE" -n "$ranks" "$@" ;;
none) exec "$@" ;;
esac
