"""`check_mmd`: pose pairs of samples, and hold an estimator to the enclosed squared MMD."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice, pairwise
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.kernels.dot_product import Linear, Polynomial
from rkhs_ref.core.kernels.radial import Gaussian, Laplacian
from rkhs_ref.testing.engine import options
from rkhs_ref.testing.engine.calling import UnjudgedError
from rkhs_ref.testing.engine.case import Finding
from rkhs_ref.testing.engine.report import Report
from rkhs_ref.testing.engine.samples import admitted_dimensions, kernels_on_points, sample_points
from rkhs_ref.testing.engine.search import CALL_RULES, Search, lists_checks
from rkhs_ref.testing.mmd.case import Samples, diagnose, right_value

KERNELS = (Gaussian(1.5), Laplacian(), 3.0 * Gaussian(), Linear(), Polynomial(2))
# The larger ones are past the usual sizes of a chunk, and multiples of none.
SIZES = (1, 2, 3, 7, 19, 67, 263, 1031, 2063)
MAX_SIZE = 20_000
_LARGE = 50
_SHRINK_ATTEMPTS = 200

# Where each check looks. All but "diagonal" use kernels with k(x, x) = 1, if there are any.
CHECKS = {
    "value": "",
    "unequal-sizes": " for samples of unequal sizes",
    "diagonal": " when k(x, x) is not 1",
    "repeats": " when points repeat, or the samples are equal",
    "chunks": " for large samples",
}


@lists_checks(lambda _: [*CALL_RULES, *CHECKS])
def check_mmd(
    fn: Callable[[Kernel, FloatArray, FloatArray], Any],
    unbiased: bool = False,
    *,
    kernels: Sequence[Kernel] | None = None,
    sizes: Sequence[int] = SIZES,
    dims: Sequence[int] = (1, 2, 3),
    equal_sizes: bool = False,
    tolerance: float = 0.0,
    dtype: DTypeLike | None = None,
    seed: int = 0,
) -> Report:
    """Search for samples on which fn(kernel, X, Y) is not their squared MMD, up to rounding.

    `tolerance` is a share of (√mean k(x, x) + √mean k(y, y))², which bounds the squared MMD.
    `dtype` defaults to the type of fn's answers.
    """
    options.require_function("fn", fn, "fn(kernel, X, Y)")
    listed = kernels_on_points(KERNELS if kernels is None else kernels)
    dimensions = options.whole_numbers("dims", dims, options.MAX_DIMENSION)
    blank = Samples(
        fn,
        inputs.flag("unbiased", unbiased),
        inputs.non_negative("tolerance", tolerance),
        options.float_type(np.float64 if dtype is None else dtype),
        listed[0],
        (),
        inputs.flag("equal_sizes", equal_sizes),
    )
    counts = [n for n in options.whole_numbers("sizes", sizes, MAX_SIZE) if n > unbiased]
    if not counts:
        raise InputError("sizes holds only 1, but the unbiased estimate needs at least 2 rows")
    cases = partial(_cases, listed, counts, dimensions, options.checked_seed(seed))
    with suppress(UnjudgedError):
        if dtype is None and next(cases(blank, "value")).answer.itemsize < 8:
            blank.dtype = np.dtype(np.float32)

    search = Search[Samples](look_ahead=4, attempts=_SHRINK_ATTEMPTS)
    for check, where in CHECKS.items():
        if isinstance(search.results.get("value"), Finding):
            search.run(check, "the value is wrong on ordinary samples")
        elif next(cases(blank, check), None) is None:
            search.run(check, "the options leave no such samples")
        else:
            search.run(check, [(partial(right_value, where), cases(blank, check))])

    def hints(check: str, finding: Finding[Samples]) -> Iterator[str]:
        if check in CHECKS and check != "chunks":
            yield from diagnose([finding.case, *islice(cases(blank, check), 8)])

    return search.report(f"rounding is allowed for as in {blank.dtype}", hints=hints)


def _cases(
    kernels: list[Kernel], sizes: list[int], dims: list[int], seed: int, blank: Samples, check: str
) -> Iterator[Samples]:
    def points(kernel: Kernel, turn: int, *shape: int) -> list[FloatArray]:
        rng, admitted = (
            options.named_rng(seed, check, kernel, shape),
            admitted_dimensions(kernel, dims),
        )
        X, Y = (sample_points(rng, kernel, n, admitted[turn % len(admitted)]) for n in shape)
        # Sorted samples give each chunk a mean of its own, so that a wrong weight shows.
        return [np.sort(X, axis=0), np.sort(Y, axis=0) / 2]

    unit = [k for k in kernels if np.allclose(k.diag(points(k, 0, 8, 1)[0]), 1)]
    chosen = [k for k in kernels if k not in unit] if check == "diagonal" else unit or kernels
    small = [n for n in sizes if n <= _LARGE] or sizes[:1]
    if check == "chunks":
        chosen, large = chosen[:1], [n for n in sizes if n > _LARGE]
        unequal = [] if blank.equal_sizes else [(n, m) for n, m in pairwise(sizes) if m > _LARGE]
        pairs = sorted([*((n, n) for n in large), *unequal, *((m, n) for n, m in unequal)], key=sum)
    elif check == "unequal-sizes":
        pairs = [(n, m) for n in small for m in small if n != m and not blank.equal_sizes]
    else:
        pairs = [(n, n) for n in small]
    for row, (n, m) in enumerate(pairs):
        for turn, kernel in enumerate(chosen):
            X, Y = points(kernel, row + turn, n, m)
            same = [(X, X), (X[np.arange(n) // 2], np.vstack([X[:1], Y[1:]]))]
            for tables in same if check == "repeats" else [(X, Y)]:
                yield replace(blank, kernel=kernel, tables=tables)
