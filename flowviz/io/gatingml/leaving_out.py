"""The part of a tree that another program's format can hold, and what the user must be told of the rest."""

from collections.abc import Callable

from flowviz.cytometry.compensation import quoted
from flowviz.cytometry.gates import GateSet, Population
from flowviz.errors import FlowvizError


def writable_part(gates: GateSet, check: Callable[[Population], object]) -> tuple[GateSet, list[str]]:
    """`gates` without each population that `check` refuses, and a note that names all that go with it."""
    notes = []
    for population in gates.populations:
        if population.id not in gates:
            continue
        try:
            check(population)
        except FlowvizError as refusal:
            others = [each for each in gates.populations if each.id != population.id]
            gates = gates.remove(population.id)
            lost = [each.name for each in others if each.id not in gates]
            along = f", and with it {quoted(lost)}" if lost else ""
            notes.append(f"“{population.name}” is left out{along}. {refusal}")
    return gates, notes
