"""What each function of NumPy and Python means in Coq. The words are those of Library.v.

Anything else that a routine uses stops the trace with an error.
"""

import math
from functools import reduce
from types import SimpleNamespace

from proofs.tracing.terms import (
    Array,
    Whole,
    absorbing,
    applied,
    array,
    bracketed,
    entrywise,
    for_all,
    paths,
    variable,
)


def _described(stem, values, fact):
    """New numbers, each related by `fact` to an entry of `values`."""
    result = variable(paths[-1].unknown(stem), values.axes, values.spoilt_by)
    pairs = entrywise(lambda old, new: fact.format(old=bracketed(old), new=new), values, result)
    paths[-1].facts.append(for_all(pairs, str))
    return result


def elementary(exact, ulps="ELEMENTARY_ULPS"):
    fact = f"within_ulps {ulps} ({exact}) {{new}}"
    return lambda values: _described("value", values, fact)


def _exp(values):
    return absorbing("exp", elementary("exp {old}")(values), values)


def _extreme(real, whole):
    def of_two(left, right):
        if isinstance(left, Whole) or isinstance(right, Whole):
            return Whole(f"{whole} {bracketed(str(left))} {bracketed(str(right))}")
        return absorbing("max or min", applied(real, left, right), left, right)

    return lambda first, *others: reduce(of_two, (first, *others) if others else first)


def _fmin(left, right):
    """Either, as `left` is skipped if it is NaN. Its divisor may be 0 only if it is skipped."""
    facts = paths[-1].facts
    if right == math.inf:
        return left
    paths[-1].absorbed += [("fmin", left), ("fmin", right)]
    if paths[-1].choose():
        return left
    facts[:] = [fact for fact in facts if not fact.endswith("<> 0")]
    return right


def _fmax(left, right):
    assert right == -math.inf
    return left


def _nextafter(values, towards):
    name = {-math.inf: "next_down", math.inf: "next_up"}[towards]
    return absorbing("nextafter", applied(name, values), values)


def _frexp(value):
    top = paths[-1].unknown("top")
    paths[-1].facts.append(f"exponent_of {bracketed(str(value))} {top}")
    return None, Whole(top)


def _ldexp(values, exponent):
    return array(values) * applied("two_to", exponent)


def _bincount(group, values=None):
    """One generic group, whose members are the list that `group.axes` names."""
    return Whole("count members") if values is None else values.sum()


def _einsum(subscripts, left, right):
    assert subscripts == "ij,ij->i"
    return left.exactly_times(right).sum(1)


class _Stack(list):
    """A few columns on the left of a product, or as many rows on its right."""

    def __matmul__(self, rows):
        terms = [column.exactly_times(row) for column, row in zip(self, rows, strict=True)]
        name = paths[-1].unknown("sum")
        paths[-1].facts.append(f"adds_up (fun t => t) [{'; '.join(map(str, terms))}] {name}")
        return variable(name, (None, None), frozenset().union(*(term.spoilt_by for term in terms)))


maximum, minimum = _extreme("Rmax", "Z.max"), _extreme("Rmin", "Z.min")


def _sqrt(values):
    return entrywise(lambda term: f"rnd (sqrt {bracketed(term)})", values)


NUMPY = SimpleNamespace(
    inf=math.inf,
    pi=math.pi,
    float64=None,
    abs=abs,
    asarray=lambda values, dtype=None: values,
    bincount=_bincount,
    column_stack=_Stack,
    einsum=_einsum,
    exp=_exp,
    fmax=_fmax,
    fmin=_fmin,
    ldexp=_ldexp,
    log1p=elementary("ln (1 + {old})"),
    maximum=maximum,
    minimum=minimum,
    nextafter=_nextafter,
    rint=lambda values: _described("whole", values, "nearest_whole {old} {new}"),
    sin=elementary("sin {old}"),
    sqrt=_sqrt,
    square=lambda values: values * values,
    vstack=_Stack,
    zeros=lambda shape: array(0),
)
MATH = SimpleNamespace(
    inf=math.inf,
    exp=_exp,
    frexp=_frexp,
    fsum=lambda values: values.reduced(0, "total", "{result} = rnd (sum {over} ({terms}))"),
    # The theorems are about runs in which nothing overflows.
    isfinite=lambda value: True,
    log1p=NUMPY.log1p,
    sqrt=_sqrt,
)
NAMES = {
    "np": NUMPY,
    "math": MATH,
    "float": lambda value: value,
    "len": lambda values: values.shape[0] if isinstance(values, Array) else len(values),
    "max": maximum,
    "min": minimum,
}
