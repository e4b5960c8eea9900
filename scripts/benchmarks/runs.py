"""What one run of a trainer measured."""

import statistics
from dataclasses import dataclass
from typing import Any

from .errors import BenchError
from .process import Process


@dataclass(frozen=True)
class Timing:
    """What any trainer can report."""

    setup_s: float
    round_s: float
    rounds: int

    @classmethod
    def of(cls, setup_s: float, seconds: list[float]) -> "Timing":
        """Counts round 1 as set-up, since most trainers prepare their features in it."""
        later = after(seconds, 1)
        return cls(setup_s + seconds[0], statistics.mean(later), len(seconds))


@dataclass(frozen=True)
class Baseline:
    """A run of a full scan. job_s is its set-up and all its rounds, by its own clock."""

    round_s: float
    job_s: float
    process: Process


@dataclass(frozen=True)
class Run:
    """A run of gridboost: record is its run.json."""

    record: dict[str, Any]
    process: Process

    @property
    def seconds(self) -> list[float]:
        return [entry["seconds"] for entry in self.record["rounds"]]

    def mean(self, skip: int = 1) -> float:
        """Seconds a round; by default without round 1, which holds the preparation."""
        return statistics.mean(after(self.seconds, skip))

    @property
    def timing(self) -> Timing:
        return Timing.of(self.record["setup_s"], self.seconds)

    @property
    def survivors(self) -> float:
        """Features scanned exactly in a mean round, over all workers."""
        total: int = sum(worker.get("counts", {}).get("survivors", 0) for worker in self.record["workers"])
        return total / len(self.seconds)


def after(seconds: list[float], skip: int) -> list[float]:
    if len(seconds) <= skip:
        raise BenchError(f"training stopped after {len(seconds)} rounds, too few to time; use more examples")
    return seconds[skip:]
