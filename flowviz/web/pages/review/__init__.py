"""The Review page: one gate on every tube, by condition, with the most unusual tubes first."""

from enum import auto
from math import inf
from typing import Any

from dash import Output, dcc, html
from dash.development.base_component import Component

from flowviz.analysis.populations import path_name
from flowviz.analysis.unusual_tubes import FEWEST_PEERS, Finding, GateFit, find_unusual, gate_fit
from flowviz.errors import FlowvizError
from flowviz.experiment.gathering import Gatherer
from flowviz.experiment.scopes import scopes_in_force
from flowviz.experiment.tube import Tube
from flowviz.web.pages.review import drift
from flowviz.web.pages.review.subject import (
    RANKING,
    REVIEW,
    grouping,
    groups_of,
    named,
    ranking_key,
    shared_plane,
    tile_plane,
)
from flowviz.web.pages.review.tiles import draw_review_tiles
from flowviz.web.panels import populations
from flowviz.web.panels.gate_scope import MOVES, scope_buttons
from flowviz.web.panels.gate_selection import SELECTION, selected_population
from flowviz.web.sections import CONTOURS, EXPERIMENT, SMOOTHING, TUBE
from flowviz.web.tab import Tab
from flowviz.web.tiles import grid_data
from flowviz.web.widgets import button, field, menu, options, region, segments, tick
from flowviz.web.wiring import heavy
from flowviz.web.wiring.actions import Action, Typed
from flowviz.web.wiring.callbacks import tab_callback
from flowviz.web.wiring.controls import Control, bind, submit
from flowviz.web.wiring.painters import Painting, painter
from flowviz.web.wiring.registry import Ids, Json
from flowviz.web.wiring.sections import Changes


class Id(Ids):
    REVIEW_TITLE = auto()
    REVIEW_SUMMARY = auto()
    REVIEW_PROGRESS = auto()
    REVIEW_SCOPE = auto()
    REVIEW_GROUPS = auto()
    REVIEW_ORDER = auto()
    REVIEW_LARGE = auto()
    REVIEW_VALUES = auto()
    REVIEW_GRID = auto()
    REVIEW_TILES = auto()
    REVIEW_TUBE = auto()


def layout() -> list[Component]:
    again = sort_again.on_click() | REVIEW["order"].equals("unusual").shows()
    strip = [
        html.H2(id=Id.REVIEW_TITLE),
        field("Group by", menu(Id.REVIEW_GROUPS, {})),
        field(
            "Order", segments(Id.REVIEW_ORDER, {"unusual": "Unusual first", "name": "By name"}), hidden=True
        ),
        tick(Id.REVIEW_LARGE, "Large tiles"),
    ]
    bar = [
        html.P(id=Id.REVIEW_SUMMARY, className="note"),
        heavy.progress_place(Id.REVIEW_PROGRESS),
        button("Sort again", look="link", id=sort_again.name, **again),
        html.Div(id=Id.REVIEW_SCOPE, className="scope"),
    ]
    header = html.Header([html.H3("Gates"), html.P(id=Id.REVIEW_TUBE, className="note")])
    grid = region(Id.REVIEW_GRID, [html.Div(id=Id.REVIEW_TILES, className="tiles")])
    return [
        html.Section([header, html.Div(populations.layout(), className="fills")], className="card"),
        html.Div(
            [
                html.Div(strip, className="strip"),
                html.Div(bar, className="gating-bar"),
                *drift.layout(),
                grid,
            ],
            className="fills",
        ),
        dcc.Store(Id.REVIEW_VALUES),
        *(each.stores() for each in (rank_tubes, lay_out_review, draw_review_tiles)),
    ]


