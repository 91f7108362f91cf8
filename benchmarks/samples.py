"""Data for the benchmarks. Features are standardised, except in `real_tables`."""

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


def survey(name: str, target: str) -> Sample:
    """A table that statsmodels bundles."""
    from statsmodels import datasets

    frame = getattr(datasets, name).load_pandas().data
    return _sample(name, frame.drop(columns=target), frame[target])


def synthetic(n: int, dimension: int = 10) -> Sample:
    """Noisy ratings from 0 to 6 that depend on four directions, with no repeated row."""
    random = np.random.default_rng([n, dimension])
    X = random.normal(size=(n, dimension))
    a, b, c, d = (X @ np.linalg.qr(random.normal(size=(dimension, 4)))[0]).T
    score = 3 + np.sin(a) + b * c / 2 + d / 2 + random.normal(0, 0.7, n)
    return Sample("synthetic", X, np.clip(np.round(score), 0, 6))


def replicated(n: int, points: int) -> Sample:
    """A designed experiment: many measurements at each of a few points."""
    random = np.random.default_rng([n, points])
    X = random.normal(size=(points, 3))[random.integers(points, size=n)]
    return Sample(f"{points} points", X, np.sin(X[:, 0]) + random.normal(size=n))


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
