"""Only the core decides, it checks its hypotheses, and a misbehaving search cannot fool it."""

import ast
import ctypes
import ctypes.util
import math
import platform
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from flint import arb

import rkhs_ref as rk
from rkhs_ref.core.arithmetic.bounded import Bounded
from rkhs_ref.core.arithmetic.exact import rationals
from rkhs_ref.core.arithmetic.flint_arrays import Balls
from rkhs_ref.core.arithmetic.ladder import BALL, FLOAT
from rkhs_ref.core.certify.psd import rules
from rkhs_ref.core.certify.psd.claim import PsdClaim
from rkhs_ref.core.decision import Decision
from rkhs_ref.core.parameters import parameter
from rkhs_ref.formats.exact_json import decode, encode
from rkhs_ref.losses import DualForm
from rkhs_ref.search.psd import decide, floats

PACKAGE = Path(rk.__file__).parent
INDEFINITE = np.array([[1, 0.6, -0.6], [0.6, 1, 0.6], [-0.6, 0.6, 1]])


def test_nothing_outside_the_core_makes_a_decision():
    def family(kind):
        return {kind.__name__}.union(*map(family, kind.__subclasses__()))

    reserved = family(Decision) | {"Block", "CertifiedGap"}
    for path in PACKAGE.rglob("*.py"):
        if "core" not in path.relative_to(PACKAGE).parts:
            nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
            made = [node.func for node in nodes if isinstance(node, ast.Call)]
            made += [base for node in nodes for base in getattr(node, "bases", [])]
            assert not reserved & {ast.unparse(each).split(".")[-1] for each in made}, path


def test_no_assert_guards_the_core():
    """python -O would remove it."""
    for path in (PACKAGE / "core").rglob("*.py"):
        nodes = ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        assert not any(isinstance(node, ast.Assert) for node in nodes), path


def test_a_search_that_adds_jitter_in_place_proves_nothing(monkeypatch):
    honest = floats.shifted_factor

    def jittered(matrix, shift):
        matrix.diagonal = matrix.diagonal + 1
        return honest(matrix, shift)

    monkeypatch.setattr(floats, "shifted_factor", jittered)
    assert rk.check_psd(INDEFINITE).status != "proved"
    with pytest.raises(ValueError, match="read-only"):
        PsdClaim(INDEFINITE).K[0, 0] = 2


def test_a_proof_of_another_claim_is_not_believed(monkeypatch):
    def about_another(claim, **options):
        return decide.decide(replace(claim, atol=Fraction(1)), **options)

    for module in ("psd.check", "psd.tolerance", "precomputed"):
        monkeypatch.setattr(f"rkhs_ref.oracle.{module}.decide", about_another)
    assert rk.check_psd(INDEFINITE).status == rk.check_psd(INDEFINITE, 0).status == "undecided"
    with pytest.raises(rk.InputError):
        rk.Precomputed(INDEFINITE)


def test_each_rule_checks_the_whole_claim():
    whole, other = (PsdClaim(rationals(K)) for K in (np.round(10 * INDEFINITE), np.eye(2)))
    for rows in ([0, 1], [0, 1, 1], [0, 1, -2]):
        block = rules.Block.in_whole_numbers(whole, np.array(rows), math.inf)
        assert block is None or block.lifted(decide.decide(block.smaller)) is None
    block = rules.Block.in_whole_numbers(whole, np.arange(3), math.inf)
    assert block.lifted(decide.decide(other)) is None
    schur = rules.Schur(whole, 2)
    head = decide.decide(schur.head)
    assert head.holds
    assert schur.lifted(head, head) is schur.lifted(head, decide.decide(schur.tail)) is None
    for K in ([[1.0, 0], [0, -1]], [[1.0, 1], [1, 0]], [[1.0, 1], [-1, 0]]):
        claim = PsdClaim(np.array(K))
        assert rules.by_diagonal(claim) is rules.by_factor(claim, np.zeros((1, 1))) is None
    assert rules.by_polynomial(PsdClaim(rationals(np.array([[0.5, 1], [1, 0.5]])))) is None
    assert rules.by_factor(PsdClaim(INDEFINITE), np.zeros((1, 1))) is None
    assert rules.by_witness(other, np.arange(2), np.array([np.nan, 1])) is None


