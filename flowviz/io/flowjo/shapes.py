"""FlowJo's gate elements as shapes that hold the events that FlowJo counts."""

import math
from dataclasses import replace
from xml.etree.ElementTree import Element

import numpy as np

from flowviz.cytometry.gates import Dimension, Ellipsoid, Polygon, Rectangle, Shape
from flowviz.cytometry.gates.checks import MAX_DIMENSIONS, MAX_VERTICES, check_count
from flowviz.cytometry.gates.dimensions import Limits
from flowviz.cytometry.scales import Biexponential, Floats, Log
from flowviz.errors import FlowvizError
from flowviz.io.flowjo.axes import DISPLAY_SIZE, DisplayAxis
from flowviz.io.flowjo.parameters import Parameters
from flowviz.io.gatingml.elements import child, children, limits, number, numbers, required, tag


def read_shape(element: Element, parameters: Parameters, version: tuple[int, ...]) -> Shape:
    """The shape of a gate `element` on a sample's `parameters`. `version` is FlowJo's, as in (10, 8)."""
    kind, dimensions = tag(element), children(element, "dimension")
    if kind == "CurlyQuad":
        raise FlowvizError("It is a curly quadrant, whose curves the workspace does not describe.")
    if kind not in ("RectangleGate", "PolygonGate", "EllipsoidGate"):
        raise FlowvizError(f"It is a {kind!r:.40}, which is not a rectangle, a polygon or an ellipse.")
    check_count(
        len(dimensions), *((1, MAX_DIMENSIONS) if kind == "RectangleGate" else (2, 2)), "its dimensions"
    )
    names = [required(child(each, "fcs-dimension"), "name") for each in dimensions]
    plain = [parameters.dimension(name) for name in names]
    if kind == "RectangleGate":
        ranges = (_range(each, name, parameters) for each, name in zip(dimensions, names, strict=True))
        return Rectangle(tuple(plain), tuple(ranges))
    axes = [parameters.axis(name) for name in names]
    x, y = (replace(d, transform=a.scale, clamp=(a.low, a.high)) for d, a in zip(plain, axes, strict=True))
    if kind == "EllipsoidGate":
        return _ellipse(element, (x, y), axes)
    values = _vertices(element, 3, MAX_VERTICES)
    columns = [_placed(values[:, n], axis, version).tolist() for n, axis in enumerate(axes)]
    resolution = number(element.get("gateResolution", "0"))
    # The parts of a spider gate share their edges, so on bins they would overlap. FlowJo's do not.
    is_binned = 1 < resolution < math.inf and element.get("quadId", "-1") == "-1"
    bins = tuple(axis.bins(int(resolution)) for axis in axes) if is_binned else ()
    return Polygon((x, y), tuple(zip(*columns, strict=True)), bins=bins)


def _range(element: Element, name: str, parameters: Parameters) -> Limits:
    """FlowJo compares a rectangle with the values themselves, so it needs no known scale."""
    try:
        axis = parameters.axis(name)
    except FlowvizError:
        axis = None
    unit = axis.unit if axis else parameters.unit(name)
    low, high = (None if end is None else end * unit for end in limits(element, "min", "max"))
    if low is not None and high is not None and low > high:
        low, high = high, low
    return axis.opened((low, high)) if axis else (low, high)


def _vertices(element: Element, least: int, most: int) -> Floats:
    points = [numbers(vertex, "coordinate") for vertex in children(element, "vertex")]
    check_count(len(points), least, most, "its vertices")
    if set(map(len, points)) != {2} or not np.isfinite(points).all():
        raise FlowvizError("Each of its vertices needs two finite coordinates.")
    return np.array(points)


def _placed(values: Floats, axis: DisplayAxis, version: tuple[int, ...]) -> Floats:
    positions = axis.scale.forward(values * axis.unit)
    if isinstance(axis.scale, Biexponential):
        return positions.clip(axis.low, axis.high)
    if isinstance(axis.scale, Log) and version >= (10, 6):  # earlier ones leave it far below the axis
        return np.where(values > 0, positions, axis.low)
    return positions


def _ellipse(element: Element, dimensions: tuple[Dimension, Dimension], axes: list[DisplayAxis]) -> Ellipsoid:
    """From its foci and its longer axis. The points on its edge are rounded, which harms the shorter more."""
    foci, edge = _vertices(child(element, "foci"), 2, 2), _vertices(child(element, "edge"), 4, 4)
    dx, dy = (foci[1] - foci[0]).tolist()
    shorter, longer = sorted(math.dist(*pair) / 2 for pair in (edge[:2], edge[2:]))
    if longer > (focal := math.hypot(dx, dy) / 2):
        shorter = math.sqrt(longer**2 - focal**2)
    drawn = Ellipsoid.ellipse(*dimensions, (0, 0), (longer, shorter), math.atan2(dy, dx))
    steps = np.array([axis.high - axis.low for axis in axes]) / DISPLAY_SIZE
    mean = foci.mean(axis=0) * steps + [axis.low for axis in axes]
    covariance = np.array(drawn.covariance) * np.outer(steps, steps)
    return Ellipsoid(dimensions, tuple(mean.tolist()), tuple(map(tuple, covariance.tolist())))
