"""Strong scaling: survivors, the floor of a round, and the curve on 1 to 4,096 virtual workers."""

import os
import statistics
from collections.abc import Callable, Sequence
from functools import cache, partial

from ..bench import Bench
from ..conditions import processors
from ..data import Data
from ..markdown import by_columns, number, paragraph, percent, ratio, spread, table
from ..options import ROOT
from ..process import execute, mpirun
from ..runs import Run, after

CURVE = [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 4096]
# A smoke test divides the numbers of workers by this, and shrinks the images.
QUICK_DIVISOR = 64
# The rounds on tiny data are so short that many are needed for a mean.
TINY_ROUNDS = 2000

Row = tuple[str, str, str]  # the measure, its figure and its target


class Runs:
    """One pass over the jobs that rows share. Each is run when first needed, and added to `earlier`."""

    def __init__(self, bench: Bench, earlier: dict[str, list[Run]]) -> None:
        self.bench = bench
        self.earlier = earlier
        self.quick = bench.options.quick
        self.rounds = bench.rounds(200)
        self.alone = cache(self._alone)
        self.real = cache(self._real)
        self.virtual = cache(self._virtual)

    def repeat(self, name: str, case: Callable[[], Run]) -> list[Run]:
        self.earlier.setdefault(name, []).append(self.bench.once(name, case))
        return self.earlier[name]

    def size(self, workers: int) -> int:
        return max(4, workers // QUICK_DIVISOR) if self.quick else workers

    def job(self, large: bool) -> Callable[..., Run]:
        if large:
            window = "14x14" if self.quick else "48x48"
            return partial(self.bench.train, rounds=self.bench.rounds(30), window=window)
        return partial(self.bench.train, rounds=self.rounds, window="10x10" if self.quick else None)

    def _alone(self, large: bool = False) -> list[Run]:
        return self.repeat("one process" + ", enlarged" * large, self.job(large))

    def _real(self, workers: int) -> list[Run]:
        return self.repeat(f"real workers: {workers}", partial(self.job(False), ranks=workers + 1))

    def _virtual(self, workers: int, platform: str = "infiniband", large: bool = False) -> list[Run]:
        case = partial(self.job(large), virtual_workers=workers, platform=ROOT / f"hostfiles/{platform}.json")
        return self.repeat(f"virtual workers: {workers}, {platform}" + ", enlarged" * large, case)

    def speedups(self, runs: Sequence[Run], large: bool = False) -> list[float]:
        """Of all rounds, against the best run of one process with one thread."""
        best = min(map(seconds, self.alone(True) if large else self.alone()))
        return [best / seconds(run) for run in runs]

    def tiny(self) -> Data:
        """The 2x2 pixels at the centre, which have almost no features."""
        data = self.bench.data
        return Data(data.images[:, 11:13, 11:13], data.labels, data.folder / "tiny")

    def tiny_job(self, name: str, data: Data, **flags: object) -> list[Run]:
        rounds = self.bench.rounds(TINY_ROUNDS)
        job: Callable[..., Run] = self.bench.train
        # The default correction for contrast leaves out a border, and so all of a tiny image.
        return self.repeat(name, partial(job, data=data, rounds=rounds, normalize="none", **flags))


def seconds(run: Run) -> float:
    return sum(run.seconds)


def mark(workers: int) -> str:
    """A master that only deals needs no processor of its own."""
    return " (oversubscribed)" if workers > processors() else ""


def survivors(runs: Runs) -> list[Row]:
    workers = runs.size(32)
    figure = ratio((r.survivors for r in runs.real(workers)), (r.survivors for r in runs.alone()))
    return [(f"Survivors of {workers} real workers over those of one{mark(workers)}", figure, "at most 1.3")]


def message_seconds(run: Run) -> float:
    """The mean round, less the worker's computing."""
    (worker,) = run.record["workers"]
    return run.mean() - float(statistics.mean(after(worker["round_compute_s"], 1)))


def messages(runs: Runs) -> list[Row]:
    options, measure = runs.bench.options, "Messages of an empty round, two real ranks"
    ours = [1e6 * message_seconds(r) for r in runs.tiny_job("empty round", runs.tiny().subset(64), ranks=2)]
    rows = [(f"{measure}, µs{mark(2)}", spread(ours), "")]
    if not options.roundtrip:
        return [*rows, (f"{measure}, over MPI's own", "skipped: needs --roundtrip", "at most 40")]
    program = runs.bench.scratch / "roundtrip"
    execute([os.environ.get("MPICC", "mpicc.openmpi"), "-O2", options.roundtrip, "-o", program])
    trips = runs.bench.interleave({"roundtrip": lambda: execute([*mpirun(2), program])})["roundtrip"]
    least = min(float(trip.stdout) for trip in trips)
    figure = spread(microseconds / least for microseconds in ours)
    return [*rows, (f"{measure}, over MPI's own {number(least)} µs{mark(2)}", figure, "at most 40")]


def floor(runs: Runs) -> list[Row]:
    bench = runs.bench
    measure = f"A round on {len(bench.data):,} examples of 2x2 pixels"
    ours = [r.mean() for r in runs.tiny_job("2x2 pixels", runs.tiny())]
    figure = "skipped: needs --yardstick"
    if bench.options.yardstick:
        scans = bench.interleave({"yardstick": partial(bench.baseline, min(runs.rounds, 10))})["yardstick"]
        figure = "1/" + spread(min(scan.round_s for scan in scans) / round_s for round_s in ours)
    return [
        (f"{measure}, µs", spread(1e6 * round_s for round_s in ours), ""),
        (f"{measure}, as a share of the yardstick's round", figure, "at most 1/5,000"),
    ]


def two(runs: Runs) -> list[Row]:
    real, virtual = runs.real(2), runs.virtual(2)
    error = percent(seconds(v) / seconds(r) for v, r in zip(virtual, real, strict=True))
    return [
        (f"Two real workers over one{mark(2)}", spread(runs.speedups(real)), "1.9"),
        (f"Simulated time of two workers against the real one, %{mark(2)}", error, "within 15"),
    ]


def speedup(runs: Runs) -> list[Row]:
    return [
        (
            f"Simulated speed-up on {runs.size(workers):,} workers, InfiniBand",
            spread(runs.speedups(runs.virtual(runs.size(workers)))),
            target,
        )
        for workers, target in [(256, "128"), (1024, "no less"), (4096, "no less")]
    ]


def enlarged(runs: Runs) -> list[Row]:
    workers = runs.size(1024)
    results = runs.virtual(workers, large=True)
    measure = (
        f"Simulated efficiency on {workers:,} workers, images enlarged to "
        f"{results[0].record['features']:,} features, {len(results[0].seconds)} rounds, %"
    )
    return [(measure, spread(100 * s / workers for s in runs.speedups(results, large=True)), "80")]


def speeds(runs: Runs) -> list[Row]:
    """The speeds of this platform have a mean of 1, so the ratio of the times is that of the efficiencies."""
    workers = runs.size(256)
    equal, mixed = runs.virtual(workers), runs.virtual(workers, "mixed-speeds")
    measure = f"Simulated, {workers} workers up to 3 times apart: efficiency over that of equal workers, %"
    return [(measure, ratio((100 * seconds(r) for r in equal), map(seconds, mixed)), "90")]


MEASURES = (survivors, messages, floor, two, speedup, enlarged, speeds)


def curve(runs: Runs) -> dict[str, list[Run]]:
    runs.alone()
    counts = runs.bench.options.virtual_workers or ([1, 2, 4, 16] if runs.quick else CURVE)
    return {f"{workers:,}": runs.virtual(workers) for workers in counts}


def print_curve(runs: Runs, results: dict[str, list[Run]]) -> None:
    paragraph(f"Simulated, on InfiniBand. One real process takes {spread(map(seconds, runs.alone()))} s.")
    by_columns(
        "Virtual workers",
        results,
        ("Idle", lambda rs: spread(r.record.get("idle_workers", 0) for r in rs)),
        ("All rounds, s", lambda rs: spread(map(seconds, rs))),
        ("Speed-up", lambda rs: spread(runs.speedups(rs))),
        (
            "Efficiency, %",
            lambda rs: spread(100 * s / len(rs[0].record["workers"]) for s in runs.speedups(rs)),
        ),
        ("Set-up, ms", lambda rs: spread(1000 * r.record["setup_s"] for r in rs)),
        ("Round 1, ms", lambda rs: spread(1000 * r.seconds[0] for r in rs)),
        ("A later round, ms", lambda rs: spread(1000 * r.mean() for r in rs)),
        ("Survivors a round", lambda rs: spread(r.survivors for r in rs)),
    )


def run(bench: Bench) -> None:
    chosen, earlier = bench.options.rows, dict[str, list[Run]]()
    # Whole passes are repeated, so that a machine whose speed drifts treats all cases alike.
    for _ in range(bench.options.repeats):
        runs = Runs(bench, earlier)
        rows = [row for measure in MEASURES if measure.__name__ in chosen for row in measure(runs)]
        results = curve(runs) if "curve" in chosen else {}
    paragraph(
        f"{runs.rounds} rounds with default flags. Speed-ups are for all rounds, round 1 included, "
        "against the best run of one process with one thread."
    )
    if rows:
        table(["Measure", "Figure", "Target"], rows)
    if results:
        print_curve(runs, results)
