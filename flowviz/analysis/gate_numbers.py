"""A gate's numbers in its channels' original units, to be read and to be typed."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np

from flowviz.analysis.gate_placement import Points
from flowviz.analysis.settings import Settings
from flowviz.cytometry import gates
from flowviz.cytometry.gates import Dimension, Shape
from flowviz.cytometry.gates.classifier import FIXED_BORDERS
from flowviz.cytometry.gates.dimensions import Limits
from flowviz.errors import FlowvizError

MOST_CORNERS = 60  # a polygon with more is a traced line, whose points nobody types


class Entry(Settings):
    """One of a gate's numbers. An "end" is how far the gate reaches: index 0 is the low end, 1 the high."""

    kind: Literal["end", "divider", "corner"]
    index: int
    dimension: int


def numbers_of(shape: Shape) -> dict[Entry, float | None]:
    """All that can be typed for `shape`. None is an open end."""
    if isinstance(shape, gates.KeptModes):
        raise FlowvizError(FIXED_BORDERS)
    found: dict[Entry, float | None] = {}
    for along, dimension in enumerate(shape.dimensions):
        kinds: dict[Any, Any] = {}
        if isinstance(shape, gates.Quadrants):
            kinds["divider"] = shape.dividers[along]
        else:
            kinds["end"] = _ends(shape, along)
        if isinstance(shape, gates.Polygon) and len(shape.vertices) <= MOST_CORNERS:
            kinds["corner"] = [vertex[along] for vertex in shape.vertices]
        for kind, coordinates in kinds.items():
            for index, at in enumerate(coordinates):
                value = None if at is None else float(dimension.transform.inverse(at))
                found[Entry(kind=kind, index=index, dimension=along)] = value
    return found


def with_numbers(shape: Shape, typed: dict[Entry, float | None]) -> Shape:
    """The `shape` with the `typed` numbers. New ends stretch a polygon or an ellipse to reach them."""
    if not typed.keys() <= numbers_of(shape).keys():
        raise FlowvizError("This gate has no such number.")
    for along in sorted({entry.dimension for entry in typed}):
        dimension, ends = shape.dimensions[along], {}
        placed = {e: _coordinate(shape, dimension, v) for e, v in typed.items() if e.dimension == along}
        changed: Any = shape
        if isinstance(shape, gates.Quadrants):
            dividers = {entry.index: at for entry, at in placed.items()}
            changed = replace(
                shape, dividers=_but(shape.dividers, {along: _but(shape.dividers[along], dividers)})
            )
        else:
            for entry, at in placed.items():
                if entry.kind == "corner":
                    corner = _but(changed.vertices[entry.index], {along: at})
                    changed = replace(changed, vertices=_but(changed.vertices, {entry.index: corner}))
                else:
                    ends[entry.index] = at
            changed = _with_ends(changed, along, _but(_ends(changed, along), ends)) if ends else changed
        opened = _unclamped(dimension, [at for at in placed.values() if at is not None])
        shape = replace(changed, dimensions=_but(shape.dimensions, {along: opened}))
    return shape


def _but(items: tuple[Any, ...], changes: dict[int, Any]) -> Any:
    return tuple(changes.get(index, item) for index, item in enumerate(items))


def _coordinate(shape: Shape, dimension: Dimension, value: float | None) -> float | None:
    if value is None:
        if not isinstance(shape, gates.Rectangle):
            raise FlowvizError("Only a rectangle or a range can have an open end. Give a number.")
        return None
    if dimension.transform.spacing == "log" and value <= 0:
        raise FlowvizError("This gate was drawn on a log scale, so its numbers must be above zero.")
    with np.errstate(all="ignore"):
        at = float(dimension.transform.forward(value))
    if not np.isfinite([value, at]).all():
        raise FlowvizError(f"A gate cannot lie at {value:g}.")
    return at


def _unclamped(dimension: Dimension, coordinates: list[float]) -> Dimension:
    """A number beyond a clamp means that very value, so events must no longer be held back there."""
    low, high = dimension.clamp
    low = None if low is not None and any(at < low for at in coordinates) else low
    high = None if high is not None and any(at > high for at in coordinates) else high
    return replace(dimension, clamp=(low, high))


def _ends(shape: Shape, along: int) -> Limits:
    match shape:
        case gates.Rectangle():
            return shape.limits[along]
        case gates.Ellipsoid():
            reach = abs(shape.distance_square * shape.covariance[along][along]) ** 0.5
            return shape.mean[along] - reach, shape.mean[along] + reach
        case gates.Polygon() | gates.Rings():
            coordinates = [vertex[along] for ring in shape.rings for vertex in ring]
            return min(coordinates), max(coordinates)
    return None, None


def _with_ends(shape: Any, along: int, ends: Limits) -> Shape:
    low, high = ends
    if low is not None and high is not None and low >= high:
        start, end = shape.dimensions[along].transform.inverse([low, high])
        raise FlowvizError(f"A gate must run upwards, not from {start:.6g} to {end:.6g}.")
    if isinstance(shape, gates.Rectangle):
        return replace(shape, limits=_but(shape.limits, {along: ends}))
    old, new = np.array(_ends(shape, along), float), np.array(ends, float)
    if old[0] == old[1]:
        raise FlowvizError("This gate has no width to stretch. Draw it again.")
    on_axis = np.arange(len(shape.dimensions)) == along
    factors = np.where(on_axis, np.ptp(new) / np.ptp(old), 1)

    def stretched(points: Points) -> Any:
        return tuple(map(tuple, np.where(on_axis, new[0] + (points - old[0]) * factors, points).tolist()))

    if isinstance(shape, gates.Ellipsoid):
        covariance = tuple(map(tuple, np.multiply(shape.covariance, np.outer(factors, factors)).tolist()))
        return replace(shape, mean=stretched(np.array([shape.mean]))[0], covariance=covariance)
    rings = tuple(stretched(np.array(ring)) for ring in shape.rings)
    if isinstance(shape, gates.Polygon):
        return replace(shape, vertices=rings[0])
    return gates.Rings(shape.dimensions, rings)
