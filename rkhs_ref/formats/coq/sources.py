"""The project's Coq sources, as one text that compiles with the standard library alone."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

# A wheel carries the sources beside this module; a checkout has them only under proofs/.
_IN_WHEEL = Path(__file__).with_name("files")
FOLDER = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[3] / "proofs" / "coq"

_REQUIRE = re.compile(r"^From RKHS Require Export ([\w ]+)\.\n", re.MULTILINE)


def source(module: str) -> str:
    """A module is named without its folder, so no two files may share a name."""
    (path,) = FOLDER.rglob(f"{module}.v")
    return path.read_text(encoding="utf-8")


def in_order(*modules: str) -> list[str]:
    """These modules and all that they require, each after its own requirements."""
    requirements: dict[str, list[str]] = {}
    waiting = list(modules)
    while waiting:
        if (module := waiting.pop()) not in requirements:
            requirements[module] = " ".join(_REQUIRE.findall(source(module))).split()
            waiting += requirements[module]
    return list(TopologicalSorter(requirements).static_order())


def inlined(*modules: str) -> str:
    return "\n".join(_REQUIRE.sub("", source(module)) for module in in_order(*modules))
