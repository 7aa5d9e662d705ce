"""Gating on the maps: the drawing tools, the outlines, and the edits that they make."""

from contextlib import suppress
from dataclasses import asdict, replace
from enum import auto
from typing import Any, get_args

import numpy as np
from dash import html

from flowviz.analysis.gate_sketches import Points, Sketch, Tool, reshaped
from flowviz.analysis.maps import map_under, smooth
from flowviz.analysis.settings import Settings
from flowviz.cytometry.gates import Rings
from flowviz.errors import FlowvizError
from flowviz.experiment.document import Scope
from flowviz.experiment.edits import gates as edits
from flowviz.experiment.tube import Tube
from flowviz.figures.description import DrawnGate
from flowviz.figures.gates import describe_gates
from flowviz.figures.thinning import strokes
from flowviz.web.panels.gate_scope import ADJUSTED, MOVES, announcement, move_gate, scope_buttons, scope_on
from flowviz.web.panels.gating_path import breadcrumb
from flowviz.web.sections import FOCUS, GATING, PLANE
from flowviz.web.tab import Tab
from flowviz.web.widgets import button
from flowviz.web.wiring.actions import Action
from flowviz.web.wiring.painters import Markup, Painting, painter
from flowviz.web.wiring.registry import Ids, Json
from flowviz.web.wiring.sections import Changes

HINTS = {
    "rectangle": "Drag a rectangle on a map.",
    "polygon": "Click each corner, then click the first again.",
    "ellipse": "Drag an ellipse on a map.",
    "quadrant": "Click where the lines should cross.",
    "range": "Drag across for a range of X, or up for a range of Y.",
    "contour": "Click a contour line. With Shift, take all lines of its level.",
}


class Id(Ids):
    GATING_BAR = auto()


class ContourClick(Settings):
    rule: str
    point: tuple[float, float]
    whole_level: bool = False


class Reshaping(Settings):
    id: str
    sketch: Sketch
    sample: str = ""  # the tube that it was dragged on; by default, the one on show
    scope: Scope | None = None  # as the page announced it before the drag


def tools_layout() -> html.Div:
    tools = []
    for tool in (*get_args(Tool), "contour"):
        marks: dict[str, Any] = {
            "data-tool": tool,
            "title": HINTS[tool],
            **GATING["tool"].equals(tool).marks(),
        }
        tools.append(button(tool.capitalize(), id=f"tool-{tool}", **marks))
    parts = [html.Span("Gate", className="note"), *tools, outline_gates.stores()]
    return html.Div(parts, id="gate-tools", role="toolbar")


def hints_layout() -> list[html.P]:
    return [
        html.P(f"{hint} Esc cancels.", className="hint", **GATING["tool"].equals(tool).shows())
        for tool, hint in HINTS.items()
    ]


def bar_layout() -> html.Div:
    """The gating path and the scope of a move. It stays empty until there is a gate."""
    return html.Div(id=Id.GATING_BAR, className="gating-bar")


@painter([*PLANE, GATING["selected"], MOVES])
def outline_gates(tab: Tab) -> Painting:
    bar: list[Markup] = []
    outlines = []
    with suppress(FlowvizError):  # the maps say why
        tube, selected = tab.tube, tab.read(GATING).selected
        if tube.gates.gates:
            bar.append(breadcrumb(tab))
        if tube.gates.gates and len(tab.document.samples) > 1:
            gate_id = tube.gates.gate(selected).id if selected and selected in tube.gates else None
            bar.append(html.Div(scope_buttons(tab, tube, gate_id), className="scope"))
        outlines = [outline(tab, tube, drawn) for drawn in describe_gates(tab.sample, tab.plane)]
    return Painting(html={Id.GATING_BAR: bar}, data={"gates": outlines})


def outline(tab: Tab, tube: Tube, drawn: DrawnGate) -> Json:
    """What gate-layer.js needs to draw one of a `tube`'s gates, and to say what a drag of it would move."""
    shape, scope = tube.gates.gate(drawn.id).shape, scope_on(tab, tube, drawn.id)
    labels = (
        replace(each, percent="no count") if tube.swapped_above(each.population) else each
        for each in drawn.labels
    )
    return {
        **asdict(replace(drawn, labels=tuple(labels))),
        "lines": [line.tolist() for line in drawn.lines],
        "handles": drawn.handles.tolist(),
        "rings": [len(ring) for ring in shape.rings] if isinstance(shape, Rings) else None,
        "mark": ADJUSTED if drawn.id in tube.scopes else "",
        "sample": tube.id,
        "scope": scope,
        "announcement": announcement(tab, drawn.id, scope) if len(tab.document.samples) > 1 else "",
    }


@Action
def draw_gate(tab: Tab, sketch: Sketch) -> Changes:
    return _drawn(tab, sketch)


@Action
def gate_contour(tab: Tab, click: ContourClick) -> Changes:
    """The gate is the line as it is drawn, so it holds the cells that the line does."""
    view = tab.view
    smoothed = smooth(tab.sample, view.plane, view.smoothing)
    bounds = [axis.bounds for axis in smoothed.projection.axes]
    lines = strokes(map_under(click.rule, smoothed.density, view).contours)
    points = np.column_stack([lines.x, lines.y])
    if len(points) == 0:
        raise FlowvizError("This map has no contour.")
    nearest = np.nanargmin(np.hypot(*((points - click.point) / np.ptp(bounds, axis=1)).T))
    ends = np.flatnonzero(np.isnan(lines.x))
    rings = {
        stop: points[start : stop - 1]
        for start, stop in zip([0, *(ends + 1)], ends, strict=False)
        if lines.contour[stop] == lines.contour[nearest]
    }
    clicked = Sketch.parse({"tool": "polygon", "points": rings.pop(ends[ends > nearest][0]).tolist()})
    islands = tuple(ring for ring in rings.values() if len(ring) > 2) if click.whole_level else ()
    return _drawn(tab, clicked, islands)


def _drawn(tab: Tab, sketch: Sketch, islands: tuple[Points, ...] = ()) -> Changes:
    if tab.plane.mode is not None:
        raise FlowvizError("A mode is on show. Choose a population in the list, and draw the gate on that.")
    document = tab.edit(
        lambda document: edits.draw_gate(document, tab.sample, tab.plane, sketch, islands), "Draw a gate"
    )
    return GATING.set(tool=None, selected=next(iter(document.gates.gates[-1].population_names)))


@Action
def reshape_gate(tab: Tab, edit: Reshaping) -> None:
    tab = tab.after(FOCUS.set(sample=edit.sample or tab.focus.sample))
    gate = reshaped(tab.sample, tab.plane, tab.tube.gates.gate(edit.id), edit.sketch)
    move_gate(tab, tab.tube, gate.id, gate.shape, edit.scope)
