"""One pytest item for each check."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, TypeVar, cast

from rkhs_ref.core.errors import InputError
from rkhs_ref.core.inputs import shown
from rkhs_ref.testing.engine.options import require_function
from rkhs_ref.testing.engine.report import Report
from rkhs_ref.testing.engine.search import CHECK_IDS
from rkhs_ref.testing.kernels.check import check_kernel

Test = TypeVar("Test", bound=Callable[..., Any])


@dataclass(frozen=True)
class CheckItem:
    """Call it to pass, fail or skip as the check with this ID did."""

    id: str
    # Runs all the checks of one implementation when the first of them is called.
    report: Callable[[], Report]

    def __call__(self) -> None:
        __tracebackhide__ = True
        import pytest

        report = self.report()
        if self.id in report.failed:
            raise AssertionError(str(report.failed[self.id]))
        if self.id not in report.passed:
            pytest.skip(report.skipped.get(self.id, "the kernel has nothing for this check"))


def parametrize_with_checks(
    subject: Callable[..., Any] | Mapping[str, Callable[..., Any]],
    *,
    using: Callable[..., Report] = check_kernel,
    expected_failures: Mapping[str, str] | None = None,
    **options: Any,
) -> Callable[[Test], Test]:
    """Decorate `def test_it(check): check()`. The options go to `using`.

    `subject` is one implementation, or several by name. `expected_failures` gives the reason for
    each check that is known to fail, by its ID or by "name-ID"; the item fails once it passes.
    """
    import pytest

    if not callable(using) or using not in CHECK_IDS:
        names = ", ".join(function.__name__ for function in CHECK_IDS)
        raise InputError(f"using is {shown(using)}, but must be one of {names}")
    subjects = subject if isinstance(subject, Mapping) else {"": subject}
    if not subjects:
        raise InputError("subject is empty, but must name at least one implementation")
    reasons, checks, items = dict(expected_failures or {}), CHECK_IDS[using](options), []
    for name, implementation in subjects.items():
        require_function(f"subject[{name!r}]" if name else "subject", implementation, "a function")
        report = cache(partial(using, implementation, **options))
        for check in checks:
            label = f"{name}-{check}" if name else check
            reason = reasons.get(label, reasons.get(check))
            expected = pytest.mark.xfail(reason=str(reason), strict=True, raises=AssertionError)
            items.append(
                pytest.param(CheckItem(check, report), id=label, marks=[expected] if reason else [])
            )
    for key, reason in reasons.items():
        if key not in checks and key not in [item.id for item in items]:
            raise InputError(
                f"expected_failures has the key {shown(key)}, but the checks are {checks}"
            )
        if not isinstance(reason, str) or not reason:
            raise InputError(f"expected_failures[{key!r}] is {shown(reason)}, but must be a reason")
    return cast(Callable[[Test], Test], pytest.mark.parametrize("check", items))
