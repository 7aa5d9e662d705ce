"""Between gates, which keep the scales they were drawn in, and the points a user drags on any scale."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field

from flowviz.analysis.axes import Axis
from flowviz.analysis.channel_choice import key_of
from flowviz.analysis.projection import window_of
from flowviz.analysis.settings import AxisSettings, Plane, Settings
from flowviz.cytometry import gates
from flowviz.cytometry.gates import Dimension, Gate, Ratio, Shape
from flowviz.cytometry.markers import short_name
from flowviz.cytometry.matrix_choice import compensate
from flowviz.cytometry.sample import Sample
from flowviz.errors import FlowvizError

Tool = Literal["rectangle", "polygon", "ellipse", "quadrant", "range"]
Points = NDArray[np.float64]

OVERHANG = 0.015  # of an axis: how far past its end an open side is drawn
_QUADRANTS = ((0, 1), (1, 1), (0, 0), (1, 0))


class Sketch(Settings):
    """Points in positions along the plot's scales.

    A rectangle or a range is two opposite corners, a quadrant its crossing, and an ellipse its centre
    and the ends of two radii.
    """

    tool: Tool
    points: Annotated[tuple[tuple[float, float], ...], Field(min_length=1)]
    along: Literal[0, 1] = 0  # the axis that a new range limits


@dataclass(frozen=True)
class Placement:
    """One dimension of a gate, lying along one axis of the plot."""

    dimension: Dimension
    along: int
    axis: Axis

    @property
    def same_scale(self) -> bool:
        return self.dimension.transform == self.axis.scale

    def to_gate(self, positions: ArrayLike) -> Points:
        positions = np.asarray(positions, np.float64)
        if self.same_scale:
            return positions
        return self.dimension.transform.forward(self.axis.scale.inverse(positions))

    def to_plot(self, coordinates: ArrayLike) -> Points:
        coordinates = np.asarray(coordinates, np.float64)
        if self.same_scale:
            return coordinates
        with np.errstate(over="ignore", invalid="ignore"):
            positions = self.axis.scale.forward(self.dimension.transform.inverse(coordinates))
        return np.asarray(np.clip(positions, *self.beyond(1)), np.float64)

    def beyond(self, share: float = OVERHANG) -> tuple[float, float]:
        low, high = self.axis.bounds
        return low - share * (high - low), high + share * (high - low)

    def limits(self, positions: Points) -> tuple[float | None, float | None]:
        """A side at or past the end of the axis is open, to hold the events that are piled there."""
        low, high = self.to_gate(np.sort(positions)[[0, -1]]).tolist()
        start, end = self.axis.bounds
        return (None if positions.min() <= start else low), (None if positions.max() >= end else high)

    def clamped(self, positions: Points) -> Dimension:
        """Where a shape passes the end of the axis, it counts off-scale events where they are drawn."""
        passes = (positions.min() <= self.axis.bounds[0], positions.max() >= self.axis.bounds[1])
        ends = self.to_gate(self.axis.bounds).tolist()
        low, high = (e if p else None for e, p in zip(ends, passes, strict=True))
        return replace(self.dimension, clamp=(low, high))


def _axes(sample: Sample, plane: Plane) -> list[Axis]:
    return window_of(sample, plane.but(zoom=None))


def placements(sample: Sample, plane: Plane, shape: Shape) -> list[Placement]:
    """Where each of a shape's dimensions lies on the plane; empty if the plane cannot show it truly."""
    free, found = dict(enumerate(_axes(sample, plane))), []
    for dimension in shape.dimensions:
        along = next((i for i, axis in free.items() if _measures(sample, plane, dimension, axis)), None)
        if along is None:
            return []
        found.append(Placement(dimension, along, free.pop(along)))
    return found


def _measures(sample: Sample, plane: Plane, dimension: Dimension, axis: Axis) -> bool:
    try:
        if isinstance(dimension.channel, Ratio) or sample.channel(dimension.channel) != axis.channel:
            return False
        matrices = (
            compensate(sample, chosen).spillover for chosen in (dimension.compensation, plane.compensation)
        )
        index = axis.channel.index
        drawn, shown = (matrix.weights(index) if matrix else {index: 1.0} for matrix in matrices)
    except FlowvizError:
        return False
    return drawn == shown


