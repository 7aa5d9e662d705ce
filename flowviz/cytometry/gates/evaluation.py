"""Which events a shape holds."""

from collections.abc import Callable, Sequence
from functools import lru_cache, reduce

import numpy as np

from flowviz.cytometry.gates.bins import inside_bins
from flowviz.cytometry.gates.classifier import KeptModes
from flowviz.cytometry.gates.dimensions import CHUNK, LINEAR, OPEN, Dimension, Limits
from flowviz.cytometry.gates.polygons import Mask, inside_rings
from flowviz.cytometry.gates.shapes import Boolean, Ellipsoid, Polygon, Rectangle, Rings
from flowviz.cytometry.scales import Floats

Values = Callable[[Dimension], Floats]
MaskOf = Callable[[str], Mask]

DOUBT = 1e-9  # far more than any transform's rounding


def combined(shape: Boolean, mask_of: MaskOf) -> Mask:
    """The events in `shape`, as a new array. `mask_of` gives an operand's events, by its id."""
    masks = (~mask_of(each.id) if each.complement else mask_of(each.id) for each in shape.operands)
    if shape.operator == "not":
        return ~next(masks)
    return reduce(np.logical_and if shape.operator == "and" else np.logical_or, masks)


def inside(shape: Rectangle | Polygon | Rings | Ellipsoid | KeptModes, values: Values) -> Mask:
    """The events in `shape`, given each dimension's coordinates by `values`. NaN is outside."""
    if isinstance(shape, KeptModes):
        return shape.holds(shape.classifier.labels(shape.dimensions, values))
    if isinstance(shape, Rectangle):
        pairs = zip(shape.dimensions, shape.limits, strict=True)
        return reduce(np.logical_and, (_in_range(values(d.plain), d, limits) for d, limits in pairs))
    columns = [values(dimension) for dimension in shape.dimensions]
    if isinstance(shape, Ellipsoid):
        return _in_ellipsoid(shape, columns)
    if isinstance(shape, Polygon) and shape.bins:
        return inside_bins(shape.vertices, shape.bins, columns)
    return inside_rings(shape.rings, columns[0], columns[1], [d.clamp[1] for d in shape.dimensions])


def inside_among(shape: Polygon | Rings | Ellipsoid, plain: Values, among: Mask | None) -> Mask:
    """`inside(shape) & among`. Only the events near the shape are transformed.

    Args:
        shape: The gate's shape.
        plain: Gives the values of a dimension's `plain` form.
        among: The parent's events, or None for all.
    """
    held = inside(Rectangle(shape.dimensions, _box_around(shape)), plain)
    rows = np.flatnonzero(held if among is None else held & among)
    held[:] = False
    held[rows] = inside(shape, lambda dimension: dimension.place(plain(dimension.plain).take(rows)))
    return held


def _box_around(shape: Polygon | Rings | Ellipsoid) -> tuple[Limits, ...]:
    if isinstance(shape, Polygon) and shape.bins:  # its bins reach past its vertices
        return OPEN, OPEN
    if isinstance(shape, Ellipsoid):
        precision = np.linalg.inv(shape.covariance)
        scales, axes = np.linalg.eigh((precision + precision.T) / 2)
        if not scales.min() > DOUBT * scales.max() > 0:  # unbounded, or too thin to measure
            return (OPEN,) * len(shape.dimensions)
        reach = 1.001 * np.sqrt(shape.distance_square * (axes**2 / scales).sum(axis=1))
        corners = shape.mean + np.array([-reach, reach])
    else:
        corners = np.concatenate(shape.rings, dtype=np.float64)
    return tuple(zip(corners.min(axis=0), np.nextafter(corners.max(axis=0), np.inf), strict=True))


def _in_range(plain: Floats, dimension: Dimension, limits: Limits) -> Mask:
    low, high = limits
    held = plain == plain if low is None else _at_least(plain, dimension, low)
    if high is not None:
        held &= ~_at_least(plain, dimension, high)
    return held


def _at_least(plain: Floats, dimension: Dimension, limit: float) -> Mask:
    """`dimension.place(plain) >= limit`, transforming only the events that rounding could decide."""
    if dimension.transform == LINEAR and dimension.clamp == OPEN:
        return plain >= limit
    bottom, top, below, above = _landmarks(dimension, limit)
    if limit <= bottom:
        return np.asarray(plain == plain)
    if limit > top:
        return np.zeros(len(plain), bool)
    reached: Mask = plain >= above
    if (doubtful := (plain >= below) ^ reached).any():
        reached[doubtful] = dimension.place(plain[doubtful]) >= limit
    return reached


@lru_cache(maxsize=1024)  # each tube, and each block of a large one, asks for the same
def _landmarks(dimension: Dimension, limit: float) -> tuple[float, ...]:
    """The lowest and highest coordinates, and the plain values just either side of the `limit`."""
    slack = DOUBT * max(abs(limit), 1)
    with np.errstate(all="ignore"):
        return *dimension.place([-np.inf, np.inf]), *dimension.transform.inverse(
            [limit - slack, limit + slack]
        )


def _in_ellipsoid(shape: Ellipsoid, columns: Sequence[Floats]) -> Mask:
    precision = np.linalg.inv(shape.covariance)
    weights = np.triu(precision + precision.T, 1) + np.diag(np.diag(precision))
    held = np.empty(len(columns[0]), bool)
    with np.errstate(invalid="ignore", over="ignore"):
        for start in range(0, len(held), CHUNK):
            chunk = slice(start, start + CHUNK)
            offsets = [column[chunk] - mean for column, mean in zip(columns, shape.mean, strict=True)]
            distance = np.zeros(len(offsets[0]))
            for i, j in zip(*np.triu_indices(len(offsets)), strict=True):
                distance += weights[i, j] * offsets[i] * offsets[j]
            held[chunk] = distance <= shape.distance_square
    return held
