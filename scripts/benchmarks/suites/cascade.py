"""Whole cascades: traincascade beside OpenCV's, and a Haar cascade."""

import json
import shutil
import sys
from functools import partial
from pathlib import Path

import numpy as np

from ..bench import Bench
from ..data import SIDE
from ..markdown import number, paragraph, table
from ..peers.traincascade import write_pgm, write_vec
from ..process import Process, execute

NEEDS = ["opencv_traincascade", "python3-opencv"]
MOSAIC_SIDE = 8  # images


def run(bench: Bench) -> None:
    options, folder = bench.options, bench.scratch / "cascade"
    folder.mkdir()
    positives = bench.data.images[bench.data.labels == 1]
    write_vec(folder / "pos.vec", positives)
    pictures = sorted(options.backgrounds.iterdir()) if options.backgrounds else _mosaics(bench, folder)
    (folder / "bg.txt").write_text("".join(f"{path}\n" for path in pictures))

    # OpenCV's trainer aborts unless some positives are kept back.
    counts = {"numPos": min(2900, len(positives) * 9 // 10), "numNeg": 5000, "numStages": 16}
    if options.quick:
        counts |= {"numNeg": 100, "numStages": 2}
    flags = counts | {"featureType": "LBP", "numThreads": 1}
    settings = [word for name, value in flags.items() for word in (f"-{name}", value)]
    legacy = ["-vec", folder / "pos.vec", "-bg", folder / "bg.txt", *settings, "-data"]
    haar = ["--pos", folder / "pos.vec", "--neg", folder / "bg.txt", "--window", SIDE, "--mirror"]
    commands = {
        "`gridboost traincascade`": [options.gridboost, "traincascade", *legacy],
        "opencv_traincascade": [options.traincascade or shutil.which("opencv_traincascade"), *legacy],
        "`gridboost cascade --mirror`, Haar, all cores": [options.gridboost, "cascade", *haar, "--out"],
    }
    if commands["opencv_traincascade"][0] is None:
        del commands["opencv_traincascade"]
        paragraph("Skipped: opencv_traincascade, which is not installed.")

    rows = []
    for index, (name, command) in enumerate(commands.items()):
        out = folder / str(index)
        out.mkdir()
        shorter = ["--stages", 1] if options.quick and "cascade" in command else []
        process: Process = bench.once(name, partial(execute, [*command, out, *shorter]))
        text = (out / "cascade.xml").read_text()
        sizes = [text.count("<stageThreshold>"), text.count("<leafValues>")]
        rows.append([name, number(process.wall_s), *sizes, number(process.peak_mib), _recall(bench, out)])
    paragraph(
        f"One run each, on {len(positives):,} positives and {len(pictures):,} backgrounds. "
        f"The traincascade rows have `{' '.join(map(str, settings))}`. "
        "Recall is at 0.5 false boxes an image."
    )
    table(["Trainer", "Seconds", "Stages", "Stumps", "Peak, MiB", "Recall"], rows)


def _mosaics(bench: Bench, folder: Path) -> list[Path]:
    """Without photos, the negative images are laid side by side."""
    negatives = bench.data.images[bench.data.labels == 0]
    each = MOSAIC_SIDE**2
    paths = []
    for first in range(0, len(negatives), each):
        tiles = np.resize(negatives[first : first + each], (MOSAIC_SIDE, MOSAIC_SIDE, SIDE, SIDE))
        paths.append(folder / f"{first}.pgm")
        write_pgm(paths[-1], tiles.swapaxes(1, 2).reshape(MOSAIC_SIDE * SIDE, -1))
    return paths


def _recall(bench: Bench, out: Path) -> str:
    scorer, scenes = bench.options.scorer, bench.options.scenes
    if not scorer or not scenes:
        return "not scored"
    last_line = execute([sys.executable, scorer, out / "cascade.xml", scenes]).stdout.splitlines()[-1]
    return f"{json.loads(last_line)['recall']:.3f}"
