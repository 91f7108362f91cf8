"""`check_kernel` for one of scikit-learn's kernels, against the formula that it documents."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from rkhs_ref.conventions.sklearn_kernels import kernel_from_sklearn, pairwise_name
from rkhs_ref.core import inputs
from rkhs_ref.core.arithmetic.arrays import FloatArray
from rkhs_ref.core.errors import InputError
from rkhs_ref.testing.engine.options import MAX_DIMENSION, whole_numbers
from rkhs_ref.testing.engine.report import Report
from rkhs_ref.testing.kernels.check import check_kernel


def check_sklearn_kernel(
    kernel: Any,
    dims: Sequence[int] | None = None,
    *,
    parameters: Mapping[str, float] | None = None,
    **options: Any,
) -> Report:
    """Check a Gaussian-process kernel, or a pairwise function or its name with its `parameters`.

    `dims` defaults to the number of per-feature scales, if there are any. `options` go to
    `check_kernel`. A kernel with no PSD counterpart is checked with no reference.
    """
    given: dict[str, Any] = dict(parameters or {})
    if (name := pairwise_name(kernel)) is not None:
        fn, found = _pairwise(name, given)
    else:
        fn, found = kernel, _gaussian_process(kernel, given)
    dims = whole_numbers("dims", _usual_dims(kernel) if dims is None else dims, MAX_DIMENSION)
    convert = partial(kernel_from_sklearn, kernel, white_noise=False, **given)

    def by_dimension(X: FloatArray, Y: FloatArray) -> FloatArray:
        return convert(dimension=X.shape[1])(X, Y)

    try:
        references = {convert(dimension=dimension) for dimension in dims}
    except InputError as error:
        report = check_kernel(fn, dims, **(found | options))
        return replace(report, notes=(*report.notes, f"there is no reference: {error}"))
    found["reference"] = references.pop() if len(references) == 1 else by_dimension
    return check_kernel(fn, dims, **(found | options))


def _pairwise(name: str, parameters: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    from sklearn.metrics.pairwise import KERNEL_PARAMS, kernel_metrics

    if name not in KERNEL_PARAMS:
        names = ", ".join(KERNEL_PARAMS)
        raise InputError(f"kernel is {inputs.shown(name)}, but must be one of {names}")
    _require_known(parameters, name, sorted(KERNEL_PARAMS[name]))
    for key, value in parameters.items():
        if value is not None:
            inputs.real(key, value)
    fn = partial(kernel_metrics()[name], **parameters)
    return fn, {"gram": fn, "domain": "non-negative" if name.endswith("chi2") else "real"}


def _gaussian_process(kernel: Any, parameters: dict[str, Any]) -> dict[str, Any]:
    from sklearn.gaussian_process.kernels import Kernel, WhiteKernel

    inputs.instance("kernel", kernel, Kernel, "scikit-learn's RBF(1.0), or a name such as 'rbf'")
    _require_known(parameters, kernel, [])
    noisy = any(isinstance(part, WhiteKernel) for part in [kernel, *kernel.get_params().values()])
    return {"gram": kernel, "diag": kernel.diag, "white_noise": noisy}


def _usual_dims(kernel: Any) -> list[int]:
    sizes = {each.n_elements for each in getattr(kernel, "hyperparameters", [])}
    return sorted(sizes - {1}) or [1, 2, 3, 5]


def _require_known(parameters: dict[str, Any], kernel: object, known: list[str]) -> None:
    if unknown := [key for key in parameters if key not in known]:
        raise InputError(f"parameters has {unknown[0]!r}, but {kernel!r} takes only {known}")
