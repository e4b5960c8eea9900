"""Wide and tall CSV tables beside scikit-learn and XGBoost, and the growth of loading."""

import json
import statistics
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from ..bench import Bench
from ..markdown import number, paragraph, spread, table
from ..peers import libraries, tables
from ..process import execute
from ..runs import Run

NEEDS = ("python3-sklearn", "python3-xgboost")
SHAPES = ((200, 50_000), (100_000, 500))
QUICK_SHAPES = ((60, 500), (500, 40))
LOADED_ROWS = 200
LOADED_COLUMNS = (50_000, 200_000, 800_000)
# Each entry has the module, what it runs, the function that times it, and its rounds.
PEERS = (
    ("sklearn", "scikit-learn {} AdaBoost", tables.adaboost, 2),
    ("xgboost", "XGBoost {} `hist`", tables.xgboost_hist, 11),
)


def run(bench: Bench) -> None:
    path, rounds = bench.scratch / "table.csv", bench.rounds(200)
    paragraph(
        f"Seeded normal noise with three decimals; in {tables.INFORMATIVE} columns one class is "
        f"{tables.SHIFT} deviations higher. {rounds} stumps on one thread, from the CSV file on. "
        "gridboost runs them all, and its total is the whole process. The peers load with "
        "`numpy.loadtxt`, run once for a few rounds, "
        f"and are **scaled** to {rounds}."
    )
    for rows, columns in QUICK_SHAPES if bench.options.quick else SHAPES:
        tables.write(path, rows, columns)
        compare(bench, path, f"{rows:,} x {columns:,}", rounds)
    loading(bench, path)
    path.unlink()


def train(bench: Bench, path: Path, rounds: int) -> Run:
    report = bench.scratch / "run.json"
    files = [f"--data={path}", f"--out={bench.scratch / 'model.json'}", f"--report={report}"]
    settings = ["--target=label", "--threads=1", f"--rounds={rounds}"]
    process = execute([bench.options.gridboost, "train", *files, *settings])
    return Run(json.loads(report.read_text()), process)


def compare(bench: Bench, path: Path, shape: str, rounds: int) -> None:
    runs = bench.interleave({shape: partial(train, bench, path, rounds)})[shape]
    totals = [r.process.wall_s for r in runs]
    setups, means = (r.timing.setup_s for r in runs), (1000 * r.mean() for r in runs)
    lines = [["gridboost", len(runs[0].seconds), spread(setups), spread(means), spread(totals), ""]]
    loaded = tables.load(path)
    for module, title, measure, peer_rounds in PEERS:
        if not find_spec(module):
            paragraph(f"Skipped: {module}, which is not installed.")
            continue
        peer = bench.once(f"{shape}, {module}", partial(measure, loaded, peer_rounds))
        total = peer.total(rounds)
        figures = (peer.load_s + peer.setup_s, 1000 * peer.round_s, total, total / statistics.median(totals))
        name = title.format(libraries.version(module))
        lines.append([f"{name} (scaled)", peer.measured_rounds, *map(number, figures)])
    table([shape, "Rounds run", "Loading and set-up, s", "Round, ms", "Total, s", "Over gridboost's"], lines)


def loading(bench: Bench, path: Path) -> None:
    lines = []
    for full in LOADED_COLUMNS:
        columns = full // 200 if bench.options.quick else full
        tables.write(path, LOADED_ROWS, columns)
        result = bench.once(f"loading {columns:,} columns", partial(train, bench, path, 1))
        seconds, peak, cells = result.record["setup_s"], result.process.peak_mib, LOADED_ROWS * columns
        figures = (path.stat().st_size / 2**20, seconds, 1e9 * seconds / cells, peak, 2**20 * peak / cells)
        lines.append([f"{LOADED_ROWS} x {columns:,}", *map(number, figures)])
    paragraph("One run of one round. The time ends where the round begins; the peak includes the round.")
    table(["Table", "File, MiB", "Loading, s", "A cell, ns", "Peak, MiB", "A cell, bytes"], lines)
