"""`fit` and `predict` with their defaults, on tables as people have them."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rkhs_ref as rk
from rkhs_ref.cli.main import main

RANDOM = np.random.default_rng(0)
AREA, AGE = RANDOM.uniform(40, 200, 60), RANDOM.uniform(0, 1, 60)
TOWN = RANDOM.choice(["Ely", "Rye", "=1+1"], 60)
PRICE = 2 * AREA - 100 * AGE + 150 * (TOWN == "Rye") + RANDOM.normal(0, 10, 60) + 1000
HOMES = pd.DataFrame({"area": AREA, "town": TOWN, "age": AGE, "price": PRICE})


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    HOMES.to_csv("homes.csv")

    def run(line):
        main([*line.split(), "--json"])
        return json.loads(capsys.readouterr().out)

    return run


@pytest.mark.parametrize("unit", [3e-7, 5e8])
@pytest.mark.parametrize("loss", ["absolute", "pinball", "epsilon-insensitive", "huber", "squared"])
def test_the_defaults_fit_in_any_units(run, loss, unit):
    table = HOMES.assign(area=AREA / unit, price=PRICE * unit)
    table[:45].to_csv("old.csv")
    table[45:].to_csv("new.csv")
    assert run(f"fit old.csv --target price --loss {loss} --out fit.json")["status"] == "proved"
    # The noise alone gives 8, and a constant 100.
    assert run("predict fit.json new.csv")["mean_absolute_error"]["prediction"] < 20 * unit


@pytest.mark.parametrize("rows", [1, 2, 3])
def test_the_defaults_run_on_very_few_rows(run, rows):
    HOMES[:rows].to_csv("few.csv")
    assert run("fit few.csv --target price")["status"] == "proved"


@pytest.mark.parametrize("kernel", ["brownian", "chi-squared"])
def test_a_kernel_on_positive_points_is_not_standardised(run, kernel):
    fit = run(f"fit homes.csv --target price --drop town --drop area --kernel {kernel}")
    assert fit["status"] == "proved"


def test_a_factor_is_saved_with_the_fit(run):
    run("fit homes.csv --target price --out fit.json")
    assert rk.load_certificate("fit.json").columns.factors == {"town": ["=1+1", "Ely", "Rye"]}
    assert run("verify fit.json")["status"] == "proved"
    Path("new.csv").write_text("age,area,town\n0.5,100,Ely\n0.5,100,RYE\n")
    ely, rye = run("predict fit.json new.csv")["columns"]["prediction"]
    assert rye - ely == pytest.approx(150, abs=25)
    Path("new.csv").write_text("age,area,town\n0.5,100,Hull\n")
    assert "row 2, column 'town' is 'Hull'" in run("predict fit.json new.csv")["error"]


def test_check_solution_guesses_no_coding(run):
    np.savetxt("coef.txt", np.zeros(60))
    line = "check-solution homes.csv coef.txt --target price"
    assert "column 'town' is" in run(line)["error"]
    assert run(f"{line} --factor town")["features"] == 5


@pytest.mark.parametrize(("words", "loss"), [("Low,Medium,High", "absolute"), ("No,Yes", "hinge")])
def test_levels_are_answered_in_words(run, words, loss):
    grade = pd.qcut(AREA, words.count(",") + 1, labels=words.split(","))
    pd.DataFrame({"area": AREA, "grade": grade}).to_csv("graded.csv")
    run(f"fit graded.csv --target grade --levels {words} --loss {loss} --out fit.json")
    found = run("predict fit.json graded.csv")
    assert np.mean(np.array(found["columns"]["level"]) == grade) > 0.9
    assert found["mean_absolute_error"]["level"] < 0.2


def test_a_row_of_totals_changes_nothing(run):
    line = "fit homes.csv --target price --lam 1e-3"
    clean = run(line)
    pd.concat([HOMES, HOMES.sum(numeric_only=True).to_frame("Gesamt").T]).to_csv("homes.csv")
    assert run(line)["objective"] == clean["objective"]


def test_no_written_cell_is_a_formula(run):
    run("fit homes.csv --target price --lam 1 --out fit.json")
    Path("new.csv").write_text("age,area,town,@a\n1,9,=1+1,-5\n1,9,Ely,-A1\n1,9,Ely,+A1\n")
    run("predict fit.json new.csv --keep town --keep @a --out out.csv")
    written = pd.read_csv("out.csv", dtype=str)
    assert [written.town[0], *written["'@a"]] == ["'=1+1", "-5", "'-A1", "'+A1"]


@pytest.mark.parametrize("options", ["", "--drop town --drop age --lam 1e-5"])
def test_the_plot_names_the_columns_as_text(run, options):
    HOMES.rename(columns={"price": r"$\\x$"}).to_csv("homes.csv")
    assert run(rf"fit homes.csv --target $\\x$ --plot fit.svg {options}")["status"] == "proved"
    picture = Path("fit.svg").read_text()
    assert r"$\\x$" in picture
    assert ("Cross-validation" in picture) == (not options)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize(("stream", "file"), [("stdout", "I.csv"), ("stderr", "absent.csv")])
def test_a_failed_write_is_no_verdict(run, stream, file):
    Path("I.csv").write_text("1,0\n0,1\n")
    with open("/dev/full", "w") as full:
        command = [sys.executable, "-m", "rkhs_ref", "check-psd", file]
        assert subprocess.run(command, **{stream: full}).returncode == 2
