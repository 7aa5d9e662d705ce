"""Describes the histograms of many tubes, groups or populations, overlaid or stacked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from flowviz.cytometry.ticks import Ticks
from flowviz.errors import FlowvizError
from flowviz.experiment import SampleEntry
from flowviz.experiment.curves import TubeCurve, tube_curves
from flowviz.experiment.definitions import HistogramPlot
from flowviz.experiment.gathering import Gatherer
from flowviz.experiment.groups import control_first
from flowviz.experiment.measures import population_title, shared_title
from flowviz.experiment.names import without_ending
from flowviz.figures import palette
from flowviz.figures import result_wording as words
from flowviz.figures.captions import percent
from flowviz.figures.description import LONGEST_TITLE, DrawnAxis, drawn, shortened
from flowviz.figures.gates import gate_percent
from flowviz.figures.result_description import (
    ALL_TUBES,
    Described,
    Histogram,
    HistogramsFigure,
    KeyEntry,
    RangeBar,
    colours_for,
)

MOST_CURVES = {"stacked": 96, "overlaid": 24}
LONGEST_LABEL = 30
OVERLAP = 1.45  # a stacked curve's full height, in rows


@dataclass(frozen=True)
class _Row:
    """What becomes one curve."""

    label: str
    colour_name: str
    population: str | None
    entries: list[SampleEntry]


def describe_histograms(gatherer: Gatherer, plot: HistogramPlot) -> Described:
    gatherer.check_columns(*plot.conditions)
    wanted = _rows(gatherer, plot)
    rows = wanted[: MOST_CURVES[plot.layout]]
    entries = list({entry.id: entry for row in rows for entry in row.entries}.values())
    axis, found = tube_curves(gatherer, plot, entries)
    missing = [(e.name, str(c)) for e in entries for c in found[e.id].values() if isinstance(c, FlowvizError)]
    by_row = [
        [c for e in row.entries if isinstance(c := found[e.id][row.population], TubeCurve)] for row in rows
    ]
    if not any(by_row):
        raise FlowvizError(missing[0][1])
    rows, by_row = [row for row, own in zip(rows, by_row, strict=True) if own], list(filter(None, by_row))
    curves = [curve for own in by_row for curve in own]
    title = shared_title(plot.channel, (curve.channel for curve in curves))
    populations = words.listed(population_title(gatherer.document.gates, key) for key in plot.populations)
    x = replace(drawn(axis), title=shortened(title, LONGEST_TITLE))
    figure = _figure(plot, plot.title or populations, x, rows, by_row)
    states = {curve.tube: curve.provenance for curve in curves}
    legend = [
        f"{title} in {populations}, in {words.tubes(len(states))}.",
        f"The scale is {axis.scale.wording()}.",
        *_method(plot, by_row),
        *words.provenance_sentences(list(states.items())),
        *words.choice_sentences(gatherer.document, plot),
        *words.missing_sentences(dict.fromkeys(missing)),
    ]
    if len(wanted) > (most := MOST_CURVES[plot.layout]):
        legend.insert(1, f"Only the first {most} of {len(wanted):,} curves are drawn.")
    return Described(figure, legend)


def _rows(gatherer: Gatherer, plot: HistogramPlot) -> list[_Row]:
    entries, gates = gatherer.entries(plot), gatherer.document.gates
    short = {key: without_ending(name) for key, name in gatherer.roster.short_names.items()}
    ranks = {
        column: {
            value: n for n, value in enumerate(control_first(e.conditions.get(column, "") for e in entries))
        }
        for column in plot.conditions
    }
    groups: dict[tuple[str, ...], list[SampleEntry]] = {}
    for entry in sorted(entries, key=lambda e: [rank[e.conditions.get(c, "")] for c, rank in ranks.items()]):
        groups.setdefault(tuple(entry.conditions.get(column, "") for column in ranks), []).append(entry)
    if not plot.pooled:
        parts = [(values, [entry]) for values, members in groups.items() for entry in members]
    else:  # a tube with none of the conditions, such as a control, is no replicate of another such
        parts = [
            (values, each)
            for values, members in groups.items()
            for each in ([members] if any(values) or not values else [[entry] for entry in members])
        ]
    rows = []
    for values, members in parts:
        label = ", ".join(filter(None, values))
        if len(members) == 1 and (not label or len(groups[values]) > 1):
            label = f"{label} ({short[members[0].id]})" if label else short[members[0].id]
        label = label or ALL_TUBES
        for key in plot.populations:
            if len(plot.populations) > 1:
                name = population_title(gates, key)
                rows.append(_Row(f"{label}: {name}" if len(parts) > 1 else name, name, key, members))
            elif plot.layout == "overlaid" and (len(parts) <= 8 or not values):
                rows.append(_Row(label, label, key, members))
            else:
                rows.append(_Row(label, values[-1] if values else ALL_TUBES, key, members))
    return rows


def _figure(
    plot: HistogramPlot, title: str, x: DrawnAxis, rows: Sequence[_Row], by_row: Sequence[list[TubeCurve]]
) -> HistogramsFigure:
    stacked = plot.layout == "stacked"
    names = list(dict.fromkeys(row.colour_name for row in rows if row.colour_name))
    colours = {"": plot.colours.get("", palette.CATEGORIES[-1])} | colours_for(
        names, plot.colours, ordered=True
    )
    means = [np.mean([curve.heights for curve in own], axis=0) for own in by_row]
    tops = [min(mean.max(), max(c.top for c in own)) for mean, own in zip(means, by_row, strict=True)]
    full, curves = OVERLAP if stacked else 100.0, []
    for n, (row, own, mean, top) in enumerate(zip(rows, by_row, means, tops, strict=True)):
        heights = full * np.minimum(mean / (top if plot.height == "maximum" else max(tops)), 1)
        ranges = [each for curve in own for each in curve.ranges]
        edges = {end for each in ranges for end in (each.low, each.high) if x.bounds[0] < end < x.bounds[1]}
        shares = [
            [each.share for each in ranges if each.id == key] for key in dict.fromkeys(r.id for r in ranges)
        ]
        percents = " · ".join(gate_percent(float(np.mean(each))) for each in shares)
        label, baseline = shortened(row.label, LONGEST_LABEL), float(len(rows) - 1 - n if stacked else 0)
        curves.append(Histogram(label, colours[row.colour_name], baseline, heights, tuple(edges), percents))
    top = 1.02 * full + curves[0].baseline
    step = max(0.09 * top if not stacked else 0.06 * top, 0.5)
    extents = {each.id: each for own in reversed(by_row) for curve in own for each in curve.ranges}
    bars: list[RangeBar] = []
    for each in sorted(extents.values(), key=lambda each: each.low):
        taken = {bar.y for bar in bars if bar.high > each.low}
        free = next(top + n * step for n in range(len(extents)) if top + n * step not in taken)
        bars.append(RangeBar(shortened(each.name, 22), each.low, each.high, free))
    if stacked:
        ticks = Ticks(tuple(c.baseline for c in curves), tuple(c.label for c in curves), ())
        y_title = ", ".join(plot.conditions)
    elif plot.height == "maximum":
        ticks, y_title = Ticks((0, 25, 50, 75, 100), ("0", "25", "50", "75", "100"), ()), "% of maximum"
    else:
        ticks, y_title = Ticks((0,), ("0",), ()), "Density (equal areas)"
    y = DrawnAxis(shortened(y_title, LONGEST_TITLE), (0, max([top, *(b.y + step for b in bars)])), ticks)
    key, column = [], plot.conditions[-1] if plot.conditions else None
    for name in dict.fromkeys(row.colour_name for row in rows):
        alike = [curve for row, curve in zip(rows, curves, strict=True) if row.colour_name == name]
        share = f" ({alike[0].percents})" if len(alike) == 1 and alike[0].percents else ""
        text = "" if stacked else words.key_name(column, name or "Other tubes") + share
        key.append(KeyEntry(name, colours[name], text))
    positions = by_row[0][0].positions
    edge_height = 1.0 if stacked else top
    return HistogramsFigure(
        title, x, y, positions, tuple(curves), stacked, edge_height, tuple(bars), tuple(key)
    )


def _method(plot: HistogramPlot, by_row: Sequence[list[TubeCurve]]) -> list[str]:
    curves = [curve for own in by_row for curve in own]
    scaled = "to its own maximum" if plot.height == "maximum" else "to the same area"
    width = (
        "the automatic bandwidth" if plot.smoothing == 1 else f"{plot.smoothing:g} × the automatic bandwidth"
    )
    events = words.span([curve.events for curve in curves])
    said = [
        f"Curves are adaptive kernel estimates at {width}, from {events} events a tube, each scaled {scaled}."
    ]
    if pooled := max(map(len, by_row)) > 1:
        said.append(f"Each is the mean of its group’s tubes (n = {words.span(list(map(len, by_row)))}).")
    if gates := dict.fromkeys(each.name for curve in curves for each in curve.ranges):
        said.append(f"Percents are of the events in {words.listed(gates)}{', as means of tubes' * pooled}.")
    if (piled := max(curve.piled for curve in curves)) >= 0.005:
        said.append(
            f"Up to {percent(piled)} of a tube’s events are piled at an end, where a tall pile is cut off."
        )
    return said
