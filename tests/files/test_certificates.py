import json
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rkhs_ref as rk
from rkhs_ref.core.arithmetic.ladder import BALL
from rkhs_ref.core.certify.gap import certify_gap
from rkhs_ref.formats.certificate import Certificate
from rkhs_ref.testing import strategies

PROBLEM = rk.Problem(
    rk.Gaussian(2) + 0.5 * rk.Linear(), [0, 1, 2, 4], [1, 0, 2, 2], 0.05, intercept=True
)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("certificates") / "fit.json"


def document(path):
    rk.save_certificate(rk.solve(PROBLEM), path)
    return json.loads(path.read_text())


def changed(path, keys, change):
    root = parent = document(path)
    for key in keys[:-1]:
        parent = parent[key]
    parent[keys[-1]] = change(parent[keys[-1]]) if callable(change) else change
    path.write_text(json.dumps(root))
    return path


def times(factor):
    return lambda text: (float.fromhex(text) * factor).hex()


@given(strategies.problems())
def test_a_saved_solution_comes_back_exactly_and_is_proved_in_arb(path, problem):
    solution = rk.solve(problem)
    rk.save_certificate(solution, path)
    stored = rk.load_certificate(path)
    for name in ("kernel", "X", "y", "lam", "loss", "intercept", "weights"):
        assert np.array_equal(getattr(stored.problem, name), getattr(problem, name))
    for name in ("coef", "intercept", "gap"):
        assert np.array_equal(getattr(stored, name), getattr(solution, name))
    assert stored.objective == solution.objective
    verdict = rk.verify(path)
    assert verdict.status == "proved"
    assert verdict.basis != "float"


def test_the_first_format_still_opens():
    assert rk.verify(Path(__file__).with_name("certificate-1.json"))


@pytest.mark.parametrize(
    ("keys", "factor"),
    [
        (("objective", "upper"), 1 - 1e-7),
        (("objective", "lower"), 1 + 1e-7),
        (("coef", 0), 0.999),
        (("intercept",), 1.001),
        (("problem", "lam"), 1.001),
        (("problem", "y", 2), 1.001),
        (("problem", "X", 1, 0), 1.001),
        (("problem", "weights", 1), 1.001),
        (("problem", "kernel", "left", "sigma"), 1.001),
        (("gap",), 0),
    ],
)
def test_a_tampered_number_is_refuted(path, keys, factor):
    assert rk.verify(changed(path, keys, times(factor))).status == "refuted"


def test_bounds_are_checked_to_the_last_bit(path):
    rk.save_certificate(rk.solve(rk.Problem(rk.Linear(), [1], [4], lam=1, loss=rk.Squared())), path)
    exact = replace(rk.load_certificate(path), coef=np.array([2.0]), gap=0.0)
    below, above = np.nextafter(8, [0, 9]).tolist()
    assert rk.verify(replace(exact, objective=rk.Interval(8.0, 8.0)))
    assert rk.verify(replace(exact, objective=rk.Interval(below, below))).status == "refuted"
    assert rk.verify(replace(exact, objective=rk.Interval(above, above))).status == "refuted"


@pytest.mark.parametrize(
    ("keys", "value", "message"),
    [
        (("version",), 3, "its version is 3, but this release reads versions 1 to 2"),
        (("format",), "other", "must be a JSON object whose"),
        (("coef",), lambda coef: coef[1:], r"coef has shape \(3,\)"),
        (("coef", 1), 0.5, r"coef\[1\] is 0.5, but must be a hexadecimal float"),
        (("coef", 1), "10", r"coef\[1\] is '10'"),
        (("coef", 1), "inf", r"coef\[1\] is inf, but must be finite"),
        (("gap",), None, "gap is None"),
        (("objective",), {"lower": "0x0p+0"}, "objective lacks the key 'upper'"),
        (("problem", "lam"), "-0x1p+0", "lam is -1.0, but must be positive"),
        (("problem", "intercept"), False, "must be 0, as the problem has no intercept"),
        (("problem", "kernel", "type"), "os.system", "problem.kernel.type is 'os.system'"),
        (("problem", "kernel", "left"), {"type": "Hinge"}, "must be a Kernel"),
        (("problem", "kernel", "right", "factor"), "-0x1p+0", "must not be negative"),
    ],
)
def test_a_damaged_certificate_gets_a_clear_error(path, keys, value, message):
    with pytest.raises(rk.InputError, match=f"fit.json is not a usable certificate: .*{message}"):
        rk.verify(changed(path, keys, value))


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "not valid JSON"), ("[" * 10**5, "nested too deeply"), ('{"a": 1, "a": 2}', "twice")],
    ids=["empty", "deep", "repeated key"],
)
def test_text_that_is_no_certificate(path, text, message):
    path.write_text(text)
    with pytest.raises(rk.InputError, match=message):
        rk.verify(path)


JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.floats().map(float.hex)
    | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.just("type"), inner),
    max_leaves=4,
)


@given(st.data())
def test_any_changed_value_gives_a_verdict_or_a_clear_error(path, data):
    keys, value = [], document(path)
    while isinstance(value, dict | list) and (not keys or data.draw(st.integers(0, 3))):
        keys.append(
            data.draw(
                st.sampled_from(list(value) if isinstance(value, dict) else range(len(value)))
            )
        )
        value = value[keys[-1]]
    try:
        verdict = rk.verify(changed(path, keys, data.draw(JSON)))
    except rk.InputError:
        return
    assert verdict.status in ("proved", "refuted")


def test_a_precomputed_matrix_is_proved_psd_again(path):
    kernel = rk.Precomputed(rk.Gaussian(5)(np.linspace(0, 1, 12)))
    rk.save_certificate(rk.solve(rk.Problem(kernel, kernel.rows, np.arange(12) % 3)), path)
    assert rk.verify(path)
    stored = json.loads(path.read_text())
    stored["problem"]["kernel"]["shift"] = "0x0p+0"
    path.write_text(json.dumps(stored))
    with pytest.raises(rk.InputError, match="K must be PSD"):
        rk.verify(path)


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    target = tmp_path / "fit.json"
    target.write_text("old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(rk.InputError, match="No space left"):
        rk.save_certificate(rk.solve(PROBLEM), target)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_coefficients_that_give_no_dual_point_are_still_judged(path):
    problem = rk.Problem(rk.Gaussian(), [0, 1], [1, -1], loss=rk.Hinge(), intercept=True)
    rk.save_certificate(rk.solve(problem), path)
    stored = rk.load_certificate(path)
    assert rk.verify(replace(stored, coef=-stored.coef)).status == "refuted"


def test_a_certificate_built_in_memory_obeys_the_same_rules(path):
    problem = rk.Problem(rk.Gaussian(), [0, 1], [5, 5])
    rk.save_certificate(rk.solve(problem), path)
    stored = rk.load_certificate(path)
    with pytest.raises(rk.InputError, match="the problem has no intercept"):
        replace(stored, intercept=5.0)
    with pytest.raises(rk.InputError, match="gap is nan"):
        replace(stored, gap=np.nan)
    with pytest.raises(rk.InputError, match="the problem has no intercept"):
        certify_gap(problem, np.zeros(2), 5.0, BALL)


def test_a_refuted_claim_states_the_bounds_unrounded():
    problem = rk.Problem(rk.Linear(), [1], [4], lam=1, loss=rk.Squared())
    just_under = float(np.nextafter(8, 0))
    verdict = rk.verify(Certificate(problem, [2.0], 0.0, rk.Interval(0.0, just_under), 0.125))
    assert verdict.status == "refuted"
    assert verdict.claim.endswith("[0.0, 7.999999999999999], and J(solution) − J* ≤ 0.125")


def test_the_second_format_still_opens():
    path = Path(__file__).with_name("certificate-2.json")
    columns = rk.load_certificate(path).columns
    assert (columns.factors, columns.levels) == ({"g": ["a", "b"]}, {"low": 0, "high": 1})
    assert rk.verify(path)


@pytest.mark.parametrize(
    "change",
    [
        {"factors": {"g": ["a"]}},
        {"factors": {"g": ["a", "a"]}},
        {"factors": {"h": ["a", "b"]}},
        {"factors": []},
        {"levels": [["low", 0], ["low", 1]]},
        {"levels": [["low", 0], ["high", 0]]},
        {"levels": ["low", "high"]},
    ],
)
def test_a_damaged_coding_is_refused(tmp_path, change):
    stored = json.loads(Path(__file__).with_name("certificate-2.json").read_text())
    stored["columns"] |= change
    (tmp_path / "fit.json").write_text(json.dumps(stored))
    with pytest.raises(rk.InputError, match="columns"):
        rk.load_certificate(tmp_path / "fit.json")
