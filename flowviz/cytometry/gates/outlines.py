"""Any two-dimensional gate as one plain polygon, for programs that lack its scale, bins, clamps or shape."""

from collections.abc import Sequence

import numpy as np

from flowviz.cytometry.gates.bins import Bins, held_bins
from flowviz.cytometry.gates.dimensions import Dimension
from flowviz.cytometry.gates.polygons import Mask, edges_of, inside_rings
from flowviz.cytometry.gates.shapes import Ellipsoid, Polygon, Ring, Rings
from flowviz.cytometry.scales import Floats, Scale
from flowviz.errors import FlowvizError

ELLIPSE_VERTICES = 2048
STRAYING = 1e-7  # of the gate's size: how far a straight piece may lie from the edge that it stands for
MOST_PIECES = 16_000
INSET = 1e-7  # of a bin

Corner = tuple[int, int]


def outline(shape: Polygon | Rings | Ellipsoid, scales: Sequence[Scale], far: float) -> Floats:
    """The vertices, as untransformed values, of a polygon that holds the same events with no clamp.

    Args:
        shape: A gate in two dimensions.
        scales: The two on which the polygon's edges will be straight.
        far: A value beyond every event. The polygon runs out to it where the gate holds a pile on a clamp.
    """
    if isinstance(shape, Polygon) and shape.bins:
        return _staircase(shape, far)
    ring = _around(shape) if isinstance(shape, Ellipsoid) else joined(shape.rings)
    edges = edges_of([ring])
    for axis, dimension in enumerate(shape.dimensions):
        for end in (end for end in dimension.clamp if end is not None):
            edges = _cut(edges, axis, end)
    edges = _straight_on(edges, shape.dimensions, scales)
    values = np.empty_like(edges)
    for axis, dimension in enumerate(shape.dimensions):
        with np.errstate(over="ignore"):
            values[:, :, axis] = dimension.transform.inverse(edges[:, :, axis]).clip(-far, far)
        (low, high), middles = dimension.clamp, edges[:, :, axis].mean(axis=1)
        values[middles <= (-np.inf if low is None else low), :, axis] = -far
        values[middles >= (np.inf if high is None else high), :, axis] = far
    vertices = values.reshape(-1, 2)
    distinct = (vertices != np.roll(vertices, 1, axis=0)).any(axis=1)
    return vertices[distinct] if distinct.sum() >= 3 else vertices


def joined(rings: Sequence[Ring]) -> Ring:
    """One polygon that walks to each ring and back along the same level and upright lines, which cancel.

    Holes turn the other way from islands, so the winding rule gives what the even-odd rule gives.
    """
    if len(rings) == 1:
        return rings[0]
    x, y = np.array([ring[0] for ring in rings], np.float64).T
    in_all = inside_rings(rings, x, y)
    home = rings[0][0]
    vertices: list[tuple[float, float]] = []
    for index, ring in enumerate(rings):
        is_hole = in_all[index] != inside_rings([ring], x[[index]], y[[index]])[0]
        clockwise = np.linalg.det(edges_of([ring]) - ring[0]).sum() < 0
        turned = ring if clockwise == is_hole else (ring[0], *ring[:0:-1])
        bend = (ring[0][0], home[1])
        vertices += [home, bend, *turned, ring[0], bend] if index else turned
    return tuple(vertices)


def _around(shape: Ellipsoid) -> Ring:
    precision = np.linalg.inv(shape.covariance)
    weights, axes = np.linalg.eigh((precision + precision.T) / 2)
    if weights.min() <= 0:
        raise FlowvizError("The ellipse is not closed, so no polygon can stand for it. Draw it again.")
    step = 2 * np.pi / ELLIPSE_VERTICES
    angles = step * np.arange(ELLIPSE_VERTICES)
    radii = np.sqrt(shape.distance_square / weights * step / np.sin(step))  # which keeps the area
    points = shape.mean + (np.column_stack([np.cos(angles), np.sin(angles)]) * radii) @ axes.T
    return tuple((x, y) for x, y in points.tolist())


def _split(edges: Floats, chosen: Mask, points: Floats) -> Floats:
    """`edges`, with each of the `chosen` parted at its row of `points`."""
    parted = np.repeat(edges, 1 + chosen, axis=0)
    firsts = np.flatnonzero(chosen) + np.arange(len(points))
    parted[firsts, 1] = parted[firsts + 1, 0] = points
    return parted


