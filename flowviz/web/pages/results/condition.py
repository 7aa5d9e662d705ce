"""The By condition tab: a statistic as groups, as a dose-response curve, or on its plate."""

from dash.development.base_component import Component

from flowviz.analysis.replicates import INTERVAL_NAMES, TEST_NAMES
from flowviz.experiment import Document
from flowviz.experiment.definitions import ConditionPlot
from flowviz.figures.screen.parts import Json
from flowviz.web.pages.results import controls, output, plots
from flowviz.web.pages.results.controls import condition_titles, menu_field, section, side_by_side
from flowviz.web.pages.results.kinds import Setting, on_show
from flowviz.web.pages.results.state import RESULTS, on_tab
from flowviz.web.sections import EXPERIMENT
from flowviz.web.tab import Tab
from flowviz.web.widgets import button
from flowviz.web.wiring.heavy import heavy_painter
from flowviz.web.wiring.painters import Painting, painter

_WATCHED = (*EXPERIMENT, RESULTS["condition"])
_SHOWN_AS = {"groups": "Groups", "doses": "Dose-response curve", "plate": "Plate heat map"}


def layout() -> list[Component]:
    workbook = plots.save_plot.on_click(("condition", "xlsx"))
    tools = [
        output.copy_button("condition", "Copy for Prism"),
        button("Excel", "Save the values, fits and tests", id="condition-xlsx", **workbook),
    ]
    painters = [show_condition_settings.stores(), show_by_condition.stores()]
    return [*plots.frame("condition", "The statistic of every tube", *tools), *painters]


@painter(_WATCHED, on_tab("condition"))
def show_condition_settings(tab: Tab) -> Painting:
    if not tab.document.samples:
        return Painting(html={"condition-settings": []})
    (whole, plot), document = on_show(tab, "condition"), tab.document
    statistic = controls.measure_controls(
        document, whole.at("measure"), plot.measure, controls.channel_titles(tab)
    )
    log = controls.tick_box(whole.at("log_values"), plot.log_values, "On a log scale")
    against = [menu_field(whole, plot, "shown_as", "Show as", _SHOWN_AS)]
    if plot.shown_as != "plate":
        x = menu_field(whole, plot, "x", "Along X", condition_titles(document, "Each tube"))
        split = menu_field(whole, plot, "split_by", "Colour by", condition_titles(document, "Nothing"))
        against.append(side_by_side(x, split))
    parts = [
        controls.chooser(document, whole, plot),
        section("Statistic", *statistic, log),
        section("Against", *against),
    ]
    if plot.shown_as != "plate" and plot.x is not None:
        parts.append(section("Groups", *_comparison(document, whole, plot)))
    return Painting(html={"condition-settings": [*parts, controls.tube_controls(tab, whole, plot)]})


@heavy_painter(_WATCHED, "condition-progress", when=on_tab("condition"), region="condition-region")
def show_by_condition(tab: Tab) -> Painting:
    return plots.paint(tab, "condition")


def _comparison(document: Document, whole: Setting, plot: ConditionPlot) -> list[Json]:
    intervals: dict[str | None, str] = {
        None: "Automatic",
        **{key: name.capitalize() for key, name in INTERVAL_NAMES.items()},
    }
    tests = {key: name[0].upper() + name[1:] for key, name in TEST_NAMES.items()} | {"none": "None"}
    rows = [
        side_by_side(
            menu_field(whole, plot, "interval", "Interval", intervals),
            menu_field(whole, plot, "test", "Test", tests),
        )
    ]
    if plot.test == "none":
        return rows
    if plot.test == "paired":
        rows.append(menu_field(whole, plot, "paired_by", "Paired by", condition_titles(document, "Choose")))
    ways = {"along": f"With a control {plot.x}", "pairs": f"Every two values of {plot.x}"}
    ways |= {"across": f"With a control {plot.split_by}"} if plot.split_by else {}
    rows.append(menu_field(whole, plot, "compare", "Compare", ways))
    if plot.compare != "pairs":
        values = controls.values_of(document, plot.split_by if plot.compare == "across" else plot.x)
        titles = {None: "Automatic"} | {value: value for value in values}
        control = controls.menu(
            whole.at("control"), plot.control if plot.control in values else None, titles, "Control"
        )
        rows.append(controls.labelled("Control", control))
    return rows
