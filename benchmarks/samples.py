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


def real_tables() -> list[Sample]:
    """Every numeric table with a target that the two libraries bundle, in its own units."""
    from sklearn import datasets as learn
    from statsmodels import datasets

    names = (
        "anes96 cancer ccard committee copper cpunish engel fair grunfeld longley modechoice "
        "randhie scotland spector stackloss statecrime strikes"
    )
    tables = []
    for name in names.split():
        data = getattr(datasets, name).load_pandas()
        tables.append((name, data.exog.select_dtypes("number"), data.endog))
    for name, target in {"macrodata": "realgdp", "star98": "NABOVE", "elnino": "DEC"}.items():
        frame = getattr(datasets, name).load_pandas().data
        tables.append((name, frame.drop(columns=target), frame[target]))
    for name in ("breast_cancer", "digits", "iris", "wine"):
        tables.append((name, *getattr(learn, f"load_{name}")(return_X_y=True)))
    tables.append(("diabetes", *learn.load_diabetes(return_X_y=True, scaled=False)))
    return [Sample(name, np.asarray(X, float), np.asarray(y, float)) for name, X, y in tables]


def standardised(X: FloatArray) -> FloatArray:
    X = X[:, X.std(axis=0) > 0]
    return (X - X.mean(axis=0)) / X.std(axis=0)


def _sample(name: str, features: Any, targets: Any) -> Sample:
    return Sample(name, standardised(np.asarray(features, float)), np.asarray(targets, float))
