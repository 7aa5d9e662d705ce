"""What was found: the table, the heat map and the map, and choosing a mode from any of them."""

from dataclasses import replace
from enum import auto
from pathlib import PurePath

import numpy as np
from dash import html
from dash.development.base_component import Component

from flowviz.analysis.maps import map_under, smooth
from flowviz.analysis.modes import Summary
from flowviz.analysis.phenotypes import SPELLED_OUT
from flowviz.analysis.populations import population_name
from flowviz.analysis.projection import project
from flowviz.cytometry.matrix_choice import compensation_state
from flowviz.errors import FlowvizError
from flowviz.figures import modes as described
from flowviz.figures import palette
from flowviz.figures.description import Dots
from flowviz.figures.maps import describe_map
from flowviz.figures.screen.flat import map_figure
from flowviz.figures.screen.heat_map import heat_map_figure
from flowviz.web.downloads import Download
from flowviz.web.pages.modes.marks import marks_on
from flowviz.web.pages.modes.pooled import pooled_spreadsheet
from flowviz.web.pages.modes.rows import MOST_LISTED, phenotype_cell, size_cells
from flowviz.web.pages.modes.state import ALONE, FOUND_ALONE, SEARCH, SEARCHING, is_pooled, pooled_search
from flowviz.web.sections import FOCUS, MAP
from flowviz.web.tab import Tab
from flowviz.web.view import ChosenMode
from flowviz.web.widgets import button
from flowviz.web.wiring.actions import Action
from flowviz.web.wiring.painters import Painting, painter
from flowviz.web.wiring.registry import Ids, Json
from flowviz.web.wiring.sections import Changes

SHAKY = 0.7  # a mode less stable than this is flagged
_STABILITY = (
    "How often the mode is found again in a resample or, under the published rules, on a shifted grid"
)


class Id(Ids):
    MODES_TITLE = auto()
    MODES_NOTE = auto()
    MODE_TABLE = auto()
    MODE_HEAT_MAP = auto()
    MODE_HEAT_NOTE = auto()
    MODE_MAP = auto()
    MODE_MAP_REGION = auto()


@painter([*SEARCH, SEARCHING["found"]])
def name_search(tab: Tab) -> Painting:
    if is_pooled(tab):
        search = pooled_search(tab)
        shared = search.found
        searched, summary = f"{len(search.entries):,} tubes", shared.summary if shared else None
        if shared and shared.left_out:
            searched = f"{len(shared.counts):,} of {searched}"
        searched = search.entries[0].name if len(search.entries) == 1 else searched
    else:
        searched, summary = tab.tube.name, tab.search.found.summary if tab.search.found else None
    title = " / ".join(filter(None, [searched, population_name(tab.search.plane)]))
    return Painting(
        text={Id.MODES_TITLE: title, Id.MODES_NOTE: described.headline(summary) if summary else ""}
    )


@painter([*SEARCH, SEARCHING["found"], FOCUS["mode"]], FOUND_ALONE)
def list_modes(tab: Tab) -> Painting:
    if (found := tab.search.found) is None:
        return Painting()
    summary, chosen = found.summary, _chosen_index(tab)
    more = len(summary.modes) > described.MOST_DRAWN
    return Painting(
        html={Id.MODE_TABLE: _table(summary, chosen, tab.document.mode_names.get(summary.digest, {}))},
        plots={Id.MODE_HEAT_MAP: heat_map_figure(described.describe_heat_map(summary, chosen))},
        text={Id.MODE_HEAT_NOTE: f"Medians of the {described.MOST_DRAWN} largest" if more else "Medians"},
    )


def _chosen_index(tab: Tab) -> int | None:
    return tab.plane.mode.index if tab.plane.mode else None


