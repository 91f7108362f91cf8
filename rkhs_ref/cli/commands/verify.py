"""Check a saved certificate again, in Arb and without the solver."""

import argparse

from rkhs_ref.cli.outcome import Outcome, ends
from rkhs_ref.interop.certificate import load_certificate, verify


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("certificate", metavar="CERTIFICATE", help="a file from fit --out")


def run(arguments: argparse.Namespace) -> Outcome:
    certificate = load_certificate(arguments.certificate)
    return Outcome.of(
        verify(certificate), objective=ends(certificate.objective), gap=certificate.gap
    )
