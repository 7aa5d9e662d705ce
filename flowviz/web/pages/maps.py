"""The front page: four contour maps, the surface, and each channel on its own."""

from dataclasses import replace
from typing import Any, Literal

from dash import html
from dash.development.base_component import Component

from flowviz.analysis.maps import map_under, smooth
from flowviz.analysis.settings import Settings
from flowviz.density.rules import RULES
from flowviz.figures.captions import remarks, smoothing_note
from flowviz.figures.description import CurveFigure
from flowviz.figures.maps import describe_curve, describe_map
from flowviz.figures.screen.flat import curve_figure, map_figure
from flowviz.figures.screen.surface import surface_figure
from flowviz.figures.surfaces import HEIGHTS, describe_surface
from flowviz.web import live
from flowviz.web.live import Request, Update
from flowviz.web.widgets import button, field, plot, region, segments


class Display(Settings):
    enlarged: bool = False
    height: str = "density"
    projection: Literal["perspective", "orthographic"] = "perspective"


live.section("maps", Display())


def layout() -> list[Component]:
    unzoom = {**live.sets({"view.plane.zoom": None}), **live.shown_when("view.plane.zoom")}
    strip = [
        html.H2(id="sample-title"),
        html.P(id="remarks", className="note"),
        button("Reset zoom", id="reset-zoom", **unzoom),
    ]
    enlarged: dict[str, Any] = {"data-mark": "maps.enlarged"}
    cards = html.Div([_card(rule) for rule in RULES], className="four", **enlarged)
    curves = html.Section(
        [
            html.Header(
                [html.H3("One channel at a time"), html.P("Equal area under each", className="note")]
            ),
            *(plot(f"curve-{axis}", f"Density along {axis.upper()}") for axis in "xy"),
        ],
        className="card",
    )
    side = html.Div([_surface_card(), curves], className="side")
    return [html.Div(strip, className="strip"), region("maps", [cards, side])]


def _card(rule: str) -> html.Section:
    title = RULES[rule].title
    enlarge = {**live.sets({"view.rule": rule, "maps.enlarged": True}), **live.shown_when("!maps.enlarged")}
    shrink = {**live.sets({"maps.enlarged": False}), **live.shown_when("maps.enlarged")}
    header = [
        html.H3(button(title, look="quiet", **live.sets({"view.rule": rule}))),
        button("⤢", f"Enlarge the {title.lower()} map", "quiet", id=f"enlarge-{rule}", **enlarge),
        button("Show all four", look="link", id=f"shrink-{rule}", **shrink),
    ]
    chosen: dict[str, Any] = {"data-mark": f"view.rule={rule}"}
    return html.Section(
        [
            html.Header(header),
            html.P(id=f"caption-{rule}", className="caption"),
            plot(f"map-{rule}", title, "map"),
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
        className="card",
    )


@live.frame("maps", watches=["sample", "view", "maps.enlarged"], when="page=maps", region="maps")
def draw_maps(request: Request) -> Update:
    view, display = request.view, request.section("maps", Display)
    smoothed = smooth(request.sample, view.plane, view.smoothing)
    update = Update(
        text={
            "remarks": " ".join(remarks(smoothed.projection)),
            "width-note": smoothing_note(smoothed, view.smoothing),
        }
    )
    for rule in [view.rule] if display.enlarged else RULES:
        figure = describe_map(smoothed, map_under(rule, smoothed.density, view), view.style)
        if display.enlarged:
            figure = replace(figure, marginals=_curves(request))
        update.plots[f"map-{rule}"] = map_figure(figure)
        update.text[f"caption-{rule}"] = figure.caption
    return update


@live.frame("title", watches=["sample"], when="page=maps")
def name_sample(request: Request) -> Update:
    return Update(text={"sample-title": request.sample.name, "remarks": ""})


_SHAPE = ["sample", "view.plane", "view.smoothing"]


@live.frame("surface", [*_SHAPE, "view.rule", "view.parameters", "maps"], "page=maps", settled=True)
def draw_surface(request: Request) -> Update:
    view, display = request.view, request.section("maps", Display)
    smoothed = smooth(request.sample, view.plane, view.smoothing)
    rings = map_under(view.rule, smoothed.density, view)
    figure = describe_surface(smoothed, rings.contours, display.height)
    return Update(
        plots={"surface": surface_figure(figure, display.projection)},
        text={"caption-surface": f"{HEIGHTS[display.height].meaning}; rings at {rings.title.lower()} levels"},
    )


@live.frame("curves", _SHAPE, "page=maps", settled=True)
def draw_curves(request: Request) -> Update:
    x, y = _curves(request)
    return Update(plots={"curve-x": curve_figure(x), "curve-y": curve_figure(y)})


def _curves(request: Request) -> tuple[CurveFigure, CurveFigure]:
    view = request.view
    x, y = (describe_curve(smooth(request.sample, view.plane, view.smoothing, axis)) for axis in "xy")
    return x, y
