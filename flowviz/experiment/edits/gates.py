"""Edits to the gate tree. A shape may come from any tube's plane: its compensation is left behind."""

from dataclasses import replace

from flowviz.analysis.gate_sketches import Points, Sketch, new_gate
from flowviz.analysis.settings import Plane
from flowviz.cytometry.gates import Gate, KeptModes, Polygon, Quadrants, Shape
from flowviz.cytometry.gates.classifier import FIXED_BORDERS
from flowviz.cytometry.sample import Sample
from flowviz.errors import FlowvizError
from flowviz.experiment.document import Document, Override, Scope
from flowviz.experiment.edits.samples import checked_name
from flowviz.experiment.resolver import with_compensations


def following(shape: Shape) -> Shape:
    """The shape as the document holds it: following each sample's compensation."""
    return with_compensations(shape, ["file"] * len(shape.dimensions))


def add_gate(document: Document, gate: Gate) -> Document:
    """With this gate last in `document.gates.gates`. Its id must be free: see `GateSet.unused_id`."""
    return document.but(gates=document.gates.add(replace(gate, shape=following(gate.shape))))


def draw_gate(
    document: Document, sample: Sample, plane: Plane, sketch: Sketch, islands: tuple[Points, ...] = ()
) -> Document:
    """With a new gate under the plane's population, last in `document.gates.gates`.

    Args:
        document: The latest, which gives the gate its id even if another tab has just added one.
        sample: The tube's events.
        plane: The tube's plane that the sketch was drawn on.
        sketch: The tool and its points.
        islands: More rings of a polygon, as a contour level has.
    """
    latest = plane.but(selection=plane.selection.but(gates=document.gates))
    return add_gate(document, new_gate(sample, latest, sketch, islands, document.retired_gates))


def reshape_gate(document: Document, key: str, shape: Shape, scope: Scope | None = None) -> Document:
    """With another shape for the gate with the id or population `key`. A pinned gate stays pinned.

    `scope` is one sample or a group. None changes the shape that all samples without an override use.
    """
    gate = document.gates.gate(key)
    if isinstance(gate.shape, KeptModes) or isinstance(shape, KeptModes):
        raise FlowvizError(f"{gate.population_names.get(key, gate.name)} cannot be reshaped. {FIXED_BORDERS}")
    shape = named_like(following(shape), gate)
    if (
        isinstance(shape, Polygon)
        and shape.bins
        and shape not in (gate.shape, *(o.shape for o in document.overrides))
    ):
        shape = replace(shape, bins=())  # once it is no longer FlowJo's, it holds exactly what is drawn
    if scope is None:
        return document.but(gates=document.gates.replace(replace(gate, shape=shape)))
    override = Override(gate=gate.id, scope=scope, shape=shape)
    return document.but(overrides=(*reset_override(document, key, scope).overrides, override))


def reset_override(document: Document, key: str, scope: Scope | None = None) -> Document:
    """Without the gate's override for `scope`, which `Tube.scopes` gives. None resets all its overrides."""
    gate_id = document.gates.gate(key).id
    kept = (each for each in document.overrides if each.gate != gate_id or scope not in (None, each.scope))
    return document.but(overrides=tuple(kept))


def share_override(document: Document, key: str, scope: Scope) -> Document:
    """With the gate's shape for `scope` as the one that all samples without an override use."""
    gate_id = document.gates.gate(key).id
    for each in document.overrides:
        if (each.gate, each.scope) == (gate_id, scope):
            return reshape_gate(reset_override(document, key, scope), key, each.shape)
    return document


def rename_gate(document: Document, key: str, name: str) -> Document:
    """With another name for the gate or quadrant with the id `key`, in every sample."""
    gates = document.gates.rename(key, checked_name(name, "A population"))
    gate = gates.gate(key)
    overrides = (
        each.but(shape=named_like(each.shape, gate)) if each.gate == gate.id else each
        for each in document.overrides
    )
    return document.but(gates=gates, overrides=tuple(overrides))


def remove_gate(document: Document, key: str) -> Document:
    """Without this gate, all that are built on it, and their overrides."""
    gates = document.gates.remove(key)
    kept = {gate.id for gate in gates.gates}
    return document.but(
        gates=gates,
        retired_gates=(
            *document.retired_gates,
            *(gate.id for gate in document.gates.gates if gate.id not in kept),
            *([key] if document.gates.gate(key).id in kept else []),  # one of several kept modes
        ),
        pins={gate: pins for gate, pins in document.pins.items() if gate in kept},
        overrides=tuple(override for override in document.overrides if override.gate in kept),
    )


def release_gate(document: Document, key: str) -> Document:
    """With a pinned gate following each sample's compensation from now on."""
    gate_id = document.gates.gate(key).id
    return document.but(pins={gate: pins for gate, pins in document.pins.items() if gate != gate_id})


def named_like(shape: Shape, gate: Gate) -> Shape:
    """Quadrants' names lie in their shape, and must be the tree's."""
    if not isinstance(shape, Quadrants):
        return shape
    names = gate.population_names
    return replace(shape, quadrants=tuple(replace(q, name=names.get(q.id, q.name)) for q in shape.quadrants))
