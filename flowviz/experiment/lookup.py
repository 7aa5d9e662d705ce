"""Finding a population by what a user calls it."""

from flowviz.cytometry.compensation import quoted
from flowviz.cytometry.gates import GateSet
from flowviz.cytometry.statistics import ALL_EVENTS
from flowviz.errors import FlowvizError
from flowviz.experiment.tables import population_path


def population_named(gates: GateSet, name: str | None) -> str | None:
    """The id of the one population with this path, name or id. None stands for all events."""
    if name is None or name == ALL_EVENTS:
        return None
    paths = {each.id: population_path(gates, each.id) for each in gates.populations}
    found = [key for key, path in paths.items() if path == name]
    found = found or [each.id for each in gates.populations if name in (each.name, each.id)]
    if len(found) != 1:
        known = (
            quoted([paths[key] for key in found or paths], most=20) if paths else "none, for lack of gates"
        )
        raise FlowvizError(f"{name!r:.200} must name one population. There are {known}.")
    return found[0]
