"""A sample's events laid on two axes and counted: the only step that reads events."""

import threading
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from flowviz.analysis.axes import Axis, in_float32, read_for, resolve_axis
from flowviz.analysis.cache import cache_result, cached, cached_result
from flowviz.analysis.populations import events_on_show
from flowviz.analysis.settings import AxisSettings, Interval, Plane, Smoothing
from flowviz.cytometry.channel_kinds import kind_of
from flowviz.cytometry.matrix_choice import Compensation, compensate, compensation_state
from flowviz.cytometry.sample import NO_COMPENSATION, Sample
from flowviz.density.binning.binned import Binned, bin_events
from flowviz.density.binning.piles import Pile
from flowviz.density.estimate import Density
from flowviz.errors import FlowvizError

GRID = 256
DOTS_PER_CELL = 2
CHUNK = 1 << 14  # events at a time, so that they stay in the processor's cache
DEEPEST_ZOOM = 1e-4  # of an axis; closer than this, float32 positions would show as a lattice
LARGE = 2_000_000  # events

# Counting takes about 30 bytes an event, and a server may be asked by all its threads at once.
_large_at_once = threading.BoundedSemaphore(2)


@dataclass(frozen=True, eq=False)
class Placed:
    """Every event's position along one axis. Off-scale events are on its ends, missing ones NaN."""

    axis: Axis
    positions: NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Projection:
    axes: tuple[Axis, ...]  # their bounds are the window on show
    binned: Binned  # the events in that window
    n_events: int  # all that have a value on each axis, in the window or not
    n_missing: int
    piles: tuple[Pile, ...]
    constant_axes: tuple[Axis, ...]
    compensation: str  # its state in a word or two; empty where it cannot matter
    # The last estimate made from it, which the surface, the rules and the styles then share.
    latest: dict[Smoothing, Density] = field(default_factory=dict)

    @property
    def later_bytes(self) -> int:
        """For the cache: about what the estimate, its lines, the subsample and the finer counts will add."""
        return 150 * self.binned.counts.size

    @property
    def share_in_view(self) -> float:
        return self.binned.n_events / self.n_events

    @cached_property
    def occupied(self) -> NDArray[np.bool_]:
        """Where the events are, finer than the grid, for drawing them as dots."""
        side = GRID * DOTS_PER_CELL
        pixels = np.zeros(side * side, bool)
        for start in range(0, self.binned.n_inside, CHUNK):
            x, y = (self.binned.positions[:, start : start + CHUNK] * DOTS_PER_CELL).astype(np.int32)
            pixels[y * side + x] = True
        return pixels.reshape(side, side).T  # indexed [x, y], but laid out in memory as an image is


@cached
def place(sample: Sample, settings: AxisSettings, compensation: Compensation) -> Placed:
    return _place_together(sample, [settings], compensation)[0]


def _place_together(sample: Sample, wanted: list[AxisSettings], compensation: Compensation) -> list[Placed]:
    """In one pass over the file."""
    axes = [resolve_axis(sample, settings, compensation) for settings in wanted]
    placed = [Placed(axis, np.empty(sample.n_events, np.float32)) for axis in axes]
    source, placers = compensate(sample, compensation), [axis.placer() for axis in axes]
    for start in range(0, sample.n_events, CHUNK):
        rows = slice(start, start + CHUNK)
        columns = read_for(axes, source, rows)
        for each, placer, values in zip(placed, placers, columns, strict=True):
            each.positions[rows] = placer(values)
    return placed


def _place_both(sample: Sample, plane: Plane) -> list[Placed]:
    both = [plane.x, plane.y]
    if any(cached_result(place, sample, settings, plane.compensation) for settings in both):
        return [place(sample, settings, plane.compensation) for settings in both]
    placed = _place_together(sample, both, plane.compensation)
    for settings, each in zip(both, placed, strict=True):
        cache_result(place, each, sample, settings, plane.compensation)
    return placed


def project(sample: Sample, plane: Plane, only: str | None = None) -> Projection:
    """Both axes of a plane or, with `only` as "x" or "y", the same events along that one."""
    return _project(sample, plane.essential(), only)


