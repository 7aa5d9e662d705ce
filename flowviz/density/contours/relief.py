"""A density seen as a landscape: how high the events stand, and how much lies above a level."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from flowviz.density.binning.binned import Binned
from flowviz.density.contours.tracing import Tracer
from flowviz.errors import FlowvizError

SLACK = 3e-4  # share of the events by which a level may shift to pass between two of them
CLEARANCE = 3e-7  # relative gap in height that rounding in single precision can make
BLOCK = 1 << 13  # positions at a time, to stay in the processor's cache
STRAYS = 40  # events left outside the support, within the limits below
STRAY_SHARES = (0.002, 0.05)


class Relief:
    """The surface is four flat triangles between each four cell centres, level towards the border.

    Contours are exact level lines of that surface, so an event is inside a contour exactly when
    its height is above the level.
    """

    def __init__(self, values: NDArray[np.float64], peak: float, binned: Binned) -> None:
        if values.ndim != 2:
            raise FlowvizError("Contours need a density of two channels, and this one has one.")
        self.values = values
        self.peak = peak
        self.binned = binned

    @cached_property
    def walled(self) -> NDArray[np.float64]:
        """The values carried out to the border and then dropped below zero, so that every line closes."""
        return np.pad(np.pad(self.values, 1, mode="edge"), 1, constant_values=-self.peak)

    @cached_property
    def tracer(self) -> Tracer:
        return Tracer(self.walled, self.binned.grid)

    def heights_at(self, positions: NDArray[np.float32]) -> NDArray[np.float64]:
        """Heights at `(2, n)` grid positions."""
        z = self.walled[1:-1, 1:-1].ravel()
        stride = len(self.values) + 2
        heights = np.empty(positions.shape[1])
        for start in range(0, len(heights), BLOCK):
            block = positions[:, start : start + BLOCK]
            corner = np.rint(block)
            u, v = (block - corner).astype(np.float64)  # from the point where the four triangles meet
            at = (corner[0] * stride + corner[1]).astype(np.intp)
            z00, z01, z10, z11 = (z[offset:].take(at) for offset in (0, 1, stride, stride + 1))
            # Two corners of the triangle are the ends of the nearer half-diagonals.
            along, across = u + v, u - v
            mean = (z00 + z01 + z10 + z11) / 4
            heights[start : start + BLOCK] = (
                mean
                + (along * (z11 - z00) + across * (z10 - z01)) / 2
                + (np.abs(along) - np.abs(across)) * ((z11 + z00) / 2 - mean)
            )
        return heights

    @cached_property
    def _subsample_heights(self) -> NDArray[np.float64]:
        return self.heights_at(self.binned.subsample)

    @cached_property
    def _event_heights(self) -> NDArray[np.float64]:
        return np.sort(self._subsample_heights)

    @cached_property
    def _cell_heights(self) -> NDArray[np.float64]:
        return np.sort(self.values, axis=None)

    def share_above(self, levels: ArrayLike) -> NDArray[np.float64]:
        """The share of all events that lies inside each level's contour."""
        heights = self._event_heights
        above = len(heights) - np.searchsorted(heights, np.asarray(levels), side="right")
        return np.asarray(above * self.binned.tally.share_each, np.float64)

    def area_above(self, levels: ArrayLike) -> NDArray[np.float64]:
        """The share of the plot's area that lies inside each level's contour."""
        heights = self._cell_heights
        return np.asarray(1 - np.searchsorted(heights, np.asarray(levels), side="right") / len(heights))

    def level_enclosing(self, share: float) -> float | None:
        """The level with that share of the events above it, or the nearest that ties allow."""
        heights = self._event_heights
        n = len(heights)
        below = round(n - share / self.binned.tally.share_each)
        if not 0 < below < n:
            return None
        slack = int(SLACK * n)
        # A level must fall in a gap between two events' heights. On a nearly flat surface all gaps are tiny.
        clearance = CLEARANCE * min(10 * (1 - heights[n // 10] / heights[-1]) + 1e-3, 1)
        window = heights[max(below - slack, 1) - 1 : below + slack + 1]
        widest = int(np.argmax(np.diff(window)))
        under, over = window[widest : widest + 2]
        if over - under > clearance * over:
            return float(under + over) / 2
        gaps = np.flatnonzero(np.diff(heights) > clearance * heights[1:])
        if len(gaps) == 0:
            return None
        nearest = gaps[np.argmin(np.abs(gaps + 1 - below))]
        return float(heights[nearest] + heights[nearest + 1]) / 2

    def level_covering(self, areas: ArrayLike) -> NDArray[np.float64]:
        """The levels with those shares of the plot's area above them."""
        heights = self._cell_heights
        ranks = (1 - np.asarray(areas)) * len(heights) - 0.5
        return np.asarray(np.interp(ranks, np.arange(len(heights)), heights), np.float64)

    @cached_property
    def support_level(self) -> float:
        """Where the estimate ends for display: any lower, and lines would circle single events."""
        heights = self._subsample_heights
        strays = int(np.clip(STRAYS / self.binned.n_inside, *STRAY_SHARES) * len(heights))
        if self.binned.piles:  # a thin pile would use up the allowance, and leave none for the other strays
            heights = np.where(
                self.binned.piled_counts[*self.binned.subsample.astype(np.intp)], np.inf, heights
            )
        lowest_kept = min(float(np.partition(heights, strays)[strays]), self.peak / 2)
        return max(lowest_kept * 0.999, self.peak * 1e-7)
