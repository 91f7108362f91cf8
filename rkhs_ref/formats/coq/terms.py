"""Numbers, losses, kernels and certificates as terms of proofs/coq/.

Only integers and the fixed names below reach a term, so nothing from a file is read as Coq code.
"""

from collections.abc import Iterable
from fractions import Fraction

from rkhs_ref.core.arithmetic.exact import Bounds, rationals, to_fraction
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel, Power, Product, Scaled, Sum
from rkhs_ref.core.kernels.dot_product import Linear, Polynomial
from rkhs_ref.core.kernels.radial import Gaussian
from rkhs_ref.core.losses import LOSSES, Loss
from rkhs_ref.formats.certificate import Certificate

# Each has a constructor in KernelChecker.v with the same name and the same parameters.
_KERNELS = (Linear, Polynomial, Gaussian, Sum, Product, Scaled, Power)


def number(value: float | Fraction) -> str:
    """The exact value, of type Q."""
    numerator, denominator = value.as_integer_ratio()
    if denominator.bit_count() > 1:
        return f"(Qmake ({numerator:#x}) {denominator:#x})"
    zeros = (numerator & -numerator).bit_length() - 1 if numerator else 0
    return f"(dyadic ({numerator >> zeros:#x}) ({zeros + 1 - denominator.bit_length()}))"


def coq_list(terms: Iterable[str], separator: str = "; ") -> str:
    return f"[{separator.join(terms)}]"


def vector(values: Iterable[float | Fraction]) -> str:
    return coq_list(map(number, values))


def ball(bounds: Bounds) -> str:
    return f"ball {number(bounds.lower + bounds.width / 2)} {number(bounds.width / 2)}"


def knows_kernel(kernel: Kernel) -> bool:
    """Whether Coq has this kernel's formula. A subclass may have changed it."""
    return type(kernel) in _KERNELS and all(map(knows_kernel, kernel.parts))


def constructed(value: Kernel | Loss) -> str:
    """A loss or a known kernel: its constructor, applied to its parameters."""
    if type(value) not in (*_KERNELS, *LOSSES):
        raise InputError(f"the Coq checker does not know {value!r}")

    def argument(field: Kernel | float) -> str:
        if isinstance(field, Kernel):
            return constructed(field)
        return f"{field:d}%nat" if isinstance(field, int) else number(field)

    arguments = map(argument, value.parameter_values().values())
    return f"({' '.join([str(value.saved_name), *arguments])})"


def certificate(stored: Certificate, inputs: Iterable[str]) -> str:
    """A term of type `certificate X`, given a term of type X for each row."""
    problem = stored.problem
    coef = map(to_fraction, rationals(stored.exact_coef))
    rows = zip(inputs, problem.y, problem.weights, coef, strict=True)
    samples = (f"Sample {x} {number(y)} {number(w)} {number(a)}" for x, y, w, a in rows)
    members = {
        "samples": coq_list(samples, ";\n    "),
        "loss_used": constructed(problem.loss),
        "lambda": number(problem.lam),
        "with_intercept": "true" if problem.intercept else "false",
        "intercept": number(stored.intercept),
        "objective_lower": number(stored.objective.lower),
        "objective_upper": number(stored.objective.upper),
        "gap_bound": number(stored.gap),
    }
    return "{|\n" + ";\n".join(f"  {name} := {term}" for name, term in members.items()) + " |}"
