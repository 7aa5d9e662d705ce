"""One sample's tree of populations."""

from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from typing import Literal
from xml.etree.ElementTree import Element

from flowviz.cytometry.gates import Boolean, Operand, Shape
from flowviz.cytometry.gates.checks import MAX_DEPTH, MAX_POPULATIONS, MAX_TEXT, check_count
from flowviz.errors import FlowvizError
from flowviz.io.flowjo.parameters import Parameters
from flowviz.io.flowjo.records import Node
from flowviz.io.flowjo.shapes import read_shape

OPERATORS: dict[str, Literal["and", "or", "not"]] = {"AndNode": "and", "OrNode": "or", "NotNode": "not"}


@dataclass(frozen=True, eq=False)
class _Place:
    element: Element
    parent: "_Place | None"
    path: str


def saved_count(element: Element) -> int | None:
    """FlowJo writes −1 for a population that it has not counted."""
    text = element.get("count", "").strip()
    return int(text) if text.isdecimal() and len(text) < 19 else None


def read_tree(root: Element, parameters: Parameters, version: tuple[int, ...]) -> tuple[Node, ...]:
    """The populations under a <SampleNode>, in FlowJo's order as far as each can follow what it needs."""
    places: list[_Place] = []
    _walk(root, None, 0, places)
    by_path: dict[str, list[_Place]] = {}
    for place in places:
        by_path.setdefault(place.path, []).append(place)
    operands = {place: _operands(place, by_path) for place in places}
    _break_circles(operands)
    nodes: list[Node] = []
    positions: dict[_Place, int] = {}

    def add(place: _Place, depth: int) -> int:
        check_count(depth, 0, MAX_DEPTH, "gates that build one on another")
        if place not in positions:
            parent = add(place.parent, depth + 1) if place.parent else None
            used = [add(each, depth + 1) for each in operands[place] or ()]
            name = place.element.get("name", "").strip()[:MAX_TEXT] or "Unnamed"
            node = Node(name, parent, saved_count(place.element), None)
            try:
                for needed in (nodes[n] for n in (parent, *used) if n is not None):
                    if needed.shape is None:
                        raise FlowvizError(f"It depends on “{needed.name:.60}”, which was not imported.")
                shape, outside = _shape(place.element, used, parameters, version)
                node = replace(node, shape=shape, outside=outside)
            except FlowvizError as refusal:
                node = replace(node, note=str(refusal))
            positions[place] = len(nodes)
            nodes.append(node)
        return positions[place]

    for place in places:
        add(place, 0)
    return tuple(nodes)


def _walk(element: Element, parent: _Place | None, depth: int, places: list[_Place]) -> None:
    check_count(depth, 0, MAX_DEPTH, "gates that build one on another")
    for each in element.iterfind("Subpopulations/*"):
        # Statistics and platforms, such as a cell cycle model, are nodes too. Some have populations below.
        if each.tag == "Population" or each.tag in OPERATORS or each.find("Subpopulations/*") is not None:
            name = each.get("name", "")
            places.append(_Place(each, parent, f"{parent.path}/{name}" if parent else name))
            check_count(len(places), 0, MAX_POPULATIONS, "populations")
            _walk(each, places[-1], depth + 1, places)


def _operands(place: _Place, by_path: dict[str, list[_Place]]) -> list[_Place] | None:
    """None if one cannot be told. A name may hold "/", so two populations can have one path."""
    operands = []
    for dependent in place.element.iterfind("Dependents/Dependent") if place.element.tag in OPERATORS else ():
        path = dependent.get("name", "")
        found = [each for each in by_path.get(path) or by_path.get(path.lstrip("/"), []) if each is not place]
        found = [each for each in found if each.parent is place.parent] or found
        if len(found) != 1:
            return None
        operands += found
    return operands


def _break_circles(operands: dict[_Place, list[_Place] | None]) -> None:
    while True:
        needs = {place: [*filter(None, [place.parent]), *(used or ())] for place, used in operands.items()}
        try:
            return TopologicalSorter(needs).prepare()
        except CycleError as error:
            operands.update(dict.fromkeys(error.args[1]))


def _shape(
    element: Element, operands: list[int], parameters: Parameters, version: tuple[int, ...]
) -> tuple[Shape, bool]:
    """The shape, and whether the population is what lies outside it."""
    operator, gate = OPERATORS.get(element.tag), element.find("Gate/*")
    if operator and operands:
        repeated = operands * 2 if len(operands) == 1 and operator != "not" else operands
        return Boolean(operator, tuple(Operand(str(each)) for each in repeated)), False
    if gate is None or operator in ("and", "or"):
        raise FlowvizError(
            "The populations that it combines are missing, cannot be told apart, or depend on it."
            if operator
            else "It has no gate. A plugin or a platform of FlowJo's chose its events."
        )
    # A NotNode keeps a copy of the gate that it negates.
    return read_shape(gate, parameters, version), (gate.get("eventsInside") == "0") != (operator == "not")
