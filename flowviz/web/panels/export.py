"""Figures, tables, events, gates and whole analyses, out to files."""

from collections.abc import Iterator, Sequence
from enum import auto

from dash import html

from flowviz.analysis import tables
from flowviz.analysis.projection import project
from flowviz.analysis.saved import save_analysis as write_analysis
from flowviz.analysis.settings import WIDTH_RANGE, Analysis, Settings
from flowviz.errors import FlowvizError
from flowviz.experiment import Tube, exporting
from flowviz.experiment.flowjo.exporting import export_workspace
from flowviz.experiment.sides import plane_for, sides_of
from flowviz.experiment.tables import population_path, statistics_csv
from flowviz.figures.description import Sheet, file_stem, shortened
from flowviz.figures.overlay import check_overlay
from flowviz.figures.sheets import CONTENTS, Subject, content_named, describe_sheet
from flowviz.io.gatingml import write_gate_file
from flowviz.io.zip_writing import safe_name
from flowviz.progress import stage, tracked
from flowviz.web.downloads import Download
from flowviz.web.pages.modes.marks import mode_marks
from flowviz.web.pages.results.figure_adding import add_export_button
from flowviz.web.pairing import PAIRING, difference_plot
from flowviz.web.sections import (
    COMPARE,
    CONTOURS,
    DIALOG,
    DISPLAY,
    ESTIMATORS,
    FIGURE,
    FOCUS,
    MAP,
    PLACE,
    TUBE,
)
from flowviz.web.tab import Tab
from flowviz.web.widgets import button, dialog, field, menu, number, row, segments, tick
from flowviz.web.wiring.actions import Action, Outcome
from flowviz.web.wiring.controls import Control, Number, bind
from flowviz.web.wiring.exports import export
from flowviz.web.wiring.heavy import every_tube, one_tube
from flowviz.web.wiring.painters import Painting, painter
from flowviz.web.wiring.registry import Ids
from flowviz.web.wiring.sections import Changes, Section


class Id(Ids):
    EXPORT = auto()
    EXPORT_LEGEND = auto()
    FIGURE_CONTENT = auto()
    FIGURE_FORMAT = auto()
    FIGURE_WIDTH = auto()
    FIGURE_BLACK_AND_WHITE = auto()
    FIGURE_LEGEND = auto()
    FCS_TITLE = auto()
    ALL_KEYWORDS = auto()


class EventExport(Settings):
    all_keywords: bool = False


EVENTS = Section("event-export", EventExport, stored=False)  # asked for anew at each visit


def export_button(button_id: str) -> html.Button:
    return button("Export…", look="primary", id=button_id, **open_export.on_click())


def dialog_layout() -> html.Dialog:
    def saves(title: str, action: Action, look: str = "") -> html.Button:
        return button(title, look=look, id=action.name, **action.on_click())

    return dialog(
        Id.EXPORT,
        "Export",
        row(
            field("Figure", menu(Id.FIGURE_CONTENT, {name: each.title for name, each in CONTENTS.items()})),
            field(
                "Format", segments(Id.FIGURE_FORMAT, {name: name.upper() for name in ("pdf", "svg", "png")})
            ),
            field("Width, mm", number(Id.FIGURE_WIDTH)),
        ),
        row(
            tick(Id.FIGURE_BLACK_AND_WHITE, "Black and white"),
            tick(Id.FIGURE_LEGEND, "Print the legend under it"),
        ),
        html.P(id=Id.EXPORT_LEGEND),
        row(
            saves("Download figure", save_figure, "primary"),
            add_export_button(),
            html.P("Click the legend to select it.", className="note"),
        ),
        html.H3("Tables, as CSV"),
        row(
            saves("Statistics", save_statistics),
            saves("Statistics of compared samples", save_compared_statistics),
            saves("Contour coordinates", save_contours),
            saves("Events on show", save_events),
        ),
        html.H3(id=Id.FCS_TITLE),
        row(
            saves("This tube", save_fcs),
            saves("All tubes, as a zip", save_fcs_zip),
            tick(Id.ALL_KEYWORDS, "Keep all keywords, which may name people"),
        ),
        html.H3("Settings and gates, without events"),
        row(
            saves("Save analysis", save_analysis),
            saves("Save Gating-ML", save_gates),
            saves("Save FlowJo workspace", save_flowjo),
        ),
        show_legend.stores(),
        name_population.stores(),
    )


def _analysis(tab: Tab) -> Analysis:
    return Analysis(
        view=tab.view, display=tab.read(DISPLAY), estimators=tab.read(ESTIMATORS), figure=tab.read(FIGURE)
    )


def _sheet(tab: Tab) -> Sheet:
    analysis = _analysis(tab)
    if analysis.figure.content == "differences":
        plot = difference_plot(tab)
        sides = sides_of(tab.experiment, plot.pairing)
        view = analysis.view.but(plane=plane_for(sides, plot))
        return describe_sheet(Subject(tab.sample, analysis.but(view=view), sides=sides))
    if content_named(analysis.figure.content).compares:
        return describe_sheet(Subject(tab.sample, analysis, tab.compared_tubes()))
    marks = mode_marks(tab, project(tab.sample, analysis.view.plane))
    return describe_sheet(Subject(tab.sample, analysis, marks=marks, tube=tab.tube))


