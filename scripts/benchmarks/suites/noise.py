"""Random labels, where no feature stands out, against the baseline."""

from functools import partial

from ..bench import Bench
from ..data import Data
from ..markdown import paragraph, ratio, spread, table


def run(bench: Bench) -> None:
    against_baseline(bench, bench.data.with_random_labels(), "the same images with seeded random labels")


def against_baseline(bench: Bench, data: Data, name_of_data: str) -> None:
    rounds = bench.rounds(200)
    train = partial(bench.train, data=data, rounds=rounds)
    # The labels do not change the time of a scan.
    baseline, results = bench.against_baseline(min(rounds, 10), {"auto": train})
    base, runs = [r.round_s for r in baseline], results["auto"]

    rows = []
    for name, skip in {"Without round 1": 1, "The second half": len(runs[0].seconds) // 2}.items():
        means = [r.mean(skip) for r in runs]
        rows.append([name, spread(1000 * mean for mean in means), ratio(base, means)])
    paragraph(
        f"{len(runs[0].seconds)} rounds on {name_of_data}. "
        f"The baseline, {bench.baseline_name}, takes {spread(1000 * s for s in base)} ms a round."
    )
    table(["Rounds", "Mean, ms", "Speed-up"], rows)
