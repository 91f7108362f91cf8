"""The kernels of other libraries that have a closed form and no class here, as named formulas."""

from typing import NamedTuple

from rkhs_ref.core import inputs
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.formulas.points import swapped
from rkhs_ref.core.formulas.question import formula_term
from rkhs_ref.core.formulas.terms import parameters_in, symbol
from rkhs_ref.core.kernels.formula import Formula
from rkhs_ref.formats.formulas import text


class NamedFormula(NamedTuple):
    text: str
    # Where it is a kernel, given that l > 0. The tests prove each.
    conditions: str = ""
    # Of the parameters whose default is not 1.
    defaults: tuple[tuple[str, float], ...] = ()
    domain: str = "real"


_CAPPED = "min(r/l, 1)"
_SINES = "sin(pi*(x[i] - y[i])/period)/l"
_NORMS = "(b + w*norm_x^2)*(b + w*norm_y^2)"
_COSINE = f"((b + w*dot)/sqrt({_NORMS}))"
_ANGLE = f"(pi - acos{_COSINE})"
_LEAST, _GAP = "min(x, y)", "abs(x - y)"
_WAVE = "cos(2*pi*frequency*(sum(x[i]) - sum(y[i])))"

FORMULAS = {
    "powered-exponential": NamedFormula("exp(-(r/l)^p)", "0 < p <= 2"),
    "generalised-cauchy": NamedFormula("(1 + (r/l)^p/alpha)^(-alpha)", "0 < p <= 2, alpha > 0"),
    "exponential-integral": NamedFormula(
        "nu*expint(1 + nu, (r/l)^p)", "0 < p <= 2, nu > 0", (("p", 2),)
    ),
    "askey": NamedFormula("max(1 - r/l, 0)^p", "p >= (dim + 1)/2"),
    "circular": NamedFormula(
        f"2/pi*(acos({_CAPPED}) - {_CAPPED}*sqrt(1 - {_CAPPED}^2))", "dim <= 2"
    ),
    "spherical": NamedFormula("max(1 - r/l, 0)^2*(1 + r/(2*l))", "dim <= 3"),
    "cubic": NamedFormula("max(1 - r/l, 0)^4*(1 + 4*r/l + 3*(r/l)^2 + 3*(r/l)^3/4)", "dim <= 3"),
    "hyperspherical": NamedFormula(f"1 - betainc(1/2, (dim + 1)/2, {_CAPPED}^2)"),
    "superspherical": NamedFormula(f"1 - betainc(1/2, nu + 1, {_CAPPED}^2)", "nu >= (dim - 1)/2"),
    "bessel": NamedFormula("bessel(nu, r/l)", "nu >= dim/2 - 1"),
    "sinc": NamedFormula("sinc(r/l)", "dim <= 3"),
    "radial-cosine": NamedFormula("cos(2*pi*frequency*r)", "dim <= 1"),
    "plane-wave": NamedFormula(_WAVE),
    "damped-cosine": NamedFormula("exp(-r/l)*cos(2*pi*frequency*r)", "dim <= 1"),
    "gabor": NamedFormula("exp(-r^2/(2*l^2))*cos(2*pi*frequency*r)", "dim <= 1"),
    "spectral-component": NamedFormula(f"exp(-r^2/(2*l^2))*{_WAVE}"),
    "spectral-product": NamedFormula(
        "prod(exp(-(x[i] - y[i])^2/(2*l^2))*cos(2*pi*frequency*(x[i] - y[i])))"
    ),
    "periodic-exponential": NamedFormula(f"exp(-sum(abs({_SINES})))"),
    "periodic-rational": NamedFormula(f"(1 + sum(({_SINES})^2)/(2*alpha))^(-alpha)", "alpha > 0"),
    "exponentiated": NamedFormula("exp(dot)"),
    "neural-network": NamedFormula(
        "asin((b + w*dot)/sqrt((1 + b + w*norm_x^2)*(1 + b + w*norm_y^2)))",
        "w > 0, b >= 0",
        (("b", 0),),
    ),
    "arc-cosine-0": NamedFormula(f"{_ANGLE}/pi", "w, b > 0"),
    "arc-cosine-1": NamedFormula(
        f"sqrt({_NORMS})*(sqrt(1 - {_COSINE}^2) + {_ANGLE}*{_COSINE})/pi", "w, b > 0"
    ),
    "arc-cosine-2": NamedFormula(
        f"{_NORMS}*(3*{_COSINE}*sqrt(1 - {_COSINE}^2) + {_ANGLE}*(1 + 2*{_COSINE}^2))/pi",
        "w, b > 0",
    ),
    "fractional-brownian": NamedFormula(
        "(norm_x^(2*h) + norm_y^(2*h) - r^(2*h))/2", "0 < h <= 1", (("h", 0.5),)
    ),
    "wiener-0": NamedFormula("min(norm_x, norm_y)"),
    "wiener-1": NamedFormula(f"{_LEAST}^3/3 + {_LEAST}^2*{_GAP}/2", domain="non-negative"),
    "wiener-2": NamedFormula(
        f"{_LEAST}^5/20 + {_LEAST}^3*{_GAP}*(x + y - {_LEAST}/2)/12", domain="non-negative"
    ),
    "wiener-3": NamedFormula(
        f"{_LEAST}^7/252 + {_LEAST}^4*{_GAP}*(5*max(x, y)^2 + 2*x*y + 3*{_LEAST}^2)/720",
        domain="non-negative",
    ),
    "switch": NamedFormula(
        "1/((1 + exp(-slope*(x - at)))*(1 + exp(-slope*(y - at))))", "", (("at", 0),)
    ),
    # lx and ly stand for the length scale, a positive function, at x and at y.
    "gibbs": NamedFormula("(2*lx*ly/(lx^2 + ly^2))^(dim/2)*exp(-r^2/(lx^2 + ly^2))"),
}


def named_formula(name: str, /, **parameters: object) -> Formula:
    """One of `FORMULAS`. Parameters that are left out are 1, unless the entry has a default.

    "gibbs" takes its length scale as a formula in x, as in l="1 + norm_x^2".
    """
    if not isinstance(name, str) or name not in FORMULAS:
        raise InputError(f"name is {inputs.shown(name)}, but must be one of {', '.join(FORMULAS)}")
    entry = FORMULAS[name]
    term, written = formula_term(entry.text), entry.text
    if "lx" in term.symbols:
        length = formula_term(str(parameters.pop("l", 1)))
        if "y" in length.points:
            raise InputError("Gibbs's length scale l must be a formula in x alone")
        term = term.replace({symbol("lx"): length, symbol("ly"): swapped(length)})
        written = text(term)
    defaults = dict.fromkeys(parameters_in(term), 1.0) | dict(entry.defaults)
    return Formula.from_parameters(
        {"text": written, "domain": entry.domain, **defaults, **parameters}
    )