def _cut(edges: Floats, axis: int, at: float) -> Floats:
    crossing = np.sign(edges[:, :, axis] - at).prod(axis=1) < 0
    start, end = edges[crossing].transpose(1, 0, 2)
    points = start + ((at - start[:, axis]) / (end - start)[:, axis])[:, None] * (end - start)
    points[:, axis] = at
    return _split(edges, crossing, points)


def _straight_on(edges: Floats, dimensions: Sequence[Dimension], scales: Sequence[Scale]) -> Floats:
    """Halves each edge until its pieces are as good as straight on the other `scales`."""
    if all(dimension.transform == scale for dimension, scale in zip(dimensions, scales, strict=True)):
        return edges
    size = np.ptp(edges, axis=(0, 1)) + 1e-100
    for _ in range(40):
        strayed = np.zeros(len(edges))
        for share in (0.3, 0.7):  # not the middle, where an edge that bends both ways is straight
            probes = np.empty((len(edges), 2))
            with np.errstate(all="ignore"):
                for axis, (dimension, scale) in enumerate(zip(dimensions, scales, strict=True)):
                    ends = scale.forward(dimension.transform.inverse(edges[:, :, axis]))
                    probes[:, axis] = dimension.transform.forward(scale.inverse(ends @ [1 - share, share]))
                run, offset = (edges[:, 1] - edges[:, 0]) / size, (probes - edges[:, 0]) / size
                across = np.abs(run[:, 0] * offset[:, 1] - run[:, 1] * offset[:, 0]) / np.hypot(*run.T)
            strayed = np.fmax(strayed, across)
        bent = strayed > STRAYING
        if not bent.any() or len(edges) + bent.sum() > MOST_PIECES:
            break
        edges = _split(edges, bent, edges[bent].mean(axis=1))
    return edges


def _staircase(shape: Polygon, far: float) -> Floats:
    """Around the bins that the polygon holds. Each vertex is just within one, so it survives binning."""
    held = held_bins(shape.vertices, shape.bins)
    sides = []
    for axis, (dimension, bins) in enumerate(zip(shape.dimensions, shape.bins, strict=True)):
        first, last = bins.of_events(dimension.place([-np.inf, np.inf]))
        held = held.take(range(first, last + 1), axis)
        sides.append(_bin_sides(dimension.transform, bins, np.arange(first, last + 2), far))
    rings = [
        tuple((sides[0][x][starts_x], sides[1][y][starts_y]) for x, y, starts_x, starts_y in ring)
        for ring in _borders(held)
    ]
    return np.array(joined(rings) if rings else [(far, far)] * 3)


def _bin_sides(scale: Scale, bins: Bins, numbers: np.ndarray, far: float) -> list[list[float]]:
    """For each border between bins, the value where the lower one ends, and where the upper one starts."""
    borders = bins.origin + numbers * bins.width
    ends, starts, later = (scale.inverse(borders + shift * bins.width) for shift in (-INSET, 0, INSET))
    sides = np.column_stack([ends, np.where(bins.of(scale.forward(starts)) < numbers, later, starts)])
    sides[0], sides[-1] = -far, far
    return list(sides.tolist())


def _borders(held: Mask) -> list[list[tuple[int, int, bool, bool]]]:
    """The corners of each ring around the true cells, and whether the inside is to their right and above."""
    padded = np.pad(held, 1)
    onward: dict[Corner, list[Corner]] = {}  # the steps that leave each corner, with the inside on their left
    for (dx, dy), (from_x, from_y) in {
        (1, 0): (0, 0),
        (0, 1): (1, 0),
        (-1, 0): (1, 1),
        (0, -1): (0, 1),
    }.items():
        to_the_right = np.roll(padded, (-dy, dx), axis=(0, 1))[1:-1, 1:-1]
        for x, y in np.argwhere(held & ~to_the_right).tolist():
            onward.setdefault((x + from_x, y + from_y), []).append((dx, dy))
    rings = []
    for start, leaving in onward.items():
        while leaving:
            (x, y), steps = start, list[tuple[int, int, int, int]]()
            while not steps or (x, y) != start:
                dx, dy = onward[x, y].pop()
                steps.append((x, y, dx, dy))
                x, y = x + dx, y + dy
            turns = zip(steps, [steps[-1], *steps], strict=False)
            rings.append(
                [(x, y, dy + py < 0, dx + px > 0) for (x, y, dx, dy), (*_, px, py) in turns if dx != px]
            )
    return rings
