import numpy as np
import pytest
from scipy.stats import binom

import rkhs_ref as rk
from rkhs_ref.rates import Atoms, Gap, Step, guarantee, learning_curve, lecture, theorems


@pytest.mark.parametrize("distribution", [Step(), Gap()], ids=str)
def test_the_excess_risk_agrees_with_sampling(distribution):
    knots, heights = [0, 0.25, 0.3, 0.7, 1], [-1, 3.5, 0.2, 2.1, 0]

    def predict(Z):
        return np.interp(Z[:, 0], knots, heights)

    X, y = distribution.sample(400_000, np.random.default_rng(0))
    regrets = np.abs(y - predict(X)) - np.abs(y - 1 - (X[:, 0] > 0.5))
    error = regrets.std() / np.sqrt(len(y))
    assert distribution.excess_risk(predict, knots) == pytest.approx(regrets.mean(), abs=4 * error)


def test_the_excess_risk_is_exact():
    # u = 4x − 1 on [0, ½] and 4x − 2 on [½, 1]: the mean of |u| is ¾, and of (|u| − 1)₊ is ⅛.
    assert Step().excess_risk(lambda Z: 4 * Z) == pytest.approx(0.6 * 0.75 + 0.4 / 8, rel=1e-13)


def test_the_source_norms():
    omega = (np.arange(1, 200_001) - 0.5) * np.pi
    series = np.sum(2 * (1 + np.cos(omega / 2)) ** 2 * omega ** (2 * 0.1 - 2))
    assert pytest.approx(series, rel=1e-4) == Step(0.1).B ** 2
    assert pytest.approx(2.5, rel=1e-6) == Step(1e-9).B ** 2
    ends = np.array([0.2, 0.4, 0.6, 0.8])
    coef = np.linalg.solve(rk.Brownian()(ends), [1, 1, 2, 2])
    median = rk.Function(rk.Brownian(), ends, coef)
    assert Gap().excess_risk(median, ends) < 1e-12
    assert median.norm() == pytest.approx(Gap().B)


@pytest.mark.parametrize("distribution", [Step(), Gap()], ids=str)
def test_the_bounds_hold(distribution):
    curve = learning_curve(distribution, sizes=[32, 256], replicates=8)
    assert (curve.mean + 3 * curve.standard_error < curve.bounds["stability"]).all()
    assert (np.diff(list(curve.bounds.values()), axis=0) > 0).all()
    assert curve.slope < 0
    likely = learning_curve(distribution, sizes=[128], replicates=8, delta=0.05)
    assert likely.excess.max() < likely.bounds["stability"][0]


@pytest.mark.parametrize("theorem", ["uniform", "lecture"])
def test_theorem_1_holds_at_its_own_lam(theorem):
    bound = guarantee(256, 1, Gap().B, 1, 3, None, theorem)
    assert learning_curve(Gap(), [256], 4, lam=bound.lam).excess.max() < bound.risk


def test_theorem_2_is_nearly_attained():
    atoms = Atoms(1000, s=0.25)
    curve = learning_curve(atoms, [1000], replicates=3)
    assert curve.mean[0] == pytest.approx(atoms.mean_excess_risk(1000, curve.lams[0]), abs=1e-3)
    assert 0.78 < curve.mean[0] / curve.bounds["stability"][0] < 0.8


def test_the_estimation_error_is_needed():
    atoms, lam = Atoms(1000), 1e-4
    curve = learning_curve(atoms, [1000], replicates=10, lam=lam)
    exact = atoms.mean_excess_risk(1000, lam)
    assert exact == pytest.approx(0.999**1000)
    assert curve.mean[0] == pytest.approx(exact, abs=4 * curve.standard_error[0])
    # f_λ = 1 at every point, so A(λ) = λ·‖f*‖².
    approximation = lam * 1000
    assert approximation < exact < approximation + theorems.stability_error(lam, 1000, 1, None)


@pytest.mark.parametrize("s", [0.1, 0.5, 1.0])
@pytest.mark.parametrize("lam", [1e-5, 3e-3, 0.02, 0.5])
def test_the_bounds_hold_on_atoms_at_every_lam(s, lam):
    atoms, counts = Atoms(100, s), np.arange(301)
    height = min(1, 1 / (200 * lam))
    approximation = 1 - height + 100 * lam * height**2
    sharp = lecture.sharp_approximation_error(lam, s, atoms.B)
    assert approximation <= min(sharp, lecture.approximation_error(lam, s, atoms.B, 1)) * (
        1 + 1e-12
    )
    mean = atoms.mean_excess_risk(300, lam)
    assert mean == pytest.approx(
        binom.pmf(counts, 300, 0.01) @ np.maximum(1 - counts / (600 * lam), 0)
    )
    assert mean <= approximation + theorems.stability_error(lam, 300, 1, None)
    assert mean <= approximation + theorems.uniform_error(lam, 300, 1, 1, None)


class Constant:
    def fit(self, X, y):
        self.level = 1.0

    def predict(self, Z):
        return np.full(len(Z), self.level)


@pytest.mark.parametrize(
    "estimator",
    [Constant(), lambda problem: lambda Z: np.ones(len(Z)), lambda problem: (0 * problem.y, 1.0)],
)
def test_another_estimator(estimator):
    assert learning_curve(Step(), [10], 2, estimator).mean == pytest.approx([0.3])


def test_samples_do_not_depend_on_the_estimator_or_on_other_sizes():
    theirs = learning_curve(Gap(), [40], 2, lambda problem: rk.solve(problem).coef)
    assert theirs.excess[0] == pytest.approx(learning_curve(Gap(), [20, 40], 2).excess[1], abs=1e-3)


def test_progress_and_picture(tmp_path, capsys):
    curve = learning_curve(Gap(), [16, 32], 2)
    assert "n = 32" in capsys.readouterr().err
    axes = curve.plot(tmp_path / "curve.png")
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")
    assert list(axes.lines[2].get_ydata()) == curve.bounds["stability"]
    learning_curve(Gap(), [16], 2, progress=False)
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    "change",
    [
        {"distribution": "step"},
        {"sizes": []},
        {"sizes": [1.5]},
        {"replicates": 1},
        {"lam": -1},
        {"estimator": Constant},
        {"estimator": lambda problem: lambda Z: np.full(len(Z), np.nan)},
    ],
)
def test_bad_arguments(change):
    with pytest.raises(rk.InputError):
        learning_curve(**{"distribution": Gap(), "sizes": [8], "replicates": 2} | change)
