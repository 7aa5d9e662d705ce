"""Delimited text as spreadsheets, R and FlowJo save it: its encoding, its separator and its numbers."""

import csv
import io
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from flowviz.errors import FlowvizError

_SPREADSHEET_ERRORS = {"#N/A", "#NUM!", "#DIV/0!", "#VALUE!"}
MISSING = {"", "-", "–", ".", "NA", "N/A", "n/a", "<NA>", "NULL", "null", "NaN", "nan"} | _SPREADSHEET_ERRORS
_SEPARATORS = "\t;,| "


class Row(NamedTuple):
    line: int  # where the row ends, counting from 1
    cells: list[str]


@dataclass(frozen=True)
class Notation:
    """A way to write numbers: the decimal mark, and the marks that may group thousands."""

    decimal: str
    grouping: str = " \u00a0\u202f'’"

    def parse(self, cell: str) -> float | None:
        """The cell's number, or None if it is not one in this notation."""
        text = cell.strip().removeprefix("'").replace("−", "-")
        whole, mark, fraction = text.partition(self.decimal)
        if re.fullmatch(rf"[+-]?[1-9]\d{{0,2}}([{self.grouping}])\d{{3}}(\1\d{{3}})*", whole):
            whole = re.sub(f"[{self.grouping}]", "", whole)
        if "." in whole or "_" in text:
            return None
        try:
            return float(whole + ("." if mark else "") + fraction)
        except ValueError:
            return None


POINT = Notation(".", Notation.grouping + ",")
COMMA = Notation(",", Notation.grouping + ".")


def is_number(cell: str) -> bool:
    bare = cell.removesuffix("%")
    return cell not in MISSING and (POINT.parse(bare) is not None or COMMA.parse(bare) is not None)


def is_text(cell: str) -> bool:
    return cell not in MISSING and not is_number(cell)


def encoding_of(data: bytes) -> str:
    """Which of the encodings that Excel and R write these bytes are in."""
    from charset_normalizer import from_bytes

    possible = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10)
    # Numbers give its ranking no language to go by, and almost any bytes are valid as cp1252.
    return max((match.encoding for match in possible), key=lambda name: name != "cp1252", default="utf_8")


def split_rows(text: str, most: int) -> tuple[str, list[Row]]:
    """The separator that makes the most numbers of `text`, and its first `most` rows that are not empty."""
    separator = max(_SEPARATORS, key=lambda mark: _fit(rows_of(text, mark, most)))
    return separator, rows_of(text, separator, most)


def rows_of(text: str, separator: str, most: int) -> list[Row]:
    lines = io.StringIO(text.removeprefix("\ufeff"), newline=None)
    if separator == " ":
        reader = csv.reader((line.strip() for line in lines), delimiter=" ", skipinitialspace=True)
    else:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows: list[Row] = []
    try:
        for cells in reader:
            if any(stripped := [cell.strip() for cell in cells]):
                rows.append(Row(reader.line_num, stripped))
            if len(rows) == most:
                break
    except csv.Error:  # a cell too long to belong to a table
        return []
    return rows


def _fit(rows: list[Row]) -> tuple[bool, float]:
    """Whether the rows are split into cells at all, and the share of those cells that are numbers."""
    numeric = [cells for _, cells in rows if any(map(is_number, cells[:50]))][-30:]
    filled = [cell for cells in numeric for cell in cells[:50] if cell not in MISSING]
    if not filled:
        return False, 0.0
    # Splitting "1,5;2,5" at its commas also finds numbers, but leaves the true separator in cells.
    split = sum(len(cells) > 1 for cells in numeric) > len(numeric) / 2
    clean = sum(is_number(cell) - (";" in cell or "\t" in cell) for cell in filled)
    return split, clean / len(filled) if split else 0.0


def notation_of(cells: Iterable[tuple[int, str]], separator: str) -> Notation:
    """The notation of these (line, cell) pairs. Where "1,234" could mean two things, it is refused."""
    votes, doubtful = 0, None
    for line, cell in cells:
        point, comma = POINT.parse(cell), COMMA.parse(cell)
        votes += (point is not None) - (comma is not None)
        usual = "," if separator == ";" else "."
        if point is not None and comma is not None and {",", "."} & set(cell) - {usual}:
            doubtful = doubtful or (line, cell)
    if votes:
        return POINT if votes > 0 else COMMA
    if doubtful:
        raise FlowvizError(
            f"In {doubtful[1]!r} on line {doubtful[0]}, the mark could set off decimals or thousands. "
            "Save the table as comma-separated values with decimal points and no thousands separators."
        )
    return Notation("," if separator == ";" else ".")
