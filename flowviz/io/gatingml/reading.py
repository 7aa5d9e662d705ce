"""Gating-ML 2.0 to gates."""

import logging
import os
from bisect import bisect_right
from collections import Counter
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element

from flowviz.cytometry.compensation import quoted
from flowviz.cytometry.gates import (
    Boolean,
    Ellipsoid,
    Gate,
    GateSet,
    Operand,
    Polygon,
    Quadrant,
    Quadrants,
    Rectangle,
    Shape,
)
from flowviz.cytometry.gates.checks import (
    MAX_DIMENSIONS,
    MAX_POPULATIONS,
    MAX_TEXT,
    check_count,
    check_finite,
)
from flowviz.errors import FlowvizError
from flowviz.io.gatingml.cytobank import cytobank_info, from_cytobank
from flowviz.io.gatingml.definitions import Definitions
from flowviz.io.gatingml.elements import (
    child,
    children,
    flag,
    limits,
    number,
    numbers,
    optional,
    parse,
    required,
    tag,
)
from flowviz.io.gatingml.flowjo import from_flowjo, is_from_flowjo
from flowviz.io.gatingml.gate_file import GateFile
from flowviz.io.gatingml.notes import Note, decode, labels_of, relabelled
from flowviz.io.gatingml.portable import portable
from flowviz.io.gatingml.vocabulary import FIRST_NOTES, MAX_BYTES, NAMESPACES

_log = logging.getLogger(__name__)


def read_gates(source: str | os.PathLike[str] | bytes) -> GateSet:
    """The gates in a Gating-ML 2.0 file, whose path or content is `source`. Time is in seconds.

    Gates that Cytobank tailored to one file have their usual shape. `Experiment.load_gates` tailors them.
    """
    found = read_gate_file(source)
    for note in found.notes:
        _log.warning("%s", note)
    if found.tailored:
        _log.warning("The gates tailored to %s need experiment.load_gates.", quoted(list(found.tailored)))
    return found.gates


def read_gate_file(source: str | os.PathLike[str] | bytes) -> GateFile:
    """As `read_gates` for the same `source`, with the shapes for single files and the notes for the user."""
    name = "the gates" if isinstance(source, bytes) else f"the gates in {Path(source).name!r:.100}"
    try:
        if not isinstance(source, bytes):
            with Path(source).open("rb") as file:
                source = file.read(MAX_BYTES + 1)
        if len(source) > MAX_BYTES:
            raise FlowvizError(
                f"It is larger than {MAX_BYTES >> 20} MiB. Choose a Gating-ML file, or split it."
            )
        root = parse(source)
        return from_flowjo(root) if is_from_flowjo(root) else _gate_file(root)
    except OSError as error:
        raise FlowvizError(f"Cannot open {name}: {error.strerror}. Check the path.") from None
    except FlowvizError as error:
        raise FlowvizError(f"Cannot read {name}. {error}") from None


def _gate_file(root: Element) -> GateFile:
    definitions = Definitions(root)
    gates: dict[str, Gate] = {}
    notes: dict[str, Note] = {}
    infos: dict[str, Element] = {}
    for element in root:
        if tag(element) in ("custom_info", "transformation", "spectrumMatrix"):
            continue
        key = required(element, "id")
        if key in gates:
            raise FlowvizError(f"More than one gate has the id {key!r:.60}. Give each its own.")
        try:
            gates[key] = Gate(key, "", optional(element, "parent_id") or None, _shape(element, definitions))
        except FlowvizError as error:
            raise FlowvizError(f"In the gate {key!r:.60}: {error}") from None
        notes[key] = _note(element, key, definitions)
        if (info := cytobank_info(element)) is not None:
            infos[key] = info
    labels = {
        ref: notes[key].labels[ref]
        for key in gates
        for ref in labels_of(gates[key])
        if ref in notes[key].labels
    }
    _restore_drawn(gates, notes)
    stated = tuple(relabelled(gate, labels) for gate in gates.values())
    return from_cytobank({gate.id: gate for gate in stated}, infos) if infos else GateFile(GateSet(stated))


