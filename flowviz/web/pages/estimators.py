"""Four estimators on the same events, with the sample thinned to show which holds up."""

from dash import html
from dash.development.base_component import Component

from flowviz.analysis.populations import population_name
from flowviz.analysis.projection import project
from flowviz.analysis.settings import EstimatorComparison
from flowviz.figures.captions import plot_note
from flowviz.figures.description import MapFigure
from flowviz.figures.panels import estimator_panels
from flowviz.figures.screen.flat import map_figure
from flowviz.figures.screen.surface import surface_figure
from flowviz.web import live
from flowviz.web.live import Request, Update
from flowviz.web.panels.smoothing import ESTIMATOR_TITLES
from flowviz.web.widgets import export_button, field, menu, plot, region, segments, unzoom_button

PLACES = range(4)
THINNED = {200: "200", 1000: "1,000", 10_000: "10,000", "auto": "All"}


live.section("estimators", EstimatorComparison())


def layout() -> list[Component]:
    shown_as = segments("shown-as", {"maps": "Maps", "surfaces": "Surfaces"})
    strip = [
        html.H2("Four estimators, the same cells"),
        html.P(id="estimators-note", className="note"),
        unzoom_button(),
        field("Events", live.bound(segments("thin-to", THINNED), "estimators.thin_to", "automatic")),
        field("Show as", live.bound(shown_as, "estimators.shown_as")),
        export_button("export-estimators"),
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
@live.frame(
    "estimator-surfaces", _WATCHES, "page=estimators & estimators.shown_as=surfaces", "estimators", True
)
def draw_estimates(request: Request) -> Update:
    sample, view = request.sample, request.view
    comparison = request.section("estimators", EstimatorComparison)
    note = plot_note(project(sample, view.plane.but(thin_to=comparison.thin_to)))
    names = " / ".join(filter(None, [sample.name, population_name(view.plane)]))
    update = Update(text={"estimators-note": f"{names}: {note}"})
    for place, figure in enumerate(estimator_panels(sample, view, comparison)):
        update.text[f"width-{place}"] = figure.caption
        if isinstance(figure, MapFigure):
            update.plots[f"estimator-map-{place}"] = map_figure(figure)
        else:
            update.plots[f"estimator-surface-{place}"] = surface_figure(figure)
    return update
