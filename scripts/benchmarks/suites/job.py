"""A whole job within a memory budget, from process start to exit."""

from functools import partial

from ..bench import Bench
from ..markdown import number, paragraph, ratio, spread, table


def run(bench: Bench) -> None:
    target = bench.options.target_error
    train = partial(bench.train, target_error=target, rounds=bench.rounds(100))
    # The model is the same under any budget, so this run also tells how many rounds the baseline needs.
    small = bench.once("256MiB", partial(train, memory="256MiB"))
    rounds = len(small.seconds)
    baseline, results = bench.against_baseline(rounds, {"1GiB": partial(train, memory="1GiB")})
    base, runs = [r.job_s for r in baseline], results["1GiB"]

    error = small.record["rounds"][-1]["train_error"]
    outcome = "reached" if error <= target else "**not reached** (see --rounds and --target-error)"
    paragraph(f"{rounds} rounds give {error:.2%} training error: the target of {target:.2%} is {outcome}.")
    table(
        ["Program", "Seconds", "Speed-up", "Peak resident, MiB"],
        [
            [
                f"{bench.baseline_name}: set-up and {rounds} rounds, by its own clock",
                spread(base),
                1,
                spread(r.process.peak_mib for r in baseline),
            ],
            [
                "`--memory 1GiB`: start to exit",
                spread(r.process.wall_s for r in runs),
                ratio(base, (r.process.wall_s for r in runs)),
                spread(r.process.peak_mib for r in runs),
            ],
            [
                "`--memory 256MiB`: start to exit, one run",
                number(small.process.wall_s),
                spread(s / small.process.wall_s for s in base),
                number(small.process.peak_mib),
            ],
        ],
    )