def _note(element: Element, key: str, definitions: Definitions) -> Note:
    namespaces = NAMESPACES | ({"flowviz": FIRST_NOTES} if definitions.first_format else {})
    if text := element.findtext("data-type:custom_info/flowviz:note", namespaces=namespaces):
        return decode(text, definitions.matrix)
    name = element.findtext("{*}custom_info/{*}cytobank/{*}name", "").strip()
    return Note({key: (key, name[:MAX_TEXT])} if name else {})


def _restore_drawn(gates: dict[str, Gate], notes: dict[str, Note]) -> None:
    """Put back each shape as it was drawn, unless the file's own gates have since been edited."""
    uses = Counter(needed for gate in gates.values() for needed in gate.needs)
    for key, note in notes.items():
        if note.drawn is not None and key in gates:
            drawn = replace(gates[key], shape=note.drawn, outside=note.outside)
            *parts, whole = portable(drawn, note.own)
            if gates[key] == whole and all(
                gates.get(part.id) == part and uses[part.id] == 1 for part in parts
            ):
                gates[key] = drawn
                for part in parts:
                    del gates[part.id]


def _shape(element: Element, definitions: Definitions) -> Shape:
    axes = children(element, "dimension") or children(element, "divider")
    check_count(len(axes), 0, MAX_DIMENSIONS, "dimensions")
    dimensions = tuple(map(definitions.dimension, axes))
    match tag(element):
        case "RectangleGate":
            return Rectangle(dimensions, tuple(limits(axis, "min", "max") for axis in axes))
        case "PolygonGate":
            vertices = tuple(numbers(vertex, "coordinate") for vertex in children(element, "vertex"))
            return Polygon(dimensions, vertices)  # type: ignore[arg-type]  # it checks their lengths
        case "EllipsoidGate":
            rows = tuple(numbers(row, "entry") for row in children(child(element, "covarianceMatrix"), "row"))
            distance = number(required(child(element, "distanceSquare"), "value"))
            return Ellipsoid(dimensions, numbers(child(element, "mean"), "coordinate"), rows, distance)
        case "QuadrantGate":
            dividers = {
                required(axis, "id"): tuple(sorted({number(value.text) for value in children(axis, "value")}))
                for axis in axes
            }
            quadrants = children(element, "Quadrant")
            check_count(len(quadrants), 1, MAX_POPULATIONS, "quadrants")
            return Quadrants(
                dimensions, tuple(dividers.values()), tuple(_quadrant(q, dividers) for q in quadrants)
            )
        case "BooleanGate":
            return _boolean(element)
    raise FlowvizError(f"<{tag(element):.60}> is not one of Gating-ML 2.0's gates. Redraw it as a polygon.")


def _quadrant(element: Element, dividers: dict[str, tuple[float, ...]]) -> Quadrant:
    sides: dict[str, int] = {}
    for position in children(element, "position"):
        ref, location = required(position, "divider_ref"), number(required(position, "location"))
        check_finite([location], "A quadrant's location")
        if ref not in dividers or ref in sides:
            raise FlowvizError(f"A quadrant names the divider {ref!r:.60}, which is unknown or named twice.")
        sides[ref] = bisect_right(dividers[ref], location)
    return Quadrant(required(element, "id"), "", tuple(map(sides.get, dividers)))


def _boolean(element: Element) -> Boolean:
    found = [(name, each) for name in ("and", "or", "not") for each in children(element, name)]
    check_count(len(found), 1, 1, "<and>, <or> and <not> elements")
    operator, operation = found[0]
    references = children(operation, "gateReference")
    operands = tuple(Operand(required(each, "ref"), flag(each, "use-as-complement")) for each in references)
    return Boolean(operator, operands)  # type: ignore[arg-type]
