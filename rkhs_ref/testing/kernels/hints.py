"""What a failure suggests: a trait to declare, or a convention that differs.

A hint is given only once the failed check has been seen to pass with it.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.errors import InputError
from rkhs_ref.testing.engine.calling import ProgramError, UnjudgedError, attempt, real_array
from rkhs_ref.testing.engine.case import Finding
from rkhs_ref.testing.engine.search import CALL_RULES, Search
from rkhs_ref.testing.engine.text import counted
from rkhs_ref.testing.kernels.cases import Cases
from rkhs_ref.testing.kernels.derivative_hints import derivative_hints
from rkhs_ref.testing.kernels.fourier import CONVENTIONS
from rkhs_ref.testing.kernels.options import MAX_OUTPUTS, Options
from rkhs_ref.testing.kernels.plan import STANDARD, STRICT, stages
from rkhs_ref.testing.kernels.reference import convention
from rkhs_ref.testing.kernels.sample import Sample
from rkhs_ref.testing.probing.outputs import LAYOUTS, Outputs
from rkhs_ref.testing.probing.region import PointRegion
from rkhs_ref.testing.probing.routes import COPIED, PLAIN


def hints(options: Options, check: str, finding: Finding[Sample]) -> Iterator[str]:
    if check in STRICT or check == "inputs-unchanged":
        return
    region, culprit = finding.case.region, finding.violation.message.split()[0]
    subject, cases = region.subject, Cases(region, options.seed)
    here = replace(options, dims=[region.dimension])
    if culprit in ("grad", "mixed"):
        yield from derivative_hints(cases, culprit, check)
        return
    if check == "spectral-density":
        yield from _spectral_conventions(options, finding)
    if check in ("exception", "shape") and (found := [*_other_signatures(options, cases)]):
        yield from found
        return
    if check in ("symmetry", "batch", "diagonal") and subject.outputs != Outputs():
        yield from _other_layouts(here, cases, check)
    # A reference that takes these points contradicts any advice to leave them out.
    if subject.reference is None and (check == "psd" or (check in CALL_RULES and culprit == "fn")):
        yield from _fewer_dimensions(options, check, finding)
        yield from _smaller_domain(options, check, finding)
        yield from _conditional(here, finding) if check == "psd" else ()
    if check in ("one-argument", "diagonal") and _passes(here, check, white_noise=True):
        yield "Only values for equal points differ. If that is by design, pass white_noise=True."
    if check in STANDARD and _has_float32_values(cases) and _passes(here, check, dtype=np.float32):
        yield "The values are float32 numbers. If that is by design, pass dtype=np.float32."
    if check == "reference":
        tables = (*islice(cases.central(), 4), finding.case.tables)
        yield from filter(None, [convention([Sample(region, one) for one in tables])])


def _passes(options: Options, *checks: str, **changes: Any) -> bool:
    """Whether these checks find nothing once the options are changed. Others' faults may remain."""
    rules = {*checks, "finite"}
    if rules.intersection(checks, CALL_RULES):
        checks = ("symmetry", "batch", "psd")
    try:
        search, (dimensions, _) = Search[Sample](look_ahead=0), replace(options, **changes).cases()
    except ProgramError:
        raise
    except InputError:
        return False
    for check in checks:
        if (search.first(stages(check, dimensions)) and check in rules) or rules & {*search.broken}:
            return False
    return search.judged > 0


def _recurs(
    finding: Finding[Sample], options: Options, move: Callable[[FloatArray], FloatArray]
) -> bool:
    """Whether the witness itself, moved to where the options allow it, still fails."""
    old = finding.case.tables
    tables = tuple(np.split(move(np.vstack(old)), [len(old[0])])[: len(old)])
    region = PointRegion.of(replace(options, dims=[tables[0].shape[1]]).subjects()[0])
    with suppress(UnjudgedError):
        return bool(finding.repeated(replace(finding.case, region=region).rebuilt(tables)))
    return False


def _fewer_dimensions(options: Options, check: str, finding: Finding[Sample]) -> Iterator[str]:
    region = finding.case.region
    dims = tuple(d for d in options.dims if d < region.dimension)

    def flattened(X: FloatArray) -> FloatArray:
        return np.asarray(X @ np.linalg.svd(X - X[0])[2][: dims[-1]].T)

    # Values that are lost only at some points are a fault of the arithmetic, in any dimension.
    if not dims or (check == "finite" and region.amplitude):
        return
    if _passes(options, check, dims=dims, seed=options.seed ^ 1) and not _recurs(
        finding, options, flattened
    ):
        found = counted(dims[0], "dimension") if len(dims) == 1 else f"the dimensions {list(dims)}"
        yield f"No violation was found in {found}. If k is meant only for that, pass dims={dims}."


def _smaller_domain(options: Options, check: str, finding: Finding[Sample]) -> Iterator[str]:
    if options.domain != "real" or all((table > 0).all() for table in finding.case.tables):
        return
    moves: list[Callable[[FloatArray], FloatArray]] = [
        np.abs,
        lambda X: X - X.min(axis=0),
        lambda X: X + 2 * np.abs(X).max(),
    ]
    for name in ("non-negative", "positive"):
        narrowed = replace(options, domain=name)
        if not any(_recurs(finding, narrowed, move) for move in moves) and _passes(narrowed, check):
            yield f'If k is meant only for {name} points, pass domain="{name}".'
            return


