"""What the tabs share in showing a result: its progress, its numbers and the ways to take it away."""

from collections.abc import Callable, Sequence
from typing import Any

from dash import html
from dash.development.base_component import Component

from flowviz.experiment.gathering import Unfinished
from flowviz.figures.result_wording import number
from flowviz.figures.screen.parts import Json, node
from flowviz.web.pages.results.kinds import KindName
from flowviz.web.widgets import button, region
from flowviz.web.wiring.painters import Painting

SLICE = 0.4  # seconds of work, after which the page gets an answer


def in_slices(kind: KindName, paint: Callable[[], Painting]) -> Painting:
    """What `paint` gives or, while it is unfinished, how far it has come."""
    try:
        painting = paint()
    except Unfinished as so_far:
        bar = [node("progress", value=so_far.done, max=so_far.total), node("span", str(so_far))]
        return Painting(html={f"{kind}-progress": bar}, again_in=0.02)
    painting.html[f"{kind}-progress"] = []
    return painting


def frame(kind: KindName, tools: Sequence[Component], *body: Component) -> list[Component]:
    """The settings, and beside them the result under its heading and `tools`."""
    header = html.Header([html.H3(id=f"{kind}-heading"), *tools])
    progress = html.Div(id=f"{kind}-progress", className="results-progress", role="status")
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
