"""Synthetic CSV tables, and the time that scikit-learn and XGBoost take on them."""

import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..data import SEED
from . import libraries
from .haar import Sample

INFORMATIVE = 20
SHIFT = 0.5
CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Loaded:
    sample: Sample
    seconds: float


@dataclass(frozen=True)
class Estimate:
    """A job's time, from a few of its rounds."""

    load_s: float
    setup_s: float
    round_s: float
    measured_rounds: int

    def total(self, rounds: int) -> float:
        return self.load_s + self.setup_s + rounds * self.round_s


def write(path: Path, rows: int, columns: int) -> None:
    """Normal noise with three decimals. In INFORMATIVE columns the positive class is SHIFT higher."""
    random = np.random.default_rng(SEED)
    # Cells of one width can be looked up, which is far faster than formatting them.
    texts = np.array([f"{number / 1000:.3f}," for number in range(10_000)], dtype="S6")
    informative = random.choice(columns, INFORMATIVE, replace=False)
    step = max(1, CELLS_AT_ONCE // columns)
    with path.open("wb") as file:
        file.write(("".join(f"f{column}," for column in range(columns)) + "label\n").encode())
        for first in range(0, rows, step):
            labels = np.arange(first, min(first + step, rows)) % 2
            values = random.standard_normal((len(labels), columns), dtype=np.float32)
            values[:, informative] += SHIFT * labels[:, None]
            cells = texts[np.clip(1000 * values + 5000, 0, len(texts) - 1).astype(np.int16)]
            for row, label in zip(cells, labels, strict=True):
                file.write(row.tobytes() + b"%d\n" % label)


def load(path: Path) -> Loaded:
    start = time.perf_counter()
    cells = np.loadtxt(path, dtype=np.float32, delimiter=",", skiprows=1)
    values = np.ascontiguousarray(cells[:, :-1])
    return Loaded(Sample(values, cells[:, -1].astype(np.uint8), values.shape[1]), time.perf_counter() - start)


def adaboost(table: Loaded, rounds: int) -> Estimate:
    timing = libraries.adaboost(table.sample, rounds, charge_layout=True)
    return Estimate(table.seconds, timing.setup_s, timing.round_s, timing.rounds)


def xgboost_hist(table: Loaded, rounds: int) -> Estimate:
    timing = libraries.xgboost_stumps(table.sample, rounds, "hist")
    # That set-up includes the first round, which also makes the bins.
    return Estimate(table.seconds, timing.setup_s - timing.round_s, timing.round_s, rounds)
