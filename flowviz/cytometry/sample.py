"""A sample: its channels, its keywords, and its events as scale values."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from textwrap import shorten
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Protocol
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from flowviz.cytometry.channel import Channel, names_time
from flowviz.cytometry.channel_lookup import find_channel
from flowviz.cytometry.compensation import (
    CompensationState,
    Spillover,
    name_before_compensation,
    only_compensated,
)
from flowviz.cytometry.inline import inline_table
from flowviz.errors import FlowvizError

if TYPE_CHECKING:
    from pandas import DataFrame

Rows = slice | NDArray[np.integer[Any]] | NDArray[np.bool_]
ALL_ROWS = slice(None)

NO_COMPENSATION = "no compensation applied"
COMPENSATED_IN_FILE = "compensated in the file"
NO_MATRIX = CompensationState(NO_COMPENSATION, "The file has no spillover matrix.")
IDENTITY_MATRIX = CompensationState(
    NO_COMPENSATION, "The spillover matrix is the identity, so compensation would change nothing."
)
TURNED_OFF = CompensationState("uncompensated", "No compensation is applied, since it is switched off.")

_LABELLINGS_KEPT = 8
_CHUNK_EVENTS = 8192  # small enough that a chunk is still in the cache when its next channel is read


class Events(Protocol):
    """Where a sample's events are kept."""

    def __len__(self) -> int: ...

    def read(self, positions: Sequence[int], rows: Rows) -> NDArray[np.floating]:
        """Scale values before compensation, indexed [channel, event]. It may be a view of the store."""


@dataclass(frozen=True)
class ArrayEvents:
    """Scale values in an array, indexed [event, channel]."""

    array: NDArray[Any]

    def __len__(self) -> int:
        return len(self.array)

    def read(self, positions: Sequence[int], rows: Rows) -> NDArray[np.float64]:
        return np.array([self.array[rows, position] for position in positions], dtype=np.float64)


