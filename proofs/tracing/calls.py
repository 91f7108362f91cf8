"""Stand-ins for calls within the core, so that each routine is written out once, under its name."""

from collections import namedtuple

from proofs.tracing.terms import Whole, applied, bracketed, paths, variable
from rkhs_ref.core.arithmetic import quick, rounding

(_USUAL_ROUNDINGS,) = rounding.cover.__defaults__


def _gamma(roundings):
    return applied("gamma", Whole(str(roundings)))


def _cover(bound, roundings=_USUAL_ROUNDINGS):
    return applied("cover", bound, Whole(str(roundings)))


def _related(stem, fact, *operands, axes=(None,)):
    """A new variable, which ends a `fact` about each of `operands` as a function."""
    name = paths[-1].unknown(stem)
    functions = [f"(fun k => {each.at('k')})" for each in operands]
    paths[-1].facts.append(f"{fact.format(*functions)} {name}")
    return variable(name, axes, frozenset().union(*(each.spoilt_by for each in operands)))


def _split(values, bits):
    parts = _related("parts", f"split_parts I {{}} {bracketed(str(bits))}", values, axes=())
    return [variable(f"{part} {parts}", values.axes, parts.spoilt_by) for part in ("fst", "snd")]


def _row_norms(matrix):
    return _related("norm", "row_norm I {}", matrix)


def _float_distances(X, Y, scales, power):
    """Library.v models this one by hand, as it is a call of SciPy."""
    return _related("total", "subtracts_first I power {} {} shift weight", X, Y, axes=(None, None))


def _short_sums(matrix, vector):
    """So does Summation.v this one. A test checks that the blocks are as it says."""
    depth = f"(Z.min (count I) {quick._SHORT_SUM}) (count I / {quick._SHORT_SUM} + 1)"
    return _related("total", f"in_blocks {depth} {{}} I", matrix.exactly_times(vector))


def constructing(name):
    """For a method of `Bounded` that makes one."""

    def call(kind, *arguments):
        result = applied(name, *arguments)
        return kind(applied("mid", result), applied("rad", result))

    return classmethod(call)


CALLS = {
    "gamma": _gamma,
    "cover": _cover,
    "split": _split,
    "_row_norms": _row_norms,
    "float_distances": _float_distances,
    "_short_sums": _short_sums,
    "Interval": namedtuple("Interval", "lower upper"),
}
