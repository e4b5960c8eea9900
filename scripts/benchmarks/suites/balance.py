"""A slowed worker under auto and static, and the simulator's predictions of those runs."""

import json
from dataclasses import dataclass
from functools import partial

from ..bench import Bench
from ..markdown import paragraph, percent, ratio, spread, table
from ..process import execute
from ..runs import Run, after

FACTOR = 3
# The scan's time goes with the number of features, and 16x16 has a fifth of those of 24x24.
WINDOWS = {"scan": "16x16", "auto": None}


@dataclass(frozen=True)
class Case:
    workers: int
    policy: str
    slow_from: int | None = None

    @property
    def slow(self) -> str | None:
        return f"{self.workers}:{FACTOR}@{self.slow_from}" if self.slow_from else None

    def __str__(self) -> str:
        slowed = f", slowed from round {self.slow_from}" if self.slow_from else ""
        return f"{self.workers} worker{'s' * (self.workers > 1)}, {self.policy}{slowed}"


# The record of this case is all that the simulator knows.
SOURCE = Case(2, "static")
Results = dict[str, dict[Case, list[Run]]]


def run(bench: Bench) -> None:
    rounds = bench.rounds(40)
    change, early = max(2, rounds // 4), rounds * 3 // 5
    cases = [
        Case(1, "auto"),
        Case(2, "auto"),
        SOURCE,
        Case(2, "auto", 1),
        Case(2, "auto", change),
        Case(2, "static", change),
    ]
    train = partial(bench.train, rounds=rounds)
    runs = bench.interleave(
        {
            f"{kernel}: {case}": partial(
                train, kernel=kernel, window=window, ranks=case.workers + 1, sched=case.policy, slow=case.slow
            )
            for kernel, window in WINDOWS.items()
            for case in cases
        }
    )
    results = {kernel: {case: runs[f"{kernel}: {case}"] for case in cases} for kernel in WINDOWS}

    paragraph(
        f"{rounds} rounds on unbound ranks of one thread; the scan has the images at {WINDOWS['scan']}. "
        f"A slowed worker takes {FACTOR} times as long. Late rounds are {early + 1} to {rounds}. Their ideal "
        "is the run's own compute time in them, less the slowdown, shared out by speed."
    )
    print_balance(results, early)
    paragraph(f"All rounds, simulated from the record of the same repeat's run with {SOURCE}.")
    print_predictions(bench, results)


def over_ideal(case: Case, real: Run, early: int) -> float:
    """Takes the ideal from the same run, so that a drift in the machine's speed cancels."""
    workers = real.record["workers"]
    speeds = [1 / FACTOR if case.slow and w["rank"] == case.workers else 1 for w in workers]
    work = sum(speed * sum(w["round_compute_s"][early:]) for speed, w in zip(speeds, workers, strict=True))
    return sum(after(real.seconds, early)) * sum(speeds) / float(work)


def print_balance(results: Results, early: int) -> None:
    table(
        ["Kernel", "Case", "Late round, ms", "Over the ideal", "All rounds, s", "Over equal static"],
        (
            [
                kernel,
                case,
                spread(1000 * r.mean(skip=early) for r in runs),
                spread(over_ideal(case, r, early) for r in runs),
                spread(sum(r.seconds) for r in runs),
                ratio((sum(r.seconds) for r in runs), (sum(r.seconds) for r in by_case[SOURCE])),
            ]
            for kernel, by_case in results.items()
            for case, runs in by_case.items()
            if case.workers == 2
        ),
    )


def predict(bench: Bench, source: Run, case: Case) -> float:
    record = bench.scratch / "source.json"
    record.write_text(json.dumps(source.record))
    flags = [f"--from={record}", f"--workers={case.workers}", f"--sched={case.policy}"]
    flags += [f"--slow={case.slow}"] if case.slow else []
    process = execute([bench.options.gridboost, "simulate", "--json", "--allow-oversubscribed", *flags])
    return float(json.loads(process.stdout)["seconds"])


def print_predictions(bench: Bench, results: Results) -> None:
    rows = []
    for kernel, by_case in results.items():
        for case, runs in by_case.items():
            if case == SOURCE:
                continue
            real = [sum(r.seconds) for r in runs]
            simulated = [predict(bench, source, case) for source in by_case[SOURCE]]
            error = percent(s / r for s, r in zip(simulated, real, strict=True))
            rows.append([kernel, case, spread(real), spread(simulated), error])
    table(["Kernel", "Case", "Real, s", "Simulated, s", "Error, %"], rows)
