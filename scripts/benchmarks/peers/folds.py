"""CSV tables of labelled rows, their folds, and XGBoost's predictions for a fold."""

import csv
import time
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..data import SEED
from ..errors import BenchError

FOLDS = 5
MISSING = ("", "NA")
Indices = NDArray[np.intp]


@dataclass(frozen=True)
class Table:
    """The cells as the file has them, for gridboost, and the features as numbers, for XGBoost."""

    header: list[str]
    rows: list[list[str]]  # A label is replaced by its number, which both programs spell alike.
    values: NDArray[np.float32]
    classes: int
    labels: Indices

    def write(self, path: Path, rows: Indices) -> None:
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([self.header, *(self.rows[row] for row in rows)])

    def folds(self, repeats: int) -> Iterator[tuple[Indices, Indices]]:
        """Yields the rows to train on and to test on, stratified by class."""
        from sklearn.model_selection import RepeatedStratifiedKFold

        splitter = RepeatedStratifiedKFold(n_splits=FOLDS, n_repeats=repeats, random_state=SEED)
        yield from splitter.split(self.values, self.labels)


@dataclass(frozen=True)
class Score:
    """What a model gave on the held-out rows of one fold."""

    error: float
    log_loss: float
    train_s: float

    @classmethod
    def of(cls, probabilities: NDArray[np.float64], labels: Indices, train_s: float) -> "Score":
        of_truth = np.maximum(probabilities[np.arange(len(labels)), labels], 1e-15)
        error = np.mean(probabilities.argmax(axis=1) != labels)
        return cls(float(error), float(-np.log(of_truth).mean()), train_s)

    @classmethod
    def mean(cls, scores: list["Score"]) -> "Score":
        return cls(*np.mean([astuple(score) for score in scores], axis=0))


def read(path: Path, target: str) -> Table:
    with path.open(newline="", encoding="utf-8") as file:
        header, *rows = list(filter(None, csv.reader(file))) or [[]]
    if target not in header or len(header) < 2 or any(len(row) != len(header) for row in rows):
        raise BenchError(f"{path} needs the column {target}, a feature, and rows of one length")
    at = header.index(target)
    rows = [row for row in rows if row[at] not in MISSING]
    classes, labels, counts = np.unique([row[at] for row in rows], return_inverse=True, return_counts=True)
    if len(classes) < 2 or counts.min() < FOLDS:
        raise BenchError(f"{path} needs two classes or more, each with at least {FOLDS} rows")
    features = [encode(cells) for column, cells in enumerate(zip(*rows, strict=True)) if column != at]
    for row, label in zip(rows, labels, strict=True):
        row[at] = str(label)
    return Table(header, rows, np.hstack(features), len(classes), labels)


def encode(cells: tuple[str, ...]) -> NDArray[np.float32]:
    """Gives one column for numbers, and one for each category, which a missing value leaves at 0."""
    try:
        return np.array([[np.nan if cell in MISSING else float(cell)] for cell in cells], dtype=np.float32)
    except ValueError:
        return np.array(np.array(cells)[:, None] == sorted(set(cells) - set(MISSING)), dtype=np.float32)


def xgboost_defaults(table: Table, train: Indices, test: Indices) -> Score:
    from xgboost import XGBClassifier

    start = time.perf_counter()
    model = XGBClassifier(n_jobs=1).fit(table.values[train], table.labels[train])
    seconds = time.perf_counter() - start
    return Score.of(model.predict_proba(table.values[test]).astype(np.float64), table.labels[test], seconds)
