"""Which events a plane shows: a gated population, or one mode's cells."""

from flowviz.analysis.gating import Mask, selected
from flowviz.analysis.modes import events_of
from flowviz.analysis.settings import Plane
from flowviz.cytometry.gates import GateSet
from flowviz.cytometry.sample import Sample


def events_on_show(sample: Sample, plane: Plane) -> Mask | None:
    """None stands for all of them."""
    return events_of(sample, plane.mode) if plane.mode else selected(sample, plane.selection)


def population_name(plane: Plane) -> str:
    """The path of gates to the events on show; empty for all events."""
    return plane.mode.name if plane.mode else path_name(plane.selection.gates, plane.selection.population)


def path_name(gates: GateSet, key: str | None) -> str:
    return " / ".join(population.name for population in gates.path(key))