@cached
def _project(sample: Sample, plane: Plane, only: str | None) -> Projection:
    with _large_at_once if sample.n_events >= LARGE else nullcontext():
        return _counted(sample, plane, only)


def _counted(sample: Sample, plane: Plane, only: str | None) -> Projection:
    if sample.n_events == 0:
        raise FlowvizError(f"{sample.name} holds no events, so there is nothing to draw.")
    placed = _place_both(sample, plane)
    columns = [each.positions for each in placed]
    if (shown_events := events_on_show(sample, plane)) is not None:
        rows = np.flatnonzero(shown_events)
        if len(rows) == 0:
            raise FlowvizError("This population holds no events. Choose another, or move its gate.")
        columns = [column[rows] for column in columns]
    if plane.thin_to is not None and plane.thin_to < len(columns[0]):
        rows = np.random.default_rng(0).choice(len(columns[0]), plane.thin_to, replace=False)
        columns = [column[rows] for column in columns]
    keep = ~(np.isnan(columns[0]) | np.isnan(columns[1]))
    n_events = int(np.count_nonzero(keep))
    if n_events == 0:
        titles = " and ".join(each.axis.title for each in placed)
        raise FlowvizError(f"No event has a value for both {titles}. Choose another channel.")
    axes = window_of(sample, plane)
    if plane.zoom is not None:
        for column, axis in zip(columns, axes, strict=True):
            keep &= (column >= axis.bounds[0]) & (column <= axis.bounds[1])
        if not keep.any():
            raise FlowvizError("There are no events in this window. Reset the zoom to see them all.")
    shown = [0, 1] if only is None else ["xy".index(only)]
    columns = [columns[i] if keep.all() else columns[i][keep] for i in shown]
    axes = [axes[i] for i in shown]
    binned = bin_events(columns, [axis.bounds for axis in axes], GRID)
    constant = [axis for axis, column in zip(axes, columns, strict=True) if column.min() == column.max()]
    return Projection(
        axes=tuple(axes),
        binned=binned,
        n_events=n_events,
        n_missing=len(keep) - n_events,
        piles=_piles(binned, columns),
        constant_axes=tuple(constant) if len(columns[0]) > 1 else (),
        compensation=_compensation(sample, plane, axes),
    )


def _compensation(sample: Sample, plane: Plane, axes: list[Axis]) -> str:
    state = compensation_state(sample, plane.compensation, [axis.channel for axis in axes])
    if state.label == NO_COMPENSATION and not any(
        kind_of(sample, a.channel).kind.is_fluorescence for a in axes
    ):
        return ""
    return state.label


def window_of(sample: Sample, plane: Plane) -> list[Axis]:
    """The plane's axes, cut to its zoom."""
    axes = [resolve_axis(sample, settings, plane.compensation) for settings in (plane.x, plane.y)]
    if plane.zoom is None:
        return axes
    return [replace(axis, bounds=_window(axis.bounds, z)) for axis, z in zip(axes, plane.zoom, strict=True)]


def _window(bounds: Interval, zoom: Interval) -> Interval:
    """The zoom, moved or widened as little as it takes to be a usable part of the axis."""
    low, high = bounds
    length = min(max(abs(zoom[1] - zoom[0]), DEEPEST_ZOOM * (high - low)), high - low)
    start = min(max(min(zoom), low), high - length)
    return in_float32((start, start + length))


def _piles(binned: Binned, columns: list[NDArray[np.float32]]) -> tuple[Pile, ...]:
    """The piles that the estimate sets apart, and off-scale events too few to count as one there."""
    found = {(pile.axis, pile.side): pile for pile in binned.piles}
    for axis, (column, (low, high)) in enumerate(zip(columns, binned.grid.bounds, strict=True)):
        for pile in (
            Pile(axis, "low", int(np.count_nonzero(column == low))),
            Pile(axis, "high", int(np.count_nonzero(column == high))),
        ):
            if pile.count:
                found.setdefault((axis, pile.side), pile)
    return tuple(found.values())
