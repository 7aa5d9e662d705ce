"""Tells tables of events from the sample sheets, marker lists and matrices that lie beside them."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from flowviz.errors import FlowvizError
from flowviz.experiment.arrivals import Arrival
from flowviz.io import cells
from flowviz.io.table_layout import HEAD_BYTES, NotATableError, find_layout

LONGEST_SHEET = 2_000  # rows; the largest plates have 1,536 wells
FEW_EVENTS = 100
TABLE_ENDINGS = (".csv", ".tsv", ".txt")


def tables_of_events(files: Sequence[Arrival]) -> set[Arrival]:
    """Those of the files that arrived together that are tables of events. A broken one is among them."""
    tables = {each for each in files if not each.is_sample and _holds_numbers(each) and not _is_sheet(each)}
    likely = [each for each in files if each.is_sample or each in tables]
    few = max(FEW_EVENTS, 2 * len(likely))
    return {each for each in tables if not (0 < _length(each) <= few and _stands_apart(each, likely))}


def is_long_table(file: Arrival) -> bool:
    """Whether it has too many rows of numbers to be anything but events."""
    return _holds_numbers(file) and _length(file) > LONGEST_SHEET


def _holds_numbers(file: Arrival) -> bool:
    if file.path is None or not (file.loose or file.suffix in TABLE_ENDINGS):
        return False
    try:
        with file.path.open("rb") as content:
            find_layout(content)
    except FlowvizError as refusal:
        return file.suffix in TABLE_ENDINGS and not isinstance(refusal, NotATableError)
    return file.suffix in TABLE_ENDINGS or _length(file) > 0


def _length(table: Arrival) -> int:
    """Its number of events, or 0 if it cannot be read."""
    with suppress(FlowvizError):
        return table.sample.n_events
    return 0


def _is_sheet(table: Arrival) -> bool:
    """Whether it is a sheet or a matrix, going by the table alone."""
    if not (n_rows := _length(table)):
        return _names_its_rows(table)
    if n_rows <= len(table.sample.channels):
        return True
    return n_rows <= LONGEST_SHEET and _names_its_rows(table) and not (table.loose and _is_measured(table))


def _names_its_rows(table: Arrival) -> bool:
    """Whether a table is short, with a column of text that tells most rows apart: files, wells or dyes."""
    head = table.content(HEAD_BYTES)
    text = head.decode(cells.encoding_of(head), "replace")
    rows = [row.cells for row in cells.split_rows(text, LONGEST_SHEET + 1)[1]]
    texts = {(at, cell) for row in rows for at, cell in enumerate(row) if cells.is_text(cell)}
    distinct = [at for at, _ in texts]
    return len(rows) <= LONGEST_SHEET and any(distinct.count(at) > len(rows) / 2 for at in set(distinct))


def _is_measured(table: Arrival) -> bool:
    """Whether two of its columns vary as measurements do: most values differ, and they are in no order."""
    sample = table.sample
    columns = sample.columns(range(len(sample.channels))).T
    varied = [
        len(np.unique(each)) > len(each) / 2 and 0.3 < np.mean(each[1:] > each[:-1]) < 0.7 for each in columns
    ]
    return sample.n_events > FEW_EVENTS and sum(varied) >= 2


def _stands_apart(table: Arrival, files: Sequence[Arrival]) -> bool:
    """Whether there are other samples, and none of them has most of this table's columns."""
    columns, compared = [channel.name for channel in table.sample.channels], False
    for other in files:
        if other is not table and _length(other):
            names = {text for channel in other.sample.channels for text in (channel.name, channel.label)}
            if sum(column in names for column in columns) > len(columns) / 2:
                return False
            compared = True
    return compared
