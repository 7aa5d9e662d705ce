"""Plain geometry on drawn lines, independent of the code that draws them."""

import numpy as np


def inside_rings(points, rings):
    """Even-odd ray casting. Sorting by y lets each edge test only the points level with it."""
    order = np.argsort(points[:, 1])
    x, y = np.asarray(points, float)[order].T
    inside = np.zeros(len(points), bool)
    for ring in rings:
        stops = np.searchsorted(y, ring[:, 1])
        for i in np.flatnonzero(np.diff(stops)):
            (x0, y0), (x1, y1) = ring[i], ring[i + 1]
            level = slice(min(stops[i : i + 2]), max(stops[i : i + 2]))
            inside[level] ^= x[level] < x0 + (y[level] - y0) * (x1 - x0) / (y1 - y0)
    return inside[np.argsort(order)]


def enclosed_area(rings):
    """Holes wind the other way, so their signed areas subtract."""
    return abs(sum(np.sum(r[:-1, 0] * r[1:, 1] - r[1:, 0] * r[:-1, 1]) for r in rings)) / 2


def hovered_rings(x, y, percents):
    """A Plotly trace's rings, which NaN parts, each with its own percentage and its level's on hover."""
    ends, percents = np.flatnonzero(np.isnan(x)), np.reshape(percents, (len(x), -1))
    return [
        (np.array([x[start:stop], y[start:stop]], float).T, *percents[start, :2].tolist())
        for start, stop in zip([0, *(ends + 1)], ends, strict=False)
    ]


def rings_by_share(x, y, percents):
    """The same rings, grouped by their level's percentage."""
    found = {}
    for ring, _, of_level in hovered_rings(x, y, percents):
        found.setdefault(of_level, []).append(ring)
    return found
