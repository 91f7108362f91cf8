"""GSTools' covariance models, across their shape parameters, with the spectra in closed form."""

from functools import partial
from typing import Any

import gstools
import numpy as np
from scipy.spatial.distance import cdist
from shared import LENGTHS, Entries, as_family

# The others' spectra come from a numerical Hankel transform, with no stated accuracy.
WITH_SPECTRUM = ("Gaussian", "Exponential", "Matern", "Integral", "HyperSpherical", "JBessel")


def functions(name: str, dimension: int, **values: float) -> Any:
    model = getattr(gstools, name)(dim=dimension, **values)
    made = {"fn": lambda X, Y: model.covariance(cdist(X, Y))}
    if name in WITH_SPECTRUM:
        made["spectral_density"] = lambda W: model.spectrum(np.linalg.norm(W, axis=1))
    return made


def entries() -> Entries:
    length = {"len_scale": LENGTHS}
    for name, parameters in [
        *((name, length) for name in ("Gaussian", "Exponential", "Spherical", "HyperSpherical")),
        ("Matern", {"nu": [1.0, 0.2, 15.0, 30.0]}),
        ("Integral", {"nu": [1.0, 0.5, 50.0]}),
        ("Stable", {"alpha": (0.3, 2)}),
        ("Rational", {"alpha": (0.5, 50)}),
        ("JBessel", {"nu": [2.0, 10.0]}),
        ("JBessel", {"nu": [45.0]}),
    ]:
        check = as_family(partial(functions, name), parameters, dims=(1, 3), per_dimension=True)
        yield f"{name} {parameters}", check
