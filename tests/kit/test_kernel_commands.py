"""The options of check-kernel and check-family, in Python and over the protocol."""

import json
import shlex
import sys
from pathlib import Path

import pytest

from rkhs_ref.cli.main import main

PROGRAM = """
import json, math, sys

def term(op, x, y, s):
    k = math.exp(-((x - y) / s) ** 2 / 2)
    t = (x - y) / s**2
    by_op = {"grad": [-t * k], "mixed": [[(s**-2 - t * t) * k]], "parameter_grad": k * t * t * s}
    return by_op.get(op, k)

for r in map(json.loads, sys.stdin):
    op, s, wrong = r["op"], r.get("parameters", {}).get("length_scale", 1), sys.argv[1]
    matrix = lambda s: [[term(op, x, y, s * (1 + (op == wrong))) for y, in r["Y"]] for x, in r["X"]]
    if op == "spectral_density":
        K = [math.exp(-w * w / 2) / math.tau**0.5 * (1 + (op == wrong)) for w, in r["W"]]
    elif op == "batch_diag":
        K = [[1 + (op == wrong)] * len(r["X"]) for _ in s]
    else:
        K = [matrix(one) for one in s] if op == "batch" else matrix(s)
    if wrong == "outputs":
        K = [[[[2 * k, k], [k, k]] for k in row] for row in K]
    answer = {"gradient": {"length_scale": K}} if op == "parameter_grad" else {"K": K}
    print(json.dumps({"id": r["id"], **answer}), flush=True)
"""
KERNEL_WORDS = "check-kernel --grad --mixed --spectral-density"
FAMILY_WORDS = "check-family --parameter length_scale=1,3 --batch --batch-diag"


@pytest.mark.parametrize(
    ("words", "wrong", "failed"),
    [
        (KERNEL_WORDS, "spectral_density", ["spectral-density"]),
        ("check-kernel --outputs d+1", "outputs", []),
        (FAMILY_WORDS, "batch", ["parameter-batch"]),
        (
            "check-family --parameter length_scale=1:2 --grad",
            "parameter_grad",
            ["parameter-gradient"],
        ),
    ],
)
def test_a_program_answers_every_kind_of_request(words, wrong, failed, capsys):
    command = shlex.join([sys.executable, "-S", "-c", PROGRAM, wrong])
    assert main([*words.split(), "--dims", "1", "--command", command, "--json"]) == len(failed)
    failures = json.loads(capsys.readouterr().out)["failures"]
    assert [failure["check"] for failure in failures] == failed
    for failure in failures:
        with pytest.raises(AssertionError):
            exec(failure["snippet"], names := {})
        names["program"].close()


def test_the_commands_take_python_functions(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("own_family.py").write_text(
        "import math\n"
        "make = lambda d, sigma: lambda x, y: math.exp(-math.dist(x, y) ** 2 / sigma)\n"
        "cubic = lambda X, Y: abs(X - Y.T) ** 3\n"
    )
    assert (
        main(["check-kernel", "own_family:cubic", "--dims", "1", "--conditional-order", "2"]) == 0
    )
    words = "check-family own_family:make --per-dimension --pointwise --reference gaussian --dims 1"
    assert main([*words.split(), "--parameter", "sigma=1,9"]) == 1
    assert "σ in place of σ²" in capsys.readouterr().out
    for parameter, message in [("scale=1,2", "but not 'scale'"), ("sigma=1:x", "not as in")]:
        assert main([*words.split(), "--parameter", parameter]) == 2
        assert message in capsys.readouterr().err


def test_a_program_on_windows_is_refused(monkeypatch, capsys):
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.delattr("signal.SIGHUP")
    assert main(["check-kernel", "--command", "node kernel.js"]) == 2
    assert "on Windows" in capsys.readouterr().err
