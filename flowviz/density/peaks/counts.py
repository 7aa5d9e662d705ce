"""The counts that peaks are looked for in: no piles, no comb of digitisation, and on grids of any size."""

import numpy as np

from flowviz.density.binning.binned import Binned
from flowviz.density.binning.digitisation import find_lattice
from flowviz.density.smoothing.spectrum import Cells

COARSEST_ROUNDING = 0.45  # of the plot: three values may be one rounded population, but two are categories


def even_counts(binned: Binned) -> Cells:
    """The unpiled counts, with each digitised value spread over its step.

    A map finds the steps from some of the events. A test needs them all, since a rare value that was left
    unspread would stand alone like a population.
    """
    counts = binned.counts
    for axis, row in enumerate(binned.positions):
        if binned.lattices[axis] is None:
            continue
        piled_sides = [pile.side for pile in binned.piles if pile.axis == axis]
        if lattice := find_lattice(row, binned.grid.size, piled_sides, COARSEST_ROUNDING):
            matrix = lattice.matrix(binned.grid.size)
            counts = counts @ matrix.T if axis else matrix @ counts
    return counts


def coarser(counts: Cells, size: int) -> Cells:
    """Counts on fewer cells. A cell that straddles two of the new ones is shared between them."""
    if size == len(counts):
        return counts
    edges = np.linspace(0, len(counts), size + 1, dtype=np.float32)
    shares = np.diff(np.clip(edges[:, None] - np.arange(len(counts), dtype=np.float32), 0, 1), axis=0)
    return np.asarray(shares @ counts @ shares.T)


def finer(cells: np.ndarray, size: int) -> np.ndarray:
    """The same values on more cells."""
    repeats = np.bincount(np.arange(size) * len(cells) // size)
    return cells.repeat(repeats, axis=1).repeat(repeats, axis=0)
