"""Edits that build gates from other gates: Boolean combinations, and copies."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import Literal

from flowviz.cytometry.gates import Boolean, Gate, GateSet, KeptModes, Operand, Quadrants, Shape
from flowviz.cytometry.gates.checks import MAX_TEXT
from flowviz.errors import FlowvizError
from flowviz.experiment.document import Document
from flowviz.experiment.edits.gates import named_like

Operator = Literal["and", "or", "not"]


def formula(gates: GateSet, shape: Boolean) -> str:
    """Such as "CD4 AND NOT CD69", for a `shape` whose operands are in `gates`."""
    terms = [f"{'NOT ' * each.complement}{gates.population(each.id).name}" for each in shape.operands]
    return f"NOT {terms[0]}" if shape.operator == "not" else f" {shape.operator.upper()} ".join(terms)


def combination(
    gates: GateSet, operator: Operator, operands: Sequence[Operand], retired: Sequence[str] = ()
) -> Gate:
    """A new Boolean gate, under the nearest population that lies above all of its operands.

    Args:
        gates: The tree that it is for.
        operator: "not" with several operands takes the events that are in none of them.
        operands: Populations of `gates`.
    """
    if len(operands) < (1 if operator == "not" else 2):
        wanted = "a population" if operator == "not" else "two or more populations"
        raise FlowvizError(f"Choose {wanted} for {operator.upper()}.")
    shape = Boolean(operator, tuple(operands)) if operator != "not" or len(operands) == 1 else None
    shape = shape or Boolean("and", tuple(Operand(each.id, not each.complement) for each in operands))
    above = zip(*([p.id for p in gates.path(each.id)[:-1]] for each in operands), strict=False)
    shared = [ids[0] for ids in above if len(set(ids)) == 1]
    parent = shared[-1] if shared else None
    return Gate(
        gates.unused_id(retired=retired), _free_name(gates, parent, formula(gates, shape)), parent, shape
    )


def combine(
    document: Document, operator: Operator, operands: Sequence[Operand], key: str | None = None
) -> Document:
    """With their `combination` last in the gates, or as the new formula of the Boolean gate `key`."""
    gates = document.gates
    if key is None:
        return document.but(gates=gates.add(combination(gates, operator, operands, document.retired_gates)))
    old, others = gates.gate(key), gates.remove(key)
    if not isinstance(old.shape, Boolean) or any(each.id not in others for each in operands):
        raise FlowvizError(f"{old.name} cannot be made from those populations.")
    new = combination(others, operator, operands)
    name = new.name if old.name == formula(gates, old.shape) else old.name
    return document.but(gates=gates.replace(replace(new, id=old.id, name=name)))


def copy_subtree(document: Document, key: str, parent: str | None, only_beneath: bool = False) -> Document:
    """With a copy of a gate and of all beneath it, with their overrides and pins, last in the gates.

    A Boolean gate's copy uses the copies of its operands, where those were copied too.

    Args:
        document: The experiment.
        key: The gate's population. A quadrant takes its whole gate along.
        parent: The population to put the copy under, or None for all events.
        only_beneath: Whether to copy what lies beneath `key`, without its own gate.
    """
    gates = document.gates
    tops = [gate for gate in gates.gates if gate.parent == key] if only_beneath else [gates.gate(key)]
    if not tops:
        raise FlowvizError(f"There is no gate beneath {gates.population(key).name} to copy.")
    gates.path(parent)  # refuses one that is gone
    copied = {gate.id: gate for gate in tops}
    within = {each for gate in tops for each in gate.population_names}
    for population in gates.populations:
        if population.parent in within:
            within.add(population.id)
            copied[population.gate.id] = population.gate
    stem = gates.unused_id("copy", document.retired_gates)
    ids = {old: f"{stem}_{number}" for number, old in enumerate(sorted({*copied, *within}))}
    copies = {}
    for old, gate in copied.items():
        copy = replace(gate, id=ids[old], parent=ids.get(gate.parent or ""), shape=_with_ids(gate.shape, ids))
        copies[old] = _beside(gates, replace(copy, parent=parent)) if gate in tops else copy
    overrides = [
        each.but(gate=ids[each.gate], shape=named_like(_with_ids(each.shape, ids), copies[each.gate]))
        for each in document.overrides
        if each.gate in copied
    ]
    return document.but(
        gates=gates.add(*copies.values()),
        pins=document.pins | {ids[gate]: pins for gate, pins in document.pins.items() if gate in copied},
        overrides=(*document.overrides, *overrides),
    )


def _with_ids(shape: Shape, ids: dict[str, str]) -> Shape:
    if isinstance(shape, Quadrants):
        return replace(shape, quadrants=tuple(replace(q, id=ids[q.id]) for q in shape.quadrants))
    if isinstance(shape, KeptModes):
        return replace(shape, modes=tuple(replace(mode, id=ids[mode.id]) for mode in shape.modes))
    if isinstance(shape, Boolean):
        return replace(shape, operands=tuple(replace(o, id=ids.get(o.id, o.id)) for o in shape.operands))
    return shape


def _beside(gates: GateSet, gate: Gate) -> Gate:
    """Named so that its populations' paths differ from those of its new siblings."""
    if isinstance(gate.shape, KeptModes):
        modes = (replace(mode, name=_free_name(gates, gate.parent, mode.name)) for mode in gate.shape.modes)
        return replace(gate, shape=replace(gate.shape, modes=tuple(modes)))
    if not isinstance(gate.shape, Quadrants):
        return replace(gate, name=_free_name(gates, gate.parent, gate.name))
    quadrants = (replace(q, name=_free_name(gates, gate.parent, q.name)) for q in gate.shape.quadrants)
    return replace(gate, shape=replace(gate.shape, quadrants=tuple(quadrants)))


def _free_name(gates: GateSet, parent: str | None, name: str) -> str:
    taken = {population.name for population in gates.populations if population.parent == parent}
    name = name[: MAX_TEXT - 10]
    return (
        name if name not in taken else next(f"{name} ({n})" for n in count(2) if f"{name} ({n})" not in taken)
    )
