"""Detectors on channel features, on one thread: precision, training, detection against HOG, and scaling."""

import importlib.util
import json
import statistics
import sys
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from ..bench import Bench
from ..errors import BenchError
from ..markdown import number, paragraph, ratio, spread, table
from ..options import ROOT
from ..process import Process, execute
from ..runs import Run

NEEDS = ("python3-opencv", "python3-xgboost")
WIDTH, HEIGHT = 640, 480
SCALE = 2 ** (1 / 8)
WORKERS = 64


@dataclass(frozen=True)
class Objects:
    """One class of a folder that holds train.json, test.json and images/."""

    folder: Path
    name: str
    mirror: bool
    sides: list[tuple[float, float]]  # of the training boxes


@dataclass(frozen=True)
class Seconds:
    per_photo: float


def find_classes(bench: Bench, root: Path) -> list[Objects]:
    found = []
    for file in sorted(root.glob("*/train.json")):
        coco = json.loads(file.read_text())
        for category in coco["categories"]:
            boxes = [a["bbox"] for a in coco["annotations"] if a["category_id"] == category["id"]]
            mirror = file.parent.name in bench.options.mirror
            if boxes:
                found.append(Objects(file.parent, category["name"], mirror, [(b[2], b[3]) for b in boxes]))
    if not found:
        raise BenchError(f"no folder in {root} holds a train.json with boxes")
    wanted = bench.options.classes
    if unknown := set(wanted) - {objects.name for objects in found}:
        raise BenchError(f"{root} has no class {', '.join(sorted(unknown))}")
    return [objects for objects in found if not wanted or objects.name in wanted]


def on_one_thread(*command: object) -> Process:
    limits = ["GOMAXPROCS=1", "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1", "OPENCV_FOR_THREADS_NUM=1"]
    return execute(["env", *limits, *command])


def train(bench: Bench, objects: Objects, *flags: object) -> Run:
    """Leaves detector.json in the scratch folder."""
    report = bench.scratch / "run.json"
    data = ["--pos", objects.folder / "train.json", "--class", objects.name, f"--mirror={objects.mirror}"]
    sizes = ["--trees=16", "--copies=1", "--negatives=200"] if bench.options.quick else []
    command = [bench.options.gridboost, "cascade", "--features=channels", "--threads=1", *data, *sizes]
    process = on_one_thread(*command, *flags, "--out", bench.scratch, "--report", report)
    return Run(json.loads(report.read_text()), process)


def precision_row(bench: Bench, objects: Objects, ours: Run) -> list[object]:
    detector = bench.scratch / "detector.json"
    scenes = ["--scenes", objects.folder / "test.json", "--class", objects.name, "--iou=0.5", "--json"]
    scoring = partial(execute, [bench.options.gridboost, "eval", "--cascade", detector, *scenes])
    ap = json.loads(bench.once(f"scoring {objects.name}", scoring).stdout)["ap"]
    window, seconds = "x".join(map(str, json.loads(detector.read_text())["window"])), ours.process.wall_s
    row: list[object] = [objects.name, window, f"{ap:.3f}", number(seconds)]
    script = bench.options.channels_baseline
    if script is None:
        return [*row, "not run", "", ""]
    command = [sys.executable, script, objects.folder, objects.name, *["--mirror"] * objects.mirror]
    baseline = bench.once(f"baseline, {objects.name}", partial(on_one_thread, *command))
    theirs = json.loads(baseline.stdout.splitlines()[-1])
    return [*row, f"{theirs['ap']:.3f}", theirs["train_s"], f"{seconds / max(theirs['train_s'], 1):.3f}"]


