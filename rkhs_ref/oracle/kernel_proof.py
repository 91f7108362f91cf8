"""Whether a formula is a kernel, for every sample size at once."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.arithmetic.exact import number_text
from rkhs_ref.core.arithmetic.functions import UndefinedError
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.formulas import provable, question
from rkhs_ref.core.formulas.checker import KernelProof, check_derivation
from rkhs_ref.core.formulas.reading import Condition
from rkhs_ref.core.formulas.scope import Scope
from rkhs_ref.core.formulas.setting import Setting
from rkhs_ref.core.formulas.steps import RejectedError, Step
from rkhs_ref.core.formulas.terms import DIM, ZERO, Term, number, parameters_in
from rkhs_ref.core.formulas.witness import Counterexample, KernelRefutation, check_witness
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.formats.derivation import Derivation, place
from rkhs_ref.formats.formulas import text
from rkhs_ref.oracle.kernel_terms import UntraceableError, traced
from rkhs_ref.oracle.verdict import Verdict
from rkhs_ref.search.derivations import refute
from rkhs_ref.search.derivations.derive import BRIEF, Attempt, derive, narrower_settings
from rkhs_ref.search.indefinite.domains import takes

# A witness with more coordinates than this is not printed whole.
_NUMBERS_SHOWN = 30


@dataclass(frozen=True, repr=False)
class KernelVerdict(Verdict):
    """The answer of `prove_kernel`."""

    # For a claim that is not proved, a narrower one that is: on the parameters or the dimension.
    narrower: "KernelVerdict | None" = None

    @property
    def derivation(self) -> Derivation | None:
        """The proof, step by step: print it, or call its `latex()`."""
        return Derivation(self.decision.last) if isinstance(self.decision, KernelProof) else None

    @property
    def witness(self) -> Counterexample | None:
        """The `points`, `weights` and `parameters` that refute the claim."""
        return self.decision.witness if isinstance(self.decision, KernelRefutation) else None

    def __str__(self) -> str:
        lines = [
            super().__str__(),
            *(f"    {line}" for line in str(self.derivation or "").splitlines()),
        ]
        if self.narrower is not None:
            lines.append(f"  proved  {self.narrower.claim}")
        return "\n".join(lines)


def prove_kernel(
    formula: str | Kernel,
    dims: int | None = None,
    domain: str | tuple[float, float] = "real",
    assume: Sequence[str] | str = (),
) -> KernelVerdict:
    """Decide whether a formula is symmetric and positive semi-definite on every set of points.

    In a formula x and y are points on the line; r, dot, norm_x and norm_y are ‖x − y‖, xᵀy, ‖x‖ and
    ‖y‖; and x[0], y[0], … are coordinates. Other names are parameters, which range over all that
    `assume` allows. dims=None means every dimension. The text is parsed, never run.
    """
    setting = Setting(
        question.as_domain(domain, lambda end: Fraction(repr(end))),
        None,
        question.assumptions(assume),
    )
    if isinstance(formula, Kernel):
        name = repr(formula)
        try:
            term, setting = traced(formula, dims, setting)
        except UntraceableError as error:
            return KernelVerdict(None, f"{name} is a kernel", str(error))
    else:
        term, name = question.formula_term(formula), formula
        _require_points(term, name)
        setting = replace(setting, dimension=question.dimension_of(term, dims))
    with np.errstate(all="ignore"):
        verdict = _decide(question.in_setting(term, setting), _completed(term, setting), name)
    if verdict.witness is not None:
        _require_matching_names(term, setting)
    return verdict if not isinstance(formula, Kernel) else _if_taken(formula, verdict)


@np.errstate(all="ignore")
def _propose(term: Term, setting: Setting) -> Step | None:
    return derive(term, setting).last


provable.proposers.append(_propose)


def _require_points(term: Term, name: str) -> None:
    """The d of exp(-d^3) is meant as a distance. Only a product such as 2*c^2 is a constant."""
    parts = (part for part in term.subterms() if part.args and part.head not in ("*", "^"))
    if not term.points and any(map(parameters_in, parts)):
        raise InputError(
            f"{name} has parameters but no points; write x and y for the points, r for their "
            "distance and dot for their inner product"
        )
    if len(term.points) == 1 and (names := parameters_in(term)):
        (point,), (other,) = term.points, {"x", "y"} - term.points
        raise InputError(
            f"{name} has the point {point} but no {other}, and {', '.join(sorted(names))} would be "
            f"read as a parameter; call the other point {other}"
        )


def _require_matching_names(term: Term, setting: Setting) -> None:
    """No formula is refuted at a parameter whose assumption may only be spelt in another way."""
    own, groups = parameters_in(term), [parameters_in(c.difference) for c in setting.assumptions]
    free = own.difference(*groups)
    stray = set[str]().union(*groups).difference(*(group for group in groups if group & own))
    if free and stray:
        raise InputError(
            f"assume speaks of {', '.join(sorted(stray))}, which the formula lacks, and not of its "
            f"{', '.join(sorted(free))}; spell each name one way"
        )


def _if_taken(kernel: Kernel, verdict: KernelVerdict) -> KernelVerdict:
    """Points that a kernel refuses are no witness against it."""
    if verdict.witness is None or takes(kernel, verdict.witness.points):
        return verdict
    return replace(
        verdict,
        decision=None,
        reason=f"it fails only at points that it refuses, so give a domain: {verdict.reason}",
    )


def _decide(term: Term, setting: Setting, name: str) -> KernelVerdict:
    claim = _claim(name, setting)
    if proof := _checked(term, setting, derive(term, setting, BRIEF)):
        return _proved(proof, claim)
    _require_defined(term, setting, name)
    for part in term.subterms():
        # The search takes points far apart, and Arb is slow at orders that large.
        if part.head in ("matern", "bessel", "expint") and part.args[0].points:
            reason = f"the order of {text(part)} depends on the points; give a number or parameter"
            return KernelVerdict(None, claim, reason)
    within, narrower = None, None
    for other in narrower_settings(term, setting):
        if other != setting and (proof := _checked(term, other, derive(term, other, BRIEF))):
            within, narrower = other, _proved(proof, _claim(name, other))
            break
    for witness in refute.witnesses(term, setting, within):
        with suppress(UndefinedError):
            if refutation := check_witness(term, setting, witness):
                return KernelVerdict(refutation, claim, _evidence(refutation, setting), narrower)
    if proof := _checked(term, setting, attempt := derive(term, setting)):
        return _proved(proof, claim)
    return KernelVerdict(None, claim, f"no witness was found, and {_obstacle(attempt)}", narrower)


def _checked(term: Term, setting: Setting, attempt: Attempt) -> KernelProof | None:
    try:
        return check_derivation(term, setting, attempt.last) if attempt.last else None
    except RejectedError as error:
        attempt.rejections.append(error)
        return None


def _proved(proof: KernelProof, claim: str) -> KernelVerdict:
    return KernelVerdict(proof, claim, "the checker confirmed each step of this derivation")


def _completed(term: Term, setting: Setting) -> Setting:
    """With the least dimension, and with divisors not 0 where nothing at all is assumed of them."""
    conditions = list(setting.assumptions)
    spoken_of = frozenset().union(*(condition.difference.symbols for condition in conditions))
    if setting.dimension is None and (least := question.least_dimension(term)) > 1:
        conditions.append(Condition(DIM, ">=", number(least)))
    for part in term.subterms():
        if part.head == "^" and (part.args[1].value or 0) < 0 and not part.args[0].points:
            for divisor in (each for each in part.args[0].subterms() if each.head == "symbol"):
                if divisor.key not in {*spoken_of, "pi", "dim"} and not part.args[0].uses("+"):
                    conditions.append(Condition(divisor, "!=", ZERO))
    setting = replace(setting, assumptions=tuple(dict.fromkeys(conditions)))
    try:
        scope = Scope(setting)
        impossible = [c for c in setting.assumptions if not scope.signs(c.difference) & c.signs]
    except ZeroDivisionError:
        raise InputError("An assumption divides by 0") from None
    if impossible:
        raise InputError(f"The assumptions cannot all hold: {text.condition(impossible[0])} fails")
    return setting


def _require_defined(term: Term, setting: Setting, name: str) -> None:
    for witness in refute.gaps(term, setting):
        try:
            check_witness(term, setting, witness)
        except UndefinedError as error:
            points = " and ".join(dict.fromkeys(map(_point, witness.points)))
            hint = "; sinc(t) is sin(t)/t with 1 at 0" if term.uses("sin") else ""
            raise UndefinedError(
                f"{name} is undefined with x and y at {points}{_parameters(witness)}: {error}{hint}"
            ) from None


def _claim(name: str, setting: Setting) -> str:
    conditions = ", ".join(text.conditions(setting.assumptions))
    return f"{name} is a kernel {place(setting)}" + (f", where {conditions}" if conditions else "")


def _evidence(refutation: KernelRefutation, setting: Setting) -> str:
    witness, value = refutation.witness, number_text(refutation.value.upper, 3)
    scaled = ", scaled to length 1," if setting.domain.surface == "sphere" else ""
    points = ", ".join(map(_point, witness.points))
    if witness.weights is None:
        where = f"the points {points}{scaled}{_parameters(witness)}"
        return f"it is not symmetric: k(x, y) − k(y, x) ≈ {value} at {where}"
    count, dimension = witness.points.shape
    if witness.points.size > _NUMBERS_SHOWN:
        where = f"the {count} points and weights of the witness, in dimension {dimension}"
    else:
        weights = ", ".join(map(_number, witness.weights))
        where = f"the point{'s' if count > 1 else ''} {points}{scaled} with v = ({weights})"
    return f"vᵀKv ≈ {value} < 0 at {where}{_parameters(witness)}"


def _obstacle(attempt: Attempt) -> str:
    """The smallest part that had no proof, and the last side condition that stood in the way."""
    kind, part = attempt.unplaced
    found = f"{text(part)} could not be shown to be {kind.value}"
    for error in reversed(attempt.rejections):
        if isinstance(error.about, Condition) and error.about.operator != "==":
            return f"{found}; a step needed {text.condition(error.about)}"
        if isinstance(error.about, Term):
            return f"{found}; {error}: {text(error.about)}"
    return found


def _parameters(witness: Counterexample) -> str:
    values = ", ".join(f"{name} = {text(number(v))}" for name, v in witness.parameters.items())
    return f", for {values}" if values else ""


def _point(row: FloatArray) -> str:
    inside = ", ".join(map(_number, row))
    return inside if len(row) == 1 else f"({inside})"


def _number(value: float) -> str:
    return repr(float(value)).removesuffix(".0")
