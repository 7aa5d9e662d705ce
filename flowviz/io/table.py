"""A CSV or TSV table of events, parsed in pieces into a temporary file so that memory stays flat."""

import io
import re
import tempfile
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from flowviz.cytometry.channel import Channel, names_time
from flowviz.cytometry.sample import Sample
from flowviz.errors import FlowvizError
from flowviz.io import limits
from flowviz.io.cells import MISSING, Notation
from flowviz.io.mapping import Mapped
from flowviz.io.packed_events import Field, PackedEvents
from flowviz.io.table_layout import HEAD_BYTES, Column, Layout, find_layout

_CHUNK_CELLS = 500_000
_SUMMARY = re.compile(r"(grand |sub)?total|sum|mean|median|average|sd|std ?dev", re.IGNORECASE)


def open_table(file: IO[bytes], name: str) -> Sample:
    layout = find_layout(file)
    _check_lines(file, layout)
    n_events, event_bytes = 0, 8 * len(layout.columns)
    is_used = np.array([not column.maybe_text for column in layout.columns])
    with tempfile.TemporaryFile() as spool:
        for events in _chunks(file, layout):
            spool.write(events.astype("<f8", copy=False).tobytes())
            is_used |= ~np.isnan(events).all(axis=0)
            n_events += len(events)
        data = Mapped(spool, 0, n_events * event_bytes)
    used = [(place, column) for place, column in enumerate(layout.columns) if is_used[place]]
    fields = [Field(offset=8 * place, width=8, is_float=True, byte_order="<") for place, _ in used]
    channels = tuple(
        Channel(index, column.name, column.label, is_time=names_time(column.name))
        for index, (_, column) in enumerate(used)
    )
    return Sample(PackedEvents(data, n_events, event_bytes, fields), channels, name).judged_by_names()


def shape(file: IO[bytes]) -> tuple[int, int]:
    """The numbers of events and channels, by counting lines: empty rows among the events count too."""
    layout = find_layout(file)
    return _check_lines(file, layout), len(layout.columns)


def _check_lines(file: IO[bytes], layout: Layout) -> int:
    """Count the lines below the header, refusing too many, or one too long to be a row of events."""
    file.seek(0)
    feeds = returns = 0
    last = b""
    while block := file.read(HEAD_BYTES):
        if len(block) == HEAD_BYTES and b"\n" not in block and b"\r" not in block:
            raise FlowvizError(f"Line {max(feeds, returns) + 1:,} is too long to be one event. Delete it.")
        if layout.encoding != "utf_16" and b"\0" in block.rstrip(b"\0"):  # pandas would cut the cell there
            line = feeds + block.count(b"\n", 0, block.index(b"\0")) + 1
            raise FlowvizError(f"It is damaged: line {line:,} holds a NUL byte. Export it again.")
        codes = np.frombuffer(block, dtype=np.uint8)
        feeds += int(np.count_nonzero(codes == ord("\n")))
        returns += int(np.count_nonzero(codes == ord("\r")))
        last = block
    lines = max(feeds, returns) + (not last.rstrip(b"\0").endswith((b"\n", b"\r"))) - layout.skipped_lines
    limits.check_shape(lines, 0)
    if lines * layout.padded_width > 10**6 + 4 * file.tell():  # each would be parsed as a full row
        raise FlowvizError("Most of its lines are empty or far shorter than the first rows. Delete them.")
    limits.check(8 * lines * layout.padded_width, limits.MAX_TABLE_BYTES, "bytes as numbers", "Export less.")
    return lines


def _chunks(file: IO[bytes], layout: Layout) -> Iterator[NDArray[np.float64]]:
    import pandas as pd

    file.seek(0)
    text = io.TextIOWrapper(file, encoding=layout.encoding, errors="replace")
    for _ in range(layout.skipped_lines):
        text.readline()
    try:
        with pd.read_csv(
            text,
            sep=r"\s+" if layout.separator == " " else layout.separator,
            decimal=layout.notation.decimal if layout.notation.decimal != layout.separator else "\x01",
            header=None,
            names=range(layout.padded_width + 1),  # a spare, so that a row with a cell too many shows
            na_values=MISSING,
            skipinitialspace=True,
            skip_blank_lines=False,  # keeps the line numbers true
            low_memory=False,
            chunksize=max(1, _CHUNK_CELLS // layout.padded_width),
        ) as frames:
            for frame in frames:
                yield _events(frame, layout)
    except pd.errors.ParserError as error:
        if line := re.search(r"fields in line (\d+)", str(error)):
            raise _too_many_cells(int(line[1]) + layout.skipped_lines, layout) from None
        raise FlowvizError("Its rows cannot be told apart. Look for a quote that is never closed.") from None
    finally:
        text.detach()


def _too_many_cells(line: int, layout: Layout) -> FlowvizError:
    return FlowvizError(
        f"Line {line:,} has more than the {layout.width} cells of the other rows. Correct or delete it."
    )


def _events(frame: Any, layout: Layout) -> NDArray[np.float64]:
    """A piece of the table as (events, columns), without its empty rows and repeated headers."""
    first_line = layout.skipped_lines + 1
    overflowing = frame.iloc[:, layout.width :].notna().any(axis=1)
    if overflowing.any():
        raise _too_many_cells(first_line + overflowing.idxmax(), layout)
    sure = next(column for column in layout.columns if not column.maybe_text)
    if layout.header and frame[sure.position].dtype.kind not in "fiu":  # tables pasted under one another
        frame = frame[frame[sure.position] != layout.header[sure.position]]
    events = np.column_stack([_numbers(frame[column.position], column, layout) for column in layout.columns])
    is_event = ~np.isnan(events).all(axis=1)
    captions = frame[0][is_event]
    if captions.dtype.kind == "O" and len(captions) > 1:
        last = str(captions.iloc[-1]).strip(": ")
        if _SUMMARY.fullmatch(last) and (captions == captions.iloc[-1]).sum() == 1:
            raise FlowvizError(
                f"Line {first_line + captions.index[-1]:,} is a summary, not an event. Delete it."
            )
    return events[is_event]


def _numbers(cells: Any, column: Column, layout: Layout) -> NDArray[np.float64]:
    if cells.dtype.kind in "fiu":
        return np.asarray(cells, dtype=np.float64)
    numbers = np.full(len(cells), np.nan)
    for place, (row, cell) in enumerate(cells.items()):
        text = str(cell).strip(" \t\u00a0\0\x1a")
        if text in MISSING:
            continue
        number = layout.notation.parse(text) if isinstance(cell, str) else Notation(".").parse(text)
        if number is not None:
            numbers[place] = number
        elif not column.maybe_text:
            raise FlowvizError(
                f"Line {layout.skipped_lines + 1 + row:,} has {text[:40]!r} under {column.name[:60]!r}, "
                f"where a number such as 1234{layout.notation.decimal}5 belongs. Correct or delete it."
            )
    return numbers
