"""A sample's spillover matrix, and the names that FlowJo gives the channels that it makes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from xml.etree.ElementTree import Element

import numpy as np

from flowviz.cytometry.compensation import Spillover, is_placeholder, quoted
from flowviz.cytometry.gates.checks import MAX_TEXT, check_count
from flowviz.cytometry.matrix_choice import NamedMatrix
from flowviz.errors import FlowvizError
from flowviz.io.gatingml.elements import children, optional, required
from flowviz.io.gatingml.vocabulary import NAMESPACES
from flowviz.io.limits import MAX_CHANNELS

_PARAMETER, _VALUE = f"{{{NAMESPACES['data-type']}}}parameter", f"{{{NAMESPACES['transforms']}}}value"


@dataclass(frozen=True)
class SampleMatrix:
    name: str = ""
    matrix: NamedMatrix | None = None  # None where it changes nothing, or cannot be used
    channels: Mapping[str, str] = field(default_factory=dict)  # ours, by FlowJo's compensated names
    refusal: str = ""


def flowjo_name(channel: str) -> str:
    """FlowJo keeps "/" for the paths of populations."""
    return channel.replace("/", "_")


def read_matrix(element: Element, recorded: Mapping[str, str]) -> SampleMatrix:
    """The <spilloverMatrix> `element` of a sample whose `recorded` channels are ours by FlowJo's names."""
    name = element.get("name", "")[:MAX_TEXT]
    rows = children(element, "spillover")
    dyes = [required(row, "parameter") for row in rows]
    made = [f"{element.get('prefix', 'Comp-')}{flowjo_name(dye)}{element.get('suffix', '')}" for dye in dyes]
    try:
        check_count(len(rows), 1, MAX_CHANNELS, "its rows")
        cells = [{cell.get(_PARAMETER, ""): cell.get(_VALUE, "") for cell in row} for row in rows]
        detectors = dyes if set(cells[0]) == set(dyes) else list(cells[0])
        unmixes = detectors is not dyes
        if unknown := [each for each in detectors if recorded and flowjo_name(each) not in recorded]:
            raise FlowvizError(f"The file has no channel {quoted(unknown)}.")
        if unmixes and (method := element.get("weightOptAlgorithmType") or "OLS") != "OLS":
            raise FlowvizError(f"It unmixes by {method:.20}, and only ordinary least squares is supported.")
        texts = tuple(tuple(row.get(detector, "") for detector in detectors) for row in cells)
        ours = tuple(recorded.get(flowjo_name(each), each) for each in detectors)
        matrix = _checked(ours, texts, tuple(made) if unmixes else ())
    except FlowvizError as refusal:
        return SampleMatrix(
            name, None, dict.fromkeys(made, ""), f"The matrix “{name}” is not used. {refusal}"
        )
    channels = dict(zip(made, made if unmixes else ours, strict=True))
    aliases = {
        optional(row, "userProvidedCompInfix"): channels[key] for row, key in zip(rows, made, strict=True)
    }
    return SampleMatrix(name, matrix, {key: each for key, each in aliases.items() if key} | channels)


@lru_cache(maxsize=8)  # each sample repeats its matrix in full
def _checked(
    detectors: tuple[str, ...], texts: tuple[tuple[str, ...], ...], dyes: tuple[str, ...]
) -> NamedMatrix | None:
    try:
        rows = tuple(tuple(map(float, row)) for row in texts)
    except ValueError:
        raise FlowvizError("One of its entries is missing, or is not a number.") from None
    if not dyes and is_placeholder(np.array(rows)):
        return None
    Spillover(range(len(detectors)), rows, dyes)
    return NamedMatrix(detectors, rows, dyes)
