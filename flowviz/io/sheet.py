"""A small table of text, such as a sample sheet, from CSV, an Excel workbook or a DataFrame."""

import datetime
import io
import math
import os
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from flowviz.errors import FlowvizError
from flowviz.io import cells, limits
from flowviz.io.cells import COMMA, MISSING, POINT, Row

if TYPE_CHECKING:
    from pandas import DataFrame

MAX_SHEET_BYTES = 4 * 2**20
MAX_ROWS, MAX_COLUMNS, MAX_CELLS = 25_000, 200, 500_000
_ADVICE = "Keep only the table of samples or channels."
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_BLANK = MISSING - {"-", "–"}  # among words, a dash is the opposite of "+"


@dataclass(frozen=True)
class Sheet:
    rows: list[Row]  # without the empty ones
    separator: str = ""  # empty where the cells came apart already
    tab: str = ""  # its name in a workbook


def content_of(source: "str | os.PathLike[str] | bytes | DataFrame") -> "bytes | DataFrame":
    """The bytes at a path. Bytes and DataFrames are passed through."""
    if not isinstance(source, str | os.PathLike):
        return source
    try:
        with Path(source).open("rb") as file:
            return file.read(MAX_SHEET_BYTES + 1)
    except OSError as error:
        raise FlowvizError(f"{Path(source).name} cannot be read: {error.strerror}.") from None


def readings(content: "bytes | DataFrame") -> list[Sheet]:
    """Each way to read it: a workbook's tabs, or text under each separator. Its keys tell which is right."""
    if hasattr(content, "itertuples"):
        return [_of_frame(content)]
    if not isinstance(content, bytes):
        raise FlowvizError(f"A sheet is a CSV or Excel file or a DataFrame, not {type(content).__name__}.")
    if len(content) > MAX_SHEET_BYTES:
        raise FlowvizError(f"A sheet may have at most {MAX_SHEET_BYTES >> 20} MiB. {_ADVICE}")
    if content.startswith(_OLD_EXCEL):
        raise FlowvizError("This is an old .xls workbook, or one with a password. Save it as .xlsx or CSV.")
    if content.startswith(b"PK\x03\x04"):
        return _of_workbook(content)
    text = content.decode(cells.encoding_of(content), errors="replace").rstrip("\0\x1a")
    if "\0" in text:
        raise FlowvizError("This is not a sheet. Choose a CSV or Excel (.xlsx) file.")
    sheets = [Sheet(cells.rows_of(text, mark, MAX_ROWS + 1), mark) for mark in "\t;|, "]
    limits.check(max(len(sheet.rows) for sheet in sheets), MAX_ROWS, "rows or more", _ADVICE)
    return sheets


def plain_values(column: Sequence[tuple[int, str]], sheet: Sheet) -> list[str]:
    """A column's (line, cell) pairs as clean text: "NA" is empty, and "5,0" and "5.0" are both "5"."""
    column = [(line, _composed(cell)) for line, cell in column]
    filled = [(line, cell) for line, cell in column if cell not in MISSING]
    numbers = [(line, cell) for line, cell in filled if _values_of(cell)]
    if not numbers or 2 * len(numbers) < len(filled):
        return ["" if cell in _BLANK else cell for _, cell in column]
    notation = POINT
    if any(len(_values_of(cell)) > 1 and (sheet.separator or "," in cell) for _, cell in numbers):
        try:
            notation = cells.notation_of(numbers, sheet.separator)
        except FlowvizError:  # the other columns may show what the mark means
            everything = ((row.line, cell) for row in sheet.rows for cell in row.cells)
            notation = cells.notation_of(everything, sheet.separator)

    def plain(cell: str) -> str:
        values = _values_of(cell)
        if not values or (
            cell.isascii() and cell.isalnum()
        ):  # identifiers, such as "007" and "2E10", stay as they are
            return "" if cell in MISSING else cell
        stored_as_number = not sheet.separator and "," not in cell
        meant = values.pop() if len(values) == 1 else (POINT if stored_as_number else notation).parse(cell)
        return f"{meant:.15g}"

    return [plain(cell) for _, cell in column]


