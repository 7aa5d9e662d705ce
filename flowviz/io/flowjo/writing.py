"""Samples and their gates as a FlowJo 10 workspace."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from flowviz.cytometry.gates import Boolean, GateSet, KeptModes, Population, Rectangle
from flowviz.cytometry.gates.dimensions import is_clock, time_step
from flowviz.cytometry.gates.seconds import in_seconds
from flowviz.cytometry.matrix_choice import Compensation
from flowviz.cytometry.sample import Sample
from flowviz.cytometry.scales import Fasinh, Linear, Log
from flowviz.errors import FlowvizError
from flowviz.io.flowjo.axes import ATTRIBUTES, DISPLAY_SIZE, DisplayAxis
from flowviz.io.flowjo.matrices import flowjo_name
from flowviz.io.flowjo.parameters import channel_gain
from flowviz.io.flowjo.records import ALL_SAMPLES
from flowviz.io.flowjo.restating import (
    PREFIX,
    Region,
    SampleParameters,
    Shown,
    axes_of,
    plain_limits,
    plain_vertices,
)
from flowviz.io.gatingml.leaving_out import writable_part
from flowviz.io.gatingml.vocabulary import NAMESPACES, NOT_IN_XML

_FORMAT = {"version": "20.0", "flowJoVersion": "10.10.0"}  # whose layout this follows
_NODE = {"annotation": "", "owningGroup": "", "expanded": "1", "sortPriority": "10"}


@dataclass(frozen=True)
class OutgoingSample:
    name: str
    file_name: str
    sample: Sample  # as read from its file
    compensation: Compensation
    gates: GateSet
    counts: Mapping[str, int]  # by id, of the populations that it has
    shown: Mapping[int, Shown]  # by the channel's position
    keywords: Mapping[str, str]
    group: str = ""


def write_workspace(samples: Iterable[OutgoingSample], columns: Sequence[str]) -> tuple[bytes, list[str]]:
    """The file's content, and a sentence for each population that FlowJo cannot hold.

    Args:
        samples: Each is written before the next is asked for.
        columns: The keywords to show in FlowJo's list of samples.
    """
    spaces = {f"xmlns:{key}": uri for key, uri in NAMESPACES.items() if key != "flowviz"}
    root = _add(Element("all"), "Workspace", _FORMAT | spaces | {"curGroup": ALL_SAMPLES})
    shown = _add(root, "Columns")
    for key in ("name", "statistic", "ncells"):
        _add(_add(shown, "TColumn", {"width": "200"}), "Property", {"key": f"fj.appnode.prop.{key}"})
    for name in columns:
        _add(_add(shown, "TColumn", {"width": "100"}), "Keyword", {"name": name})
    matrices, groups, listed = (_add(root, tag) for tag in ("Matrices", "Groups", "SampleList"))
    members: dict[str, list[str]] = {ALL_SAMPLES: []}
    matrix_elements: dict[object, Element] = {}
    notes: dict[str, None] = {}
    for number, outgoing in enumerate(samples, 1):
        writer = _SampleWriter(outgoing, str(number))
        element = _add(listed, "Sample")
        _add(element, "DataSet", {"uri": f"file:{quote(outgoing.file_name)}", "sampleID": str(number)})
        if writer.parameters.rows:
            identity = (
                writer.parameters.source.spillover,
                tuple(map(writer.parameters.detector, writer.parameters.rows)),
            )
            if identity not in matrix_elements:
                matrix_elements[identity] = _add_matrix(matrices, writer.parameters)
            element.append(matrix_elements[identity])
        writer.write(element)
        notes |= dict.fromkeys(writer.notes)
        for group in dict.fromkeys([ALL_SAMPLES, outgoing.group or ALL_SAMPLES]):
            members.setdefault(group, []).append(str(number))
    for name, ids in members.items():
        node = _add(groups, "GroupNode", _NODE | {"name": name, "owningGroup": name, "count": "-1"})
        references = _add(_add(node, "Group", {"name": name, "role": "ws.group.dlog.test"}), "SampleRefs")
        for key in ids:
            _add(references, "SampleRef", {"sampleID": key})
    indent(root, "")
    return bytes(tostring(root, encoding="UTF-8", xml_declaration=True)), list(notes)


def _add(parent: Element, tag: str, attributes: Mapping[str, str | float | None] | None = None) -> Element:
    texts = {
        name: NOT_IN_XML.sub("\ufffd", value) if isinstance(value, str) else repr(float(value))
        for name, value in (attributes or {}).items()
        if value is not None
    }
    return SubElement(parent, tag, texts)


def _add_matrix(parent: Element, parameters: SampleParameters) -> Element:
    spillover, channels = parameters.source.spillover, parameters.source.channels
    assert spillover is not None
    name, own = f"Matrix {len(parent) + 1}", list(parameters.rows.values())
    attributes = {"spectral": str(int(bool(spillover.dyes))), "weightOptAlgorithmType": "OLS", "name": name}
    attributes |= {
        "prefix": PREFIX,
        "suffix": "",
        "status": "FINALIZED",
        "transforms:id": name.replace(" ", ""),
    }
    element = _add(parent, "transforms:spilloverMatrix", attributes)
    listed = _add(element, "data-type:parameters")
    columns = [*own, *(position for position in spillover.channels if position not in own)]
    for position, row in zip(own, spillover.matrix.tolist(), strict=True):
        detector, shares = (
            flowjo_name(channels[position].name),
            dict(zip(spillover.channels, row, strict=True)),
        )
        infix = {"userProvidedCompInfix": PREFIX + detector}
        _add(listed, "data-type:parameter", {"data-type:name": detector} | infix)
        cells = _add(element, "transforms:spillover", {"data-type:parameter": detector} | infix)
        for column in columns:
            cell = {
                "data-type:parameter": flowjo_name(channels[column].name),
                "transforms:value": shares[column],
            }
            _add(cells, "transforms:coefficient", cell)
    return element


def _add_axis(parent: Element, name: str, axis: DisplayAxis, gain: float) -> None:
    scale, (low, high) = axis.scale, axis.ends
    values: dict[str, float | str]
    if isinstance(scale, Linear):
        kind, values = "linear", {"minRange": low, "maxRange": high}
    elif isinstance(scale, Log):
        kind, values = "log", {"offset": low, "decades": scale.decades}
    else:
        own = {key: getattr(scale, field) for key, field in ATTRIBUTES[type(scale)].items()}
        kind, values = scale.kind, {"length": str(DISPLAY_SIZE), **own}
        values |= {"maxRange": high, "W": -10.0} if isinstance(scale, Fasinh) else {}
    attributes = {f"transforms:{key}": value for key, value in values.items()}
    element = _add(parent, f"transforms:{kind}", attributes | ({"gain": gain} if kind == "linear" else {}))
    _add(element, "data-type:parameter", {"data-type:name": name})


class _SampleWriter:
    def __init__(self, outgoing: OutgoingSample, key: str) -> None:
        self._outgoing, self._key, self._ids = outgoing, key, count(1)
        self.parameters = SampleParameters(outgoing.sample, outgoing.compensation)
        gates, step = outgoing.gates, time_step(outgoing.sample)
        gates = GateSet(tuple(replace(gate, shape=in_seconds(gate.shape, step)) for gate in gates.gates))
        for population in gates.populations:
            if population.id in gates and population.id not in outgoing.counts:
                gates = gates.remove(population.id)
        gates, self.notes = writable_part(gates, self._check)
        self._populations = gates.populations
        self._shapes = {each.id: each.gate.region(each.id) for each in gates.populations}
        regions = [shape for shape in self._shapes.values() if not isinstance(shape, Boolean | KeptModes)]
        self._axes = axes_of(self.parameters, outgoing.shown, regions)
        self._paths: dict[str | None, str] = {None: ""}
        self._taken: set[str] = set()

    def write(self, element: Element) -> None:
        outgoing, source = self._outgoing, self.parameters.source
        scales = _add(element, "Transformations")
        for channel in source.recorded_channels:
            gain = (
                time_step(source)
                if is_clock(channel.name)
                else 1 / channel_gain(source.keywords, channel.index + 1)
            )
            _add_axis(scales, name := flowjo_name(channel.name), self._axes[name], gain)
            if channel.index in self.parameters.rows.values():
                _add_axis(scales, PREFIX + name, self._axes[name], gain)
        keywords = _add(element, "Keywords")
        for name, value in outgoing.keywords.items():
            _add(keywords, "Keyword", {"name": name, "value": value})
        own = {"name": outgoing.name, "count": str(source.n_events), "sampleID": self._key}
        nodes: dict[str | None, Element] = {None: _add(element, "SampleNode", _NODE | own)}
        names = {each.id: self._name(each.parent, each.name, each.id) for each in self._populations}
        for each in self._populations:
            shape, parent = self._shapes[each.id], nodes[each.parent]
            below = next(parent.iterfind("Subpopulations"), None)
            below = _add(parent, "Subpopulations") if below is None else below
            attributes = _NODE | {"name": names[each.id], "count": str(outgoing.counts[each.id])}
            if isinstance(shape, Boolean):
                nodes[each.id] = self._add_boolean(below, attributes, shape, each.parent)
            elif not isinstance(shape, KeptModes):
                nodes[each.id] = _add(below, "Population", attributes)
                self._add_gate(nodes[each.id], shape, each.gate.outside)

    def _check(self, population: Population) -> None:
        shape = population.gate.region(population.id)
        if isinstance(shape, KeptModes):
            raise FlowvizError("It was kept from modes, and FlowJo has no gate that holds a classifier.")
        for dimension in shape.dimensions:
            self.parameters.locate(dimension)
        if not isinstance(shape, Boolean | Rectangle):
            plain_vertices(shape, tuple(each.transform for each in shape.dimensions))

    def _name(self, parent: str | None, name: str, key: str) -> str:
        """Boolean gates find their operands by path, so each path must be the only one."""
        above = "" if parent is None else f"{self._paths[parent]}/"
        names = (name.strip() or "Unnamed" if n == 1 else f"{name} ({n})" for n in count(1))
        name = next(each for each in names if above + each not in self._taken)
        self._paths[key] = above + name
        self._taken.add(above + name)
        return name

    def _add_boolean(
        self, below: Element, attributes: Mapping[str, str], shape: Boolean, parent: str | None
    ) -> Element:
        """FlowJo has no complement of an operand, so that becomes a population beside this one."""

        def add(tag: str, attributes: Mapping[str, str], keys: Iterable[str]) -> Element:
            dependents = _add(node := _add(below, tag, attributes), "Dependents")
            for key in keys:
                _add(dependents, "Dependent", {"name": self._paths[key]})
            return node

        keys = []
        for operand in shape.operands:
            keys.append(f"not {operand.id} in {parent}" if operand.complement else operand.id)
            if keys[-1] not in self._paths:
                name = self._name(parent, f"{self._outgoing.gates.population(operand.id).name}-", keys[-1])
                add("NotNode", _NODE | {"name": name, "count": "-1"}, [operand.id])
        return add(f"{shape.operator.title()}Node", attributes, keys)

    def _add_gate(self, node: Element, shape: Region, outside: bool) -> None:
        key = {"gating:id": f"ID{self._key}{next(self._ids):05}"}
        tag = "gating:RectangleGate" if isinstance(shape, Rectangle) else "gating:PolygonGate"
        gate = _add(_add(node, "Gate", key), tag, key | {"eventsInside": "0" if outside else "1"})
        located = [self.parameters.locate(dimension) for dimension in shape.dimensions]
        for n, (_, name) in enumerate(located):
            low, high = (
                plain_limits(shape.dimensions[n], shape.limits[n])
                if isinstance(shape, Rectangle)
                else (None, None)
            )
            dimension = _add(gate, "gating:dimension", {"gating:min": low, "gating:max": high})
            _add(dimension, "data-type:fcs-dimension", {"data-type:name": name})
        if not isinstance(shape, Rectangle):
            scales = tuple(self._axes[self.parameters.detector(position)].scale for position, _ in located)
            for vertex in plain_vertices(shape, scales).tolist():
                element = _add(gate, "gating:vertex")
                for coordinate in vertex:
                    _add(element, "gating:coordinate", {"data-type:value": coordinate})
