# shellcheck shell=bash
# The body of the OAR jobs: train, and have OAR submit the job again until it is done.
scripts=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
# shellcheck source=scripts/lib/messages.sh
source "$scripts/lib/messages.sh"

# find_gridboost: the one in the working folder, else the one installed with these scripts, else the one on PATH.
find_gridboost() {
	local installed=''
	[[ $scripts != */share/gridboost/scripts ]] || installed=${scripts%/share/gridboost/scripts}/bin:
	PATH=.:$installed$PATH type -P gridboost
}

# choose_launcher HOSTFILE: writes that file, and sets launch.
choose_launcher() {
	local form
	case $GRIDBOOST_MPI in
	openmpi)
		form=openmpi
		launch=("$(command -v mpirun.openmpi || echo mpirun)" --hostfile "$1" --bind-to none
			--mca plm_rsh_agent oarsh --mca orte_keep_fqdn_hostnames 1)
		;;
	mpich)
		form=hydra
		launch=("$(command -v mpiexec.mpich || echo mpiexec)" -f "$1"
			-launcher ssh -launcher-exec "$(command -v oarsh)")
		;;
	*) refuse "GRIDBOOST_MPI is ${GRIDBOOST_MPI@Q}: give openmpi or mpich" ;;
	esac
	"$scripts/hostfile" --form "$form" ${ranks_per_host:+--slots "$ranks_per_host"} "$OAR_NODEFILE" >"$1"
}

# oar_train ARGUMENT...: runs gridboost train on the job's cores, or ranks_per_host on each host, and exits.
oar_train() {
	[[ -n ${OAR_NODEFILE:-} ]] || refuse "submit this script with oarsub -S"
	GRIDBOOST=${GRIDBOOST:-$(find_gridboost)} ||
		refuse "there is no gridboost here or on PATH: set GRIDBOOST in this script"
	# Each submission has a new number, so the files are named after what stays: the arguments.
	files=gridboost-$(printf '%s\0' "${OAR_ARRAY_INDEX:-}" "$@" | sha256sum | cut -c 1-12)
	trap 'rm -f -- "$files.hosts"' EXIT
	choose_launcher "$files.hosts"
	export GRIDBOOST_MAX_RESTARTS
	exec "$GRIDBOOST" supervise --oar "$files" -- "${launch[@]}" "$GRIDBOOST" train "$@"
}
