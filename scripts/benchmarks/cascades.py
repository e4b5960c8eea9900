"""What the suites that train whole cascades share."""

import json
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from .bench import Bench
from .data import SIDE
from .markdown import number, paragraph, table
from .peers.traincascade import write_pgm, write_vec
from .process import execute

MOSAIC_SIDE = 8  # images


@dataclass(frozen=True)
class Samples:
    vec: Path
    backgrounds: Path
    positives: int


def write_samples(bench: Bench, name: str) -> Samples:
    folder, photos = bench.scratch / name, bench.options.backgrounds
    folder.mkdir()
    positives = bench.data.images[bench.data.labels == 1]
    write_vec(folder / "pos.vec", positives)
    pictures = sorted(photos.iterdir()) if photos else _mosaics(bench, folder)
    (folder / "bg.txt").write_text("".join(f"{path}\n" for path in pictures))
    paragraph(f"One run each, on {len(positives):,} positives and {len(pictures):,} backgrounds.")
    return Samples(folder / "pos.vec", folder / "bg.txt", len(positives))


def compare(bench: Bench, samples: Samples, commands: Mapping[str, Sequence[object]]) -> None:
    """Runs each command with an output folder as its last word."""
    rows = []
    for index, (name, command) in enumerate(commands.items()):
        out = samples.vec.parent / str(index)
        out.mkdir()
        process = bench.once(name, partial(execute, [*command, out]))
        text = (out / "cascade.xml").read_text()
        sizes = [text.count("<stageThreshold>"), text.count("<leafValues>")]
        rows.append([name, number(process.wall_s), *sizes, number(process.peak_mib), _recall(bench, out)])
    table(["Trainer", "Seconds", "Stages", "Stumps", "Peak, MiB", "Recall at 0.5 false boxes"], rows)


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