@dataclass(frozen=True, eq=False)
class Sample:
    """One tube's events. It never changes, so threads may share it and caches may key on it."""

    events: Events = field(repr=False)
    channels: tuple[Channel, ...] = field(repr=False)
    name: str
    keywords: Mapping[str, str] = field(default_factory=lambda: MappingProxyType({}), repr=False)
    dataset: int = 0
    simulated: bool = False
    spillover: Spillover | None = field(default=None, repr=False)  # the matrix in force
    file_matrix: Spillover | None = field(default=None, repr=False)  # the file's own, in force or not
    as_stored: CompensationState = field(
        default=NO_MATRIX, repr=False
    )  # the state when no matrix is in force
    already_compensated: bool = False  # the stored values are compensated or unmixed
    markers: Mapping[str, str] = field(default_factory=dict, repr=False)  # the user's, by channel name

    @classmethod
    def from_array(
        cls,
        data: Any,
        names: Sequence[str] | None = None,
        *,
        labels: Sequence[str] | None = None,
        name: str = "Array",
        channels: Sequence[Channel] | None = None,
        spillover: Spillover | None = None,
        simulated: bool = False,
    ) -> Sample:
        """A sample from a copy of an (events, channels) array, a DataFrame or fcsparser's (meta, data).

        The numbers are taken as scale values. A DataFrame's text columns are left out.
        """
        if isinstance(data, tuple) and len(data) == 2 and isinstance(data[0], Mapping):
            meta, data = data
            numbers = range(1, np.shape(data)[-1] + 1)
            if names is None and labels is None and all(f"$P{n}N" in meta for n in numbers):
                names = [meta[f"$P{n}N"] for n in numbers]
                labels = [meta.get(f"$P{n}S", "").strip() for n in numbers]
        if hasattr(data, "select_dtypes"):
            numeric = data.select_dtypes(["number", "bool"], exclude="timedelta")
            names = [str(column) for column in numeric.columns] if names is None else names
            data = numeric.to_numpy(dtype=np.float64, na_value=np.nan)
        array = _own_copy(data)
        described = _describe(array.shape[1], names, labels) if channels is None else tuple(channels)
        if [channel.index for channel in described] != list(range(array.shape[1])):
            raise FlowvizError(f"The data has {array.shape[1]} columns: give a channel for each, in order.")
        sample = cls(ArrayEvents(array), described, name, simulated=simulated).judged_by_names()
        return sample if spillover is None else sample.with_file_matrix(spillover)

    def __repr__(self) -> str:
        channels = ", ".join(" ".join(dict.fromkeys(filter(None, [c.label, c.name]))) for c in self.channels)
        return f"Sample({self.name!r}, {self._size}: {shorten(channels, 400, placeholder=' …')!r})"

    def _repr_html_(self) -> str:
        import pandas as pd

        rows = [(channel.index, channel.name, channel.label) for channel in self.channels]
        state = "compensated" if self.spillover else self.as_stored.label
        caption = f"{self.name}: {self._size}, {state}"
        return inline_table(caption, pd.DataFrame(rows, columns=["position", "name", "label"]))

    @property
    def _size(self) -> str:
        return f"{self.n_events:,} {'simulated ' * self.simulated}events in {len(self.channels)} channels"

    def to_frame(self, compensated: bool = True, labels: bool = False) -> DataFrame:
        """The scale values, with a row for each event and a column for each channel.

        Args:
            compensated: False gives the stored values.
            labels: Head the columns with their labels, where they have one, in place of their names.
        """
        import pandas as pd  # late, since reading a file needs none of it

        headings = [(labels and channel.label) or channel.name for channel in self.channels]
        return pd.DataFrame(self.columns(self.channels, compensated), columns=headings, copy=False)

    @property
    def n_events(self) -> int:
        return len(self.events)

    @property
    def recorded_channels(self) -> tuple[Channel, ...]:
        """The channels that are stored. Any unmixed dyes follow them in `channels`."""
        return self.channels[: len(self.channels) - len(self.spillover.dyes if self.spillover else ())]

    @property
    def compensation_note(self) -> str:
        """Why no matrix is in force; empty if one is."""
        return "" if self.spillover else self.as_stored.reason

    @property
    def instrument(self) -> str:
        return self.keywords.get("$CYT", "")

    @property
    def date(self) -> str:
        return self.keywords.get("$DATE") or self.keywords.get("$BEGINDATETIME", "").partition("T")[0]

    def channel(self, key: int | str | Channel) -> Channel:
        """The channel with this position, name or label. An exact match beats one that ignores case."""
        return find_channel(self.channels, key, self.name)

    def values(
        self, key: int | str | Channel, compensated: bool = True, rows: Rows = ALL_ROWS
    ) -> NDArray[np.float64]:
        """One channel's scale values.

        Args:
            key: The channel's position, name or label.
            compensated: False gives the stored values. An unmixed dye has none, and stays unmixed.
            rows: The events wanted, as a slice, a mask or positions.
        """
        return self.columns([key], compensated, rows)[:, 0]

    def columns(
        self, keys: Sequence[int | str | Channel], compensated: bool = True, rows: Rows = ALL_ROWS
    ) -> NDArray[np.float64]:
        """Several channels as an (events, channels) array, in one pass over the file.

        An event's value is the same to the last bit whichever rows and channels are read with it, so
        a gate never counts it differently. That is why the sums are not left to a matrix product.
        """
        sums, sources = self._sums(keys, compensated)
        terms = [(_places(list(weights), sources), np.array(list(weights.values()))) for weights in sums]
        selected = self._select(rows)
        result = np.empty((len(sums), len(selected)))
        with np.errstate(invalid="ignore", over="ignore"):  # files may hold NaN and infinity
            for start in range(0, len(selected), _CHUNK_EVENTS):
                chunk = slice(start, start + _CHUNK_EVENTS)
                recorded = np.ascontiguousarray(
                    self.events.read(sources, _index(selected[chunk])), np.float64
                )
                for total, (places, weights) in zip(result[:, chunk], terms, strict=True):
                    _add_up(weights, recorded[places], total)
        return result.T

    def quick_columns(self, keys: Sequence[int | str | Channel], rows: Rows) -> NDArray[np.floating]:
        """Compensated `columns` for drawing: several times faster, and true to single precision."""
        sums, sources = self._sums(keys, compensated=True)
        matrix = np.array([[weights.get(source, 0) for source in sources] for weights in sums], np.float32)
        with np.errstate(invalid="ignore", over="ignore"):
            product = self.events.read(sources, rows).T.astype(np.float32, copy=False) @ matrix.T
        # In a product, a missing value would spoil the channels that it does not spill into.
        return product if np.isfinite(product).all() else self.columns(keys, rows=rows)

    def _sums(
        self, keys: Sequence[int | str | Channel], compensated: bool
    ) -> tuple[list[dict[int, float]], list[int]]:
        """Each channel as weights on the recorded ones, and all the recorded ones that are needed."""
        sums = [self._weights(self.channel(key).index, compensated) for key in keys]
        return sums, sorted({source for weights in sums for source in weights})

    def _weights(self, position: int, compensated: bool) -> dict[int, float]:
        if self.spillover and (row := position - len(self.recorded_channels)) >= 0:
            return self.spillover.dye_weights(row)
        return self.spillover.weights(position) if self.spillover and compensated else {position: 1.0}

    def with_spillover(self, spillover: Spillover | None) -> Sample:
        """The same stored events under another matrix.

        Args:
            spillover: The matrix that replaces the one in force, or None for the values as stored.
        """
        stored = replace(self, channels=self.recorded_channels, spillover=None)
        if spillover is None or (spillover.is_identity and self.already_compensated):
            return stored
        if spillover.is_identity:
            return replace(stored, as_stored=IDENTITY_MATRIX)
        for channel in map(stored.channel, spillover.channels):
            if name_before_compensation(channel.name) is not None:
                raise FlowvizError(f"{channel.name!r} is already compensated. Leave it out of the matrix.")
            if channel.stored_as_log:
                raise FlowvizError(
                    f"{channel.name!r} holds logarithms. Compensate its linear channel instead."
                )
        return replace(
            stored,
            channels=stored.channels + _labelled(spillover.dye_channels(stored.channels), self.markers),
            spillover=spillover,
            as_stored=self.as_stored if self.already_compensated else TURNED_OFF,
        )

    def with_markers(self, markers: Mapping[str, str]) -> Sample:
        """The same events with other labels. Asking again gives the same object, so that caches hold.

        Args:
            markers: A label for each of these channel names. Other channels have the file's own.
        """
        if markers == self.markers:
            return self
        copies, key = _relabelled.setdefault(self, {}), frozenset(markers.items())
        if (copy := copies.get(key)) is None:
            if len(copies) >= _LABELLINGS_KEPT:
                copies.clear()
            made = replace(self, channels=_labelled(self.channels, markers), markers=dict(markers))
            copy = copies.setdefault(key, made)
        return copy

    def with_file_matrix(self, spillover: Spillover) -> Sample:
        """This sample under `spillover`, which came with its events."""
        sample = self.with_spillover(spillover)
        return replace(sample, file_matrix=sample.spillover)

    def saved_compensated(self, reason: str, label: str = COMPENSATED_IN_FILE) -> Sample:
        """This sample with no matrix in force, because `reason` shows that its values need none."""
        state = CompensationState(label, reason)
        return replace(self.with_spillover(None), as_stored=state, already_compensated=True)

    def judged_by_names(self) -> Sample:
        """This sample, marked as already compensated if its channel names say so."""
        if not only_compensated(self.channels):
            return self
        return self.saved_compensated("The channel names show that the values are already compensated.")

    def _select(self, rows: Rows) -> range | NDArray[np.integer[Any]]:
        if isinstance(rows, slice):
            return range(self.n_events)[rows]
        chosen: NDArray[Any] = np.asarray(rows)
        if chosen.dtype == bool and chosen.shape == (self.n_events,):
            return np.flatnonzero(chosen)
        if chosen.size == 0:
            return range(0)
        is_index = chosen.ndim == 1 and chosen.dtype.kind in "iu"
        if is_index and -self.n_events <= int(chosen.min()) and int(chosen.max()) < self.n_events:
            return chosen
        raise FlowvizError(f"rows must be a slice, a mask or positions within the {self.n_events:,} events.")


