# shellcheck shell=bash
# Network namespaces that last as long as the script that makes them. Source setup.sh first.

PATH=$PATH:/usr/sbin:/sbin
namespaces=()

# become_root ARGUMENT...: starts the script again through sudo, unless it is root's.
become_root() {
	((EUID != 0)) || return 0
	has sudo || die "network namespaces need root, and there is no sudo: run this as root"
	exec sudo env PATH="$PATH" FASHION_MNIST="${FASHION_MNIST:-}" "$0" "$@"
}

# begin_namespaces: makes the folder $scratch, and the unique $prefix for their names.
begin_namespaces() {
	scratch=$(mktemp -d /tmp/gridboost-XXXXXX) # short, as it holds sockets
	# shellcheck disable=SC2034 # for the callers
	prefix=${scratch##*/}
	trap end_namespaces EXIT
	trap 'exit 129' HUP
	trap 'exit 130' INT
	trap 'exit 143' TERM
	chmod 755 "$scratch"
	mkdir "$scratch/tmp"
	export TMPDIR=$scratch/tmp OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
}

add_namespace() {
	local error
	namespaces+=("$1")
	error=$(ip netns add "$1" 2>&1) ||
		die "this machine does not let us make network namespaces" \
			"(a container needs CAP_SYS_ADMIN and CAP_NET_ADMIN): $error"
	ip -n "$1" link set lo up
}

# start_daemon NAMESPACE LOG COMMAND...: it lasts until the namespaces end.
start_daemon() { ip netns exec "$1" setsid --fork "${@:3}" >"$2" 2>&1; }

# await WHAT LOG COMMAND...: tries the command until it succeeds, or shows the log and dies.
await() {
	local deadline=$((SECONDS + 60))
	until "${@:3}" >/dev/null 2>&1; do
		if ((SECONDS > deadline)); then
			tail -n 20 "$2" >&2
			die "$1 did not start"
		fi
		sleep 0.1
	done
}

# run_to_end COMMAND...: unlike a command in the foreground, it does not hold back our signals.
run_to_end() {
	"$@" <&0 &
	wait $!
}

# Whatever runs in these namespaces was started by this script, daemons that left their parents included.
end_namespaces() {
	local namespace pids
	trap '' HUP INT TERM
	disown -a # or bash would announce the death of its job
	for namespace in "${namespaces[@]}"; do
		for _ in {1..50}; do
			mapfile -t pids < <(ip netns pids "$namespace" 2>/dev/null)
			((${#pids[@]} > 0)) || break
			kill -KILL "${pids[@]}" 2>/dev/null || true
			sleep 0.02
		done
		ip netns delete "$namespace" 2>/dev/null || true
	done
	rm -rf "$scratch"
}
