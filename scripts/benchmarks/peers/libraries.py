"""Times scikit-learn and XGBoost on a sample of features, scaled up to the pool.

Both are optional, so they are imported where they are used.
"""

import importlib
import time

from ..runs import Timing
from .haar import Sample


def version(module: str) -> str:
    return str(importlib.import_module(module).__version__)


def adaboost(sample: Sample, rounds: int, charge_layout: bool = False) -> Timing:
    """The set-up is the copying of the values into columns if charge_layout is set, and otherwise none."""
    from sklearn.ensemble import AdaBoostClassifier
    from sklearn.tree import DecisionTreeClassifier

    model = AdaBoostClassifier(DecisionTreeClassifier(max_depth=1), n_estimators=rounds, random_state=0)
    # SAMME is discrete AdaBoost. Newer releases have nothing else, and no such parameter.
    if model.get_params().get("algorithm") == "SAMME.R":
        model.set_params(algorithm="SAMME")
    # Its trees read a feature at a time, which is faster in this layout.
    start = time.perf_counter()
    values = sample.values.copy(order="F")
    ready = time.perf_counter()
    model.fit(values, sample.labels)
    seconds, done = (time.perf_counter() - ready) * sample.scale, len(model.estimators_)
    return Timing(ready - start if charge_layout else 0, seconds / done, done)


def xgboost_stumps(sample: Sample, rounds: int, method: str) -> Timing:
    import xgboost

    settings = {"objective": "binary:logistic", "max_depth": 1, "tree_method": method, "nthread": 1}
    start = time.perf_counter()
    matrix = xgboost.DMatrix(sample.values, label=sample.labels, nthread=1)
    booster = xgboost.Booster(settings, [matrix])
    setup_s = time.perf_counter() - start
    seconds = []
    for index in range(rounds):
        start = time.perf_counter()
        booster.update(matrix, index)
        seconds.append((time.perf_counter() - start) * sample.scale)
    return Timing.of(setup_s * sample.scale, seconds)
