"""Runs a program and measures it from outside."""

import shlex
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .errors import BenchError

SETUP = Path(__file__).resolve().parents[1] / "lib/setup.sh"


@dataclass(frozen=True)
class Process:
    command: str
    stdout: str
    wall_s: float
    peak_mib: float


def execute(command: Sequence[object]) -> Process:
    words = [str(word) for word in command]
    # GNU time measures the memory, because a direct child would inherit this interpreter's peak size.
    with tempfile.NamedTemporaryFile("r") as peak:
        timed = ["/usr/bin/time", "-f", "%M", "-o", peak.name, *words]
        start = time.perf_counter()
        done = subprocess.run(timed, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
        wall_s = time.perf_counter() - start
        if done.returncode != 0:
            raise BenchError(
                f"{shlex.join(words)} ended with status {done.returncode}:\n{done.stderr[-2000:]}"
            )
        return Process(shlex.join(words), done.stdout, wall_s, int(peak.read()) / 1024)


def mpirun(ranks: int) -> list[object]:
    """The launcher of the other scripts: Open MPI, unbound, and free to oversubscribe."""
    return ["bash", "-c", 'source "$0" && open_mpirun "$@"', SETUP, "-np", ranks]
