"""What the two tabs of plots share: the plot, its legend and colours, and saving it."""

from typing import Literal

from dash import html
from dash.development.base_component import Component

from flowviz.analysis.settings import Display, FigureChoice
from flowviz.errors import FlowvizError
from flowviz.figures.condition_legend import FITS, REPLICATES, TESTS
from flowviz.figures.description import Blank, file_stem
from flowviz.figures.result_description import Described, HistogramsFigure, ResultFigure
from flowviz.figures.result_wording import number
from flowviz.figures.results import describe_result, sheet_of
from flowviz.figures.screen.parts import Json, node
from flowviz.figures.screen.results import result_figure
from flowviz.io.spreadsheet import clipboard, xlsx_bytes
from flowviz.web.downloads import Download
from flowviz.web.pages.results import kinds, output
from flowviz.web.pages.results.controls import press
from flowviz.web.pages.results.figure_adding import added
from flowviz.web.pages.results.kinds import Setting, on_show
from flowviz.web.tab import Tab
from flowviz.web.widgets import button, plot
from flowviz.web.wiring import heavy
from flowviz.web.wiring.actions import Action, Outcome
from flowviz.web.wiring.exports import export, patience
from flowviz.web.wiring.painters import Painting

PlotKind = Literal["histograms", "condition"]
Ending = Literal["pdf", "svg", "png", "xlsx"]

ROW_HEIGHT = 15  # pixels: the least in which a stacked curve's label can be read


def frame(kind: PlotKind, label: str, *tools: Component) -> list[Component]:
    saves = [
        button(
            ending.upper(),
            f"Save as {ending.upper()}",
            id=f"{kind}-{ending}",
            **save_plot.on_click((kind, ending)),
        )
        for ending in ("pdf", "svg", "png")
    ]
    adds = button(
        "Add to figure", look="primary", id=f"{kind}-to-figure", **add_result_to_figure.on_click(kind)
    )
    picture = html.Div(html.Div(plot(f"{kind}-plot", label), id=f"{kind}-room"), className="results-plot")
    return output.frame(
        kind, [*tools, *saves, adds], picture, html.Div(id=f"{kind}-beside", className="results-beside")
    )


def paint(tab: Tab, kind: PlotKind) -> Painting:
    whole, definition = on_show(tab, kind)
    described = describe_result(tab.experiment, definition, heavy.SLICE)
    figure = _drawable(described)
    stacked = isinstance(figure, HistogramsFigure) and figure.stacked
    rows = figure.y.bounds[1] if isinstance(figure, HistogramsFigure) and stacked else 0
    beside = [node("h4", "Legend"), node("p", " ".join(described.legend), id=f"{kind}-legend")]
    beside += [*_fits(described), *_tests(described), *_colours(whole, figure, bool(definition.colours))]
    return Painting(
        plots={f"{kind}-plot": result_figure(figure)},
        html={f"{kind}-beside": beside},
        text={f"{kind}-heading": definition.title or described.legend[0].removesuffix(".")},
        data={
            "toCopy": {kind: clipboard(described.tables.get(REPLICATES, []))},
            "leastHeight": {f"{kind}-room": round(ROW_HEIGHT * rows) + 60},
        },
    )


@export()
def save_plot(tab: Tab, asked: tuple[PlotKind, Ending]) -> Download:
    from flowviz.figures.paper.sheet import render  # Matplotlib takes half a second to import

    (kind, ending), definition = asked, on_show(tab, asked[0])[1]
    described = describe_result(tab.experiment, definition, patience(tab))
    figure = _drawable(described)
    name = f"{file_stem(definition.title or f'{tab.document.name} {kinds.KINDS[kind].noun}')}.{ending}"
    if ending == "xlsx":
        legend = [["Legend"], *([sentence] for sentence in described.legend)]
        return Download(name, [xlsx_bytes({**described.tables, "Legend": legend})])
    choice = FigureChoice(file_format=ending, width=110)
    return Download(name, [render(sheet_of(figure, described.legend), choice, Display())])


@Action
def add_result_to_figure(tab: Tab, kind: PlotKind) -> Outcome:
    return added(tab, on_show(tab, kind)[1])


@Action
def reset_result_colours(tab: Tab, whole: Setting) -> None:
    kinds.change(tab, whole.at("colours"), lambda _: {})


def _drawable(described: Described) -> ResultFigure:
    if isinstance(described.figure, Blank):
        raise FlowvizError(described.figure.reason)
    return described.figure


def _small_table(title: str, headings: list[str], rows: list[list[Json]], names: int = 1) -> list[Json]:
    head = node(
        "tr", *(node("th", each, className="number" if n >= names else "") for n, each in enumerate(headings))
    )
    body = node("tbody", *(node("tr", *cells) for cells in rows))
    table = node("table", node("thead", head), body, className="table", id=f"condition-{title.lower()}")
    return [node("h4", title), table] if rows else []


def _fits(described: Described) -> list[Json]:
    rows = [
        list(map(output.cell, row[:4])) for row in described.tables.get(FITS, [])[1:] if row[1] is not None
    ]
    return _small_table(FITS, ["", "EC50", "95 % low", "95 % high"], rows)


def _tests(described: Described) -> list[Json]:
    def p_cell(p: object) -> Json:
        text = "–" if not isinstance(p, float) else "<0.0001" if p < 1e-4 else number(p, 2 if p < 0.01 else 3)
        return node("td", text, className="number")

    rows = [
        [output.cell(group), output.cell(other), p_cell(p), p_cell(adjusted)]
        for group, other, *_, p, adjusted in described.tables.get(TESTS, [])[1:]
    ]
    return _small_table(TESTS, ["Group", "Versus", "p", "Adjusted"], rows, names=2)


def _colours(whole: Setting, figure: ResultFigure, chosen: bool) -> list[Json]:
    wells = [
        node(
            "label",
            node(
                "input",
                type="color",
                value=each.colour,
                **kinds.set_result.on_change(whole.at("colours", each.name)),
            ),
            each.name or "Other tubes",
        )
        for each in figure.key
    ]
    reset = [press("Reset", look="link", **reset_result_colours.on_click(whole))] * chosen
    return [node("h4", "Colours", *reset), node("div", *wells, className="colours")]
