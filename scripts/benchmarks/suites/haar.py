"""A Haar cascade with the default settings and mirroring, on one thread."""

from ..bench import Bench
from ..cascades import compare, write_samples
from ..data import SIDE

NEEDS = ("python3-opencv",)


def run(bench: Bench) -> None:
    samples = write_samples(bench, "haar")
    shorter = ["--stages=1", "--negatives=100"] if bench.options.quick else []
    inputs = ["--pos", samples.vec, "--neg", samples.backgrounds, "--window", SIDE]
    command = [bench.options.gridboost, "cascade", *inputs, "--mirror", "--threads=1", *shorter, "--out"]
    compare(bench, samples, {"`gridboost cascade --mirror`": command})
