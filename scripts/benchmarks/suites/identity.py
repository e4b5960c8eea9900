"""Checks that pruning leaves the model unchanged, for every variant."""

from functools import partial

from ..bench import Bench
from ..errors import BenchError
from ..markdown import paragraph, table


def run(bench: Bench) -> None:
    rows, differing = [], []
    for variant in ("discrete", "real", "gentle"):
        train = partial(bench.train, variant=variant, rounds=bench.rounds(200), threads=None)
        runs = [
            bench.once(f"{variant}, {kernel}", partial(train, kernel=kernel)) for kernel in ("auto", "scan")
        ]
        auto, scan = (r.record["model_sha256"] for r in runs)
        rows.append(
            [variant, len(runs[0].seconds), auto[:16], scan[:16], "yes" if auto == scan else "**no**"]
        )
        if auto != scan:
            differing.append(variant)

    paragraph("The start of each model's SHA-256; the whole is compared. One run each, on all processors.")
    table(["Variant", "Rounds", "auto", "scan", "Identical"], rows)
    if differing:
        raise BenchError(f"auto and scan give different models for {', '.join(differing)}")
