"""Counts and statistics of tubes, as rows. Each row says how it was compensated, and why it has no count."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from flowviz.analysis.gating import selected
from flowviz.analysis.populations import path_name, pin_notes
from flowviz.analysis.settings import AxisSettings, Plane, Selection
from flowviz.analysis.tables import statistics
from flowviz.cytometry.gates import GateSet
from flowviz.cytometry.matrix_choice import compensate, compensation_state
from flowviz.cytometry.roles import title_of
from flowviz.cytometry.statistics import ALL_EVENTS, summarise
from flowviz.errors import FlowvizError
from flowviz.experiment.names import numbers_of
from flowviz.experiment.tube import ChannelKey, Tube
from flowviz.io.spreadsheet import csv_bytes

if TYPE_CHECKING:
    from pandas import DataFrame

Row = dict[str, object]
Columns = dict[str, str]  # each one's pandas type

_NO_AXES = Plane(x=AxisSettings(channel=0), y=AxisSettings(channel=0))  # statistics read neither axis
_STATE = {"compensation": "str", "pinned": "bool", "adjusted": "bool", "note": "str"}
_SHARES = {"percent_of_parent": "float64", "percent_of_total": "float64"}
_MEASURES = {"median": "float64", "mean": "float64", "robust_cv": "float64"}
COUNT_COLUMNS = {"sample": "str", "population": "str", "count": "Int64", **_SHARES, **_STATE}
STATISTICS_COLUMNS = {"sample": "str", "population": "str", "channel": "str", **_MEASURES, **COUNT_COLUMNS}


def population_path(gates: GateSet, key: str | None) -> str:
    """Such as "Cells/Singlets/T cells", or "All events" for None."""
    return "/".join(population.name for population in gates.path(key)) if key else ALL_EVENTS


def count_rows(tube: Tube) -> dict[str | None, Row]:
    """A row of `COUNT_COLUMNS` for all events (None) and for each population, by id and in tree order."""
    parents = {population.id: population.parent for population in tube.gates.populations}
    counts = {key: tube.count(key) for key in (None, *parents)}
    state, rows = "the matrix does not fit", {}
    with suppress(FlowvizError):  # each gate's note says why
        state = compensation_state(tube.sample, tube.compensation).label
    for key, count in counts.items():
        pinned = pin_notes(tube.gates, key, tube.compensation)
        row: Row = {
            "sample": tube.name,
            "population": population_path(tube.gates, key),
            "count": count.events,
            "percent_of_parent": _percent(count.events, counts[parents[key]].events) if key else None,
            "percent_of_total": _percent(count.events, tube.sample.n_events),
            "compensation": "; ".join([state, *pinned]),
            "pinned": bool(pinned),
            "adjusted": bool(tube.adjusted_above(key)),
            "note": count.reason or tube.standing.differences,
        }
        rows[key] = row
    return rows


def statistics_rows(tube: Tube, channels: Sequence[ChannelKey]) -> Iterator[Row]:
    """A row of `STATISTICS_COLUMNS` for each population and channel, of finite values in original units."""
    counted = count_rows(tube)
    measured: dict[tuple[str | None, ChannelKey], Row] = {}
    for channel in channels:
        try:
            values = compensate(tube.sample, tube.compensation).values(channel)
        except FlowvizError as refusal:
            measured |= {(key, channel): {"note": str(refusal)} for key in counted}
            continue
        for key in (key for key, row in counted.items() if row["count"]):
            mask = selected(tube.sample, Selection(gates=tube.gates, population=key))
            members = values if mask is None else values[mask]
            summary = summarise(members)
            mean = float(members[np.isfinite(members)].mean()) if summary.n_values else None
            measured[key, channel] = {"median": summary.median, "mean": mean, "robust_cv": summary.robust_cv}
    for key, row in counted.items():
        yield from (row | {"channel": str(each)} | measured.get((key, each), {}) for each in channels)


def statistics_csv(tubes: Iterable[Tube]) -> bytes:
    """One row for each population of each tube, with every channel's median and robust CV, by title."""
    records = [record for tube in tubes for record in _spreadsheet_rows(tube)]
    headings = list(dict.fromkeys(heading for record in records for heading in record))
    headings.sort(key=lambda heading: heading == "Compensation")  # last, whichever channels later tubes add
    return csv_bytes([headings, *([record.get(heading) for heading in headings] for record in records)])


def _spreadsheet_rows(tube: Tube) -> Iterator[Row]:
    try:
        table, refusals = statistics(tube.sample, tube.own(_NO_AXES))
    except FlowvizError as refusal:  # a matrix that does not fit one tube must not cost the others' rows
        yield {"Sample": tube.name, "Note": str(refusal)}
        return
    state, titles = (
        str(compensation_state(tube.sample, tube.compensation)),
        list(map(title_of, table.channels)),
    )
    titles = [
        t if titles.count(t) == 1 else f"{t} ({c.index + 1})"
        for t, c in zip(titles, table.channels, strict=True)
    ]

    def record(key: str | None, cells: Row) -> Row:
        notes = [f"{note}." for note in pin_notes(tube.gates, key, tube.compensation)]
        named: Row = {"Sample": tube.name, "Population": path_name(tube.gates, key) or ALL_EVENTS}
        if adjusted := tube.adjusted_above(key):
            cells["Adjusted gates"] = ", ".join(tube.gates.population(each).name for each in adjusted)
        return named | cells | {"Compensation": " ".join([state, *notes])}

    for row in table.rows:
        if tube.swapped_above(row.id):
            yield record(row.id, {"Note": tube.count(row.id).reason})
            continue
        cells: Row = {
            "Count": row.count,
            "% of parent": row.percent_of_parent,
            "% of total": row.percent_of_total,
        }
        for title, summary in zip(titles, row.summaries, strict=True):
            cells |= {f"Median {title}": summary.median, f"Robust CV % {title}": summary.robust_cv}
        yield record(row.id, cells | ({"Note": note} if (note := tube.standing.differences) else {}))
    yield from (record(key, {"Note": reason}) for key, reason in refusals.items())


def data_frame(rows: Iterable[tuple[Tube, Row]], columns: Columns, conditions: Sequence[str]) -> "DataFrame":
    """The rows, followed by their tubes' conditions. A condition that is called as a column is marked."""
    import pandas as pd  # late, since the page starts without it

    titles = {name: f"{name} (condition)" if name in columns else name for name in conditions}
    records = [row | {titles[name]: value for name, value in tube.conditions.items()} for tube, row in rows]
    frame = pd.DataFrame.from_records(records, columns=[*columns, *titles.values()]).astype(columns)
    for title in titles.values():
        if numbers_of(frame[title].dropna().unique()):
            frame[title] = pd.to_numeric(frame[title])
    return frame


def _percent(part: int | None, whole: int | None) -> float | None:
    return 100 * part / whole if part is not None and whole else None
