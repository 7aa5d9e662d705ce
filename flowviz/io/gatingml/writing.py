"""Gates to Gating-ML 2.0."""

import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from flowviz.cytometry.gates import (
    Boolean,
    Dimension,
    Ellipsoid,
    Gate,
    GateSet,
    KeptModes,
    Polygon,
    Quadrants,
    Ratio,
    Rectangle,
)
from flowviz.cytometry.gates.dimensions import Limits, is_clock, time_step
from flowviz.cytometry.gates.seconds import in_seconds
from flowviz.cytometry.matrix_choice import Compensation, NamedMatrix
from flowviz.cytometry.sample import Sample
from flowviz.cytometry.scales import Linear
from flowviz.errors import FlowvizError
from flowviz.io.gatingml.leaving_out import writable_part
from flowviz.io.gatingml.notes import Note, encode, labels_of, relabelled
from flowviz.io.gatingml.portable import portable
from flowviz.io.gatingml.vocabulary import (
    BY_POSITION,
    COMPENSATION_REFS,
    IN_TICKS,
    MAX_BYTES,
    NAMESPACES,
    NOT_IN_XML,
)

# Every id that the writer makes up has a full stop, so none can clash. FlowKit reserves "root".
_USABLE_ID = re.compile(r"(?!root$)[A-Za-z_][A-Za-z0-9_-]{0,200}")
_TAGS = {
    "rectangle": "Rectangle",
    "polygon": "Polygon",
    "ellipsoid": "Ellipsoid",
    "quadrants": "Quadrant",
    "boolean": "Boolean",
}


def write_gates(gates: GateSet, sample: Sample | None = None) -> bytes:
    """A schema-valid document, from which `read_gates` gives back the same gates.

    A population that the format cannot hold, such as a kept mode, is left out with all that depend on it, and
    a warning that names them is logged. If that leaves no gate, it is an error.

    Args:
        gates: What to write.
        sample: The tube that the gates were made for. Programs differ over what a file's own compensation
            is, so its matrix is written out. Gates in its clock's ticks are written in seconds.
    """
    content, notes = write_gate_file(gates, sample)
    for note in notes:
        logging.getLogger(__name__).warning("%s", note)
    return content


def write_gate_file(gates: GateSet, sample: Sample | None = None) -> tuple[bytes, list[str]]:
    """As `write_gates` for the same `gates` and `sample`, with the notes on what was left out."""
    if sample is not None and any(is_clock(channel.name) for channel in sample.channels):
        gates = GateSet(tuple(replace(g, shape=in_seconds(g.shape, time_step(sample))) for g in gates.gates))
    own = "file" if sample is None else _spelled_out(sample)
    notes: list[str] = []
    try:
        document = _document_of(gates.gates, own)
    except FlowvizError:  # each gate is then tried alone, which takes as long again
        gates, notes = writable_part(gates, lambda population: _document_of([population.gate], own))
        if not gates.gates:
            raise FlowvizError(" ".join(["Gating-ML can hold none of these gates.", *notes])) from None
        document = _document_of(gates.gates, own)
    content = document.finished()
    if len(content) > MAX_BYTES:
        raise FlowvizError(
            f"These gates take {len(content):,} bytes, and the limit is {MAX_BYTES:,}. Save fewer at a time."
        )
    return content, notes


def _document_of(gates: Sequence[Gate], own: Compensation) -> "_Document":
    ids = [key for gate in gates for key in labels_of(gate)]
    in_file = {key: (key if _USABLE_ID.fullmatch(key) else f"gate.{n}", "") for n, key in enumerate(ids, 1)}
    document = _Document()
    for gate in gates:
        if isinstance(gate.shape, KeptModes):
            raise FlowvizError("It was kept from modes, and Gating-ML has no gate that holds a classifier.")
        drawn = relabelled(gate, in_file)
        *parts, whole = portable(drawn, own)
        labels = {in_file[key][0]: (key, name) for key, name in labels_of(gate).items()}
        for part in parts:
            document.add_gate(part, None)
        restated = None if whole.shape == drawn.shape else drawn.shape
        document.add_gate(whole, Note(labels, restated, own, gate.outside))
    return document


