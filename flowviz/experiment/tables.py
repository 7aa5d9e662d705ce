"""Counts and statistics of tubes, as rows. Each row says how it was compensated, and why it has no count."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, TypeVar

from flowviz.analysis.populations import path_name, pin_notes
from flowviz.analysis.settings import AxisSettings, Plane
from flowviz.analysis.tables import statistics
from flowviz.cytometry.gates import GateSet
from flowviz.cytometry.matrix_choice import compensation_state
from flowviz.cytometry.roles import title_of
from flowviz.cytometry.statistics import ALL_EVENTS
from flowviz.errors import FlowvizError
from flowviz.experiment.definitions import Measure
from flowviz.experiment.measures import Reading, provenance, read
from flowviz.experiment.names import numbers_of
from flowviz.experiment.tube import ChannelKey, Tube
from flowviz.io.spreadsheet import csv_bytes

if TYPE_CHECKING:
    from pandas import DataFrame

K = TypeVar("K")
Row = dict[str, object]
Columns = dict[str, str]  # each one's pandas type

_NO_AXES = Plane(x=AxisSettings(channel=0), y=AxisSettings(channel=0))  # statistics read neither axis
_STATE = {"compensation": "str", "pinned": "bool", "adjusted": "bool", "note": "str"}
_STATISTICS = ("median", "mean", "robust_cv", "geometric_mean")


def count_columns(ancestor: bool = False) -> Columns:
    shares = ["percent_of_parent", "percent_of_total", *["percent_of_ancestor"] * ancestor]
    limits = [f"{name}_{end}" for name in ("count", *shares) for end in ("low", "high")]
    return (
        {"sample": "str", "population": "str", "count": "Int64"}
        | dict.fromkeys(shares + limits, "float64")
        | _STATE
    )


def statistics_columns(percentiles: Sequence[float], ancestor: bool) -> Columns:
    numbers = dict.fromkeys([*_STATISTICS, "percent_not_positive", *_percentiles(percentiles)], "float64")
    return dict.fromkeys(("sample", "population", "channel"), "str") | numbers | count_columns(ancestor)


def population_path(gates: GateSet, key: str | None) -> str:
    """Such as "Cells/Singlets/T cells", or "All events" for None."""
    return "/".join(population.name for population in gates.path(key)) if key else ALL_EVENTS


def count_rows(tube: Tube, ancestor: str | None = None) -> dict[str | None, Row]:
    """A row of `count_columns` for all events (None) and for each population, by id and in tree order."""
    rows = {}
    for key, readings in _read_each(tube, _count_measures(tube.gates, ancestor)).items():
        state = provenance(tube, [key])
        row: Row = {
            "sample": tube.name,
            "population": population_path(tube.gates, key),
            "compensation": "; ".join([state.compensation, *state.pins]),
            "pinned": bool(state.pins),
            "adjusted": bool(state.adjusted),
            "note": readings["count"].note or state.differences,
        }
        for name, reading in readings.items():
            row[name] = reading.value
            row[f"{name}_low"], row[f"{name}_high"] = reading.interval or (None, None)
        rows[key] = row
    return rows


@lru_cache(maxsize=8)  # most tubes have the same gates
def _count_measures(gates: GateSet, ancestor: str | None) -> dict[str | None, dict[str, Measure]]:
    wanted = {}
    for key in (None, *(population.id for population in gates.populations)):
        bases: dict[str, str | None] = {"percent_of_total": ""} | ({"percent_of_parent": None} if key else {})
        bases |= {"percent_of_ancestor": ancestor} if ancestor else {}
        wanted[key] = {
            name: Measure(statistic="percent", population=key, of=of) for name, of in bases.items()
        }
        wanted[key]["count"] = Measure(population=key)
    return wanted


def _read_each(tube: Tube, wanted: Mapping[K, Mapping[str, Measure]]) -> dict[K, dict[str, Reading]]:
    """All at once, so that the tube's events are read as few times as can be."""
    readings = iter(read(tube, [each for row in wanted.values() for each in row.values()]))
    return {key: {name: next(readings) for name in row} for key, row in wanted.items()}


def statistics_rows(
    tube: Tube, channels: Sequence[ChannelKey], percentiles: Sequence[float], ancestor: str | None
) -> Iterator[Row]:
    """A row of `statistics_columns` for each population and channel."""
    wanted = {name: Measure.parse({"statistic": name}) for name in _STATISTICS} | _percentiles(percentiles)
    counts = count_rows(tube, ancestor)
    measures = {
        (key, n): {name: each.but(population=key, channel=channel) for name, each in wanted.items()}
        for key in counts
        for n, channel in enumerate(channels)
    }
    for (key, n), found in _read_each(tube, measures).items():
        yield (
            counts[key]
            | {name: reading.value for name, reading in found.items()}
            | {
                "channel": str(channels[n]),
                "percent_not_positive": found["geometric_mean"].not_positive,
                "note": found["median"].note or counts[key]["note"],
            }
        )


def _percentiles(percentiles: Sequence[float]) -> dict[str, Measure]:
    measures = (Measure.parse({"statistic": "percentile", "percentile": each}) for each in percentiles)
    return {f"percentile_{each.percentile:g}": each for each in measures}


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
