"""A certified reference for regression in a reproducing kernel Hilbert space."""

from rkhs_ref import ordinal
from rkhs_ref.arithmetic.interval import Interval
from rkhs_ref.cross_validation import cross_validate
from rkhs_ref.errors import InputError
from rkhs_ref.interop import conventions
from rkhs_ref.interop.certificate import load_certificate, save_certificate, verify
from rkhs_ref.interop.conventions import check_sklearn
from rkhs_ref.jobs import ExecutorError
from rkhs_ref.judge import check_solution
from rkhs_ref.kernels.base import Kernel
from rkhs_ref.kernels.coordinatewise import ChiSquared, Periodic
from rkhs_ref.kernels.dot_product import Cosine, Linear, Polynomial
from rkhs_ref.kernels.elementary import Brownian, Constant, White
from rkhs_ref.kernels.radial import Gaussian, Laplacian, Matern, RationalQuadratic, Wendland
from rkhs_ref.kernels.transforms import Normalized, Rescaled
from rkhs_ref.losses import Absolute, EpsilonInsensitive, Hinge, Huber, Loss, Pinball, Squared
from rkhs_ref.precomputed import Precomputed
from rkhs_ref.problem import Problem
from rkhs_ref.psd.check import check_psd
from rkhs_ref.solution import NotConvergedError, Solution
from rkhs_ref.solver import solve, solve_path
from rkhs_ref.space import Function
from rkhs_ref.testing import Report, check_inner_product, check_kernel, check_solver
from rkhs_ref.testing.sklearn_kernel import check_sklearn_kernel
from rkhs_ref.verdict import Verdict
from rkhs_ref.version import __version__

__all__ = [
    "Absolute",
    "Brownian",
    "ChiSquared",
    "Constant",
    "Cosine",
    "EpsilonInsensitive",
    "ExecutorError",
    "Function",
    "Gaussian",
    "Hinge",
    "Huber",
    "InputError",
    "Interval",
    "Kernel",
    "Laplacian",
    "Linear",
    "Loss",
    "Matern",
    "Normalized",
    "NotConvergedError",
    "Periodic",
    "Pinball",
    "Polynomial",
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
    "check_inner_product",
    "check_kernel",
    "check_psd",
    "check_sklearn",
    "check_sklearn_kernel",
    "check_solution",
    "check_solver",
    "conventions",
    "cross_validate",
    "load_certificate",
    "ordinal",
    "save_certificate",
    "solve",
    "solve_path",
    "verify",
]
