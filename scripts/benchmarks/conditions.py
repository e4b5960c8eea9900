"""The conditions of a run, which head its tables and its raw JSON."""

import os
import platform
import re
from pathlib import Path

from .bench import Bench
from .process import execute


def describe(bench: Bench, treatment: str) -> dict[str, str]:
    options, data = bench.options, bench.data
    source = "Fashion-MNIST" if options.default_data else f"{options.data.parent.name}/{options.data.name}"
    negative = "the rest" if options.negative is None else options.negative
    subset = " (a seeded random subset)" if options.examples == len(data) else ""
    memory_gib = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    conditions = {
        "Program": execute([options.gridboost, "--version"]).stdout.strip(),
        "Machine": f"{_processor()}, {processors()} processors, {memory_gib:.0f} GiB, "
        f"load {os.getloadavg()[0]:.2f} at the start",
        "Data": f"{source}, class {options.positive} against {negative}, {len(data):,} images{subset}, "
        f"{treatment}; every program gets these pixels",
        "Settings": "`paper` features, variance normalisation, discrete AdaBoost, one thread, unless stated",
        "Figures": f"median (min-max) of interleaved runs, {options.repeats} of each; ratios pair the runs",
    }
    if options.yardstick:
        conditions["Yardstick"] = (
            "built with `-O3 -march=native`; it does not normalise, and reports processor time "
            "without page faults, where gridboost's times are wall-clock"
        )
    if options.quick:
        conditions["Quick"] = "a smoke test, whose times mean nothing"
    return conditions


def processors() -> int:
    return len(os.sched_getaffinity(0))


def _processor() -> str:
    name = re.search(r"^model name\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return name[1] if name else platform.machine()
