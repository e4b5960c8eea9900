# shellcheck shell=bash
# The body of the OAR jobs: run a command, and have OAR submit the job again until it is done.
# shellcheck source=scripts/lib/batch.sh
source "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/batch.sh"

# oar_job ARGUMENT...
oar_job() {
	[[ -n ${OAR_NODEFILE:-} ]] || refuse "submit this script with oarsub -S"
	remote_shell=oarsh run_job oar "$OAR_NODEFILE" "${OAR_ARRAY_INDEX:-}" "$@"
}

# Users' copies of earlier job scripts call it by this name.
oar_train() { oar_job "$@"; }
