"""What a right answer to one problem may be, given the caller's conventions and precision."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.errors import InputError
from rkhs_ref.oracle.posterior import LooseBoundsError, Posterior
from rkhs_ref.testing.engine.calling import UnjudgedError
from rkhs_ref.testing.posteriors.cholesky import Estimate, HonestCholesky
from rkhs_ref.testing.posteriors.problem import Conventions, PosteriorProblem

QUANTITIES = ("mean", "variance", "covariance", "log_likelihood")
# How many eps each entry of the matrix may be off. docs/findings.md has the measured margin.
ROUNDINGS = 32
# Other sound methods, such as an explicit inverse, lose digits in step with the condition number.
# That is let pass while nine digits are left, and always in a sparse model, which cannot avoid it.
_HARMLESS = 1e-9


@dataclass(frozen=True)
class Standard:
    """What the caller holds the subject to."""

    conventions: Conventions
    dtype: np.dtype[Any]
    tolerance: float = 0.0
    sparse: bool = False

    @property
    def rounding(self) -> float:
        return ROUNDINGS * float(np.finfo(self.dtype).eps)


class HonestRange(NamedTuple):
    """Entry by entry, an answer is right if it is within `allowance` of [lower, upper]."""

    lower: FloatArray
    upper: FloatArray
    allowance: FloatArray

    def nearest(self, answer: FloatArray) -> FloatArray:
        return np.asarray(np.clip(answer, self.lower, self.upper))

    def misses(self, answer: FloatArray) -> FloatArray:
        """Each distance from the range as a multiple of the allowance."""
        return np.asarray(np.nan_to_num(np.abs(answer - self.nearest(answer)) / self.allowance))


@dataclass(frozen=True)
class Expected:
    problem: PosteriorProblem
    standard: Standard

    @cached_property
    def cholesky(self) -> HonestCholesky:
        """Raises `UnjudgedError` if a Cholesky factorisation in the caller's type might fail."""
        conventions, y = self.standard.conventions, self.problem.y
        if self.standard.sparse:
            conventions = replace(conventions, jitter=0.0)
        size = np.abs(y).max() / conventions.units(y)[1]
        found = HonestCholesky(conventions.solved(self.problem), size, self.standard.sparse)
        if not found.condition * self._entry_error <= 1:
            raise UnjudgedError(f"the matrix is too ill-conditioned for {self.standard.dtype}")
        return found

    def estimated(self, key: str, Z: FloatArray, *, tolerant: bool = True) -> HonestRange:
        """From float64 alone, which is enough to let an answer pass."""
        estimate = getattr(self.cholesky, key)(Z)
        return self._reported(key, Z, estimate, estimate.value, estimate.value, tolerant)

    def proved(self, key: str, Z: FloatArray) -> HonestRange:
        """From the oracle's enclosure, which it takes to fail one."""
        try:
            bounds = self._oracle.log_likelihood if key == "log_likelihood" else None
            lower, upper = map(np.asarray, bounds or getattr(self._oracle, key)(Z))
        except LooseBoundsError as error:
            lower, upper = map(np.asarray, error.bounds)
        except InputError as error:
            raise UnjudgedError(str(error)) from None
        return self._reported(key, Z, getattr(self.cholesky, key)(Z), lower, upper, True)

    @cached_property
    def _entry_error(self) -> float:
        """Relative to the diagonal. A sparse model's jitter is such an error, and not noise."""
        if not self.standard.sparse:
            return self.standard.rounding
        least = self.problem.kernel.diag(self.problem.X).min()
        return float(self.standard.rounding + self.standard.conventions.jitter / least)

    @cached_property
    def _oracle(self) -> Posterior:
        # A miss is far larger than the enclosure is wide if floats serve, or else Arb is quick.
        return Posterior(self.cholesky.data, rtol=1e-6 if len(self.problem.y) > 60 else 1e-13)

    def _reported(
        self,
        key: str,
        Z: FloatArray,
        estimate: Estimate,
        lower: FloatArray,
        upper: FloatArray,
        tolerant: bool,
    ) -> HonestRange:
        standard, conventions = self.standard, self.standard.conventions
        slack = self._entry_error * estimate.sensitivity
        if key in ("variance", "covariance"):
            slack = slack + conventions.jitter * (np.eye(len(Z)) if key == "covariance" else 1.0)
        share = standard.rounding * self.cholesky.condition
        share = share if standard.sparse else min(share, _HARMLESS)
        if standard.sparse or not np.any(self.problem.noise):
            # Here the points are spread far, and ‖x‖² + ‖y‖² − 2xᵀy costs a few digits too.
            share += _HARMLESS
        share += standard.tolerance if tolerant else 0.0
        slack = slack + share * self._scale(key, Z, estimate.value)
        values = lower - slack, lower, upper, upper + slack
        ends = np.sort([conventions.reported(self.problem, key, each) for each in values], axis=0)
        if not np.isfinite(ends[1:3].astype(standard.dtype)).all():
            raise UnjudgedError(f"the true values are past the range of {standard.dtype}")
        allowance = np.maximum(ends[1] - ends[0], ends[3] - ends[2])
        allowance += standard.rounding * (np.abs(ends[2]) + np.finfo(standard.dtype).tiny)
        return HonestRange(ends[1], ends[2], allowance)

    def _scale(self, key: str, Z: FloatArray, value: FloatArray) -> FloatArray:
        """What `tolerance` is a share of."""
        data = self.cholesky.data
        if key in ("mean", "log_likelihood"):
            return np.maximum(np.abs(value), np.abs(data.y).max() if key == "mean" else len(data.y))
        prior = data.kernel.diag(Z)
        return np.maximum(
            np.abs(value), prior if key == "variance" else np.sqrt(np.outer(prior, prior))
        )
