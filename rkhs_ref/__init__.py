"""A certified reference for regression in a reproducing kernel Hilbert space."""

from rkhs_ref import conventions, kernels, losses, ordinal
from rkhs_ref.conventions import check_sklearn
from rkhs_ref.conventions.formulas import named_formula
from rkhs_ref.core.arithmetic.interval import Interval
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.kernels.coordinatewise import ChiSquared, Periodic
from rkhs_ref.core.kernels.dot_product import Cosine, Linear, Polynomial
from rkhs_ref.core.kernels.elementary import Brownian, Constant, White
from rkhs_ref.core.kernels.formula import Formula
from rkhs_ref.core.kernels.radial import Gaussian, Laplacian, Matern, RationalQuadratic, Wendland
from rkhs_ref.core.kernels.transforms import Normalized, OnColumns, Rescaled
from rkhs_ref.core.losses import Absolute, EpsilonInsensitive, Hinge, Huber, Loss, Pinball, Squared
from rkhs_ref.core.problem import Problem
from rkhs_ref.formats.certificate import load_certificate
from rkhs_ref.oracle.certificates import save_certificate, verify
from rkhs_ref.oracle.cross_validation import cross_validate
from rkhs_ref.oracle.function import Function
from rkhs_ref.oracle.judge import check_solution
from rkhs_ref.oracle.kernel_proof import prove_kernel
from rkhs_ref.oracle.mixture import solve_mixture
from rkhs_ref.oracle.mmd import mmd
from rkhs_ref.oracle.posterior import LooseBoundsError, Posterior, posterior
from rkhs_ref.oracle.precomputed import Precomputed
from rkhs_ref.oracle.psd.check import check_psd
from rkhs_ref.oracle.solution import NotConvergedError, Solution
from rkhs_ref.oracle.solver import solve, solve_path
from rkhs_ref.oracle.verdict import Verdict
from rkhs_ref.runtime.jobs import ExecutorError
from rkhs_ref.testing import (
    PosteriorProblem,
    Report,
    check_family,
    check_inner_product,
    check_kernel,
    check_mmd,
    check_posterior,
    check_solver,
)
from rkhs_ref.testing.sklearn_kernel import check_sklearn_kernel
from rkhs_ref.version import __version__

__all__ = [
    "Absolute",
    "Brownian",
    "ChiSquared",
    "Constant",
    "Cosine",
    "EpsilonInsensitive",
    "ExecutorError",
    "Formula",
    "Function",
    "Gaussian",
    "Hinge",
    "Huber",
    "InputError",
    "Interval",
    "Kernel",
    "Laplacian",
    "Linear",
    "LooseBoundsError",
    "Loss",
    "Matern",
    "Normalized",
    "NotConvergedError",
    "OnColumns",
    "Periodic",
    "Pinball",
    "Polynomial",
    "Posterior",
    "PosteriorProblem",
    "Precomputed",
    "Problem",
    "RationalQuadratic",
    "Report",
    "Rescaled",
    "Solution",
    "Squared",
    "Verdict",
    "Wendland",
    "White",
    "__version__",
    "check_family",
    "check_inner_product",
    "check_kernel",
    "check_mmd",
    "check_posterior",
    "check_psd",
    "check_sklearn",
    "check_sklearn_kernel",
    "check_solution",
    "check_solver",
    "conventions",
    "cross_validate",
    "kernels",
    "load_certificate",
    "losses",
    "mmd",
    "named_formula",
    "ordinal",
    "posterior",
    "prove_kernel",
    "save_certificate",
    "solve",
    "solve_mixture",
    "solve_path",
    "verify",
]
