"""Events packed as in an FCS file: stored numbers in, scale values out, a few channels at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from flowviz.cytometry.sample import Rows
from flowviz.io.mapping import Mapped


@dataclass(frozen=True)
class Field:
    """How one channel is stored within an event."""

    offset: int
    width: int  # bytes
    is_float: bool
    byte_order: str  # "<" or ">"
    range: float = 1.0  # $PnR
    mask: int | None = None
    decades: float = 0.0  # above 0 for log-amplified integers
    floor: float = 1.0
    gain: float = 1.0

    def stored(self, events: NDArray[np.uint8]) -> NDArray[Any]:
        """This channel's stored numbers, from events given as rows of bytes."""
        raw = events[:, self.offset : self.offset + self.width]
        if self.width not in (1, 2, 4, 8):
            padded = np.zeros((len(raw), 8), dtype=np.uint8)
            padded[:, : self.width] = raw if self.byte_order == "<" else raw[:, ::-1]
            numbers = padded.view("<u8")[:, 0]
        else:
            numbers = raw.view(f"{self.byte_order}{'f' if self.is_float else 'u'}{self.width}")[:, 0]
        return numbers if self.mask is None else numbers & self.mask

    def to_scale(self, values: NDArray[np.float64]) -> None:
        """Turn stored numbers into scale values, in place."""
        if self.decades:
            values[:] = self.floor * 10.0 ** (self.decades * values / self.range)
        elif self.gain != 1:
            values /= self.gain


class PackedEvents:
    """Events of `event_bytes` each, left in their file."""

    def __init__(self, data: Mapped, n_events: int, event_bytes: int, fields: Sequence[Field]) -> None:
        self._data = data
        self._fields = tuple(fields)
        self._shape = (n_events, event_bytes)
        first = fields[0]
        is_grid = len(fields) * first.width == event_bytes and all(
            field.is_float and field.width == first.width for field in fields
        )
        self._float_type = f"{first.byte_order}f{first.width}" if is_grid else None

    def __len__(self) -> int:
        return self._shape[0]

    def _stretch(self, rows: Rows) -> int:
        """The number of events from the first of the `rows` to the last."""
        if isinstance(rows, slice):
            start, stop, _ = rows.indices(len(self))
            return abs(stop - start)
        return len(self) if rows.dtype == bool or not len(rows) else int(rows.max()) - int(rows.min()) + 1

    def read(self, positions: Sequence[int], rows: Rows) -> NDArray[np.floating]:
        events = self._data.bytes(self._stretch(rows) * self._shape[1]).reshape(self._shape)[rows]
        first, last = min(positions, default=0), max(positions, default=0)
        fields = [self._fields[position] for position in positions]
        is_run = list(positions) == list(range(first, last + 1))
        if self._float_type and is_run and all(field.gain == 1 and not field.decades for field in fields):
            return events.view(self._float_type)[:, first : last + 1].T  # a whole panel, as it lies
        values = np.empty((len(positions), len(events)))
        for column, field in zip(values, fields, strict=True):
            column[:] = field.stored(events)
            field.to_scale(column)
        return values
