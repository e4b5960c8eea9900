"""The command line."""

import argparse
import os
import shlex
from dataclasses import dataclass
from pathlib import Path

from . import suites

ROOT = Path(__file__).resolve().parents[2]
QUICK_EXAMPLES = 128
QUICK_ROUNDS = 5
SCALING_ROWS = ["survivors", "messages", "floor", "two", "speedup", "enlarged", "speeds", "curve"]


@dataclass(frozen=True)
class Options:
    suites: list[str]
    data: Path
    labels: Path
    default_data: bool
    positive: int
    negative: int | None
    examples: int | None
    repeats: int
    rounds: int | None
    quick: bool
    target_error: float
    yardstick: Path | None
    roundtrip: Path | None
    rows: list[str]
    virtual_workers: list[int] | None
    traincascade: Path | None
    backgrounds: Path | None
    scenes: Path | None
    braun: Path | None
    scorer: Path | None
    objects: Path | None
    classes: list[str]
    mirror: list[str]
    channels_baseline: Path | None
    table: list[Path]
    target: str
    recipe: list[str] | None
    gridboost: Path
    out: Path
    list_needs: bool


def _count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def _counts(text: str) -> list[int]:
    return [_count(part) for part in text.split(",")]


def _names(text: str) -> list[str]:
    return text.split(",")


def _rows(text: str) -> list[str]:
    if not set(text.split(",")) <= set(SCALING_ROWS):
        raise argparse.ArgumentTypeError(f"choose from {','.join(SCALING_ROWS)}")
    return text.split(",")


def _file(text: str) -> Path:
    if not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"{text} is not a file")
    return Path(text).resolve()


def _folder(text: str) -> Path:
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"{text} is not a folder")
    return Path(text).resolve()


def _parser() -> argparse.ArgumentParser:
    listing = "\n".join(f"  {name:12}{suites.load(name).__doc__}" for name in suites.names())
    parser = argparse.ArgumentParser(
        prog="scripts/bench",
        description="Measures gridboost. Markdown goes to standard output and raw JSON to --out.",
        epilog=f"suites:\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("suites", nargs="*", metavar="SUITE", help="default: all")
    add("--data", type=_file, metavar="FILE", help="8-bit images, NumPy or IDX (default: Fashion-MNIST)")
    add("--labels", type=_file, metavar="FILE", help="their integer labels, NumPy or IDX")
    add("--positive", type=int, metavar="LABEL", help="default: 1, or 6 for Fashion-MNIST")
    add("--negative", type=int, metavar="LABEL", help="default: the rest, or 0 for Fashion-MNIST")
    add("--examples", type=_count, metavar="N", help="use a seeded random subset")
    add("--repeats", type=_count, metavar="N", help="interleaved runs of each case (default: 3)")
    add("--rounds", type=_count, metavar="N", help="instead of each suite's own number; at least 4")
    add("--quick", action="store_true", help="a smoke test on a tiny subset; its times mean nothing")
    add("--target-error", type=float, default=0.03, metavar="E", help="where job stops (default: 0.03)")
    add("--yardstick", type=_file, metavar="SCAN.C", help="a C baseline (default: --kernel scan)")
    add("--roundtrip", type=_file, metavar="FILE.C", help="an MPI program that prints an empty round's µs")
    add("--rows", type=_rows, default=SCALING_ROWS, help=f"for scaling, some of {','.join(SCALING_ROWS)}")
    add("--virtual-workers", type=_counts, metavar="N,N", help="for scaling's curve (default: 1 to 4096)")
    add("--traincascade", type=_file, metavar="FILE", help="opencv_traincascade (default: from PATH)")
    add("--backgrounds", type=_folder, metavar="FOLDER", help="photos (default: mosaics of the negatives)")
    add("--scenes", type=_folder, metavar="FOLDER", help="has images/ to detect in, and their annotations")
    add("--scorer", type=_file, metavar="SCRIPT", help='given a cascade and --scenes, prints {"recall": R}')
    add("--braun", type=_folder, metavar="FOLDER", help="has u_*.0 and reference.csv (default: generated)")
    add("--objects", type=_folder, metavar="FOLDER", help="its folders have train.json, test.json, images/")
    add("--classes", type=_names, default=[], metavar="A,B", help="some classes of --objects (default: all)")
    add("--mirror", type=_names, default=[], metavar="A,B", help="the folders of --objects to mirror")
    add(
        "--channels-baseline", type=_file, metavar="SCRIPT", help='prints {"ap": A, "train_s": S} for a class'
    )
    add("--table", type=_file, action="append", default=[], metavar="CSV", help="for accuracy; repeatable")
    add("--target", default="label", metavar="COLUMN", help="the tables' labels (default: label)")
    add("--recipe", type=shlex.split, metavar="FLAGS", help="train's flags, instead of accuracy's own")
    add("--gridboost", type=_file, metavar="FILE", help="measure this binary, not the fresh build")
    add("--out", type=Path, metavar="FOLDER", help="default: out/bench")
    add("--list-needs", action="store_true", help=argparse.SUPPRESS)
    return parser


def parse() -> Options:
    parser = _parser()
    args = parser.parse_intermixed_args()
    for name in args.suites:
        if name not in suites.names():
            parser.error(f"there is no suite {name}; choose from {', '.join(suites.names())}")
    if (args.data is None) != (args.labels is None):
        parser.error("--data and --labels go together")
    if args.rounds is not None and args.rounds < 4:
        parser.error("--rounds must be at least 4, as some figures leave out the first three")

    args.default_data = args.data is None
    if args.default_data:
        folder = Path(os.environ["FASHION_MNIST"])
        args.data = folder / "train-images-idx3-ubyte.gz"
        args.labels = folder / "train-labels-idx1-ubyte.gz"
        if args.positive is None:
            args.positive = 6
            args.negative = args.negative or 0
    elif args.positive is None:
        args.positive = 1
    if args.quick:
        args.examples = args.examples or QUICK_EXAMPLES
        args.rounds = args.rounds or QUICK_ROUNDS
    args.suites = args.suites or suites.names()
    args.repeats = args.repeats or (1 if args.quick else 3)
    args.gridboost = args.gridboost or ROOT / "out/bench/gridboost"
    # A smoke test must not overwrite real results.
    args.out = (args.out or ROOT / ("out/bench/quick" if args.quick else "out/bench")).resolve()
    return Options(**vars(args))
