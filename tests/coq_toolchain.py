"""Finding or installing Coq, and compiling the proofs once for all the test workers."""

import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest
from filelock import FileLock

from rkhs_ref.formats.coq import sources

# The environment that an installer makes is kept between runs. Git ignores build/.
PREFIX = Path(__file__).parent.parent / "build" / "coq"
INSTALLERS = ("micromamba", "mamba", "conda")
FLOCQ_MODULE = "Binary64"
NOT_CHECKED = "The Coq proofs were not checked"
HOW_TO_GET_COQ = (
    "To check them, put coqc on the PATH (on Debian or Ubuntu: apt install coq), or put "
    "micromamba, mamba or conda there, and the tests install Coq themselves."
)
DECLARATION = re.compile(
    r"^\s*(?:Local |Global |Program )*(?:Theorem|Lemma|Corollary|Proposition|Fact|Remark|Example"
    r"|Definition|Fixpoint|Instance|Axiom|Parameter|Conjecture) +([\w']+)",
    re.MULTILINE,
)


def unavailable(reason):
    # Not an option of pytest, since .ci/run repeats the README's command word for word.
    stop = pytest.fail if os.environ.get("RKHS_REF_REQUIRE_COQ") == "1" else pytest.skip
    stop(reason)


class NoCoqError(Exception):
    def __init__(self, reason):
        super().__init__(f"{NOT_CHECKED}: {reason}. {HOW_TO_GET_COQ}")


def run(command, folder=None):
    return subprocess.run(
        command,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )


def coqc_command(prefix=PREFIX):
    if coqc := shutil.which("coqc"):
        return [coqc]
    installer = next(filter(None, map(shutil.which, INSTALLERS)), None)
    if installer is None:
        raise NoCoqError("Coq is not installed")
    # conda-forge's coqc crashes unless its environment is active.
    command = [installer, "run", "--prefix", str(prefix), "coqc"]
    prefix.parent.mkdir(exist_ok=True)
    with FileLock(f"{prefix}.lock"):
        if run([*command, "--version"]).returncode:
            shutil.rmtree(prefix, ignore_errors=True)
            channel = ["--override-channels", "--channel", "conda-forge"]
            result = run([installer, "create", "--yes", "--prefix", prefix, *channel, "coq<8.17"])
            if result.returncode:
                ending = " ".join(result.stdout.split())[-200:]
                raise NoCoqError(f"{Path(installer).name} could not install Coq ({ending})")
    return command


def modules():
    """Every source that needs only the standard library, each after those that it requires."""
    stems = {path.stem for path in sources.FOLDER.rglob("*.v")}
    return sources.in_order(*sorted(stems - {FLOCQ_MODULE}))


def declarations():
    """Every theorem and definition, as Module.name."""
    return [
        f"{module}.{name}"
        for module in modules()
        for name in DECLARATION.findall(sources.source(module))
    ]


@dataclass(frozen=True)
class Coq:
    command: list[str]
    # The compiled proofs.
    library: Path

    def compile(self, path, *options):
        return run([*self.command, "-q", *options, path.name], path.parent)

    def build(self, *wanted):
        """Compile these modules and what they require, unless a worker has done so."""
        self.library.mkdir(exist_ok=True)
        for module in sources.in_order(*wanted):
            path = self.library / f"{module}.v"
            with FileLock(f"{path}.lock"):
                if not path.with_suffix(".vo").exists():
                    path.write_text(sources.source(module), encoding="utf-8")
                    result = self.compile(path, "-Q", ".", "RKHS")
                    assert result.returncode == 0, f"{path.name} does not compile:\n{result.stdout}"

    def run(self, script, *imports):
        """Compile `script` against these modules of the library."""
        self.build(*imports)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "Script.v")
            header = f"From RKHS Require Import {' '.join(imports)}.\n"
            path.write_text(header + script, encoding="utf-8")
            return self.compile(path, "-Q", str(self.library), "RKHS")

    def answers(self, questions, *imports):
        """What each Boolean term evaluates to, under the same keys."""
        script = "".join(f"Eval vm_compute in ({term}).\n" for term in questions.values())
        result = self.run(script, *imports)
        assert result.returncode == 0, result.stdout
        words = [word for word in result.stdout.split() if word in ("true", "false")]
        return {key: word == "true" for key, word in zip(questions, words, strict=True)}
