"""Check a saved certificate again, in Arb and without the solver."""

import argparse

from rkhs_ref.cli.outcome import Outcome, ends
from rkhs_ref.formats.certificate import load_certificate
from rkhs_ref.formats.coq import proof
from rkhs_ref.formats.coq.cost import MAX_ROWS
from rkhs_ref.formats.files import write_atomically
from rkhs_ref.oracle.certificates import verify


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("certificate", metavar="CERTIFICATE", help="a file from fit --out")
    parser.add_argument(
        "--coq",
        metavar="FILE.v",
        help="if the claim is proved, also write a file with which coqc proves it again "
        f"(at most {MAX_ROWS} rows)",
    )


def run(arguments: argparse.Namespace) -> Outcome:
    certificate = load_certificate(arguments.certificate)
    if arguments.coq is not None:
        proof.check_request(certificate, arguments.coq)
    verdict = verify(certificate)
    outcome = Outcome.of(verdict, objective=ends(certificate.objective), gap=certificate.gap)
    if arguments.coq is None:
        return outcome
    if not verdict:
        return outcome.noting(f"{arguments.coq} was not written, as the claim is not proved")
    write_atomically(arguments.coq, proof.coq_file(certificate))
    return outcome.noting(
        f"wrote {arguments.coq}; Coq has checked nothing until you run coqc on it",
        f"in that file, {proof.assumptions(certificate)}",
    )
