"""Figures, tables, gates and whole analyses, out to files and back."""

from dash import dcc, html

from flowviz.analysis import tables
from flowviz.analysis.comparison import Tube
from flowviz.analysis.projection import project
from flowviz.analysis.saved import load_analysis, save_analysis
from flowviz.analysis.settings import WIDTH_RANGE, Analysis, FigureChoice, Selection
from flowviz.cytometry.matrix_choice import compensate
from flowviz.errors import FlowvizError
from flowviz.figures.description import Sheet, file_stem
from flowviz.figures.sheets import CONTENTS, Subject, content_named, describe_sheet
from flowviz.io.gatingml import read_gates, write_gates
from flowviz.web import live
from flowviz.web.live import Download, Request, Update
from flowviz.web.pages.compare import compared_tubes
from flowviz.web.pages.modes.marks import mode_marks
from flowviz.web.widgets import button, dialog, field, menu, number, options, row, segments

live.section("figure", FigureChoice())
_SECTIONS = {
    "view": "view",
    "display": "maps",
    "estimators": "estimators",
    "figure": "figure",
}  # in the state


def dialog_layout() -> html.Dialog:
    content = menu("figure-content", {name: content.title for name, content in CONTENTS.items()})
    file_format = segments("figure-format", {name: name.upper() for name in ("pdf", "svg", "png")})
    width = number("figure-width", min=WIDTH_RANGE[0], max=WIDTH_RANGE[1])
    switches = [
        live.bound(dcc.Checklist(options({"on": title}), id=f"figure-{name}"), f"figure.{name}", "ticked")
        for name, title in (("black_and_white", "Black and white"), ("legend", "Print the legend under it"))
    ]

    def saves(title: str, name: str, look: str = "") -> html.Button:
        return button(title, look=look, id=name, **live.runs(name))

    def loads(title: str, name: str, accept: str) -> html.Button:
        return button(title, id=name, **live.reads_file(name, accept))

    return dialog(
        "export",
        "Export",
        row(
            field("Figure", live.bound(content, "figure.content")),
            field("Format", live.bound(file_format, "figure.file_format")),
            field("Width, mm", live.bound(width, "figure.width")),
        ),
        row(*switches),
        html.P(id="export-legend"),
        row(
            saves("Download figure", "save-figure", "primary"),
            html.P("Click the legend to select it.", className="note"),
        ),
        html.H3("Tables, as CSV"),
        row(
            saves("Statistics", "save-statistics"),
            saves("Statistics of compared samples", "save-compared-statistics"),
            saves("Contour coordinates", "save-contours"),
            saves("Events on show", "save-events"),
        ),
        html.H3("Settings and gates, without events"),
        row(
            saves("Save analysis", "save-analysis"),
            loads("Load analysis…", "load-analysis", ".json"),
            saves("Save Gating-ML", "save-gates"),
            loads("Load Gating-ML…", "load-gates", ".xml"),
        ),
    )


def _analysis(request: Request) -> Analysis:
    return Analysis.parse({name: request.state.get(section, {}) for name, section in _SECTIONS.items()})


def _sheet(request: Request) -> Sheet:
    analysis = _analysis(request)
    if content_named(analysis.figure.content).compares:
        return describe_sheet(Subject(request.sample, analysis, compared_tubes(request)))
    marks = mode_marks(request, project(request.sample, analysis.view.plane))
    return describe_sheet(Subject(request.sample, analysis, marks=marks))


def _named(request: Request, ending: str) -> str:
    return f"{file_stem(request.sample.name)}-{ending}"


@live.action("open-export")
def open_export(request: Request) -> Update:
    """Offer the figure that is on the screen."""
    analysis, page = _analysis(request), request.state.get("page")
    content = analysis.view.rule if analysis.display.enlarged else "four"
    if page in ("compare", "estimators"):
        content = request.state["compare"]["shown_as"] if page == "compare" else page
    return Update(state={"dialog": "export", "figure.content": content})


@live.frame("legend", ["sample", "view", "maps", "estimators", "compare", "figure.content"], "dialog=export")
def show_legend(request: Request) -> Update:
    try:
        legend = _sheet(request).legend
    except FlowvizError as refusal:
        legend = str(refusal)
    return Update(text={"export-legend": legend})


@live.action("save-figure")
def save_figure(request: Request) -> Download:
    from flowviz.figures.paper.sheet import render  # Matplotlib takes half a second to import

    analysis = _analysis(request)
    name = _named(request, f"{analysis.figure.content}.{analysis.figure.file_format}")
    return Download(name, [render(_sheet(request), analysis.figure, analysis.display)])


@live.action("save-statistics")
def save_statistics(request: Request) -> Download:
    plane = request.view.plane
    return Download(
        _named(request, "statistics.csv"),
        [tables.statistics_csv([Tube(request.sample, plane.matrix)], plane)],
    )


@live.action("save-compared-statistics")
def save_compared_statistics(request: Request) -> Download:
    return Download("statistics.csv", [tables.statistics_csv(compared_tubes(request), request.view.plane)])


@live.action("save-contours")
def save_contours(request: Request) -> Download:
    return Download(_named(request, "contours.csv"), [tables.contours_csv(request.sample, request.view)])


@live.action("save-events")
def save_events(request: Request) -> Download:
    return Download(_named(request, "events.csv"), tables.events_csv(request.sample, request.view.plane))


@live.action("save-analysis")
def save_whole_analysis(request: Request) -> Download:
    return Download("analysis.flowviz.json", [save_analysis(_analysis(request))])


@live.action("load-analysis")
def load_whole_analysis(request: Request) -> Update:
    analysis = load_analysis(request.file)
    state = {section: getattr(analysis, name) for name, section in _SECTIONS.items()}
    if matrix := analysis.view.plane.matrix:
        compensate(request.sample, matrix)  # refuses now, with nothing changed, if the sample cannot take it
    return Update(
        state={**state, f"matrices.{request.choice.key}": matrix, "gating.selected": None, "dialog": None}
    )


@live.action("save-gates")
def save_gates(request: Request) -> Download:
    if not (gates := request.view.plane.selection.gates).gates:
        raise FlowvizError("There are no gates to save. Draw one on a map first.")
    return Download("gates.xml", [write_gates(gates, request.sample)])


@live.action("load-gates")
def load_gates(request: Request) -> Update:
    """They take the place of the present gates, which Undo brings back."""
    changes = {"view.plane.selection": Selection(gates=read_gates(request.file)), "gating.selected": None}
    return Update(state={**changes, "maps.lower": "populations", "dialog": None})
