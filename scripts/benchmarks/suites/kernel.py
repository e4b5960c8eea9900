"""The pruning kernel against the baseline, by variant and instruction set."""

from functools import partial
from pathlib import Path

from ..bench import Bench
from ..markdown import by_columns, paragraph, ratio, spread


def run(bench: Bench) -> None:
    rounds = bench.rounds(200)
    base_rounds = min(rounds, 10)
    train = partial(bench.train, rounds=rounds)
    cases = {
        "auto": train,
        "auto, `--isa avx2`": partial(train, isa="avx2"),
        "gentle": partial(train, variant="gentle"),
        "real": partial(train, variant="real"),
    }
    if "avx2" not in Path("/proc/cpuinfo").read_text().split():
        del cases["auto, `--isa avx2`"]
        paragraph("Skipped: AVX2, which this processor lacks.")
    baseline, results = bench.against_baseline(base_rounds, cases)
    base = [r.round_s for r in baseline]

    paragraph(
        f"Mean time a round; round 1 holds the preparation. The baseline, {bench.baseline_name}, is discrete "
        f"and takes {spread(1000 * s for s in base)} ms a round without its set-up, "
        f"measured over {base_rounds} rounds as its cost is constant."
    )
    by_columns(
        "Kernel",
        results,
        ("ISA", lambda runs: runs[0].record["isa"]),
        ("Rounds", lambda runs: len(runs[0].seconds)),
        ("Without round 1, ms", lambda runs: spread(1000 * r.mean() for r in runs)),
        ("Speed-up", lambda runs: ratio(base, (r.mean() for r in runs))),
        ("With round 1, ms", lambda runs: spread(1000 * r.mean(skip=0) for r in runs)),
        ("Speed-up", lambda runs: ratio(base, (r.mean(skip=0) for r in runs))),
        ("Survivors a round", lambda runs: spread(r.survivors for r in runs)),
        ("Peak, MiB", lambda runs: spread(r.process.peak_mib for r in runs)),
    )
