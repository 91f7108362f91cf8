"""Runs the test kit on other libraries' kernels and solvers, as docs/findings.md reports.

    python benchmarks/survey [--full] [--only TEXT] [LIBRARY ...]

A library that is not installed is named and left out.
"""

import argparse
import time
from importlib import import_module, metadata

import numpy as np

import rkhs_ref as rk

LIBRARIES = (
    *("scikit-learn", "scipy", "himalaya", "gpytorch", "gpjax", "gpflow"),
    *("pymc", "gstools", "smt", "GPy", "tinygp", "george"),
)


def main() -> None:
    parser = argparse.ArgumentParser(description="Run the test kit on other libraries.")
    parser.add_argument("libraries", nargs="*", metavar="LIBRARY", help=", ".join(LIBRARIES))
    parser.add_argument("--full", action="store_true", help="print each failure's witness")
    parser.add_argument("--only", nargs="+", default=[""], help="entries with one of these texts")
    arguments = parser.parse_args()
    if unknown := set(arguments.libraries) - set(LIBRARIES):
        parser.error(f"{', '.join(unknown)}: not one of {', '.join(LIBRARIES)}")
    print(f"rkhs-ref {rk.__version__}, NumPy {np.__version__}")
    for library in arguments.libraries or LIBRARIES:
        try:
            print(f"\n{library} {metadata.version(library)}")
        except metadata.PackageNotFoundError:
            print(f"\n{library} is not installed")
            continue
        for name, run in import_module(f"on_{library.lower().replace('-', '_')}").entries():
            if any(text in name for text in arguments.only):
                start, report = time.process_time(), run()
                found = ", ".join(report.failed) or "no fault found"
                print(f"  {name} ({time.process_time() - start:.1f} s): {found}", flush=True)
                if arguments.full:
                    print(*(f"\n{one}\n" for one in report.failures), sep="", end="", flush=True)


if __name__ == "__main__":
    main()
