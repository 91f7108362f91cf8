"""Trying each law on many functions, and shrinking those that break it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.testing.calling import CallError, attempt, real_array
from rkhs_ref.testing.kernels import designs
from rkhs_ref.testing.kernels.cases import Cases
from rkhs_ref.testing.kernels.definiteness import lowest_direction
from rkhs_ref.testing.kernels.plan import ORDINARY
from rkhs_ref.testing.kernels.region import Region
from rkhs_ref.testing.kernels.routes import COPIED, PLAIN
from rkhs_ref.testing.kernels.subject import Incident, OutOfRangeError
from rkhs_ref.testing.report import Failure
from rkhs_ref.testing.shrink import Finding, Tables, first_clear_finding, shrink
from rkhs_ref.testing.spaces.laws import LAWS, Law, Space, Terms
from rkhs_ref.testing.text import apart, array_source, rounded_up, snippet

CALL_RULES = {
    "exception": "an operation raises an exception",
    "shape": "an operation does not return one real number",
    "finite": "an operation returns a number that is not finite",
}
# Each side of a law is at most 1.5 inner products.
_INNER_PRODUCTS = 3
_NAMES = (("f", "X", "a"), ("g", "Y", "b"), ("h", "Z", "c"))


@dataclass
class Examination:
    """A table holds one function: a term a row, with the coefficient in the last column."""

    space: Space
    dimensions: list[Cases]
    # Whether f(Z) stands for evaluate(f, Z).
    plain_calls: bool
    # For each rule of a call, the first failure.
    broken: dict[str, Failure] = field(default_factory=dict)
    judged: int = 0

    def run(self, check: str, law: Law) -> Failure | str | None:
        self.judged = 0
        for cases in self.dimensions:
            search = partial(self._recording, law, cases.region)
            if found := first_clear_finding(_examples(cases, law.functions), search, 8):
                return self._shrunk(check, law, cases.region, found)
        return None if self.judged else "no call gave values to judge"

    def _recording(self, law: Law, region: Region, tables: Tables) -> Finding | None:
        try:
            return self._violation(law, region, tables)
        except CallError as error:
            if error.check not in self.broken:
                found = self._call_finding(law, region, tables, error)
                self.broken[error.check] = self._shrunk(error.check, law, region, found)
            return None

    def _shrunk(self, check: str, law: Law, region: Region, first: Finding) -> Failure:
        def test(tables: Tables) -> Finding | None:
            try:
                found = self._violation(law, region, tables)
            except CallError as error:
                same = error.check == check
                return self._call_finding(law, region, tables, error) if same else None
            return None if check in CALL_RULES else found

        failure = shrink(first, test, attempts=500).confirm()
        assert failure is not None
        return replace(failure, check=check)

    def _violation(self, law: Law, region: Region, tables: Tables) -> Finding | None:
        """The comparison is exact. A `CallError` is raised only near the kernel's length scale."""
        if not all(region.admits(table[:, :-1]).all() for table in tables):
            return None
        given = [table.astype(region.subject.dtype) for table in tables]
        terms = [Terms(table[:, :-1].copy(), table[:, -1].copy()) for table in given]
        (X, a), (Y, b) = (
            (points.astype(np.float64), np.abs(coef, dtype=np.float64))
            for points, coef in law.pairing(*terms)
        )
        limits = np.finfo(region.subject.precision)
        try:
            K = _kernel_values(region, X, Y, law)
            if K is not None and not a @ np.abs(K) @ b < float(limits.max) / 1e6:
                return None
            first, second = map(_number, attempt(law.sides, self.space, *terms))
        except OutOfRangeError:
            return None
        except CallError:
            if region.nearby((X, Y)):
                raise
            return None
        if K is None:
            return None
        self.judged += 1
        difference = abs(Fraction(first) - Fraction(second))
        if difference <= ORDINARY.flat(region, K) * a.sum() * b.sum():
            return None
        bound = _INNER_PRODUCTS * float(a @ ORDINARY.entries(region, X, Y, K) @ b)
        allowed = rounded_up(bound + float(limits.tiny)) if np.isfinite(bound) else np.inf
        if difference <= allowed:
            return None
        observed = dict(zip(("first", "second"), apart(first, second), strict=True))
        observed["difference"] = f"{abs(first - second):.4g}; rounding explains at most {allowed:g}"
        law = replace(law, sources=(law.sources[0], law.sources[1] or repr(second)))
        claim = f"abs(first - second) <= {allowed!r}"
        describe = partial(self._failure, law, region, tables, observed, claim)
        return Finding(tables, abs(first - second) / allowed, describe)

    def _call_finding(self, law: Law, region: Region, tables: Tables, error: CallError) -> Finding:
        law, observed = replace(law, message=CALL_RULES[error.check]), {"result": error.observed}
        claim = "first.size == second.size == 1 and np.isfinite(first + second)"
        return Finding(tables, 1.0, partial(self._failure, law, region, tables, observed, claim))

    def _failure(
        self, law: Law, region: Region, tables: Tables, observed: dict[str, str], claim: str
    ) -> Failure:
        witness: dict[str, FloatArray] = {}
        evaluates = self.plain_calls and "evaluate" in "".join(law.sources)
        lines = ["evaluate = lambda f, Z: f(Z)"] if evaluates else []
        for (function, points, coef), table in zip(_NAMES, tables, strict=False):
            witness |= {points: table[:, :-1], coef: table[:, -1]}
            lines.append(f"{function} = make({points}.copy(), {coef}.copy())")
        for name, source in zip(("first", "second"), law.sources, strict=True):
            lines.append(f"{name} = np.asarray({source or 0}, float)")
        dtype = region.subject.dtype
        arrays = {name: array_source(value, dtype) for name, value in witness.items()}
        source = snippet(arrays, [*lines, f"assert {claim}"])
        return Failure("", law.message, witness, observed, source)


