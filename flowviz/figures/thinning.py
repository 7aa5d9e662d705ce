"""Fewer vertices to draw, without moving a line past a noticeable share of the cells."""

from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from flowviz.density.contours.lines import Contour
from flowviz.figures.description import MapFigure

T = TypeVar("T")

PASSES = 4
UNSEEN = 0.08  # grid cells that a line may move where there are no events: a tenth of a pixel
CROWDED = 1e-3  # share of the events in one grid cell, beside which a line may not move at all


@dataclass(frozen=True, eq=False)
class Strokes:
    """Many rings as one run of vertices, with NaN after each ring."""

    x: NDArray[np.float64]
    y: NDArray[np.float64]
    contour: NDArray[np.intp]  # which contour each vertex belongs to, ascending
    contours: list[Contour]

    def shares(self) -> NDArray[np.float64]:
        """For each vertex: the share of events inside its ring as drawn, and the share above its level."""
        if not self.contours:
            return np.empty((0, 2))
        of_levels = np.array([contour.share for contour in self.contours])
        ends = np.flatnonzero(np.isnan(self.x))
        sizes, contour = np.diff(ends, prepend=-1), self.contour[ends]
        own = self.contours[0].tally.ring_shares(self.x, self.y, sizes, contour, of_levels)
        return np.column_stack([own, of_levels[contour]]).repeat(sizes, axis=0)


def strokes(contours: list[Contour]) -> Strokes:
    """The contours of one density, as they are drawn and as a click gates them."""
    if not contours:
        return Strokes(np.empty(0), np.empty(0), np.empty(0, np.intp), contours)
    tally = contours[0].tally
    sizes = np.array([len(contour.vertices) for contour in contours])
    starts = sizes.cumsum() - sizes
    ends = np.concatenate([c.ring_starts[1:] + at for c, at in zip(contours, starts, strict=True)])
    # As complex numbers, a vertex is moved in one step and not two.
    points = np.concatenate([contour.vertices for contour in contours]).view(np.complex128).ravel()
    x, y = (along.astype(np.float32) for along in tally.in_cells(points.real, points.imag))

    column, row = (np.minimum(along.astype(np.int32), tally.grid.size - 1) for along in (x, y))
    leeway = UNSEEN - tally.crowding.take(column * tally.grid.size + row) * (UNSEEN / CROWDED)
    # Events pile up on the border, and a line that runs along it must stay outside them.
    on_border = (np.minimum(x, y) < 1) | (np.maximum(x, y) > tally.grid.size - 1)
    limits = np.where(on_border, 0, leeway * np.abs(leeway))
    limits[ends - 1] = limits[ends[:-1]] = -1  # a ring keeps its first and last vertices
    left = np.arange(len(points))
    for _ in range(PASSES):
        # Every other vertex goes if it is near enough to the chord between its neighbours.
        chord_x, chord_y = x[2::2] - x[:-2:2], y[2::2] - y[:-2:2]
        cross = (x[1:-1:2] - x[:-2:2]) * chord_y - (y[1:-1:2] - y[:-2:2]) * chord_x
        keep = np.ones(len(x), bool)
        keep[1:-1:2] = cross**2 > limits[1:-1:2] * (chord_x**2 + chord_y**2 + 1e-20)
        kept = keep.nonzero()[0]
        x, y, limits, left = x.take(kept), y.take(kept), limits.take(kept), left.take(kept)
    points = np.insert(points.take(left), left.searchsorted(ends), complex(np.nan, np.nan))
    rings = [len(contour.ring_starts) - 1 for contour in contours]
    drawn_sizes = np.diff(left.searchsorted(starts + sizes), prepend=0) + rings
    return Strokes(points.real, points.imag, np.arange(len(contours)).repeat(drawn_sizes), contours)


def thin_lines(contours: list[Contour]) -> list[NDArray[np.float64]]:
    """Each contour's rings as one (m, 2) array, with NaN after each ring."""
    found = strokes(contours)
    starts = found.contour.searchsorted(range(1, len(contours)))
    return np.split(np.column_stack([found.x, found.y]), starts) if contours else []


@dataclass(frozen=True, eq=False, kw_only=True)
class ThinnedMap(MapFigure):
    """For paper: a map with `thin_lines` in place of its contours, which would keep its events in memory."""

    lines: list[NDArray[np.float64]]


def lightened(panel: T) -> T | ThinnedMap:
    """A map as a `ThinnedMap`, and any other plot as it is."""
    if not isinstance(panel, MapFigure) or isinstance(panel, ThinnedMap):
        return panel
    return ThinnedMap(**vars(replace(panel, contours=[])), lines=thin_lines(panel.contours))
