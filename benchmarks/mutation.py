"""Change one operation of the trusted core at a time, and see whether a test fails:

    python -m benchmarks.mutation [--mutants 100] [--seed 0] [--only rkhs_ref/core/kernels]

It works on a copy, draws its mutants evenly from all possible ones, and prints each survivor.
"""

import argparse
import ast
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
# The tests of each part of the core, the quickest to fail first. The first matching row counts.
TESTS = {
    "formulas": ["tests/formulas"],
    "formula.py": ["tests/formulas"],
    "signs": ["tests/rates"],
    "syntax": ["tests/rates/test_parser.py", "tests/formulas"],
    "posterior.py": ["tests/posterior"],
    "definite.py": ["tests/posterior"],
    "observations.py": ["tests/posterior"],
    "mmd.py": ["tests/posterior"],
    "mixture.py": ["tests/core/test_mixture.py"],
    "psd": ["tests/soundness", "tests/core/test_psd.py", "tests/core/test_psd_defaults.py"],
    "arithmetic": ["tests/arithmetic", "tests/soundness", "tests/kernels", "tests/posterior"],
    "kernels": ["tests/kernels", "tests/arithmetic/test_quick.py", "tests/core"],
    "core": ["tests/soundness", "tests/core", "tests/files/test_certificates.py"],
}
# A mutant whose tests run longer than this many seconds counts as caught.
PATIENCE = 600
OPERATORS = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.BitAnd: ast.BitOr,
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.Lt: ast.GtE,
    ast.LtE: ast.Gt,
    ast.Gt: ast.LtE,
    ast.GtE: ast.Lt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
}
_PAIRS = [
    ("lower", "upper"),
    ("below", "above"),
    ("min", "max"),
    ("minimum", "maximum"),
    ("round_down", "round_up"),
    ("any", "all"),
]
OPPOSITES = dict(_PAIRS) | {second: first for first, second in _PAIRS}
# A call of one of these is replaced by its first argument.
DROPPED = ("cover", "abs", "below", "above")


class Mutant(NamedTuple):
    path: Path
    node: ast.expr
    replacement: ast.expr

    def source(self) -> bytes:
        lines, node = (ROOT / self.path).read_bytes().splitlines(keepends=True), self.node
        start = len(b"".join(lines[: node.lineno - 1])) + node.col_offset
        end = len(b"".join(lines[: (node.end_lineno or 1) - 1])) + (node.end_col_offset or 0)
        whole = b"".join(lines)
        return whole[:start] + f"({ast.unparse(self.replacement)})".encode() + whole[end:]

    def __str__(self) -> str:
        before, after = ast.unparse(self.node), ast.unparse(self.replacement)
        return f"{self.path}:{self.node.lineno}  {before:.90}  ->  {after:.90}"


def main() -> None:
    parser = argparse.ArgumentParser(description="Mutate the trusted core.")
    parser.add_argument("--mutants", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", type=Path, nargs="+", default=[Path("rkhs_ref/core")])
    options = parser.parse_args()
    files = [path.relative_to(ROOT) for path in sorted(ROOT.glob("rkhs_ref/core/**/*.py"))]
    chosen = [path for path in files if any(map(path.is_relative_to, options.only))]
    possible = [mutant for path in chosen for mutant in mutants(path)]
    sample = random.Random(options.seed).sample(possible, min(options.mutants, len(possible)))
    outcomes: Counter[bool] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for part in ("rkhs_ref", "tests", "proofs"):
            shutil.copytree(ROOT / part, Path(folder, part))
        shutil.copy(ROOT / "pyproject.toml", folder)
        for mutant in sample:
            caught = is_caught(mutant, Path(folder))
            outcomes[caught] += 1
            print("caught  " if caught else "SURVIVED", mutant, flush=True)
    print(f"{outcomes[True]} of {len(sample)} caught, drawn from {len(possible)} possible mutants")


def mutants(path: Path) -> Iterator[Mutant]:
    tree = ast.parse((ROOT / path).read_bytes())
    functions = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))
    inside = {node for each in functions for line in each.body for node in ast.walk(line)}
    # Messages are wording, and no verdict rests on them.
    worded = (node for node in inside if isinstance(node, ast.Raise | ast.JoinedStr))
    inside -= {part for node in worded for part in ast.walk(node)}
    for node in ast.walk(tree):
        if node in inside and isinstance(node, ast.expr):
            yield from (Mutant(path, node, each) for each in replacements(node))


def replacements(node: ast.expr) -> Iterator[ast.expr]:
    match node:
        case ast.BinOp(left, operator, right) if type(operator) in OPERATORS:
            yield ast.BinOp(left, OPERATORS[type(operator)](), right)
            if isinstance(operator, ast.Add):
                yield left
        case ast.BoolOp(operator, values):
            yield ast.BoolOp(OPERATORS[type(operator)](), values)
        case ast.Compare(left, [operator], rights) if type(operator) in OPERATORS:
            yield ast.Compare(left, [OPERATORS[type(operator)]()], rights)
        case ast.UnaryOp(ast.USub() | ast.Not() | ast.Invert(), operand):
            yield operand
        case ast.Attribute(value, name, ast.Load()) if name in OPPOSITES:
            yield ast.Attribute(value, OPPOSITES[name])
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name), [first, *_]) if name in DROPPED:
            yield first
        case ast.Call(ast.Name(name), arguments, keywords) if name in ("min", "max", "any", "all"):
            yield ast.Call(ast.Name(OPPOSITES[name]), arguments, keywords)


def is_caught(mutant: Mutant, copy: Path) -> bool:
    tests = next(each for part, each in TESTS.items() if part in mutant.path.parts)
    command = [sys.executable, "-B", "-m", "pytest", "-x", "-p", "no:cacheprovider", *tests]
    (copy / mutant.path).write_bytes(mutant.source())
    try:
        environment = os.environ | {"PYTHONPATH": str(copy)}
        run = subprocess.run(
            command, cwd=copy, env=environment, capture_output=True, timeout=PATIENCE
        )
    except subprocess.TimeoutExpired:
        return True
    finally:
        shutil.copy(ROOT / mutant.path, copy / mutant.path)
    # pytest's status is 4 if it cannot import the package, but also if a test's path is wrong.
    if b"not found" in run.stderr:
        raise FileNotFoundError(run.stderr.decode())
    return run.returncode != 0


if __name__ == "__main__":
    main()
