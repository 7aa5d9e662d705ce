"""Four estimators on the same events, with the sample thinned to show which holds up."""

from collections.abc import Iterator
from typing import Literal

from dash import html
from dash.development.base_component import Component

from flowviz.analysis.maps import ContourMap, Smoothed, map_under, smooth
from flowviz.analysis.settings import Settings
from flowviz.figures.captions import plot_note, smoothing_note
from flowviz.figures.maps import describe_map
from flowviz.figures.screen.flat import map_figure
from flowviz.figures.screen.surface import surface_figure
from flowviz.figures.surfaces import describe_surface
from flowviz.web import live
from flowviz.web.live import Request, Update
from flowviz.web.panels.smoothing import ESTIMATOR_TITLES
from flowviz.web.widgets import button, field, menu, plot, region, segments

PLACES = range(4)
THINNED = {200: "200", 1000: "1,000", 10_000: "10,000", "auto": "All"}


class Comparison(Settings):
    places: tuple[str, str, str, str] = ("histogram", "gaussian", "fophe", "sophe")
    shown_as: Literal["maps", "surfaces"] = "maps"
    thin_to: Literal[200, 1000, 10_000] | None = None


live.section("estimators", Comparison())


def layout() -> list[Component]:
    shown_as = segments("shown-as", {"maps": "Maps", "surfaces": "Surfaces"})
    unzoom = {**live.sets({"view.plane.zoom": None}), **live.shown_when("view.plane.zoom")}
    strip = [
        html.H2("Four estimators, the same cells"),
        html.P(id="estimators-note", className="note"),
        button("Reset zoom", **unzoom),
        field("Events", live.bound(segments("thin-to", THINNED), "estimators.thin_to", "automatic")),
        field("Show as", live.bound(shown_as, "estimators.shown_as")),
    ]
    cards = html.Div([_card(place) for place in PLACES], className="four")
    return [html.Div(strip, className="strip"), region("estimators", [cards])]


def _card(place: int) -> html.Section:
    chooser = live.bound(menu(f"place-{place}", ESTIMATOR_TITLES), f"estimators.places.{place}")
    header = [
        field(f"Estimator {place + 1}", chooser, hidden=True),
        html.P(id=f"width-{place}", className="note"),
    ]
    stages = [
        html.Div(
            plot(f"estimator-{kind}-{place}", f"Estimator {place + 1}", kind),
            className="fills",
            **live.shown_when(f"estimators.shown_as={kind}s"),
        )
        for kind in ("map", "surface")
    ]
    return html.Section([html.Header(header), *stages], className="card")


_WATCHES = ["sample", "view", "estimators"]


@live.frame("estimator-maps", _WATCHES, "page=estimators & estimators.shown_as=maps", "estimators")
def draw_maps(request: Request) -> Update:
    update = Update()
    for place, smoothed, lines in _each_place(request, update):
        update.plots[f"estimator-map-{place}"] = map_figure(describe_map(smoothed, lines, request.view.style))
    return update


@live.frame(
    "estimator-surfaces", _WATCHES, "page=estimators & estimators.shown_as=surfaces", "estimators", True
)
def draw_surfaces(request: Request) -> Update:
    update = Update()
    for place, smoothed, _ in _each_place(request, update):
        update.plots[f"estimator-surface-{place}"] = surface_figure(describe_surface(smoothed, []))
    return update


def _each_place(request: Request, update: Update) -> Iterator[tuple[int, Smoothed, ContourMap]]:
    """Each place's estimate, after putting the notes about it in the update."""
    view, comparison = request.view, request.section("estimators", Comparison)
    plane = view.plane.but(thin_to=comparison.thin_to)
    for place, estimator in enumerate(comparison.places):
        smoothing = view.smoothing.but(estimator=estimator)
        smoothed = smooth(request.sample, plane, smoothing)
        update.text[f"width-{place}"] = smoothing_note(smoothed, smoothing)
        update.text["estimators-note"] = f"{request.sample.name}: {plot_note(smoothed.projection)}"
        yield place, smoothed, map_under(view.rule, smoothed.density, view)
