"""Write Code.v, to its place or to the path that is given."""

import sys
from pathlib import Path

from proofs.tracing.routines import code

(path,) = sys.argv[1:] or [Path(__file__).parents[1] / "coq" / "floats" / "Code.v"]
Path(path).write_text(code(), encoding="utf-8")
