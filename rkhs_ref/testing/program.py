"""An outside program as the functions that the checks take."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Self, TypeVar

import numpy as np

from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.errors import InputError
from rkhs_ref.core.kernels.base import Kernel
from rkhs_ref.testing.engine.calling import NoAnswerError, ProgramError
from rkhs_ref.testing.engine.process import LineProcess, arguments_of
from rkhs_ref.testing.engine.protocol import numbers, read_answer, request_line
from rkhs_ref.testing.posteriors.case import KEYS
from rkhs_ref.testing.posteriors.problem import PosteriorProblem
from rkhs_ref.testing.solvers.answers import AnyProblem, query_points

T = TypeVar("T")

DEFAULT_TIMEOUT = 10.0
# Room for any float64 that is written out without an exponent, and for an error's text.
_BYTES_A_NUMBER = 400
_SPARE_BYTES = 1 << 16
_SHOWN_REQUEST = 300


class Program:
    """Runs `command` with no shell, until it is closed. `timeout` is in seconds for each answer."""

    def __init__(self, command: str | Sequence[str], timeout: float = DEFAULT_TIMEOUT) -> None:
        self.arguments, self._requests = arguments_of(command), 0
        # A kernel with several outputs may print that many times more along each side.
        self.outputs = 1
        self._start = partial(LineProcess, self.arguments, inputs.positive("timeout", timeout))
        self._process = self._start()

    def kernel(self, X: FloatArray, Y: FloatArray, /, **values: object) -> FloatArray:
        return self._array("kernel", {"X": X, "Y": Y}, values, len(X) * len(Y))

    def gram(self, X: FloatArray, /, **values: object) -> FloatArray:
        return self._array("gram", {"X": X}, values, len(X) ** 2)

    def diag(self, X: FloatArray, /, **values: object) -> FloatArray:
        return self._array("diag", {"X": X}, values, len(X))

    def grad(self, X: FloatArray, Y: FloatArray, /, **values: object) -> FloatArray:
        return self._array("grad", {"X": X, "Y": Y}, values, X.size * len(Y))

    def mixed(self, X: FloatArray, Y: FloatArray, /, **values: object) -> FloatArray:
        return self._array("mixed", {"X": X, "Y": Y}, values, X.size * Y.size)

    def spectral_density(self, W: FloatArray, /, **values: object) -> FloatArray:
        return self._array("spectral_density", {"W": W}, values, len(W))

    def make(self, /, **values: object) -> Callable[[FloatArray, FloatArray], FloatArray]:
        return partial(self.kernel, **values)

    def parameter_grad(
        self, X: FloatArray, Y: FloatArray, /, **values: object
    ) -> dict[str, FloatArray]:
        fields = {"parameters": values, "X": X, "Y": Y}
        return self.ask("parameter_grad", fields, X.size * len(Y) * len(values), _by_parameter)

    def batch(self, X: FloatArray, Y: FloatArray, /, **arrays: FloatArray) -> FloatArray:
        return self._array(
            "batch", {"X": X, "Y": Y}, arrays, max(map(len, arrays.values())) * len(X) * len(Y)
        )

    def batch_diag(self, X: FloatArray, /, **arrays: FloatArray) -> FloatArray:
        return self._array("batch_diag", {"X": X}, arrays, max(map(len, arrays.values())) * len(X))

    def fit(self, problem: AnyProblem) -> Any:
        Z = query_points(problem)

        def read(answer: dict[str, Any]) -> Any:
            if (reason := answer.get("declined")) not in (None, False):
                raise NotImplementedError(reason if isinstance(reason, str) else "")
            if "predictions" in answer:
                predictions = numbers(answer, "predictions")
                # The kit asks for predictions at Z and nowhere else.
                return lambda _: predictions
            coef = numbers(answer, "coef")
            return (
                (np.atleast_1d(coef), numbers(answer, "intercept"))
                if "intercept" in answer
                else coef
            )

        names = ("lam", "intercept", "loss", "kernel", "X", "y", "weights")
        fields = {name: getattr(problem, name) for name in names}
        size = 2 * len(Z) * problem.y[0].size
        return self.ask("fit", fields | {"K": problem.kernel(problem.X), "Z": Z}, size, read)

    def posterior(self, problem: PosteriorProblem) -> dict[str, Any]:
        """The first request shows which quantities the program has; each later one wants one."""

        def request(want: Sequence[str], Z: FloatArray, draws: int, read: Callable[..., T]) -> T:
            fields = {"want": want, **vars(problem), "Z": Z, "draws": draws}
            return self.ask("posterior", fields, len(Z) * (len(Z) + draws + 2), read)

        def at(key: str, Z: FloatArray, draws: int = 0) -> FloatArray:
            return request([key], Z, draws, lambda answer: numbers(answer, key))

        def offered(answer: dict[str, Any]) -> dict[str, Any]:
            found: dict[str, Any] = {key: partial(at, key) for key in KEYS if key in answer}
            if not found:
                raise ProgramError(f"its answer has none of the keys {', '.join(KEYS)}")
            if "log_likelihood" in found:
                found["log_likelihood"] = numbers(answer, "log_likelihood")
            if "gradient" in found:
                found["gradient"] = _by_parameter(answer)
            return found

        return request(KEYS, problem.X[:1], 1, offered)

    def mmd(self, kernel: Kernel, X: FloatArray, Y: FloatArray, unbiased: bool = False) -> Any:
        fields = {"unbiased": unbiased, "kernel": kernel, "X": X, "Y": Y}
        return self.ask("mmd", fields, 1, lambda answer: numbers(answer, "mmd"))

    def unbiased_mmd(self, kernel: Kernel, X: FloatArray, Y: FloatArray) -> Any:
        return self.mmd(kernel, X, Y, unbiased=True)

    def close(self) -> None:
        self._process.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def ask(
        self, operation: str, fields: dict[str, Any], size: int, read: Callable[[dict[str, Any]], T]
    ) -> T:
        """What `read` makes of the answer to one request. The answer has at most `size` numbers."""
        self._requests += 1
        request = request_line(self._requests, operation, fields)
        try:
            data = self._process.exchange(request, size * _BYTES_A_NUMBER + _SPARE_BYTES)
            return read(read_answer(data, self._requests))
        except ProgramError as error:
            if isinstance(error, NoAnswerError) and operation == "fit" and self._requests > 1:
                # It has answered before, so its solver has stalled, which a check reports.
                self.close()
                self._process = self._start()
                raise
            shapes = [
                f"{name} of shape {np.shape(fields[name])}" for name in "XYW" if name in fields
            ]
            shown = request[:_SHOWN_REQUEST].decode() + ("…" if request[_SHOWN_REQUEST:] else "")
            lines = [
                f"the program {self.arguments[0]!r} failed: {error}.",
                f"request  {shown} ({', '.join(shapes)})",
            ]
            if stderr := self._process.stderr():
                lines.append(f"stderr   {stderr!r}")
            self.close()
            raise ProgramError("\n  ".join(lines)) from None

    def _array(
        self, operation: str, points: dict[str, FloatArray], values: Mapping[str, object], size: int
    ) -> FloatArray:
        if any(np.ndim(table) != 2 for table in points.values()):
            raise InputError("a program takes matrices, with one point a row")
        fields = {"parameters": values, **points} if values else points
        return self.ask(
            operation, fields, size * self.outputs**2, partial(numbers, key="K", axes=4)
        )


def _by_parameter(answer: dict[str, Any]) -> dict[str, FloatArray]:
    if not isinstance(gradient := answer.get("gradient"), dict):
        raise ProgramError('its "gradient" must be an object, with a key a parameter')
    return {name: numbers(gradient, name, axes=3) for name in gradient}
