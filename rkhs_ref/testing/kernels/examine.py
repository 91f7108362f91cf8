"""Running the checks of one kernel, or of a family's members, in order."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from rkhs_ref.testing.engine.case import Finding, Stage, Violation
from rkhs_ref.testing.engine.search import Search
from rkhs_ref.testing.kernels.cases import Cases
from rkhs_ref.testing.kernels.comparisons import leaves_inputs
from rkhs_ref.testing.kernels.plan import OPTIONAL, STANDARD, STRICT, lacking, same_as_type, stages
from rkhs_ref.testing.kernels.sample import Sample
from rkhs_ref.testing.probing.routes import PLAIN

# Noise gets a note once its allowance rivals the usual one.
_NOTABLE_NOISE = 1e-8


def examine(
    checks: Sequence[str],
    members: Callable[[str], list[Cases]],
    notes: list[str],
    further: Iterable[tuple[str, Iterable[Stage[Sample]] | str]] = (),
) -> Search[Sample]:
    """Each check runs on members(check), and "psd" on them all. Adds to the notes."""
    search, everyone = Search[Sample](results={"inputs-unchanged": None}), members("psd")
    for check in filter((STANDARD | OPTIONAL).__contains__, checks):
        reasons = [lacking(check, cases) for cases in members(check)]
        if not all(reasons):
            search.run(check, stages(check, members(check)))
        elif check in STANDARD or not str(reasons[-1]).endswith("was given"):
            search.run(check, str(reasons[-1]))
    for check, own_stages in further:
        search.run(check, own_stages)
    search.results["inputs-unchanged"] = search.first(_mutations(everyone))
    found = [check for check, result in search.results.items() if isinstance(result, Finding)]
    for check in filter(STRICT.__contains__, checks):
        search.results[check] = _strict(check, members(check), [*search.broken, *found])
    if search.results.get("integer-inputs", "") is None:
        notes += _wrapping_types(everyone[0])
    notes += _precision_notes(everyone)
    return search


def _mutations(members: list[Cases]) -> Iterator[Stage[Sample]]:
    """The first call of each subject that was seen to change its arguments."""
    for cases in members:
        for route, tables in cases.region.subject.mutations[:1]:
            cases.region.subject.mutations.clear()
            yield partial(leaves_inputs, route=route), [Sample(cases.region, tables)]


def _strict(check: str, members: list[Cases], failed: list[str]) -> Finding[Sample] | str | None:
    """A call that breaks a rule only on this check's inputs is this check's failure."""
    if check == "tiny-norms":
        members = [replace(one, region=replace(one.region, has_origin=True)) for one in members]
    search, subject = Search[Sample](), members[0].region.subject
    search.run(check, stages(check, members, failed))
    found = [
        search.results[check],
        *(one for key, one in search.broken.items() if key not in failed),
    ]
    if "inputs-unchanged" not in failed:
        found.append(search.first(_mutations(members)))
    if check == "accuracy" and subject.precision() != subject.dtype:
        message = f"{subject.dtype} points give {subject.precision()} values"
        lost = Violation(1.0, message, {}, [f"assert np.asarray({PLAIN.source}).dtype == X.dtype"])
        sample = Sample(members[0].region, next(members[0].pairs()))
        found.append(Finding(lambda _: lost, sample, lost))
    return next((one for one in found if isinstance(one, Finding)), found[0])


def _wrapping_types(cases: Cases) -> Iterator[str]:
    """Plain NumPy's differences wrap round in these types too, so they get only a note."""

    def differs(dtype: str) -> bool:
        samples = (
            Sample(cases.region, tables, far=True) for tables in cases.integers(dtype, close=False)
        )
        search = Search[Sample](look_ahead=0)
        return bool(search.first([(same_as_type(dtype), samples)]) or search.broken)

    if types := list(filter(differs, ("uint8", "int16", "int32"))):
        yield f"points far apart give other values as {', '.join(types)} than as floats"


def _precision_notes(members: list[Cases]) -> Iterator[str]:
    subjects = [cases.region.subject for cases in members]
    for name, kind in {
        name: kind for one in subjects for name, kind in one.coarser.items()
    }.items():
        whose = "" if name == "fn" else f" of {name}"
        yield f"{subjects[0].dtype} points gave {kind} values{whose}, judged as such"
    noise = max(cases.region.noise.size / (cases.region.amplitude or 1.0) for cases in members)
    if noise > max(_NOTABLE_NOISE, 64 * subjects[0].eps):
        yield f"k's own rounding measures {noise:.0e} of its values, so fainter faults pass"
