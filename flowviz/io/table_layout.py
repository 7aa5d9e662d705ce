"""Where the events are in a CSV or TSV file, worked out from its first rows."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import IO

from flowviz.errors import FlowvizError
from flowviz.io import cells, limits
from flowviz.io.cells import MISSING, Notation, Row, is_number, is_text

HEAD_BYTES = 2**18
_ROWS_LOOKED_AT = 300
_INDEX_NAME = re.compile(r"X|\.\.\.1|#|index|id|row|no\.?|event ?(#|id|number)?", re.IGNORECASE)


class NotATableError(FlowvizError):
    def __init__(self) -> None:
        super().__init__(
            "It is not an FCS file, nor a table with a row of numbers for each event. "
            "Choose an FCS, LMD, CSV or TSV file."
        )


@dataclass(frozen=True)
class Column:
    position: int
    name: str
    label: str
    maybe_text: bool  # empty in the first rows, so it may turn out to hold notes


@dataclass(frozen=True)
class Layout:
    encoding: str
    separator: str
    notation: Notation
    skipped_lines: int  # titles and header
    width: int  # cells in a row of events
    padded_width: int  # the same with trailing empty cells
    header: list[str]
    columns: list[Column]


def find_layout(file: IO[bytes]) -> Layout:
    encoding, text = _head(file)
    separator, rows = cells.split_rows(text, _ROWS_LOOKED_AT)
    if separator == "," and _is_one_column_of_decimals(rows):
        separator, rows = ";", cells.rows_of(text, ";", _ROWS_LOOKED_AT)
    numeric, width = _numeric_columns(rows)
    limits.check_shape(0, len(numeric) - 1)  # one may be an index; the exact count is checked below
    titles, body = _split_titles(rows, numeric)
    if sum(any(is_number(_cell(row, position)) for position in numeric) for row in body) <= len(body) / 2:
        raise NotATableError
    is_prose = (separator == " " or len(numeric) < 2) and width > len(numeric)
    if not titles and (is_prose or len(body) < 2):
        raise NotATableError  # text that happens to hold numbers

    header, labels = (_aligned(titles[n].cells, width, body) if n < len(titles) else [] for n in (0, 1))
    width = max([width, *(position + 1 for position, name in enumerate(header) if name)])
    columns: list[Column] = []
    for position in range(width):
        values = [_cell(row, position) for row in body]
        title, label = (names[position] if position < len(names) else "" for names in (header, labels))
        is_empty = MISSING.issuperset(values)
        is_index = position == 0 and bool(header) and width > 1 and _is_index(title, values)
        if (position in numeric or (is_empty and title)) and not is_index:
            name, _, stain = (part.strip() for part in title.partition(" :: "))  # FlowJo's "name :: label"
            columns.append(Column(position, name or f"Channel {len(columns) + 1}", stain or label, is_empty))
    if all(column.maybe_text for column in columns):
        raise NotATableError
    limits.check_shape(0, len(columns))
    found = ((row.line, _cell(row, column.position)) for row in body for column in columns)
    notation = cells.notation_of(found, separator)
    skipped = titles[-1].line if titles else body[0].line - 1
    padded_width = max(width, *(len(row.cells) for row in body))
    limits.check(padded_width, 2**14, "columns", "Delete the unused ones.")  # a whole Excel sheet
    return Layout(encoding, separator, notation, skipped, width, padded_width, header, columns)


def _head(file: IO[bytes]) -> tuple[str, str]:
    """The file's encoding, and its first whole lines."""
    file.seek(0)
    data = file.read(HEAD_BYTES)
    is_cut = len(data) == HEAD_BYTES
    while is_cut and data[-1:] >= b"\x80":  # never end inside a character
        data = data[:-2]
    encoding = cells.encoding_of(data)
    text = data.decode(encoding, errors="replace")
    if len(re.findall("[\0-\x08\x0e-\x1f]", text.rstrip("\0"))) > 2 + len(text) / 50:  # binary
        raise NotATableError
    return encoding, text[: max(text.rfind("\n"), text.rfind("\r")) + 1] if is_cut else text


