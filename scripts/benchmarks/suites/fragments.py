"""First come, hff and hff-factor on skewed fragments: run exec with blastn and with sleep, and simulated."""

import json
import os
import random
import shutil
import statistics
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ..bench import Bench
from ..errors import BenchError
from ..markdown import number, paragraph, spread, table
from ..process import execute, mpirun
from ..runs import Run, after

NEEDS = ("ncbi-blast+",)
POLICIES = {"adaptive": "First come", "hff": "`hff`", "hff-factor": "`hff-factor`"}
# Sorted by subject, a database's hits are those of its parts in a row. -searchsp fixes the E-values.
BLAST = (
    'blastn -task blastn -db "$1" -query "$2" -outfmt 6 -evalue 1e-10 -max_target_seqs 1000000 '
    "-dbsize 10000000 -searchsp 10000000000 | LC_ALL=C sort"
)
# The share of the sequences related to the queries that lies in each fragment.
RELATED = (0.02, 0.1, 0.0, 0.04, 0.76, 0.0, 0.06, 0.02)
PARTS = 4


@dataclass(frozen=True)
class Case:
    name: str
    workers: int
    parts: int  # This is the number of items in a fragment.
    queries: int
    arguments: list[object]
    fragment_s: list[float]  # Each fragment is timed alone.
    output: str

    @property
    def ideal_s(self) -> float:
        return sum(self.fragment_s) / self.workers


def run(bench: Bench) -> None:
    os.environ["BLAST_USAGE_REPORT"] = "false"  # Otherwise BLAST reports each run to NCBI.
    queries = 2 if bench.options.quick else 3
    cases = [sleeping(bench, workers, queries) for workers in (4, 12)]
    if shutil.which("blastn") and shutil.which("makeblastdb"):
        cases.insert(0, blast(bench, queries))
    else:
        paragraph("blastn is not installed, so its rows are left out.")
    runs = bench.interleave(
        {
            f"{case.name}: {policy}": partial(real, bench, case, policy)
            for case in cases
            for policy in POLICIES
        }
    )
    rows = []
    for case in cases:
        figures = [f"{max(case.fragment_s) / sum(case.fragment_s):.0%}", number(case.ideal_s)]
        measured = [[r.mean() for r in runs[f"{case.name}: {policy}"]] for policy in POLICIES]
        predicted = [[simulated(bench, case, policy)] for policy in POLICIES]
        for kind, times in (("real", measured), ("simulated", predicted)):
            cells = [f"{spread(t)}, x{statistics.median(t) / case.ideal_s:.2f}" for t in times]
            rows.append([f"{case.name}, {kind}", *figures, *cells])
    paragraph(
        "Seconds for a query after the first, and that over the ideal: the fragments' times when run "
        "one by one, shared out evenly. The simulator is given those times, and splits at no cost."
    )
    table(["Case", "Heaviest fragment", "Ideal", *POLICIES.values()], rows)


def real(bench: Bench, case: Case, policy: str) -> Run:
    report = bench.scratch / "run.json"
    flags = [f"--sched={policy}", f"--chunk={case.parts}", "--threads=1", f"--report={report}"]
    out = bench.scratch / "output"
    program = [bench.options.gridboost, "run", "exec", f"--out={out}"]
    process = execute([*mpirun(case.workers + 1), *program, *flags, *case.arguments])
    if out.read_text() != case.output:
        raise BenchError(f"{case.name} under {policy} differs from the commands run one by one")
    return Run(json.loads(report.read_text()), process)


def simulated(bench: Bench, case: Case, policy: str) -> float:
    workload = {
        "format": 1,
        "kind": "queries",
        "items": case.parts * len(case.fragment_s),
        "rounds": case.queries,
        "round_s": sum(case.fragment_s),
        "item_costs": case.fragment_s,
    }
    file = bench.scratch / "workload.json"
    file.write_text(json.dumps(workload))
    flags = [f"--workload={file}", f"--workers={case.workers}", f"--sched={policy}", f"--chunk={case.parts}"]
    process = execute([bench.options.gridboost, "simulate", "--json", "--processes", *flags])
    return statistics.mean(after(json.loads(process.stdout)["rounds_s"], 1))


def sleeping(bench: Bench, workers: int, queries: int) -> Case:
    """32 shuffled fragments of 16 lines, whose times fall off as 1/rank. sleep adds up its arguments."""
    parts, total_s = 16, workers * (0.1 if bench.options.quick else 0.3)
    weights = [1 / rank for rank in range(1, 33)]
    random.Random(1).shuffle(weights)
    fragments = [[f"{total_s * weight / sum(weights) / parts:.6f}"] * parts for weight in weights]
    data = bench.scratch / f"sleep{workers}.txt"
    data.write_text("".join(f"{line}\n" for lines in fragments for line in lines))
    arguments: list[object] = [f"--data={data}", "--split=lines", *["--query=0"] * queries]
    arguments += ["--", "xargs", "sleep", "{query}"]
    seconds = [execute(["xargs", "sleep", *lines]).wall_s for lines in fragments]
    return Case(f"sleep, {workers} workers (oversubscribed)", workers, parts, queries, arguments, seconds, "")


def blast(bench: Bench, queries: int) -> Case:
    """A database in 8 fragments and in 32, where most sequences that resemble the queries lie together."""
    dice = random.Random(1)
    related, unrelated = (100, 5) if bench.options.quick else (1500, 20)
    ancestor = dice.choices("ACGT", k=1500)

    def relative() -> str:
        return "".join(dice.choice("ACGT") if dice.random() < 0.1 else base for base in ancestor)

    fine: list[str] = []
    for part in range(PARTS * len(RELATED)):
        sequences = [relative() for _ in range(round(related * RELATED[part // PARTS] / PARTS))]
        sequences += ["".join(dice.choices("ACGT", k=len(ancestor))) for _ in range(unrelated)]
        fine.append("".join(f">s{part:02}_{i:05}\n{sequence}\n" for i, sequence in enumerate(sequences)))
    coarse = ["".join(fine[first : first + PARTS]) for first in range(0, len(fine), PARTS)]
    databases(bench.scratch / "fine", fine)
    fragments = databases(bench.scratch / "coarse", coarse)

    arguments: list[object] = [f"--partition={bench.scratch}/{name}/*.fa" for name in ("coarse", "fine")]
    alone = []
    for index in range(queries):
        query = bench.scratch / f"query{index}.fa"
        query.write_text(f">query{index}\n{relative()}\n")
        arguments.append(f"--query={query}")
        alone.append([execute(["sh", "-c", BLAST, "sh", fragment, query]) for fragment in fragments])
    seconds = [statistics.mean(row[i].wall_s for row in alone[1:]) for i in range(len(fragments))]
    output = "".join(process.stdout for row in alone for process in row)
    arguments += ["--", "sh", "-c", BLAST, "sh", "{fragment}", "{query}"]
    return Case("blastn, 2 workers", 2, PARTS, queries, arguments, seconds, output)


def databases(folder: Path, contents: list[str]) -> list[Path]:
    folder.mkdir()
    paths = [folder / f"{index:02}.fa" for index in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        path.write_text(content)
        execute(["makeblastdb", "-dbtype", "nucl", "-in", path])
    return paths
