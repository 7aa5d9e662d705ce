"""Suggests where a gate should go in each tube, to hold the population that it holds in a reference tube."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from flowviz.analysis.cache import cached
from flowviz.analysis.gate_placement import Placement, Points, on_plot, placements
from flowviz.analysis.gate_sketches import Sketch, control_points, counted_as, reshaped, tool_of
from flowviz.analysis.gating import selected
from flowviz.analysis.projection import place
from flowviz.analysis.settings import Plane
from flowviz.cytometry.gates import Ellipsoid, Gate, GateSet, Quadrants, Rectangle, Shape
from flowviz.cytometry.gates.classifier import FIXED_BORDERS, KeptModes
from flowviz.cytometry.sample import Sample
from flowviz.density.following.follow import Drift, Reference, describe_reference, drift_from
from flowviz.errors import FlowvizError
from flowviz.experiment.document import Document, OneSample, Override
from flowviz.experiment.edits.gates import following, named_like
from flowviz.experiment.tube import Tube

LEAST_CHANGE = 0.05  # of the gate's cells; a move that lets fewer in or out is not worth an override
FEW_CELLS = 100  # a smaller population is judged as if it had so many, or one cell would be worth a move


@dataclass(frozen=True)
class Suggestion:
    """A new shape for the gate in one tube or, if it should stay, only the reason."""

    reason: str
    shape: Shape | None = None
    is_absent: bool = False
    share: float = 0.0  # of the parent that the population would hold with the new shape


def check_followable(reference: Tube, key: str, plane: Plane) -> None:
    """Refuse a population `key` that cannot be followed from this `reference` on the axes of `plane`."""
    gate = reference.gates.gate(key)
    if isinstance(gate.shape, KeptModes):
        raise FlowvizError(f"{gate.population_names[key]} cannot follow its cells. {FIXED_BORDERS}")
    places = placements(reference.sample, _parent_plane(reference, gate, plane), gate.shape)
    if not places or tool_of(gate.shape) is None:
        raise FlowvizError("Only a gate that is drawn on one or two channels can follow its cells.")
    if any(each.axis.channel.is_time for each in places):
        raise FlowvizError("A gate on time cannot follow another tube, since each run is its own.")
    if _described(reference.sample, *_subject(reference, gate, plane)) is None:
        raise FlowvizError(f"The gate holds too few cells in {reference.name}. Choose another reference.")


def suggest_move(reference: Tube, tube: Tube, key: str, plane: Plane) -> Suggestion:
    """Nothing is changed, and a gate that is already adjusted for `tube` alone is left as it is.

    Args:
        reference: The tube on which the gate is right. See `check_followable`.
        tube: The one to suggest a move for.
        key: The population's id.
        plane: Its axes, which must suit both tubes, are those on which the gate is shifted and stretched.
    """
    model, gate = reference.gates.gate(key), tube.gates.gate(key)
    if tube.id == reference.id:
        return Suggestion("This is the reference tube.")
    if isinstance(tube.scopes.get(gate.id), OneSample):
        return Suggestion("")
    if refusal := tube.count(key).reason:
        raise FlowvizError(refusal)
    own = _parent_plane(tube, gate, plane)
    drift = _drift(tube.sample, own.essential(), reference.sample, *_subject(reference, model, plane))
    if drift.outcome in ("absent", "too few"):
        return Suggestion(drift.reason, is_absent=drift.outcome == "absent")
    shape = _moved(reference.sample, _parent_plane(reference, model, plane), model, drift)
    # The shape was made under the reference's compensation, and is counted under this tube's.
    dimensions = tuple(replace(each, compensation=own.compensation) for each in shape.dimensions)
    shape = replace(shape, dimensions=dimensions)  # type: ignore[arg-type]
    moved = tube.gates.replace(replace(gate, shape=shape))
    changes = []
    for each in gate.population_names:
        before, after = (_held(tube.sample, own, gates, each) for gates in (tube.gates, moved))
        changes.append(
            np.count_nonzero(before ^ after) / max(int(np.count_nonzero(before | after)), FEW_CELLS)
        )
    if max(changes) < LEAST_CHANGE:
        return Suggestion("The gate fits.")
    share = np.count_nonzero(_held(tube.sample, own, moved, key)) / (tube.count(gate.parent).events or 1)
    return Suggestion(drift.reason, shape, share=float(share))


def accept_moves(document: Document, key: str, shapes: Mapping[str, Shape]) -> Document:
    """With each of the `shapes`, by sample id, as that sample's own for the gate of the population `key`."""
    gate = document.gates.gate(key)
    added = {
        scope: Override(gate=gate.id, scope=scope, shape=named_like(following(shape), gate))
        for sample, shape in shapes.items()
        for scope in [OneSample(sample=sample)]
    }
    kept = (each for each in document.overrides if each.gate != gate.id or each.scope not in added)
    return document.but(overrides=(*kept, *added.values()))


