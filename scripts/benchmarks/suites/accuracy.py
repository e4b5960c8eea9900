"""The cross-validated error of one recipe beside XGBoost's defaults, on each --table."""

import csv
import math
import statistics
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from ..bench import Bench
from ..markdown import number, paragraph, table
from ..peers import folds, libraries
from ..peers.folds import FOLDS, Indices, Score, Table
from ..process import execute

NEEDS = ("python3-sklearn", "python3-xgboost")
RECIPE = ("--variant=real", "--depth=2", "--learning-rate=0.3", "--rounds=300")
# The error on a small table is noisy, so its folds are drawn several times.
SMALL_ROWS = 1000
SMALL_REPEATS = 10


def run(bench: Bench) -> None:
    if not (bench.options.table and find_spec("sklearn") and find_spec("xgboost")):
        paragraph("Skipped: it needs --table, scikit-learn and XGBoost.")
        return
    paragraph(
        f"`train {' '.join(recipe(bench))}` against XGBoost {libraries.version('xgboost')}'s "
        f"`XGBClassifier()` with one-hot categories, on one thread each and the same {FOLDS} stratified "
        f"folds, drawn {SMALL_REPEATS} times under {SMALL_ROWS:,} rows. A figure is the mean of the folds, "
        "with XGBoost's in brackets. The difference has Nadeau and Bengio's standard error. "
        "gridboost's time is its whole process, and XGBoost's is `fit` alone."
    )
    head = ["Table", "Rows x columns", "Error, %", "Difference, points", "Log loss", "Training, s"]
    table(head, [compare(bench, path) for path in bench.options.table])


def recipe(bench: Bench) -> list[str]:
    flags, rounds = bench.options.recipe, bench.options.rounds
    return [*(RECIPE if flags is None else flags), *([f"--rounds={rounds}"] if rounds else [])]


def gridboost(bench: Bench, data: Table, train: Indices, test: Indices) -> Score:
    program, file, model = bench.options.gridboost, bench.scratch / "fold.csv", bench.scratch / "model.json"
    source = [f"--data={file}", f"--target={bench.options.target}"]
    data.write(file, train)
    training = execute([program, "train", *source, f"--out={model}", "--threads=1", *recipe(bench)])
    data.write(file, test)
    lines = execute([program, "predict", *source, f"--model={model}", "--probabilities"]).stdout.splitlines()
    probabilities = [[float(row[f"p_{k}"]) for k in range(data.classes)] for row in csv.DictReader(lines)]
    return Score.of(np.array(probabilities), data.labels[test], training.wall_s)


def compare(bench: Bench, path: Path) -> list[str]:
    data = folds.read(path, bench.options.target)
    repeats = SMALL_REPEATS if len(data.rows) < SMALL_ROWS and not bench.options.quick else 1
    ours, theirs = [], []
    for fold in data.folds(repeats):
        ours.append(bench.once(f"{path.name}, gridboost", partial(gridboost, bench, data, *fold)))
        theirs.append(bench.once(f"{path.name}, XGBoost", partial(folds.xgboost_defaults, data, *fold)))
    differences = [100 * (a.error - b.error) for a, b in zip(ours, theirs, strict=True)]
    # Folds share their training rows, so repeating them shrinks the standard error only a little.
    standard_error = statistics.stdev(differences) * math.sqrt(1 / len(differences) + 1 / (FOLDS - 1))
    a, b = Score.mean(ours), Score.mean(theirs)
    return [
        path.stem,
        f"{len(data.rows):,} x {len(data.header) - 1:,}",
        f"{100 * a.error:.2f} ({100 * b.error:.2f})",
        f"{statistics.mean(differences):+.2f} ± {standard_error:.2f}",
        f"{a.log_loss:.3f} ({b.log_loss:.3f})",
        f"{number(a.train_s)} ({number(b.train_s)})",
    ]
