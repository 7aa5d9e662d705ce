"""Cytobank's Gating-ML: a flat list of gates, and populations that each name every gate on their path."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any
from xml.etree.ElementTree import Element

from flowviz.cytometry.compensation import quoted
from flowviz.cytometry.gates import Boolean, Gate, GateSet, Operand, Quadrants, Rectangle, Shape
from flowviz.cytometry.gates.checks import MAX_POPULATIONS, check_count
from flowviz.cytometry.gates.dimensions import OPEN, Limits
from flowviz.errors import FlowvizError
from flowviz.io.gatingml.gate_file import GateFile

ON_EDGE = 1e-6  # of the axis: Cytobank rounds a side that was dragged to the end


def cytobank_info(element: Element) -> Element | None:
    """What Cytobank adds to the `element` of a gate."""
    return element.find("{*}custom_info/{*}cytobank")


@dataclass(frozen=True)
class _Version:
    """One of a gate's shapes, for all files or one, and for all populations or one."""

    gate: Gate
    file: str
    population: str


def from_cytobank(gates: Mapping[str, Gate], infos: Mapping[str, Element]) -> GateFile:
    """The tree that Cytobank shows, from the `gates` that the file states and their `infos`, by id."""
    sets = {key: gate for key, gate in gates.items() if isinstance(gate.shape, Boolean)}
    check_count(len(sets), 0, MAX_POPULATIONS, "populations")
    builder = _Builder(gates, infos)
    if not sets or any(gate.parent for gate in gates.values()):  # the tree is stated, or there is none
        return builder.as_stated()
    # Only an "and" of gates has a place in the tree.
    paths = {
        key: frozenset(map(builder.usual, shape.operands))
        for key, gate in sets.items()
        if isinstance(shape := gate.shape, Boolean) and shape.operator == "and"
        if sets.keys().isdisjoint(gate.needs)
    }
    for key, gate in sets.items():
        above = [other for other, path in paths.items() if path < paths.get(key, frozenset())]
        parent = max(above, key=lambda other: len(paths[other]), default=None)
        builder.add_population(replace(gate, parent=parent), paths[parent] if parent else frozenset())
    return builder.finished()