def _conditional(options: Options, finding: Finding[Sample]) -> Iterator[str]:
    weights = np.asarray((finding.violation.witness or {})["weights"])
    K, least = np.abs(finding.case.call(COPIED)), finding.case.region.subject.order + 1
    # Such kernels grow with the distance, or else fail for weights of one sign.
    if K.max() > K.diagonal().max():
        orders = range(least, least + 3)
    else:
        orders = range(least, 2 if 2 * abs(weights.sum()) > np.abs(weights).sum() else 0)
    for order in orders:
        if _passes(options, "psd", conditionally_psd=order):
            which = "sum to 0" if order == 1 else f"annul the polynomials of degree below {order}"
            option = f"conditionally_psd={True if order == 1 else order}"
            yield f"If k is meant only for weights that {which}, pass {option}."
            return


def _other_signatures(options: Options, cases: Cases) -> Iterator[str]:
    """For a function that gave no matrix at ordinary points."""
    subject, (X, Y) = cases.region.subject, next(cases.pairs())
    if cases.region.amplitude and len(X) != len(Y):
        with suppress(UnjudgedError):
            subject.call(PLAIN, X, Y)
            return
    fn, (X, Y) = subject.functions["fn"], (table.astype(subject.dtype) for table in (X, Y))
    with suppress(UnjudgedError):
        shape = real_array(attempt(fn, X, Y)).shape
        for outputs in (
            Outputs(p, layout) for p in range(2, MAX_OUTPUTS + 1) for layout in LAYOUTS
        ):
            declared = replace(
                options, dims=[subject.dimension], outputs=outputs.count, blocks=outputs.layout
            )
            if outputs.shape(len(X), len(Y)) == shape and _passes(declared, "batch"):
                layout = f' and blocks="{outputs.layout}"' if outputs.layout else ""
                yield f"If k has {outputs.count} outputs, pass outputs={outputs.count}{layout}."
                return
    with suppress(UnjudgedError):
        if real_array(attempt(fn, X[0], Y[0])).size == 1 and not subject.pointwise:
            yield "fn gives a number for two single points. If it takes those, pass pointwise=True."
            return
    with suppress(UnjudgedError):
        if callable(made := attempt(fn, subject.dimension)) or isinstance(made, Mapping):
            yield "fn builds a kernel from a dimension. If so, pass per_dimension=True."
            return
    if cases.region.amplitude or options.per_dimension:
        return
    working = tuple(d for d in options.dims if _answers(options, d))
    # One column broadcasts against the scales of any dimension.
    working = working[1:] if len(working) == 2 and working[0] == 1 else working
    if len(working) == 1:
        yield (
            f"fn answers only in {counted(working[0], 'dimension')}. If it is built for one, pass "
            "per_dimension=True and a function that builds it from the dimension."
        )
        if subject.reference is None and _passes(options, "exception", "shape", dims=working):
            yield f"If k is meant only for that, pass dims={working}."


def _answers(options: Options, dimension: int) -> bool:
    return any(
        PointRegion.of(one).amplitude for one in replace(options, dims=[dimension]).subjects()
    )


def _other_layouts(options: Options, cases: Cases, check: str) -> Iterator[str]:
    subject = cases.region.subject
    other = {"by-point": "by-output", "by-output": "by-point"}.get(str(subject.outputs.layout))
    if other and _passes(options, check, "batch", blocks=other):
        yield f'The check passes with blocks="{other}".'
    elif check == "symmetry":
        with suppress(UnjudgedError):
            (X, Y), p = next(cases.pairs()), subject.outputs.count
            K, swapped = subject.call(PLAIN, X, Y), subject.call(PLAIN, Y, X)
            if np.allclose(
                K.reshape(len(X), p, -1, p), swapped.reshape(-1, p, len(X), p).swapaxes(0, 2)
            ):
                yield "k(y, x) equals the block k(x, y), but must equal its transpose."


def _spectral_conventions(options: Options, finding: Finding[Sample]) -> Iterator[str]:
    current = finding.case.region.subject.spectral_convention
    for name, (meaning, *_) in CONVENTIONS.items():
        if name != current and _passes(options, "spectral-density", spectral_convention=name):
            yield f'It is right if {meaning}. If so, pass spectral_convention="{name}".'
            return
    lower = [d for d in options.dims if d < finding.case.region.dimension]
    if lower == [1]:
        yield "It is right in 1 dimension, so a constant or an exponent may lack the dimension."


def _has_float32_values(cases: Cases) -> bool:
    """Values that fill float32's 24 bits. Those left after a cancellation have fewer, or vary."""
    subject = cases.region.subject
    try:
        values = subject.call(PLAIN, *next(cases.pairs()))
    except UnjudgedError:
        return False
    mantissas = np.frexp(values[values != 0])[0]
    fits = [np.ldexp(mantissas, bits) % 1 == 0 for bits in (24, 21)]
    short = fits[0].all() and 2 * fits[1].sum() < len(mantissas)
    return bool(short and subject.precision() == np.float64 and not cases.region.noise.origin)
