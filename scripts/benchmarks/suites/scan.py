"""The full scan against the yardstick: time a round and memory."""

from ..bench import Bench
from ..markdown import by_columns, paragraph, ratio, spread


def run(bench: Bench) -> None:
    rounds = bench.rounds(10)
    cases = {"`--kernel scan`": lambda: bench.scan(rounds)}
    if bench.options.yardstick:
        cases["yardstick"] = lambda: bench.baseline(rounds)
    results = bench.interleave(cases)
    base = [r.round_s for r in results[bench.baseline_name]]

    paragraph(f"Mean of {rounds} rounds, without gridboost's round 1, which holds its set-up.")
    by_columns(
        "Program",
        results,
        ("Round, ms", lambda runs: spread(1000 * r.round_s for r in runs)),
        (f"Speed over {bench.baseline_name}", lambda runs: ratio(base, (r.round_s for r in runs))),
        ("Peak, MiB", lambda runs: spread(r.process.peak_mib for r in runs)),
    )
