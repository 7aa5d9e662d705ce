"""Which events a plane shows: a gated population, or one mode's cells."""

from flowviz.analysis.gating import Mask, selected
from flowviz.analysis.settings import Plane
from flowviz.cytometry.sample import Sample


def events_on_show(sample: Sample, plane: Plane) -> Mask | None:
    """None stands for all of them."""
    return selected(sample, plane.selection)


def population_name(plane: Plane) -> str:
    """The path of gates to the events on show; empty for all events."""
    path = plane.selection.gates.path(plane.selection.population)
    return " / ".join(population.name for population in path)
