"""The commands, the line protocol, and the one call for scikit-learn's Gaussian process."""

import json
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process import kernels as gp

import rkhs_ref as rk
from rkhs_ref.cli.main import main

SERVER = """
import json, sys
sys.path.insert(0, sys.argv[1])
import numpy as np, rkhs_ref as rk, process_zoo as zoo
for line in sys.stdin:
    r = json.loads(line)
    k, X, factor = rk.Gaussian(r["kernel"]["sigma"]), np.array(r["X"]), float(sys.argv[2])
    if r["op"] == "mmd":
        within = zoo.off_diagonal if r["unbiased"] else np.mean
        answer = {"mmd": zoo.mmd(k, X, np.array(r["Y"]), within) * factor}
    else:
        found = zoo.with_extras(rk.PosteriorProblem(k, X, np.array(r["y"]), r["noise"] * factor))
        answer = {key: found[key] for key in r["want"]}
        for key in (key for key in answer if callable(answer[key])):
            draws = [r["draws"]] if key == "samples" else []
            answer[key] = answer[key](np.array(r["Z"]), *draws).tolist()
    print(json.dumps({"id": r["id"], **answer}), flush=True)
"""
RNG = np.random.default_rng(0)
X = RNG.uniform(0, 3, (30, 2))
Y = np.column_stack([np.sin(X.sum(axis=1)), 1e3 + 50 * X[:, 0]]) + 0.1 * RNG.normal(size=(30, 2))


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data.csv").write_text("id,a,b,y,v\n1,0,0,1,0.5\n2,1,0.5,2,0\n3,0.5,2,0,0.25\n")
    Path("at.csv").write_text("b,a\n0.5,1\n3,0.25\n")
    Path("bare.csv").write_text("1,0.5\n0.25,3\n")

    def command(text):
        status = main([*shlex.split(text), "--json"])
        return status, json.loads(capsys.readouterr().out)

    return command


def test_posterior_command(run):
    options = "--at at.csv --covariance --trend constant --kernel matern --nu 2.5"
    status, found = run(f"posterior data.csv --target y --noise-column v {options}")
    points, Z = [[0, 0], [1, 0.5], [0.5, 2]], [[1, 0.5], [0.25, 3]]
    exact = rk.posterior(rk.Matern(2.5), points, [1, 2, 0], [0.5, 0, 0.25], "constant")
    assert status == 0
    assert found["log_likelihood"]["lower"] == exact.log_likelihood.lower
    for key in ("mean", "variance", "covariance"):
        assert found[key]["upper"] == getattr(exact, key)(Z).upper.tolist()


def test_mmd_command_matches_columns_by_name(run):
    exact = rk.mmd(rk.Gaussian(), [[0, 0], [1, 0.5], [0.5, 2]], [[1, 0.5], [0.25, 3]], True)
    assert run("mmd data.csv at.csv --drop y --drop v --unbiased")[1]["mmd"]["lower"] == exact.lower
    assert run("mmd bare.csv bare.csv")[1]["mmd"]["lower"] == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("posterior data.csv --target y --noise -1", "must not be negative"),
        ("posterior data.csv --target y --noise 1 --at at.csv", "no column 'v'"),
        ("posterior data.csv --target y --noise-column y", "twice"),
        ("posterior data.csv --target y --noise 1 --covariance", "needs --at"),
        ("mmd at.csv data.csv", "no column 'y'"),
        ("mmd bare.csv at.csv --drop a", "header in both"),
    ],
)
def test_bad_commands(run, text, message):
    status, found = run(text)
    assert status == 2
    assert message in found["error"]


@pytest.mark.parametrize(
    ("command", "last", "first"),
    [
        ("check-posterior --noises 0.25", "gradient", "mean"),
        ("check-mmd --unbiased", "repeats", "value"),
    ],
)
def test_a_program(run, command, last, first):
    def report(factor):
        program = shlex.join([sys.executable, "-c", SERVER, str(Path(__file__).parent), factor])
        options = "--kernel gaussian --sizes 3 --dims 2 --timeout 120"
        return run(f"{command} {options} --command {shlex.quote(program)}")

    status, sound = report("1")
    assert status == 0
    assert last in sound["passed"]
    status, faulty = report("1.01")
    assert (status, faulty["failures"][0]["check"]) == (1, first)


def test_a_function_by_name(run):
    assert run("check-posterior posterior.process_zoo:cholesky --sizes 2 --noise-per-row")[0] == 0
    assert run("check-posterior posterior.process_zoo:cholesky --sizes 2 --jitter 1e-3")[0] == 1


@pytest.mark.parametrize(
    ("options", "y"),
    [
        ({}, Y[:, 0]),
        ({"kernel": 2 * gp.Matern([1, 2]) + gp.WhiteKernel(0.1), "normalize_y": True}, Y),
        ({"kernel": gp.DotProduct() ** 2, "alpha": np.linspace(0.1, 1, 30)}, Y[:, 1:]),
        ({"kernel": gp.RBF() + gp.WhiteKernel(), "optimizer": "fmin_l_bfgs_b"}, Y[:, 0]),
    ],
)
def test_a_fitted_gaussian_process(options, y):
    model = GaussianProcessRegressor(**{"optimizer": None, "alpha": 1e-6} | options).fit(X, y)
    assert rk.check_sklearn(model, X, y)
    assert rk.check_sklearn(model, Z=X[:1] + 5)
    assert rk.check_sklearn(model, rtol=0).status == "refuted"
    for name in ("alpha_", "L_", "log_marginal_likelihood_value_"):
        right = getattr(model, name)
        setattr(model, name, right * 1.001)
        assert rk.check_sklearn(model).status == "refuted", name
        setattr(model, name, right)


def test_a_gaussian_process_with_other_data_is_refused():
    model = GaussianProcessRegressor(optimizer=None)
    with pytest.raises(rk.InputError, match="unfitted"):
        rk.check_sklearn(model)
    model.fit(X, Y[:, 0])
    for arguments, message in [((X + 1, None), "X differs"), ((X, Y[:, 1]), "y differs")]:
        with pytest.raises(rk.InputError, match=message):
            rk.check_sklearn(model, *arguments)
