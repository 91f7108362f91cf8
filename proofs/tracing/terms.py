"""Operands that record, as Coq terms, what is done to them.

An array is one generic entry, with an index for each axis that is summed over. A result that no
formula fixes, such as a sum in an unknown order, is a new variable with a fact about it.
"""

from dataclasses import dataclass, field
from fractions import Fraction


@dataclass
class Path:
    """One way through a routine's branches."""

    choices: list
    asked: int = 0
    unknowns: list = field(default_factory=list)
    facts: list = field(default_factory=list)
    # The operations that can turn an infinity or a NaN into a number, each with an operand.
    absorbed: list = field(default_factory=list)

    def unknown(self, stem):
        self.unknowns.append(f"{stem}{len(self.unknowns) + 1}")
        return self.unknowns[-1]

    def choose(self):
        if self.asked == len(self.choices):
            self.choices.append(True)
        self.asked += 1
        return self.choices[self.asked - 1]


# The last one is being followed.
paths = [Path([])]


def bracketed(term):
    return f"({term})" if " " in term or term.startswith("-") else term


def infix(left, symbol, right):
    """Function application binds more tightly than any operator, and needs no brackets."""

    def operand(term):
        depth = 0
        for character in term:
            depth += {"(": 1, ")": -1}.get(character, 0)
            if depth == 0 and character in "+-*/^⊕⊖⊗⊘":
                return f"({term})"
        return term

    return f"{operand(left)} {symbol} {operand(right)}"


def literal(value):
    """A float's exact value."""
    top, bottom = Fraction(value).as_integer_ratio()
    if bottom == 1 and top < 2**53:
        return str(top)
    power = (top & -top).bit_length() - bottom.bit_length()
    if -100 < power < 0:
        return f"{top} / 2 ^ {-power}"
    return f"{Fraction(value) / Fraction(2) ** power} * two_to ({power})"


@dataclass
class Condition:
    claim: str

    def __bool__(self):
        facts, denial = paths[-1].facts, f"~ {self.claim}"
        holds = self.claim in facts or (denial not in facts and paths[-1].choose())
        facts.append(self.claim if holds else denial)
        return holds


def _whole_operator(symbol, reflected=False):
    def operator(self, other):
        if not isinstance(other, int | Whole):
            return {"+": Array.__add__, "*": Array.__mul__}[symbol](array(self), other)
        left, right = (other, self) if reflected else (self, other)
        return Whole(infix(str(left), symbol, str(right)))

    return operator


@dataclass(frozen=True)
class Whole:
    """A Python integer. It becomes a float exactly, as the theorems keep it below 2⁵³."""

    term: str

    def __str__(self):
        return self.term

    def bit_length(self):
        return Whole(f"bit_length {bracketed(self.term)}")

    __add__, __radd__ = _whole_operator("+"), _whole_operator("+", reflected=True)
    __sub__, __rsub__ = _whole_operator("-"), _whole_operator("-", reflected=True)
    __mul__, __rmul__ = _whole_operator("*"), _whole_operator("*", reflected=True)
    __floordiv__ = _whole_operator("/")


def _rounded_operator(symbol, reflected=False):
    def operator(self, other):
        if not isinstance(other, int | float | Whole | Array):
            return NotImplemented
        left, right = map(array, (other, self) if reflected else (self, other))
        result = entrywise(lambda a, b: infix(a, symbol, b), left, right)
        if symbol == "⊘":
            # An infinite divisor gives a finite quotient.
            result.spoilt_by -= right.spoilt_by - left.spoilt_by
            if right.spoilt_by:
                paths[-1].absorbed.append(("a divisor", right))
                paths[-1].facts.append(for_all(right, lambda term: f"{term} <> 0"))
        return result

    return operator


def _comparison(symbol):
    return lambda self, other: Condition(infix(str(self), symbol, str(array(other))))


