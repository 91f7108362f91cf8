"""Runs every example in the README and the docs, each page in order and in its own folder.

A `python` block is executed, and a `pycon` block is a doctest. In a `console` block each `$` line
runs in bash, and its output must match, with `...` for any text. A block marked `title="NAME"`
is saved as that file. `sh` blocks install or benchmark, and `.ci/run` covers the README's.
"""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r'^```(\w*)(?: title="(\S+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_console(text):
    scripts = str(Path(sys.executable).parent)
    environment = os.environ | {"PATH": scripts + os.pathsep + os.environ["PATH"]}
    for example in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
        command, expected = re.split(r"(?<!\\)\n", example, maxsplit=1)
        result = subprocess.run(
            ["bash", "-c", command],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            env=environment,
        )
        matches = doctest.OutputChecker().check_output(expected, result.stdout, FLAGS)
        assert matches, f"$ {command}\n{result.stdout}"


def run_doctest(text, namespace, name):
    test = doctest.DocTestParser().get_doctest(text, namespace, name, name, 0)
    assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
    namespace.update(test.globs)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_as_shown(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for language, title, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if title:
            Path(title).write_text(text, encoding="utf-8")
        elif language == "python":
            exec(compile(text, page.name, "exec"), namespace)
        elif language == "pycon":
            run_doctest(text, namespace, page.name)
        elif language == "console":
            run_console(text)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_point_to_files(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
