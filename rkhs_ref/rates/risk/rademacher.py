"""The empirical Rademacher complexity of a ball in the RKHS, from a Gram matrix."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.errors import InputError
from rkhs_ref.rates.risk.lecture import rademacher_trace_bound
from rkhs_ref.rates.risk.quantities import require_gram_matrix

# Up to this size every pattern of signs is visited.
MAX_EXACT = 20
MAX_DRAWS = 10**7
_BLOCK_ENTRIES = 2**20


@dataclass(frozen=True)
class Complexity:
    value: float
    # True if `value` is the mean over all signs, up to floating-point rounding.
    exact: bool
    # Of the Monte Carlo mean; 0 if exact.
    standard_error: float
    # Lemma 3.3: r·√(tr K)/n.
    upper_bound: float

    def __float__(self) -> float:
        return self.value


def empirical_rademacher(
    K: ArrayLike, r: float = 1.0, draws: int = 4000, seed: int = 0
) -> Complexity:
    """E sup over ‖f‖ ≤ r of |Σ ρᵢf(xᵢ)|/n, which is r·E√(ρᵀKρ)/n for independent signs ρ."""
    radius, count = inputs.non_negative("r", r), inputs.natural("draws", draws, MAX_DRAWS)
    if count < 2:
        raise InputError(f"draws is {count}, but must be at least 2 to estimate an error")
    chance = np.random.default_rng(inputs.natural("seed", seed, 2**53))
    require_gram_matrix(K)
    gram = np.asarray(K, dtype=np.float64)
    # Scaling keeps ρᵀKρ from overflowing.
    n, scale = len(gram), float(gram.diagonal().max()) or 1.0
    gram, unit = gram / scale, radius * math.sqrt(scale)
    bound = rademacher_trace_bound(unit, float(gram.trace()), n)
    exact = n <= MAX_EXACT
    # ρ and −ρ give one value, so the last sign stays fixed.
    total, rows = 2 ** (n - 1) if exact else count, max(1, _BLOCK_ENTRIES // n)
    norms = []
    for start in range(0, total, rows):
        numbers = np.arange(start, min(total, start + rows))
        bits = (
            (numbers[:, None] >> np.arange(n)) & 1
            if exact
            else chance.integers(2, size=(len(numbers), n))
        )
        norms.append(_norms(gram, 2.0 * bits - 1.0))
    values = np.concatenate(norms)
    error = 0.0 if exact else float(values.std(ddof=1)) / math.sqrt(total)
    return Complexity(unit * (float(values.mean()) / n), exact, unit * (error / n), bound)


def _norms(gram: FloatArray, signs: FloatArray) -> FloatArray:
    """‖Σ ρᵢk(xᵢ, ·)‖ for each row ρ. Rounding can make a square slightly negative."""
    return np.asarray(np.sqrt(np.maximum(np.einsum("ij,ij->i", signs @ gram, signs), 0.0)))
