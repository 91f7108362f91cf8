"""`Formula`, the named formulas, `OnColumns`, and claims about kernels that can be traced."""

import json
import math
import pickle
from dataclasses import dataclass

import mpmath
import numpy as np
import pytest
from scipy import integrate, special

import rkhs_ref as rk
from rkhs_ref.cli.main import main
from rkhs_ref.conventions import FORMULAS

X = np.random.default_rng(0).random((12, 2))
y = np.sin(5 * X[:, 0])


def assumed(kernel, dimension=2):
    return "assumed" in rk.Problem(kernel, np.full((1, dimension), 0.5), [0]).qualified("")


@pytest.mark.parametrize("basis", ["float", "ball"])
def test_enclosures_hold_the_exact_values(basis):
    kernel = rk.Formula("r^0.3*cos(pi*dot)/log(2 + norm_x*norm_y) + atan(x[1] - c*y[0])", c=0.1)
    lower, upper = kernel.enclose(X[:4], basis=basis)
    with mpmath.workdps(40):
        for i, j in np.ndindex(4, 4):
            a, b = mpmath.matrix(X[i].tolist()), mpmath.matrix(X[j].tolist())
            value = mpmath.norm(a - b) ** mpmath.mpf("0.3") * mpmath.cos(
                mpmath.pi * mpmath.fdot(a, b)
            )
            value /= mpmath.log(2 + mpmath.norm(a) * mpmath.norm(b))
            assert lower[i, j] <= value + mpmath.atan(a[1] - 0.1 * b[0]) <= upper[i, j]
    assert (upper - lower).max() < 1e-13


def test_a_formula_is_solved_saved_as_text_and_verified(tmp_path):
    text, path = "(1 + r/l)*exp(-r/l)", tmp_path / "fit.json"
    kernel = rk.Formula(text, l=0.5) + rk.OnColumns(
        rk.Formula("min(x, y)", domain=(0, math.inf)), [1]
    )
    solution = rk.solve(rk.Problem(kernel, X, y))
    same = rk.Matern(1.5, math.sqrt(3) / 2) + rk.OnColumns(rk.Brownian(), [1])
    assert math.isclose(
        solution.objective.upper, rk.solve(rk.Problem(same, X, y)).objective.upper, rel_tol=1e-7
    )
    rk.save_certificate(solution, path)
    document = json.loads(path.read_text())
    assert (document["version"], document["problem"]["kernel"]["left"]["text"]) == (2, text)
    assert rk.load_certificate(path).problem.kernel == kernel == pickle.loads(pickle.dumps(kernel))
    assert (verdict := rk.verify(path))
    assert "assumed" not in solution.claim + verdict.claim


def test_a_formula_has_a_posterior():
    ours, theirs = (rk.posterior(k, X, y, 0.1) for k in (rk.Formula("exp(-r^2/4)"), rk.Gaussian(2)))
    assert np.allclose(ours.variance(X + 0.1).lower, theirs.variance(X + 0.1).lower)


def triangle(X, Y):
    return np.maximum(1 - np.abs(X - Y.T) / 2, 0)


def test_a_formula_is_a_reference_in_the_kit_and_the_command(capsys):
    assert rk.check_kernel(triangle, [1], rk.Formula("max(1 - r/l, 0)", l=2)).ok
    for reference, status in ((["askey", "--set", "l=2"], 0), (["max(1 - r/2.01, 0)"], 1)):
        words = ["check-kernel", f"{__name__}:triangle", "--dims", "1", "--reference", *reference]
        assert main(words) == status
    assert main(["check-kernel", f"{__name__}:triangle", "--set", "l=2"]) == 2
    assert "--set is for" in capsys.readouterr().err


def test_a_claim_assumes_only_what_is_not_proved_in_its_dimension_and_domain():
    assert [assumed(rk.named_formula("spherical"), d) for d in (3, 4)] == [False, True]
    assert not assumed(rk.OnColumns(rk.named_formula("spherical"), [0, 3]), 4)
    assert assumed(rk.Formula("min(x, y)"), 1)
    assert not assumed(rk.Formula("min(x, y)", domain="non-negative"), 1)
    assert [assumed(rk.Formula("exp(-r^p)", p=p)) for p in (2, math.nextafter(2, 3))] == [
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda: rk.Formula("exp(-r/l)"), r"parameters \['l'\]"),
        (lambda: rk.Formula("exp(-r)", l=1), r"given for \['l'\]"),
        (lambda: rk.Formula("exp(-r/l)", l=0), "a divisor is 0"),
        (lambda: rk.Formula("exp(-r/l)", l=math.nan), "Formula's l"),
        (lambda: rk.Formula("x*y")(X), "takes 1 column"),
        (lambda: rk.Formula("x[2]*y[2]")(X), "at least 3"),
        (lambda: rk.Formula("dot", domain=(0, 0.5))(X), "outside the domain"),
        (lambda: rk.Formula("sqrt(x*y)")([-1, 1]), "undefined at some"),
        (lambda: rk.solve(rk.Problem(rk.Formula("1/r"), X, y)), "undefined at some"),
        (lambda: rk.Rescaled(rk.Formula("dot", domain=(0, 1 / 3)), 3)([1.0]), "outside the domain"),
        (lambda: rk.OnColumns(rk.Linear(), [2])(X), "must have column 2"),
        (lambda: rk.OnColumns(rk.Linear(), [-1]), "column's number"),
        (lambda: rk.named_formula("spheric"), "must be one of"),
    ],
)
def test_bad_input_names_its_cause(use, message):
    with pytest.raises(rk.InputError, match=message):
        use()


