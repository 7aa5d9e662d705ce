"""The table of counts, medians and spreads."""

from typing import Any, Literal

from dash import html

from flowviz.analysis.settings import Settings
from flowviz.analysis.tables import statistics
from flowviz.cytometry.matrix_choice import compensate
from flowviz.cytometry.roles import title_of
from flowviz.errors import FlowvizError
from flowviz.figures.gates import gate_percent
from flowviz.web import live
from flowviz.web.live import Request, Update
from flowviz.web.widgets import button, dialog, field, row, segments, table


class Shown(Settings):
    measure: Literal["median", "robust_cv"] = "median"


live.section("statistics", Shown())


def dialog_layout() -> html.Dialog:
    measure = live.bound(
        segments("measure", {"median": "Median", "robust_cv": "Robust CV, %"}), "statistics.measure"
    )
    return dialog(
        "statistics",
        "Statistics",
        html.Div(id="statistics-table", className="scrolls"),
        html.P(id="statistics-note", className="note"),
        row(
            html.Div(field("For each channel", measure)),
            button("Download CSV", **live.runs("save-statistics")),
        ),
    )


@live.frame("statistics", ["sample", "view.plane", "statistics"], "dialog=statistics")
def show_statistics(request: Request) -> Update:
    plane, measure = request.view.plane, request.section("statistics", Shown).measure
    try:
        found, refusals = statistics(request.sample, plane)
    except FlowvizError as refusal:
        return Update(html={"statistics-table": []}, text={"statistics-note": str(refusal)})
    rows: list[list[Any]] = []
    for each in found.rows:
        indent = {"paddingLeft": f"{12 * len(plane.selection.gates.path(each.id))}px"}
        shares = [
            "" if p is None else gate_percent(p / 100)
            for p in (each.percent_of_parent, each.percent_of_total)
        ]
        values = [_number(getattr(summary, measure)) for summary in each.summaries]
        rows.append([html.Span(each.name, style=indent), f"{each.count:,}", *shares, *values])
    headings = ["Population", "Events", "Of parent", "Of total", *map(title_of, found.channels)]
    sample = compensate(request.sample, plane.compensation)
    state = "compensated" if sample.spillover or sample.already_compensated else "no compensation applied"
    note = f"{sample.name}: from all events, in original units, {state}."
    if refusals:
        note += f" Left out for lack of a channel: {len(refusals)} of the populations."
    return Update(
        html={"statistics-table": [table(headings, rows, "numbers")]}, text={"statistics-note": note}
    )


def _number(value: float | None) -> str:
    if value is None:
        return ""
    return (f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}").replace("-", "−")
