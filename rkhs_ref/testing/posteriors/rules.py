"""The rules on a posterior's values: against the oracle, and against each other."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.oracle.psd.check import check_psd
from rkhs_ref.testing.engine.calling import UnjudgedError
from rkhs_ref.testing.engine.case import Violation
from rkhs_ref.testing.engine.differences import Side, difference
from rkhs_ref.testing.engine.text import rounded_up
from rkhs_ref.testing.posteriors.case import PosedProcess, ask, source

_NAMES = {"log_likelihood": "log likelihood"}


def right_values(where: str, case: PosedProcess) -> Violation | None:
    """Every quantity that the case asks for lies near the oracle's enclosure."""
    if not case.answered:
        raise UnjudgedError("fit gave none of these quantities")
    return next(filter(None, (right_value(key, case, where) for key in case.answered)), None)


def non_negative(case: PosedProcess) -> Violation | None:
    answer = case.answer("variance")
    allowance = case.expected.estimated("variance", case.Z, tolerant=False).allowance
    index = _worst(-answer / allowance)
    if answer[index] >= 0:
        return None
    found = Side.at(source("variance"), answer, index, "variance")
    violation = difference("a variance is negative", found, Side("least", 0.0), allowance[index])
    claim = f"assert {found.source} >= {-rounded_up(float(allowance[index]))!r}"
    return violation and replace(violation, lines=[claim])


def positive_semi_definite(case: PosedProcess) -> Violation | None:
    answer = case.answer("covariance")
    allowance = case.expected.estimated("covariance", case.Z, tolerant=False).allowance
    # The largest row sum bounds both an eigenvalue's error and half of any asymmetry.
    atol = rounded_up(2 * float(allowance.sum(axis=1).max()))
    verdict = check_psd(answer, 0, atol)
    if verdict.status != "refuted":
        return None
    worst = max(-np.linalg.eigvalsh(answer + answer.T)[0] / 2, np.abs(answer - answer.T).max())
    return Violation(
        float(worst / atol),
        "the covariance is not symmetric and positive semi-definite",
        {"evidence": verdict.reason, "S": f"the covariance's symmetric part + {atol:g}·I"},
        [f"assert check_psd({source('covariance')}, 0, {atol!r}).status != 'refuted'"],
    )


def variance_on_diagonal(case: PosedProcess) -> Violation | None:
    variance, diagonal = case.answer("variance"), case.answer("covariance").diagonal()
    given, allowance = source("variance"), case.expected.estimated("covariance", case.Z).allowance
    if "deviation" in case.standard.conventions.names:
        variance, given = np.square(variance), f"np.square({given})"
    index = _worst(np.abs(variance - diagonal) / allowance.diagonal())
    return difference(
        "the covariance's diagonal is not the variance",
        Side.at(given, variance, index, "variance"),
        Side.at(f"np.diagonal({source('covariance')})", diagonal, index, "diagonal"),
        2 * allowance.diagonal()[index],
    )


def same_for_other_test_points(case: PosedProcess) -> Violation | None:
    return next(filter(None, _changes(case)), None)


def _changes(case: PosedProcess) -> Iterator[Violation | None]:
    fitted, m = case.fitted(), len(case.Z)
    if not (keys := [key for key in case.keys if key in fitted and key != "log_likelihood"]):
        raise UnjudgedError("fit gave no function of test points")
    subsets = [slice(0, 1), slice(m - 1, m), slice(m // 2, m), slice(None, None, -1)]
    for key in keys:
        together = ask(fitted, key, case.Z).astype(np.float64)
        allowances = 2 * case.expected.estimated(key, case.Z).allowance
        for subset in subsets:
            text = "::-1" if subset.step else f"{subset.start}:{subset.stop}"
            part, apart = (subset,) * together.ndim, f"Z[{text}].copy()"
            alone = ask(fitted, key, case.Z[subset], apart).astype(np.float64)
            index = _worst(np.abs(alone - together[part]) / allowances[part])
            place = [np.arange(m)[subset][i] for i in index]
            yield difference(
                f"the {key} at a point depends on the other test points",
                Side.at(source(key), together, place, "from Z"),
                Side.at(source(key, apart), alone, index, f"from Z[{text}]"),
                allowances[part][index],
            )


def right_value(key: str, case: PosedProcess, where: str = "") -> Violation | None:
    answer = case.answer(key)
    if case.expected.estimated(key, case.Z).misses(answer).max() <= 1:
        return None
    proved = case.expected.proved(key, case.Z)
    index, name = _worst(proved.misses(answer)), _NAMES.get(key, key)
    return difference(
        f"the {name} is wrong{where}",
        Side.at(source(key), answer, index, name)
        if index
        else Side(name, float(answer), source(key)),
        Side("right", float(proved.nearest(answer)[index])),
        proved.allowance[index],
        "rounding and the tolerance explain" if case.standard.tolerance else "rounding explains",
    )


def _worst(ratios: FloatArray) -> tuple[int, ...]:
    return tuple(map(int, np.unravel_index(np.nan_to_num(ratios).argmax(), ratios.shape)))


# Each rule that needs no oracle, and the quantities that it needs all of.
CONSISTENCY: dict[str, tuple[Callable[[PosedProcess], Violation | None], tuple[str, ...]]] = {
    "non-negative": (non_negative, ("variance",)),
    "psd": (positive_semi_definite, ("covariance",)),
    "diagonal": (variance_on_diagonal, ("variance", "covariance")),
}
