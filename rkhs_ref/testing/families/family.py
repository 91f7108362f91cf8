"""A family, and the kernels that it makes."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from rkhs_ref.core.errors import InputError
from rkhs_ref.testing.engine.calling import CallError, UnjudgedError, attempt
from rkhs_ref.testing.engine.text import source
from rkhs_ref.testing.families.parameters import Parameters, Values
from rkhs_ref.testing.kernels.options import Function, Options
from rkhs_ref.testing.kernels.sample import Sample
from rkhs_ref.testing.probing.region import PointRegion, survey
from rkhs_ref.testing.probing.subject import Subject


@dataclass
class Family:
    # With `make` as their `fn`.
    shared: Options
    parameters: Parameters
    reference: Function | None
    # Those given of "parameter_grad", "batch" and "batch_diag".
    functions: dict[str, Function]
    notes: list[str] = field(default_factory=list)
    _regions: dict[tuple[int, str], PointRegion | None] = field(default_factory=dict)

    def options(self, values: Values, dimension: int) -> Options:
        try:
            reference = self.reference and attempt(partial(self.reference, **values))
        except CallError as error:
            raise InputError(
                f"reference(**values) must return a kernel, but at {source(values)}: {error}"
            ) from None
        columns = values.get("active_dims", self.shared.active_dims)
        return replace(
            self.shared, dims=[dimension], reference=reference, active_dims=columns, values=values
        )

    def subject(self, values: Values, dimension: int) -> Subject | None:
        """None if the dimension lacks the active columns."""
        for subject in self.options(values, dimension).subjects():
            functions, setup = {**subject.functions, **self.functions}, [*subject.setup]
            if "parameter_grad" in functions:
                functions["parameter_grad"] = partial(functions["parameter_grad"], **values)
                # What `make` returns may take the name `grad` for the derivative in x.
                setup.insert(0, "parameter_grad = grad")
            return replace(subject, functions=functions, setup=setup)
        return None

    def at(self, sample: Sample, values: Values) -> Sample:
        """The same points for the kernel at nearby values, whose scales are taken to be alike."""
        if (subject := self.subject(values, sample.region.dimension)) is None:
            raise UnjudgedError
        subject.coarser, subject.mutations = (
            sample.region.subject.coarser,
            sample.region.subject.mutations,
        )
        return replace(sample, region=replace(sample.region, subject=subject))

    def region(self, values: Values, dimension: int) -> PointRegion | None:
        if (key := (dimension, source(values))) not in self._regions:
            subject = self.subject(values, dimension)
            usable = subject is not None and subject.has_reference_values
            regions, notes = survey([subject]) if subject and usable else ([], [])
            self._regions[key] = next(iter(regions), None)
            self.notes += notes
        return self._regions[key]

    def simpler_regions(self, region: PointRegion) -> Iterator[PointRegion]:
        values, dimension = region.subject.parameters, region.dimension
        for name, parameter in self.parameters.items():
            for value in parameter.simpler(values[name], dimension):
                if other := self.region({**values, name: value}, dimension):
                    yield other
