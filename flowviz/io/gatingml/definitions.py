"""The transforms and matrices of a document, read when a gate's dimension refers to them."""

import re
from xml.etree.ElementTree import Element

from flowviz.cytometry.compensation import Spillover
from flowviz.cytometry.gates import Dimension, Ratio
from flowviz.cytometry.gates.checks import check_count
from flowviz.cytometry.gates.dimensions import OPEN, Limits, is_clock
from flowviz.cytometry.matrix_choice import Compensation, NamedMatrix
from flowviz.cytometry.scales import SCALES, Linear, Scale
from flowviz.errors import FlowvizError
from flowviz.io.gatingml.elements import (
    child,
    children,
    flag,
    limits,
    number,
    numbers,
    optional,
    required,
    tag,
)
from flowviz.io.gatingml.vocabulary import COMPENSATION_REFS, FIRST_NOTES, IN_TICKS
from flowviz.io.limits import MAX_CHANNELS

_POSITION = re.compile(r"\$P([1-9]\d{0,5})N")


def _names(element: Element) -> list[str]:
    return [required(each, "name") for each in children(element, "fcs-dimension")]


class Definitions:
    """The definitions under a document's `root`."""

    def __init__(self, root: Element) -> None:
        self.first_format = root.find(f".//{{{FIRST_NOTES}}}note") is not None
        self._elements: dict[tuple[str, str], Element] = {}
        self._matrices: dict[str, tuple[NamedMatrix, dict[str, str]]] = {}
        for element in (*children(root, "transformation"), *children(root, "spectrumMatrix")):
            key = tag(element), required(element, "id")
            if self._elements.setdefault(key, element) is not element:
                raise FlowvizError(f"More than one <{key[0]}> has the id {key[1]!r:.60}. Give each its own.")

    def dimension(self, element: Element) -> Dimension:
        """What a gate's <dimension> or <divider> `element` measures."""
        ref = required(element, "compensation-ref")
        compensation: Compensation
        detector_of: dict[str, str]
        if ref in COMPENSATION_REFS.values():
            compensation, detector_of = "file" if ref == COMPENSATION_REFS["file"] else "none", {}
        else:
            compensation, detector_of = self._matrix(ref)

        def channel(name: str) -> str | int:
            position = _POSITION.fullmatch(name)
            return int(position[1]) - 1 if position else detector_of.get(name, name.removeprefix(IN_TICKS))

        source: str | int | Ratio
        if children(element, "new-dimension"):
            definition = self._find(
                "transformation", required(child(element, "new-dimension"), "transformation-ref")
            )
            ratio = child(definition, "fratio")
            names = _names(ratio)
            check_count(len(names), 2, 2, "a ratio's channels")
            above, below = map(channel, names)
            a, b, c = (number(required(ratio, letter)) for letter in "ABC")
            source = Ratio(above, below, a, b, c, limits(definition, "boundMin", "boundMax"))
        else:
            names = [required(child(element, "fcs-dimension"), "name")]
            source = channel(names[0])
        in_seconds = not self.first_format and any(is_clock(detector_of.get(name, name)) for name in names)
        transform, clamp = self._transform(optional(element, "transformation-ref"))
        return Dimension(source, compensation, transform, clamp, in_seconds)

    def matrix(self, ref: str) -> NamedMatrix:
        """The matrix whose id is `ref`."""
        return self._matrix(ref)[0]

    def _find(self, name: str, ref: str) -> Element:
        if (name, ref) not in self._elements:
            raise FlowvizError(f"It refers to the <{name}> {ref!r:.60}, which the file does not define.")
        return self._elements[name, ref]

    def _transform(self, ref: str | None) -> tuple[Scale, Limits]:
        if ref is None:
            return Linear(), OPEN
        definition = self._find("transformation", ref)
        standard = {kind: scale for kind, scale in SCALES.items() if scale.gating_ml}
        for element in definition:
            if scale := standard.get(tag(element)):
                parameters = {name: number(required(element, key)) for key, name in scale.gating_ml.items()}
                return scale(**parameters), limits(definition, "boundMin", "boundMax")
        raise FlowvizError(
            f"The transform {ref!r:.60} is none of Gating-ML 2.0's scales ({', '.join(standard)}). "
            "Redraw the gate on one of those."
        )

    def _matrix(self, ref: str) -> tuple[NamedMatrix, dict[str, str]]:
        """The matrix, and for each dye the detector whose place it takes once compensated."""
        if ref not in self._matrices:
            element = self._find("spectrumMatrix", ref)
            dyes, detectors = _names(child(element, "fluorochromes")), _names(child(element, "detectors"))
            check_count(len(detectors), 1, MAX_CHANNELS, "a matrix's detectors")
            if not len(set(dyes)) == len(dyes) <= len(detectors):
                raise FlowvizError(
                    f"The matrix {ref!r:.60} has {len(dyes)} dyes for {len(detectors)} detectors. "
                    "Each dye needs a name of its own, and there cannot be more dyes than detectors."
                )
            rows = [numbers(spectrum, "coefficient") for spectrum in children(element, "spectrum")]
            unmixed = tuple(dyes) if len(dyes) < len(detectors) else ()
            inverted = flag(element, "matrix-inverted-already")
            if inverted and unmixed:
                raise FlowvizError(
                    f"The unmixing matrix {ref!r:.60} is inverted. Export the spectra instead."
                )
            checked = Spillover(range(len(detectors)), rows, unmixed)
            entries = checked.inverse if inverted else checked.matrix
            matrix = NamedMatrix(tuple(detectors), tuple(map(tuple, entries.tolist())), unmixed)
            self._matrices[ref] = matrix, {} if unmixed else dict(zip(dyes, detectors, strict=True))
        return self._matrices[ref]
