"""An LBP cascade by traincascade, beside OpenCV's."""

import shutil

from ..bench import Bench
from ..cascades import compare, write_samples
from ..markdown import paragraph

NEEDS = ("opencv_traincascade", "python3-opencv")


def run(bench: Bench) -> None:
    options, samples = bench.options, write_samples(bench, "lbp")
    # OpenCV's trainer aborts unless some positives are kept back.
    counts = {"numPos": min(2900, samples.positives * 9 // 10), "numNeg": 5000, "numStages": 16}
    if options.quick:
        counts |= {"numNeg": 100, "numStages": 2}
    flags = counts | {"featureType": "LBP", "numThreads": 1}
    settings = [str(word) for name, value in flags.items() for word in (f"-{name}", value)]
    paragraph(f"The flags are `{' '.join(settings)}`.")
    words: list[object] = ["-vec", samples.vec, "-bg", samples.backgrounds, *settings, "-data"]
    commands = {"`gridboost traincascade`": [options.gridboost, "traincascade", *words]}
    on_path = shutil.which("opencv_traincascade")
    if peer := options.traincascade or on_path:
        commands["opencv_traincascade"] = [peer, *words]
    else:
        paragraph("Skipped: opencv_traincascade, which is not installed.")
    compare(bench, samples, commands)
