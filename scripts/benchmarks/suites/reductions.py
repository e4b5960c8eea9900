"""k-means and PCA beside scikit-learn and NumPy, with a slowed worker, and at ten times the data."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec

import numpy as np
from numpy.typing import NDArray

from ..bench import Bench
from ..errors import BenchError
from ..markdown import number, paragraph, percent, ratio, spread, table
from ..peers import libraries
from ..peers import reductions as peers
from ..process import execute, mpirun
from ..runs import Run

NEEDS = ("python3-sklearn", "libopenblas0-pthread")
ITERATIONS, TOLERANCE, COMPONENTS = 10, 1e-12, 5
LOST_SPEEDS = (0.25, 0.5, 0.75)
QUICK_DIVISOR = 40


@dataclass(frozen=True)
class Shape:
    rows: int
    columns: int
    dtype: str
    clusters: int = 0  # PCA has no clusters.

    def __str__(self) -> str:
        clusters = f", k = {self.clusters}" if self.clusters else ""
        return f"{self.rows:,} x {self.columns} {self.dtype}{clusters}"

    @property
    def workload(self) -> str:
        return "kmeans" if self.clusters else "pca"


COMPARED = (
    Shape(1_000_000, 2, "float64", 2),
    Shape(100_000, 2, "float32", 256),
    Shape(300_000, 32, "float64", 16),
    Shape(20_000, 784, "float32", 2),
    Shape(20_000, 784, "uint8", 10),
    Shape(10_000, 784, "float32", 256),
    Shape(500_000, 16, "float64"),
    Shape(50_000, 128, "float32"),
    Shape(10_000, 784, "uint8"),
)
BALANCED = (
    Shape(2_000_000, 32, "uint8", 128),
    Shape(8_000_000, 32, "uint8", 128),
    Shape(800_000, 256, "uint8"),
)
GROWN = (Shape(400_000, 32, "float32", 16), Shape(400_000, 32, "float32"))


def run(bench: Bench) -> None:
    paragraph(
        f"Seeded normal noise around {peers.GROUPS} points, in NumPy files in the page cache. k-means makes "
        f"{bench.rounds(ITERATIONS)} iterations from given centres; PCA finds {COMPONENTS} components."
    )
    if find_spec("sklearn"):
        compare(bench)
    else:
        paragraph("Skipped: scikit-learn, which is not installed.")
    balance(bench)
    memory(bench)
    (bench.scratch / "rows.npy").unlink()


class Problem:
    """A shape's files, which last until the next Problem is made."""

    def __init__(self, bench: Bench, shape: Shape, times: int = 1) -> None:
        rows = shape.rows * times
        if bench.options.quick:
            rows = max(rows // QUICK_DIVISOR, 4 * shape.clusters)
        self.bench, self.shape = bench, Shape(rows, shape.columns, shape.dtype, shape.clusters)
        self.data, self.start = bench.scratch / "rows.npy", bench.scratch / "start.npy"
        self.result = bench.scratch / "result.json"
        peers.write(self.data, rows, shape.columns, shape.dtype)
        self.flags = [f"--components={COMPONENTS}"]
        if shape.clusters:
            peers.write_start(self.start, self.data, shape.clusters)
            iterations = bench.rounds(ITERATIONS)
            self.flags = [f"--init={self.start}", f"--iterations={iterations}", f"--tolerance={TOLERANCE}"]

    def solve(self, *flags: str, launcher: Sequence[object] = ()) -> Run:
        report = self.bench.scratch / "run.json"
        files = [f"--data={self.data}", f"--out={self.result}", f"--report={report}"]
        command = [self.bench.options.gridboost, "run", self.shape.workload, *files, *self.flags]
        process = execute([*launcher, *command, "--json", "--threads=1", *flags])
        return Run(json.loads(report.read_text()), process)

    def difference(self, peer: peers.Answer) -> float:
        """The largest difference from the last result, relative to the largest value."""
        result = json.loads(self.result.read_text())
        if self.shape.clusters and result["iterations"] != peer.iterations:
            raise BenchError(
                f"{self.shape}: {result['iterations']} iterations, but {peer.iterations} by the peer"
            )
        ours: NDArray[np.float64] = np.array(result["centers" if self.shape.clusters else "variances"])
        return float(np.abs(ours - peer.values).max() / np.abs(ours).max())

    def rivals(self) -> dict[str, Callable[[], peers.Answer]]:
        if self.shape.clusters:
            iterations = self.bench.rounds(ITERATIONS)
            return {"`KMeans`": partial(peers.kmeans, self.data, self.start, iterations, TOLERANCE)}
        return {
            "`PCA`": partial(peers.pca, self.data, COMPONENTS),
            "`cov` and `eigh`": partial(peers.covariance_pca, self.data, COMPONENTS),
        }


@dataclass(frozen=True)
class Pair:
    """A run of gridboost, and of a peer right after it."""

    ours_s: float
    theirs_s: float
    difference: float


def race(problem: Problem, rival: Callable[[], peers.Answer]) -> Pair:
    ours, theirs = problem.solve(), rival()
    return Pair(ours.process.wall_s, theirs.seconds, problem.difference(theirs))


def compare(bench: Bench) -> None:
    paragraph(
        f"One thread, beside scikit-learn {libraries.version('sklearn')} and NumPy {np.__version__} with "
        f"{peers.blas()}. gridboost's time is the whole process; a peer's is `numpy.load` and the call. The "
        "difference is the largest in a centre or variance, over the largest value. scikit-learn computes in "
        "float32 for such files, and its `PCA` may choose a randomised solver."
    )
    lines = []
    for shape in COMPARED:
        problem = Problem(bench, shape)
        for name, rival in problem.rivals().items():
            title = f"{problem.shape}, {name}"
            pairs = bench.interleave({title: partial(race, problem, rival)})[title]
            ours, theirs = [p.ours_s for p in pairs], [p.theirs_s for p in pairs]
            difference = f"{max(p.difference for p in pairs):.0e}"
            lines.append([problem.shape, name, spread(ours), spread(theirs), ratio(theirs, ours), difference])
    table(["Data", "Peer", "gridboost, s", "Peer, s", "Peer over gridboost", "Difference"], lines)


def own_ideal(real: Run, lost: float) -> float:
    """The run's compute time, less the slowdown, shared out by speed."""
    workers = real.record["workers"]
    speeds = [1 - lost if worker["rank"] == 2 else 1 for worker in workers]
    work: float = sum(speed * worker["compute_s"] for speed, worker in zip(speeds, workers, strict=True))
    return work / sum(speeds)


def balance(bench: Bench) -> None:
    paragraph(
        "A master and two workers of one thread, of which one loses a share of its speed. Times are the "
        "passes, without set-up. Overheads are in percent of a perfect split. That comes from the same "
        "repeat's two unslowed workers, times 2 / (2 - share), or from the run's own compute times, where a "
        "drift in the machine's speed cancels."
    )
    lines = []
    for shape in BALANCED:
        problem = Problem(bench, shape)
        cases = [(0.0, "auto"), *((lost, policy) for lost in LOST_SPEEDS for policy in ("auto", "static"))]
        solvers = {
            f"{shape}, {policy}, {lost:.0%} slower": partial(
                problem.solve, f"--sched={policy}", f"--slow=2:{1 / (1 - lost):.5g}", launcher=mpirun(3)
            )
            for lost, policy in cases
        }
        runs = dict(zip(cases, bench.interleave(solvers).values(), strict=True))
        for (lost, policy), real in runs.items():
            seconds = [sum(r.seconds) for r in real]
            ideals = [sum(r.seconds) * 2 / (2 - lost) for r in runs[cases[0]]]
            unslowed = percent(s / ideal for s, ideal in zip(seconds, ideals, strict=True)) if lost else ""
            own = percent(sum(r.seconds) / own_ideal(r, lost) for r in real)
            lines.append(
                [f"{shape.workload}, {problem.shape}", f"{lost:.0%}", policy, spread(seconds), unslowed, own]
            )
    table(
        ["Workload", "Speed lost", "Policy", "Time, s", "Over unslowed workers, %", "Over its own, %"], lines
    )


def memory(bench: Bench) -> None:
    lines = []
    for shape in GROWN:
        for times in (1, 10):
            problem = Problem(bench, shape, times)
            name = f"{shape.workload}, {problem.shape}"
            peak = bench.once(name, problem.solve).process.peak_mib
            lines.append([name, number(problem.data.stat().st_size / 2**20), number(peak)])
    paragraph("Peak resident memory of one process, at one and ten times the rows.")
    table(["Workload", "File, MiB", "Peak, MiB"], lines)