def _kernel_values(region: Region, X: FloatArray, Y: FloatArray, law: Law) -> FloatArray | None:
    """k from evaluating one-term functions. A fault in that belongs to the law that evaluates."""
    try:
        return region.subject.call(PLAIN, X, Y)
    except Incident as incident:
        if law is LAWS["reproducing"]:
            raise CallError(incident.check, incident.observed) from None
        return None


def _number(result: object) -> float:
    array = real_array(result)
    if array.size != 1:
        raise CallError("shape", f"has shape {array.shape}")
    if not np.isfinite(array).all():
        raise CallError("finite", str(array.item()))
    return float(array.item())


def _examples(cases: Cases, functions: int) -> Iterator[Tables]:
    region, d = cases.region, cases.region.dimension
    rng = np.random.default_rng([cases.seed, d])
    sizes = [
        (3, 4, 2),
        (1, 1, 1),
        (1, 3, 2),
        (3, 1, 1),
        (4, 4, 4),
        (d, d, d),
        (70, 3, 30),
        (2, 70, 2),
    ]
    for turn, counts in enumerate(sizes * 3):
        spread, size = [(1.0, 1.0), (0.25, 1e-10), (2.0, 1e6)][turn // len(sizes)]
        sets = [designs.scattered(rng, count, d) * spread * region.length for count in counts]
        for placed in region.cases(*sets[:functions]):
            yield tuple(_with_coef(X, designs.scattered(rng, len(X), 1) * size) for X in placed)
    # Functions on the same points, and functions whose terms nearly cancel.
    for (X,) in region.cases(designs.scattered(rng, 4, d) * region.length):
        yield tuple(_with_coef(X, designs.scattered(rng, len(X), 1)) for _ in range(functions))
    if functions == 1:
        for design in (*designs.small_designs(rng, d), next(designs.medium_designs(rng, d))):
            for factor in 2.0 ** np.arange(-5, 2, 0.75):
                for (X,) in region.cases(design * factor * region.length):
                    with suppress(Incident, OutOfRangeError):
                        K = region.subject.call(COPIED, X)
                        if (v := lowest_direction(K, np.zeros(len(K)), False)) is not None:
                            yield (_with_coef(X, v),)


def _with_coef(X: FloatArray, coef: FloatArray) -> FloatArray:
    return np.column_stack([X, coef])
