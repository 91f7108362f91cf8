"""`rkhs-ref verify --coq`."""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import rkhs_ref as rk
from rkhs_ref.cli.main import main
from rkhs_ref.formats.coq.proof import coq_file
from rkhs_ref.formats.coq.terms import number
from rkhs_ref.formats.tables.columns import Columns


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(kernel, n=6, columns=None, lam=0.01):
    rng = np.random.default_rng(0)
    problem = rk.Problem(kernel, rng.normal(size=(n, 1)), rng.integers(0, 4, n), lam)
    rk.save_certificate(rk.solve(problem), "fit.json", columns)


def test_the_file_compiles_alone_and_only_while_its_claim_is_true(coq, tmp_path, capsys):
    save(rk.Gaussian(0.7))
    assert main(["verify", "fit.json", "--coq", "my_fit.v"]) == 0
    assert "nothing is assumed" in capsys.readouterr().out
    path = tmp_path / "my_fit.v"
    # The same theorem again, with an upper bound that is below the minimum.
    text, lower = path.read_text(encoding="utf-8"), rk.load_certificate("fit.json").objective.lower
    false = re.sub(
        r"objective_upper := .*;",
        f"objective_upper := {number(lower * (1 - 1e-12))};",
        text[text.index("Definition the_kernel") :],
    )
    path.write_text(f"{text}Module Corrupted.\n{false}End Corrupted.\n", encoding="utf-8")
    result = coq.compile(path)
    assert result.returncode == 1
    assert result.stdout.count("Axioms:") == 1, result.stdout
    assert int(re.findall(r"line (\d+)", result.stdout)[-1]) > text.count("\n")
    assert "check_with_kernel" in result.stdout.partition("Error:")[2]


def test_coefficients_that_are_sums_of_floats_compile(coq, tmp_path):
    saved = Path(__file__).parents[1] / "files" / "certificate-2-corrections.json"
    assert rk.load_certificate(saved).corrections
    assert main(["verify", str(saved), "--coq", "fit.v"]) == 0
    assert coq.compile(tmp_path / "fit.v").returncode == 0


def test_a_table_of_kernel_values_is_named_as_an_assumption(tmp_path, capsys):
    save(rk.Matern())
    assert main(["verify", "fit.json", "--coq", "fit.v", "--json"]) == 0
    assert "assumes" in json.loads(capsys.readouterr().out)["notes"][-1]
    text = (tmp_path / "fit.v").read_text(encoding="utf-8")
    assert "assumes" in text.partition("*)")[0]
    assert "Theorem certificate_holds : certified_for_table" in text


def test_no_text_of_the_users_reaches_the_file(tmp_path):
    save(rk.Linear(), columns=Columns("price *) Oops. (*", ['size "Oops'], np.zeros(1), np.ones(1)))
    (tmp_path / "fit.json").rename("Oops.json")
    assert main(["verify", "Oops.json", "--coq", "Oops.v"]) == 0
    assert "Oops" not in (tmp_path / "Oops.v").read_text(encoding="utf-8")


def test_a_refuted_certificate_gets_no_file(tmp_path, capsys):
    save(rk.Gaussian())
    path = tmp_path / "fit.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"gap": (-1.0).hex()}))
    assert main(["verify", "fit.json", "--coq", "fit.v"]) == 1
    assert "fit.v was not written" in capsys.readouterr().out
    assert not (tmp_path / "fit.v").exists()


@pytest.mark.parametrize(
    ("kernel", "n", "name", "message"),
    [
        (rk.Gaussian(), 101, "fit.v", "101 rows, but a Coq file takes at most 100"),
        (rk.Gaussian() ** 50, 20, "fit.v", "times the most work allowed"),
        (rk.Linear(), 3, "my-fit.v", "the name must be a letter"),
        (rk.Linear(), 3, "fit.json", "the name must be a letter"),
        (rk.Linear(), 3, "", "the name must be a letter"),
        (rk.Linear(), 3, "missing/fit.v", "its folder does not exist"),
    ],
)
def test_refusals(kernel, n, name, message, tmp_path, capsys):
    save(kernel, n)
    assert main(["verify", "fit.json", "--coq", name]) == 2
    assert message in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["fit.json"]


def test_an_infinite_bound_is_refused():
    save(rk.Linear())
    with pytest.raises(rk.InputError, match="only finite bounds"):
        coq_file(replace(rk.load_certificate("fit.json"), gap=np.inf))


def test_a_subclass_is_not_taken_for_the_kernel_that_coq_knows():
    class Doubled(rk.Gaussian):
        def formula(self, pairs):
            return super().formula(pairs) * 2.0

    problem = rk.Problem(Doubled(), [[0.0], [1.0]], [0.0, 1.0])
    rk.save_certificate(rk.solve(problem), "fit.json")
    text = coq_file(rk.load_certificate("fit.json", kernels=[problem.kernel]))
    assert "Theorem certificate_holds : certified_for_table" in text
