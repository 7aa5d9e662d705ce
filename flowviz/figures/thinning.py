"""Fewer vertices for the screen, without moving a line past a noticeable share of the cells."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flowviz.analysis.projection import GRID
from flowviz.analysis.settings import Interval
from flowviz.density.contours.lines import Contour

PASSES = 4
UNSEEN = 0.08  # cells: a tenth of a pixel
MOVED_SHARE = 1e-3
VERTICES_PER_CELL = 3  # along a traced line, roughly


@dataclass(frozen=True, eq=False)
class Strokes:
    """Many rings as one run of vertices, with NaN after each ring."""

    x: NDArray[np.float64]
    y: NDArray[np.float64]
    contour: NDArray[np.intp]  # which contour each vertex belongs to, ascending


def strokes(contours: list[Contour], x_bounds: Interval, y_bounds: Interval) -> Strokes:
    if not contours:
        return Strokes(np.empty(0), np.empty(0), np.empty(0, np.intp))
    cell_x, cell_y = ((high - low) / GRID for low, high in (x_bounds, y_bounds))
    sizes = np.array([len(contour.vertices) for contour in contours])
    rings = np.array([len(contour.ring_starts) - 1 for contour in contours])
    starts = sizes.cumsum() - sizes
    ends = np.concatenate([c.ring_starts[1:] + at for c, at in zip(contours, starts, strict=True)])
    # As complex numbers, a vertex is moved in one step and not two.
    points = np.concatenate([contour.vertices for contour in contours]).view(np.complex128).ravel()
    points = np.insert(points, ends, complex(np.nan, np.nan))

    length = sizes / VERTICES_PER_CELL
    share_per_cell_moved = np.array([contour.level for contour in contours]) * cell_x * cell_y * length
    radius = length / rings / (2 * np.pi)  # under heavy smoothing, cells are denser than the level says
    tolerance = np.minimum(UNSEEN, MOVED_SHARE / np.maximum(share_per_cell_moved, 1 / radius))
    stops = (sizes + rings).cumsum()
    limits = np.repeat(np.square(tolerance, dtype=np.float32), sizes + rings)
    x = ((points.real - x_bounds[0]) / cell_x).astype(np.float32)
    y = ((points.imag - y_bounds[0]) / cell_y).astype(np.float32)
    left = np.arange(len(points))
    for _ in range(PASSES):
        # Every other vertex goes if it is near the chord between its neighbours. NaN keeps ring ends.
        chord_x, chord_y = x[2::2] - x[:-2:2], y[2::2] - y[:-2:2]
        cross = (x[1:-1:2] - x[:-2:2]) * chord_y - (y[1:-1:2] - y[:-2:2]) * chord_x
        keep = np.ones(len(x), bool)
        keep[1:-1:2] = ~(cross**2 < limits[1:-1:2] * (chord_x**2 + chord_y**2))
        kept = keep.nonzero()[0]
        x, y, limits, left = x.take(kept), y.take(kept), limits.take(kept), left.take(kept)
    points = points.take(left)
    return Strokes(points.real, points.imag, stops.searchsorted(left, "right"))
