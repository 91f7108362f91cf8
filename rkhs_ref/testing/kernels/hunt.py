"""Running one check's stages until a confirmed failure turns up."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import partial

from rkhs_ref.testing.kernels.cases import Cases
from rkhs_ref.testing.kernels.comparisons import Trial
from rkhs_ref.testing.kernels.plan import Plan, Rule
from rkhs_ref.testing.kernels.region import Region
from rkhs_ref.testing.kernels.subject import Incident, OutOfRangeError
from rkhs_ref.testing.report import Failure
from rkhs_ref.testing.shrink import Finding, Tables, first_clear_finding, shrink

# More than one design's sweep over its scales.
_LOOK_AHEAD = 24


@dataclass
class Hunt:
    """Collects, on the way, the calls that broke a rule of their own."""

    # Whether such calls count far from the kernel's length scale, too.
    far: bool = False
    # For each rule, the first call that broke it in the lowest dimension.
    incidents: dict[str, tuple[Region, Incident]] = field(default_factory=dict)
    judged: int = 0

    def run(
        self,
        check: str,
        plan: Plan,
        dimensions: Iterable[Cases],
        without: Collection[str] = (),
        shrinking: bool = True,
    ) -> Failure | None:
        every = list(dimensions)
        # The largest batches go to one dimension, and not to 1, where rows and columns look alike.
        chosen = every[min(1, len(every) - 1)]
        for cases in every:
            for stage in plan(cases, cases is chosen):
                if stage.origin in without:
                    continue
                trial = Trial(cases.region, stage.tolerance)
                search = partial(self._recording, stage.rule, trial)
                if found := first_clear_finding(stage.cases, search, _LOOK_AHEAD):
                    test = partial(_quietly, stage.rule, trial)
                    smallest = shrink(found, test) if shrinking else found
                    if failure := smallest.confirm() or found.confirm():
                        return replace(failure, check=check)
        return None

    def incident_failure(self, check: str) -> Failure:
        region, first = self.incidents[check]
        subject = region.subject
        subject.past_excusing.clear()

        def finding(incident: Incident) -> Finding:
            return Finding(incident.tables, 1.0, partial(subject.failure, incident))

        def test(tables: Tables) -> Finding | None:
            if not (_admitted(region, tables) and (self.far or region.nearby(tables))):
                return None
            subject.mutation = None
            try:
                subject.call(first.route, *tables)
            except Incident as incident:
                if incident.check == check:
                    return finding(incident)
            except OutOfRangeError:
                pass
            changed: Incident | None = subject.mutation
            return finding(changed) if changed and changed.check == check else None

        failure = shrink(finding(first), test).confirm()
        assert failure is not None
        return failure

    def _recording(self, rule: Rule, trial: Trial, tables: Tables) -> Finding | None:
        region = trial.region
        region.subject.mutation = found = None
        try:
            found = rule(trial, tables)
            self.judged += 1
        except Incident as incident:
            if self.far or region.nearby(incident.tables):
                self._record(region, incident)
        except OutOfRangeError:
            pass
        if region.subject.mutation:
            self._record(region, region.subject.mutation)
        return found

    def _record(self, region: Region, incident: Incident) -> None:
        if incident.check == "finite":
            region.subject.past_excusing.add(region.dimension)
        earlier = self.incidents.get(incident.check)
        if earlier is None or region.dimension < earlier[0].dimension:
            self.incidents[incident.check] = region, incident


def _admitted(region: Region, tables: Tables) -> bool:
    return all(region.admits(table).all() for table in tables)


def _quietly(rule: Rule, trial: Trial, tables: Tables) -> Finding | None:
    try:
        return rule(trial, tables) if _admitted(trial.region, tables) else None
    except (Incident, OutOfRangeError):
        return None
