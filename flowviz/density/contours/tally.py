"""Counts the events inside closed lines, at a cost that does not depend on the number of events."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from flowviz.density.grid import Grid

ROWS_BY_EVENTS = 256  # scan lines at quantiles, so a value that 1 in 256 events share gets one of its own
MOST_SUBTRACTED = 12  # rings; with more, their small errors would add up


class Tally:
    """Each event is moved up or down to the nearest scan line. A ring then holds, on each scan line, the
    events between its crossings, and those are found by bisection.
    """

    def __init__(
        self, grid: Grid, subsample: NDArray[np.float32], share_each: float, crowding: NDArray[np.float32]
    ) -> None:
        """
        Args:
            grid: The grid in whose cells positions are measured.
            subsample: `(2, n)` positions of events.
            share_each: The share of all events that each of those stands for.
            crowding: For each cell, the greatest share of the events in it or in a cell beside it.
        """
        self.grid, self.crowding = grid, crowding
        self._subsample, self.share_each = subsample, share_each

    def in_cells(self, x: NDArray[np.float64], y: NDArray[np.float64]) -> list[NDArray[np.float64]]:
        """Coordinates in the points' units, as positions on the grid."""
        axes = zip((x, y), self.grid.bounds, self.grid.cell_widths, strict=True)
        return [(along - low) * (1 / cell) for along, (low, _), cell in axes]

    @cached_property
    def _scan_lines(self) -> tuple[NDArray[np.floating], NDArray[np.floating]]:
        """Their heights, and the events' sorted places when the scan lines are laid end to end."""
        x, y = self._subsample.take(np.argsort(self._subsample[1]), axis=1).astype(np.float64)
        quantiles = y[np.linspace(0, len(y) - 1, ROWS_BY_EVENTS + 1).astype(np.intp)]
        heights = np.union1d(quantiles, np.arange(self.grid.size) + 0.5)  # the latter, for sparse parts
        on_each = np.diff(y.searchsorted((heights[:-1] + heights[1:]) / 2), prepend=0, append=len(y))
        return heights, np.sort(np.arange(len(heights)).repeat(on_each) * (2.0 * self.grid.size) + x)

    def ring_shares(
        self,
        x: NDArray[np.float64],
        y: NDArray[np.float64],
        sizes: NDArray[np.intp],
        contour: NDArray[np.intp],
        contour_shares: NDArray[np.float64],
    ) -> NDArray[np.float64]:
        """The share of all events inside each ring, with whatever holes and islands lie within it.

        Args:
            x: The vertices of every ring, one ring after another, in the points' units. A ring ends on
                its first vertex, and may be followed by NaN.
            y: Likewise.
            sizes: How many of those entries each ring has.
            contour: For each ring, the index of its contour, ascending.
            contour_shares: For each contour, the share of events above its level.
        """
        # A contour's islands, less its holes, hold its share. So its longest ring need not be counted.
        n_rings = np.bincount(contour)
        longest = np.lexsort((sizes, contour))[n_rings.cumsum() - 1][n_rings <= MOST_SUBTRACTED]
        counted = np.ones(len(sizes), bool)
        counted[longest] = False
        signed = np.zeros(len(sizes))
        if counted.any():
            vertices = np.flatnonzero(counted.repeat(sizes) & ~np.isnan(x))
            ring = np.arange(len(sizes)).repeat(sizes).take(vertices)
            x, y = self.in_cells(x.take(vertices), y.take(vertices))
            signed += self.share_each * self._signed_counts(x, y, ring, len(sizes))
        signed[longest] = (contour_shares - np.bincount(contour, signed))[contour[longest]]
        return np.minimum(np.abs(signed), 1)

    def _signed_counts(
        self, x: NDArray[np.float64], y: NDArray[np.float64], ring: NDArray[np.intp], n_rings: int
    ) -> NDArray[np.float64]:
        """Positive for an island, which is traced clockwise, and negative for a hole."""
        heights, places = self._scan_lines
        above = heights.searchsorted(y)
        rise = (above[1:] - above[:-1]) * (ring[1:] == ring[:-1])  # scan lines that each edge crosses
        n_crossed = np.abs(rise)
        edge = np.arange(len(rise)).repeat(n_crossed)
        lowest = np.minimum(above[1:], above[:-1])
        row = np.arange(len(edge)) + (lowest + n_crossed - n_crossed.cumsum()).take(edge)
        x0, y0, x1, y1 = x.take(edge), y.take(edge), x[1:].take(edge), y[1:].take(edge)
        crossings = x0 + (heights.take(row) - y0) * (x1 - x0) / (y1 - y0)
        before = places.searchsorted(row * (2.0 * self.grid.size) + crossings)
        return np.asarray(np.bincount(ring.take(edge), np.copysign(before, y0 - y1), n_rings), np.float64)
