"""Enclose a Gaussian process's likelihood, and its mean and variance at new points."""

import argparse

from rkhs_ref.cli.choices import add_choice, chosen
from rkhs_ref.cli.file_options import add_dialect_options, dialect
from rkhs_ref.cli.numeric_features import add_drop_option, numeric_features
from rkhs_ref.cli.outcome import Outcome, ends
from rkhs_ref.core.arithmetic.interval import Interval
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.catalogue import FAMILIES
from rkhs_ref.formats.tables.tables import listed, read_table
from rkhs_ref.formats.tables.totals import without_totals
from rkhs_ref.oracle.posterior import DEFAULT_RTOL, LooseBoundsError, posterior


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="delimited text with a header, or .npy")
    parser.add_argument("--target", required=True, metavar="COLUMN", help="the observed values")
    noise = parser.add_mutually_exclusive_group(required=True)
    noise.add_argument("--noise", type=float, metavar="VARIANCE", help="of every row; may be 0")
    noise.add_argument("--noise-column", metavar="COLUMN", help="each row's own variance")
    parser.add_argument("--at", metavar="FILE", help="test points, with FILE's feature columns")
    parser.add_argument("--covariance", action="store_true", help="give it too, with --json")
    parser.add_argument("--trend", choices=("constant", "linear"), help="default: none")
    parser.add_argument("--rtol", type=float, default=DEFAULT_RTOL, help="default: %(default)s")
    add_drop_option(parser)
    add_dialect_options(parser)
    add_choice(parser, "kernel", FAMILIES)


def run(arguments: argparse.Namespace) -> Outcome:
    if arguments.covariance and not (arguments.at and arguments.json):
        raise InputError("--covariance needs --at, and --json to hold the matrix")
    kernel = chosen(arguments, "kernel", FAMILIES, {})
    table = without_totals(read_table(arguments.file, arguments.target, dialect(arguments)))
    others = [arguments.target, *filter(None, [arguments.noise_column])]
    features = numeric_features(table, [*others, *arguments.drop])
    values, d = table.values([*features, *others]), len(features)
    noise = values[:, d + 1] if arguments.noise_column else arguments.noise
    notes = [f"the kernel is {kernel!r}, on the columns {listed(features)}", *table.notes]
    at = arguments.at and without_totals(read_table(arguments.at, features[0], dialect(arguments)))
    Z = at.values(features) if at else None
    found = posterior(
        kernel, values[:, :d], values[:, d], noise, arguments.trend, rtol=arguments.rtol
    )
    try:
        lines = [f"log likelihood in {found.log_likelihood}"]
        fields: dict[str, object] = {"log_likelihood": ends(found.log_likelihood)}
        if at and Z is not None:
            keys = ["mean", "variance", *(["covariance"] if arguments.covariance else [])]
            bounds = {key: getattr(found, key)(Z) for key in keys}
            fields["rows"] = at.lines
            for key, (lower, upper) in bounds.items():
                fields[key] = {"lower": lower.tolist(), "upper": upper.tolist()}
            for index, row in enumerate(at.lines):
                mean, variance = (Interval(*(float(e[index]) for e in bounds[k])) for k in keys[:2])
                lines.append(f"row {row}: mean in {mean}, variance in {variance}")
            notes += at.notes
    except LooseBoundsError as error:
        return Outcome("undecided", f"undecided: {error}", {"reason": str(error)})
    return Outcome("passed", "\n".join(lines), fields).noting(*notes)
