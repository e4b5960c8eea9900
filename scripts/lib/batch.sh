# shellcheck shell=bash
# The body of the OAR and PBS jobs, which launch with mpirun on the hosts of a node file.
scripts=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
# shellcheck source=scripts/lib/messages.sh
source "$scripts/lib/messages.sh"

# find_gridboost: the one in the working folder, else the one installed with these scripts, else the one on PATH.
find_gridboost() {
	local installed=''
	[[ $scripts != */share/gridboost/scripts ]] || installed=${scripts%/share/gridboost/scripts}/bin:
	PATH=.:$installed$PATH type -P gridboost
}

# find_mpirun DEBIAN-NAME: the first mpirun on PATH. Debian's own is a link that may lead to either library.
find_mpirun() {
	local first
	first=$(type -P mpirun) || first=mpirun
	[[ $(readlink "$first") == /etc/alternatives/* ]] && type -P "$1" || echo "$first"
}

# choose_launcher NODEFILE HOSTFILE: writes the hostfile, and sets launch. A remote_shell takes the place of ssh.
choose_launcher() {
	local form
	if [[ -z ${GRIDBOOST_MPI:-} ]]; then
		GRIDBOOST_MPI=mpich
		[[ $("$GRIDBOOST" --version) != *"Open MPI"* ]] || GRIDBOOST_MPI=openmpi
	fi
	case $GRIDBOOST_MPI in
	openmpi)
		form=openmpi
		launch=("$(find_mpirun mpirun.openmpi)" --hostfile "$2" --bind-to none
			${remote_shell:+--mca plm_rsh_agent "$remote_shell" --mca orte_keep_fqdn_hostnames 1})
		;;
	mpich)
		form=hydra
		launch=("$(find_mpirun mpiexec.mpich)" -f "$2"
			${remote_shell:+-launcher ssh -launcher-exec "$(command -v "$remote_shell")"})
		;;
	*) refuse "GRIDBOOST_MPI is ${GRIDBOOST_MPI@Q}: give openmpi or mpich" ;;
	esac
	"$scripts/hostfile" --form "$form" ${ranks_per_host:+--slots "$ranks_per_host"} "$1" >"$2"
	launch+=(-n "$(awk -F '[=:]' '{ ranks += $2 } END { print ranks }' "$2")")
}

# run_job oar|pbs NODEFILE ARRAY-INDEX ARGUMENT...: runs gridboost on the job's cores, or ranks_per_host on each
# host, and exits. The array defaults holds flags, as NAME=VALUE, for a command that does not give them.
defaults=()
run_job() {
	local scheduler=$1 nodefile=$2 index=$3
	shift 3
	GRIDBOOST=${GRIDBOOST:-$(find_gridboost)} ||
		refuse "there is no gridboost here or on PATH: set GRIDBOOST in this script"
	# Each submission has a new number, so the files are named after what stays: the arguments.
	# The layout's flags come first, as they are part of the names of existing checkpoints.
	files=gridboost-$(printf '%s\0' "$index" "${layout_flags[@]}" "$@" | sha256sum | cut -c 1-12)
	trap 'rm -f -- "$files.hosts"' EXIT
	choose_launcher "$nodefile" "$files.hosts"
	export GRIDBOOST_MAX_RESTARTS
	exec "$GRIDBOOST" supervise "--$scheduler" "$files" "${defaults[@]/#/--default=}" --arguments $# -- \
		"${launch[@]}" "$GRIDBOOST" "$@"
}

# choose_layout core|node: what each rank gets.
layout_flags=()
choose_layout() {
	case $1 in
	core) layout_flags=(--threads 1) defaults+=(threads=1) ;;
	node) layout_flags=(--master-works) defaults+=(master-works) ranks_per_host=1 ;;
	esac
}