@contextmanager
def float_mode(mask):
    """Sets bits of the x86-64 control register, which glibc's fenv_t holds at byte 28."""
    if (platform.machine(), platform.libc_ver()[0]) != ("x86_64", "glibc"):
        pytest.skip("this test sets the mode through glibc on x86-64")
    libm, saved = ctypes.CDLL(ctypes.util.find_library("m")), (ctypes.c_uint32 * 8)()
    libm.fegetenv(saved)
    try:
        libm.fesetenv((ctypes.c_uint32 * 8)(*saved[:7], saved[7] | mask))
        yield
    finally:
        libm.fesetenv(saved)


MODES = {
    0x8000: "flushed",
    0x40: "flushed",
    0x2000: "nearest",
    0x4000: "nearest",
    0x6000: "nearest",
}


@pytest.mark.parametrize("mask", MODES)
def test_a_processor_in_another_mode_gets_a_refusal(mask, tmp_path):
    problem = rk.Problem(rk.Gaussian(), [0, 1], [0, 1], intercept=True)
    solution = rk.solve(problem)
    rk.save_certificate(solution, tmp_path / "fit.json")
    for call in (
        lambda: rk.check_psd(np.array([[-1e-310]])),
        lambda: rk.check_psd([[1]]),
        lambda: rk.solve(problem),
        lambda: rk.check_solution(problem, [0, 0]),
        lambda: rk.verify(tmp_path / "fit.json"),
        lambda: solution.band([0.5]),
        lambda: solution.function.enclose_norm(basis="ball"),
        lambda: rk.Linear().enclose([1.0]),
    ):
        with pytest.raises(rk.InputError, match=MODES[mask]), float_mode(mask):
            call()


def test_a_worker_in_another_mode_gets_a_refusal():
    X = np.arange(1200.0)
    with ThreadPoolExecutor(1) as worker:
        # A thread starts in the mode of the one that starts it.
        with float_mode(0x8040):
            worker.submit(int).result()
        with pytest.raises(rk.ExecutorError, match="flushed"):
            rk.Function(rk.Gaussian(), X, X + 1).enclose(X, executor=worker)


@pytest.mark.parametrize("bad", [np.inf, -np.inf, np.nan])
def test_an_entry_that_is_not_finite_spoils_only_its_own_row(bad):
    random = np.random.default_rng(0)
    matrix, vector = random.uniform(1, 2, (2, 150)) * 2.0**80, random.uniform(1, 2, 150)
    matrix[0, 0] = bad
    with FLOAT.active():
        found = Bounded.rounded(matrix, 0.0).matvec(Bounded.of(vector))
        lower, upper = Bounded.of(matrix).matvec(Bounded.of(vector))[1].bounds()
    assert found.known().tolist() == [False, True]
    assert (
        lower
        <= sum(Fraction(k) * Fraction(a) for k, a in zip(matrix[1], vector, strict=True))
        <= upper
    )


@pytest.mark.parametrize("mid", [np.inf, -np.inf, np.nan, 0.0, -3.0])
@pytest.mark.parametrize("radius", [np.inf, np.nan])
def test_an_unknown_operand_gives_no_bound_that_depends_on_it(mid, radius):
    operations = [
        *(
            lambda x, name=name: getattr(x, name)()
            for name in ("sqrt", "exp", "log1p", "abs", "sum")
        ),
        lambda x: x.maximum(1.0),
        lambda x: x.minimum(1.0),
        lambda x: 1.0 / x,
        lambda x: x / 3.0,
        lambda x: x * 1e-300 + 1.0,
        lambda x: x.group_sums(np.zeros(1, int)),
        lambda x: x[None].matvec(x.of(np.ones(1))),
        lambda x: x.of(np.ones((1, 1))).matvec(x),
    ]
    ball = arb(mid, np.inf) if radius == np.inf else arb(np.nan)
    for basis, x in ((FLOAT, Bounded(np.array([mid]), np.array([radius]))), (BALL, Balls([ball]))):
        with basis.active():
            assert not any(operation(x).known().any() for operation in operations)
            assert not x.is_non_negative().any()


