# shellcheck shell=bash
# shellcheck disable=SC2034 # the variables are for the scripts that source this
# Shared by the checks, which source it from the top of the checkout.
source scripts/lib/setup.sh

cluster_packages=(jq iproute2 slurm-wlm munge vde-switch vde-wirefilter)
install_packages=(jq git dpkg-dev man-db bash-completion zsh fish mpich libmpich-dev)

images=$(readlink -m "$(fashion_mnist_folder)")
# The small set of held-out images loads fastest.
examples=(--data "$images/t10k-images-idx3-ubyte.gz" --labels "$images/t10k-labels-idx1-ubyte.gz")
problem=("${examples[@]}" --positive 6 --negative 0 --window 12x12 --features paper)

# source_files: the project's files, committed or not, each ended by a NUL.
source_files() {
	find . \( -name .git -o -path ./out -o -path ./.tools -o -path ./vendor -o -path ./gridboost \) -prune \
		-o -type f -print0 | sort -z
}

# enter_namespaces GRIDBOOST: goes to the scratch folder of .ci/clusters, and puts that binary on PATH.
enter_namespaces() {
	PATH=$(dirname "${1:?run this through .ci/clusters}"):$PATH
	cd "${TMPDIR:?run this through .ci/clusters}" || exit
}

# train_alone MODEL ROUNDS
train_alone() { gridboost train "${problem[@]}" --rounds "$2" --out "$1" 2>alone.log || die "$(<alone.log)"; }

same_model() { cmp "$1" "$2" || die "$2 is not the model of an undisturbed run alone"; }

# expect FILE JQ-CONDITION
expect() { jq --exit-status "$2" "$1" >/dev/null || die "$1 does not satisfy $2: $(head -c 4000 "$1")"; }

# expect_study FOLDER MODEL RANKS: it holds a run for each of the ranks (a JSON list), all with that model.
expect_study() {
	local sum
	sum=$(sha256sum <"$2")
	find "$1" -name '*.json' \
		-exec jq -c 'select(type == "object" and .model_sha256 and .workers) | {ranks, model_sha256}' {} + |
		jq --slurp . >runs.json
	expect runs.json "(map(.ranks) | sort) == $3 and all(.model_sha256 == \"${sum%% *}\")"
}
