"""A function's own rounding, which follows the terms that cancelled and not the result.

It is measured along lines of tiny steps, where a smooth function is straight. Rounding shows as
jitter among a few levels, or as the last bits of a term near 1. A value rounded to some decimals, a
coarser float type or a fast wiggle is neither, and so does not pass as noise.
"""

from typing import NamedTuple

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray

# Uneven, so that no period divides them.
PLACES = np.arange(24) + np.sin(np.arange(24.0) ** 2) / 3 + 1
# Jitter turns at least this often along a line, and a smooth function at most once.
_TURNS = 4
# Values this share of the jitter apart count as one level.
_SAME_LEVEL = 1 / 256
# Terms within this factor of 1 may be hidden in any formula, as in exp(t) − 1.
_HIDDEN_TERMS = 2.0**14


class Noise(NamedTuple):
    # How far a value of the kernel's usual size may stray.
    size: float = 0.0
    # How far away the point may be about which squared distances are expanded.
    origin: float = 0.0


def steps(eps: float) -> FloatArray:
    """Shares of a length scale, from eps up to where a line is about that long."""
    return np.asarray(eps * 4.0 ** np.arange(-np.log2(32 * eps) // 2 + 1))


def measure(lines: FloatArray, eps: float, amplitude: float, most: float) -> tuple[float, float]:
    """The jitter that keeps to a few levels, and any other noise, up to `most` of the terms.

    lines[t, i, s] is the value at the i-th point and another that has moved by PLACES[t] steps of
    the s-th size.
    """
    moves, terms = np.diff(lines, axis=0), max(1.0, amplitude)
    stairs = np.abs(moves).max(axis=0)[(moves == 0).any(axis=0)]
    highest = min(most, eps * _HIDDEN_TERMS) * terms
    other = float(stairs[(stairs >= eps / _HIDDEN_TERMS) & (stairs <= highest)].max(initial=0.0))
    levelled = 0.0
    # Longer steps would meet the rounding of a coarser type, or a true oscillation.
    tiny = steps(eps) <= min(2.0**20 * eps, 2.0**-10)
    turning = (moves > 0).any(axis=0) & (moves < 0).any(axis=0) & tiny
    for line in lines[:, turning].T:
        signs = np.sign(np.diff(line))
        if np.count_nonzero(np.diff(signs[signs != 0])) >= _TURNS:
            jitter = float(min(np.diff(line).max(), -np.diff(line).min()))
            if np.median(np.diff(np.sort(line))) <= _SAME_LEVEL * jitter:
                levelled = max(levelled, jitter)
            elif jitter <= most * terms:
                other = max(other, jitter)
    return levelled, other
