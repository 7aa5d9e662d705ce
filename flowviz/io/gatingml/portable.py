"""Restating a gate so that every Gating-ML reader counts it alike.

The standard has no rings, FlowKit ignores its clamps (boundMin and boundMax), and it leaves the logarithm
of a negative value undefined. Each of these can be said with plain gates instead.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from flowviz.cytometry.gates import (
    Boolean,
    Dimension,
    Ellipsoid,
    Gate,
    KeptModes,
    Operand,
    Polygon,
    Quadrants,
    Rectangle,
    Rings,
    Shape,
)
from flowviz.cytometry.gates.dimensions import OPEN, Limits
from flowviz.cytometry.gates.evaluation import inside
from flowviz.cytometry.gates.outlines import joined, outline
from flowviz.cytometry.gates.polygons import edges_of
from flowviz.cytometry.matrix_choice import Compensation
from flowviz.cytometry.scales import Biexponential, Floats, Linear, Scale

FAR = 1e38  # beyond any event, yet within the single precision of a divider

Outline = Polygon | Rings | Ellipsoid


def portable(gate: Gate, own: Compensation = "file") -> tuple[Gate, ...]:
    """Unnamed gates, of which the last has the id and events of `gate`. The others are its parts.

    `own` is written wherever the gate uses the file's own compensation.
    """
    shape = gate.shape
    if not isinstance(shape, Boolean):
        pinned: Any = tuple(
            replace(d, compensation=own) if d.compensation == "file" else d for d in shape.dimensions
        )
        shape = replace(shape, dimensions=pinned)
    shapes = _restated(shape, gate.id)
    if gate.outside:
        shapes.append(Boolean("not", (Operand(_part(gate.id, len(shapes) - 1)),)))
    ids = [*(_part(gate.id, index) for index in range(len(shapes) - 1)), gate.id]
    return tuple(Gate(key, "", gate.parent, shape) for key, shape in zip(ids, shapes, strict=True))


def _part(key: str, index: int) -> str:
    return f"{key}.part{index + 1}"


def _restated(shape: Shape, key: str) -> list[Shape]:
    if isinstance(shape, Boolean | KeptModes):
        return [shape]
    if isinstance(shape, Rectangle):
        return [_rectangle(shape)]
    if isinstance(shape, Quadrants):
        return [_quadrants(shape)]
    if len(shape.dimensions) > 2:  # its piles lie on faces, which no rectangles cover, so the clamps stay
        return [replace(shape, dimensions=tuple(map(_standard, shape.dimensions)))]  # type: ignore[arg-type]
    if isinstance(shape, Polygon) and shape.bins:  # level and upright edges are the same on any scale
        x, y = (dimension.plain for dimension in shape.dimensions)
        return [Polygon((x, y), _points(outline(shape, (Linear(), Linear()), FAR)))]
    if any(dimension.transform != _drawable(dimension.transform) for dimension in shape.dimensions):
        x, y = (_unclamped(replace(d, transform=_drawable(d.transform))) for d in shape.dimensions)
        values = outline(shape, (x.transform, y.transform), FAR)
        return [Polygon((x, y), _points(np.column_stack([x.place(values[:, 0]), y.place(values[:, 1])])))]
    x, y = map(_unclamped, shape.dimensions)
    free = (
        replace(shape, dimensions=(x, y))
        if isinstance(shape, Ellipsoid)
        else Polygon((x, y), joined(shape.rings))
    )
    clamps = tuple(dimension.clamp for dimension in shape.dimensions)
    strips = [_rectangle(Rectangle((x, y), limits)) for limits in _strips(shape)]
    anchors = np.array([free.mean] if isinstance(free, Ellipsoid) else free.vertices).T
    if not strips and all((_clip(at, clamp) == at).all() for at, clamp in zip(anchors, clamps, strict=True)):
        return [free]
    # The shape where it is on the plot, or any strip that runs outwards from where it meets an edge.
    on_plot = Boolean("and", (Operand(_part(key, 0)), Operand(_part(key, 1))))
    shapes: list[Shape] = [free, _rectangle(Rectangle((x, y), clamps)), on_plot, *strips]
    if strips:
        shapes.append(Boolean("or", tuple(Operand(_part(key, index)) for index in range(2, len(shapes)))))
    return shapes


def _drawable(scale: Scale) -> Scale:
    """The scale itself, or the nearest in the standard for the one that has no equal there."""
    return scale.nearest_logicle if isinstance(scale, Biexponential) else scale


def _points(array: Floats) -> tuple[tuple[float, float], ...]:
    return tuple((x, y) for x, y in array.tolist())


def _standard(dimension: Dimension) -> Dimension:
    if dimension.transform == Linear() and dimension.clamp == OPEN:  # only a transform can carry bounds
        return dimension
    return replace(dimension, transform=dimension.transform.standard())


def _unclamped(dimension: Dimension) -> Dimension:
    return _standard(replace(dimension, clamp=OPEN))


def _clip(values: Floats, clamp: Limits) -> Floats:
    return Dimension("any", clamp=clamp).place(values)


def _cuts(dimension: Dimension, limits: list[float], open_below: bool) -> tuple[Dimension, list[float]]:
    """An unclamped dimension, and limits on it that part the events as `limits` do."""
    bottom, top = dimension.place([-np.inf, np.inf])
    cuts = [-FAR if limit <= bottom else FAR if limit > top else limit for limit in limits]
    if isinstance(scale := dimension.transform, Biexponential):
        return dimension.plain, [cut if abs(cut) == FAR else float(scale.inverse(cut)) for cut in cuts]
    if dimension.transform.spacing == "log" and (open_below or -FAR in cuts):
        return dimension.plain, [
            cut if abs(cut) == FAR else _antilog(dimension.transform, cut) for cut in cuts
        ]
    return _unclamped(dimension), cuts


def _antilog(transform: Scale, limit: float) -> float:
    """The least value that reaches `limit`, so that events lying on the limit keep their side."""
    with np.errstate(over="ignore"):
        nearby = min(float(transform.inverse(limit)), FAR) * (1 + np.arange(-512, 513) * 2.0**-53)
    return float(nearby[np.argmax(transform.forward(nearby) >= limit)])


def _rectangle(shape: Rectangle) -> Rectangle:
    dimensions, limits = [], []
    for dimension, (low, high) in zip(shape.dimensions, shape.limits, strict=True):
        free, cuts = _cuts(dimension, [end for end in (low, high) if end is not None], low is None)
        top = None if high is None or cuts[-1] == FAR else cuts[-1]
        bottom = -FAR if low is None else cuts[0]
        dimensions.append(free)
        limits.append((None if bottom == -FAR and top is not None else bottom, top))  # one end is required
    return Rectangle(tuple(dimensions), tuple(limits))


def _quadrants(shape: Quadrants) -> Quadrants:
    dimensions, dividers = [], []
    for dimension, values in zip(shape.dimensions, shape.dividers, strict=True):
        free, cuts = _cuts(dimension, list(values), open_below=True)
        dimensions.append(free)
        # Dividers that were sent far away must still differ.
        dividers.append(tuple(cut + (FAR * 1e-4 * i if abs(cut) == FAR else 0) for i, cut in enumerate(cuts)))
    unnamed = tuple(replace(quadrant, name="") for quadrant in shape.quadrants)
    return Quadrants(tuple(dimensions), tuple(dividers), unnamed)


def _strips(shape: Outline) -> Iterator[tuple[Limits, ...]]:
    """The rectangles, beyond the clamps, whose events pile up inside the shape."""
    clamps = [dimension.clamp for dimension in shape.dimensions]
    axes = Dimension(0, clamp=clamps[0]), Dimension(1, clamp=clamps[1])
    probed = replace(shape, dimensions=axes)
    for axis, (low, high) in enumerate(clamps):
        clamp = clamps[1 - axis]
        for end, beyond in ((low, (None, low)), (high, (high, None))):
            if end is None:
                continue
            ends = [each for each in clamp if each is not None] or [0.0]
            cuts = np.unique(_clip(np.append(_crossings(shape, axis, end), ends), clamp))
            reach = 1 + np.abs(cuts).max()
            probes = np.concatenate([[cuts[0] - reach], (cuts[:-1] + cuts[1:]) / 2, [cuts[-1] + reach]])
            columns = {axes[axis]: np.full(len(probes), end, float), axes[1 - axis]: _clip(probes, clamp)}
            stretches = zip(
                inside(probed, columns.__getitem__), pairwise([None, *cuts.tolist(), None]), strict=True
            )
            for held, group in groupby(stretches, key=lambda stretch: bool(stretch[0])):
                run = [limits for _, limits in group]
                along = run[0][0], run[-1][1]
                if held:
                    yield (along, beyond) if axis else (beyond, along)


def _crossings(shape: Outline, axis: int, at: float) -> Floats:
    """Where the outline meets the line on which coordinate `axis` equals `at`."""
    other = 1 - axis
    if isinstance(shape, Ellipsoid):
        precision, offset = np.linalg.inv(shape.covariance), at - shape.mean[axis]
        constant = precision[axis, axis] * offset**2 - shape.distance_square
        roots = np.roots([precision[other, other], (precision[0, 1] + precision[1, 0]) * offset, constant])
        return np.asarray(roots[np.isreal(roots)].real + shape.mean[other], np.float64)
    edges = edges_of(shape.rings)
    sides = np.sign(edges[:, :, axis] - at)
    start, end = edges[sides[:, 0] != sides[:, 1]].transpose(1, 2, 0)
    share = (at - start[axis]) / (end[axis] - start[axis])
    return np.asarray(np.where(share == 1, end[other], start[other] + share * (end[other] - start[other])))
