"""Gating: the drawing tools, the tree of populations, and the edits."""

from dataclasses import asdict
from typing import Any, get_args

import numpy as np
from dash import html

from flowviz.analysis.channel_choice import key_of
from flowviz.analysis.gate_sketches import Sketch, Tool, new_gate, placements, plane_of, reshaped
from flowviz.analysis.gating import count
from flowviz.analysis.maps import map_under, smooth
from flowviz.analysis.settings import Selection, Settings
from flowviz.cytometry.gates import Gate, GateSet, Population
from flowviz.cytometry.statistics import ALL_EVENTS
from flowviz.errors import FlowvizError
from flowviz.figures.gates import describe_gates, gate_percent
from flowviz.figures.thinning import strokes
from flowviz.web import live
from flowviz.web.live import Request, Update
from flowviz.web.widgets import button

HINTS = {
    "rectangle": "Drag a rectangle on a map.",
    "polygon": "Click each corner, then click the first again.",
    "ellipse": "Drag an ellipse on a map.",
    "quadrant": "Click where the lines should cross.",
    "range": "Drag across for a range of X, or up for a range of Y.",
    "contour": "Click a contour line. With Shift, take all lines of its level.",
}


class Gating(Settings):
    tool: str | None = None
    selected: str | None = None  # the population whose gate has handles


class ContourClick(Settings):
    rule: str
    point: tuple[float, float]
    whole_level: bool = False


class Reshaping(Settings):
    id: str
    sketch: Sketch


class Renaming(Settings):
    id: str
    name: str


live.section("gating", Gating())


def tools_layout() -> html.Div:
    tools = []
    for tool in (*get_args(Tool), "contour"):
        marks: dict[str, Any] = {"data-tool": tool, "data-mark": f"gating.tool={tool}", "title": HINTS[tool]}
        tools.append(button(tool.capitalize(), id=f"tool-{tool}", **marks))
    return html.Div([html.Span("Gate", className="note"), *tools], id="gate-tools", role="toolbar")


def hints_layout() -> list[html.P]:
    return [
        html.P(f"{hint} Esc cancels.", className="hint", **live.shown_when(f"gating.tool={tool}"))
        for tool, hint in HINTS.items()
    ]


def tree_layout() -> list[html.Div | html.Footer]:
    headings = [html.Span(text) for text in ("Click to show", "Events", "Of parent", "")]
    footer = [
        html.Span(id="gate-name-holder", **live.shown_when("gating.selected")),
        button("Delete", look="link", id="delete-gate", **live.shown_when("gating.selected")),
        button("Undo", look="link", id="undo"),
        button("Redo", look="link", id="redo"),
        button("Statistics…", look="link", id="show-statistics", **live.sets({"dialog": "statistics"})),
    ]
    return [
        html.Div(headings, className="population headings"),
        html.Div(id="populations", className="scrolls"),
        html.Footer(footer),
    ]


@live.frame("populations", ["sample", "view.plane.selection", "view.plane.mode"], "page=maps")
def list_populations(request: Request) -> Update:
    populations = request.view.plane.selection.gates.populations
    rows = [_row(request, population) for population in (None, *populations)]
    if not populations:
        rows.append(
            html.Div("Pick a gate above the maps, and draw it on any of them.", className="note empty")
        )
    return Update(html={"populations": rows}, data={"names": {p.id: p.name for p in populations}})


