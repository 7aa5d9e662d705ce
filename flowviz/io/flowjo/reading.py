"""A FlowJo 10 workspace file, as records. No path or address in it is ever opened."""

import re
from pathlib import Path, PureWindowsPath
from typing import IO
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError, iterparse

from flowviz.cytometry.gates.checks import MAX_TEXT
from flowviz.errors import FlowvizError
from flowviz.io import limits
from flowviz.io.flowjo.parameters import Parameters
from flowviz.io.flowjo.records import Workspace, WorkspaceSample
from flowviz.io.flowjo.tree import read_tree, saved_count

MAX_BYTES = 256 * 2**20
MAX_ELEMENTS = 2_000_000  # held at once: one sample's, and those outside the list of samples
MAX_SAMPLES = 20_000
ENDINGS = (".wsp", ".wspt", ".jo", ".jot")

_SAVE_AGAIN = "Open it in FlowJo 10, and save it as a workspace (.wsp)."
_FLOWJO_9 = f"It is from FlowJo 9 or earlier. {_SAVE_AGAIN}"
_PROLOG_BYTES = 1 << 16


def looks_like_workspace(head: bytes) -> bool:
    """Whether a file that starts with `head` is a workspace in XML, of any version of FlowJo."""
    return re.search(rb"<(!DOCTYPE )?Workspace[\s>]", head) is not None


def read_workspace(path: Path) -> Workspace:
    """The workspace in the file at `path`. A population that cannot be imported is kept, with the reason."""
    try:
        limits.check(path.stat().st_size, MAX_BYTES, "bytes", "In FlowJo, save fewer samples to a workspace.")
        with path.open("rb") as file:
            return _workspace(file, _checked_root(file))
    except OSError as error:
        raise FlowvizError(f"{error.strerror or 'It cannot be read'}.") from None
    except (ParseError, LookupError, ValueError) as error:
        if isinstance(error, FlowvizError):
            raise
        raise FlowvizError(f"It is damaged or incomplete ({error!s:.100}). Copy or save it again.") from None


def _checked_root(file: IO[bytes]) -> Element:
    """Entities are declared before the root or not at all, so the rest can go to the faster parser."""
    from defusedxml import DefusedXmlException, ElementTree

    head = file.read(_PROLOG_BYTES)
    if head.startswith(b"FlowJo"):
        raise FlowvizError(_FLOWJO_9)
    parser = ElementTree.DefusedXMLParser(target=(first := _FirstElement()), forbid_dtd=True)
    try:
        for start in range(0, len(head), 512):
            parser.feed(head[start : start + 512])
            if first.element is not None:
                break
    except DefusedXmlException:
        raise FlowvizError(
            "It has a DOCTYPE, which FlowJo never writes. Ask for the original file."
        ) from None
    root = first.element
    if root is None or root.tag != "Workspace":
        raise FlowvizError(f"It is not a FlowJo workspace. {_SAVE_AGAIN}")
    layout, program = (_version(root.get(name, "")) for name in ("version", "flowJoVersion"))
    if (0,) < layout < (20,) and layout != (1, 8) and program < (10,):  # the first FlowJo 10 wrote 1.8
        raise FlowvizError(_FLOWJO_9)
    file.seek(0)
    return root


class _FirstElement:
    element: Element | None = None

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if self.element is None:
            self.element = Element(tag, attributes)


def _version(text: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d{1,4}", text)[:2]))


def _workspace(file: IO[bytes], root: Element) -> Workspace:
    version, held = root.get("flowJoVersion", "")[:40], 0
    samples: list[WorkspaceSample] = []
    for seen, (_, element) in enumerate(iterparse(file)):  # the root comes last
        if element.tag == "Sample" and (node := element.find("SampleNode")) is not None:
            limits.check(len(samples) + 1, MAX_SAMPLES, "samples", "Save fewer to a workspace.")
            samples.append(_sample(element, node, _version(version)))
            held += len(list(element.iter()))
            element.clear()
        elif seen - held > MAX_ELEMENTS:
            limits.check(seen - held, MAX_ELEMENTS, "elements outside its samples", "Delete its layouts.")
    if not samples:
        raise FlowvizError("It has no samples, as with a template. In FlowJo, add the files and save it.")
    groups = {
        group.get("name", ""): frozenset(
            each.get("sampleID", "") for each in group.iterfind("Group/SampleRefs/*")
        )
        for group in element.iterfind("Groups/GroupNode")
    }
    columns = tuple(each.get("name", "").upper() for each in element.iterfind("Columns/TColumn/Keyword"))
    extras = {"tables": "TableEditor/Table/TColumn", "layouts": "LayoutEditor/Layout/FigList/*"}
    left_out = " and ".join(name for name, path in extras.items() if element.find(path) is not None)
    notes = (f"FlowJo's {left_out} are not imported.",) if left_out else ()
    return Workspace(version, tuple(samples), groups, columns, notes)


def _sample(element: Element, node: Element, version: tuple[int, ...]) -> WorkspaceSample:
    spelled = {
        each.get("name", "").strip(): each.get("value", "").strip()
        for each in element.iterfind("Keywords/Keyword")
    }
    keywords = {name.upper(): value for name, value in spelled.items()}
    data = next((each.attrib for each in element.iterfind("DataSet")), {})
    file_name = PureWindowsPath(unquote(data.get("uri", ""))).name[-MAX_TEXT:]
    name = node.get("name", "").strip()[-MAX_TEXT:] or file_name or "Sample"
    try:
        parameters = Parameters(element, keywords)
        nodes = read_tree(node, parameters, version)
    except FlowvizError as refusal:
        raise FlowvizError(f"The trouble is in its sample {name!r:.60}. {refusal}") from None
    compensation = parameters.compensation
    return WorkspaceSample(
        node.get("sampleID") or data.get("sampleID", ""),
        name,
        file_name or name,
        saved_count(node),
        keywords,
        {name.upper(): name for name in spelled if not name.isupper()},
        parameters.labels,
        compensation.matrix,
        compensation.name,
        parameters.axes(),
        nodes,
        (compensation.refusal,) if compensation.refusal else (),
    )
