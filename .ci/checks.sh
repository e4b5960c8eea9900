# shellcheck shell=bash
# Shared by check-sites and check-slurm, which work in the folder that their namespaces come with.
source scripts/lib/setup.sh

gridboost=${1:?run this through .ci/clusters}
images=$(readlink -f "$(fashion_mnist_folder)")
# The small set of held-out images loads fastest.
problem=(--data "$images/t10k-images-idx3-ubyte.gz" --labels "$images/t10k-labels-idx1-ubyte.gz"
	--positive 6 --negative 0 --window 12x12 --features paper)
cd "${TMPDIR:?run this through .ci/clusters}" || exit

# train_alone MODEL ROUNDS
train_alone() { "$gridboost" train "${problem[@]}" --rounds "$2" --out "$1" 2>alone.log || die "$(<alone.log)"; }

same_model() { cmp "$1" "$2" || die "$2 is not the model of an undisturbed run alone"; }

# expect FILE JQ-CONDITION
expect() { jq --exit-status "$2" "$1" >/dev/null || die "$1 does not satisfy $2: $(head -c 4000 "$1")"; }

# expect_study FOLDER MODEL RANKS: it holds a run for each of the ranks (a JSON list), all with that model.
expect_study() {
	local sum
	sum=$(sha256sum <"$2")
	find "$1" -name '*.json' -exec jq -c 'select(type == "object" and .model_sha256 and .workers) | {ranks, model_sha256}' {} + | jq --slurp . >runs.json
	expect runs.json "(map(.ranks) | sort) == $3 and all(.model_sha256 == \"${sum%% *}\")"
}
