"""Other libraries' parameters, kernels and fitted models in our terms.

Importing this does not import scikit-learn.
"""

from rkhs_ref.conventions.formulas import FORMULAS
from rkhs_ref.conventions.parameters import (
    C_from_lam,
    alpha_from_lam,
    gamma_from_sigma,
    lam_from_alpha,
    lam_from_C,
    length_scale_from_sigma,
    sigma_from_gamma,
    sigma_from_length_scale,
)
from rkhs_ref.conventions.sklearn_kernels import kernel_from_sklearn
from rkhs_ref.conventions.sklearn_models import Fit, fits_from_sklearn
from rkhs_ref.conventions.sklearn_verdicts import check_sklearn, problem_from_sklearn

__all__ = [
    "FORMULAS",
    "C_from_lam",
    "Fit",
    "alpha_from_lam",
    "check_sklearn",
    "fits_from_sklearn",
    "gamma_from_sigma",
    "kernel_from_sklearn",
    "lam_from_C",
    "lam_from_alpha",
    "length_scale_from_sigma",
    "problem_from_sklearn",
    "sigma_from_gamma",
    "sigma_from_length_scale",
]
