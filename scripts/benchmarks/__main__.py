"""Runs the chosen suites."""

import json
import sys
import tempfile
import time
from dataclasses import asdict
from pathlib import Path

from . import data, suites
from .bench import Bench
from .conditions import describe
from .errors import BenchError
from .markdown import paragraph
from .options import Options, parse


def needs(options: Options) -> list[str]:
    wanted = {need for name in options.suites for need in getattr(suites.load(name), "NEEDS", ())}
    if options.default_data:
        wanted.add("dataset-fashion-mnist")
    if options.traincascade:
        wanted.discard("opencv_traincascade")
    return sorted(wanted)


def run_suite(name: str, bench: Bench, conditions: dict[str, str]) -> bool:
    """Reports a failure instead of raising it, so that the other suites still run."""
    paragraph(f"## {name}")
    bench.raw.clear()
    start, failure = time.perf_counter(), None
    try:
        suites.load(name).run(bench)
    except BenchError as error:
        failure = str(error)
        paragraph(f"**Failed:** {failure}")
    file = bench.options.out / f"{name}.json"
    raw = {"conditions": conditions, "failure": failure, "runs": bench.raw}
    file.write_text(json.dumps(raw, default=asdict) + "\n")
    print(f"==> {name} took {time.perf_counter() - start:.0f} s; its runs are in {file}", file=sys.stderr)
    return failure is None


def run(options: Options, scratch: Path) -> None:
    examples, treatment = data.load(options.data, options.labels, options.positive, options.negative, scratch)
    bench = Bench(options, examples.subset(options.examples or len(examples)), scratch)
    conditions = describe(bench, treatment)
    paragraph("\n".join(f"- {name}: {text}" for name, text in conditions.items()))
    failed = [name for name in options.suites if not run_suite(name, bench, conditions)]
    if failed:
        raise BenchError(f"failed: {', '.join(failed)}")


def main() -> None:
    options = parse()
    if options.list_needs:
        print(*needs(options))
        return
    try:
        options.out.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="scratch-", dir=options.out) as scratch:
            run(options, Path(scratch))
    except (BenchError, OSError) as error:
        sys.exit(f"scripts/bench: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
