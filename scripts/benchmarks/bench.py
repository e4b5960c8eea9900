"""What a suite is given: the data, the trainers and a way to repeat them."""

import json
import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from .data import Data
from .options import Options
from .process import execute, mpirun
from .runs import Baseline, Run

Result = TypeVar("Result")


class Bench:
    def __init__(self, options: Options, data: Data, scratch: Path) -> None:
        self.options = options
        self.data = data
        self.scratch = scratch
        self.raw: dict[str, list[object]] = {}
        self._yardstick = options.out / "yardstick"
        if options.yardstick:
            compiler = os.environ.get("CC", "cc")
            execute([compiler, "-O3", "-march=native", options.yardstick, "-o", self._yardstick, "-lm"])

    def rounds(self, default: int) -> int:
        return self.options.rounds or default

    def train(self, *, data: Data | None = None, ranks: int | None = None, **flags: object) -> Run:
        """Runs gridboost train, under mpirun if ranks is given.

        Keywords become flags: target_error=0.1 is --target-error=0.1, and None leaves a flag out.
        """
        data = data or self.data
        report = self.scratch / "run.json"
        defaults: dict[str, object] = {
            "data": data.images_file,
            "labels": data.labels_file,
            "features": "paper",
            "threads": 1,
            "out": self.scratch / "model.json",
            "report": report,
        }
        merged = defaults | flags
        words = [f"--{name.replace('_', '-')}={value}" for name, value in merged.items() if value is not None]
        process = execute([*(mpirun(ranks) if ranks else []), self.options.gridboost, "train", *words])
        return Run(json.loads(report.read_text()), process)

    @property
    def baseline_name(self) -> str:
        return "yardstick" if self.options.yardstick else "`--kernel scan`"

    def baseline(self, rounds: int) -> Baseline:
        """Runs the yardstick if there is one, else the scan kernel."""
        if not self.options.yardstick:
            return self.scan(rounds)
        process = execute([self._yardstick, self.data.images_file, self.data.labels_file, rounds])
        times = json.loads(process.stdout)
        return Baseline(times["round_s"], times["setup_s"] + rounds * times["round_s"], process)

    def scan(self, rounds: int) -> Baseline:
        run = self.train(kernel="scan", rounds=rounds)
        # A job may need only one round, and then there is none to leave out.
        return Baseline(run.mean(skip=min(1, rounds - 1)), run.record["wall_s"], run.process)

    def once(self, name: str, case: Callable[[], Result]) -> Result:
        """Runs a case and keeps its result, a dataclass, for the raw JSON."""
        print(f"    {name}", file=sys.stderr, flush=True)
        result = case()
        self.raw.setdefault(name, []).append(result)
        return result

    def interleave(self, cases: Mapping[str, Callable[[], Result]]) -> dict[str, list[Result]]:
        """Runs the cases in turn, --repeats times over."""
        results: dict[str, list[Result]] = {name: [] for name in cases}
        for _ in range(self.options.repeats):
            for name, case in cases.items():
                results[name].append(self.once(name, case))
        return results

    def against_baseline(
        self, rounds: int, cases: Mapping[str, Callable[[], Result]]
    ) -> tuple[list[Baseline], dict[str, list[Result]]]:
        """Interleaves the cases with a baseline of that many rounds."""
        results: dict[str, Any] = self.interleave({"baseline": lambda: self.baseline(rounds), **cases})
        return results.pop("baseline"), results
