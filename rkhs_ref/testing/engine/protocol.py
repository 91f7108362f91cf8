"""The requests and answers of docs/other-languages.md. Nothing in an answer is evaluated."""

import json
import math
from typing import Any

import numpy as np

from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.inputs import shown
from rkhs_ref.core.parameters import Parametrised
from rkhs_ref.formats import exact_json
from rkhs_ref.testing.engine.calling import ProgramError


class ReportedError(Exception):
    """The program answered with an error of its own, which counts as an exception."""


def request_line(number: int, operation: str, fields: dict[str, Any]) -> bytes:
    request = {"id": number, "op": operation, **fields}
    return json.dumps(request, separators=(",", ":"), default=_plain).encode()


def read_answer(data: bytes, number: int) -> dict[str, Any]:
    """The object that answers request `number`."""
    if b"\n" in data.strip():
        raise ProgramError(
            f"it printed more than one line: {_start(data)}. Anything but answers belongs on stderr"
        )
    try:
        answer = exact_json.parse(data.decode(errors="replace"), lambda value: value)
    except InputError as error:
        raise ProgramError(
            f"it printed {_start(data)}, but {error}. Write null for a number that is not finite"
            if b"nan" in data.lower() or b"inf" in data.lower()
            else f"it printed {_start(data)}, but {error}"
        ) from None
    if not isinstance(answer, dict) or type(answer.get("id")) is not int or answer["id"] != number:
        raise ProgramError(
            f'it printed {_start(data)}, but must print an object with "id":{number}'
        )
    if answer.get("error") is not None:
        raise ReportedError(
            answer["error"] if isinstance(answer["error"], str) else shown(answer["error"])
        )
    return answer


def numbers(answer: dict[str, Any], key: str, axes: int = 2) -> FloatArray:
    """A number, or equally long lists nested at most `axes` deep. null stands for NaN."""
    if key not in answer:
        raise ProgramError(f'its answer has the keys {shown(list(answer))}, but lacks "{key}"')
    value = answer[key]
    level = value if isinstance(value, list) else [value]
    for _ in range(axes - 1):
        if level and all(type(row) is list for row in level):
            if len(set(map(len, level))) > 1:
                raise ProgramError(f'the rows of its "{key}" differ in length')
            level = [entry for row in level for entry in row]
    if not set(map(type, level)) <= {float, int, type(None)}:
        raise ProgramError(f'its "{key}" holds {shown(level)}, but must hold only numbers')
    try:
        return np.array(value, dtype=np.float64)
    except OverflowError:
        raise ProgramError(f'its "{key}" holds a whole number past the largest float') from None


def _start(data: bytes) -> str:
    text = data.strip()[:81].decode(errors="replace")
    return repr(text if len(text) <= 80 else f"{text[:80]}…")


def _plain(value: Any) -> Any:
    """An array becomes lists, and a kernel or a loss its type and its parameters."""
    if isinstance(value, np.ndarray):
        return (value.astype(np.float64) if value.dtype.kind in "biuf" else value).tolist()
    if not isinstance(value, Parametrised):
        return value.item() if isinstance(value, np.generic) else repr(value)
    fields = value.parameter_values()
    # JSON has no infinity, which Matérn's ν can be.
    finite = {name: None if item == math.inf else item for name, item in fields.items()}
    return {"type": value.saved_name or type(value).__name__, **finite}
