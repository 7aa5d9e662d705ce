"""Parsing XML safely, and taking required parts out of it with clear refusals."""

from xml.etree.ElementTree import Element, ParseError

from flowviz.errors import FlowvizError
from flowviz.io.gatingml.vocabulary import NAMESPACES


def parse(content: bytes) -> Element:
    """The root of a Gating-ML 2.0 document. Nothing outside `content` is ever opened."""
    from defusedxml import DefusedXmlException, ElementTree

    try:
        root: Element = ElementTree.fromstring(content, forbid_dtd=True)
    except DefusedXmlException:
        raise FlowvizError(
            "It has a DOCTYPE, which Gating-ML never needs. Remove that declaration."
        ) from None
    except (ParseError, LookupError, ValueError) as error:
        raise FlowvizError(f"It is not readable XML ({error!s:.100}). Export it as Gating-ML 2.0.") from None
    if root.tag != f"{{{NAMESPACES['gating']}}}Gating-ML":
        if root.tag == "Workspace":
            raise FlowvizError("It is a FlowJo workspace, not Gating-ML 2.0. Open it with its files instead.")
        what = f"XML whose root is {root.tag!r:.100}"
        raise FlowvizError(f"It is {what}, not Gating-ML 2.0. Export the gates in that format.")
    return root


def tag(element: Element) -> str:
    """The name of `element`, without its namespace."""
    return element.tag.rpartition("}")[2]


def children(element: Element, name: str) -> list[Element]:
    """The children of `element` that are called `name`."""
    return [child for child in element if tag(child) == name]


def child(element: Element, name: str) -> Element:
    """The one child of `element` that is called `name`."""
    found = children(element, name)
    if len(found) != 1:
        raise FlowvizError(f"<{tag(element):.60}> needs one <{name}>, and has {len(found)}.")
    return found[0]


def optional(element: Element, name: str) -> str | None:
    """The attribute `name` of `element`, in any namespace, or None."""
    return next((value for key, value in element.items() if key.rpartition("}")[2] == name), None)


def required(element: Element, name: str) -> str:
    """The attribute `name` of `element`, which must have it."""
    value = optional(element, name)
    if value is None:
        raise FlowvizError(f"<{tag(element):.60}> lacks its {name!r} attribute.")
    return value


def flag(element: Element, name: str) -> bool:
    """The Boolean attribute `name` of `element`; false where it is absent."""
    value = (optional(element, name) or "false").strip()
    if value not in ("true", "1", "false", "0"):
        raise FlowvizError(f"{name!r} must be 'true' or 'false', not {value!r:.60}.")
    return value in ("true", "1")


def number(text: str | None) -> float:
    """`text` as a number."""
    try:
        return float(text or "")
    except ValueError:
        raise FlowvizError(f"{text or ''!r:.60} is not a number. Write it like 1234.5.") from None


def numbers(element: Element, name: str) -> tuple[float, ...]:
    """The `value` of each child of `element` that is called `name`."""
    return tuple(number(required(each, "value")) for each in children(element, name))


def limits(element: Element, low: str, high: str) -> tuple[float | None, float | None]:
    """The attributes `low` and `high` of `element`. One that is absent, or infinite outwards, is open."""
    bottom, top = number(optional(element, low) or "-inf"), number(optional(element, high) or "inf")
    return None if bottom == float("-inf") else bottom, None if top == float("inf") else top
