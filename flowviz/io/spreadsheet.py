"""Rows as CSV, as a workbook or for the clipboard, in which users' text stays text."""

import csv
import html
import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")  # noqa: RUF001 (Excel takes the wide forms too)
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][+-]\d\d?)?", re.ASCII)
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(r?uary|ch|il|e|y|ust|t|t?ember|ober)?"
_CONVERTED = re.compile(
    rf"\s*(true|false|(?=.*\d)[\d\s.,:/()$€£-]*((?<=[\d.])e[+-]?\d+|%|[ap]m|{_MONTH}[\d\s.,/-]*)?)\s*",
    re.IGNORECASE,
)


def csv_bytes(rows: Iterable[Iterable[object]]) -> bytes:
    """Text that a spreadsheet would run as a formula gets an apostrophe first. None and NaN are blank."""
    text = io.StringIO()
    # Quoted text stays in one cell even where the spreadsheet splits on semicolons.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel guesses another encoding


def csv_numbers(values: NDArray[np.float64]) -> bytes:
    """Rows to follow `csv_bytes`. Each number has the fewest digits that give it back exactly."""
    import polars  # late, since nothing else needs it

    text = io.BytesIO()
    frame = polars.DataFrame(values, orient="row", nan_to_null=True)
    frame.write_csv(text, include_header=False, line_terminator="\r\n")
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS):
        return f"'{value}"
    return None if isinstance(value, float) and math.isnan(value) else value


def plain_numbers(texts: Sequence[str]) -> Sequence[object]:
    """A column of `texts` as numbers if all plainly are. Names such as "007" and "1E5" stay as they are."""
    filled = set(filter(None, texts))
    if all(map(_PLAIN_NUMBER.fullmatch, filled)) and len(set(map(float, filled))) == len(filled):
        return [(int(text) if text.isdecimal() else float(text)) if text else None for text in texts]
    return texts


def excel_safe_csv(rows: Iterable[Iterable[object]]) -> bytes:
    """As `csv_bytes`, with an apostrophe also before text that Excel would turn into a number or a date."""
    return csv_bytes(
        [f"'{cell}" if isinstance(cell, str) and _CONVERTED.fullmatch(cell) else cell for cell in row]
        for row in rows
    )


def xlsx_bytes(sheets: Mapping[str, Sequence[Sequence[object]]]) -> bytes:
    """A workbook of these `sheets`, by title, each with headings first. Text is stored as text."""
    from openpyxl import Workbook  # late, since the page starts without it
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    book = Workbook()
    book.remove(book.worksheets[0])
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for r, row in enumerate(rows, start=1):
            for c, value in enumerate(row, start=1):
                cell = sheet.cell(r, c)
                if isinstance(value, str) and value:
                    cell.value = _one_line(value)
                    cell.data_type, cell.number_format = "s", "@"  # or a leading "=" makes it a formula
                elif isinstance(value, int | float):
                    cell.value = value
        for c, heading in enumerate(sheet[1], start=1):
            heading.font, heading.alignment = Font(bold=True), Alignment(wrap_text=True, vertical="top")
            longest = max((len(row[c - 1]) for row in rows[1:] if isinstance(row[c - 1], str)), default=0)  # type: ignore[arg-type]
            sheet.column_dimensions[get_column_letter(c)].width = min(max(longest + 2, 16), 100)
        sheet.freeze_panes = "B2"
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


def clipboard(rows: Sequence[Sequence[object]]) -> dict[str, str]:
    """The `rows` by media type: as tabbed text, and as HTML, from which Excel learns which cells are text."""

    def tabbed(value: object) -> str:
        # A leading quotation mark would be taken off, and could uncover a formula.
        text = str(_cell(_one_line(value))) if isinstance(value, str) else "" if value is None else str(value)
        return f"'{text}" if text.startswith('"') else text

    def marked(value: object) -> str:
        style = " style='mso-number-format:\"\\@\"'" if isinstance(value, str) else ""
        return f"<td{style}>{html.escape(tabbed(value))}</td>"

    table = "".join(f"<tr>{''.join(map(marked, row))}</tr>" for row in rows)
    return {
        "text/plain": "".join("\t".join(map(tabbed, row)) + "\n" for row in rows),
        "text/html": f'<meta charset="utf-8"><table>{table}</table>',
    }


def _one_line(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)
