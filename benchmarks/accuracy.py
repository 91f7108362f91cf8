"""Cross-validated mean absolute error on the wines, beside SVR and the constant median.

Usage: python benchmarks/accuracy.py FOLDER, where FOLDER holds winequality-{red,white}.csv.
"""

import argparse
import time
from pathlib import Path
from typing import Any

import numpy as np
from samples import Sample, wines
from sklearn.dummy import DummyRegressor
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

from rkhs_ref.core.arithmetic.arrays import distinct_rows
from rkhs_ref.estimator import KernelRegressor, OrdinalRegressor

# C = 1/(2λn) makes these about the same range, and SVR's default gamma is the default kernel's.
LAMS = {"model__lam": [1e-2, 1e-3, 1e-4, 1e-5]}
MODELS = {
    "constant median": (DummyRegressor(strategy="median"), {}),
    "SVR": (SVR(), {"model__C": [0.03, 0.3, 3, 30]}),
    "KernelRegressor": (KernelRegressor(intercept=True), LAMS),
    "OrdinalRegressor": (OrdinalRegressor(), LAMS),
}


def fold_errors(sample: Sample, model: Any, grid: dict[str, Any], grouped: bool) -> Any:
    """For each of five folds, the error as predicted and after rounding; tuned on three inside."""
    _, X, y = sample
    groups = distinct_rows(X)[1] if grouped else None
    splitter = GroupKFold if grouped else KFold
    search = GridSearchCV(
        Pipeline([("scale", StandardScaler()), ("model", model)]),
        grid,
        scoring="neg_mean_absolute_error",
        cv=splitter(3, shuffle=True, random_state=0),
        error_score="raise",
    )
    errors = []
    for train, test in splitter(5, shuffle=True, random_state=0).split(X, y, groups):
        search.fit(X[train], y[train], **({} if groups is None else {"groups": groups[train]}))
        predicted = search.predict(X[test])
        errors.append(np.abs([predicted, np.round(predicted)] - y[test]).mean(axis=1))
    return np.array(errors)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--split-repeats", action="store_true", help="let equal rows fall in different folds"
    )
    arguments = parser.parse_args()
    print("| Data | Model | Error | Error after rounding | CPU seconds |\n|---|---|---|---|---|")
    for sample in wines(arguments.folder):
        for name, (model, grid) in MODELS.items():
            start = time.process_time()
            errors = fold_errors(sample, model, grid, not arguments.split_repeats)
            means, margins = errors.mean(axis=0), errors.std(axis=0, ddof=1) / len(errors) ** 0.5
            cells = [
                f"{mean:.3f} ± {margin:.3f}" for mean, margin in zip(means, margins, strict=True)
            ]
            seconds = f"{time.process_time() - start:.0f}"
            print("|", " | ".join([sample.name, name, *cells, seconds]), "|", flush=True)


if __name__ == "__main__":
    main()
