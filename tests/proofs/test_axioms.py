"""Every proof compiles, and rests on nothing but five classical axioms of the standard library."""

import re

import pytest
from coq_toolchain import DECLARATION, FLOCQ_MODULE, declarations, modules, unavailable

from rkhs_ref.formats.coq import sources

CLASSICAL_AXIOMS = {
    "sig_forall_dec": "ClassicalDedekindReals",
    "sig_not_dec": "ClassicalDedekindReals",
    "functional_extensionality_dep": "FunctionalExtensionality",
    "classic": "Classical_Prop",
    "constructive_indefinite_description": "IndefiniteDescription",
}


def unexpected_assumptions(coq, names, required, preamble=""):
    """One `Print Assumptions` of a term that mentions every name, as each call takes a second."""
    mentions = "".join(f"let _ := @{name} in\n" for name in names)
    script = f"{preamble}\nDefinition audited := {mentions} tt.\nPrint Assumptions audited.\n"
    # Loaded but not imported, so that the library's axioms are printed with their modules.
    coq.build(*required)
    result = coq.run(f"From RKHS Require {' '.join(required)}.\n{script}", "Sums")
    assert result.returncode == 0, result.stdout
    _, heading, listing = result.stdout.partition("Axioms:\n")
    assert heading, result.stdout
    listed = set(re.findall(r"^\S+", listing, re.MULTILINE))
    return listed - {f"{module}.{axiom}" for axiom, module in CLASSICAL_AXIOMS.items()}


def test_every_theorem_rests_on_the_classical_axioms_alone(coq):
    names = [f"RKHS.{name}" for name in declarations()]
    assert "RKHS.GapChecker.check_gap_sound" in names
    assert unexpected_assumptions(coq, names, modules()) == set()


def test_binary64_meets_the_model_of_rounding(coq):
    if coq.run("From Flocq Require Core.", "Sums").returncode:
        unavailable(f"{FLOCQ_MODULE}.v needs Flocq (on Debian or Ubuntu: apt install libcoq-flocq)")
    names = DECLARATION.findall(sources.source(FLOCQ_MODULE))
    assert "binary64" in names
    qualified = [f"{FLOCQ_MODULE}.{name}" for name in names]
    assert unexpected_assumptions(coq, qualified, [FLOCQ_MODULE]) == set()


def test_the_audit_notices_an_unfinished_proof_and_a_new_axiom(coq):
    preamble = """
        Lemma unfinished : 0 = 1. Admitted.
        Theorem relies_on_it : 1 = 0. Proof. symmetry; exact unfinished. Qed.
        Axiom classic : False.
    """
    names = DECLARATION.findall(preamble)
    assert names == ["unfinished", "relies_on_it", "classic"]
    assert unexpected_assumptions(coq, names[1:], ["Limits"], preamble) == {"unfinished", "classic"}


@pytest.mark.parametrize("module", modules())
def test_a_source_needs_only_the_standard_library_and_gives_up_nowhere(module):
    text = sources.source(module)
    assert set(re.findall(r"^(.*?)Require", text, re.MULTILINE)) <= {"From Coq ", "From RKHS "}
    assert not re.findall(r"\b(?:Admitted|admit|Abort|Axiom|Parameter|Unset)\b", text)
