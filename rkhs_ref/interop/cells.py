"""The cells of a delimited text file, and the numbers written in them."""

import csv
import re
import statistics
from collections.abc import Sequence
from typing import NamedTuple

from rkhs_ref.errors import InputError
from rkhs_ref.inputs import shown
from rkhs_ref.interop.files import FilePath, read_text

_DECIMAL = re.compile(
    r"[-+−]?(\d{1,999}([.,]\d{0,999})?|[.,]\d{1,999})([eE][-+−]?\d{1,3})?", re.ASCII
)
_FRACTION = re.compile(r"[-+−]?\d{1,999}/[1-9]\d{0,999}", re.ASCII)
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}")
# The dialect comes from the last lines, which hold neither a title nor most of a large file.
_SAMPLE_LINES = 30
_SAMPLE_CHARACTERS = 20_000


class Row(NamedTuple):
    line: int
    cells: list[str]


class Sheet(NamedTuple):
    """A file's rows, without empty rows and without empty cells at the end of a row."""

    path: FilePath
    delimiter: str
    rows: list[Row]

    @property
    def width(self) -> int:
        """How many cells most rows have."""
        return statistics.mode(len(row.cells) for row in reversed(self.rows))

    def numbers(
        self, rows: Sequence[Row], columns: dict[int, str], *, fractions: bool = False
    ) -> list[list[str]]:
        """These cells as Python writes numbers. `columns` maps a position to its name in errors."""
        first: dict[str, str] = {}
        unclear = True
        table = []
        for line, cells in rows:
            chosen = [cells[index] if index < len(cells) else "" for index in columns]
            for name, cell in zip(columns.values(), chosen, strict=True):
                if not (_DECIMAL.fullmatch(cell) or (fractions and _FRACTION.fullmatch(cell))):
                    found = f"is {shown(cell)}" if cell else "is empty"
                    raise InputError(
                        f"{self.path}, row {line}, column {name} {found}, "
                        "but must be a finite number"
                    )
                mark = "," if "," in cell else "." if "." in cell else ""
                if mark not in first:
                    first[mark] = f"row {line}, column {name} is {cell!r}"
                if unclear and mark == "," and not _THOUSANDS.fullmatch(cell):
                    unclear = False
            table.append([cell.replace(",", ".").replace("−", "-") for cell in chosen])
        if "," in first and "." in first:
            raise InputError(
                f"{self.path} mixes commas and points in its numbers: {first[',']} and "
                f"{first['.']}. Use one decimal mark and no thousands separator"
            )
        if "," in first and unclear and self.delimiter != ";":
            raise InputError(
                f"{self.path}, {first[',']}, where the comma may mark decimals or thousands. Use a "
                "decimal point and no thousands separator"
            )
        return table


def is_number(cell: str) -> bool:
    return bool(_DECIMAL.fullmatch(cell) or _FRACTION.fullmatch(cell))


def read_sheet(path: FilePath) -> Sheet:
    # Importing CleverCSV takes a fifth of a second, which only readers of text should pay.
    from clevercsv import Detector

    lines = read_text(path).split("\n")
    if any("\0" in line for line in lines):
        raise InputError(f"{path} holds zero bytes, so it is not UTF-8 text; save it as UTF-8")
    filled = [line.strip()[:_SAMPLE_CHARACTERS] for line in lines if line.strip()]
    if not filled:
        raise InputError(f"{path} is empty")
    count = min(_SAMPLE_LINES, max(2, _SAMPLE_CHARACTERS // len(filled[-1])))
    dialect = Detector().detect("\n".join(filled[-count:]), delimiters=[",", ";", "\t", " ", "|"])
    delimiter = (dialect and dialect.delimiter) or ","
    reader = csv.reader((line + "\n" for line in lines), delimiter=delimiter, skipinitialspace=True)
    rows = []
    try:
        for record in reader:
            cells = [cell.strip() for cell in record]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                rows.append(Row(reader.line_num, cells))
    except csv.Error as error:
        raise InputError(f"{path}, row {reader.line_num} cannot be split: {error}") from None
    if not rows:
        raise InputError(f"{path} is empty")
    return Sheet(path, delimiter, rows)
