import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import rkhs_ref as rk
from rkhs_ref.cli.main import main
from rkhs_ref.oracle.cross_validation import cross_validate

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(30, 2)) * [1, 50] + [0, 200]
Y = np.round(X[:, 0] + 2)
STANDARD = (X - X.mean(axis=0)) / X.std(axis=0)
PROBLEM = "data.csv --target rating --standardize --sigma 2"
FIT = f"{PROBLEM} --no-intercept --lam 0.001"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savetxt("data.csv", np.c_[X, Y], "%.17g", ",", header="a,b,rating", comments="")


@pytest.fixture
def run(capsys):
    def run(line):
        """The exit status and the JSON, after checking that text mode agrees."""
        status = main(line.split())
        text = capsys.readouterr()
        assert main([*line.split(), "--json"]) == status
        fields = json.loads(capsys.readouterr().out)
        assert (text.err if status == 2 else text.out).strip()
        return status, fields

    return run


def test_fit_encloses_the_library_s_minimum_and_saves_a_certificate(run):
    status, fit = run(f"fit {FIT} --lam 0.01 --loss pinball --tau 0.3 --intercept --out fit.json")
    minimum = rk.solve(rk.Problem(rk.Gaussian(2), STANDARD, Y, 0.01, rk.Pinball(0.3), True), 1e-11)
    assert (status, fit["status"]) == (0, "proved")
    assert fit["objective"] == pytest.approx(vars(minimum.objective), rel=1e-8)
    assert run("verify fit.json")[0] == 0
    stored = json.loads(Path("fit.json").read_text())
    stored["problem"]["y"][3] = "0x1p+9"
    Path("fit.json").write_text(json.dumps(stored))
    assert run("verify fit.json")[0] == 1


def test_the_default_sigma_follows_the_data_s_spread(run):
    assert run("fit data.csv --target rating --lam 1")[1]["kernel"] == repr(rk.Gaussian(2**0.5))


def test_weights_and_dropped_columns(run):
    fit = run(
        "fit data.csv --target rating --weights b --kernel linear --no-standardize --lam 0.001"
    )[1]
    weighted = rk.solve(rk.Problem(rk.Linear(), X[:, 0], Y, intercept=True, weights=X[:, 1]))
    assert fit["objective"] == vars(weighted.objective)
    assert run("fit data.csv --target rating --drop B --lam 1")[1]["features"] == 1


def test_a_precomputed_matrix_beside_its_targets(run):
    np.save("gram.npy", np.c_[rk.Gaussian(2)(STANDARD), Y])
    precomputed = run("fit gram.npy --target 30 --kernel precomputed --no-intercept --lam 0.001")[1]
    assert precomputed["objective"] == pytest.approx(run(f"fit {FIT}")[1]["objective"], rel=1e-7)


def test_a_missed_tolerance_is_undecided(run):
    status, fit = run(f"fit {FIT} --rtol 0 --atol 0")
    assert (status, fit["status"]) == (3, "undecided")
    assert 0 < fit["gap"] < 1e-12


@pytest.mark.parametrize("intercept", [False, True])
def test_check_solution(run, intercept):
    solution = rk.solve(rk.Problem(rk.Gaussian(2), STANDARD, Y, intercept=intercept))
    numbers = np.append(solution.coef, [solution.intercept] * intercept)
    line = f"check-solution {PROBLEM} coef.txt" + " --intercept" * intercept
    np.savetxt("coef.txt", numbers)
    assert run(line)[0] == 0
    np.savetxt("coef.txt", numbers * 1.01)
    status, verdict = run(line)
    assert status == 1
    assert 1e-4 < verdict["excess"]["lower"] <= verdict["excess"]["upper"]
    np.savetxt("coef.txt", numbers[1:])
    assert "one for each of the 30 rows" in run(line)[1]["error"]


