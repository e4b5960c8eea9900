"""Detection against cv2 with its stock cascades, on one thread: time and agreement."""

import importlib.util
import json
import time
from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ..bench import Bench
from ..errors import BenchError
from ..markdown import paragraph, ratio, spread, table
from ..process import execute

NEEDS = ("python3-opencv", "opencv-data")
STOCK = Path("/usr/share/opencv4")
CASCADES = ("haarcascades/haarcascade_frontalface_default.xml", "lbpcascades/lbpcascade_frontalface.xml")
# Images are taken until there are so many pixels, which keeps the suite under a minute.
MOST_PIXELS = 6_000_000

Box = tuple[int, ...]


@dataclass(frozen=True)
class Found:
    seconds: float
    boxes: list[list[Box]]


def with_gridboost(bench: Bench, cascade: Path, images: list[Path]) -> Found:
    command = [bench.options.gridboost, "detect", "--cascade", cascade, "--threads=1", "--json", *images]
    process = execute(["env", "GOMAXPROCS=1", *command])
    boxes = [[tuple(box) for box in image["boxes"]] for image in json.loads(process.stdout)]
    return Found(process.wall_s, boxes)


def with_cv2(cascade: Path, images: list[Path]) -> Found:
    import cv2

    cv2.setNumThreads(1)
    start = time.perf_counter()
    detector = cv2.CascadeClassifier(str(cascade))
    found = [detector.detectMultiScale(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)) for path in images]
    seconds = time.perf_counter() - start
    return Found(seconds, [[tuple(map(int, box)) for box in boxes] for boxes in found])


def choose(folder: Path, scratch: Path, most_pixels: int) -> dict[Path, Path]:
    """Maps each image to a copy of the pixels that cv2 sees, as JPEG decoders differ in the last bit."""
    import cv2

    copies: dict[Path, Path] = {}
    for path in sorted(folder.rglob("*")):
        if most_pixels > 0 and path.suffix.lower() in (".jpg", ".jpeg", ".png", ".pgm", ".bmp"):
            pixels = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
            if pixels is None:
                raise BenchError(f"cv2 cannot read {path}")
            copies[path] = scratch / f"detect-{len(copies)}.pgm"
            cv2.imwrite(str(copies[path]), pixels)
            most_pixels -= pixels.size
    if not copies:
        raise BenchError(f"{folder} holds no images")
    return copies


def overlap(a: Box, b: Box) -> float:
    width, height = (max(0, min(a[i] + a[i + 2], b[i] + b[i + 2]) - max(a[i], b[i])) for i in (0, 1))
    return width * height / (a[2] * a[3] + b[2] * b[3] - width * height)


def matched(theirs: Found, ours: Found) -> int:
    pairs = zip(theirs.boxes, ours.boxes, strict=True)
    return sum(any(overlap(box, own) >= 0.5 for own in got) for wanted, got in pairs for box in wanted)


def identical(theirs: Found, ours: Found) -> int:
    return sum((Counter(a) & Counter(b)).total() for a, b in zip(theirs.boxes, ours.boxes, strict=True))


def measure(bench: Bench, cascade: Path, copies: dict[Path, Path]) -> list[object]:
    ours, theirs = bench.interleave(
        {
            f"gridboost, {cascade.stem}": partial(with_gridboost, bench, cascade, list(copies)),
            f"cv2, {cascade.stem}": partial(with_cv2, cascade, list(copies)),
        }
    ).values()
    return [
        cascade.stem,
        spread(run.seconds for run in ours),
        spread(run.seconds for run in theirs),
        ratio((run.seconds for run in theirs), (run.seconds for run in ours)),
        sum(map(len, theirs[0].boxes)),
        matched(theirs[0], ours[0]),
        identical(theirs[0], with_gridboost(bench, cascade, list(copies.values()))),
    ]


def run(bench: Bench) -> None:
    folder = bench.options.scenes
    if folder is None:
        paragraph("Not run: give a folder of photos as `--scenes`.")
        return
    if not importlib.util.find_spec("cv2") or not (STOCK / CASCADES[0]).exists():
        paragraph(f"Not run: it needs {' and '.join(NEEDS)}.")
        return
    copies = choose(folder, bench.scratch, 1 if bench.options.quick else MOST_PIXELS)
    paragraph(
        f"{len(copies)} images. Times include reading the cascade and the images, and gridboost's start. "
        "A box is matched by an intersection over union of 0.5; identical ones are counted on cv2's pixels."
    )
    table(
        ["Cascade", "gridboost, s", "cv2, s", "Speed over cv2", "cv2's boxes", "Matched", "Identical"],
        (measure(bench, STOCK / name, copies) for name in CASCADES),
    )
