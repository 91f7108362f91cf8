"""A small certificate as a Coq file, which `coqc` compiles only if the certificate's claim holds.

Nothing here is trusted beyond writing down the right numbers: a poor choice of precision makes
Coq refuse a true claim, never accept a false one.
"""

import math
import re
import textwrap
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from rkhs_ref.core.arithmetic.exact import Bounds
from rkhs_ref.core.arithmetic.ladder import BALL, Basis, climb
from rkhs_ref.core.certify.far_targets import far_targets
from rkhs_ref.core.certify.gap import certify_gap
from rkhs_ref.core.certify.stored_bounds import BoundsDecision, decide_bounds
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.pairs import Pairs
from rkhs_ref.formats.certificate import Certificate
from rkhs_ref.formats.coq import cost, sources, terms
from rkhs_ref.formats.files import FilePath, check_destination
from rkhs_ref.version import __version__

# Coq tries this precision first. It is enough for bounds that came from floats.
_QUICK_BITS = 80
# Coq's formulas are arranged differently from Arb's, so they get this many bits to spare.
_SPARE_BITS = 64

_CLAIM = (
    "the solution's intercept is allowed, J(solution) is at most objective_upper, and for every "
    "function of the RKHS and every allowed intercept, J is at least objective_lower and at most "
    "gap_bound below J(solution)"
)
_WITH_FORMULA = "Coq proves the kernel PSD and bounds its values, so nothing is assumed about it"
_WITH_TABLE = (
    "the theorem assumes that the kernel is PSD and that its values lie in the file's table, "
    "which Arb computed"
)


def assumptions(stored: Certificate) -> str:
    """What the file's theorem takes for granted about the kernel."""
    return _WITH_FORMULA if terms.knows_kernel(stored.problem.kernel) else _WITH_TABLE


def check_request(stored: Certificate, path: FilePath) -> None:
    """The refusals that should not wait for a long verification."""
    cost.check_rows(stored.problem)
    if stored.learned_weights:
        raise InputError("Coq's checker takes one kernel, but this fit has learned kernel weights")
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*\.v", Path(path).name):
        raise InputError(
            f"cannot write {path} for Coq: the name must be a letter, then letters, digits or "
            "underscores, then .v, as in my_fit.v"
        )
    check_destination(path)


def coq_file(stored: Certificate) -> str:
    """The checker, its soundness proof, the certificate, and the theorem `certificate_holds`."""
    result = theorem(stored)
    header = (
        f"Written by rkhs-ref {__version__}. Run coqc on this file; it needs only Coq's standard "
        "library. If coqc succeeds, it has proved the theorem certificate_holds at the end, about "
        f"the numbers written there: {_CLAIM}. In this file, {assumptions(stored)}. "
        "The axioms that coqc prints are those of the standard library's real numbers."
    )
    comment = textwrap.fill(header, 96, initial_indent="(** ", subsequent_indent="    ")
    # Without these options coqc leaves its tactics' caches in the working folder.
    options = "From Coq Require Import Psatz.\nUnset Lia Cache.\nUnset Nra Cache.\n"
    checker = sources.inlined("GapChecker")
    return f"{comment} *)\n\n{options}\n{checker}\n{result}\nPrint Assumptions certificate_holds.\n"


def theorem(stored: Certificate) -> str:
    """The part of the file that follows GapChecker.v."""
    problem = stored.problem
    cost.check_rows(problem)
    if not all(map(math.isfinite, (*stored.objective, stored.gap))):
        raise InputError(
            f"the certificate's objective is {stored.objective} and its gap {stored.gap}, but Coq "
            "checks only finite bounds"
        )
    if terms.knows_kernel(problem.kernel):
        cost.check_formula(stored)
        data = f"the_kernel := {terms.constructed(problem.kernel)}"
        inputs = [terms.vector(x) for x in problem.X]
        claim = f"certified_for_kernel {problem.X.shape[1]} the_kernel"
        soundness = f"(check_with_kernel_sound [{_QUICK_BITS}; {_full_bits(stored)}]%positive)"
    else:
        table = _table(stored)
        cost.check_table(stored, table)
        rows = (terms.coq_list(map(terms.ball, row)) for row in table)
        data = "the_table := " + terms.coq_list(rows, ";\n  ")
        inputs = [f"{row}%nat" for row in range(len(table))]
        claim, soundness = "certified_for_table the_table", "check_with_table_sound"
    return f"""\
(** The certificate. [dyadic m e] is m·2^e, and [Sample x y w a] is a row and its coefficient. *)

Definition {data}.

Definition the_certificate := {terms.certificate(stored, inputs)}.

Theorem certificate_holds : {claim} the_certificate.
Proof.
  apply {soundness}.
  (* The kernel of Coq runs the checker at Qed, and fails unless the answer is true. *)
  vm_cast_no_check (eq_refl true).
Qed.
"""


def _full_bits(stored: Certificate) -> int:
    """A precision, relative to the largest kernel value, at which a true claim can be proved.

    Arb keeps its precision on tiny values and fixed point does not, so a tiny gap adds bits.
    """

    def decided(basis: Basis) -> BoundsDecision | None:
        found = certify_gap(stored.problem, stored.exact_coef, stored.intercept, basis)
        return decide_bounds(found, stored.objective, stored.gap)

    decision = next(climb(decided, 0, "ball"), None)
    if decision and not decision.holds and next(far_targets(stored.problem), None):
        raise InputError(
            "the certificate's bounds rest on moving far targets in, which Coq's checker does not "
            "do; leave out the rows with fill values, or clip their targets"
        )
    bits = (decision and decision.found.basis.bits) or BALL.bits or 0
    upper, gap = stored.objective.upper, stored.gap
    smallness = math.frexp(upper)[1] - math.frexp(gap)[1] if gap else 0
    return bits + _SPARE_BITS + max(smallness, 0)


def _table(stored: Certificate) -> list[list[Bounds]]:
    """Arb's bounds on the lower triangle of the Gram matrix, widened to a common grid."""
    X, bits = stored.problem.X, _full_bits(stored)
    with replace(BALL, bits=bits).active() as reals:
        gram = stored.problem.kernel.evaluate(Pairs(reals, X, X))
        table = [[gram[i, j].bounds() for j in range(i + 1)] for i in range(len(X))]
    known = [[bounds for bounds in row if bounds] for row in table]
    if known != table:
        raise InputError("a value of the kernel is too large to write down for Coq")
    largest = max(row[-1].upper for row in known)
    step = Fraction(2) ** (largest.numerator.bit_length() - largest.denominator.bit_length() - bits)

    def widened(bounds: Bounds) -> Bounds:
        if not bounds.width:
            return bounds
        return Bounds(math.floor(bounds.lower / step) * step, math.ceil(bounds.upper / step) * step)

    return [[widened(bounds) for bounds in row] for row in known]