def _parent_plane(tube: Tube, gate: Gate, plane: Plane) -> Plane:
    selection = plane.selection.but(population=gate.parent)
    return counted_as(gate, tube.on(Plane(x=plane.x, y=plane.y, selection=selection)))


def _subject(tube: Tube, gate: Gate, plane: Plane) -> tuple[Plane, GateSet | None, str]:
    """What `_described` needs. A quadrant gate divides all cells, so it follows them all."""
    parent = _parent_plane(tube, gate, plane).essential()
    if isinstance(gate.shape, Quadrants):
        return parent, None, gate.id
    return parent, tube.gates.replace(replace(gate, outside=False)).leading_to(gate.id), gate.id


def _held(sample: Sample, plane: Plane, gates: GateSet, key: str) -> np.ndarray:
    return np.asarray(selected(sample, plane.selection.but(gates=gates, population=key)))


def _points(sample: Sample, plane: Plane) -> tuple[Points, np.ndarray | slice]:
    """The positions of the events on show, and their rows."""
    mask = selected(sample, plane.selection)
    rows = slice(None) if mask is None else mask
    columns = [place(sample, axis, plane.compensation).positions[rows] for axis in (plane.x, plane.y)]
    return np.column_stack(columns).astype(np.float64), rows


@cached
def _described(sample: Sample, plane: Plane, gates: GateSet | None, key: str) -> Reference | None:
    points, rows = _points(sample, plane)
    inside = np.ones(len(points), bool) if gates is None else _held(sample, plane, gates, key)[rows]
    return describe_reference(points, inside)


@cached
def _drift(
    sample: Sample, plane: Plane, reference: Sample, its_plane: Plane, gates: GateSet | None, key: str
) -> Drift:
    return drift_from(_described(reference, its_plane, gates, key), _points(sample, plane)[0])


def _moved(sample: Sample, plane: Plane, gate: Gate, drift: Drift) -> Shape:
    """As if its handles were dragged. One at an end of an axis stays, to keep the events piled there."""
    places, tool = placements(sample, plane, gate.shape), tool_of(gate.shape)
    if drift.outcome != "moved" or tool is None:
        return gate.shape
    handles = _handles(gate.shape, places)
    moved = drift.move(handles)
    for each in places if not isinstance(gate.shape, Ellipsoid) else ():
        (low, high), before = each.axis.bounds, handles[:, each.along]
        stays = (before <= low + each.slack) | (before >= high - each.slack)
        moved[stays, each.along] = before[stays]
    return reshaped(sample, plane, gate, Sketch(tool=tool, points=moved.tolist())).shape


def _handles(shape: Shape, places: list[Placement]) -> Points:
    if not isinstance(shape, Rectangle | Quadrants):
        return on_plot(places, control_points(shape, places))
    handles = np.zeros((2, 2))
    for at, each in enumerate(places):
        handles[:, each.along] = (
            each.sides(shape.limits[at])
            if isinstance(shape, Rectangle)
            else each.to_plot(shape.dividers[at][-1])
        )
    return handles
