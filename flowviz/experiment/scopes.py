"""Which samples a change to a gate reaches, and how to say so."""

from flowviz.experiment.document import Document, Group, OneSample, Scope
from flowviz.experiment.resolver import resolver_of
from flowviz.experiment.tube import Tube


def scope_of_move(tube: Tube, gate_id: str, wanted: Scope | None) -> Scope | None:
    """The scope that a move of the gate on `tube` has, where None is all samples.

    It is `wanted`, unless the tube's override would hide such a move. Then it is that override's.
    """
    in_force = tube.scopes.get(gate_id)
    return in_force if wanted is None or isinstance(in_force, OneSample) else wanted


def samples_moved(document: Document, gate_id: str, scope: Scope | None) -> tuple[int, int]:
    """How many samples a move with this `scope` changes, and how many in the scope keep their own shape."""
    in_force = scopes_in_force(document, gate_id)
    if isinstance(scope, OneSample):
        return 1, 0
    if scope is None:
        return len(document.samples) - len(in_force), len(in_force)
    members = [entry.id for entry in document.samples if entry.conditions.get(scope.column) == scope.value]
    kept = sum(isinstance(in_force.get(member), OneSample) for member in members)
    return len(members) - kept, kept


def scopes_in_force(document: Document, gate_id: str) -> dict[str, Scope]:
    """By sample id, for the samples in which the gate has an override."""
    return resolver_of(document).scopes_in_force.get(gate_id, {})


def scope_name(document: Document, scope: Scope | None) -> str:
    """Such as "B2.fcs" or "Dose 5"."""
    if isinstance(scope, Group):
        return f"{scope.column} {scope.value}"
    return document.sample(scope.sample).name if scope else "all tubes"
