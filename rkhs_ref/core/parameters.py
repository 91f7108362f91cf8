"""How kernels and losses declare their parameters, for all that saves, builds or varies one."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, NamedTuple, Self, TypeAlias

# Takes the words that name a value in an error, and the value; returns it in its stored form.
Check: TypeAlias = Callable[[str, object], object]


class Parameter(NamedTuple):
    # Its name in files and options, which must never change. The attribute's may.
    name: str
    attribute: str = ""
    check: Check | None = None
    # Whether it has the units of the points.
    is_length: bool = False


def parameter(
    name: str,
    check: Check | None,
    default: object = dataclasses.MISSING,
    *,
    is_length: bool = False,
) -> Any:
    """Declares a field of a dataclass, as in `sigma: float = parameter("sigma", positive, 1.0)`."""
    declared = Parameter(name, check=check, is_length=is_length)
    return dataclasses.field(default=default, metadata={"parameter": declared})


class Parametrised:
    """A kernel or a loss. One that is declared with a `name` is saved in files under it."""

    named: ClassVar[dict[str, type["Parametrised"]]] = {}
    # Not inherited, since a subclass may change the formula.
    saved_name: ClassVar[str | None] = None

    def __init_subclass__(cls, name: str | None = None) -> None:
        cls.saved_name = name
        if name is not None and cls.named.setdefault(name, cls) is not cls:
            raise TypeError(f"the name {name!r} is taken by {cls.named[name]}")

    def __post_init__(self) -> None:
        for name, attribute, check, _ in self.declared_parameters():
            if check is not None:
                value = check(f"{type(self).__name__}'s {name}", getattr(self, attribute))
                object.__setattr__(self, attribute, value)

    @classmethod
    def declared_parameters(cls) -> list[Parameter]:
        """In the constructor's order. A plain field of a user's dataclass counts, unchecked."""
        fields: list[dataclasses.Field[object]]
        fields = list(dataclasses.fields(cls)) if dataclasses.is_dataclass(cls) else []
        declared = {
            f.name: f.metadata.get("parameter", Parameter(f.name)) for f in fields if f.init
        }
        return [each._replace(attribute=attribute) for attribute, each in declared.items()]

    @classmethod
    def from_parameters(cls, values: Mapping[str, object]) -> Self:
        """Built from values by name. Those left out take their defaults."""
        attributes = {each.name: each.attribute for each in cls.declared_parameters()}
        return cls(**{attributes[name]: value for name, value in values.items()})

    def parameter_values(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.attribute) for each in self.declared_parameters()}

    def with_parameters(self, changes: Mapping[str, object]) -> Self:
        return self.from_parameters({**self.parameter_values(), **changes})
