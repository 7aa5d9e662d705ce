"""Which points lie inside closed rings, by the even-odd rule.

A coarse raster settles every point whose cell no edge touches, so the time hardly grows with the number
of vertices. The few points left get the exact crossing test.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from flowviz.cytometry.gates.dimensions import CHUNK
from flowviz.cytometry.gates.shapes import Ring
from flowviz.cytometry.scales import Floats

Mask = NDArray[np.bool_]

SIDE = 256  # cells; the outer two on each side are a margin that takes everything beyond the rings
MARGIN = 2.5
FEWEST_FOR_RASTER = 20_000
ON_EDGE = 2  # a raster cell's state; 0 is outside and 1 inside


def edges_of(rings: Sequence[Ring]) -> Floats:
    """The edges of `rings`, indexed [edge, start or end, x or y]."""
    corners = [np.array(ring, np.float64) for ring in rings]
    return np.concatenate([np.stack([ring, np.roll(ring, -1, axis=0)], axis=1) for ring in corners])


def inside_rings(
    rings: Sequence[Ring], x: Floats, y: Floats, tops: Sequence[float | None] = (None, None)
) -> Mask:
    """Which points (`x`, `y`) lie inside an odd number of `rings`.

    Points on a lower or left edge are inside, and those on an upper or right edge are not. The exception
    is points piled on `tops`, the upper clamps: an edge drawn along the pile holds it.
    """
    edges = edges_of(rings)
    low, high = edges.min(axis=(0, 1)), edges.max(axis=(0, 1))
    wide_enough = (high - low > 1e-9 * np.maximum(np.abs(low), np.abs(high)) + 1e-100).all()
    if len(x) >= FEWEST_FOR_RASTER and wide_enough:
        states = _look_up(*_raster(tuple(tuple(map(tuple, ring)) for ring in rings)), x, y)
    else:
        states = np.full(len(x), ON_EDGE, np.uint8)
    rows = np.flatnonzero(states == ON_EDGE)
    x, y = (
        column[rows] if top is None else np.minimum(column[rows], np.nextafter(top, -np.inf))
        for column, top in zip((x, y), tops, strict=True)
    )
    order = np.argsort(y)
    states[rows[order]] = _odd_crossings(edges, x[order], y[order]) & np.isfinite(x[order])
    return states.view(np.bool_)


def _odd_crossings(edges: Floats, x: Floats, rising_y: Floats) -> Mask:
    """Whether a ray to the right of each point crosses an odd number of edges."""
    odd = np.zeros(len(x), bool)
    spans = np.searchsorted(rising_y, np.sort(edges[:, :, 1], axis=1))
    met = spans[:, 0] < spans[:, 1]
    with np.errstate(invalid="ignore", over="ignore"):
        for ((x0, y0), (x1, y1)), (start, stop) in zip(edges[met].tolist(), spans[met].tolist(), strict=True):
            along, across = (x1 - x0) * (rising_y[start:stop] - y0), (x[start:stop] - x0) * (y1 - y0)
            odd[start:stop] ^= along > across if y1 > y0 else along < across
    return odd


@lru_cache(maxsize=32)  # each tube, and each block of a large one, asks for the same
def _raster(rings: tuple[Ring, ...]) -> tuple[NDArray[np.uint8], Floats, Floats]:
    """Each cell's state, indexed [y, x], with the raster's origin and the size of a cell."""
    edges = edges_of(rings)
    cell = np.ptp(edges, axis=(0, 1)) / (SIDE - 2 * MARGIN)
    origin = edges.min(axis=(0, 1)) - MARGIN * cell
    edges = (edges - origin) / cell
    centres = np.arange(SIDE) + 0.5
    states = _odd_crossings(edges, np.tile(centres, SIDE), np.repeat(centres, SIDE))
    raster = states.view(np.uint8).reshape(SIDE, SIDE)
    for batch in np.array_split(edges, len(edges) // 1000 + 1):
        starts, runs = batch[:, 0], batch[:, 1] - batch[:, 0]
        # Marks at most half a cell apart leave no part of an edge more than a quarter cell from one.
        counts = (2 * np.abs(runs).max(axis=1)).astype(np.intp) + 2
        edge = np.repeat(np.arange(len(batch)), counts)
        along = (np.arange(len(edge)) - (np.cumsum(counts) - counts)[edge]) / (counts[edge] - 1)
        marks = starts[edge] + along[:, None] * runs[edge]
        for shift in ((-0.26, -0.26), (-0.26, 0.26), (0.26, -0.26), (0.26, 0.26)):
            column, row = (marks + shift).astype(np.intp).T
            raster[row, column] = ON_EDGE
    return raster, origin, cell


def _look_up(
    raster: NDArray[np.uint8], origin: Floats, cell: Floats, x: Floats, y: Floats
) -> NDArray[np.uint8]:
    states = np.empty(len(x), np.uint8)
    with np.errstate(invalid="ignore", over="ignore"):
        for start in range(0, len(x), CHUNK):
            chunk = slice(start, start + CHUNK)
            column, row = (
                _cells(values[chunk], origin[axis], cell[axis]) for axis, values in enumerate((x, y))
            )
            row *= SIDE
            row += column
            raster.take(row, out=states[chunk], mode="clip")
    return states


def _cells(values: Floats, origin: float, cell: float) -> NDArray[np.int32]:
    """NaN and overflow cast to zero or to an extreme integer, so they too end in the margin."""
    scaled = values - origin
    scaled *= 1 / cell
    cells = scaled.astype(np.int32)
    return np.clip(cells, np.int32(0), np.int32(SIDE - 1), out=cells)
