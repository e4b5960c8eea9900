"""One worker against two under mpirun, and pruning over 16."""

from functools import partial

from ..bench import Bench
from ..conditions import processors
from ..markdown import number, paragraph, ratio, spread, table

MANY = 16


def run(bench: Bench) -> None:
    rounds = {"scan": bench.rounds(10), "auto": bench.rounds(100)}
    cases = {
        f"{kernel}, {workers}": partial(bench.train, kernel=kernel, rounds=rounds[kernel], ranks=workers + 1)
        for kernel in rounds
        for workers in (1, 2)
    }
    results = bench.interleave(cases)

    paragraph(
        f"Unbound ranks of one thread on {processors()} processors, with a master that only deals. "
        "Times leave out round 1; the master's share covers all rounds."
    )
    table(
        ["Kernel", "Workers", "Rounds", "Round, ms", "Speed-up", "Master, % of a core"],
        (
            [
                runs[0].record["kernel"],
                label(len(runs[0].record["workers"])),
                len(runs[0].seconds),
                spread(1000 * r.mean() for r in runs),
                ratio(
                    (r.mean() for r in results[f"{runs[0].record['kernel']}, 1"]), (r.mean() for r in runs)
                ),
                spread(100 * r.record["master"]["cpu_s"] / sum(r.seconds) for r in runs),
            ]
            for runs in results.values()
        ),
    )

    many = bench.once(f"auto, {MANY}", partial(bench.train, rounds=rounds["auto"], ranks=MANY + 1))
    one = [r.survivors for r in results["auto, 1"]]
    table(
        ["Workers", "Survivors a round, summed", "Over one worker"],
        [
            [1, spread(one), 1],
            [f"{label(MANY)}, one run", number(many.survivors), spread(many.survivors / s for s in one)],
        ],
    )


def label(workers: int) -> str:
    return f"{workers} (oversubscribed)" if workers > processors() else str(workers)