def test_a_kernel_on_columns_sees_their_scales():
    kernel = rk.Rescaled(rk.OnColumns(rk.Periodic() * rk.Gaussian() + rk.Linear(), [1]), [2, 4])
    assert np.allclose(kernel(X), (rk.Periodic() * rk.Gaussian() + rk.Linear())(X[:, 1] / 4))


@dataclass(frozen=True)
class Own(rk.Kernel):
    compute: object

    def formula(self, pairs):
        return self.compute(pairs)


@pytest.mark.parametrize(
    ("compute", "proved"),
    [
        (lambda p: 1.0 / (1.0 + p.squared_distance(2.0)).sqrt(), True),
        (lambda p: (-p.total(lambda i: p.difference(i).abs() * [1.0, 3.0][i])).exp(), True),
        (lambda p: (-p.total(lambda i: p.phase(i, 2.0).sin_pi().abs())).exp(), True),
        (lambda p: rk.Formula("1/(1 + r)").formula(p.divided_by((1.0, 2.0))), True),
        (lambda p: (-p.total(lambda i: p.difference(i).abs() * (-1.0 if i else 1.0))).exp(), False),
        (lambda p: 1.0 - p.squared_distance(), False),
        (lambda p: p.smaller(0), False),
        # A phase is not the difference itself, and two sines of it may differ in sign.
        (lambda p: (-(p.phase(0, 1.0) ** 2)).exp(), False),
        (lambda p: 1.0 - p.phase(0, 1.0).sin_pi() * (p.difference(0)).sin_pi(), False),
        (lambda p: p.dot() * float(len(p.X)), False),
    ],
)
def test_a_subclass_is_proved_if_its_formula_traces_to_a_kernel(compute, proved):
    assert assumed(Own(compute)) != proved
    assert proved or not rk.prove_kernel(Own(compute))


BUILT_IN = [rk.Gaussian(0.7), rk.Laplacian(0.3), rk.RationalQuadratic(0.3, 0.7), rk.Brownian()]
BUILT_IN += [rk.Matern(nu, 0.7) for nu in (0.5, 0.8, 1.5, 2.5, math.inf)]
BUILT_IN += [rk.Periodic(0.7, 0.3), rk.Constant(2), rk.White(), rk.Linear(), rk.Polynomial(5, 0.1)]
BUILT_IN += [rk.Rescaled(rk.Matern(), [0.3, 2]), 2 * rk.Normalized(rk.Polynomial()) ** 2]


@pytest.mark.parametrize("kernel", BUILT_IN, ids=repr)
def test_the_prover_derives_a_built_in_kernel(kernel):
    assert rk.prove_kernel(kernel)


@pytest.mark.parametrize("q", range(4))
@pytest.mark.parametrize("dimension", [1, 2, 3, 10])
def test_the_prover_derives_wendland_s_kernels(q, dimension):
    assert rk.prove_kernel(rk.Wendland(q, 0.7), dimension)


@pytest.mark.parametrize("name", FORMULAS)
def test_each_named_formula_is_proved_under_its_conditions(name):
    text, conditions, _, domain = FORMULAS[name]
    text = rk.named_formula(name, l="1 + norm_x^2").text if name == "gibbs" else text
    assert rk.prove_kernel(text, None, domain, ["l > 0", *filter(None, [conditions])])


def integral(function, low, high):
    return integrate.quad(function, low, high)[0]


def rectified(order):
    """2·E (wᵀu)₊ⁿ·(wᵀv)₊ⁿ for a standard normal w, with u = (1, 0.3) and v = (1, 0.9)."""

    def along(angle):
        u, v = (max(math.cos(angle) + x * math.sin(angle), 0) for x in (0.3, 0.9))
        return (u * v) ** order

    return (
        2**order
        * math.factorial(order)
        / math.pi
        * integral(along, math.atan(0.9) - math.pi / 2, math.atan(0.3) + math.pi / 2)
    )


def wiener(n):
    return integral(lambda s: ((0.3 - s) * (0.9 - s)) ** n, 0, 0.3) / math.factorial(n) ** 2


def overlap(dimension):
    """Of two balls of diameter 1, 0.6 apart."""
    cap = integral(lambda s: (1 - s * s) ** ((dimension - 1) / 2), 0.6, 1)
    return cap / (special.beta(0.5, (dimension + 1) / 2) / 2)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *((f"arc-cosine-{n}", rectified(n)) for n in range(3)),
        *((f"wiener-{n}", wiener(n)) for n in range(4)),
        ("hyperspherical", overlap(1)),
        ("circular", overlap(2)),
        ("spherical", overlap(3)),
        ("superspherical", overlap(3)),
        ("bessel", 2 * special.j1(0.6) / 0.6),
        ("exponential-integral", special.expn(2, 0.36)),
        ("fractional-brownian", 0.3),
    ],
)
def test_named_formulas_match_their_definitions(name, value):
    assert math.isclose(rk.named_formula(name)([0.3], [0.9]).item(), value, rel_tol=1e-7)
