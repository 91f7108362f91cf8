"""A progress bar, shown only on a terminal and only once work has lasted a while."""

from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")

_DELAY_SECONDS = 2.0


def with_progress(items: Iterable[T], label: str, total: int | None = None) -> Iterable[T]:
    """`items`, counted on standard error."""
    return tqdm(items, label, total, leave=False, delay=_DELAY_SECONDS, disable=None)