def _row(request: Request, population: Population | None) -> html.Div:
    plane = request.view.plane
    key, name = (population.id, population.name) if population else (None, ALL_EVENTS)
    cells: list[Any] = [html.Span(name, className="name", title=name)]
    try:
        held = count(request.sample, plane.selection.but(population=key))
        parents = count(request.sample, plane.selection.but(population=population and population.parent))
        share = gate_percent(held / parents) if population and parents else ""
        cells += [html.Span(f"{held:,}", className="count"), html.Span(share, className="count")]
    except FlowvizError as refusal:
        cells.append(html.Span("not in this sample", className="count lacking", title=str(refusal)))
    shown = key == plane.selection.population and plane.mode is None
    changes = {"view.plane.selection.population": key, "view.plane.mode": None, "gating.selected": key}
    state = {"aria-current": str(shown).lower(), **live.sets(changes)}
    indent = {"paddingLeft": f"{8 + 12 * min(population.depth + 1, 10) if population else 8}px"}
    parts = [html.Button(cells, id=f"population-{key or ''}", className="line", style=indent, **state)]
    if population:
        parts.append(
            button("✎", f"Edit the gate of {name}", "quiet", id=f"edit-{key}", **live.runs("edit-gate", key))
        )
    return html.Div(parts, className="population")


@live.frame("gates", ["sample", "view.plane"], "page=maps")
def outline_gates(request: Request) -> Update:
    try:
        drawn = describe_gates(request.sample, request.view.plane)
    except FlowvizError:  # the maps say why
        drawn = ()
    outlines = [
        {**asdict(gate), "lines": [line.tolist() for line in gate.lines], "handles": gate.handles.tolist()}
        for gate in drawn
    ]
    return Update(data={"gates": outlines})


@live.action("draw-gate")
def draw_gate(request: Request) -> Update:
    return _added(request, new_gate(request.sample, request.view.plane, Sketch.parse(request.argument)))


@live.action("gate-contour")
def gate_contour(request: Request) -> Update:
    """The gate is the line as it is drawn, so it holds the cells that the line does."""
    click, view = ContourClick.parse(request.argument), request.view
    smoothed = smooth(request.sample, view.plane, view.smoothing)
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
    return _added(request, new_gate(request.sample, view.plane, clicked, islands))


def _added(request: Request, gate: Gate) -> Update:
    plane = request.view.plane
    if plane.mode is not None:
        raise FlowvizError("A mode is on show. Choose a population in the list, and draw the gate on that.")
    first = next(iter(gate.population_names))
    return _with_gates(request, plane.selection.gates.add(gate), {"gating": Gating(selected=first)})


@live.action("reshape-gate")
def reshape_gate(request: Request) -> Update:
    plane, edit = request.view.plane, Reshaping.parse(request.argument)
    known = plane.selection.gates
    gate = reshaped(request.sample, plane, known.gate(edit.id), edit.sketch)
    return _with_gates(request, known.replace(gate))


@live.action("rename-gate")
def rename_gate(request: Request) -> Update:
    edit = Renaming.parse(request.argument)
    if not (name := edit.name.strip()):
        raise FlowvizError("A population needs a name.")
    return _with_gates(request, request.view.plane.selection.gates.rename(edit.id, name))


@live.action("delete-gate")
def delete_gate(request: Request) -> Update:
    remaining = request.view.plane.selection.gates.remove(str(request.argument))
    return _with_gates(request, remaining, {"gating": Gating()})


@live.action("edit-gate")
def edit_gate(request: Request) -> Update:
    """Show a gate over its parent, on the axes that it was drawn on if these cannot show it."""
    sample, plane = request.sample, request.view.plane
    gate = plane.selection.gates.gate(str(request.argument))
    if placements(sample, plane, gate.shape):
        plane = plane.but(selection=plane.selection.but(population=gate.parent), mode=None)
    elif drawn_on := plane_of(gate, plane):
        x, y = (a.but(channel=key_of(sample, sample.channel(a.channel))) for a in (drawn_on.x, drawn_on.y))
        plane = drawn_on.but(x=x, y=y)
    return Update(state={"view.plane": plane, "gating": Gating(selected=str(request.argument))})


def _with_gates(request: Request, gates: GateSet, changes: live.Json | None = None) -> Update:
    """If the population on show is gone, its nearest ancestor takes its place."""
    before = request.view.plane.selection
    shown = [population.id for population in before.gates.path(before.population) if population.id in gates]
    selection = Selection(gates=gates, population=shown[-1] if shown else None)
    return Update(state={"view.plane.selection": selection, **(changes or {})})