def _spelled_out(sample: Sample) -> Compensation:
    if sample.spillover is None:
        return "none"
    matrix = NamedMatrix.of(sample.spillover, sample)
    return matrix if _fits_the_standard(matrix) else "file"


def _fits_the_standard(matrix: NamedMatrix) -> bool:
    return len(set(matrix.detectors)) == len(matrix.detectors) > 1


def _add(parent: Element, tag: str, attributes: Mapping[str, str | float | None] | None = None) -> Element:
    """Attributes without a prefix take the tag's, and those that are None are left out."""
    prefix = tag.partition(":")[0]
    spelled = {
        name if ":" in name else f"{prefix}:{name}": value if isinstance(value, str) else repr(float(value))
        for name, value in (attributes or {}).items()
        if value is not None
    }
    return SubElement(parent, tag, spelled)


def _add_numbers(
    parent: Element, tag: str, numbers: Iterable[float], attribute: str = "data-type:value"
) -> None:
    for number in numbers:
        _add(parent, tag, {attribute: number})


def _add_channel(parent: Element, channel: str | int) -> None:
    name = channel if isinstance(channel, str) else BY_POSITION.format(channel + 1)
    if NOT_IN_XML.search(name):
        raise FlowvizError(f"XML cannot hold the channel name {name!r:.60}. Gate on it by position instead.")
    _add(parent, "data-type:fcs-dimension", {"name": name})


def _dye(detector: str) -> str:
    """The standard wants a compensated channel to have a name of its own."""
    return f"{detector} (compensated)"


