"""scikit-learn estimators. They need the `sklearn` extra, and the core never imports them."""

from importlib.util import find_spec

if find_spec("sklearn") is None:
    raise ModuleNotFoundError(
        "rkhs_ref.estimator needs scikit-learn: install rkhs-ref[sklearn]", name="sklearn"
    )

from rkhs_ref.estimator.regressors import KernelRegressor, OrdinalRegressor

__all__ = ["KernelRegressor", "OrdinalRegressor"]
