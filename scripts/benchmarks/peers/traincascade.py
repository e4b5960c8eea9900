"""Times one stage of opencv_traincascade."""

import re
import struct
import subprocess
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..data import SIDE, Data
from ..errors import BenchError
from ..runs import Timing

FEATURES = 162_336
ROUND_ROW = re.compile(r"\|\s*\d+\|")


def train(program: str, data: Data, rounds: int) -> Timing:
    positives = int(data.labels.sum())
    buffer_mib = 4 * (FEATURES + 1) * len(data) // 2**20 + 1
    flags = {
        "data": ".",
        "vec": "pos.vec",
        "bg": "bg.txt",
        "numPos": positives,
        "numNeg": len(data) - positives,
        "w": SIDE,
        "h": SIDE,
        "numStages": 1,
        "bt": "DAB",
        "mode": "BASIC",
        "weightTrimRate": 1,
        "numThreads": 1,
        "precalcValBufSize": buffer_mib,
        "precalcIdxBufSize": buffer_mib,
        "maxWeakCount": rounds,
        # These targets are out of reach, so that the stage runs all its rounds.
        "minHitRate": 0.9999,
        "maxFalseAlarmRate": 0.000001,
    }
    command = [program, *(word for name, value in flags.items() for word in (f"-{name}", str(value)))]
    with tempfile.TemporaryDirectory(dir=data.folder) as folder:
        _write_examples(data, Path(folder))
        ends = _round_ends(command, folder)
    return Timing.of(0, [end - start for start, end in pairwise([0.0, *ends])])


def write_vec(path: Path, images: NDArray[np.uint8]) -> None:
    header = struct.pack("<iihh", len(images), SIDE * SIDE, 0, 0)
    path.write_bytes(header + b"".join(b"\0" + image.astype("<i2").tobytes() for image in images))


def write_pgm(path: Path, image: NDArray[np.uint8]) -> None:
    path.write_bytes(f"P5 {image.shape[1]} {image.shape[0]} 255\n".encode() + image.tobytes())


def _write_examples(data: Data, folder: Path) -> None:
    write_vec(folder / "pos.vec", data.images[data.labels == 1])
    # A background of the window's size yields exactly one negative.
    names = []
    for index, image in enumerate(data.images[data.labels == 0]):
        names.append(f"{index}.pgm")
        write_pgm(folder / names[-1], image)
    (folder / "bg.txt").write_text("\n".join(names) + "\n")


def _round_ends(command: list[str], folder: str) -> list[float]:
    """The program times only in whole seconds, but flushes a row of its table after each round."""
    ends, output = [], ""
    start = time.perf_counter()
    with subprocess.Popen(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as child:
        for line in child.stdout or ():
            if ROUND_ROW.match(line):
                ends.append(time.perf_counter() - start)
            output += line
    # Some of its failures exit with 0.
    if child.returncode != 0 or not ends:
        raise BenchError(f"opencv_traincascade failed:\n{output[-2000:]}")
    return ends
