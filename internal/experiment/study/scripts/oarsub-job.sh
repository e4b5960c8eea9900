#!/bin/bash
# One point of the study as an OAR job, started in the point's folder. Add your modules and network settings here.
set -eo pipefail
exec >>log 2>&1

words=()
while IFS= read -r -d '' word; do words+=("$word"); done <arguments
library=${words[0]} ranks=${words[1]} threads=${words[2]}
set -- "${words[@]:3}"

# OAR lists a host once for each core, and a rank takes a core for each thread.
awk -v threads="$threads" '(NR - 1) % threads == 0' "$OAR_NODEFILE" >hosts

case $library in
openmpi)
	exec "$(command -v mpirun.openmpi || echo mpirun)" --bind-to none --hostfile hosts \
		--mca plm_rsh_agent oarsh -n "$ranks" "$@"
	;;
mpich)
	exec "$(command -v mpiexec.mpich || echo mpiexec)" -bind-to none -f hosts \
		-launcher ssh -launcher-exec oarsh -n "$ranks" "$@"
	;;
none) exec "$@" ;;
esac