@pytest.mark.parametrize(
    "parts",
    [
        {"box": (0.5, 1.0)},
        {"box": (-1.0, -1e-300)},
        {"box": (1.0, -1.0)},
        {"box": (-1.0, 1.0), "epsilon": -0.1},
        {"box": (-1.0, 1.0), "curvature": 0.0},
        {"curvature": -1.0},
        {},
    ],
)
def test_a_loss_outside_the_theorem_is_refused(parts):
    class Own(rk.Loss):
        def dual_form(self, reals, y):
            others = {name: reals.of(value) for name, value in parts.items() if name != "box"}
            return DualForm(tuple(map(reals.of, parts.get("box", ()))) or None, **others)

    with pytest.raises(rk.InputError, match="dual form"):
        rk.Problem(rk.Linear(), [1.0], [0.0], loss=Own())


@pytest.mark.parametrize("offset", [1.0, -1.0])
@pytest.mark.parametrize("lam", [10, 1e-3])
def test_a_result_that_disproves_an_assumed_kernel_says_so(offset, lam):
    class NoKernel(rk.Kernel):
        def formula(self, pairs):
            return offset - pairs.squared_distance()

    problem = rk.Problem(NoKernel(), [0, 1, 2, 3], [1, 0, 2, 2], lam)
    with pytest.raises(rk.InputError, match="positive semi-definite"):
        rk.check_solution(problem, [0.01, 0, 0.01, 0.01])
    with suppress(rk.InputError, rk.NotConvergedError):
        solution = rk.solve(problem)
        assert 0 <= solution.objective.lower <= solution.objective.upper
        assert solution.gap >= 0


def test_being_proved_psd_is_not_inherited_or_inferred():
    class Changed(rk.Gaussian):
        __module__ = rk.Gaussian.__module__

        def formula(self, pairs):
            return 2.0 - super().formula(pairs)

    assert "assumed" in rk.Problem(Changed() + rk.Linear(), [0], [0]).qualified("")
    assert encode(Changed())["type"] == "Own"


def test_a_saved_name_is_apart_from_the_field_and_the_class(monkeypatch):
    monkeypatch.delitem(rk.Kernel.named, "Constant")

    @dataclass(frozen=True)
    class Renamed(rk.Kernel, name="Constant"):
        level: float = parameter("value", None, 1.0)

        def formula(self, pairs):
            return pairs.reals.of(self.level)

    assert encode(Renamed(2.0)) == encode(rk.Constant(2.0))
    assert decode("kernel", encode(rk.Constant(2.0))) == Renamed(2.0)


def test_results_are_read_only():
    solution = rk.solve(rk.Problem(rk.Gaussian(), [0, 1], [0, 1]))
    arrays = [solution.coef, solution.problem.diagonal, rk.check_psd(INDEFINITE).witness]
    arrays += [*solution.band([0.5]), *solution.certified.residuals, *rk.Linear().enclose([1.0])]
    assert not any(array.flags.writeable for array in arrays)


def test_an_interval_compares_exactly_and_formats_outwards():
    assert np.float32(0.1) not in rk.Interval(0.1, 0.1)
    assert np.int64(2**53 + 1) not in rk.Interval(0.0, 2.0**53)
    assert Fraction(1, 10) not in rk.Interval(0.1, 1.0)
    assert np.float16(0.5) in rk.Interval(0.5, 0.5)
    third = rk.Interval(-1 / 3, 1 / 3)
    assert f"{third:.2f} {third:.1e} {third:.0%}" == "[-0.34, 0.34] [-3.4e-1, 3.4e-1] [-34%, 34%]"
    assert f"{rk.Interval(0.0, math.inf):.1f}" == "[0.0, inf]"


@pytest.mark.parametrize(
    "kernel",
    [1e300 * rk.Gaussian(), rk.Gaussian() * rk.Constant(1e300), 1e150 * (1e150 * rk.Gaussian())],
    ids=repr,
)
def test_a_huge_factor_after_an_underflow(kernel):
    expected = math.exp(math.log(1e300) - 784)
    assert math.isclose(kernel([0.0], [28.0]).item(), expected, rel_tol=1e-9)
    assert math.isclose(rk.Function(kernel, [0.0], [1.0])([28.0]).item(), expected, rel_tol=1e-9)