def new_gate(sample: Sample, plane: Plane, sketch: Sketch, islands: tuple[Points, ...] = ()) -> Gate:
    """A gate under the population on show. A polygon may come with more rings, as `islands`."""
    places = [
        Placement(Dimension(key_of(sample, a.channel), plane.compensation, a.scale), i, a)
        for i, a in enumerate(_axes(sample, plane))
    ]
    known = plane.selection.gates
    gate_id = known.unused_id()
    name = f"Gate {gate_id.removeprefix('gate')}"
    shape: Shape
    if sketch.tool == "quadrant":
        markers = [short_name(place.axis.channel) for place in places]
        parts = tuple(
            gates.Quadrant(f"{gate_id}_{x}{y}", f"{markers[0]}{'−+'[x]} {markers[1]}{'−+'[y]}", (x, y))
            for x, y in _QUADRANTS
        )
        x, y = sketch.points[0]
        shape = gates.Quadrants(tuple(place.dimension for place in places), ((x,), (y,)), parts)
    elif islands:
        rings = [np.array(sketch.points), *islands]
        across, up = (place.clamped(np.concatenate(rings)[:, place.along]) for place in places)
        shape = gates.Rings((across, up), tuple(tuple(map(tuple, ring.tolist())) for ring in rings))
    else:
        shape = _shape(sketch, [places[sketch.along]] if sketch.tool == "range" else places)
    return Gate(gate_id, name, plane.selection.population, shape)


def reshaped(sample: Sample, plane: Plane, gate: Gate, sketch: Sketch) -> Gate:
    places = placements(sample, plane, gate.shape)
    if not places or sketch.tool != tool_of(gate.shape):
        raise FlowvizError("That gate cannot be changed on these axes.")
    if isinstance(gate.shape, gates.Quadrants):
        dividers = tuple((float(place.to_gate(sketch.points[0][place.along])),) for place in places)
        return replace(gate, shape=replace(gate.shape, dividers=dividers))
    return replace(gate, shape=_shape(sketch, places))


def tool_of(shape: Shape) -> Tool | None:
    """The tool whose handles can change this shape, if any."""
    match shape, len(shape.dimensions):
        case gates.Rectangle(), size:
            return "range" if size == 1 else "rectangle"
        case gates.Polygon(), _:
            return "polygon"
        case gates.Ellipsoid(), 2:
            return "ellipse"
        case gates.Quadrants(dividers=((_,), (_,))), 2:
            return "quadrant"
    return None


def _shape(sketch: Sketch, places: list[Placement]) -> Shape:
    points = np.array(sketch.points)
    if len(points) < (2 if sketch.tool in ("rectangle", "range") else 3):
        raise FlowvizError(f"That is too few points for the {sketch.tool}.")
    if sketch.tool in ("rectangle", "range"):
        dimensions = tuple(replace(place.dimension, clamp=(None, None)) for place in places)
        limits = tuple(place.limits(points[:, place.along]) for place in places)
        return gates.Rectangle(dimensions, limits)
    own = np.column_stack([place.to_gate(points[:, place.along]) for place in places])
    if sketch.tool == "polygon":
        x, y = (place.clamped(points[:, place.along]) for place in places)
        return gates.Polygon((x, y), tuple(map(tuple, own.tolist())))
    reach = np.hypot(*(points[1:3] - points[0]))
    extent = np.array([points[0] - reach, points[0] + reach])
    radii = own[1:3] - own[0]
    return gates.Ellipsoid(
        tuple(place.clamped(extent[:, place.along]) for place in places),
        tuple(own[0].tolist()),
        tuple(map(tuple, (radii.T @ radii).tolist())),
    )


def plane_of(gate: Gate, plane: Plane) -> Plane | None:
    """The axes on which a gate was drawn, with its parent on show; None if no two axes can show it.

    The compensation stays that of `plane`, so a gate that is pinned to another will not be drawn there.
    """
    dimensions = gate.shape.dimensions
    axes = [axis for axis in map(_axis_settings, dimensions) if axis is not None]
    if not 1 <= len(axes) == len(dimensions) <= 2:
        return None
    spare = plane.y if plane.y.channel != axes[0].channel else plane.x
    return Plane(
        x=axes[0],
        y=axes[1] if len(axes) == 2 else spare,
        compensated=plane.compensated,
        matrix=plane.matrix,
        selection=plane.selection.but(population=gate.parent),
    )


def _axis_settings(dimension: Dimension) -> AxisSettings | None:
    if isinstance(dimension.channel, Ratio):
        return None
    axis = AxisSettings(channel=dimension.channel)
    scale = dimension.transform
    # Instruments' own gates are in plain values, whatever scale they were drawn on.
    return axis if scale.title is None or scale.spacing == "linear" else axis.with_scale(scale)
