"""The full scan against the yardstick: time a round and memory."""

from ..bench import Bench
from ..markdown import paragraph, ratio, spread, table


def run(bench: Bench) -> None:
    rounds = bench.rounds(10)
    cases = {"`--kernel scan`": lambda: bench.scan(rounds)}
    if bench.options.yardstick:
        cases["yardstick"] = lambda: bench.baseline(rounds)
    results = bench.interleave(cases)
    base = [r.round_s for r in results[bench.baseline_name]]

    paragraph(f"Mean of {rounds} rounds, without gridboost's round 1, which holds its set-up.")
    table(
        ["Program", "Round, ms", f"Speed over {bench.baseline_name}", "Peak, MiB"],
        (
            [
                name,
                spread(1000 * r.round_s for r in runs),
                ratio(base, (r.round_s for r in runs)),
                spread(r.process.peak_mib for r in runs),
            ]
            for name, runs in results.items()
        ),
    )
