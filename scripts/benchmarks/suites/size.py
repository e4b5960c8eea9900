"""Growth with the number of examples, and a 48x48 window."""

from functools import partial

from ..bench import Bench
from ..data import NOISE
from ..markdown import number, paragraph, ratio, spread, table


def run(bench: Bench) -> None:
    more_examples(bench)
    large_window(bench)


def more_examples(bench: Bench) -> None:
    # A tenth of a tiny set would be split by its first stump.
    sets = {
        "a tenth": bench.data.subset(max(len(bench.data) // 10, 64)),
        "all": bench.data,
        "ten times": bench.data.enlarged(10),
    }
    train = partial(bench.train, rounds=bench.rounds(30))
    results = bench.interleave({name: partial(train, data=data) for name, data in sets.items()})

    rows = []
    smaller: tuple[list[float], list[float]] | None = None
    for runs in results.values():
        times, peaks = [1000 * r.mean() for r in runs], [r.process.peak_mib for r in runs]
        rows.append(
            [
                f"{runs[0].record['examples']:,}",
                len(runs[0].seconds),
                spread(r.timing.setup_s for r in runs),
                spread(times),
                ratio(times, smaller[0]) if smaller else "",
                spread(peaks),
                ratio(peaks, smaller[1]) if smaller else "",
            ]
        )
        smaller = times, peaks
    paragraph(
        "A random tenth of the examples (at least 64), all of them, and all with nine seeded copies, "
        f"each shifted by up to a pixel and given noise of up to {NOISE} grey levels. "
        "Round 1 counts as set-up, the memory budget is the default, and growth is over the row above."
    )
    table(["Examples", "Rounds", "Set-up, s", "Round, ms", "Growth", "Peak, MiB", "Growth"], rows)


def large_window(bench: Bench) -> None:
    window, budget = ("32x32", "256MiB") if bench.options.quick else ("48x48", "4GiB")
    result = bench.once(window, partial(bench.train, window=window, memory=budget, rounds=3))
    paragraph(f"One run of {len(result.seconds)} rounds on the images enlarged by `--window {window}`.")
    figures = map(number, (result.process.peak_mib, result.timing.setup_s, result.mean()))
    table(
        ["Features", "`--memory`", "Peak, MiB", "Set-up and round 1, s", "Later round, s"],
        [[f"{result.record['features']:,}", budget, *figures]],
    )
