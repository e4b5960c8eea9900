# shellcheck shell=bash
# Shared by the scripts that work in a checkout: finding tools, and installing what is missing.
# shellcheck source=scripts/lib/messages.sh
source "$(dirname "${BASH_SOURCE[0]}")/messages.sh"

has() { command -v "$1" >/dev/null 2>&1; }

# has_admin PROGRAM: has, for one that is not on an ordinary user's PATH.
has_admin() { PATH=$PATH:/usr/sbin:/sbin has "$1"; }

need_go() {
	if ! has go && [[ -x /usr/local/go/bin/go ]]; then
		PATH=$PATH:/usr/local/go/bin
	fi
	has go || die "Go is missing; install it from https://go.dev/dl/"
}

# provided PACKAGE: is what that Debian package brings here, from any source?
provided() {
	case $1 in
	gcc) has "${CC:-gcc}" ;;
	libc6-dev) echo '#include <stdlib.h>' | "${CC:-gcc}" -E - >/dev/null 2>&1 ;;
	openmpi-bin) has mpirun.openmpi || has ompi_info ;;
	libopenmpi-dev) pkg-config --exists ompi-c 2>/dev/null ;;
	mpich) has mpirun.mpich || has mpichversion ;;
	libmpich-dev) pkg-config --exists mpich 2>/dev/null ;;
	qemu-user) has qemu-aarch64 || has qemu-aarch64-static ;;
	nginx) has_admin nginx ;;
	dpkg-dev) has dpkg-shlibdeps ;;
	man-db) has mandb ;;
	bash-completion) [[ -f /usr/share/bash-completion/bash_completion ]] ;;
	ncbi-blast+) has blastn ;;
	dataset-fashion-mnist) [[ -f $(fashion_mnist_folder)/train-images-idx3-ubyte.gz ]] ;;
	iproute2) has_admin ip ;;
	munge) has_admin munged ;;
	slurm-wlm) has sbatch && has_admin slurmctld ;;
	vde-switch) has vde_switch ;;
	vde-wirefilter) has wirefilter ;;
	time) [[ -x /usr/bin/time ]] ;;
	libopenblas0-pthread) [[ $(PATH=$PATH:/sbin ldconfig -p) == *libopenblas* ]] ;;
	python3-opencv) "$(system_python)" -c 'import cv2' 2>/dev/null ;;
	opencv-data) [[ -d /usr/share/opencv4/haarcascades ]] ;;
	python3-venv) "$(system_python)" -c 'import ensurepip' 2>/dev/null ;;
	python3-*) "$(system_python)" -c "import ${1#python3-}" 2>/dev/null ;;
	*) has "$1" ;;
	esac
}

fashion_mnist_folder() { echo "${FASHION_MNIST:-/usr/share/datasets/fashion-mnist}"; }

# Debian's python3-* packages serve only Debian's interpreter, which may not be first on PATH.
system_python() { echo "${PYTHON:-/usr/bin/python3}"; }

tool_cache() { echo "${XDG_CACHE_HOME:-${HOME:-/tmp}/.cache}/gridboost"; }

# conda_install PREFIX SPEC...: fails where there is no micromamba.
conda_install() {
	has micromamba && micromamba create -q -y -p "$1" --override-channels -c conda-forge "${@:2}" >&2
}

# need_traincascade: puts opencv_traincascade on PATH, or fails. OpenCV 4 no longer builds it.
need_traincascade() {
	has opencv_traincascade && return
	local prefix
	prefix=$(tool_cache)/opencv-3.4.9
	if [[ ! -x $prefix/bin/opencv_traincascade ]]; then
		say "Installing OpenCV 3.4.9 in $prefix with micromamba"
		conda_install "$prefix" libopencv=3.4.9 || return
	fi
	PATH=$PATH:$prefix/bin
}

# need_conda_python: installs the Python with ONNX Runtime and Arrow, or fails. Debian has neither.
# The tests find it through mpitest.NeedCondaPython. Change the folder's number in both when the packages change.
need_conda_python() {
	local prefix
	prefix=$(tool_cache)/python-1
	[[ -f $prefix/complete ]] && return
	say "Installing ONNX Runtime, Arrow and pandas in $prefix with micromamba"
	conda_install "$prefix" python=3.11 'onnxruntime=1.26.0=*cpu' onnx=1.22.0 \
		'pyarrow-core=25.0.0=*cpu' libparquet=25.0.0 pandas=3.0.6 && touch "$prefix/complete"
}

as_root() {
	((EUID == 0)) || set -- sudo "$@"
	"$@"
}

# need_packages PACKAGE...: installs the missing ones, or stops and names them.
need_packages() {
	local package missing=()
	for package in "$@"; do
		provided "$package" || missing+=("$package")
	done
	((${#missing[@]} > 0)) || return 0

	has apt-get || die "install these (the names are Debian's) and run this again: ${missing[*]}"
	local apt=(as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
	((EUID == 0)) || has sudo || die "run this as root, then try again: apt-get install ${missing[*]}"
	say "Installing with apt-get: ${missing[*]}"
	# One unreachable source fails the update, though the others may be enough.
	"${apt[@]}" update >&2 || say "apt-get update failed; trying the package lists that are here"
	"${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2 ||
		die "installing failed; run this as root, then try again: apt-get install ${missing[*]}"
}

# need_build_tools [PACKAGE...]: all that "go build ." and mpirun need, and more.
need_build_tools() {
	need_go
	need_packages gcc libc6-dev pkg-config openmpi-bin libopenmpi-dev "$@"
	export CGO_ENABLED=1
}

# The second MPI, and the programs that the tests compare with.
# shellcheck disable=SC2034 # for the callers
test_packages=(mpich libmpich-dev qemu-user man-db ncbi-blast+
	python3-numpy python3-sklearn python3-opencv opencv-data)

# find_open_mpirun: the first mpirun on PATH or, if that is MPICH's, Debian's name for Open MPI's.
find_open_mpirun() {
	[[ $(readlink -f "$(type -P mpirun)") == *hydra ]] && echo mpirun.openmpi || echo mpirun
}

# open_mpirun ARG...: that launcher, allowed to run as root and with more ranks than cores.
open_mpirun() {
	OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 "$(find_open_mpirun)" --oversubscribe --bind-to none "$@"
}
