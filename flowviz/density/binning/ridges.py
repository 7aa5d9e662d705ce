"""Piles drawn as smooth ridges, apart from the estimate, so that they set neither its width nor its peak."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flowviz.density.binning.digitisation import Lattice
from flowviz.density.binning.piles import Pile
from flowviz.density.smoothing.separable import GAUSSIAN_REACH
from flowviz.density.smoothing.spectrum import Cells, Widths, occupied_box

THINNEST = 1 / 128  # of the plot
FEWEST_NEIGHBOURS = 8
LONELY = 1 / 4  # of the plot: the spacing in a pile that has fewer events in all
UNBROKEN = 4  # kernel widths; a pile is a line where each event has those neighbours within this on each side


@dataclass(frozen=True)
class Ridge:
    axis: int  # the one whose end the events are piled on
    cell: int  # where, on that axis
    thickness: float  # cells; a digitised pile fills the step to the next value
    line: Cells  # the events along the other axis; one number in one dimension
    spacing: NDArray[np.float64]  # per cell of the line: how far, in cells, its nearest events reach
    gaps: NDArray[np.float64]  # the same for its `FEWEST_NEIGHBOURS`

    def smoothed(self, size: int, widths: Widths) -> Cells:
        """Where its events are too far apart to make a line, they spread inwards as other strays do.

        A thin bell would make each of them far higher than a stray just inside the edge.
        """
        thickness = max(widths[self.axis], self.thickness, THINNEST * size)
        if len(widths) == 1:
            return np.asarray(_bells(size, np.array([self.cell]), np.array([thickness]))[0] * self.line)
        occupied = np.flatnonzero(self.line)
        width, gaps = max(widths[1 - self.axis], THINNEST * size), self.gaps[occupied]
        along = _bells(size, occupied, np.maximum(self.spacing[occupied], width))
        along *= self.line[occupied, None]
        inwards = np.minimum(thickness * (gaps / (UNBROKEN * width)) ** 2, size)
        across = _bells(size, np.full(len(occupied), self.cell), np.maximum(inwards, thickness))
        return along.T @ across if self.axis else across.T @ along


def _bells(size: int, cells: NDArray[np.intp], widths: NDArray[np.float64]) -> Cells:
    """A Gaussian about each cell, one per row, each summing to 1 inside the grid."""
    distances = np.arange(size, dtype=np.float32) - cells.astype(np.float32)[:, None]
    distances /= np.maximum(widths, THINNEST * size).astype(np.float32)[:, None]
    squares = np.minimum(np.square(distances), GAUSSIAN_REACH**2)
    bells: Cells = np.exp(-0.5 * squares) * (squares < GAUSSIAN_REACH**2)
    bells /= bells.sum(axis=1, keepdims=True)
    return bells


def _spacing(line: Cells, reach: float) -> NDArray[np.float64]:
    """Half the span of the nearest events by rank. A ridge is calm only if sparse stretches get more."""
    cumulative = np.append(0, line.cumsum(dtype=np.float64))
    if cumulative[-1] < FEWEST_NEIGHBOURS:
        return np.full(len(line), LONELY * len(line))
    ranks = (cumulative[:-1] + cumulative[1:]) / 2
    low, high = (
        np.searchsorted(cumulative, np.clip(ranks + side, 0.25, cumulative[-1] - 0.25))
        for side in (-reach, reach)
    )
    return np.asarray((high - low) / 2, np.float64)


def find_ridges(
    piles: Sequence[Pile], piled_counts: Cells, lattices: Sequence[Lattice | None]
) -> list[Ridge]:
    if not piles:
        return []
    box, left = occupied_box(piled_counts), piled_counts.copy()
    ridges = []
    for pile in piles:
        cell = box[pile.axis].start if pile.side == "low" else box[pile.axis].stop - 1
        lines = np.moveaxis(left, pile.axis, 0)
        line = np.array(lines[cell], ndmin=1)
        lines[cell] = 0  # a corner belongs to the first of its two piles
        if left.ndim == 2 and (lattice := lattices[1 - pile.axis]) is not None:
            line = lattice.matrix(len(line)) @ line
        own = lattices[pile.axis]
        thickness = 0.0 if own is None else len(left) * own.spread_at_end(pile.side)
        if line.any():
            calm = _spacing(line, max(FEWEST_NEIGHBOURS, 1.5 * np.sqrt(line.sum())))
            ridges.append(Ridge(pile.axis, cell, thickness, line, calm, _spacing(line, FEWEST_NEIGHBOURS)))
    return ridges
