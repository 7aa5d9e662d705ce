"""The Table tab: a row for each tube, with the columns that the user picks."""

from typing import Literal

from dash import html
from dash.development.base_component import Component
from pydantic import NonNegativeInt

from flowviz.analysis.settings import Settings
from flowviz.experiment.definitions import Measure
from flowviz.experiment.gathering import Gatherer
from flowviz.experiment.measures import Reading
from flowviz.experiment.result_tables import ResultTable, work_out
from flowviz.figures.captions import percent
from flowviz.figures.description import file_stem
from flowviz.figures.result_wording import choice_sentences, number, tubes
from flowviz.figures.screen.parts import Json, node
from flowviz.io.spreadsheet import clipboard, excel_safe_csv, xlsx_bytes
from flowviz.web.downloads import Download
from flowviz.web.pages.results import controls, output
from flowviz.web.pages.results.controls import press
from flowviz.web.pages.results.kinds import Setting, change, on_show
from flowviz.web.pages.results.state import RESULTS, on_tab
from flowviz.web.sections import EXPERIMENT
from flowviz.web.tab import Tab
from flowviz.web.widgets import button, field, segments
from flowviz.web.wiring import heavy
from flowviz.web.wiring.actions import Action
from flowviz.web.wiring.controls import Control, bind
from flowviz.web.wiring.exports import export, patience
from flowviz.web.wiring.painters import Painting, painter

_WATCHED = (*EXPERIMENT, RESULTS["table"])


class ColumnChange(Settings):
    table: Setting
    what: Literal["add", "raise", "remove"]
    column: NonNegativeInt = 0


def layout() -> list[Component]:
    tools = [
        output.copy_button("table", "Copy for Prism or Excel"),
        button("CSV", "Save as CSV", id="table-csv", **save_table.on_click("csv")),
        button("Excel", "Save as an Excel workbook", id="table-xlsx", **save_table.on_click("xlsx")),
    ]
    shape = field("Copy or save as", segments("table-shape", {"wide": "Wide", "long": "Long"}))
    body = html.Div(
        [html.Div(id="table-rows", className="scrolls"), html.P(id="table-remarks", className="note")]
    )
    return [*output.frame("table", [shape, *tools], body), show_table_settings.stores(), show_table.stores()]


@painter(_WATCHED, on_tab("table"))
def show_table_settings(tab: Tab) -> Painting:
    if not tab.document.samples:
        return Painting(html={"table-settings": []})
    (whole, definition), document, channels = (
        on_show(tab, "table"),
        tab.document,
        controls.channel_titles(tab),
    )

    def does(what: Literal["add", "raise", "remove"], column: int = 0) -> Json:
        runs = change_columns.on_click(ColumnChange(table=whole, what=what, column=column))
        return {"id": f"table-{what}-{column}", **runs}

    columns = [
        node(
            "div",
            node("div", *controls.measure_controls(document, whole.at("columns", n), measure, channels)),
            press("↑", "Move this column left", "quiet", disabled=n == 0, **does("raise", n)),
            press("✕", "Remove this column", "quiet", **does("remove", n)),
            className="measure",
        )
        for n, measure in enumerate(definition.columns)
    ]
    add = press("Add a column", **does("add") | {"id": "table-add"})
    intervals = controls.tick_box(whole.at("intervals"), definition.intervals, "95 % intervals")
    parts = [
        controls.chooser(document, whole, definition),
        controls.section("Columns", node("div", *columns), controls.side_by_side(add, intervals)),
        controls.tube_controls(tab, whole, definition),
    ]
    return Painting(html={"table-settings": parts})


@heavy.heavy_painter(
    [*_WATCHED, RESULTS["shape"]], "table-progress", when=on_tab("table"), region="table-region"
)
def show_table(tab: Tab) -> Painting:
    table = _table(tab, heavy.SLICE)
    heading = f"{table.definition.title or 'Table'}: {tubes(len(table.rows))}"
    return Painting(
        html={"table-rows": [_markup(table, tab.experiment.roster.short_names)]},
        text={"table-heading": heading, "table-remarks": " ".join(_remarks(tab, table))},
        data={"toCopy": {"table": clipboard(_cells(tab, table))}},
    )


@Action
def change_columns(tab: Tab, asked: ColumnChange) -> None:
    def new(columns: list[Json]) -> list[Json]:
        if asked.what == "add":  # like the last, since the next is most often a small change to it
            return [*columns, columns[-1] if columns else Measure().model_dump()]
        moved = columns.pop(asked.column)
        if asked.what == "raise":
            columns.insert(max(asked.column - 1, 0), moved)
        return columns

    change(tab, asked.table.at("columns"), new)


@export()
def save_table(tab: Tab, ending: Literal["csv", "xlsx"]) -> Download:
    table = _table(tab, patience(tab))
    name, cells = (
        f"{file_stem(table.definition.title or f'{tab.document.name} table')}.{ending}",
        _cells(tab, table),
    )
    if ending == "csv":
        return Download(name, [excel_safe_csv(cells)])
    notes = [["Notes"], *([remark] for remark in _remarks(tab, table))]
    return Download(name, [xlsx_bytes({"Table": cells, "Notes": notes})])


def _table(tab: Tab, seconds: float | None) -> ResultTable:
    return work_out(Gatherer(tab.experiment.roster, seconds), on_show(tab, "table")[1])


def _cells(tab: Tab, table: ResultTable) -> list[list[object]]:
    return table.wide() if tab.read(RESULTS).shape == "wide" else table.long()


def _remarks(tab: Tab, table: ResultTable) -> list[str]:
    return [*table.remarks, *choice_sentences(tab.document, table.definition)]


def _markup(table: ResultTable, short_names: dict[str, str]) -> Json:
    words = {"Compensation": [row.states[0] for row in table.rows]}
    words |= {
        "Adjusted gates": [row.states[1] for row in table.rows],
        "Note": [row.note for row in table.rows],
    }
    words = {heading: texts for heading, texts in words.items() if any(texts)}
    headings = [
        *(node("th", each, scope="col") for each in ("Sample", *table.conditions)),
        *(node("th", node("b", name), what, scope="col", className="number") for name, what in table.titles),
        *(node("th", each, scope="col") for each in words),
    ]
    rows = [
        node(
            "tr",
            node("th", short_names.get(row.entry.id, row.entry.name), scope="row", title=row.entry.name),
            *(output.cell(row.entry.conditions.get(column)) for column in table.conditions),
            *(_reading(each, table.definition.intervals) for each in row.readings),
            *(output.cell(texts[n]) for texts in words.values()),
        )
        for n, row in enumerate(table.rows)
    ]
    return node("table", node("thead", node("tr", *headings)), node("tbody", *rows), className="table")


def _reading(reading: Reading, intervals: bool) -> Json:
    if reading.value is None:
        return node("td", "–", title=reading.note, className="number")
    aside = []
    if intervals and reading.interval:
        aside.append(node("small", " to ".join(map(number, reading.interval))))
    if reading.not_positive:
        aside.append(node("small", f"without {percent(reading.not_positive / 100)} ≤ 0"))
    return node("td", number(reading.value), *aside, className="number")


bind(Control("table-shape", RESULTS["shape"]))
