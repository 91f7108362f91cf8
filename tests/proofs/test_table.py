"""Every name in docs/proofs.md exists, and no numbered statement of the lecture is left out."""

import pkgutil
import re
from collections import Counter
from pathlib import Path

import pytest
from coq_toolchain import FLOCQ_MODULE, declarations, modules

from rkhs_ref.formats.coq import sources

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "proofs.md").read_text(encoding="utf-8")
NUMBERED = [
    *(f"Definition {number}" for number in (2.2, 2.5, 2.6)),
    *(f"Theorem {number}" for number in (2.1, 2.3, 2.7, 3.1, 3.4)),
    *(f"Remark {number}" for number in (2.4, 2.8, 3.2)),
    "Lemma 3.3",
]


def named(pattern, text=PAGE):
    return sorted(set(re.findall(f"`({pattern})`", text)))


def rows():
    """The cells of the two tables that map statements to names."""
    tables = PAGE[PAGE.index("## The lecture") : PAGE.index("## What stays trusted")]
    cells = [re.split(r"(?<!\\)\|", line)[1:-1] for line in tables.splitlines() if line[:2] == "| "]
    return [row for row in cells if row[1].strip() != "Python"]


def test_the_python_names_exist():
    names = named(r"rk\.[\w.]+")
    assert names
    for name in names:
        pkgutil.resolve_name(name.replace("rk", "rkhs_ref", 1))


def test_the_derivations_exist():
    names = named(r"(?!rk\.)[a-z]+\.\w+")
    assert names
    for name in names:
        pkgutil.resolve_name(f"proofs.derivations.{name}")


def test_the_tests_exist():
    sources = (path.read_text(encoding="utf-8") for path in (ROOT / "tests").rglob("test_*.py"))
    defined = re.findall(r"^def (test_\w+)", "\n".join(sources), re.MULTILINE)
    assert set(named(r"test_\w+")) - set(defined) == set()


def test_the_coq_names_are_among_those_audited():
    assert set(named(r"[A-Z]\w+\.\w+")) - set(declarations()) == set()


def test_every_coq_name_is_used_by_a_proof_or_a_test_or_is_on_the_page():
    scripts = "".join(map(sources.source, [*modules(), FLOCQ_MODULE]))
    users = [*Path(__file__).parent.glob("*.py"), *Path(sources.__file__).parent.glob("*.py")]
    python = (path.read_text(encoding="utf-8") for path in users)
    text = re.sub(r"\(\*.*?\*\)", "", scripts, flags=re.DOTALL) + PAGE + "".join(python)
    mentions = Counter(re.findall(r"[\w']+", text))
    names = [name for name in declarations() if not name.startswith(("Main.", "Instances."))]
    assert [name for name in names if mentions[name.partition(".")[2]] < 2] == []


def test_each_row_says_how_far_it_is_proved():
    for statement, python, test, proof in rows():
        assert named(r"rk\.[\w.]+", python) or "None" in python, statement
        assert named(r"test_\w+", test) or "None" in test, statement
        assert re.search(r"\*\*(Coq|Defined|[Tt]ested|[Cc]ited)\*\*", proof), statement
        in_coq = named(r"[A-Z]\w+\.\w+", proof)
        assert ("**Coq**" in proof or "**Defined**" in proof) == bool(in_coq), statement
        for module, name in (each.split(".") for each in in_coq):
            is_theorem = re.search(rf"(Theorem|Lemma|Corollary) {name}\b", sources.source(module))
            assert bool(is_theorem) == ("**Coq**" in proof), name


@pytest.mark.parametrize("statement", NUMBERED)
def test_each_numbered_statement_has_a_row(statement):
    assert any(statement in row[0] for row in rows())
