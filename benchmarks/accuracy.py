"""Error on held-out rows of real tables: the estimator's defaults beside a tuned SVR.

Usage: python benchmarks/accuracy.py FOLDER, where FOLDER holds winequality-{red,white}.csv.
"""

import argparse
import time
from pathlib import Path
from typing import Any

import numpy as np
from samples import Sample, wines
from sklearn.compose import TransformedTargetRegressor
from sklearn.datasets import load_diabetes
from sklearn.dummy import DummyRegressor
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from statsmodels import datasets

from rkhs_ref.core.arithmetic.arrays import FloatArray, distinct_rows
from rkhs_ref.estimator import KernelRegressor

# The data sets that statsmodels bundles, each with its target.
TARGETS = {
    "anes96": "PID",
    "engel": "foodexp",
    "grunfeld": "invest",
    "star98": "PERSPENK",
    "sunspots": "SUNACTIVITY",
    "fair": "yrs_married",
}
MAX_ROWS = 1600


def tables(wine_folder: Path) -> list[Sample]:
    """Each is cut to a random MAX_ROWS, which keeps SVR's search to minutes."""
    samples = [*wines(wine_folder), Sample("diabetes", *load_diabetes(return_X_y=True))]
    for name, target in TARGETS.items():
        frame = getattr(datasets, name).load_pandas().data.select_dtypes("number").astype(float)
        samples.append(
            Sample(name, frame.drop(columns=target).to_numpy(), frame[target].to_numpy())
        )
    kept = [np.random.default_rng(0).permutation(len(each.y))[:MAX_ROWS] for each in samples]
    return [Sample(name, X[at], y[at]) for (name, X, y), at in zip(samples, kept, strict=True)]


def tuned_svr(X: FloatArray, y: FloatArray) -> Any:
    """On standardised features and targets, with C, γ and ε chosen by three folds."""
    model = TransformedTargetRegressor(
        make_pipeline(StandardScaler(), SVR()), transformer=StandardScaler()
    )
    grid = {
        "regressor__svr__C": [0.1, 1, 10, 100],
        # A single feature may need a far narrower kernel.
        "regressor__svr__gamma": 10.0 ** np.arange(-2, 4 if X.shape[1] == 1 else 2) / X.shape[1],
        "regressor__svr__epsilon": [0.01, 0.1],
    }
    inner = GroupKFold(3, shuffle=True, random_state=0)
    search = GridSearchCV(model, grid, scoring="neg_mean_absolute_error", cv=inner)
    return search.fit(X, y, groups=distinct_rows(X)[1])


MODELS = {
    "Constant median": lambda X, y: DummyRegressor(strategy="median").fit(X, y),
    "Tuned `SVR`": tuned_svr,
    "`KernelRegressor()`": lambda X, y: KernelRegressor().fit(X, y),
}


def held_out_errors(sample: Sample, fit: Any) -> FloatArray:
    """Each row's absolute error, from five folds in which equal rows stay together."""
    _, X, y = sample
    errors = np.empty(len(y))
    for train, test in GroupKFold(5, shuffle=True, random_state=0).split(X, y, distinct_rows(X)[1]):
        errors[test] = np.abs(fit(X[train], y[train]).predict(X[test]) - y[test])
    return errors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    print("| Table | Rows |", " | ".join(MODELS), "| Difference, % | CPU seconds |")
    print("|---" * (len(MODELS) + 4) + "|")
    for sample in tables(arguments.folder):
        errors, seconds = [], []
        for fit in MODELS.values():
            start = time.process_time()
            errors.append(held_out_errors(sample, fit))
            seconds.append(time.process_time() - start)
        _, theirs, ours = errors
        excess = 100 * (ours - theirs) / theirs.mean()
        cells = [
            sample.name,
            str(len(sample.y)),
            *(f"{each.mean():.3g}" for each in errors),
            f"{excess.mean():+.1f} ± {excess.std(ddof=1) / len(excess) ** 0.5:.1f}",
            f"{seconds[1]:.0f}, {seconds[2]:.0f}",
        ]
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
