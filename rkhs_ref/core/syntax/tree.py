"""A formula as it was written, with nothing simplified."""

from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, TypeAlias

# A number, a name, or an operation.
Tree: TypeAlias = "Fraction | str | Node"


@dataclass(frozen=True)
class Node:
    """`operator` is "+", "*", "^", "-" (of one part), "[]" (of a name and an index) or a function.

    a/b is a * b^(-1), and a - b is a + (-b).
    """

    operator: str
    parts: tuple[Tree, ...]


class Comparison(NamedTuple):
    left: Tree
    # One of < <= > >= == !=.
    operator: str
    right: Tree