class _Builder:
    def __init__(self, gates: Mapping[str, Gate], infos: Mapping[str, Element]) -> None:
        self._stated, self._infos = gates, infos
        self._versions: dict[str, list[_Version]] = {}  # by the id of any of them, or of its quadrants
        families: dict[str, list[_Version]] = {}
        for key, gate in gates.items():
            if not isinstance(gate.shape, Boolean):
                family = families.setdefault(self._text(key, "gate_id") or key, [])
                file = self._text(key, "fcs_file_filename") or self._text(key, "fcs_file_id")
                shape = _with_edges(gate.shape, self._text(key, "definition"))
                population = self._text(key, "tailored_per_population_gateset_id")
                family.append(_Version(replace(gate, shape=shape), file, population))
                self._versions |= dict.fromkeys((key, *gate.population_names), family)
        for family in families.values():
            family.sort(key=lambda version: (bool(version.file), bool(version.population)))
        self._unused = {family[0].gate.id: family[0].gate.name for family in families.values()}
        self._gates: dict[str, Gate] = {}
        self._tailored: dict[str, dict[str, Shape]] = {}
        self._notes = [
            f"“{first.gate.name}” has only tailored shapes. Other samples get the one for {first.file}."
            for first, *_ in families.values()
            if first.file
        ]

    def usual(self, operand: Operand) -> Operand:
        """The same operand, whichever of its gate's versions it names."""
        if operand.id not in self._versions:
            return operand
        usual = self._versions[operand.id][0].gate
        return replace(operand, id=self._counterpart(operand.id, usual))

    def as_stated(self) -> GateFile:
        for key, gate in self._stated.items():
            first, *others = self._versions.get(key) or [_Version(gate, "", "")]
            if first.gate.id == key:
                self._gates[key] = first.gate
                for version in (each for each in others if each.file):
                    shape = version.gate.shape
                    if isinstance(shape, Quadrants) and isinstance(gate.shape, Quadrants):
                        shape = replace(shape, quadrants=gate.shape.quadrants)
                    self._tailored.setdefault(version.file, {})[key] = shape
        return GateFile(GateSet(tuple(self._gates.values())), self._tailored, tuple(self._notes))

    def add_population(self, population: Gate, inherited: frozenset[Operand]) -> None:
        """It takes the shape of the one gate that it adds to its parent's. Several are listed beside it."""
        assert isinstance(population.shape, Boolean)
        operator = population.shape.operator
        added = [o for o in dict.fromkeys(map(self.usual, population.shape.operands)) if o not in inherited]
        if len(added) == 1 and added[0].id in self._versions:
            self._add(replace(population, outside=False), added[0], population, operator == "not")
            return
        operands = []
        for operand in added:
            if operand.id in self._versions:
                gate = self._versions[operand.id][0].gate
                name = f"{gate.population_names[operand.id][:400]} (gate)"
                part = replace(population, id=f"{operand.id} in {population.parent or 'all'}", name=name)
                self._add(part, Operand(operand.id), population, False)
                operand = replace(operand, id=part.id)
            operands.append(operand)
        operands *= 2 if len(operands) == 1 and operator != "not" else 1
        self._gates[population.id] = replace(population, shape=Boolean(operator, tuple(operands)))

    def finished(self) -> GateFile:
        if names := list(self._unused.values()):
            self._notes.append(f"No population uses the gates {quoted(names)}, so they are left out.")
        return GateFile(GateSet(tuple(self._gates.values())), self._tailored, tuple(self._notes))

    def _add(self, made: Gate, operand: Operand, population: Gate, negated: bool) -> None:
        family = self._versions[operand.id]
        own = self._text(population.id, "gate_set_id") or population.id.removeprefix("GateSet_")
        # By file. A version for this population beats one for all.
        fitting = sorted((v for v in family if v.population in ("", own)), key=lambda v: bool(v.population))
        shapes = {v.file: v.gate.region(self._counterpart(operand.id, v.gate)) for v in fitting or family[:1]}
        usual = shapes.pop("", None) or next(iter(shapes.values()))
        self._gates[made.id] = replace(made, shape=usual, outside=operand.complement != negated)
        for file, shape in shapes.items():
            self._tailored.setdefault(file, {})[made.id] = shape
        self._unused.pop(family[0].gate.id, None)

    def _counterpart(self, key: str, gate: Gate) -> str:
        """The id, in another version of its `gate`, of the gate or quadrant `key`."""
        quadrants = [
            quadrant
            for version in self._versions[key]
            if isinstance(version.gate.shape, Quadrants)
            for quadrant in version.gate.shape.quadrants
        ]
        sides = next((quadrant.sides for quadrant in quadrants if quadrant.id == key), None)
        alike = (q.id for q in quadrants if q.sides == sides and q.id in gate.population_names)
        if (found := next(alike, gate.id)) not in gate.population_names:
            raise FlowvizError(
                f"A population needs one quadrant of “{gate.name:.60}”, and names none of them."
            )
        return found

    def _text(self, key: str, name: str) -> str:
        return self._infos[key].findtext(f"{{*}}{name}", "").strip() if key in self._infos else ""


def _with_edges(shape: Shape, definition: str) -> Shape:
    """Cytobank counts an event beyond the plot that a gate was drawn on as lying on that plot's edge."""
    if isinstance(shape, Boolean | Quadrants) or len(shape.dimensions) > 2:
        return shape
    clamps: list[Limits] = [OPEN] * len(shape.dimensions)
    for n, (name, dimension) in enumerate(zip("xy", shape.dimensions, strict=False)):
        with suppress(
            ValueError, LookupError, TypeError, AttributeError, RecursionError
        ):  # it gives no range
            scale = json.loads(definition)["scale"]
            ends = [float(scale.get(name, scale)[end]) for end in ("min", "max")]
            low, high = dimension.transform.forward(ends).tolist()
            clamps[n] = (low, high) if low < high else OPEN
    if isinstance(shape, Rectangle):
        return replace(shape, limits=tuple(map(_opened, shape.limits, clamps)))
    pairs = zip(shape.dimensions, clamps, strict=True)
    clamped: Any = tuple(replace(each, clamp=clamp) if clamp != OPEN else each for each, clamp in pairs)
    return replace(shape, dimensions=clamped)


def _opened(limits: Limits, clamp: Limits) -> Limits:
    (low, high), (bottom, top) = limits, clamp
    if bottom is None or top is None:
        return limits
    slack = ON_EDGE * (top - bottom)
    return (
        None if low is None or low <= bottom + slack else low,
        None if high is None or high >= top - slack else high,
    )
