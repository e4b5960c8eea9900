#!/bin/bash
# One point of the study as an OAR job, started in the point's folder. Add your modules and network settings here.
set -eo pipefail
exec >>log 2>&1

words=()
while IFS= read -r -d '' word; do words+=("$word"); done <arguments
library=${words[0]} ranks=${words[1]} threads=${words[2]} per_node=${words[3]} hosts=$PWD/hosts
cd "${words[4]}"
set -- "${words[@]:5}"

# OAR lists a host once for each core, and a rank takes a core for each thread.
awk -v threads="$threads" -v per_node="$per_node" \
	'(per_node ? ranks_on[$1]++ < per_node : (NR - 1) % threads == 0)' "$OAR_NODEFILE" >"$hosts"

case $library in
openmpi)
	exec "${MPIRUN:-mpirun}" --bind-to none --hostfile "$hosts" \
		--mca plm_rsh_agent oarsh -n "$ranks" "$@"
	;;
mpich)
	exec "${MPIRUN:-mpirun}" -bind-to none -f "$hosts" \
		-launcher ssh -launcher-exec oarsh -n "$ranks" "$@"
	;;
none) exec "$@" ;;
esac
