"""The certificate: a fit, its problem and its bounds, as a file."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.arrays import ExactArray, FloatArray, read_only
from rkhs_ref.core.arithmetic.exact_products import exact_sum, float_terms
from rkhs_ref.core.arithmetic.interval import Interval
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.core.problem import Problem
from rkhs_ref.formats import exact_json
from rkhs_ref.formats.exact_json import decode, encode, members
from rkhs_ref.formats.files import FilePath, read_text, write_atomically
from rkhs_ref.formats.tables.columns import Columns

FORMAT = "rkhs-ref certificate"
VERSIONS = (1, 2)
_KEYS = ("format", "version", "objective", "gap", "intercept", "coef", "columns", "problem")
# Version 2 has these keys too, where they apply.
_CORRECTIONS, _LEARNED = "corrections", "learned_weights"
_COLUMN_KEYS = {
    1: ("target", "features", "centre", "scale"),
    2: ("target", "features", "centre", "scale", "factors", "levels"),
}


@dataclass(frozen=True, eq=False)
class Certificate:
    """What a file says. Nothing in it is trusted until `verify` proves it."""

    problem: Problem
    coef: FloatArray
    intercept: float
    objective: Interval[float]
    gap: float
    # A note for applying the fit to new rows; no claim depends on it.
    columns: Columns | None = None
    # Vectors to add to `coef`, where no floats would do. Exact coefficients are split this way.
    corrections: Sequence[FloatArray] = ()
    # Whether J* is the minimum over all weights of the problem's kernel, which is then a Mixture.
    learned_weights: bool = False

    def __post_init__(self) -> None:
        inputs.instance("problem", self.problem, Problem, "Problem(kernel, X, y, lam=1e-3)")
        inputs.instance("objective", self.objective, Interval, "Interval(lower, upper)")
        lower, upper = self.objective
        exact, n = inputs.exact_array("coef", self.coef), len(self.problem.y)
        inputs.require_length("coef", exact, n)
        terms = float_terms(exact) or [exact]
        coef, corrections = terms[0], terms[1:] + list(self.corrections)
        vars(self).update(
            coef=inputs.vector("coef", coef, n),
            corrections=tuple(inputs.vector("corrections", each, n) for each in corrections),
            intercept=inputs.real("intercept", self.intercept),
            objective=Interval(_bound("objective.lower", lower), _bound("objective.upper", upper)),
            gap=_bound("gap", self.gap),
            learned_weights=inputs.flag(_LEARNED, self.learned_weights),
        )
        self.problem.check_intercept(self.intercept)

    @cached_property
    def exact_coef(self) -> ExactArray:
        """`coef` plus its corrections: the coefficients that the bounds are about."""
        return read_only(exact_sum([self.coef, *self.corrections]))


def write_certificate(stored: Certificate, path: FilePath) -> None:
    (lower, upper), columns = stored.objective, stored.columns
    # The lowest version that holds the fit, which the most readers can open.
    coded = columns and (columns.factors or columns.levels)
    version = 2 if stored.corrections or coded or _is_new(stored.problem.kernel) else 1
    values = (
        FORMAT,
        version,
        {"lower": encode(lower), "upper": encode(upper)},
        encode(stored.gap),
        encode(stored.intercept),
        encode(stored.coef),
        columns and _encoded_columns(columns, version),
        encode(stored.problem),
    )
    document = dict(zip(_KEYS, values, strict=True))
    if stored.corrections:
        document[_CORRECTIONS] = [encode(each) for each in stored.corrections]
    if stored.learned_weights:
        document[_LEARNED] = True
    lines = [f' "{key}": {json.dumps(value)}' for key, value in document.items()]
    write_atomically(path, "{\n" + ",\n".join(lines) + "\n}\n")


def load_certificate(path: FilePath, kernels: Sequence[Kernel] = ()) -> Certificate:
    """`kernels` supplies any kernel of your own that the file names, as a file holds no code."""
    text = read_text(path)
    try:
        return exact_json.parse(text, lambda document: _certificate(document, kernels))
    except InputError as error:
        raise InputError(f"{path} is not a usable certificate: {error}") from None


def _certificate(document: Any, kernels: Sequence[Kernel]) -> Certificate:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f'it must be a JSON object whose "format" is "{FORMAT}"')
    version = document.get("version")
    if type(version) is not int or version not in VERSIONS:
        raise InputError(
            f"its version is {inputs.shown(version)}, but this release reads versions 1 to "
            f"{VERSIONS[-1]}"
        )
    corrections = document.pop(_CORRECTIONS, []) if version > 1 else []
    learned_weights = document.pop(_LEARNED, False) if version > 1 else False
    if not isinstance(corrections, list):
        raise InputError("corrections must be a list of vectors")
    *_, objective, gap, intercept, coef, columns, stated = members("it", document, _KEYS)
    problem = exact_json.decode_problem("problem", stated, kernels)
    lower, upper = members("objective", objective, ("lower", "upper"))
    return Certificate(
        problem,
        decode("coef", coef),
        decode("intercept", intercept),
        Interval(decode("objective.lower", lower), decode("objective.upper", upper)),
        decode("gap", gap),
        None if columns is None else _columns(columns, version, problem.X.shape[1]),
        [decode(_CORRECTIONS, each) for each in corrections],
        learned_weights,
    )


def _bound(name: str, value: Any) -> float:
    """A float that may be infinite, as a bound on a number past the largest float is."""
    return (
        float(value) if isinstance(value, float) and math.isinf(value) else inputs.real(name, value)
    )


def _is_new(kernel: Kernel) -> bool:
    """Whether it uses a kind of kernel that version 1 lacks."""
    return kernel.saved_name in ("Formula", "Mixture", "OnColumns") or any(
        map(_is_new, kernel.parts)
    )


def _encoded_columns(columns: Columns, version: int) -> dict[str, object]:
    encoded = {key: encode(getattr(columns, key)) for key in _COLUMN_KEYS[1]}
    if version == 1:
        return encoded
    levels = [[word, encode(value)] for word, value in columns.levels.items()]
    return encoded | {"factors": columns.factors, "levels": levels}


def _columns(value: Any, version: int, dimension: int) -> Columns:
    target, features, centre, scale, *coding = members("columns", value, _COLUMN_KEYS[version])
    factors, levels = coding or ({}, [])
    if not (isinstance(target, str) and _are_names(features)):
        raise InputError(f"columns must name one target and {dimension} features")
    if not isinstance(factors, dict) or not all(
        name in features and _are_names(each) for name, each in factors.items()
    ):
        raise InputError("columns.factors must give the distinct levels of some of the features")
    columns = Columns(
        target,
        features,
        inputs.vector("columns.centre", decode("columns.centre", centre), dimension),
        inputs.vector("columns.scale", decode("columns.scale", scale), dimension),
        factors,
        _levels(levels),
    )
    if len(columns.sources) != dimension:
        raise InputError(f"columns must name one target and {dimension} features")
    inputs.require("columns.scale", columns.scale, columns.scale > 0, "must be positive")
    return columns


def _levels(pairs: object) -> dict[str, float]:
    if isinstance(pairs, list) and all(
        isinstance(pair, list) and len(pair) == 2 and isinstance(pair[0], str) for pair in pairs
    ):
        name = "A value of columns.levels"
        levels = {word: inputs.real(name, decode(name, value)) for word, value in pairs}
        if len(set(levels.values())) == len(pairs):
            return levels
    raise InputError("columns.levels must list pairs of a word and its value, each only once")


def _are_names(value: object) -> bool:
    if not isinstance(value, list) or not all(isinstance(name, str) for name in value):
        return False
    return 0 < len(set(value)) == len(value)