def _cell(row: Row, position: int) -> str:
    return row.cells[position] if position < len(row.cells) else ""


def _is_one_column_of_decimals(rows: list[Row]) -> bool:
    names, *numbers = [row.cells for row in rows]
    return len(names) == 1 and all(len(row) <= 2 and is_number(",".join(row)) for row in numbers)


def _numeric_columns(rows: list[Row]) -> tuple[list[int], int]:
    """The positions that mostly hold numbers, and the number of cells in use."""
    with_numbers = [row for row in rows if any(map(is_number, row.cells))]
    if not with_numbers:
        raise NotATableError
    lengths = Counter(len(row.cells) for row in reversed(with_numbers))
    usual = max(lengths, key=lambda length: lengths[length] * min(length, 50))
    typical = [row.cells for row in with_numbers if len(row.cells) == usual]
    limits.check(usual, 2**14, "columns", "Export one row an event and one column a channel.")
    kinds = [(sum(map(is_number, each)), sum(map(is_text, each))) for each in zip(*typical, strict=True)]
    numeric = [position for position, (numbers, texts) in enumerate(kinds) if numbers >= max(texts, 1)]
    if not numeric:
        raise NotATableError
    return numeric, max(position for position, kind in enumerate(kinds) if any(kind)) + 1


def _split_titles(rows: list[Row], numeric: list[int]) -> tuple[list[Row], list[Row]]:
    """The row of names, with a row of labels if there is one; and the rows of events."""
    half = len(numeric) / 2
    titles: list[Row] = []
    for at, row in enumerate(rows):
        here = [_cell(row, position) for position in numeric]
        numbers, texts = sum(map(is_number, here)), sum(map(is_text, here))
        named = here if here[0] else here[1:]
        if not titles and len(named) > 1 and named == [str(n) for n in range(len(named))]:
            titles = [row]  # the names that pandas gives unnamed columns
        elif numbers > half and (titles or not texts):
            return (titles, rows[rows.index(titles[-1]) + 1 :]) if titles else ([], rows[at:])
        elif texts and titles and not numbers and _could_have_labels(titles, row, numeric):
            titles.append(row)
        elif texts and not (titles and numbers) and numbers + texts + (len(row.cells) <= numeric[-1]) > half:
            titles = [row]
    if not titles:
        raise NotATableError
    return titles, rows[rows.index(titles[-1]) + 1 :]


def _could_have_labels(titles: list[Row], row: Row, numeric: list[int]) -> bool:
    """Whether `row` lies right under a full row of names. A "key, value" line above a header is not one."""
    is_full = all(_cell(titles[0], position) for position in numeric[1:])
    return len(titles) == 1 and row.line == titles[0].line + 1 and len(numeric) > 2 and is_full


def _aligned(names: list[str], width: int, body: list[Row]) -> list[str]:
    """A header lined up with the events. R's write.table gives its row names no heading."""
    names = [names[0].removeprefix("# "), *names[1:]]  # NumPy's savetxt
    if len(names) == width - 1:
        first = [row.cells[0] for row in body]
        if len(set(first)) == len(first) and all(cell.isdigit() or is_text(cell) for cell in first):
            return ["", *names]
    if len(names) < width:
        raise FlowvizError(
            f"Its header has {len(names)} names, but line {body[0].line} has {width} cells. Give each column "
            "a name, and do not use the comma both between cells and inside numbers."
        )
    return names


def _is_index(name: str, values: list[str]) -> bool:
    if not all(value.isdecimal() and len(value) < 19 for value in values if value):
        return False
    if name in ("", "Unnamed: 0"):
        return True
    counts_up = values in ([str(n + first) for n in range(len(values))] for first in (0, 1))
    return counts_up and _INDEX_NAME.fullmatch(name) is not None
