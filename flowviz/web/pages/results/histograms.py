"""The Histograms tab."""

from dash.development.base_component import Component

from flowviz.figures.screen.parts import node
from flowviz.web.pages.results import controls, plots
from flowviz.web.pages.results.controls import labelled, menu, menu_field, section, side_by_side, tick_box
from flowviz.web.pages.results.kinds import on_show
from flowviz.web.pages.results.state import RESULTS, on_tab
from flowviz.web.sections import EXPERIMENT
from flowviz.web.tab import Tab
from flowviz.web.wiring.heavy import heavy_painter
from flowviz.web.wiring.painters import Painting, painter

_WATCHED = (*EXPERIMENT, RESULTS["histograms"])
_SMOOTHINGS = {0.25: "¼ ×", 0.5: "½ ×", 1.0: "Automatic", 2.0: "2 ×", 4.0: "4 ×"}


def layout() -> list[Component]:
    return [
        *plots.frame("histograms", "Histograms"),
        show_histogram_settings.stores(),
        show_histograms.stores(),
    ]


@painter(_WATCHED, on_tab("histograms"))
def show_histogram_settings(tab: Tab) -> Painting:
    if not tab.document.samples:
        return Painting(html={"histograms-settings": []})
    (whole, plot), document = on_show(tab, "histograms"), tab.document
    channel = menu(
        whole.at("channel"), plot.channel, controls.channel_titles(tab), "Channel", str(plot.channel)
    )
    names = controls.population_titles(document)
    names |= {key: "Deleted gate" for key in plot.populations if key not in names}
    columns = {column: column for column in document.condition_columns}
    columns |= {column: f"{column} (deleted)" for column in plot.conditions if column not in columns}
    ticks = {
        field: node(
            "div",
            *(
                tick_box(whole.at(field).but(member=(k,)), k in getattr(plot, field), t)
                for k, t in titles.items()
            ),
            id=controls.id_of(whole.at(field)),
            className="ticks",
        )
        for field, titles in (("populations", names), ("conditions", columns))
    }
    curves = [
        menu_field(whole, plot, "pooled", "One curve for each", {False: "Tube", True: "Group of tubes"})
    ]
    curves += [labelled("Order and group by", ticks["conditions"])] * bool(columns)
    look = [
        side_by_side(
            menu_field(whole, plot, "layout", "Layout", {"stacked": "Stacked", "overlaid": "Overlaid"}),
            menu_field(whole, plot, "height", "Height", {"maximum": "% of max", "area": "Equal area"}),
        ),
        side_by_side(
            labelled(
                "Smoothing", menu(whole.at("smoothing"), plot.smoothing, _SMOOTHINGS, "Smoothing", "Other")
            ),
            tick_box(whole.at("gates"), plot.gates, "Range gates"),
        ),
    ]
    parts = [
        controls.chooser(document, whole, plot),
        section(
            "Curves", labelled("Channel", channel), labelled("Populations", ticks["populations"]), *curves
        ),
        section("Look", *look),
        controls.tube_controls(tab, whole, plot),
    ]
    return Painting(html={"histograms-settings": parts})


@heavy_painter(_WATCHED, "histograms-progress", when=on_tab("histograms"), region="histograms-region")
def show_histograms(tab: Tab) -> Painting:
    return plots.paint(tab, "histograms")
