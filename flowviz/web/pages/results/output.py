"""What the tabs share in showing a result: its frame, its numbers and the ways to take it away."""

from collections.abc import Sequence
from typing import Any

from dash import html
from dash.development.base_component import Component

from flowviz.figures.result_wording import number
from flowviz.figures.screen.parts import Json, node
from flowviz.web.pages.results.kinds import KindName
from flowviz.web.widgets import button, region
from flowviz.web.wiring.heavy import progress_place


def frame(kind: KindName, tools: Sequence[Component], *body: Component) -> list[Component]:
    """The settings, and beside them the result under its heading and `tools`."""
    header = html.Header([html.H3(id=f"{kind}-heading"), *tools])
    progress = progress_place(f"{kind}-progress")
    result = html.Section([progress, header, region(f"{kind}-region", body)], className="card results-card")
    return [html.Aside(id=f"{kind}-settings", className="results-settings"), result]


def copy_button(kind: KindName, label: str) -> html.Button:
    """It copies what the last painting gave results.js for this `kind`."""
    attributes: dict[str, Any] = {"data-copy": kind}
    return button(label, id=f"{kind}-copy", **attributes)


def cell(value: object, figures: int = 3) -> Json:
    if isinstance(value, int | float):
        return node("td", number(value, figures), className="number")
    return node("td", str(value or ""))
