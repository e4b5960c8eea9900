"""run sort against LC_ALL=C sort, and policies on partly sorted input."""

import filecmp
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ..bench import Bench
from ..errors import BenchError
from ..markdown import by_columns, paragraph, ratio, spread, table
from ..process import Process, execute, mpirun

RECORDS, QUICK_RECORDS = 4_000_000, 200_000
MEMORY = "64M"
RUN_SIZE = "--run-size=4MiB"
POLICIES = ["static", "adaptive", "hff", "hff-factor", "auto"]


@dataclass(frozen=True)
class Dealt:
    first_pass_s: float
    rounds_s: float
    imbalance: float


class Files:
    """An input, and what sort makes of it."""

    def __init__(self, bench: Bench, presorted: float) -> None:
        self.records = QUICK_RECORDS if bench.options.quick else RECORDS
        self.program: list[object] = [bench.options.gridboost, "run", "sort"]
        self.source, self.wanted, self.out, self.report = (
            bench.scratch / name for name in ("records", "wanted", "sorted", "sort.json")
        )
        sample = [f"--generate={self.records}", f"--presorted={presorted}", RUN_SIZE]
        execute([*self.program, *sample, "--out", self.source])
        execute(self.peer_command(2, self.wanted))

    def peer_command(self, threads: int, out: Path) -> list[object]:
        flags = ["-S", MEMORY, f"--parallel={threads}", "-T", out.parent, "-o", out]
        return ["env", "LC_ALL=C", "sort", *flags, self.source]

    def checked(self, command: Sequence[object]) -> Process:
        process = execute(command)
        filecmp.clear_cache()
        if not filecmp.cmp(self.out, self.wanted, shallow=False):
            raise BenchError(f"the output of {process.command} differs from sort's")
        self.out.unlink()
        return process

    def peer(self, threads: int) -> Process:
        return self.checked(self.peer_command(threads, self.out))

    def command(self, threads: int) -> list[object]:
        return [*self.program, self.source, f"--memory={MEMORY}", f"--threads={threads}", "--out", self.out]

    def ours(self, threads: int) -> Process:
        return self.checked(self.command(threads))

    def dealt(self, policy: str) -> Dealt:
        self.checked([*mpirun(3), *self.command(1), RUN_SIZE, f"--sched={policy}", "--report", self.report])
        record = json.loads(self.report.read_text())
        seconds = [each["seconds"] for each in record["rounds"]]
        first_pass = -(-record["counts"]["runs"] // 64)  # A round has 32 runs for each worker.
        return Dealt(sum(seconds[:first_pass]), sum(seconds), record["imbalance"])


def run(bench: Bench) -> None:
    against_sort(bench, Files(bench, presorted=0))
    policies(bench, Files(bench, presorted=0.5))


def against_sort(bench: Bench, files: Files) -> None:
    programs = {"sort": files.peer, "run sort": files.ours}
    cases = {f"{name}, {n}": partial(program, n) for n in (1, 2) for name, program in programs.items()}
    results = bench.interleave(cases)
    paragraph(
        f"{files.records:,} random lines of 100 bytes in {MEMORY}iB, as whole processes. "
        "Only run sort syncs its output. All outputs are equal."
    )
    table(
        ["Program, threads", "Seconds", "Speed over sort", "Peak, MiB"],
        (
            [
                name,
                spread(r.wall_s for r in runs),
                ratio((r.wall_s for r in results[name.removeprefix("run ")]), (r.wall_s for r in runs)),
                spread(r.peak_mib for r in runs),
            ]
            for name, runs in results.items()
        ),
    )


def policies(bench: Bench, files: Files) -> None:
    results = bench.interleave({policy: partial(files.dealt, policy) for policy in POLICIES})
    paragraph(
        "Two workers, with half the chunks sorted already. No chunk is seen twice, so hff and hff-factor "
        "have no earlier times and deal first come, first served, as adaptive does."
    )
    by_columns(
        "Policy",
        results,
        ("First pass, s", lambda runs: spread(r.first_pass_s for r in runs)),
        ("All passes, s", lambda runs: spread(r.rounds_s for r in runs)),
        ("Imbalance", lambda runs: spread(r.imbalance for r in runs)),
    )