@heavy.heavy_painter(
    [*EXPERIMENT, *SELECTION, REVIEW["group_by"], RANKING["sortings"]], Id.REVIEW_PROGRESS, "Comparing"
)
def rank_tubes(tab: Tab) -> Painting:
    key, plane = selected_population(tab).id, shared_plane(tab)

    def fit(tube: Tube) -> GateFit:
        if refusal := tube.count(key).reason:
            raise FlowvizError(refusal)
        return gate_fit(tube.sample, tile_plane(tube, tube.gates.gate(key), plane.x, plane.y), key)

    # Controls are meant to differ.
    controls = {entry.id: Finding(-inf, "") for entry in tab.document.samples if entry.is_control}
    entries = [entry for entry in tab.document.samples if entry.id not in controls]
    found = Gatherer(tab.experiment.roster, heavy.SLICE).each(
        ("ranking", key, plane.x, plane.y), entries, fit
    )
    fits = {entry.id: each for entry, each in zip(entries, found, strict=True) if isinstance(each, GateFit)}
    failed = {entry.id: Finding(inf, "Not counted") for entry in entries if entry.id not in fits}
    groups = groups_of(tab.document, grouping(tab))
    findings = find_unusual(fits, [ids for value, ids in groups.items() if value]) | failed | controls
    changes = RANKING.set(reasons={key: each.reason for key, each in findings.items() if each.reason})
    if tab.read(RANKING).about != ranking_key(tab):
        ranked = {value: sorted(ids, key=lambda key: -findings[key].score) for value, ids in groups.items()}
        ungrouped = ranked.pop("", [])  # often controls, which are meant to differ, so they stay last
        by_worst = sorted(
            ranked.values(), key=lambda ids: -findings[ids[0]].score if findings[ids[0]].reason else 0
        )
        changes |= RANKING.set(
            about=ranking_key(tab), order=[key for ids in (*by_worst, ungrouped) for key in ids]
        )
    return Painting(changes=changes)


@painter(
    [*TUBE, *SELECTION, SMOOTHING, CONTOURS, REVIEW, RANKING, MOVES, drift.FOLLOWING, heavy.CANCELLED],
    region=Id.REVIEW_GRID,
)
def lay_out_review(tab: Tab) -> Painting:
    document, settings, ranking = tab.document, tab.read(REVIEW), tab.read(RANKING)
    population, plane, column = selected_population(tab), shared_plane(tab), grouping(tab)
    is_ranked = ranking.about == ranking_key(tab)
    is_large = heavy.every_tube(tab) >= heavy.MANY_EVENTS  # then the tiles do not wait for their order
    painting = Painting(html={Id.REVIEW_SCOPE: scope_buttons(tab, None, None)})
    painting.text = {
        Id.REVIEW_TITLE: path_name(document.gates, population.id),
        Id.REVIEW_TUBE: f"Counts in {document.sample(tab.focus.sample).name}",
        Id.REVIEW_SUMMARY: _summary(tab, population.gate.id)
        if is_ranked
        else ""
        if is_large
        else "Comparing the tubes…",
    }
    if not is_ranked and not is_large and not tab.read(heavy.CANCELLED).work:
        return painting
    groups = list(groups_of(document, column).items())
    if is_ranked and settings.order == "unusual":
        places = {key: place for place, key in enumerate(ranking.order)}
        groups = [(value, sorted(ids, key=lambda key: places.get(key, inf))) for value, ids in groups]
        groups.sort(key=lambda group: places.get(group[1][0], inf))
    headings = {ids[0]: f"{column} {value}" if value else f"No {column}" for value, ids in groups if column}
    ids = [key for _, members in groups for key in members]
    painting.data = grid_data(Id.REVIEW_TILES, plane, ids, headings, 330 if settings.large else 220)
    return painting


def _summary(tab: Tab, gate_id: str) -> str:
    tubes, reasons = len(tab.document.samples), tab.read(RANKING).reasons
    unusual = [entry.id for entry in tab.document.samples if entry.id in reasons]
    adjusted = len(scopes_in_force(tab.document, gate_id))
    judged = f"{len(unusual) or 'none'} unusual{named(tab, unusual)}"
    if tubes < FEWEST_PEERS:
        judged = "too few to call any unusual"
    return f"{tubes} tube{'s' * (tubes > 1)}, {judged}{f', {adjusted} adjusted' * bool(adjusted)}."


@tab_callback(
    [Output(Id.REVIEW_VALUES, "data"), Output(Id.REVIEW_GROUPS, "options")], watches=[*EXPERIMENT, REVIEW]
)
def list_groupings(tab: Tab) -> tuple[Json, list[Any]]:
    """A column is given by its position, since its name could be anything."""
    columns = ("", *tab.document.condition_columns)
    titles = {position: column or "Nothing" for position, column in enumerate(columns)}
    return {Id.REVIEW_GROUPS: columns.index(grouping(tab))}, options(titles)


@Action
def group_tubes(tab: Tab, choice: Typed[Id]) -> Changes:
    return REVIEW.set(group_by=dict(enumerate(tab.document.condition_columns, 1)).get(choice.value, ""))


@Action
def sort_again(tab: Tab) -> Changes:
    return RANKING.set(sortings=tab.read(RANKING).sortings + 1)


submit(group_tubes, Id.REVIEW_VALUES, {Id.REVIEW_GROUPS: "same"})
bind(Control(Id.REVIEW_ORDER, REVIEW["order"]), Control(Id.REVIEW_LARGE, REVIEW["large"], "ticked"))
