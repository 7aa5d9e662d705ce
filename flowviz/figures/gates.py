"""Describes the gates that lie on a map: their outlines, handles and percentages."""

from decimal import ROUND_HALF_UP, Context

import numpy as np

from flowviz.analysis.gate_placement import Placement, Points, on_plot, placements
from flowviz.analysis.gate_sketches import control_points, tool_of
from flowviz.analysis.gating import count
from flowviz.analysis.projection import project
from flowviz.analysis.settings import Plane
from flowviz.cytometry import gates
from flowviz.cytometry.gates import Gate
from flowviz.cytometry.sample import Sample
from flowviz.figures.description import DrawnGate, shortened
from flowviz.figures.gate_labels import Box, LabelPlacer

BEND_STEPS = 16  # per edge: an edge that is straight on one scale is a curve on another
_CIRCLE = np.exp(2j * np.pi * np.linspace(0, 1, 97))


def describe_gates(sample: Sample, plane: Plane) -> tuple[DrawnGate, ...]:
    """The gates directly under the population on show that a `plane` of `sample` can show."""
    selection = plane.selection
    children = [
        gate for gate in selection.gates.gates if gate.parent == selection.population and not gate.absent
    ]
    if plane.mode is not None or not children:
        return ()
    total = count(sample, selection)
    projection = project(sample, plane)
    window = np.array([axis.bounds for axis in projection.axes])
    placer, found = LabelPlacer(projection.binned.counts), []
    for gate in children:
        if not (places := placements(sample, plane, gate.shape)):
            continue
        lines, handles = _geometry(gate, places, window)
        labels = []
        pinned = any(each.compensation != plane.compensation for each in gate.shape.dimensions)
        for key, name in gate.population_names.items():
            share = count(sample, selection.but(population=key)) / total
            box, quadrant = _extent(gate, key, places, lines, window), isinstance(gate.shape, gates.Quadrants)
            if box is not None:
                title = shortened(name, 22) + " (outside)" * gate.outside + " (pinned)" * pinned
                labels.append(placer.label(key, title, gate_percent(share), box, quadrant))
        found.append(DrawnGate(gate.id, tool_of(gate.shape), places[0].along, lines, handles, tuple(labels)))
    return tuple(found)


def gate_percent(share: float) -> str:
    """A `share` from 0 to 1 in three figures, as cytometrists quote it. A half is rounded up."""
    # Twelve figures first, or the last bit of however the share was worked out would decide a tie.
    percent = Context(prec=3, rounding=ROUND_HALF_UP).create_decimal(f"{100 * share:.11e}")
    return f"{percent:f} %" if share else "0 %"


def _box(shape: gates.Rectangle, places: list[Placement], window: Points) -> Points:
    """The low and the high corner. What has no limit runs just off the plot."""
    box = window + np.diff(window) * [-0.05, 0.05]
    for place, limits in zip(places, shape.limits, strict=True):
        box[place.along] = place.sides(limits)
    return np.asarray(box.T)


def _geometry(gate: Gate, places: list[Placement], window: Points) -> tuple[list[Points], Points]:
    """Lines, and the points of the gate's `Sketch`."""
    match shape := gate.shape:
        case gates.Rectangle():
            box = _box(shape, places, window)
            outline = box.copy()
            for place in places:  # an open side is drawn on the axis, where it can be seen
                outline[:, place.along] = box[:, place.along].clip(*place.axis.bounds)
            (x0, y0), (x1, y1) = outline
            return [np.array([[x0, y0], [x1, y0], [x1, y1], [x0, y1], [x0, y0]])], box
        case gates.Polygon() | gates.Rings():
            steps = 1 if all(place.same_scale for place in places) else BEND_STEPS
            rings = [np.array(ring) for ring in shape.rings]
            outlines = [on_plot(places, _closed(ring, steps)) for ring in rings]
            return outlines, on_plot(places, control_points(shape, places))
        case gates.Ellipsoid() if len(places) == 2:
            own = control_points(shape, places)
            outline = own[0] + np.column_stack([_CIRCLE.real, _CIRCLE.imag]) @ (own[1:] - own[0])
            return [on_plot(places, outline)], on_plot(places, own)
        case gates.Quadrants():
            lines, crossing = [], window.mean(axis=1)
            for place, dividers in zip(places, shape.dividers, strict=True):
                for position in place.to_plot(dividers):
                    lines.append(np.where(np.arange(2) == place.along, position, window.T))
                    crossing[place.along] = position
            return lines, crossing[None]
    return [], np.empty((0, 2))


def _closed(ring: Points, steps: int) -> Points:
    along = np.arange(len(ring) * steps + 1) / steps
    return np.column_stack([np.interp(along, np.arange(len(ring)), c, period=len(ring)) for c in ring.T])


def _extent(gate: Gate, key: str, places: list[Placement], lines: list[Points], window: Points) -> Box | None:
    """The part of the plot that a population's gate spans; None if it is out of view."""
    region = gate.region(key)
    if isinstance(gate.shape, gates.Quadrants) and isinstance(region, gates.Rectangle):
        lines = [_box(region, [p for p in places if p.dimension in region.dimensions], window)]
    if not lines:
        return None
    points = ((np.concatenate(lines) - window[:, 0]) / np.ptp(window, axis=1)).clip(0, 1)
    box = Box(*points.min(axis=0).tolist(), *points.max(axis=0).tolist())
    return box if box.left < box.right and box.bottom < box.top else None
