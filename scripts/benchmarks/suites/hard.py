"""The default kernel alone against the baseline, for hard data such as shirts against T-shirts."""

from ..bench import Bench
from .noise import against_baseline


def run(bench: Bench) -> None:
    against_baseline(bench, bench.data, "the images")
