"""FlowJo's Gating-ML, which has the gates of a workspace without their names, scales or matrix."""

from collections import Counter
from dataclasses import replace
from xml.etree.ElementTree import Element

from flowviz.cytometry.compensation import name_before_compensation, quoted
from flowviz.cytometry.gates import Dimension, Gate, GateSet, Polygon, Rectangle
from flowviz.cytometry.gates.checks import MAX_POPULATIONS, MAX_TEXT, check_count
from flowviz.cytometry.gates.dimensions import is_clock
from flowviz.errors import FlowvizError
from flowviz.io.gatingml.elements import child, children, limits, numbers, optional, required, tag
from flowviz.io.gatingml.gate_file import GateFile

_UNNAMED = "FlowJo's Gating-ML names no gates and holds no matrix, so each is named by its channels."
_UNSCALED = (
    "It holds no scales either, so the edges of polygons are taken as straight on linear axes. "
    "For FlowJo's own counts, open the workspace (.wsp)."
)


def is_from_flowjo(root: Element) -> bool:
    """Whether the gates under `root` have FlowJo's own attribute, and not the standard's compensation."""
    dimensions = root.iterfind("*/{*}dimension")
    is_marked = any(element.get("eventsInside") for element in root)
    return is_marked and all(optional(each, "compensation-ref") is None for each in dimensions)


def from_flowjo(root: Element) -> GateFile:
    """The gates under `root`. One that needs a scale is left out, with all that are beneath it."""
    elements = [each for each in root if children(each, "dimension")]
    check_count(len(elements), 0, MAX_POPULATIONS, "populations")
    gates, lost, uses = [], {}, Counter[tuple[str | None, str]]()
    for position, element in enumerate(elements, 1):
        key, parent = optional(element, "id") or f"gate.{position}", optional(element, "parent_id") or None
        axes = children(element, "dimension")
        dimensions = tuple(_dimension(required(child(each, "fcs-dimension"), "name")) for each in axes)
        shape: Rectangle | Polygon | None = None
        if tag(element) == "RectangleGate":
            shape = Rectangle(dimensions, tuple(limits(each, "min", "max") for each in axes))
        elif tag(element) == "PolygonGate":
            vertices = tuple(numbers(vertex, "coordinate") for vertex in children(element, "vertex"))
            shape = Polygon(dimensions, vertices)  # type: ignore[arg-type]  # it checks their lengths
        name = _name(dimensions, shape)
        uses[parent, name] += 1
        name += f" ({uses[parent, name]})" if uses[parent, name] > 1 else ""
        if shape is None:
            lost[key] = name
        else:
            gates.append(Gate(key, name, parent, shape, element.get("eventsInside") == "0"))
    while beneath := {gate.id: gate.name for gate in gates if gate.parent in lost and gate.id not in lost}:
        lost |= beneath
    kept = tuple(gate for gate in gates if gate.id not in lost)
    left_out = (
        f"Ellipses, curly quadrants and all beneath them need the scales: {quoted(list(lost.values()))}."
    )
    if not kept:
        raise FlowvizError(f"{left_out} Open the workspace (.wsp) instead.")
    return GateFile(
        GateSet(kept), notes=(_UNNAMED, _UNSCALED, *[f"{left_out} They are left out."] * bool(lost))
    )


def _dimension(name: str) -> Dimension:
    stored = Dimension(name, "none", in_seconds=is_clock(name))
    compensated = name_before_compensation(name)
    return replace(stored, channel=compensated, compensation="file") if compensated else stored


def _name(dimensions: tuple[Dimension, ...], shape: Rectangle | Polygon | None) -> str:
    """Such as "FSC-A, SSC-A" or, for a quadrant, "PE-A+, APC-A−"."""
    ranges = shape.limits if isinstance(shape, Rectangle) else [(0.0, 0.0)] * len(dimensions)
    signs = ["−" if low is None else "+" if high is None else "" for low, high in ranges]
    return ", ".join(f"{d.channel}{sign}" for d, sign in zip(dimensions, signs, strict=True))[: MAX_TEXT - 10]
