"""What Gating-ML has no place for, kept as JSON in each gate's custom_info.

A note holds the names, the ids that XML does not allow, and the shape as it was drawn.
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, get_args

from flowviz.cytometry.gates import (
    Bins,
    Boolean,
    Dimension,
    Gate,
    Operand,
    Quadrant,
    Quadrants,
    Ratio,
    Shape,
)
from flowviz.cytometry.matrix_choice import Compensation, NamedMatrix
from flowviz.cytometry.scales import SCALES, Scale

Labels = Mapping[str, tuple[str, str]]  # from an id to the id and the name that take its place

_RECORDS: dict[str, Callable[..., object]] = {
    record.__name__: record for record in (*get_args(Shape), Bins, Dimension, Operand, Quadrant, Ratio)
}
_RECORDS["Scale"] = lambda **stored: Scale.from_stored(stored)
# Notes from before the scales had one registry name each one's class.
_RECORDS |= {
    f"{name.title()}Transform": SCALES[name] for name in ("arcsinh", "fasinh", "logicle", "hyperlog")
}
_RECORDS |= {
    "Untransformed": SCALES["none"],
    "LinearTransform": SCALES["flin"],
    "LogTransform": SCALES["flog"],
}


@dataclass(frozen=True)
class Note:
    labels: Labels
    drawn: Shape | None = None  # None where the file's own shape is the one drawn
    own: Compensation = "file"  # what was written for the sample's own compensation
    outside: bool = False  # whether the gate holds the events outside `drawn`


def labels_of(gate: Gate) -> dict[str, str]:
    """The name of `gate` and of each of its quadrants, by id."""
    return {gate.id: gate.name, **gate.population_names}


def relabelled(gate: Gate, labels: Labels) -> Gate:
    """`gate` under the ids and names in `labels`. Whatever has none keeps its id, and is named by it."""

    def label(key: str) -> tuple[str, str]:
        return labels.get(key, (key, key))

    shape = gate.shape
    if isinstance(shape, Quadrants):
        shape = replace(shape, quadrants=tuple(Quadrant(*label(q.id), q.sides) for q in shape.quadrants))
    elif isinstance(shape, Boolean):
        shape = replace(shape, operands=tuple(replace(o, id=label(o.id)[0]) for o in shape.operands))
    return Gate(*label(gate.id), None if gate.parent is None else label(gate.parent)[0], shape, gate.outside)


def encode(note: Note, matrix_id: Callable[[NamedMatrix], str]) -> str:
    """`note` in ASCII, so that any name fits in XML. `matrix_id` gives a matrix's id in the document."""

    def record(value: Any) -> object:
        if isinstance(value, NamedMatrix):
            return {"record": "matrix", "id": matrix_id(value)}
        if isinstance(value, Scale):
            return {"record": "Scale", **value.stored()}
        if type(value).__name__ not in _RECORDS:
            return value.item()  # a NumPy number
        entries = {field.name: getattr(value, field.name) for field in fields(value) if field.name != "kind"}
        if entries.get("bins") == ():  # the first release does not know this field
            del entries["bins"]
        return {"record": type(value).__name__, **entries}

    labels = [{"ref": ref, "id": key, "name": name} for ref, (key, name) in note.labels.items()]
    entries = {"labels": labels, "drawn": note.drawn, "own": note.own}
    return json.dumps(entries | ({"outside": True} if note.outside else {}), default=record)


def decode(text: str, matrix: Callable[[str], NamedMatrix]) -> Note:
    """The note in `text`, where `matrix` gives a matrix by its id.

    A damaged note counts as none: the gate itself is complete without it.
    """

    def record(entries: dict[str, Any]) -> object:
        name = entries.pop("record", None)
        if name is None:
            return entries
        if name == "matrix":
            return matrix(entries["id"])
        return _RECORDS[name](**{key: _tuples(value) for key, value in entries.items()})

    try:
        note = json.loads(text, object_hook=record)
        drawn, own = note["drawn"], note["own"]
        hash((drawn, own))
        labels = {label["ref"]: (str(label["id"]), str(label["name"])) for label in note["labels"]}
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError):
        return Note({})
    return Note(labels, drawn if isinstance(drawn, Shape) else None, own, note.get("outside") is True)


def _tuples(value: object) -> object:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value
