"""What a kind of subject defines: its cases, and rules that look for a violation in one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, Self, TypeAlias, TypeVar

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.testing.engine.text import array_source

Tables: TypeAlias = tuple[FloatArray, ...]


class Case(ABC):
    """One input, with whatever its rules need to call the subject on it."""

    # What shrinking may change: matrices with one point a row, and its coordinates first.
    tables: Tables

    @abstractmethod
    def rebuilt(self, tables: Tables) -> Self | None:
        """The same case on other tables, or None if the subject need not take those."""

    @abstractmethod
    def witness(self) -> Mapping[str, object]:
        """The inputs by name, as a failure shows them."""

    def setup(self) -> list[str]:
        """Python that binds the names which a violation's lines use."""
        return assignments(self.witness())

    def simpler(self) -> Iterator[Self]:
        """Cases with something other than the tables made strictly simpler."""
        return iter(())


@dataclass(frozen=True)
class Violation:
    # The error divided by what rounding explains.
    severity: float
    message: str
    observed: Mapping[str, str]
    # Python that fails in the same way, after the case's setup.
    lines: Sequence[str]
    # Smaller tables that are likely to fail too.
    leads: Sequence[Tables] = ()
    # What to show in place of the case's witness.
    witness: Mapping[str, object] | None = None
    # Repeats the comparison in exact arithmetic, where that is too slow for every attempt.
    confirm: Callable[[], bool] | None = None


C = TypeVar("C", bound=Case)
# It may raise a `CallError`, which is recorded, or an `UnjudgedError`, which skips the case.
Rule: TypeAlias = Callable[[C], Violation | None]
# A rule, and cases for it that are alike: the clearest violation among them is the one shrunk.
Stage: TypeAlias = tuple[Rule[C], Iterable[C]]


@dataclass(frozen=True)
class Finding(Generic[C]):
    rule: Rule[C]
    case: C
    violation: Violation

    def repeated(self, case: C | None) -> Self | None:
        violation = None if case is None else self.rule(case)
        return replace(self, case=case, violation=violation) if case and violation else None


def assignments(
    values: Mapping[str, object], dtype: np.dtype[Any] | type = np.float64
) -> list[str]:
    """A line of Python for each array among the values."""
    arrays = {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
    return [f"{name} = {array_source(array, dtype)}" for name, array in arrays.items()]
