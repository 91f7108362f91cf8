"""The rounding theorems are about the code as it is, and a bound that is too small breaks one."""

import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from coq_toolchain import modules, run

from proofs.tracing.library import NUMPY
from proofs.tracing.routines import code
from proofs.tracing.terms import variable
from proofs.tracing.writing import definition
from rkhs_ref.core.arithmetic import quick
from rkhs_ref.formats.coq import sources

ROOT = Path(__file__).parents[2]
ABOUT_THE_CODE = [module for module in modules() if "Code" in sources.in_order(module)]

# A file of the core, some text in it, what replaces that, and the proofs that must then fail.
FAULTS = [
    ("arithmetic/rounding.py", "UNIT = 2.0**-53", "UNIT = 2.0**-54", "Cover"),
    ("arithmetic/rounding.py", "top - bits + 52", "top - bits + 51", "Split"),
    ("arithmetic/bounded.py", "UNIT * np.abs(mid) + inherited", "inherited", "Operations"),
    ("arithmetic/bounded.py", "* other._magnitude()", "* np.abs(other.mid)", "Operations"),
    ("arithmetic/bounded.py", "gamma(n + 1) * np.abs(low)", "gamma(n) * np.abs(low)", "Products"),
    (
        "arithmetic/shared_bound.py",
        "self.cap + other.cap + UNIT * max(-low, high)",
        "self.cap + other.cap",
        "Tiles",
    ),
    ("certify/psd/factor.py", "gamma(n + 2) * product", "gamma(n) * product", "Residual"),
]


def first_broken(coq, folder, text, module):
    """The first source that fails, on the way to `module`, if Code.v has this text."""
    before = sources.in_order(module)
    unaffected = [each for each in before if each not in ABOUT_THE_CODE]
    coq.build(*unaffected)
    for each in unaffected:
        shutil.copy(coq.library / f"{each}.vo", folder)
    for each in filter(ABOUT_THE_CODE.__contains__, before):
        path = folder / f"{each}.v"
        path.write_text(text if each == "Code" else sources.source(each), encoding="utf-8")
        if not path.with_suffix(".vo").exists() and coq.compile(path, "-Q", ".", "RKHS").returncode:
            return each
    return None


def test_the_rounding_theorems_hold_for_the_code_as_it_is(coq, tmp_path):
    if (text := code()) == sources.source("Code"):
        coq.build(*ABOUT_THE_CODE)
        return
    for module in ABOUT_THE_CODE:
        broken = first_broken(coq, tmp_path, text, module)
        assert not broken, f"A proof in {broken}.v does not hold for the changed code"


def test_the_committed_definitions_are_the_codes():
    assert code() == sources.source("Code"), "Run python -m proofs.tracing"


@pytest.mark.parametrize(("file", "right", "wrong", "module"), FAULTS)
def test_a_bound_that_is_too_small_breaks_its_proof(coq, tmp_path, file, right, wrong, module):
    for package in ("rkhs_ref", "proofs/tracing"):
        shutil.copytree(ROOT / package, tmp_path / package)
    path = tmp_path / "rkhs_ref" / "core" / file
    source = path.read_text(encoding="utf-8")
    assert source.count(right) == 1
    path.write_text(source.replace(right, wrong), encoding="utf-8")
    (folder := tmp_path / "coq").mkdir()
    traced = run([sys.executable, "-m", "proofs.tracing", "Faulty.v"], tmp_path)
    assert traced.returncode == 0, traced.stdout
    text = (tmp_path / "Faulty.v").read_text(encoding="utf-8")
    assert first_broken(coq, folder, text, module) == module


@pytest.mark.parametrize(
    ("routine", "note"),
    [
        (lambda x, y: abs(x * y - y), ""),
        (lambda x, y: x / y, " An infinity or a NaN can stop at: a divisor."),
        (lambda x, y: x / y + y, ""),
        (lambda x, y: NUMPY.maximum(x, y) + x, " An infinity or a NaN can stop at: max or min."),
    ],
)
def test_a_definition_says_where_an_overflow_could_be_lost(routine, note):
    def traced():
        return routine(variable("x"), variable("y"))

    text = definition("f", "f", "x y", traced, lambda result: ("", [result]))
    assert text.startswith(f"(** [f].{note} *)\n")


class Counted:
    """A sum, which knows the most additions that any of its terms has met."""

    def __init__(self, additions=0):
        self.additions = additions

    def __mul__(self, other):
        return self

    def __add__(self, other):
        if not isinstance(other, Counted):
            return self
        return Counted(max(self.additions, other.additions) + 1)

    __radd__ = __add__


@pytest.mark.parametrize("n", [1, 63, 64, 65, 128, 500, 512])
def test_the_quick_product_adds_in_the_blocks_that_its_model_has(n):
    # NumPy adds objects one after another, which is the worst order within a block.
    (total,) = quick._short_sums(np.full((1, n), Counted()), np.ones(n, object))
    depth, blocks = min(n, quick._SHORT_SUM), n // quick._SHORT_SUM + 1
    assert depth - 1 <= total.additions <= (depth - 1) + (blocks - 1)