class Array:
    """`entry` takes one index for each of `axes`: a Coq list, or None for a generic position.

    If any array of `spoilt_by` is not finite, then neither is this one.
    """

    def __init__(self, entry, axes=(), spoilt_by=frozenset(), is_constant=False):
        self.entry, self.axes, self.spoilt_by = entry, tuple(axes), spoilt_by
        if not is_constant:
            self.spoilt_by |= {self}

    def __str__(self):
        return self.entry(*self.indices())

    def at(self, index):
        return self.entry(*(axis and index for axis in self.axes))

    def exactly_times(self, other):
        """A term of a dot product, which may be fused with its addition."""
        return entrywise(lambda left, right: infix(left, "*", right), self, other)

    def indices(self):
        return [axis and name for axis, name in zip(self.axes, "ij"[-self.ndim :], strict=False)]

    @property
    def ndim(self):
        return len(self.axes)

    @property
    def shape(self):
        return tuple(axis and Whole(f"count {axis}") for axis in self.axes)

    @property
    def size(self):
        (length,) = self.shape
        return length

    @property
    def T(self):
        return Array(lambda *at: self.entry(*reversed(at)), self.axes[::-1], self.spoilt_by)

    __add__, __radd__ = _rounded_operator("⊕"), _rounded_operator("⊕", reflected=True)
    __sub__, __rsub__ = _rounded_operator("⊖"), _rounded_operator("⊖", reflected=True)
    __mul__, __rmul__ = _rounded_operator("⊗"), _rounded_operator("⊗", reflected=True)
    __truediv__, __rtruediv__ = _rounded_operator("⊘"), _rounded_operator("⊘", reflected=True)
    __lt__, __le__, __gt__, __ge__ = map(_comparison, ("<", "<=", ">", ">="))

    def __bool__(self):
        return bool(Condition(f"{self} <> 0"))

    def __neg__(self):
        return entrywise(lambda term: f"- {bracketed(term)}", self)

    def __abs__(self):
        return applied("Rabs", self)

    def __matmul__(self, other):
        rows = self.ndim - 1

        def product(*at):
            return infix(self.entry(*at[: rows + 1]), "*", other.entry(*at[rows:]))

        axes = self.axes + other.axes[1:]
        return Array(product, axes, self.spoilt_by | other.spoilt_by).sum(rows)

    def sum(self, axis=None):
        return self.reduced(axis or 0, "sum", "adds_up ({terms}) {over} {result}")

    def max(self):
        return self._extreme("high", "{term} <= {result}")

    def min(self):
        return self._extreme("low", "{result} <= {term}")

    def ravel(self):
        return self

    def tolist(self):
        return self

    def reduced(self, axis, stem, fact):
        name = paths[-1].unknown(stem)
        kept = self.axes[:axis] + self.axes[axis + 1 :]
        result = variable(name, kept, self.spoilt_by)
        at = [axis and index for axis, index in zip(kept, "ij"[-len(kept) :], strict=False)]
        terms = f"fun k => {self.entry(*at[:axis], 'k', *at[axis:])}"
        over = self.axes[axis]
        paths[-1].facts.append(
            for_all(
                result, lambda term: fact.format(terms=terms, over=over, result=bracketed(term))
            )
        )
        return result

    def _extreme(self, stem, fact):
        """The array's other rows are not known, so this is any bound that is a float."""
        name = paths[-1].unknown(stem)
        paths[-1].facts.append(f"is_float {name}")
        paths[-1].facts.append(for_all(self, lambda term: fact.format(term=term, result=name)))
        return absorbing("max or min", variable(name), self)


def variable(name, axes=(), spoilt_by=frozenset()):
    return Array(lambda *at: " ".join([name, *filter(None, at)]), axes, spoilt_by)


def constant(term):
    return Array(lambda: term, is_constant=True)


def array(value):
    if isinstance(value, Array):
        return value
    return constant(f"IZR {bracketed(value.term)}" if isinstance(value, Whole) else literal(value))


def absorbing(name, result, *operands):
    """`result`, from an operation that may give a number though an operand is not finite."""
    paths[-1].absorbed += [(name, each) for each in map(array, operands) if each.spoilt_by]
    result.spoilt_by = frozenset({result})
    return result


def entrywise(term, *operands):
    operands = [array(operand) for operand in operands]
    ndim = max(operand.ndim for operand in operands)
    padded = [(None,) * (ndim - operand.ndim) + operand.axes for operand in operands]
    axes = [next(filter(None, column), None) for column in zip(*padded, strict=True)]

    def entry(*at):
        def own(operand):
            last = at[ndim - operand.ndim :]
            return [axis and index for axis, index in zip(operand.axes, last, strict=True)]

        return term(*(operand.entry(*own(operand)) for operand in operands))

    spoilt_by = frozenset().union(*(operand.spoilt_by for operand in operands))
    return Array(entry, axes, spoilt_by, is_constant=not spoilt_by)


def applied(function, *arguments):
    """A Coq function at each entry. Whole numbers stay whole."""
    operands = [constant(str(each)) if isinstance(each, Whole) else each for each in arguments]
    return entrywise(lambda *terms: " ".join([function, *map(bracketed, terms)]), *operands)


def for_all(values, claim):
    at = values.indices()
    ranges = [
        f"forall {index}, In {index} {axis} -> "
        for index, axis in zip(at, values.axes, strict=True)
        if axis
    ]
    return "".join(ranges) + claim(values.entry(*at))
