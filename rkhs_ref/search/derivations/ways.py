"""The ways to try on each kind of goal, in order."""

from functools import partial

from rkhs_ref.core.formulas.steps import Kind
from rkhs_ref.core.formulas.terms import Term
from rkhs_ref.search.derivations import (
    compositions,
    finite_rank,
    peeling,
    processes,
    radial,
    structure,
)
from rkhs_ref.search.derivations.prover import Prover, Steps, Way

KERNEL, NEGATIVE, DISTANCE = Kind.KERNEL, Kind.NEGATIVE, Kind.DISTANCE


def _known_kernel(prover: Prover, goal: Term) -> Steps:
    return peeling.exactly(prover, goal, compositions.kernels(prover, goal))


def _kernel_with_rest(prover: Prover, goal: Term) -> Steps:
    series = partial(compositions.kernels, left_out=True)
    for source in (processes.brownian, series, radial.candidates, processes.images):
        found = list(source(prover, goal))
        yield from peeling.exactly(prover, goal, found)
        yield from peeling.with_rest(KERNEL, prover, goal, found)


def _kernel_with_cofactor(prover: Prover, goal: Term) -> Steps:
    for source in (processes.varying_scales, compositions.kernels):
        yield from peeling.with_cofactor(prover, goal, source(prover, goal))


def _known_negative(prover: Prover, goal: Term) -> Steps:
    return peeling.exactly(prover, goal, compositions.negatives(prover, goal))


def _negative_with_rest(prover: Prover, goal: Term) -> Steps:
    return peeling.with_rest(NEGATIVE, prover, goal, compositions.negatives(prover, goal))


WAYS: dict[Kind, list[Way]] = {
    KERNEL: [
        radial.truncated,
        structure.simplest_kernel,
        partial(structure.as_sum, KERNEL),
        structure.as_product,
        partial(structure.as_multiple, KERNEL),
        finite_rank.alone,
        _known_kernel,
        radial.known,
        processes.markov,
        finite_rank.kernel,
        radial.bochner,
        _kernel_with_rest,
        partial(structure.warped, KERNEL),
        radial.polya,
        structure.shifted,
        partial(structure.rewritten, KERNEL),
        _kernel_with_cofactor,
        processes.by_logarithm,
    ],
    NEGATIVE: [
        structure.simplest_distance,
        partial(structure.as_multiple, NEGATIVE),
        structure.separate,
        partial(structure.as_sum, NEGATIVE),
        finite_rank.distance,
        _known_negative,
        _negative_with_rest,
        processes.less_a_kernel,
        partial(structure.rewritten, NEGATIVE),
        partial(structure.warped, NEGATIVE),
    ],
    DISTANCE: [
        structure.simplest_distance,
        partial(structure.as_multiple, DISTANCE),
        partial(structure.as_sum, DISTANCE),
        finite_rank.distance,
    ],
}
