"""Conditions from what is already there: file names, keywords, or a block pasted from a spreadsheet."""

import csv
import io
import re
from collections.abc import Mapping, Sequence

from flowviz.cytometry.gates.checks import MAX_TEXT
from flowviz.cytometry.sample import Sample
from flowviz.errors import FlowvizError
from flowviz.experiment.names import without_ending
from flowviz.io.cells import Row
from flowviz.io.sheet import MAX_COLUMNS, Sheet, plain_values

_FIELD = re.compile(r"(\{[^{}]*\}|\*)")
_ABOUT_THE_FORMAT = re.compile(
    r".*\$P\d+[A-Z]+|P\d+[A-Z]+|\$(?:BEGIN|END)(?:DATA|STEXT|ANALYSIS)|\$?SPILL\w*"
)


def split_name(name: str, separators: str) -> list[str]:
    """The parts of a name, without its ending, between any of the characters in `separators`."""
    stem = without_ending(name)
    return re.split(f"[{re.escape(separators)}]", stem) if separators else [stem]


def fields_in(pattern: str) -> list[str]:
    """The columns that a pattern such as "{Mouse}_*_day{Day}" fills. "*" stands for text to skip."""
    parts = _FIELD.split(pattern)
    fields = [field[1:-1].strip() for field in parts[1::2] if field != "*"]
    if not fields or not all(fields) or any(set("{}") & set(text) for text in parts[::2]):
        raise FlowvizError("Put each column's name in braces, as in {Mouse}_*_day{Day}.")
    if not all(parts[2:-1:2]):
        raise FlowvizError("Put the text that parts two fields between them, as in {Mouse}_{Day}.")
    if len({field.casefold() for field in fields}) < len(fields):
        raise FlowvizError("The pattern names a column twice.")
    return fields


def match_name(name: str, pattern: str) -> list[str]:
    """A name's text for each of `fields_in(pattern)`, or nothing if it does not fit.

    Each field ends where the text after it first occurs, whatever the letter case.
    """
    first, *rest = _FIELD.split(without_ending(pattern))
    stem, values = without_ending(name), []
    if not (found := re.match(re.escape(first), stem, re.IGNORECASE)):
        return []
    for at in range(0, len(rest), 2):
        start, following = found.end(), re.escape(rest[at + 1]) + ("$" if at == len(rest) - 2 else "")
        if not (found := re.compile(following, re.IGNORECASE).search(stem, start)):
            return []
        if rest[at] != "*":
            values.append(stem[start : found.start()])
    return values


def descriptive_keywords(sample: Sample) -> dict[str, str]:
    """The keywords that could be a condition: not those about channels or the file's layout."""
    return {
        keyword: value.strip()
        for keyword, value in sample.keywords.items()
        if max(len(keyword), len(value)) <= MAX_TEXT and not _ABOUT_THE_FORMAT.fullmatch(keyword)
    }


def pasted_block(text: str) -> list[list[str]]:
    """The cells that a spreadsheet put on the clipboard. Empty rows within it keep their places."""
    try:
        rows = list(csv.reader(io.StringIO(text.rstrip("\r\n"), newline=None), delimiter="\t")) or [[]]
    except csv.Error:
        raise FlowvizError("That is not a block of cells. Copy it from a spreadsheet.") from None
    width = max(1, *map(len, rows))
    if width >= MAX_COLUMNS:
        raise FlowvizError(f"That block has {width:,} columns. Paste fewer than {MAX_COLUMNS}.")
    return [[cell.strip() for cell in row] + [""] * (width - len(row)) for row in rows]


def as_conditions(rows: Mapping[str, Sequence[str]], columns: Sequence[str]) -> dict[str, dict[str, str]]:
    """What `set_conditions` takes, with numbers written as a loaded sheet's are.

    Args:
        rows: The cells of each sample, by its id.
        columns: The column of each cell. Cells without a column's name are left out.
    """
    sheet = Sheet([Row(line, list(cells)) for line, cells in enumerate(rows.values(), 1)])
    conditions: dict[str, dict[str, str]] = {key: {} for key in rows}
    for at, column in enumerate(columns):
        cells = [(line, each[at] if at < len(each) else "") for line, each in sheet.rows]
        for key, value in zip(rows, plain_values(cells, sheet) if column else (), strict=False):
            conditions[key][column] = value
    return conditions
