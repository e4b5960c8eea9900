"""Random labels, where little can be pruned: auto against scan."""

import statistics
from collections.abc import Callable
from functools import partial

from ..bench import Bench
from ..markdown import paragraph, ratio, spread, table
from ..runs import Run

MEASURES: dict[str, Callable[[Run], float]] = {
    "Median": lambda r: statistics.median(r.seconds),
    "Mean without the first three": lambda r: r.mean(skip=3),
    "Mean of all": lambda r: r.mean(skip=0),
}


def run(bench: Bench) -> None:
    train = partial(bench.train, data=bench.data.with_random_labels(), rounds=bench.rounds(40))
    results = bench.interleave({kernel: partial(train, kernel=kernel) for kernel in ("auto", "scan")})

    rows = []
    for name, measure in MEASURES.items():
        auto, scan = ([1000 * measure(r) for r in results[kernel]] for kernel in ("auto", "scan"))
        rows.append([name, spread(auto), spread(scan), ratio(auto, scan)])
    paragraph(f"{len(results['auto'][0].seconds)} rounds on the same images with seeded random labels.")
    table(["Time a round", "auto, ms", "scan, ms", "auto over scan"], rows)
