"""Several samples under the same gates and on locked axes, as a grid, overlaid, or by where two differ."""

import threading
from collections.abc import Hashable
from enum import auto

import cachetools
from dash import html
from dash.development.base_component import Component

from flowviz.analysis.comparison import locked
from flowviz.analysis.populations import path_name
from flowviz.analysis.settings import AxisSettings, Plane
from flowviz.cytometry.statistics import ALL_EVENTS
from flowviz.errors import FlowvizError
from flowviz.figures.description import Blank
from flowviz.figures.overlay import check_overlay, overlaid
from flowviz.figures.panels import tube_map
from flowviz.figures.screen.flat import curve_figure, map_figure
from flowviz.figures.screen.parts import Json, node
from flowviz.figures.screen.tile import tile
from flowviz.web.pages.compare import differences
from flowviz.web.panels.export import export_button
from flowviz.web.sections import COMPARE, FOCUS, MAP, PLANE
from flowviz.web.tab import Tab
from flowviz.web.tiles import TILES, blank_tile, grid_data, paint_tiles
from flowviz.web.widgets import button, field, painted_menu, plot, region, segments, unzoom_button
from flowviz.web.wiring.actions import Action, Typed
from flowviz.web.wiring.controls import Control, bind
from flowviz.web.wiring.painters import Markup, Painting, painter
from flowviz.web.wiring.registry import Ids
from flowviz.web.wiring.sections import Changes

_AS_GRID, _AS_OVERLAY = (COMPARE["shown_as"].equals(name) for name in ("grid", "overlay"))

_OF_TICKED = COMPARE["shown_as"].equals("grid", "overlay")


class Id(Ids):
    COMPARE_AS = auto()
    COMPARE_TITLE = auto()
    COMPARE_CHIPS = auto()
    GRID = auto()
    OVERLAY = auto()
    OVERLAY_KEY = auto()
    OVERLAY_CAPTION = auto()
    OVERLAY_MAP = auto()
    OVERLAY_X = auto()
    OVERLAY_Y = auto()


def layout() -> list[Component]:
    strip = [
        html.H2(id=Id.COMPARE_TITLE),
        html.P("The same axes and gates for all. Each is normalised to its own events.", className="note"),
        unzoom_button(),
        field(
            "Show as",
            segments(Id.COMPARE_AS, {"grid": "Grid", "overlay": "Overlay", "differences": "Differences"}),
        ),
        export_button("export-comparison"),
    ]
    chooser = [
        html.Div(id=Id.COMPARE_CHIPS),
        button("All", look="link", id="compare-all", **COMPARE.set(ticked=None).on_click()),
        button("None", look="link", id="compare-none", **COMPARE.set(ticked=[]).on_click()),
    ]
    curves = [html.Div(id=Id.OVERLAY_KEY), plot(Id.OVERLAY_X, "Curves"), plot(Id.OVERLAY_Y, "Curves")]
    overlay = [
        html.P(id=Id.OVERLAY_CAPTION, className="caption"),
        plot(Id.OVERLAY_MAP, "Overlaid contours", "map"),
    ]
    return [
        html.Div(strip, className="strip"),
        html.Div(chooser, className="row", id="compare-chooser", **_OF_TICKED.shows()),
        region(Id.GRID, [html.Div(id="tiles", className="tiles")], **_AS_GRID.shows()),
        region(
            Id.OVERLAY,
            [html.Section(each, className="card") for each in (overlay, curves)],
            **_AS_OVERLAY.shows(),
        ),
        *differences.layout(),
        *(each.stores() for each in (list_compared, lay_out_grid, draw_tiles, draw_overlay)),
    ]


@painter([*PLANE, COMPARE["ticked"]])
def list_compared(tab: Tab) -> Painting:
    ticked, roster, chips = set(tab.compared_ids), tab.experiment.roster, []
    for entry in roster.document.samples:
        toggles: Json = {"aria-pressed": str(entry.id in ticked).lower(), **tick_sample.on_click(entry.id)}
        chips.append(
            node(
                "button",
                roster.short_names[entry.id],
                type="button",
                className="chip",
                title=entry.name,
                id=f"tick-{entry.id}",
                **toggles,
            )
        )
    gates = tab.document.gates
    titles = {"": ALL_EVENTS} | {each.id: path_name(gates, each.id) for each in gates.populations}
    chosen, sends = tab.focus.population or "", compare_population.on_change()
    title = painted_menu("compare-population", "Population", titles, chosen, sends)
    return Painting(html={Id.COMPARE_CHIPS: chips, Id.COMPARE_TITLE: [title if gates.gates else ALL_EVENTS]})


@Action
def compare_population(tab: Tab, choice: Typed[None]) -> Changes:
    key = tab.document.gates.population(str(choice.value)).id if choice.value else None
    return FOCUS.set(population=key, mode=None)


@Action
def tick_sample(tab: Tab, sample_id: str) -> Changes:
    return COMPARE.set(ticked=sorted(set(tab.compared_ids) ^ {sample_id}))


def _deciding_axes(tab: Tab) -> Hashable:
    experiment = tab.workspace.folder, tab.focus.experiment, tab.document.revision
    return experiment, tab.focus.sample, tab.plane, tab.compared_ids


@cachetools.cached(cachetools.LRUCache(32), key=_deciding_axes, lock=threading.Lock())
def _locked_plane(tab: Tab) -> Plane:
    """Cached, or each move of a slider would go through every tube."""
    return locked(tab.plane, tab.sample, tab.compared_tubes())


@painter([*MAP, COMPARE], _AS_GRID, Id.GRID)
def lay_out_grid(tab: Tab) -> Painting:
    """Locks the axes. The browser then asks for the tiles that are in view, a few at a time."""
    if not tab.compared_ids:
        raise FlowvizError("Tick the samples to compare.")
    return Painting(data=grid_data("tiles", _locked_plane(tab), tab.compared_ids))


@painter([TILES], _AS_GRID)
def draw_tiles(tab: Tab) -> Painting:
    def draw(sample_id: str, x: AxisSettings, y: AxisSettings) -> list[Markup]:
        plane = tab.plane.but(x=x, y=y, mode=None)
        tube = tab.experiment.tube(sample_id)
        figure = tube_map(tube, tab.view.but(plane=plane), small=True)
        if isinstance(figure, Blank):
            return blank_tile(figure.title, figure.reason)
        flag = tube.standing.differences
        return [
            html.H3(figure.title, title=f"{tube.name}\n{flag}".strip(), className="flagged" if flag else ""),
            html.P(figure.note, className="caption"),
            tile(figure),
            html.P(figure.caption, className="note"),
        ]

    return paint_tiles(tab, draw)


@painter([*MAP, COMPARE], _AS_OVERLAY, Id.OVERLAY)
def draw_overlay(tab: Tab) -> Painting:
    check_overlay(len(tab.compared_ids))
    tubes = tab.compared_tubes()
    figure, x, y, notes = overlaid(tubes, tab.view.but(plane=locked(tab.plane, tab.sample, tubes)))
    key = [html.P([html.I(style={"background": each.colour}), each.name]) for each in figure.overlays]
    return Painting(
        plots={
            Id.OVERLAY_MAP: map_figure(figure),
            Id.OVERLAY_X: curve_figure(*x),
            Id.OVERLAY_Y: curve_figure(*y),
        },
        text={Id.OVERLAY_CAPTION: f"{figure.title}: {figure.caption}"},
        html={Id.OVERLAY_KEY: [*key, *(html.P(note, className="note") for note in notes)]},
    )


bind(Control(Id.COMPARE_AS, COMPARE["shown_as"]))