def _composed(cell: str) -> str:
    """Accents joined to their letters, so that equal words make one group, and full-width numbers plain."""
    plain = unicodedata.normalize("NFKC", cell)
    is_wide = any(unicodedata.east_asian_width(character) == "F" for character in cell)
    return plain if is_wide and _values_of(plain) else unicodedata.normalize("NFC", cell)


def _values_of(cell: str) -> set[float]:
    """The numbers that a cell could mean: two for "1,234"."""
    return {n for n in (POINT.parse(cell), COMMA.parse(cell)) if n is not None and math.isfinite(n)}


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(value).strip()


def _rows(table: Sequence[list[str]]) -> list[Row]:
    return [Row(line, texts) for line, texts in enumerate(table, 1) if any(texts)]


def _of_frame(frame: Any) -> Sheet:
    limits.check(frame.size, MAX_CELLS, "cells", _ADVICE)
    if any(frame.index.names) or frame.index.dtype.kind != "i":  # the index may be the key
        frame = frame.reset_index(allow_duplicates=True, names=[name or "" for name in frame.index.names])
    # Through text, so that 0.1 in single precision is not given more digits than it has.
    values = frame.astype(str).astype(object).where(frame.notna(), None).itertuples(index=False)
    return Sheet(_rows([[_text(value) for value in row] for row in (frame.columns, *values)]))


def _of_workbook(content: bytes) -> list[Sheet]:
    import openpyxl

    try:
        _check_workbook(content)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            workbook = openpyxl.load_workbook(io.BytesIO(content), data_only=True, keep_links=False)
    except FlowvizError:
        raise
    except Exception:  # openpyxl passes on whatever its parsers raise
        raise FlowvizError(
            "This is not an Excel workbook, or it is damaged. Save it as .xlsx or CSV."
        ) from None
    tabs = [tab for tab in workbook.worksheets if tab.sheet_state == "visible"]
    sizes = [(min(tab.max_row, MAX_ROWS + 1), min(tab.max_column, MAX_COLUMNS + 1)) for tab in tabs]
    limits.check(sum(rows * columns for rows, columns in sizes), MAX_CELLS, "cells", _ADVICE)
    return [_of_tab(tab, *size) for tab, size in zip(tabs, sizes, strict=True)]


def _check_workbook(content: bytes) -> None:
    """openpyxl makes an object of every cell, also within merged ones, so their number is checked first."""
    from openpyxl.worksheet.cell_range import CellRange

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = archive.infolist()
        limits.check(sum(part.file_size for part in parts), 4 * MAX_SHEET_BYTES, "bytes unpacked", _ADVICE)
        found = (re.findall(rb'mergeCell\s+ref="([A-Z0-9:]+)"', archive.read(part)) for part in parts)
        merged = [CellRange(each.decode()).size for ranges in found for each in ranges]
    limits.check(sum(size["rows"] * size["columns"] for size in merged), MAX_CELLS, "merged cells", _ADVICE)


def _of_tab(tab: Any, n_rows: int, n_columns: int) -> Sheet:
    table = [list(map(_shown, row)) for row in tab.iter_rows(max_row=n_rows, max_col=n_columns)]
    for merged in tab.merged_cells.ranges:  # a value that spans rows belongs to each of them
        if merged.min_col <= n_columns:
            for row in table[merged.min_row : merged.max_row]:
                row[merged.min_col - 1] = table[merged.min_row - 1][merged.min_col - 1]
    rows = _rows(table)
    limits.check(rows[-1].line if rows else 0, MAX_ROWS, "rows or more", _ADVICE)
    return Sheet(rows, tab=tab.title)


def _shown(cell: Any) -> str:
    if isinstance(cell.value, int | float) and cell.number_format.endswith("%"):
        return f"{100 * cell.value:.12g}%"
    return _text(cell.value)