@pytest.mark.parametrize(
    ("text", "options", "status", "witness"),
    [
        ("2 1\n1 2\n", "", 0, None),
        ("1,2\n2,1\n", "", 1, {"vector": [1, -1]}),
        ("1;0,5\n0,25;1\n", "", 1, {"pair": [0, 1]}),
        ("1/9 1/3\n1/3 1\n", "", 0, None),
        ("0.1 0.3\n0.3 0.9\n", "--rtol 0", 0, None),
        ("1 2\n2 1\n", "--atol 1", 0, None),
    ],
)
def test_check_psd(run, text, options, status, witness):
    Path("K.txt").write_text(text)
    found, verdict = run(f"check-psd K.txt {options}")
    assert (found, verdict["witness"], verdict["notes"]) == (status, witness, [])


def test_a_refutation_that_printing_could_explain_says_so(run):
    np.savetxt("K.txt", rk.Gaussian(1)(np.linspace(0, 1, 10)), "%.6f")
    status, verdict = run("check-psd K.txt")
    (note,) = verdict["notes"]
    assert status == 1
    assert "rounding to the digits printed" in note
    assert run(f"check-psd K.txt --atol {note.split('--atol ')[1].split()[0]}")[0] == 0


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "required: COMMAND"),
        ("fit data.csv", "required: --target"),
        ("fit missing.csv --target y", "cannot read missing.csv"),
        ("fit . --target y", "cannot read ."),
        ("fit data.csv --target y", "has no column 'y'"),
        (f"fit {FIT} --lam 0", "lam is 0.0, but must be positive"),
        (f"fit {FIT} --lam x", "'x' must be a number, or cv"),
        (f"fit {FIT} --sigma nan", "sigma is nan"),
        (f"fit {FIT} --kernel linear", "--sigma is for --kernel gaussian"),
        (f"fit {FIT} --loss hinge", "must be 1 or -1"),
        (f"fit {FIT} --drop a --drop b", "no column left"),
        (f"fit {FIT} --out data.csv", "would overwrite the input"),
        (f"fit {FIT} --folds 3", "add --lam cv"),
        (f"fit {FIT} --lam cv --folds 31", "at most the 30 rows"),
        (f"fit {FIT} --memory 8", "at least 1MB"),
        (f"fit {FIT} --delimiter x", "invalid choice"),
        (f"fit {FIT} --weights a", "column 'a' is -0.5"),
        (f"fit {FIT} --weights rating", "cannot serve twice"),
        (f"fit {FIT} --out no/fit.json", "its folder does not exist"),
        (f"fit {FIT} --out .", "not a regular file"),
        ("fit data.csv --target rating --kernel polynomial --degree 1.5", "whole number"),
        ("verify data.csv", "data.csv is not a usable certificate"),
        ("check-psd data.csv", "must be a square matrix"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(run, line, message):
    status, fields = run(line)
    assert (status, fields["status"]) == (2, "error")
    assert message in fields["error"]


def test_the_demo(run):
    status, demo = run("demo")
    assert (status, demo["psd"]["status"]) == (0, "refuted")
    assert 0 < demo["fit"]["gap"] < 1e-8
    assert demo["scipy"]["status"] != "undecided"
    assert demo["rate"]["lam"].replace(" ", "") == "n**(-1/(s+1))"


@pytest.mark.parametrize(
    ("line", "expected"),
    [("--version", rk.__version__), ("--help", "Exit status"), (f"fit {FIT}", "proved")],
)
def test_as_a_program_on_an_ascii_console(line, expected):
    command = [sys.executable, "-m", "rkhs_ref", *line.split()]
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert expected in subprocess.check_output(command, text=True, env=environment)


def test_fit_chooses_lam_by_cross_validation(run):
    status, fit = run(f"fit {FIT} --lam CV --lams 1 0.01 1e-4 --folds 3 --seed 4 --out fit.json")
    problem = rk.Problem(rk.Gaussian(2), X, Y)
    expected = cross_validate(problem, [1, 0.01, 1e-4], folds=3, seed=4, standardize=True)
    assert fit["cross_validation"]["losses"] == pytest.approx(expected.losses, rel=1e-3)
    assert (status, rk.load_certificate("fit.json").problem.lam) == (0, expected.lam)


def test_a_very_long_table_is_refused_unless_memory_is_given(run, monkeypatch):
    np.save("long.npy", np.c_[np.arange(1_000_001), np.ones(1_000_001)])
    np.savetxt("coef.txt", [0])
    for line in ("fit long.npy", "check-solution long.npy coef.txt"):
        assert "1000001 distinct rows" in run(f"{line} --target 1")[1]["error"]
    monkeypatch.setattr("rkhs_ref.cli.problem_options._MAX_ROWS", 20)
    assert (run(f"fit {FIT}")[0], run(f"fit {FIT} --memory 1.5GB")[0]) == (2, 0)
    np.save("repeats.npy", np.c_[np.arange(90) % 9, np.ones(90)])
    assert run("fit repeats.npy --target 1")[0] == 0


def test_a_table_past_the_memory_budget_is_fitted_in_blocks(run, monkeypatch):
    whole = run(f"fit {FIT}")[1]["objective"]
    monkeypatch.setattr("rkhs_ref.cli.problem_options.DEFAULT_MEMORY", 12_000)
    assert run(f"fit {FIT}")[1]["objective"] == pytest.approx(whole, rel=1e-8)


@pytest.mark.parametrize(
    ("text", "options", "said"),
    [
        ("who,x,y\nA,1,2\nB,2,3\n", "", "'who' only identifies the rows, so it was left out"),
        ("userId,x,y\n7,1,2\n5,2,3\n", "", "only identifies the rows, so it was left out"),
        ("paid,y\nTRUE,2\nFALSE,3\nTRUE,2\n", "", "a column for each of ['FALSE', 'TRUE']"),
        ("x,y\n1,2\n?,3\n", "", "If the column holds categories, add --factor 'x'"),
        ("x,y\nYes,2\nyes,3\nyes,3\n", "", "--factor 'x' to keep them as two levels"),
        ("x,y\n5%,2\n5%,3\n", "", "If the column holds categories, add --factor 'x'"),
        ("x,y\n5 kg,2\n6 kg,3\n", "", "If the column holds categories, add --factor 'x'"),
        ("x,y\n1,2\n3+,3\n", "--factor x", "a column for each of ['1', '3+']"),
        ("x,y\n1,a\n2,b\n", "", "as in --levels Low,Medium,High"),
        ("x,y\n1,a\n2,c\n", "--levels a,b", "is 'c', but must be one of the levels ['a', 'b']"),
        ("x,y\n1,2\nNA,3\n", "", "add --drop-missing"),
        ("x,y\na,2\n,3\na,4\n", "", "add --drop-missing"),
        (
            "x,y\n1,2\nNA,3\n2,\n",
            "--drop-missing",
            "2 of 3 rows, since each has a missing value: [3, 4]",
        ),
        (",x,y\n7.5,1,2\n3,2,3\n", "", "add --drop '#1'"),
        (",x,y\n7,1,2\n3,2,3\n", "", "only identifies the rows, so it was left out"),
        (",x,y\n,1,2\n,2,3\n", "", "is empty, so it was left out"),
        ("c,x,y\n5,1,2\n5,2,3\n", "--standardize", "['c'] are constant, and are only centred"),
    ],
)
def test_what_is_said_of_a_column(run, text, options, said):
    Path("t.csv").write_text(text)
    status, fit = run(f"fit t.csv --target y {options}")
    assert (fit["error"] if status else fit["notes"][0]).endswith(said)


def test_predict_matches_names_and_applies_the_stored_standardisation(run, capsys):
    run(f"fit {FIT} --intercept --out fit.json")
    Path("new.csv").write_text('New\nB;who;A;junk\n210;"Lee; J";0,5;x\n\n150;Bo;-1;\n')
    status, found = run("predict fit.json new.csv --band --keep WHO --out out.csv")
    exact = rk.solve(rk.Problem(rk.Gaussian(2), STANDARD, Y, intercept=True), 1e-12)
    expected = exact.predict(([[0.5, 210], [-1, 150]] - X.mean(axis=0)) / X.std(axis=0))
    columns = found["columns"]
    assert (status, columns["row"], columns["who"]) == (0, [3, 5], ["Lee; J", "Bo"])
    assert columns["prediction"] == pytest.approx(expected, abs=1e-5)
    assert columns["level"] == np.round(expected).tolist()
    assert expected in rk.Interval(np.array(columns["lower"]), np.array(columns["upper"]))
    assert max(np.subtract(columns["upper"], columns["lower"])) < 0.01
    assert "['junk'] were ignored" in found["notes"][1]
    assert "not checked" in found["notes"][-1]
    main(["predict", "fit.json", "new.csv", "--band", "--keep", "who"])
    assert capsys.readouterr().out == Path("out.csv").read_text()
    assert Path("out.csv").read_text().startswith("row,who,prediction,level,lower,upper\n3,Lee; J,")


def test_predict_s_band_does_not_trust_the_stored_gap(run):
    run(f"fit {FIT} --out fit.json")
    honest = run("predict fit.json data.csv")[1]
    errors = np.abs(honest["columns"]["prediction"] - Y)
    assert honest["mean_absolute_error"]["prediction"] == pytest.approx(errors.mean())
    stored = json.loads(Path("fit.json").read_text())
    stored["coef"] = ["0x0p+0"] * 30
    Path("fit.json").write_text(json.dumps(stored))
    columns = run("predict fit.json data.csv --band")[1]["columns"]
    band = rk.Interval(np.array(columns["lower"]), np.array(columns["upper"]))
    assert not any(columns["prediction"])
    assert np.array(honest["columns"]["prediction"]) in band


@pytest.mark.parametrize(
    ("y", "levels"), [([-1, 1, 1], [-1, 1, 1]), ([0.5, 1, 4.5], [0.5, 1, 4.5]), ([0.1, 1, 2], None)]
)
def test_predict_gives_levels_only_for_ratings_and_numbers_unnamed_columns(run, y, levels):
    points = np.array([[0.0], [5], [10]])
    rk.save_certificate(rk.solve(rk.Problem(rk.Gaussian(), points, y)), "fit.json")
    np.save("new.npy", points)
    assert run("predict fit.json new.npy")[1]["columns"].get("level") == levels
    np.save("new.npy", np.c_[points, points])
    assert "names no columns" in run("predict fit.json new.npy")[1]["error"]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("a,c\n1,2\n", "", "has no column 'b'"),
        ("a,b\n1,\n", "", "row 2, column 'b' is empty"),
        ("a,b\n1.79e308,2\n", "", "row 2, column 'a' is too large"),
        ("a,b,level\n1,2,3\n", "--keep level", "its own column of that name"),
        ("a,b\n1,2\n", "--out ./new.csv", "would overwrite the input new.csv"),
        ("a,b\n1,2\n", "--out link.json", "would overwrite the input fit.json"),
    ],
)
def test_predict_refuses_and_leaves_its_files_alone(run, text, options, message):
    run(f"fit {FIT} --out fit.json")
    Path("link.json").symlink_to("fit.json")
    Path("new.csv").write_text(text)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert message in run(f"predict fit.json new.csv --out out.csv {options}")[1]["error"]
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(("error", "status"), [(ZeroDivisionError, 70), (KeyboardInterrupt, 130)])
def test_a_crash_or_an_interrupt_is_never_read_as_a_verdict(monkeypatch, capsys, error, status):
    def fail(*arguments, **options):
        raise error

    monkeypatch.setattr("rkhs_ref.cli.commands.fit.solve", fail)
    assert main(f"fit {FIT} --out fit.json".split()) == status
    assert not capsys.readouterr().out
    assert not Path("fit.json").exists()