def squeezed(bench: Bench, objects: Objects) -> tuple[Objects, list[Path]]:
    """Narrows the photos until the boxes are twice as high as wide, and tiles the test photos to 640x480."""
    import cv2

    folder = bench.scratch / "squeezed"
    (folder / "images").mkdir(parents=True)
    factor = 0.5 / statistics.median(width / max(height, 1) for width, height in objects.sides)
    parts = {part: json.loads((objects.folder / f"{part}.json").read_text()) for part in ("train", "test")}
    tiled = []
    for part, coco in parts.items():
        for entry in coco["images"]:
            photo = cv2.imread(str(objects.folder / "images" / entry["file_name"]))
            if photo is None:
                raise BenchError(f"cv2 cannot read {entry['file_name']} in {objects.folder / 'images'}")
            photo = cv2.resize(photo, None, fx=factor, fy=1, interpolation=cv2.INTER_AREA)
            height, width = photo.shape[:2]
            entry.update(file_name=f"{part}-{entry['id']}.jpg", width=width, height=height)
            if part == "test":
                photo = np.tile(photo, (HEIGHT // height + 1, WIDTH // width + 1, 1))[:HEIGHT, :WIDTH]
                tiled.append(folder / "images" / entry["file_name"])
            cv2.imwrite(str(folder / "images" / entry["file_name"]), photo)
    for annotation in parts["train"]["annotations"]:
        x, y, width, height = annotation["bbox"]
        annotation["bbox"] = [x * factor, y, width * factor, height]
    (folder / "train.json").write_text(json.dumps(parts["train"]))
    return Objects(folder, objects.name, objects.mirror, []), tiled[:3] if bench.options.quick else tiled


def with_gridboost(bench: Bench, photos: list[Path]) -> Seconds:
    sizes = ["--min-size=64x128", f"--max-size={WIDTH}x{HEIGHT}", f"--scale={SCALE}"]
    command = [bench.options.gridboost, "detect", "--cascade", bench.scratch / "detector.json", "--threads=1"]
    return Seconds(on_one_thread(*command, *sizes, *photos).wall_s / len(photos))


def with_hog(photos: list[Path]) -> Seconds:
    import cv2

    cv2.setNumThreads(1)
    hog = cv2.HOGDescriptor()
    hog.setSVMDetector(np.array(cv2.HOGDescriptor.getDefaultPeopleDetector()))
    start = time.perf_counter()
    for path in photos:
        hog.detectMultiScale(np.asarray(cv2.imread(str(path))), winStride=(8, 8), scale=SCALE)
    return Seconds((time.perf_counter() - start) / len(photos))


def detection(bench: Bench, objects: Objects) -> None:
    if not importlib.util.find_spec("cv2"):
        paragraph("Detection is not timed: it needs python3-opencv.")
        return
    tall, photos = squeezed(bench, objects)
    bench.once(
        "a window of 64x128", partial(train, bench, tall, "--window=64x128", "--cell=4", "--context=0")
    )
    cases = {"detect": partial(with_gridboost, bench, photos), "HOG": partial(with_hog, photos)}
    ours, hog = ([1000 * run.per_photo for run in runs] for runs in bench.interleave(cases).values())
    paragraph(
        f"Detection in {len(photos)} JPEG photos of {WIDTH}x{HEIGHT}, eight scales an octave from 64x128. "
        f"The detector is for {objects.name}, in photos narrowed to suit that window. "
        "Times include decoding, and gridboost's start."
    )
    table(
        ["gridboost, ms a photo", "OpenCV's HOG with a stride of 8, ms", "Speed over HOG"],
        [[spread(ours), spread(hog), ratio(hog, ours)]],
    )


def scaling(bench: Bench, objects: Objects, alone: Run) -> None:
    workers = 4 if bench.options.quick else WORKERS
    cluster = [f"--virtual-workers={workers}", f"--platform={ROOT / 'hostfiles/infiniband.json'}"]
    many = bench.once(f"{workers} virtual workers", partial(train, bench, objects, *cluster))
    if many.record["model_sha256"] != alone.record["model_sha256"]:
        raise BenchError("the virtual workers trained another detector")
    times = {
        "All rounds": (sum(alone.seconds), sum(many.seconds)),
        "With set-up": (alone.record["wall_s"], many.record["wall_s"]),
    }
    table(
        [f"Training for {objects.name}", "One thread, s", f"Simulated on {workers} workers, s", "Speed-up"],
        (
            [name, number(one), number(spread_out), number(one / spread_out)]
            for name, (one, spread_out) in times.items()
        ),
    )


def run(bench: Bench) -> None:
    if bench.options.objects is None:
        paragraph("Not run: give folders of annotated photos as `--objects`.")
        return
    classes, rows, runs = find_classes(bench, bench.options.objects), [], []
    for objects in classes:
        runs.append(bench.once(f"training {objects.name}", partial(train, bench, objects)))
        rows.append(precision_row(bench, objects, runs[-1]))
    paragraph("One run each. AP is the average precision on test.json at an intersection over union of 0.5.")
    table(["Class", "Window", "AP", "Training, s", "Baseline's AP", "Its training, s", "Time over its"], rows)
    detection(bench, max(classes, key=lambda objects: statistics.median(side[1] for side in objects.sides)))
    scaling(bench, *max(zip(classes, runs, strict=True), key=lambda pair: len(pair[0].sides)))
