"""Between gates, which keep the scales they were drawn in, and the points a user drags on any scale."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from flowviz.analysis.channel_choice import key_of
from flowviz.analysis.far_axes import scale_for_gates
from flowviz.analysis.gate_placement import Placement, on_plot
from flowviz.analysis.gate_placement import Points as Points
from flowviz.analysis.gate_placement import placements as placements
from flowviz.analysis.projection import window_of
from flowviz.analysis.settings import AxisSettings, Plane, Settings
from flowviz.cytometry import gates
from flowviz.cytometry.gates import Dimension, Gate, Ratio, Shape
from flowviz.cytometry.gates.dimensions import time_step
from flowviz.cytometry.gates.seconds import in_seconds
from flowviz.cytometry.markers import short_name
from flowviz.cytometry.matrix_choice import NamedMatrix
from flowviz.cytometry.sample import Sample
from flowviz.errors import FlowvizError

Tool = Literal["rectangle", "polygon", "ellipse", "quadrant", "range"]

_QUADRANTS = ((0, 1), (1, 1), (0, 0), (1, 0))


class Sketch(Settings):
    """Points in positions along the plot's scales.

    A rectangle or a range is two opposite corners, a quadrant its crossing, and an ellipse its centre
    and the ends of two radii. A contour gate is a polygon with the points of one ring after another.
    """

    tool: Tool
    points: Annotated[tuple[tuple[float, float], ...], Field(min_length=1)]
    along: Literal[0, 1] = 0  # the axis that a new range limits


def new_gate(
    sample: Sample,
    plane: Plane,
    sketch: Sketch,
    islands: tuple[Points, ...] = (),
    retired: tuple[str, ...] = (),
) -> Gate:
    """A gate under the population on show. One on time is kept in seconds.

    Args:
        sample: The sample on show.
        plane: The plot on which the gate was drawn.
        sketch: What was drawn.
        islands: Further rings of a polygon.
        retired: Ids that it may not take, beside those of the plane's gates.
    """
    points = _points(sketch)
    places = [
        Placement(
            Dimension(key_of(sample, axis.channel), plane.compensation, scale_for_gates(axis.scale)),
            along,
            axis,
        )
        for along, axis in enumerate(window_of(sample, plane.but(zoom=None)))
    ]

    def in_gate(drawn: Points) -> Points:
        return np.column_stack([place.to_gate(drawn[:, place.along]) for place in places])

    known = plane.selection.gates
    gate_id = known.unused_id(retired=retired)
    name = f"Gate {gate_id.removeprefix('gate')}"
    shape: Shape
    if sketch.tool == "quadrant":
        markers = [short_name(place.axis.channel) for place in places]
        parts = tuple(
            gates.Quadrant(f"{gate_id}_{x}{y}", f"{markers[0]}{'−+'[x]} {markers[1]}{'−+'[y]}", (x, y))
            for x, y in _QUADRANTS
        )
        x, y = in_gate(points)[0].tolist()
        shape = gates.Quadrants(tuple(place.dimension for place in places), ((x,), (y,)), parts)
    elif islands:
        rings = [points, *islands]
        across, up = (place.clamped(np.concatenate(rings)[:, place.along]) for place in places)
        shape = gates.Rings((across, up), tuple(tuple(map(tuple, in_gate(ring).tolist())) for ring in rings))
    elif sketch.tool in ("rectangle", "range"):
        limited = [places[sketch.along]] if sketch.tool == "range" else places
        limits = tuple(place.limits(points[:, place.along]) for place in limited)
        shape = gates.Rectangle(tuple(place.dimension for place in limited), limits)
    else:
        extent = _extent(sketch.tool, points)
        shape = _outline(
            sketch.tool, [place.clamped(extent[:, place.along]) for place in places], in_gate(points)
        )
    x_key, y_key = (key_of(sample, place.axis.channel) for place in places)
    drawn_on = (x_key, y_key) if sketch.tool == "range" else None
    shape = in_seconds(shape, time_step(sample))
    return Gate(gate_id, name, plane.selection.population, shape, drawn_on=drawn_on)


def reshaped(sample: Sample, plane: Plane, gate: Gate, sketch: Sketch) -> Gate:
    """The gate after a drag. Only what the drag carried over an end of an axis opens there.

    Args:
        sample: The sample on show.
        plane: The plot on which the gate was dragged.
        gate: The gate as it was.
        sketch: Where all its handles are now, including those that did not move.
    """
    shape, places = gate.shape, placements(sample, plane, gate.shape)
    if not places or sketch.tool != tool_of(shape):
        raise FlowvizError("That gate cannot be changed on these axes.")
    points = _points(sketch)
    if isinstance(shape, gates.Rectangle):
        limits = (
            p.moved_limits(old, points[:, p.along]) for p, old in zip(places, shape.limits, strict=True)
        )
        return replace(gate, shape=replace(shape, limits=tuple(limits)))
    if isinstance(shape, gates.Quadrants):
        dividers = (_carried(p, old, points[0]) for p, old in zip(places, shape.dividers, strict=True))
        return replace(gate, shape=replace(shape, dividers=tuple(dividers)))
    own = control_points(shape, places)
    if isinstance(shape, gates.Rings) and len(points) != len(own):
        raise FlowvizError("This gate has changed since it was drawn here. Try again.")
    before = on_plot(places, own)
    origins = _origins(before, points, places)
    moved = np.column_stack(
        [p.moved(column, points[:, p.along]) for p, column in zip(places, own[origins].T, strict=True)]
    )
    old, new = _extent(sketch.tool, before), _extent(sketch.tool, points)
    dimensions = [place.clamped(new[:, place.along], old[:, place.along]) for place in places]
    if isinstance(shape, gates.Rings):
        parts = np.split(moved, np.cumsum([len(ring) for ring in shape.rings])[:-1])
        rings = tuple(tuple(map(tuple, part.tolist())) for part in parts)
        return replace(gate, shape=gates.Rings((dimensions[0], dimensions[1]), rings))
    return replace(gate, shape=_outline(sketch.tool, dimensions, moved))


def _carried(place: Placement, dividers: tuple[float, ...], crossing: Points) -> tuple[float, ...]:
    """The last divider is the handle, and any others keep their distance from it."""
    before = place.to_plot(dividers)
    return tuple(place.moved(np.array(dividers), before - before[-1] + crossing[place.along]).tolist())


def control_points(shape: Shape, places: list[Placement]) -> Points:
    """The points of the sketch of a polygon, a contour or an ellipse, in the gate's own coordinates.

    Args:
        shape: The gate's shape.
        places: Where its dimensions lie. An ellipse's radii are those at right angles on a square plot.
    """
    if isinstance(shape, gates.Ellipsoid):
        spans = np.array([np.ptp(place.to_gate(place.axis.bounds)) for place in places])
        precision = np.linalg.inv(np.divide(shape.covariance, np.outer(spans, spans)))
        curvatures, directions = np.linalg.eigh((precision + precision.T) / 2)
        radii = (directions * np.sqrt(shape.distance_square / np.abs(curvatures))).T * spans
        return np.asarray(shape.mean + np.vstack([[0, 0], radii]))
    rings = shape.rings if isinstance(shape, gates.Polygon | gates.Rings) else ()
    return np.array([vertex for ring in rings for vertex in ring], np.float64)


def _origins(before: Points, after: Points, places: list[Placement]) -> NDArray[np.intp]:
    """Which handle each point comes from. A polygon may have gained or lost a vertex."""
    slack = [place.slack for place in sorted(places, key=lambda place: place.along)]
    origins, shared = np.arange(len(after)), min(len(before), len(after))
    if len(before) != len(after) and len(places) == 2:
        unmoved = (np.abs(after[:shared] - before[:shared]) <= slack).all(axis=1)
        origins[np.cumprod(unmoved).sum() :] += len(before) - len(after)
    return np.asarray(origins.clip(0, len(before) - 1))


def tool_of(shape: Shape) -> Tool | None:
    """The tool whose handles can change `shape`, if any."""
    match shape, len(shape.dimensions):
        case gates.Rectangle(), size:
            return "range" if size == 1 else "rectangle"
        case gates.Polygon() | gates.Rings(), _:
            return "polygon"
        case gates.Ellipsoid(), 2:
            return "ellipse"
        case gates.Quadrants(), _:
            return "quadrant"
    return None


def _points(sketch: Sketch) -> Points:
    if len(sketch.points) < {"quadrant": 1, "rectangle": 2, "range": 2}.get(sketch.tool, 3):
        raise FlowvizError(f"That is too few points for the {sketch.tool}.")
    return np.array(sketch.points)


def _extent(tool: Tool, points: Points) -> Points:
    """Points that reach as far along each axis as the shape does."""
    if tool != "ellipse":
        return points
    reach = np.hypot(*(points[1:3] - points[0]))
    return np.array([points[0] - reach, points[0] + reach])


def _outline(tool: Tool, dimensions: list[Dimension], points: Points) -> Shape:
    x, y = dimensions
    if tool == "polygon":
        return gates.Polygon((x, y), tuple(map(tuple, points.tolist())))
    radii = points[1:3] - points[0]
    return gates.Ellipsoid((x, y), tuple(points[0].tolist()), tuple(map(tuple, (radii.T @ radii).tolist())))


def plane_of(gate: Gate, plane: Plane) -> Plane | None:
    """The axes on which `gate` was drawn, with its parent on show; None if no two axes can show it.

    The compensation stays that of `plane`, so a gate that is pinned to another will not be drawn there.
    """
    dimensions = gate.shape.dimensions
    axes = [axis for axis in map(_axis_settings, dimensions) if axis is not None]
    if not 1 <= len(axes) == len(dimensions) <= 2:
        return None
    if len(axes) == 1:  # a range that was imported keeps the orientation of the plot on show
        (own,), shown = axes, {axis.channel: axis for axis in (plane.x, plane.y)}
        x, y = gate.drawn_on or (plane.x.channel, plane.y.channel)
        upright = own.channel == y != x
        other = shown.get(key := x if upright else y) or AxisSettings(channel=key)
        axes = [other, own] if upright else [own, other]
    return Plane(
        x=axes[0],
        y=axes[1],
        compensated=plane.compensated,
        matrix=plane.matrix,
        selection=plane.selection.but(population=gate.parent),
    )


def counted_as(gate: Gate, plane: Plane) -> Plane:
    """The `plane` under the compensation that `gate` is counted under: its own, if it is pinned."""
    others = [each.compensation for each in gate.shape.dimensions if each.compensation != plane.compensation]
    if not others:
        return plane
    return plane.but(
        compensated=others[0] != "none", matrix=others[0] if isinstance(others[0], NamedMatrix) else None
    )


def _axis_settings(dimension: Dimension) -> AxisSettings | None:
    if isinstance(dimension.channel, Ratio):
        return None
    axis = AxisSettings(channel=dimension.channel)
    scale = dimension.transform
    # Instruments' own gates are in plain values, whatever scale they were drawn on.
    return axis if scale.title is None or scale.spacing == "linear" else axis.with_scale(scale)