def _table(summary: Summary, chosen: int | None, names: dict[int, str]) -> list[Component]:
    brief = len(summary.markers) > SPELLED_OUT
    headings = [
        html.Th("Mode", scope="col"),
        html.Th("Phenotype (negatives left out)" if brief else "Phenotype", scope="col"),
        *(html.Th(heading, scope="col") for heading in ("Events", "Share")),
        html.Th("Stability", scope="col", title=_STABILITY),
    ]
    rows = [
        _row(summary, index, index == chosen, names.get(index + 1, ""))
        for index in range(min(len(summary.modes), MOST_LISTED))
    ]
    rest = [
        html.Td(),
        html.Td(described.background_text(summary)),
        *size_cells(summary.background, summary),
        html.Td(),
    ]
    parts = [html.Thead(html.Tr(headings)), html.Tbody(rows), html.Tfoot(html.Tr(rest))]
    content: list[Component] = [html.Table(parts, className="table")]
    if len(summary.modes) > MOST_LISTED:
        content.append(
            html.P(f"These are the {MOST_LISTED} largest. The CSV has them all.", className="note")
        )
    if not summary.modes:
        advice = "This rule found no mode. Try the default rule, fewer channels or a lower threshold."
        content.append(html.P(advice, className="note"))
    return content


def _row(summary: Summary, index: int, chosen: bool, name: str) -> html.Tr:
    mode = summary.modes[index]
    look: Json = {
        "style": {"background": described.colour_of(index)},
        "aria-pressed": str(chosen).lower(),
    }
    badge = button(str(index + 1), f"Show the cells of mode {index + 1}", "badge", id=f"mode-{index}", **look)
    cells = [
        html.Td(badge),
        phenotype_cell(summary, index, name),
        *size_cells(mode.count, summary),
        html.Td(f"{100 * mode.stability:.0f} %", className="shaky" if mode.stability < SHAKY else ""),
    ]
    attributes: Json = {"aria-current": str(chosen).lower(), **choose_mode.on_click(index)}
    return html.Tr(cells, **attributes)


@painter([*MAP, SEARCHING["found"]], ALONE, region=Id.MODE_MAP_REGION)
def draw_mode_map(tab: Tab) -> Painting:
    """The whole population, so that a chosen mode's cells are seen among the others."""
    sample, view = tab.sample, tab.view
    plane = view.plane.but(mode=None)
    smoothed = smooth(sample, plane, view.smoothing)
    figure = describe_map(smoothed, map_under(view.rule, smoothed.density, view), view.style)
    if found := tab.search.found:
        chosen = _chosen_index(tab)
        figure = replace(figure, marks=marks_on(tab, smoothed.projection, found.summary))
        if chosen is not None:
            figure = replace(figure, fills=None, dots=_cells(tab, chosen), line_colour=f"{palette.INK}66")
    return Painting(plots={Id.MODE_MAP: map_figure(figure)})


def _cells(tab: Tab, chosen: int) -> Dots | None:
    try:
        occupied = project(tab.sample, tab.view.plane).occupied
    except FlowvizError:  # none of them is in the zoom
        return None
    return Dots(occupied.astype(np.uint8), palette.rgb(described.colour_of(chosen)))


@Action
def choose_mode(tab: Tab, index: int) -> Changes:
    """Choosing the mode that is on show goes back to all cells."""
    if (found := tab.search.found) is None or not 0 <= index < len(found.summary.modes):
        raise FlowvizError("That mode is not in the present results. Choose one from the table.")
    chosen = ChosenMode(index=index, digest=found.summary.digest)
    return FOCUS.set(mode=None if index == _chosen_index(tab) else chosen)


@Action
def download_modes(tab: Tab) -> Download:
    if is_pooled(tab) and (shared := pooled_search(tab).found):
        return pooled_spreadsheet(tab, shared)
    if is_pooled(tab) or (found := tab.search.found) is None:
        raise FlowvizError("The search has not finished. Wait for the table, then download it.")
    rows = described.spreadsheet_rows(tab.tube.name, population_name(tab.search.plane), found.summary)
    state = str(compensation_state(tab.sample, tab.tube.compensation))
    rows = [row | {"Compensation": state} for row in rows]
    return Download(f"{PurePath(tab.sample.name).stem} modes.csv", [described.spreadsheet(rows)])