class _Document:
    """Gates, and the transforms and matrices that they share."""

    def __init__(self) -> None:
        self._root = Element("gating:Gating-ML", {f"xmlns:{key}": uri for key, uri in NAMESPACES.items()})
        _add(self._root, "data-type:custom_info").text = "Written by flowviz."
        self._gates = Element("gates")
        self._ids: dict[object, str] = {}

    def finished(self) -> bytes:
        self._root.extend(self._gates)
        indent(self._root)
        return bytes(tostring(self._root, encoding="UTF-8", xml_declaration=True) + b"\n")

    def add_gate(self, gate: Gate, note: Note | None) -> None:
        shape = gate.shape
        element = _add(
            self._gates, f"gating:{_TAGS[shape.kind]}Gate", {"id": gate.id, "parent_id": gate.parent}
        )
        if note is not None:
            _add(_add(element, "data-type:custom_info"), "flowviz:note").text = encode(note, self._matrix)
        match shape:
            case Rectangle():
                for dimension, (low, high) in zip(shape.dimensions, shape.limits, strict=True):
                    self._add_dimension(element, "dimension", dimension, min=low, max=high)
            case Polygon():
                for dimension in shape.dimensions:
                    self._add_dimension(element, "dimension", dimension)
                for vertex in shape.vertices:
                    _add_numbers(_add(element, "gating:vertex"), "gating:coordinate", vertex)
            case Ellipsoid():
                for dimension in shape.dimensions:
                    self._add_dimension(element, "dimension", dimension)
                _add_numbers(_add(element, "gating:mean"), "gating:coordinate", shape.mean)
                matrix = _add(element, "gating:covarianceMatrix")
                for row in shape.covariance:
                    _add_numbers(_add(matrix, "gating:row"), "gating:entry", row)
                _add_numbers(element, "gating:distanceSquare", [shape.distance_square])
            case Quadrants():
                self._add_quadrants(element, gate.id, shape)
            case Boolean():
                operator = _add(element, f"gating:{shape.operator}")
                for operand in shape.operands:
                    complement = "true" if operand.complement else None
                    _add(
                        operator, "gating:gateReference", {"ref": operand.id, "use-as-complement": complement}
                    )

    def _add_quadrants(self, gate: Element, key: str, shape: Quadrants) -> None:
        refs = [f"{key}.divider{axis + 1}" for axis in range(len(shape.dimensions))]
        for ref, dimension, values in zip(refs, shape.dimensions, shape.dividers, strict=True):
            divider = self._add_dimension(gate, "divider", dimension, id=ref)
            for value in values:
                _add(divider, "gating:value").text = repr(float(value))
        for quadrant in shape.quadrants:
            element = _add(gate, "gating:Quadrant", {"id": quadrant.id})
            for ref, values, side in zip(refs, shape.dividers, quadrant.sides, strict=True):
                if side is not None:
                    reach = 1 + abs(values[0]) + abs(values[-1])
                    ends = (values[0] - reach, *values, values[-1] + reach)
                    location = (ends[side] + ends[side + 1]) / 2
                    _add(element, "gating:position", {"divider_ref": ref, "location": location})

    def _add_dimension(
        self, gate: Element, tag: str, dimension: Dimension, **more: str | float | None
    ) -> Element:
        compensation, channels = dimension.compensation, dimension.channels
        if dimension.in_ticks:
            channels = tuple(f"{IN_TICKS}{name}" if is_clock(name) else name for name in channels)
        if isinstance(compensation, NamedMatrix):
            compensation_ref = self._matrix(compensation)
            in_place = () if compensation.dyes else compensation.detectors
            channels = tuple(_dye(str(name)) if name in in_place else name for name in channels)
        else:
            compensation_ref = COMPENSATION_REFS[compensation]
        refs = {"compensation-ref": compensation_ref, "transformation-ref": self._transform(dimension)}
        element = _add(gate, f"gating:{tag}", {**more, **refs})
        if isinstance(dimension.channel, Ratio):
            _add(
                element,
                "data-type:new-dimension",
                {"transformation-ref": self._ratio(dimension.channel, channels)},
            )
        else:
            _add_channel(element, channels[0])
        return element

    def _define(self, key: object, kind: str, clamp: Limits, parameters: Mapping[str, float]) -> Element:
        self._ids[key] = f"{kind}.{len(self._ids) + 1}"
        attributes = {"id": self._ids[key], "boundMin": clamp[0], "boundMax": clamp[1]}
        return _add(
            _add(self._root, "transforms:transformation", attributes), f"transforms:{kind}", parameters
        )

    def _transform(self, dimension: Dimension) -> str | None:
        transform = dimension.transform
        if transform == Linear():
            return None
        if (key := (transform, dimension.clamp)) not in self._ids:
            parameters = {letter: getattr(transform, name) for letter, name in transform.gating_ml.items()}
            self._define(key, transform.kind, dimension.clamp, parameters)
        return self._ids[key]

    def _ratio(self, ratio: Ratio, channels: tuple[str | int, ...]) -> str:
        if (key := (ratio, channels)) not in self._ids:
            parameters = {"A": ratio.factor, "B": ratio.numerator_offset, "C": ratio.denominator_offset}
            element = self._define(key, "fratio", ratio.clamp, parameters)
            for channel in channels:
                _add_channel(element, channel)
        return self._ids[key]

    def _matrix(self, matrix: NamedMatrix) -> str:
        if matrix not in self._ids:
            if not _fits_the_standard(matrix):
                raise FlowvizError(
                    "Gating-ML needs a matrix of two or more detectors with different names, not "
                    f"{matrix.detectors!r:.200}. Draw the gates under the file's own compensation."
                )
            self._ids[matrix] = f"matrix.{len(self._ids) + 1}"
            element = _add(self._root, "transforms:spectrumMatrix", {"id": self._ids[matrix]})
            dyes, detectors = _add(element, "transforms:fluorochromes"), _add(element, "transforms:detectors")
            for name in matrix.detectors:
                _add_channel(detectors, name)
            for name, row in zip(
                matrix.dyes or map(_dye, matrix.detectors), matrix.without_weights().rows, strict=True
            ):
                _add_channel(dyes, name)
                _add_numbers(_add(element, "transforms:spectrum"), "transforms:coefficient", row, "value")
        return self._ids[matrix]
