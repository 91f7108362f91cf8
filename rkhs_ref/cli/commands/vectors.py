"""Write JSON test vectors for kernel libraries in any language."""

import argparse

from rkhs_ref.cli.outcome import Outcome
from rkhs_ref.formats.files import write_atomically


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", metavar="FILE", help="default: print the vectors")
    parser.add_argument(
        "--numbers",
        choices=("hex", "decimal"),
        default="hex",
        help="floats as hexadecimal text, or as JSON numbers (default: %(default)s)",
    )


def run(arguments: argparse.Namespace) -> Outcome:
    # Building the cases would slow every command's start.
    from rkhs_ref.testing.vectors.document import as_text, document

    vectors = document(arguments.numbers)
    if arguments.out is None:
        return Outcome("proved", as_text(vectors), vectors)
    write_atomically(arguments.out, as_text(vectors) + "\n")
    counts = {key: len(value) for key, value in vectors.items() if isinstance(value, list)}
    summary = ", ".join(f"{count} {key.replace('_', ' ')}" for key, count in counts.items())
    return Outcome("proved", f"wrote {arguments.out}: {summary}", {"file": arguments.out, **counts})
