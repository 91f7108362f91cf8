"""Data with ordered targets for the benchmark, with each feature standardised."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray


class Sample(NamedTuple):
    name: str
    X: FloatArray
    y: FloatArray


def wines(folder: Path) -> list[Sample]:
    tables = {
        colour: np.loadtxt(folder / f"winequality-{colour}.csv", delimiter=";", skiprows=1)
        for colour in ("red", "white")
    }
    return [_sample(f"{name} wine", table[:, :-1], table[:, -1]) for name, table in tables.items()]


def other_sets() -> list[Sample]:
    """Real data that scikit-learn and statsmodels bundle, with and without repeated rows."""
    from sklearn.datasets import load_digits
    from statsmodels import datasets

    def survey(name: str, target: str, rows: int) -> Sample:
        frame = getattr(datasets, name).load_pandas().data
        frame = frame.sample(min(rows, len(frame)), random_state=0)
        return _sample(name, frame.drop(columns=target), frame[target])

    return [
        survey("anes96", "PID", 1000),
        _sample("digits", *load_digits(return_X_y=True)),
        survey("randhie", "mdvis", 3000),
        survey("fair", "rate_marriage", 4000),
    ]


def synthetic(n: int) -> Sample:
    """Noisy ratings from 0 to 6 in ten dimensions, with no repeated row."""
    random = np.random.default_rng(n)
    X = random.normal(size=(n, 10))
    score = 3 + np.sin(X[:, 0]) + X[:, 1] * X[:, 2] / 2 + X[:, 3] / 2 + random.normal(0, 0.7, n)
    return _sample("synthetic", X, np.clip(np.round(score), 0, 6))


def _sample(name: str, features: Any, targets: Any) -> Sample:
    X = np.asarray(features, float)
    X = X[:, X.std(axis=0) > 0]
    return Sample(name, (X - X.mean(axis=0)) / X.std(axis=0), np.asarray(targets, float))
