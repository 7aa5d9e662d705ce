"""The equal-count histogram: bins of unequal size that all hold about as many events.

In one dimension its edges are order statistics (Wegman). In two, each box is cut at a quantile again and
again, across its longer side. The bandwidth sets how many bins there are: as many as make the bin of a
typical event that wide.
"""

import math

import numpy as np
from numpy.typing import NDArray

from flowviz.density.binning.binned import Binned
from flowviz.density.estimators.bandwidths import Survey
from flowviz.density.estimators.base import Estimator
from flowviz.density.estimators.histograms import HISTOGRAM
from flowviz.density.smoothing.spectrum import Cells, Widths, frequencies, occupied_box

Boxes = NDArray[np.intp]  # (boxes, 2 axes, low and high), in cells


def bin_count(counts: Cells, widths: Widths) -> int:
    """How many bins give the typical event, by the geometric mean of the density, a bin of these widths."""
    from scipy.fft import dctn, idctn  # slow to import, and no other estimator needs it

    # A Gaussian blur only damps each cosine wave.
    gains = np.ix_(
        *(np.exp(-0.5 * (frequencies(len(counts)) * width / HISTOGRAM.span) ** 2) for width in widths)
    )
    heights = idctn(dctn(counts) * math.prod(gains)).clip(0)
    n = float(counts.sum(dtype=np.float64))
    typical = math.exp(float(np.vdot(counts, np.log(heights + 1e-20))) / n)
    return max(1, round(min(n / (typical * math.prod(widths)), n, counts.size)))


def split(counts: Cells, bins: int, widths: Widths) -> tuple[Boxes, NDArray[np.float64]]:
    """Cut a two-dimensional grid into at most `bins` boxes, a whole generation at a time.

    Returns the boxes and their counts. Cuts fall between cells, so a crowded cell is a bin of its own.
    """
    table = np.pad(counts.cumsum(axis=0, dtype=np.float64).cumsum(axis=1), ((1, 0), (1, 0)))

    def held(boxes: Boxes) -> NDArray[np.float64]:
        (x0, x1), (y0, y1) = boxes.transpose(1, 2, 0)
        return np.asarray(table[x1, y1] - table[x0, y1] - table[x1, y0] + table[x0, y0])

    def below(boxes: Boxes, axes: NDArray[np.intp], cuts: NDArray[np.intp], end: int = 1) -> Boxes:
        parts = boxes.copy()
        parts[np.arange(len(boxes)), axes, end] = cuts
        return parts

    quota = table[-1, -1] / bins
    boxes, finished = np.array([[(0, side) for side in counts.shape]], np.intp), []
    while len(boxes):
        totals, sides = held(boxes), boxes[..., 1] - boxes[..., 0]
        shares = np.rint(totals / quota)
        done = (shares < 2) | (sides.max(axis=1) == 1)
        finished.append(boxes[done])
        boxes, totals, sides, shares = (array[~done] for array in (boxes, totals, sides, shares))
        axes = np.argmax((sides > 1) * sides / widths, axis=1)
        wanted = totals * (shares // 2) / shares
        start, stop = boxes[np.arange(len(boxes)), axes].T
        low, high = start, stop
        while (high - low > 1).any():
            middle = (low + high) // 2
            short = held(below(boxes, axes, middle)) < wanted
            low, high = np.where(short, middle, low), np.where(short, high, middle)
        nearer_low = held(below(boxes, axes, low)) + held(below(boxes, axes, high)) > 2 * wanted
        cuts = np.clip(np.where(nearer_low, low, high), start + 1, stop - 1)
        boxes = np.concatenate([below(boxes, axes, cuts), below(boxes, axes, cuts, end=0)])
    boxes = np.concatenate(finished)
    return boxes, held(boxes)


def _paint(shape: tuple[int, ...], boxes: Boxes, held: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each box's count, spread evenly over its cells."""
    (x0, x1), (y0, y1) = boxes.transpose(1, 2, 0)
    # Whole numbers sum without rounding, so a box's cells are exactly level.
    corners = np.zeros((shape[0] + 1, shape[1] + 1), np.intp)
    for x, y, sign in ((x0, y0, 1), (x1, y0, -1), (x0, y1, -1), (x1, y1, 1)):
        np.add.at(corners, (x, y), sign * np.arange(len(boxes)))
    heights = np.maximum(held, 0) / ((x1 - x0) * (y1 - y0))
    return np.asarray(heights[corners.cumsum(axis=0).cumsum(axis=1)[:-1, :-1]])


def _between_order_statistics(fine: Cells, bins: int, size: int) -> Cells:
    cumulative = np.append(0, fine.cumsum(dtype=np.float64))
    (occupied,) = occupied_box(fine)
    ranks = np.linspace(0, cumulative[-1], bins + 1)
    inner = np.interp(ranks[1:-1], cumulative, np.arange(len(cumulative)))
    edges = np.concatenate([[occupied.start], inner, [occupied.stop]])
    return np.diff(np.interp(np.linspace(0, len(fine), size + 1), edges, ranks)).astype(np.float32)


def _smooth(binned: Binned, widths: Widths) -> Cells:
    counts = binned.spread_counts
    bins = bin_count(counts, widths)
    if counts.ndim == 1:
        return _between_order_statistics(binned.fine_spread_counts, bins, len(counts))
    occupied = occupied_box(counts)
    cells = np.zeros_like(counts)
    cells[occupied] = _paint(counts[occupied].shape, *split(counts[occupied], bins, widths))
    return cells


def _automatic_widths(binned: Binned, survey: Survey) -> Widths:
    """Narrower than the histogram's, to make up for the very wide bins in the tails."""
    return tuple(0.7 * width for width in HISTOGRAM.automatic_widths(binned, survey))


EQUAL_COUNT = Estimator("Equal-count histogram", "typical bin", _automatic_widths, _smooth, HISTOGRAM.span)
