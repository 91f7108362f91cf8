"""The kit for testing other implementations."""

from rkhs_ref.testing.drawing import plot_refutation
from rkhs_ref.testing.engine.report import Failure, Report
from rkhs_ref.testing.families.check import check_family
from rkhs_ref.testing.frameworks.jax_kernels import family_from_jax, from_jax
from rkhs_ref.testing.frameworks.torch_kernels import family_from_torch, from_torch
from rkhs_ref.testing.kernels.check import check_kernel
from rkhs_ref.testing.mmd.check import check_mmd
from rkhs_ref.testing.posteriors.check import check_posterior
from rkhs_ref.testing.posteriors.problem import PosteriorProblem
from rkhs_ref.testing.program import Program
from rkhs_ref.testing.pytest_items import parametrize_with_checks
from rkhs_ref.testing.solvers.answers import MultiTargetProblem
from rkhs_ref.testing.solvers.check import check_solver
from rkhs_ref.testing.solvers.report import SolverReport
from rkhs_ref.testing.spaces.check import check_inner_product

__all__ = [
    "Failure",
    "MultiTargetProblem",
    "PosteriorProblem",
    "Program",
    "Report",
    "SolverReport",
    "check_family",
    "check_inner_product",
    "check_kernel",
    "check_mmd",
    "check_posterior",
    "check_solver",
    "family_from_jax",
    "family_from_torch",
    "from_jax",
    "from_torch",
    "parametrize_with_checks",
    "plot_refutation",
]