_relabelled: WeakKeyDictionary[Sample, dict[frozenset[tuple[str, str]], Sample]] = WeakKeyDictionary()


def _labelled(channels: Sequence[Channel], markers: Mapping[str, str]) -> tuple[Channel, ...]:
    plain = (c if c.file_label is None else replace(c, label=c.file_label, file_label=None) for c in channels)
    return tuple(
        replace(c, label=markers[c.name], file_label=c.label) if c.name in markers else c for c in plain
    )


def _index(rows: range | NDArray[np.integer[Any]]) -> Rows:
    if isinstance(rows, range):
        return slice(rows.start, rows.stop if rows.stop >= 0 else None, rows.step)
    return rows


def _places(wanted: list[int], sources: list[int]) -> Rows:
    """Where `wanted` lie in the sorted `sources`: a slice if they are neighbours, which spares a copy."""
    places = np.searchsorted(sources, wanted)
    return slice(places[0], places[-1] + 1) if (np.diff(places) == 1).all() else places


def _add_up(weights: NDArray[np.float64], values: NDArray[np.float64], total: NDArray[np.float64]) -> None:
    if weights.tolist() == [1]:
        np.add(values[0], 0.0, out=total)  # as in a sum, -0.0 becomes 0.0
    elif len(total) == 1:  # einsum would add a lone event's terms in another order
        total[:] = np.einsum("c,ce->e", weights, values.repeat(2, axis=1))[:1]
    else:
        np.einsum("c,ce->e", weights, values, out=total)


def _own_copy(data: Any) -> NDArray[Any]:
    try:
        array = np.asarray(data)
        kept = np.float32 if array.dtype == np.float32 else np.float64
        array = array.astype(kept, order="F", casting="unsafe" if array.dtype == object else "same_kind")
    except (TypeError, ValueError):
        raise FlowvizError(
            "The data must be real numbers, one row an event and one column a channel."
        ) from None
    if array.ndim == 1:
        array = array[:, None]
    if array.ndim != 2 or array.shape[1] == 0:
        raise FlowvizError(f"The data must have the shape (events, numeric channels), not {array.shape}.")
    return array


def _describe(count: int, names: Sequence[str] | None, labels: Sequence[str] | None) -> tuple[Channel, ...]:
    names = [f"Channel {index + 1}" for index in range(count)] if names is None else names
    labels = [""] * count if labels is None else labels
    if not len(names) == len(labels) == count:
        raise FlowvizError(f"The data has {count} columns, but {len(names)} names and {len(labels)} labels.")
    return tuple(
        Channel(index, str(name), str(label or ""), is_time=names_time(str(name)))
        for index, (name, label) in enumerate(zip(names, labels, strict=True))
    )
