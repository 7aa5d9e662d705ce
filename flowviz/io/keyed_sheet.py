"""Finds a sheet's key column and header from the things that its rows name, such as samples."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from flowviz.cytometry.compensation import quoted
from flowviz.errors import FlowvizError
from flowviz.io import limits
from flowviz.io.cells import Row, is_number
from flowviz.io.sheet import MAX_COLUMNS, Sheet, plain_values


@dataclass(frozen=True)
class Keys:
    """What the rows of a sheet may name."""

    noun: str  # "sample"
    names: Mapping[str, str]  # for messages, by id
    find: Callable[[str], Sequence[str]]  # the ids that a cell fits
    heading: re.Pattern[str]  # what the key column is usually called
    advice: str  # for a cell that fits several


@dataclass(frozen=True)
class KeyedTable:
    columns: list[str]  # without the key's
    values: dict[str, dict[str, str]]  # by id, then by column
    unmatched: list[tuple[int, str]]  # the line and key of each row that names nothing


@dataclass(frozen=True)
class _KeyColumn:
    sheet: Sheet
    position: int
    found: dict[int, Sequence[str]]  # ids, by the row's place in the sheet
    usual_heading: int | None  # the place of a row above them that calls this column as keys are called

    @property
    def merit(self) -> tuple[int, ...]:
        """A heading comes first, since a column of replicates also fits files called 1.fcs and 2.fcs."""
        named = {ids[0] for ids in self.found.values() if len(ids) == 1}
        split = sum(len(row.cells) > 1 for row in self.sheet.rows)
        return self.usual_heading is not None, len(named), split


def keyed_table(sheets: Sequence[Sheet], keys: Keys) -> KeyedTable:
    """The table in whichever of `sheets` names the most of `keys`. One that is ambiguous is refused."""
    key = _key_column(sheets, keys)
    at = _header_place(key, keys)
    header = key.sheet.rows[at]
    body = {
        place: row
        for place, row in enumerate(key.sheet.rows)
        if place > at and row.cells != header.cells  # tables pasted under one another
    }
    matched = {place: row for place, row in body.items() if place in key.found}
    columns = {
        title: plain_values([(row.line, _cell(row, position)) for row in matched.values()], key.sheet)
        for position, title in _titles(header, list(matched.values()), key).items()
    }
    values: dict[str, dict[str, str]] = {}
    lines: dict[str, int] = {}
    for index, (place, row) in enumerate(matched.items()):
        first, *others = key.found[place]
        if others:
            raise FlowvizError(
                f"{quoted([_cell(row, key.position)])} on line {row.line} fits several {keys.noun}s: "
                f"{quoted([keys.names[each] for each in key.found[place]])}. {keys.advice}"
            )
        own = {title: column[index] for title, column in columns.items()}
        if values.setdefault(first, own) != own:
            raise FlowvizError(
                f"Lines {lines[first]} and {row.line} give different values for "
                f"{quoted([keys.names[first]])}. Keep one of them."
            )
        lines[first] = row.line
    unmatched = [(row.line, _cell(row, key.position)) for place, row in body.items() if place not in matched]
    return KeyedTable(list(columns), values, unmatched)


def _cell(row: Row, position: int) -> str:
    return row.cells[position] if position < len(row.cells) else ""


def _key_column(sheets: Sequence[Sheet], keys: Keys) -> _KeyColumn:
    candidates = [column for sheet in sheets for column in _columns_with_keys(sheet, keys)]
    if not candidates:
        raise FlowvizError(
            f"No row of the sheet names a {keys.noun} of this experiment. "
            f"One column must hold names such as {quoted(list(keys.names.values())[:2])}, "
            "and another their values."
        )
    best = max(candidates, key=lambda column: column.merit)
    for other in candidates:
        if other.sheet.tab != best.sheet.tab and other.merit[:2] == best.merit[:2]:
            raise FlowvizError(
                f"The tabs {quoted([best.sheet.tab, other.sheet.tab])} both list the {keys.noun}s. "
                "Hide one of them, or save the other as CSV."
            )
        if other.sheet is best.sheet and other.merit == best.merit and other.found != best.found:
            raise FlowvizError(
                f"Columns {best.position + 1} and {other.position + 1} both name {keys.noun}s, but not the "
                f"same ones. Give only the one that tells the rows apart the heading “{keys.noun}”."
            )
    return best


def _columns_with_keys(sheet: Sheet, keys: Keys) -> list[_KeyColumn]:
    found: dict[int, dict[int, Sequence[str]]] = {}
    headings: dict[int, int] = {}
    for place, row in enumerate(sheet.rows):
        for position, cell in enumerate(row.cells[:MAX_COLUMNS]):
            if position not in found and keys.heading.fullmatch(cell) and sum(map(bool, row.cells)) > 1:
                headings[position] = place
            elif cell and len(row.cells) > 1 and (ids := keys.find(cell)):
                found.setdefault(position, {})[place] = ids
    return [_KeyColumn(sheet, position, rows, headings.get(position)) for position, rows in found.items()]


def _header_place(key: _KeyColumn, keys: Keys) -> int:
    """Above the first row that matches there may be titles, the header, and rows that match nothing."""
    if key.usual_heading is not None:
        return key.usual_heading
    matched = [key.sheet.rows[place] for place in key.found]
    seen = {(position, cell) for row in matched for position, cell in enumerate(row.cells) if cell}
    used = {position for position, _ in seen} - {key.position}
    patterns = {re.sub(r"\d+", "0", _cell(row, key.position)) for row in matched}

    def could_be_header(row: Row) -> bool:
        is_data = any(is_number(cell) or (position, cell) in seen for position, cell in enumerate(row.cells))
        is_data |= re.sub(r"\d+", "0", _cell(row, key.position)) in patterns
        is_title = sum(map(bool, row.cells)) == 1 and bool(row.cells[0])
        return not (is_data or is_title) and 2 * sum(bool(_cell(row, each)) for each in used) > len(used)

    places = [place for place in range(min(key.found)) if could_be_header(key.sheet.rows[place])]
    widths = {
        place: sum(bool(_cell(key.sheet.rows[place], each)) for each in {*used, key.position})
        for place in places
    }
    widest = max(widths.values(), default=0)
    places = [place for place in places if widths[place] == widest]
    if len(places) == 1:
        return places[0]
    problem = "It is unclear which line is the header" if places else "The sheet has no header"
    raise FlowvizError(
        f"{problem}. Put a row of column names above line {matched[0].line}, "
        f"with “{keys.noun}” over column {key.position + 1}."
    )


def _titles(header: Row, rows: Sequence[Row], key: _KeyColumn) -> dict[int, str]:
    """Each column's name, by position. The key and a column of row numbers are left out."""
    titles = [" ".join(cell.split()) for cell in header.cells]
    for row in rows:
        if any(row.cells[len(titles) :]):
            raise FlowvizError(
                f"Line {row.line} has more cells than the header on line {header.line}. Give each column "
                "a name, and do not use the comma both between cells and inside numbers."
            )
    named = {}
    for position, title in enumerate(titles):
        filled = [cell for row in rows if (cell := _cell(row, position))]
        numbers_rows = position == 0 and title in ("", "Unnamed: 0") and all(map(str.isdecimal, filled))
        if position != key.position and not numbers_rows and (title or filled):
            named[position] = title or f"Column {position + 1}"
    limits.check(len(named), MAX_COLUMNS - 1, "columns", "Delete the unused ones.")
    folded = [title.casefold() for title in named.values()]
    if repeated := [title for title in named.values() if folded.count(title.casefold()) > 1]:
        raise FlowvizError(
            f"Two columns on line {header.line} are called {quoted(repeated[:1])}. Rename one."
        )
    if not named:
        raise FlowvizError("The sheet has only a column of names. Add a column of values beside it.")
    return named
