"""The evidence behind `check_psd`'s verdicts, sent through the Coq checker."""

from fractions import Fraction

import numpy as np
import pytest

import rkhs_ref as rk
from rkhs_ref.core.certify.psd import rules
from rkhs_ref.formats.coq.terms import coq_list, number, vector


def claim(K, verdict):
    rows = coq_list(map(vector, np.asarray(K).tolist()))
    return f"{rows} {number(verdict.rtol)} {number(verdict.atol)}"


def by_factor(stated, scale, weights, factor):
    rows = coq_list(map(vector, factor.tolist()))
    return f"check_factor {stated} {vector(scale)} {vector(weights)} {rows}"


def by_witness(stated, witness):
    if isinstance(witness, tuple):
        return f"check_pair {stated} {witness[0]} {witness[1]}"
    return f"check_witness {stated} {vector(witness.tolist())}"


@pytest.fixture
def float_proof(monkeypatch):
    """Runs `check_psd`, and returns the scales and the factor that it accepted, on all rows."""
    seen = {}
    by_factor = rules.by_factor

    def recorded(claim, factor):
        seen.update(index=claim.support, scale=rules.ScaledMatrix(claim).scale)
        seen.update(factor=np.triu(factor))
        return by_factor(claim, factor)

    monkeypatch.setattr(rules, "by_factor", recorded)

    def prove(K, **tolerance):
        verdict = rk.check_psd(K, **tolerance)
        assert (verdict.status, verdict.basis) == ("proved", "float")
        scale, factor = np.ones(len(K)), np.zeros((len(K), len(seen["index"])))
        scale[seen["index"]], factor[seen["index"]] = seen["scale"], seen["factor"]
        return verdict, scale, factor

    return prove


def gram(n, seed=0):
    return rk.Gaussian(2.0)(np.random.default_rng(seed).normal(size=(n, 2)))


def test_coq_accepts_the_factor_behind_a_float_proof(coq, float_proof):
    sizes = 10.0 ** np.arange(-9, 9, 3)
    cases = {
        "Gaussian": (gram(14), {}),
        "singular but for rounding": (rk.Gaussian()(np.linspace(0, 1, 10)[:, None]), {}),
        "exact question": (gram(6), {"rtol": 0}),
        "float32": (gram(8).astype(np.float32), {}),
        "badly scaled": (gram(6) * np.outer(sizes, sizes), {}),
        "a row of zeros": (np.pad(gram(4), (1, 0)), {}),
        "asymmetric": (gram(5) + 1e-7 * np.tri(5, k=-1), {"rtol": 1e-6}),
        "saved by atol": (gram(5) - 0.5 * np.eye(5), {"atol": 0.5}),
    }
    questions = {}
    for name, (K, tolerance) in cases.items():
        verdict, scale, factor = float_proof(K, **tolerance)
        questions[name] = by_factor(claim(K, verdict), scale, [1] * factor.shape[1], factor)
    assert coq.answers(questions, "PsdChecker") == dict.fromkeys(cases, True)


def exact_factor(K):
    """U and w with K = U·diag(w)·Uᵀ, if K is PSD."""
    rest, columns, weights = K * Fraction(1), [], []
    for i in range(len(K)):
        if rest[i, i]:
            columns.append(rest[i])
            weights.append(1 / rest[i, i])
            rest = rest - np.outer(rest[i], rest[i]) / rest[i, i]
    return weights, np.array(columns).T


def test_coq_agrees_with_the_exact_tier(coq):
    """That tier leaves no factor behind, so one is made here. For an indefinite K none may pass."""
    rng = np.random.default_rng(1)
    questions, expected = {}, {}
    for case in range(12):
        A = rng.integers(-9, 10, (6, 1 + case % 4)).astype(object)
        K = A @ A.T * 10**20
        K[5, 5] -= case % 2
        verdict = rk.check_psd(K)
        assert verdict.status == ("refuted" if case % 2 else "proved")
        questions[case] = by_factor(claim(K, verdict), [1] * 6, *exact_factor(K))
        expected[case] = bool(verdict)
        if not verdict:
            questions[case, "witness"] = by_witness(claim(K, verdict), verdict.witness)
            expected[case, "witness"] = True
    assert coq.answers(questions, "PsdChecker") == expected


def test_coq_accepts_each_kind_of_witness(coq):
    points = np.random.default_rng(2).normal(size=(12, 2))
    cases = {
        "negative diagonal": (np.diag([1e20, -1.0]), {}),
        "zero diagonal": (np.array([[0.0, 1e-9], [1e-9, 1.0]]), {}),
        "fools Cholesky": (np.array([[1e-300, 0, 1e300], [0, 1, 0], [1e300, 0, 1]]), {}),
        "tanh": (np.tanh(points @ points.T + 1), {}),
        "rounding alone": (rk.Gaussian()(np.linspace(0, 1, 14)[:, None]), {"rtol": 0}),
        "beyond atol": (gram(5) - 0.5 * np.eye(5), {"atol": 0.1}),
        "asymmetric": (gram(5) + 1e-7 * np.tri(5, k=-1), {}),
    }
    questions = {}
    for name, (K, tolerance) in cases.items():
        verdict = rk.check_psd(K, **tolerance)
        assert verdict.status == "refuted", name
        questions[name] = by_witness(claim(K, verdict), verdict.witness)
    assert coq.answers(questions, "PsdChecker") == dict.fromkeys(cases, True)


def test_coq_rejects_corrupted_evidence(coq, float_proof):
    K, ones = gram(6), np.ones(6)
    indefinite = K - 1.001 * np.linalg.eigvalsh(K)[0] * np.eye(6)
    refuted = rk.check_psd(indefinite)
    proved, scale, factor = float_proof(K)
    stated = claim(K, proved)
    questions = {
        "another matrix": by_factor(claim(indefinite, proved), scale, ones, factor),
        "asymmetric": by_factor(claim(K + np.tri(6) - np.tri(6).T, proved), scale, ones, factor),
        "another factor": by_factor(stated, scale, ones, factor * (1 + 1e-9 * np.eye(6))),
        "scales of 0": by_factor(claim(indefinite, proved), 0 * scale, ones, 0 * factor),
        "negative weights": by_factor(claim(-np.eye(6), proved), ones, -2 * ones, np.eye(6)),
        "a witness for another matrix": by_witness(stated, refuted.witness),
        "a witness of zeros": by_witness(claim(indefinite, refuted), 0 * ones),
        "a symmetric pair": by_witness(stated, (0, 1)),
        "a pair outside the matrix": by_witness(claim([[1, 5]], proved), (0, 1)),
    }
    assert coq.answers(questions, "PsdChecker") == dict.fromkeys(questions, False)
