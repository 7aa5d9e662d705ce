"""What was found: the table, the heat map and the map, and choosing a mode from any of them."""

from dataclasses import replace
from pathlib import PurePath

import numpy as np
from dash import html
from dash.development.base_component import Component

from flowviz.analysis.maps import map_under, smooth
from flowviz.analysis.modes import Summary, choose
from flowviz.analysis.phenotypes import SPELLED_OUT, words_for
from flowviz.analysis.projection import project
from flowviz.errors import FlowvizError
from flowviz.figures import modes as described
from flowviz.figures import palette
from flowviz.figures.description import Dots
from flowviz.figures.maps import describe_map
from flowviz.figures.screen.flat import map_figure
from flowviz.figures.screen.heat_map import heat_map_figure
from flowviz.web import live
from flowviz.web.live import Download, Request, Update
from flowviz.web.pages.modes.marks import marks_on
from flowviz.web.pages.modes.searches import (
    SEARCH_WATCHES,
    chosen_index,
    known_findings,
    search_of,
    searched_population,
)
from flowviz.web.widgets import button

MOST_LISTED = 200
SHAKY = 0.7  # a mode less stable than this is flagged
_WATCHES = [*SEARCH_WATCHES, "modes.found", "view.plane.mode"]
_WHEN = "page=modes & modes.found"
_SIGN_LOOKS = {"+": "positive", "hi": "positive", "−": "negative"}
_STABILITY = (
    "How often the mode is found again in a resample or, under the published rules, on a shifted grid"
)


@live.frame("modes-title", [*SEARCH_WATCHES, "modes.found"], "page=modes")
def name_search(request: Request) -> Update:
    found = known_findings(request, search_of(request))
    title = " / ".join(filter(None, [request.sample.name, searched_population(request)]))
    note = described.headline(found.summary) if found else ""
    return Update(text={"modes-title": title, "modes-note": note})


@live.frame("mode-table", _WATCHES, _WHEN)
def list_modes(request: Request) -> Update:
    search = search_of(request)
    if (found := known_findings(request, search)) is None:
        return Update()
    summary, chosen = found.summary, chosen_index(request, search, found)
    more = len(summary.modes) > described.MOST_DRAWN
    return Update(
        html={"mode-table": _table(summary, chosen)},
        props={"modes-heat": {"style": {"visibility": "visible" if summary.modes else "hidden"}}},
        plots={"mode-heat-map": heat_map_figure(described.describe_heat_map(summary, chosen))},
        text={"mode-heat-note": f"Medians of the {described.MOST_DRAWN} largest" if more else "Medians"},
    )


def _table(summary: Summary, chosen: int | None) -> list[Component]:
    brief = len(summary.markers) > SPELLED_OUT
    headings = [
        html.Th("Mode", scope="col"),
        html.Th("Phenotype (negatives left out)" if brief else "Phenotype", scope="col"),
        *(html.Th(heading, scope="col") for heading in ("Events", "Share")),
        html.Th("Stability", scope="col", title=_STABILITY),
    ]
    rows = [_row(summary, index, index == chosen) for index in range(min(len(summary.modes), MOST_LISTED))]
    rest = ["", described.background_text(summary), *_size(summary.background, summary), ""]
    parts = [html.Thead(html.Tr(headings)), html.Tbody(rows), html.Tfoot(html.Tr([html.Td(c) for c in rest]))]
    content: list[Component] = [html.Table(parts, className="table")]
    if len(summary.modes) > MOST_LISTED:
        content.append(
            html.P(f"These are the {MOST_LISTED} largest. The CSV has them all.", className="note")
        )
    if not summary.modes:
        advice = "This rule found no mode. Try the default rule, fewer channels or a lower threshold."
        content.append(html.P(advice, className="note"))
    return content


def _size(count: int, summary: Summary) -> list[str]:
    return [f"{count:,}", described.share_text(count, summary)]


def _row(summary: Summary, index: int, chosen: bool) -> html.Tr:
    mode = summary.modes[index]
    look: live.Json = {
        "style": {"background": described.colour_of(index)},
        "aria-pressed": str(chosen).lower(),
    }
    badge = button(str(index + 1), f"Show the cells of mode {index + 1}", "badge", id=f"mode-{index}", **look)
    words: list[Component | str] = []
    for word, sign in words_for(summary.markers, mode.signs, brief=True):
        words += [html.Span(word, className=_SIGN_LOOKS.get(sign, "")), " "]
    cells = [
        html.Td(badge),
        html.Td(words[:-1] or summary.phenotype(index, brief=True), title=summary.phenotype(index)),
        *map(html.Td, _size(mode.count, summary)),
        html.Td(f"{100 * mode.stability:.0f} %", className="shaky" if mode.stability < SHAKY else ""),
    ]
    attributes: live.Json = {"aria-current": str(chosen).lower(), **live.runs("choose-mode", index)}
    return html.Tr(cells, **attributes)


@live.frame("mode-map", [*_WATCHES, "view"], "page=modes", region="mode-map-region")
def draw_map(request: Request) -> Update:
    """The whole population, so that a chosen mode's cells are seen among the others."""
    sample, view, search = request.sample, request.view, search_of(request)
    plane = view.plane.but(mode=None)
    smoothed = smooth(sample, plane, view.smoothing)
    figure = describe_map(smoothed, map_under(view.rule, smoothed.density, view), view.style)
    if found := known_findings(request, search):
        chosen = chosen_index(request, search, found)
        figure = replace(figure, marks=marks_on(request, smoothed.projection, found.summary, chosen))
        if chosen is not None:
            figure = replace(figure, fills=None, dots=_cells(request, chosen), line_colour=f"{palette.INK}66")
    return Update(plots={"mode-map": map_figure(figure)})


def _cells(request: Request, chosen: int) -> Dots | None:
    try:
        occupied = project(request.sample, request.view.plane).occupied
    except FlowvizError:  # none of them is in the zoom
        return None
    return Dots(occupied.astype(np.uint8), palette.rgb(described.colour_of(chosen)))


@live.action("choose-mode")
def choose_mode(request: Request) -> Update:
    """Choosing the mode that is on show goes back to all cells."""
    search, index = search_of(request), request.argument
    found = known_findings(request, search)
    if found is None or not isinstance(index, int) or not 0 <= index < len(found.summary.modes):
        raise FlowvizError("That mode is not in the present results. Choose one from the table.")
    if index == chosen_index(request, search, found):
        return Update(state={"view.plane.mode": None})
    choice = choose(request.sample, search, found.summary, index, searched_population(request))
    return Update(state={"view.plane.mode": choice})


@live.action("download-modes")
def download_modes(request: Request) -> Download:
    if (found := known_findings(request, search_of(request))) is None:
        raise FlowvizError("The search has not finished. Wait for the table, then download it.")
    rows = described.spreadsheet_rows(request.sample.name, searched_population(request), found.summary)
    return Download(f"{PurePath(request.sample.name).stem} modes.csv", [described.spreadsheet(rows)])
