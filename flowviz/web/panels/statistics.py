"""The table of counts, medians and spreads."""

from enum import auto
from typing import Any

from dash import html

from flowviz.analysis.tables import statistics
from flowviz.cytometry.matrix_choice import compensation_state
from flowviz.cytometry.roles import title_of
from flowviz.figures.gates import gate_percent
from flowviz.web.panels.export import save_statistics
from flowviz.web.sections import TUBE
from flowviz.web.statistics_job import read_statistics, statistics_job
from flowviz.web.tab import Tab
from flowviz.web.view import StatisticsShown
from flowviz.web.widgets import button, dialog, field, region, row, segments, table
from flowviz.web.wiring import heavy
from flowviz.web.wiring.controls import Control, bind
from flowviz.web.wiring.painters import Painting
from flowviz.web.wiring.registry import Ids
from flowviz.web.wiring.sections import Section

SHOWN = Section("statistics", StatisticsShown)
MANY_VALUES = 25_000_000  # to sort; fewer take less time than starting a job does


class Id(Ids):
    STATISTICS = auto()
    STATISTICS_REGION = auto()
    STATISTICS_PROGRESS = auto()
    STATISTICS_TABLE = auto()
    STATISTICS_NOTE = auto()
    MEASURE = auto()


def dialog_layout() -> html.Dialog:
    measure = segments(Id.MEASURE, {"median": "Median", "robust_cv": "Robust CV, %"})
    return dialog(
        Id.STATISTICS,
        "Statistics",
        heavy.progress_place(Id.STATISTICS_PROGRESS),
        region(Id.STATISTICS_REGION, [html.Div(id=Id.STATISTICS_TABLE, className="scrolls")]),
        html.P(id=Id.STATISTICS_NOTE, className="note"),
        row(
            html.Div(field("For each channel", measure)), button("Download CSV", **save_statistics.on_click())
        ),
        show_statistics.stores(),
    )


def _values(tab: Tab) -> int:
    """About how many are sorted, if a population holds a quarter of the events."""
    return tab.sample.n_events * len(tab.sample.channels) * (4 + len(tab.tube.gates.populations)) // 4


def _read_here(tab: Tab) -> int:
    return _values(tab) if _values(tab) < MANY_VALUES else 0


@heavy.heavy_painter(
    [*TUBE, SHOWN], Id.STATISTICS_PROGRESS, "Reading the events", _read_here, region=Id.STATISTICS_REGION
)
def show_statistics(tab: Tab) -> Painting:
    tube, measure = tab.tube, tab.read(SHOWN).measure
    if _values(tab) < MANY_VALUES:
        found, refusals = statistics(tube.sample, tab.plane)
    else:
        found, refusals = read_statistics(heavy.result_of(*statistics_job(tab.search)))
    rows: list[list[Any]] = []
    for each in (line for line in found.rows if not tube.swapped_above(line.id)):
        indent = {"paddingLeft": f"{12 * len(tube.gates.path(each.id))}px"}
        name = f"{each.name} (pinned)" if each.id in tube.pinned else each.name
        shares = [
            "" if p is None else gate_percent(p / 100)
            for p in (each.percent_of_parent, each.percent_of_total)
        ]
        values = [_number(getattr(summary, measure)) for summary in each.summaries]
        rows.append([html.Span(name, style=indent), f"{each.count:,}", *shares, *values])
    headings = ["Population", "Events", "Of parent", "Of total", *map(title_of, found.channels)]
    compensation = compensation_state(tube.sample, tube.compensation).reason
    note = f"{tube.name}: from all events, in original units. {compensation}"
    if differences := tube.standing.differences:
        note += f" {differences}" + " Gates on those channels are left out." * bool(tube.standing.swapped)
    if refusals:
        note += f" Left out for lack of a channel or a gate: {len(refusals)} of the populations."
    return Painting(
        html={Id.STATISTICS_TABLE: [table(headings, rows, "numbers")]}, text={Id.STATISTICS_NOTE: note}
    )


def _number(value: float | None) -> str:
    if value is None:
        return ""
    return (f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}").replace("-", "−")


bind(Control(Id.MEASURE, SHOWN["measure"]))
