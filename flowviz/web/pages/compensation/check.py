"""The Check tab: every pair of dyes under the open tube's matrix, the worst first, and the spread."""

from enum import auto

import numpy as np
from dash import html
from dash.development.base_component import Component

from flowviz.cytometry.controls.checks import spreading
from flowviz.cytometry.matrix_choice import NamedMatrix, compensation_state
from flowviz.errors import FlowvizError
from flowviz.figures.screen.parts import Json, dots_image, node
from flowviz.web.pages.compensation import parts
from flowviz.web.pages.compensation.editing import reach_of_edits
from flowviz.web.pages.compensation.pairs import NOTABLE, Pairs, pairs_on_controls, pairs_on_tube
from flowviz.web.pages.compensation.state import COMPENSATION, on_tab
from flowviz.web.sections import FOCUS, TUBE
from flowviz.web.tab import Tab
from flowviz.web.widgets import field, region, segments
from flowviz.web.wiring.controls import Control, bind
from flowviz.web.wiring.painters import Markup, Painting, painter
from flowviz.web.wiring.registry import Ids

WORST_SHOWN = 6
MOST_IN_GRID = 50  # dyes


class Id(Ids):
    CHECK_TUBE = auto()
    CHECK_VIEW = auto()
    CHECK_ON = auto()
    CHECK_ABOUT = auto()
    CHECK_REGION = auto()
    CHECK_RESULTS = auto()


def layout() -> list[Component]:
    judged_on = segments(Id.CHECK_ON, {"controls": "The controls", "tube": "This tube"})
    bar = [
        html.Div(id=Id.CHECK_TUBE),
        field("Show", segments(Id.CHECK_VIEW, {"pairs": "Pairs", "spreading": "Spreading"}), hidden=True),
        field("Judge on", judged_on, **COMPENSATION["check"].equals("pairs").shows()),
        html.P(id=Id.CHECK_ABOUT, className="note"),
    ]
    results = html.Section(html.Div(id=Id.CHECK_RESULTS, className="scrolls"), className="card fills")
    body = [html.Div(bar, className="strip"), region(Id.CHECK_REGION, [results])]
    return [html.Div(body, className="fills"), list_checked_tubes.stores(), check_matrix.stores()]


@painter(TUBE, when=on_tab("check"))
def list_checked_tubes(tab: Tab) -> Painting:
    """Apart from the rest, so that another tube can be chosen when this one is refused."""
    painting = Painting(html={Id.CHECK_TUBE: [parts.tube_menu(tab, "check-tube-menu")]})
    painting.text[Id.CHECK_ABOUT] = compensation_state(tab.sample, tab.tube.compensation).reason
    return painting


@painter(
    [*TUBE, FOCUS["population"], *(COMPENSATION[name] for name in ("check", "check_on"))],
    when=on_tab("check"),
    region=Id.CHECK_REGION,
)
def check_matrix(tab: Tab) -> Painting:
    matrix, shown = parts.open_matrix(tab), tab.read(COMPENSATION)
    if len(matrix.rows) < 2:
        raise FlowvizError("This matrix has one dye, so there is no pair to check.")
    if shown.check == "spreading":
        return Painting(html={Id.CHECK_RESULTS: _spreading(tab, matrix)})
    pairs = pairs_on_controls(tab, matrix) if shown.check_on == "controls" else None
    pairs = pairs or pairs_on_tube(tab, matrix)
    return Painting(html={Id.CHECK_RESULTS: [*_worst(tab, pairs), *_grid(pairs)]})


def _worst(tab: Tab, pairs: Pairs) -> list[Markup]:
    ranked = sorted(pairs.checks.values(), key=lambda check: -check.severity)
    notable = sum(check.severity >= NOTABLE for check in ranked)
    where = "the controls" if pairs.on_controls else "this tube"
    words = f"Pairs that lean by 0.5 % or more, judged on {where}: {notable or 'none'} of {len(ranked)}."
    if not pairs.on_controls:
        words += " Two markers that rise together look like spill, so only controls can settle it."
    plots = [
        pairs.plot(
            each.row,
            each.column,
            f"{pairs.titles[each.row]} into {pairs.titles[each.column]}",
            "worst",
            node(
                "button",
                "Edit beside a plot",
                type="button",
                className="link",
                **_opens(each.row, each.column),
            ),
        )
        for each in ranked[:WORST_SHOWN]
    ]
    summary = html.P(words, id="check-summary", className="note")
    reach = reach_of_edits(tab, "check") if pairs.on_controls and not pairs.matrix.dyes else []
    header = html.Header([html.H3("The worst pairs"), summary, html.Div(reach, className="commands")])
    return [header, node("div", *plots, id="worst-pairs")]


def _opens(row: int, column: int) -> Json:
    return COMPENSATION.set(tab="matrix", pair=(row, column)).on_click()


def _grid(pairs: Pairs) -> list[Markup]:
    if len(pairs.titles) > MOST_IN_GRID:
        return [html.P(f"The grid of all pairs is drawn for up to {MOST_IN_GRID} dyes.", className="note")]
    rows = list(pairs.events)

    def cell(at: int, column: int) -> Json:
        if (check := pairs.checks.get((rows[at], column))) is None:
            return node("td")
        figure = pairs.figure(check.row, column, pixels=80)
        source = dots_image(figure.dots, figure.x, figure.y)["source"] if figure.dots else ""
        words = f"{pairs.titles[check.row]} into {pairs.titles[column]}. {pairs.verdict(check)}"
        is_notable = check.severity >= NOTABLE
        lean = node("span", parts.percent(check.lean, signed=True) if is_notable else "")
        look = "pair leaning" if is_notable else "pair"
        image = node("img", src=source, alt=words)
        return node(
            "td", node("button", image, lean, className=look, title=words, **_opens(check.row, column))
        )

    about = (
        "Each row’s dye runs across, and each column’s runs up. Bright events should be level with dim ones."
    )
    table = parts.heat_table([pairs.titles[row] for row in rows], pairs.titles, cell, "level")
    return [
        html.Header([html.H3("All pairs"), html.P(about, className="note")]),
        node("div", table, id="all-pairs"),
    ]


def _spreading(tab: Tab, matrix: NamedMatrix) -> list[Markup]:
    if (under := parts.controls_for(tab, matrix)) is None:
        raise FlowvizError(
            "The spreading matrix is measured on single-stain controls. Add them under Controls."
        )
    titles = parts.row_titles(tab, matrix)
    spreads = np.array([spreading(stain, row, under.unmixing) for row, stain in under.stains.items()])
    largest = max(float(np.nanmax(spreads)), 1e-9)

    def cell(row: int, column: int) -> Json:
        value = spreads[row, column]
        return (
            node("td")
            if np.isnan(value)
            else node("td", f"{value:.2f}", style=parts.shade((value / largest) ** 2))
        )

    about = (
        "How much each row’s dye widens the negatives of each column, for the root of its brightness. "
        "No matrix removes this. Keep dim markers out of the darker columns."
    )
    table = parts.heat_table([titles[row] for row in under.stains], titles, cell, "figures level")
    header = html.Header([html.H3("Spillover spreading"), html.P(about, className="note")])
    return [header, node("div", table, id="spreading-matrix")]


bind(Control(Id.CHECK_VIEW, COMPENSATION["check"]), Control(Id.CHECK_ON, COMPENSATION["check_on"]))
