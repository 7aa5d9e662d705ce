"""The Figure tab: the sheet's settings beside a preview, which is the export itself at fewer pixels."""

import base64
import json
from enum import auto
from typing import TYPE_CHECKING, Any, Literal

from dash import Output, dcc, html
from dash.development.base_component import Component

from flowviz.analysis.settings import WIDTH_RANGE, Display
from flowviz.experiment.figure import MOST_SPAN, TEXT_SIZE_RANGE, FigureSheet
from flowviz.experiment.gathering import Unfinished
from flowviz.figures.description import file_stem
from flowviz.figures.figure_sheet import describe_figure, undrawn
from flowviz.figures.parts import Part
from flowviz.figures.screen.parts import Json, node
from flowviz.progress import stage
from flowviz.web.downloads import Download
from flowviz.web.pages.results.figure_adding import ITEM, add_maps_to_figure
from flowviz.web.pages.results.figure_editing import set_figure_option
from flowviz.web.pages.results.figure_items import item_list
from flowviz.web.pages.results.state import on_tab
from flowviz.web.sections import EXPERIMENT
from flowviz.web.tab import Tab
from flowviz.web.widgets import button, field, menu, number, painted_box, region, row, segments, tick
from flowviz.web.wiring.actions import Outcome
from flowviz.web.wiring.callbacks import tab_callback
from flowviz.web.wiring.controls import Number, submit
from flowviz.web.wiring.exports import export
from flowviz.web.wiring.heavy import every_tube, heavy_painter, progress_place
from flowviz.web.wiring.painters import Markup, Painting, painter
from flowviz.web.wiring.registry import Ids

if TYPE_CHECKING:
    from flowviz.figures.paper.sheet import Printed

PREVIEW_PIXELS = 1500  # across
PATIENCE = 1.0  # seconds of reading tubes in one request
_ADDED = {"map": "Map", "path": "Gating path", "grid": "Grid", "overlay": "Overlay", "surface": "Surface"}


class Id(Ids):
    # The controls are named after the fields that they set.
    SHEET_WIDTH = auto()
    SHEET_COLUMNS = auto()
    SHEET_TEXT_SIZE = auto()
    SHEET_LETTERS = auto()
    SHEET_BLACK_AND_WHITE = auto()
    SHEET_LEGEND = auto()
    SHEET_VALUES = auto()
    SHEET_TITLE_FIELD = auto()
    SHEET_ITEMS = auto()
    SHEET_PREVIEW = auto()
    SHEET_PROGRESS = auto()
    SHEET_PAPER = auto()
    SHEET_SIZE = auto()
    SHEET_WARNINGS = auto()
    SHEET_LEGEND_TEXT = auto()


def layout() -> list[Component]:
    adding = [
        button(f"+ {title}", id=f"sheet-add-{name}", **add_maps_to_figure.on_click(name))
        for name, title in _ADDED.items()
    ]
    settings = [
        row(
            field("Width, mm", number(Id.SHEET_WIDTH, "180")),
            field("Columns", menu(Id.SHEET_COLUMNS, {n: str(n) for n in range(1, MOST_SPAN + 1)})),
            field("Text, pt", number(Id.SHEET_TEXT_SIZE)),
        ),
        row(
            html.Div(id=Id.SHEET_TITLE_FIELD, className="field"),
            field("Letters", segments(Id.SHEET_LETTERS, {"upper": "A", "lower": "a", "none": "None"})),
        ),
        row(tick(Id.SHEET_LEGEND, "Print legend"), tick(Id.SHEET_BLACK_AND_WHITE, "Black and white")),
        html.Div(adding, id="sheet-adding", title="Of the tube, population and axes in the sidebar"),
        html.Div(id=Id.SHEET_ITEMS),
    ]
    saving = [
        button(
            name.upper(), f"Download as {name.upper()}", look, id=f"sheet-{name}", **save_sheet.on_click(name)
        )
        for name, look in (("png", ""), ("svg", ""), ("pdf", "primary"))
    ]
    preview = [
        html.Div([html.P(id=Id.SHEET_SIZE, className="note"), *saving], id="sheet-saving"),
        progress_place(Id.SHEET_PROGRESS),
        html.Div(id=Id.SHEET_WARNINGS, role="status"),
        html.Div(
            [
                html.Div(id=Id.SHEET_PAPER),
                html.Details([html.Summary("The legend as text"), html.P(id=Id.SHEET_LEGEND_TEXT)]),
            ],
            className="scrolls",
        ),
    ]
    return [
        html.Section(settings, id="sheet-settings", className="card"),
        region(Id.SHEET_PREVIEW, [html.Section(preview, className="card")]),
        dcc.Store(Id.SHEET_VALUES),
        list_sheet_items.stores(),
        draw_sheet.stores(),
    ]


