"""scikit-learn, XGBoost and opencv_traincascade beside gridboost."""

import shutil
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec

from ..bench import Bench
from ..markdown import by_columns, paragraph, ratio, spread
from ..peers import haar, libraries, traincascade
from ..runs import Timing

NEEDS = ("python3-sklearn", "python3-xgboost", "opencv_traincascade")
PEER_ROUNDS = 5
SAMPLED_FEATURES = 1000
CASCADE_EXAMPLES = 1000


def run(bench: Bench) -> None:
    paragraph(
        "Set-up includes round 1, except for scikit-learn, which prepares nothing. The peers run fewer "
        "rounds, as their cost a round does not depend on pruning."
    )
    against_libraries(bench)
    against_traincascade(bench)


def against_libraries(bench: Bench) -> None:
    sample = haar.sample(bench.data, SAMPLED_FEATURES)
    cases: dict[str, Callable[[], Timing]] = {
        "gridboost": lambda: bench.train(rounds=bench.rounds(50)).timing
    }
    if find_spec("sklearn"):
        name = f"scikit-learn {libraries.version('sklearn')} AdaBoost (scaled)"
        cases[name] = partial(libraries.adaboost, sample, PEER_ROUNDS)
    else:
        paragraph("Skipped: scikit-learn, which is not installed.")
    if find_spec("xgboost"):
        for method, remark in (("exact", "scaled"), ("hist", "approximate, scaled")):
            name = f"XGBoost {libraries.version('xgboost')} `{method}` ({remark})"
            cases[name] = partial(libraries.xgboost_stumps, sample, PEER_ROUNDS, method)
    else:
        paragraph("Skipped: XGBoost, which is not installed.")

    paragraph(
        f"Trees of depth 1 on all examples. gridboost searches all {sample.pool:,} features. "
        f"The libraries get a seeded random {SAMPLED_FEATURES:,} of them, computed beforehand at no charge, "
        f"and their times are **scaled** by {sample.scale:.1f}."
    )
    compare(bench, cases)


def against_traincascade(bench: Bench) -> None:
    program = shutil.which(str(bench.options.traincascade or "opencv_traincascade"))
    if not program:
        paragraph("Skipped: opencv_traincascade, which was not found; see --traincascade.")
        return
    data = bench.data.subset(CASCADE_EXAMPLES)
    paragraph(
        f"Both programs on the same {len(data):,} examples (a seeded random subset where there are more) and "
        f"all {traincascade.FEATURES:,} `basic` features; nothing is scaled. OpenCV trains one DAB stage "
        "without weight trimming, with buffers that hold every feature."
    )
    compare(
        bench,
        {
            "gridboost, `basic`": lambda: (
                bench.train(data=data, features="basic", rounds=bench.rounds(50)).timing
            ),
            "opencv_traincascade": partial(traincascade.train, program, data, PEER_ROUNDS),
        },
    )


def compare(bench: Bench, cases: dict[str, Callable[[], Timing]]) -> None:
    """The first case is gridboost."""
    results = bench.interleave(cases)
    ours = [r.round_s for r in next(iter(results.values()))]
    by_columns(
        "Program",
        results,
        ("Rounds", lambda runs: runs[0].rounds),
        ("Set-up, s", lambda runs: spread(r.setup_s for r in runs)),
        ("Round, s", lambda runs: spread(r.round_s for r in runs)),
        ("Round over gridboost's", lambda runs: ratio((r.round_s for r in runs), ours)),
    )
