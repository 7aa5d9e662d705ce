"""Tells tables of events from the sample sheets, marker lists and matrices that lie beside them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from flowviz.cytometry.sample import Sample
from flowviz.io import cells
from flowviz.io.table_layout import HEAD_BYTES

LONGEST_SHEET = 2_000  # rows; the largest plates have 1,536 wells
FEW_EVENTS = 100


@dataclass(frozen=True)
class Opened:
    path: Path
    sample: Sample


def only_events(files: Sequence[Opened]) -> list[Opened]:
    """Those of one folder's or zip's files that hold events, as every FCS file does."""
    likely = [each for each in files if each.sample.keywords or not _is_sheet_or_matrix(each)]
    few = max(FEW_EVENTS, 2 * len(likely))
    return [
        each
        for each in likely
        if each.sample.keywords or each.sample.n_events > few or not _stands_apart(each, likely)
    ]


def names_its_rows(path: Path) -> bool:
    """Whether a table is short, with a column of text that tells most rows apart: files, wells or dyes."""
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    text = head.decode(cells.encoding_of(head), "replace")
    rows = [row.cells for row in cells.split_rows(text, LONGEST_SHEET + 1)[1]]
    texts = {(at, cell) for row in rows for at, cell in enumerate(row) if cells.is_text(cell)}
    distinct = [at for at, _ in texts]
    return len(rows) <= LONGEST_SHEET and any(distinct.count(at) > len(rows) / 2 for at in set(distinct))


def _is_sheet_or_matrix(table: Opened) -> bool:
    n_rows = table.sample.n_events
    return n_rows <= len(table.sample.channels) or (n_rows <= LONGEST_SHEET and names_its_rows(table.path))


def _stands_apart(table: Opened, files: Sequence[Opened]) -> bool:
    """Whether there are other samples, and none of them has most of this table's columns."""
    columns = [channel.name for channel in table.sample.channels]
    others = (
        {text for channel in each.sample.channels for text in (channel.name, channel.label)}
        for each in files
        if each is not table
    )
    shared = [sum(column in names for column in columns) for names in others]
    return bool(shared) and max(shared) <= len(columns) / 2
