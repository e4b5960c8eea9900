"""The cost of checkpoints: every 30 s and every round, against none."""

import os
import statistics
import time
from functools import partial
from pathlib import Path

from ..bench import Bench
from ..markdown import number, paragraph, ratio, spread, table
from ..runs import Run

INTERVAL_S = 30
SAVES = 25


def run(bench: Bench) -> None:
    path = bench.scratch / "checkpoint"
    train = partial(bench.train, rounds=bench.rounds(40))

    def saving(every: str | None) -> Run:
        path.unlink(missing_ok=True)  # Otherwise the run would resume.
        return train(checkpoint=path, checkpoint_every=every)

    results = bench.interleave(
        {"none": train, "every 30 s (default)": partial(saving, None), "every round": partial(saving, "0s")}
    )
    seconds = {name: [r.record["wall_s"] for r in runs] for name, runs in results.items()}
    table(
        ["Checkpoints", "Seconds", "Over none"],
        [[name, spread(times), ratio(times, seconds["none"])] for name, times in seconds.items()],
    )

    content = path.read_bytes()
    save_s = statistics.median(time_of_save(path, content) for _ in range(SAVES))
    paragraph(
        "Whole runs vary by more than a checkpoint costs. "
        f"The writes of one save ({len(content):,} bytes, twice), "
        f"repeated by this script, take {number(1000 * save_s)} ms: "
        f"{save_s / INTERVAL_S:.4%} of the {INTERVAL_S} s interval."
    )


def time_of_save(path: Path, content: bytes) -> float:
    """Writes, syncs and renames both files, as gridboost does."""
    began = time.perf_counter()
    for target in (path.with_suffix(".prev"), path):
        temporary = target.with_suffix(".new")
        with temporary.open("wb", buffering=0) as file:
            file.write(content)
            os.fsync(file.fileno())
        temporary.replace(target)
        folder = os.open(path.parent, os.O_RDONLY)
        os.fsync(folder)
        os.close(folder)
    return time.perf_counter() - began
