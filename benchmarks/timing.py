"""Timing a job, and printing Markdown tables."""

from collections.abc import Iterable


def table(header: str, rows: Iterable[list[str]]) -> None:
    print(f"\n| {header} |\n|{'---|' * (header.count('|') + 1)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