@tab_callback([Output(Id.SHEET_VALUES, "data")], watches=EXPERIMENT)
def sheet_values(tab: Tab) -> Json:
    figure = tab.document.figure
    fields = dict(figure) | dict(figure.output)
    return {key: fields[key.removeprefix("sheet-").replace("-", "_")] for key in _CONTROLS}


@painter([*EXPERIMENT, ITEM], on_tab("figure"))
def list_sheet_items(tab: Tab) -> Painting:
    runs = set_figure_option.on_change("sheet-title")
    box = painted_box("sheet-title", tab.document.figure.title, "Legend’s title", placeholder="none", **runs)
    title = [node("label", "Legend’s title"), box]
    try:
        return Painting(html={Id.SHEET_TITLE_FIELD: title, Id.SHEET_ITEMS: item_list(tab, PATIENCE)})
    except Unfinished:
        return Painting(again_in=0.05)


@heavy_painter(EXPERIMENT, Id.SHEET_PROGRESS, when=on_tab("figure"), region=Id.SHEET_PREVIEW, settled=True)
def draw_sheet(tab: Tab) -> Painting:
    from flowviz.figures.paper.sheet import MM_PER_INCH, print_sheet  # Matplotlib is slow to import

    figure = tab.document.figure
    sheet, parts = describe_figure(tab.experiment, PATIENCE)
    dpi = PREVIEW_PIXELS * MM_PER_INCH / (figure.output.width or 180)
    printed = print_sheet(sheet, figure.output.but(file_format="png"), Display(), dpi)
    picture = node(
        "img", src=f"data:image/png;base64,{base64.b64encode(printed.content).decode()}", alt=sheet.legend
    )
    width, height = printed.millimetres
    size = f"{width:g} × {height:.0f} mm. Drag a part to reorder it, or a gate’s label to move it."
    warnings = [*undrawn(figure, parts), *printed.warnings]
    return Painting(
        text={Id.SHEET_SIZE: size, Id.SHEET_LEGEND_TEXT: sheet.legend},
        html={
            Id.SHEET_PAPER: [picture, *_handles(figure, parts, printed)],
            Id.SHEET_WARNINGS: [node("p", warning) for warning in warnings],
        },
    )


def _handles(figure: FigureSheet, parts: list[Part], printed: "Printed") -> list[Markup]:
    """What lies over the picture, for figure.js: a box on each part, and one on each gate's label."""

    def over(box: tuple[float, ...], look: str, **attributes: Any) -> Json:
        sides = zip(("left", "top", "width", "height"), box, strict=True)
        return node("div", className=look, style={side: f"{100 * n:.3f}%" for side, n in sides}, **attributes)

    handles: list[Markup] = [
        over(
            box,
            "sheet-part",
            data_item=item.id,
            **ITEM.set(id=item.id).on_click(),
            **ITEM["id"].equals(item.id).marks(),
        )
        for item, box in zip(figure.items, printed.blocks, strict=True)
    ]
    for label in printed.labels:
        about = {
            "item": figure.items[label.block].id,
            "plot": list(parts[label.block].panels)[label.panel],
            "population": label.population,
        }
        handles.append(
            over(
                label.box,
                "sheet-label",
                data_label=json.dumps([about, label.plot]),
                tabindex=0,
                role="button",
                aria_label="A gate’s label. Drag it, or move it with the arrow keys.",
            )
        )
    return handles


@export(every_tube)
def save_sheet(tab: Tab, file_format: Literal["pdf", "svg", "png"]) -> Outcome:
    from flowviz.figures.paper.sheet import print_sheet

    output = tab.document.figure.output.but(file_format=file_format)
    with stage(0, 0.5):
        sheet, _ = describe_figure(tab.experiment)
    with stage(0.5, 1):
        printed = print_sheet(sheet, output, Display())
    name = f"{file_stem(tab.document.name)}-figure.{file_format}"
    return Outcome(download=Download(name, [printed.content]), notice=" ".join(printed.warnings))


_CONTROLS: dict[str, Any] = {
    Id.SHEET_WIDTH: Number("The width", *WIDTH_RANGE),
    Id.SHEET_COLUMNS: "same",
    Id.SHEET_TEXT_SIZE: Number("The size of the text", *TEXT_SIZE_RANGE),
    Id.SHEET_LETTERS: "same",
    Id.SHEET_BLACK_AND_WHITE: "ticked",
    Id.SHEET_LEGEND: "ticked",
}
submit(set_figure_option, Id.SHEET_VALUES, _CONTROLS)
