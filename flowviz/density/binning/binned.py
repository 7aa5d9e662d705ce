"""The one pass over the events. Everything after it works on the grid."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from flowviz.density.binning.bounds import generous_bounds, tighten
from flowviz.density.binning.digitisation import Lattice, find_lattice, look_at
from flowviz.density.binning.piles import Pile, find_piles
from flowviz.density.binning.ridges import Ridge, find_ridges
from flowviz.density.binning.subsample import choose_subsample
from flowviz.density.contours.tally import Tally
from flowviz.density.grid import Grid, Interval
from flowviz.density.smoothing.spectrum import Cells, Spectrum
from flowviz.errors import FlowvizError

CHUNK = 1 << 15  # events at a time, so that every temporary stays in the processor's cache
ROUNDING = 0.01  # cells; this near the upper bound, the events' own values say which are inside
FINE_SIZES = {1: 2048, 2: 1024}  # cells per axis of the finer counts, by number of axes


@dataclass(frozen=True, eq=False)
class Binned:
    """Events counted on a grid."""

    grid: Grid
    positions: NDArray[np.float32]  # (d, n_inside), in cells from the low corner
    counts: NDArray[np.float32]  # events per cell, without the piled ones
    piled_counts: NDArray[np.float32]
    piles: tuple[Pile, ...]
    piled: NDArray[np.intp]  # which of the positions lie in a pile
    n_outside: int  # finite, but beyond the bounds
    n_missing: int  # NaN or infinite

    @property
    def n_inside(self) -> int:
        return int(self.positions.shape[1])

    @property
    def n_events(self) -> int:
        """What a share is a share of."""
        return self.n_inside + self.n_outside

    @cached_property
    def subsample(self) -> NDArray[np.float32]:
        """Positions of a bounded number of events that each stand for equally many neighbours."""
        return choose_subsample(self.positions, self.grid.size)

    @cached_property
    def tally(self) -> Tally:
        crowding = (self.counts + self.piled_counts) / self.n_events
        for _ in range(2):  # each pass takes in the neighbours along one axis
            padded = np.pad(crowding.T, ((1, 1), (0, 0)))
            crowding = np.maximum(np.maximum(padded[:-2], padded[2:]), padded[1:-1])
        share_each = self.n_inside / self.n_events / self.subsample.shape[1]
        return Tally(self.grid, self.subsample, share_each, np.ascontiguousarray(crowding))

    @cached_property
    def lattices(self) -> tuple[Lattice | None, ...]:
        """How the events were digitised, per axis."""
        return tuple(
            find_lattice(row, self.grid.size, [pile.side for pile in self.piles if pile.axis == axis])
            for axis, row in enumerate(look_at(self.positions))
        )

    @cached_property
    def spread_counts(self) -> Cells:
        """`counts`, with each digitised value spread over the step that it stands for."""
        return self._spread(self.counts)

    @cached_property
    def fine_counts(self) -> Cells:
        """`counts` with each cell cut into parts, for estimators whose edges fall inside cells."""
        split = 1 << (max(FINE_SIZES[self.grid.ndim] // self.grid.size, 1).bit_length() - 1)
        counts = count_cells(self.positions, self.grid.size, split)
        if self.piles:
            counts -= count_cells(self.positions[:, self.piled], self.grid.size, split)
        return counts.astype(np.float32)

    @cached_property
    def fine_spread_counts(self) -> Cells:
        return self._spread(self.fine_counts)

    @cached_property
    def ridges(self) -> list[Ridge]:
        return find_ridges(self.piles, self.piled_counts, self.lattices)

    @cached_property
    def spectrum(self) -> Spectrum:
        return Spectrum(self.spread_counts)

    def _spread(self, counts: Cells) -> Cells:
        for axis, lattice in enumerate(self.lattices):
            if lattice is not None:
                matrix = lattice.matrix(len(counts))
                counts = counts @ matrix.T if axis else matrix @ counts
        return counts


def as_columns(points: ArrayLike) -> list[NDArray[np.floating]]:
    """Split `(n,)`, `(n, 1)` or `(n, 2)` points into one array per axis, without copying floats."""
    try:
        array = np.asarray(points)
        if array.dtype.kind not in "biufO":
            raise TypeError(f"these are of type {array.dtype}.")
        if array.dtype not in (np.float32, np.float64):
            array = array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise FlowvizError(f"Points must be an array of numbers: {error}") from error
    if array.ndim == 1:
        return [array]
    if array.ndim != 2 or array.shape[1] not in (1, 2):
        raise FlowvizError(f"Points must have shape (n,) or (n, 2), not {array.shape}.")
    return list(array.T)


def bin_events(
    columns: Sequence[NDArray[np.floating]], bounds: Sequence[Interval] | None = None, size: int = 256
) -> Binned:
    """Count events on a grid, in O(n).

    Args:
        columns: The events' values along each of one or two axes.
        bounds: An inclusive `(low, high)` pair for each axis. By default they fit the events.
        size: Cells for each axis.
    """
    if len(columns) not in (1, 2) or len({len(column) for column in columns}) != 1:
        raise FlowvizError(
            f"Give one or two columns of equal length, not {[len(c) for c in columns]} events."
        )
    if len(columns[0]) == 0:
        raise FlowvizError("There are no events to estimate a density from.")
    grid = Grid.over([generous_bounds(c) for c in columns] if bounds is None else bounds, size)
    if grid.ndim != len(columns):
        raise FlowvizError(f"The points have {len(columns)} axes, but the bounds have {grid.ndim}.")
    positions, extents, n_missing = _locate(columns, grid)
    if positions.shape[1] == 0:
        raise FlowvizError(
            "No event has a finite value on every axis."
            if n_missing == len(columns[0])
            else "No event lies within the bounds."
        )
    if bounds is None:
        grid = tighten(grid, positions, extents)
    counts = count_cells(positions, size)
    piles, piled = find_piles(positions, counts)
    piled_counts = count_cells(positions[:, piled], size)
    return Binned(
        grid=grid,
        positions=positions,
        counts=(counts - piled_counts).astype(np.float32),
        piled_counts=piled_counts.astype(np.float32),
        piles=piles,
        piled=piled,
        n_outside=len(columns[0]) - n_missing - positions.shape[1],
        n_missing=n_missing,
    )


def count_cells(positions: NDArray[np.float32], size: int, split: int = 1) -> NDArray[np.int64]:
    """Events per cell, for `(d, n)` positions in `[0, size)`; or per part, with `split` a power of two."""
    ndim, n = positions.shape
    size *= split
    counts = np.zeros(size**ndim, np.int64)
    step = max(CHUNK, 2 * counts.size)
    for start in range(0, n, step):
        block = positions[:, start : start + step]
        cells = (block * split if split > 1 else block).astype(np.int32)
        counts += np.bincount(cells[0] if ndim == 1 else cells[0] * size + cells[1], minlength=counts.size)
    return counts.reshape((size,) * ndim)


def _locate(
    columns: Sequence[NDArray[np.floating]], grid: Grid
) -> tuple[NDArray[np.float32], list[Interval], int]:
    """Grid positions of the events within bounds, their range per axis, and the number not finite."""
    n = len(columns[0])
    positions = np.empty((grid.ndim, n), np.float32)
    last = np.nextafter(np.float32(grid.size), np.float32(0))
    lowest, highest = np.full(grid.ndim, last), np.zeros(grid.ndim, np.float32)
    kept = n_missing = 0
    for start in range(0, n, CHUNK):
        chunk = [column[start : start + CHUNK] for column in columns]
        block = positions[:, kept : kept + len(chunk[0])]
        with np.errstate(over="ignore", invalid="ignore"):
            for row, values, (low, _), cell in zip(block, chunk, grid.bounds, grid.cell_widths, strict=True):
                moved = values - low
                moved *= 1 / cell
                row[:] = moved
        lows, highs = block.min(axis=1), block.max(axis=1)
        if not (lows.min() > 0 and highs.max() < grid.size - ROUNDING):
            limits = zip(chunk, grid.bounds, strict=True)
            inside = np.logical_and.reduce([(v >= low) & (v <= high) for v, (low, high) in limits])
            if not inside.all():
                rest = np.flatnonzero(~inside)
                n_missing += int(np.count_nonzero(~np.isfinite([v[rest] for v in chunk]).all(axis=0)))
                for row in block:
                    row[: len(row) - len(rest)] = row[inside]
                block = block[:, : -len(rest)]
            np.clip(block, 0, last, out=block)
            lows, highs = block.min(axis=1, initial=last), block.max(axis=1, initial=0)
        lowest, highest = np.minimum(lowest, lows), np.maximum(highest, highs)
        kept += block.shape[1]
    return positions[:, :kept], list(zip(lowest.tolist(), highest.tolist(), strict=True)), n_missing
