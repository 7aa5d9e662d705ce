"""The front page: four contour maps, the surface, each channel on its own, and the populations."""

from dataclasses import replace
from typing import Any

from dash import html
from dash.development.base_component import Component

from flowviz.analysis.maps import smooth
from flowviz.analysis.missed import peaks_on
from flowviz.analysis.settings import Display
from flowviz.density.contours.rules import RULES
from flowviz.figures.captions import remarks, smoothing_note
from flowviz.figures.missed import point_out_missed
from flowviz.figures.panels import channel_curves, own_name, ringed_surface, rule_maps
from flowviz.figures.screen.flat import curve_figure, map_figure
from flowviz.figures.screen.surface import surface_figure
from flowviz.figures.surfaces import HEIGHTS
from flowviz.web import live
from flowviz.web.band_bar import band_bar
from flowviz.web.live import Request, Update
from flowviz.web.pages.modes.marks import MARK_WATCHES, mode_marks
from flowviz.web.panels import gates
from flowviz.web.widgets import button, export_button, field, plot, region, segments, unzoom_button

live.section("maps", Display())
_SHAPE = ["sample", "view.plane", "view.smoothing"]
_LEVELS = [*_SHAPE, "view.rule", "view.parameters"]


def layout() -> list[Component]:
    strip = [
        html.H2(id="sample-title"),
        html.P(id="remarks", className="note", **live.shown_when("!gating.tool")),
        *gates.hints_layout(),
        unzoom_button(),
        gates.tools_layout(),
        export_button("export-maps"),
    ]
    enlarged: dict[str, Any] = {"data-mark": "maps.enlarged"}
    cards = html.Div([_card(rule) for rule in RULES], className="four", **enlarged)
    side = html.Div([_surface_card(), _lower_card()], className="side")
    return [html.Div(strip, className="strip"), region("maps", [cards, side])]


def _card(rule: str) -> html.Section:
    title = RULES[rule].title
    enlarge = {**live.sets({"view.rule": rule, "maps.enlarged": True}), **live.shown_when("!maps.enlarged")}
    shrink = {**live.sets({"maps.enlarged": False}), **live.shown_when("maps.enlarged")}
    header = [
        html.H3(button(title, look="quiet", **live.sets({"view.rule": rule}))),
        html.P(id=f"missed-{rule}", className="missed"),
        button("⤢", f"Enlarge the {title.lower()} map", "quiet", id=f"enlarge-{rule}", **enlarge),
        button("Show all four", look="link", id=f"shrink-{rule}", **shrink),
    ]
    bands = [
        html.Span("Cells per band", className="note"),
        html.Div(id=f"bands-{rule}", className="band-bar"),
    ]
    chosen: dict[str, Any] = {"data-mark": f"view.rule={rule}"}
    return html.Section(
        [
            html.Header(header),
            html.P(id=f"caption-{rule}", className="caption"),
            plot(f"map-{rule}", title, "map"),
            html.Div(bands, className="bands"),
        ],
        className="card",
        **chosen,
    )


def _surface_card() -> html.Section:
    height = segments("height", {name: height.title for name, height in HEIGHTS.items()})
    projection = segments("projection", {"perspective": "Perspective", "orthographic": "Orthographic"})
    header = [html.H3("Surface"), field("Height", live.bound(height, "maps.height"))]
    footer = [
        html.P("Drag to turn", className="note"),
        field("Projection", live.bound(projection, "maps.projection"), hidden=True),
    ]
    return html.Section(
        [
            html.Header(header),
            html.P(id="caption-surface", className="caption"),
            plot("surface", "Density surface", "surface"),
            html.Footer(footer),
        ],
        className="card pictured",
    )


def _lower_card() -> html.Section:
    tabs = live.bound(
        segments("lower", {"curves": "One channel", "populations": "Populations"}), "maps.lower"
    )
    on_curves, on_tree = (live.shown_when(f"maps.lower={tab}") for tab in ("curves", "populations"))
    curves = [plot(f"curve-{axis}", f"Density along {axis.upper()}") for axis in "xy"]
    header = [
        field("Show", tabs, hidden=True),
        html.P("Equal area under each", className="note", **on_curves),
    ]
    return html.Section(
        [
            html.Header(header),
            html.Div(curves, className="fills pictured", **on_curves),
            html.Div(gates.tree_layout(), className="fills", **on_tree),
        ],
        className="card",
    )


@live.frame("maps", ["sample", "view", "maps.enlarged", *MARK_WATCHES], "page=maps", region="maps")
def draw_maps(request: Request) -> Update:
    sample, view, display = request.sample, request.view, request.section("maps", Display)
    smoothed = smooth(sample, view.plane, view.smoothing)
    rules = [view.rule] if display.enlarged else list(RULES)
    marginals = channel_curves(sample, view) if display.enlarged else None
    marks, populations = mode_marks(request, smoothed.projection), peaks_on(sample, view.plane)
    update = Update()
    update.text["remarks"] = " ".join(remarks(smoothed.projection))
    update.text["width-note"] = smoothing_note(smoothed, view.smoothing)
    for rule, plain in zip(rules, rule_maps(smoothed, view, rules, small=not display.enlarged), strict=True):
        figure, missed = point_out_missed(
            replace(plain, marks=marks, marginals=marginals), populations, smoothed.density
        )
        update.plots[f"map-{rule}"] = map_figure(figure)
        update.text |= {f"caption-{rule}": figure.caption, f"missed-{rule}": missed}
        update.html[f"bands-{rule}"] = band_bar(figure.contours)
    return update


@live.frame("title", ["sample", "view.plane.selection", "view.plane.mode"], "page=maps")
def name_sample(request: Request) -> Update:
    title = ": ".join(filter(None, [request.sample.name, own_name(request.view.plane)]))
    return Update(text={"sample-title": title})


@live.frame("surface", [*_LEVELS, "maps.height", "maps.projection"], "page=maps", settled=True)
def draw_surface(request: Request) -> Update:
    view, display = request.view, request.section("maps", Display)
    figure = ringed_surface(smooth(request.sample, view.plane, view.smoothing), view, display.height)
    return Update(
        plots={"surface": surface_figure(figure, display.projection)},
        text={"caption-surface": figure.caption},
    )


@live.frame("curves", _SHAPE, "page=maps & maps.lower=curves", settled=True)
def draw_curves(request: Request) -> Update:
    x, y = channel_curves(request.sample, request.view)
    return Update(plots={"curve-x": curve_figure(x), "curve-y": curve_figure(y)})
