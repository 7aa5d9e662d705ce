"""Which events a plane shows: a gated population, or one mode's cells."""

from flowviz.analysis.gating import Mask, selected
from flowviz.analysis.modes import events_of
from flowviz.analysis.settings import Plane
from flowviz.cytometry.gates import GateSet
from flowviz.cytometry.matrix_choice import Compensation
from flowviz.cytometry.sample import Sample

_PINS: dict[Compensation, str] = {"file": "the file’s matrix", "none": "no compensation"}


def events_on_show(sample: Sample, plane: Plane) -> Mask | None:
    """None stands for all of them."""
    return events_of(sample, plane.mode) if plane.mode else selected(sample, plane.selection)


def population_name(plane: Plane) -> str:
    """The path of gates to the events on show; empty for all events."""
    return plane.mode.name if plane.mode else path_name(plane.selection.gates, plane.selection.population)


def path_name(gates: GateSet, key: str | None) -> str:
    return " / ".join(population.name for population in gates.path(key))


def pin_notes(gates: GateSet, key: str | None, compensation: Compensation) -> list[str]:
    """Such as "T cells is pinned to no compensation", for each such gate that decides the population `key`.

    `gates` and `compensation` are one tube's.
    """
    notes = []
    for gate in gates.leading_to(key).gates:
        others = (each.compensation for each in gate.shape.dimensions if each.compensation != compensation)
        if words := dict.fromkeys(_PINS.get(each, "a matrix of its own") for each in others):
            notes.append(f"{gates.population(gate.id).name} is pinned to {' and '.join(words)}")
    return notes
