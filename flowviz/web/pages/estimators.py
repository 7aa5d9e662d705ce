"""Four estimators on the same events, with the sample thinned to show which holds up."""

from enum import auto

from dash import html
from dash.development.base_component import Component

from flowviz.analysis.populations import population_name
from flowviz.analysis.projection import project
from flowviz.figures.captions import plot_note
from flowviz.figures.description import MapFigure
from flowviz.figures.panels import estimator_panels
from flowviz.figures.screen.flat import map_figure
from flowviz.figures.screen.surface import surface_figure
from flowviz.web.panels.export import export_button
from flowviz.web.panels.smoothing import ESTIMATOR_TITLES
from flowviz.web.sections import ESTIMATORS, MAP
from flowviz.web.tab import Tab
from flowviz.web.widgets import field, menu, plot, region, segments, unzoom_button
from flowviz.web.wiring.controls import Control, bind
from flowviz.web.wiring.painters import Painting, painter
from flowviz.web.wiring.registry import Ids

PLACES = range(4)
THINNED = {200: "200", 1000: "1,000", 10_000: "10,000", "auto": "All"}
_SHOWN_AS = {kind: ESTIMATORS["shown_as"].equals(f"{kind}s") for kind in ("map", "surface")}


class Id(Ids):
    ESTIMATORS = auto()
    ESTIMATORS_NOTE = auto()
    SHOWN_AS = auto()
    THIN_TO = auto()


def layout() -> list[Component]:
    strip = [
        html.H2("Four estimators, the same cells"),
        html.P(id=Id.ESTIMATORS_NOTE, className="note"),
        unzoom_button(),
        field("Events", segments(Id.THIN_TO, THINNED)),
        field("Show as", segments(Id.SHOWN_AS, {"maps": "Maps", "surfaces": "Surfaces"})),
        export_button("export-estimators"),
    ]
    cards = html.Div([_card(place) for place in PLACES], className="four")
    painters = [draw_estimator_maps.stores(), draw_estimator_surfaces.stores()]
    return [html.Div(strip, className="strip"), region(Id.ESTIMATORS, [cards]), *painters]


def _card(place: int) -> html.Section:
    header = [
        field(f"Estimator {place + 1}", menu(f"place-{place}", ESTIMATOR_TITLES), hidden=True),
        html.P(id=f"width-{place}", className="note"),
    ]
    stages = [
        html.Div(
            plot(f"estimator-{kind}-{place}", f"Estimator {place + 1}", kind),
            className="fills",
            **shown.shows(),
        )
        for kind, shown in _SHOWN_AS.items()
    ]
    return html.Section([html.Header(header), *stages], className="card")


@painter([*MAP, ESTIMATORS], _SHOWN_AS["map"], Id.ESTIMATORS)
def draw_estimator_maps(tab: Tab) -> Painting:
    return _estimates(tab)


@painter([*MAP, ESTIMATORS], _SHOWN_AS["surface"], Id.ESTIMATORS, settled=True)
def draw_estimator_surfaces(tab: Tab) -> Painting:
    return _estimates(tab)


def _estimates(tab: Tab) -> Painting:
    sample, view, comparison = tab.sample, tab.view, tab.read(ESTIMATORS)
    note = plot_note(project(sample, view.plane.but(thin_to=comparison.thin_to)))
    names = " / ".join(filter(None, [tab.tube.name, population_name(view.plane)]))
    painting = Painting(text={Id.ESTIMATORS_NOTE: f"{names}: {note}"})
    for place, figure in enumerate(estimator_panels(sample, view, comparison)):
        painting.text[f"width-{place}"] = figure.caption
        if isinstance(figure, MapFigure):
            painting.plots[f"estimator-map-{place}"] = map_figure(figure)
        else:
            painting.plots[f"estimator-surface-{place}"] = surface_figure(figure)
    return painting


bind(
    Control(Id.SHOWN_AS, ESTIMATORS["shown_as"]),
    Control(Id.THIN_TO, ESTIMATORS["thin_to"], "automatic"),
    *(Control(f"place-{place}", ESTIMATORS["places"][place]) for place in PLACES),
)