def _figure_events(tab: Tab) -> int:
    """One tube's plots are made from what the page has cached."""
    if tab.read(FIGURE).content == "overlay":
        check_overlay(len(tab.compared_ids))  # now, and not after waiting for a turn
    return every_tube(tab) if content_named(tab.read(FIGURE).content).compares else 0


def _tracked_tubes(tab: Tab, ids: Sequence[str]) -> Iterator[Tube]:
    return map(tab.experiment.tube, tracked(ids))


def _named(tab: Tab, ending: str) -> str:
    return f"{file_stem(tab.tube.name)}-{ending}"


@Action
def open_export(tab: Tab) -> Changes:
    """Offer the figure that is on the screen."""
    on_maps = tab.read(CONTOURS).rule if tab.read(DISPLAY).enlarged else "four"
    content = {"compare": tab.read(COMPARE).shown_as, "estimators": "estimators"}.get(
        tab.read(PLACE).page, on_maps
    )
    return DIALOG.set(name=Id.EXPORT) | FIGURE.set(content=content)


@painter([*MAP, DISPLAY, ESTIMATORS, COMPARE, PAIRING, FIGURE["content"]])
def show_legend(tab: Tab) -> Painting:
    try:
        legend = _sheet(tab).legend
    except FlowvizError as refusal:
        legend = str(refusal)
    return Painting(text={Id.EXPORT_LEGEND: legend})


@export(_figure_events)
def save_figure(tab: Tab) -> Outcome:
    from flowviz.figures.paper.sheet import print_sheet  # Matplotlib takes half a second to import

    figure = tab.read(FIGURE)
    name = f"{figure.content}.{figure.file_format}"
    name = name if figure.content == "differences" else _named(tab, name)  # the tube on show may not be in it
    with stage(0, 0.1):
        sheet = _sheet(tab)
    with stage(0.1, 1):
        printed = print_sheet(sheet, figure, tab.read(DISPLAY))
    return Outcome(download=Download(name, [printed.content]), notice=" ".join(printed.warnings))


@export(one_tube)
def save_statistics(tab: Tab) -> Download:
    return Download(_named(tab, "statistics.csv"), [statistics_csv([tab.tube])])


@export(every_tube)
def save_compared_statistics(tab: Tab) -> Download:
    return Download("statistics.csv", [statistics_csv(_tracked_tubes(tab, tab.compared_ids))])


@Action
def save_contours(tab: Tab) -> Download:
    return Download(_named(tab, "contours.csv"), [tables.contours_csv(tab.sample, tab.view)])


@export(one_tube)
def save_events(tab: Tab) -> Download:
    return Download(_named(tab, "events.csv"), tables.events_csv(tab.sample, tab.plane))


@Action
def save_analysis(tab: Tab) -> Download:
    return Download("analysis.flowviz.json", [write_analysis(_analysis(tab))])


@Action
def save_gates(tab: Tab) -> Outcome:
    if not tab.tube.gates.gates:
        raise FlowvizError("There are no gates to save. Draw one on a map first.")
    content, notes = write_gate_file(tab.tube.gates, tab.sample)
    return Outcome(download=Download("gates.xml", [content]), notice=" ".join(notes))


@export(every_tube)
def save_flowjo(tab: Tab) -> Outcome:
    content, notes = export_workspace(
        tab.document, _tracked_tubes(tab, [entry.id for entry in tab.document.samples])
    )
    notice = " ".join(["Keep the workspace in the folder with its FCS files.", *notes])
    return Outcome(download=Download(f"{safe_name(tab.document.name)}.wsp", [content]), notice=notice)


@painter([*TUBE, FOCUS["population"]])
def name_population(tab: Tab) -> Painting:
    name = population_path(tab.document.gates, tab.focus.population)
    return Painting(text={Id.FCS_TITLE: f"Events, as FCS: {shortened(name, 90)}"})


@export(one_tube)
def save_fcs(tab: Tab) -> Download:
    population = _gated_population(tab)
    content = exporting.population_fcs(tab.tube, population, tab.read(EVENTS).all_keywords)
    return Download(exporting.file_name(tab.tube, population), content)


@export(every_tube)
def save_fcs_zip(tab: Tab) -> Outcome:
    population, tubes = _gated_population(tab), list(tab.experiment.tubes())
    name = safe_name(f"{tab.document.name} - {population_path(tab.document.gates, population)}") + ".zip"
    download = Download(name, exporting.population_zip(tubes, population, tab.read(EVENTS).all_keywords))
    return Outcome(download=download, notice=exporting.left_out(tubes, population))


def _gated_population(tab: Tab) -> str | None:
    if tab.plane.mode is not None:
        raise FlowvizError("A mode is on show. Choose a gated population, or save “Events on show” as CSV.")
    return tab.focus.population


bind(Control(Id.ALL_KEYWORDS, EVENTS["all_keywords"], "ticked"))
bind(
    Control(Id.FIGURE_CONTENT, FIGURE["content"]),
    Control(Id.FIGURE_FORMAT, FIGURE["file_format"]),
    Control(Id.FIGURE_WIDTH, FIGURE["width"], Number("The width", *WIDTH_RANGE)),
    Control(Id.FIGURE_BLACK_AND_WHITE, FIGURE["black_and_white"], "ticked"),
    Control(Id.FIGURE_LEGEND, FIGURE["legend"], "ticked"),
)
