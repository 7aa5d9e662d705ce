"""Describes a statistic against a condition: every tube, each group's mean, and any fitted curves."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from flowviz.analysis.dose_response import DoseResponse, NoFit, fit_dose_response
from flowviz.analysis.replicates import half_interval
from flowviz.cytometry.scales import Linear, Log
from flowviz.cytometry.ticks import Ticks
from flowviz.errors import FlowvizError
from flowviz.experiment.definitions import ConditionPlot
from flowviz.experiment.doses import doses_of
from flowviz.experiment.groups import Comparison, Groups, Place, compare
from flowviz.experiment.names import short_names, without_ending
from flowviz.experiment.result_tables import TubeRow
from flowviz.figures import condition_legend, palette
from flowviz.figures import result_wording as words
from flowviz.figures.description import LONGEST_TITLE, DrawnAxis, shortened
from flowviz.figures.result_description import (
    ALL_TUBES,
    Described,
    Floats,
    KeyEntry,
    PointsFigure,
    Series,
    Stars,
    colours_for,
)

MOST_SERIES = 24
MOST_NAMED = 48  # places along X that can each have a label
MOST_BRACKETS = 10
STAR_ROW = 0.065  # of the data's height


@dataclass(frozen=True)
class _Layout:
    axis: DrawnAxis
    centres: dict[Place, float]
    width: float  # of the room that one group has
    doses: dict[str, float] | None = None
    unit: str = ""
    axis_break: float | None = None


def describe_groups(plot: ConditionPlot, rows: Sequence[TubeRow], title: str) -> Described:
    """The `rows` each have a value and the conditions that the `plot` uses. The `title` names the values."""
    groups = _grouped(plot, rows)
    layout = _dose_layout(plot, groups) if plot.shown_as == "doses" else _named_layout(plot, groups)
    sizes = [len(each) for each in groups.rows.values()]
    interval = plot.interval or ("sd" if 2 in sizes else "confidence")
    fits = {name: _fit(groups, name, layout.doses) for name in groups.series} if layout.doses else {}
    colours = colours_for(groups.series, plot.colours)
    series = [
        _series(plot, groups, layout, name, colours[name], interval, fits.get(name)) for name in colours
    ]
    try:
        tests, untested = compare(groups, plot), ""
    except FlowvizError as refusal:
        tests, untested = [], f"No test was made. {refusal}"
    low, high = _value_range(plot, series)
    stars = _stars(plot, tests, layout, colours, high, STAR_ROW * (high - low))
    top = max([high, *(each.y + STAR_ROW * (high - low) for each in stars)])
    ticks = (Log() if plot.log_values else Linear()).ticks(low, high)
    key = []
    for name, colour in colours.items():
        parts = [words.key_name(plot.split_by, name)] if plot.split_by else []
        if any(isinstance(fit, DoseResponse) for fit in fits.values()) or (fits and not plot.split_by):
            parts.append(condition_legend.brief_fit(fits[name], layout.unit))
        key.append(KeyEntry(name, colour, ": ".join(parts)))
    y = DrawnAxis(shortened(title, 2 * LONGEST_TITLE), (low, top), ticks)
    named = layout.doses is None
    figure = PointsFigure(
        plot.title,
        layout.axis,
        y,
        tuple(series),
        0.7 * layout.width,
        layout.axis_break,
        stars,
        tuple(key),
        named,
    )
    legend = [
        *condition_legend.point_sentences(plot, sizes, interval, layout.axis_break is not None),
        *condition_legend.fit_sentences(fits, layout.unit),
        *([untested] if untested else condition_legend.test_sentences(plot, groups, tests)),
    ]
    return Described(figure, legend, condition_legend.tables(plot, groups, fits, tests, layout.doses))


def _grouped(plot: ConditionPlot, rows: Sequence[TubeRow]) -> Groups:
    if plot.x is None:
        along = [without_ending(name) for name in short_names([row.entry.name for row in rows])]
        # Tubes of one name are still not replicates.
        along = [name if along.count(name) == 1 else f"{name} ({n + 1})" for n, name in enumerate(along)]
    else:
        along = [row.entry.conditions[plot.x] for row in rows]
    if doses := doses_of(along) if plot.x else None:  # "5" and "5.0" are one group
        first = {doses.amounts[value]: value for value in reversed(along) if doses.amounts[value]}
        along = (
            [first.get(doses.amounts[value], value) for value in along] if plot.shown_as == "doses" else along
        )
    names = [row.entry.conditions[plot.split_by] if plot.split_by else ALL_TUBES for row in rows]
    if len(set(names)) > MOST_SERIES:
        raise FlowvizError(
            f"{plot.split_by} has more than {MOST_SERIES} values. Colour by another condition."
        )
    return Groups.of(list(zip(zip(names, along, strict=True), rows, strict=True)))


def _named_layout(plot: ConditionPlot, groups: Groups) -> _Layout:
    """Values at equal steps, with the series side by side at each."""
    present = {x: [name for name in groups.series if (name, x) in groups.rows] for x in groups.along}
    beside = max(map(len, present.values())) > 1
    width = 0.8 / len(groups.series) if beside else 0.6
    centres = {
        (name, x): n + beside * width * (groups.series.index(name) - (len(groups.series) - 1) / 2)
        for n, x in enumerate(groups.along)
        for name in present[x]
    }
    count = len(groups.along)
    labelled = range(0, count, -(-count // MOST_NAMED))
    ticks = Ticks(tuple(labelled), tuple(shortened(groups.along[n], 24) for n in labelled), ())
    return _Layout(
        DrawnAxis(shortened(plot.x or "", LONGEST_TITLE), (-0.6, count - 0.4), ticks), centres, width
    )


def _dose_layout(plot: ConditionPlot, groups: Groups) -> _Layout:
    if plot.x is None:
        raise FlowvizError(
            "Choose the condition that holds the doses. Conditions are entered on the Samples page."
        )
    if (doses := doses_of(groups.along)) is None:
        raise FlowvizError(
            f"The values of {plot.x} are not doses, such as 0, 0.5 or 10 nM. Show them as groups."
        )
    logs = {value: float(np.log10(dose)) for value, dose in doses.amounts.items() if dose}
    lowest, highest = min(logs.values()), max(logs.values())
    span = max(highest - lowest, 1)
    low, high = lowest - 0.06 * span, highest + 0.06 * span
    ticks, zero, axis_break = Log().ticks(low, high), lowest - 0.24 * span, None
    if len(set(logs.values())) <= 4:  # each dose can have its own label
        at = {position: f"{doses.amounts[value]:g}" for value, position in logs.items()}
        ticks = Ticks(tuple(at), tuple(at.values()), ticks.minor + ticks.major)
    elif lowest > -4 and highest < 5:  # 0.01 is read more quickly than 10⁻²
        labels = (label and f"{10**at:g}" for at, label in zip(ticks.major, ticks.labels, strict=True))
        ticks = replace(ticks, labels=tuple(labels))
    if len(logs) < len(doses.amounts):
        low, axis_break = zero - 0.07 * span, lowest - 0.12 * span
        ticks = replace(ticks, major=(zero, *ticks.major), labels=("0", *ticks.labels))
    title = shortened(f"{plot.x} ({doses.unit})" if doses.unit else plot.x, LONGEST_TITLE)
    centres = {place: logs.get(place[1], zero) for place in groups.rows}
    return _Layout(
        DrawnAxis(title, (low, high), ticks), centres, 0.05 * span, doses.amounts, doses.unit, axis_break
    )


def _fit(groups: Groups, name: str, doses: dict[str, float]) -> DoseResponse | NoFit:
    pairs = [(doses[x], value) for x in groups.along for value in groups.values((name, x))]
    return fit_dose_response(*zip(*pairs, strict=True))


def _series(
    plot: ConditionPlot,
    groups: Groups,
    layout: _Layout,
    name: str,
    colour: str,
    interval: str,
    fit: DoseResponse | NoFit | None,
) -> Series:
    points, tips, means, joined = [], [], [], []
    for place in sorted((place for place in groups.rows if place[0] == name), key=layout.centres.__getitem__):
        x, values = layout.centres[place], groups.values(place, plot.log_values)
        # Side by side, so that no tube hides another.
        offsets = (np.arange(len(values)) - (len(values) - 1) / 2) * 0.6 * layout.width / max(len(values), 3)
        points += list(zip(x + offsets, values, strict=True))
        tips += [
            f"{row.entry.name}: {words.number(row.readings[0].value or 0, 4)}" for row in groups.rows[place]
        ]
        joined.append((x, mean := float(np.mean(values))))
        if (half := half_interval(values, interval)) is not None:
            means.append((x, mean, mean - half, mean + half))
    line = np.array(joined) if layout.doses else np.empty((0, 2))
    if isinstance(fit, DoseResponse):
        line = _curve(fit, line[:, 0], layout, plot.log_values)
    if layout.axis_break is not None:
        line = np.insert(line, np.searchsorted(line[:, 0], layout.axis_break), np.nan, axis=0)
    return Series(
        colour, np.array(points), tips, np.reshape(means, (-1, 4)), line, isinstance(fit, DoseResponse)
    )


def _curve(fit: DoseResponse, tested: Floats, layout: _Layout, logs: bool) -> Floats:
    dosed = tested[tested > (-np.inf if layout.axis_break is None else layout.axis_break)]
    along = np.linspace(dosed[0], dosed[-1], 120)
    values = fit.at(10**along)
    if len(dosed) < len(tested):
        along, values = (
            np.r_[tested[0] + np.array([-1, 1]) * layout.width, along],
            np.r_[[fit.start] * 2, values],
        )
    return np.column_stack([along, np.log10(np.where(values > 0, values, np.nan)) if logs else values])


def _value_range(plot: ConditionPlot, series: Sequence[Series]) -> tuple[float, float]:
    """Room for every tube and interval. A linear axis takes in zero, and passes it only for a tube."""
    points = np.concatenate([each.points[:, 1] for each in series])
    reach = np.concatenate([points, *(each.means[:, 2:].ravel() for each in series)])
    low, high = float(reach.min()), float(reach.max())
    if plot.log_values:
        margin = 0.06 * max(high - low, 0.5)
        return low - margin, high + margin
    low, high = (0 if points.min() >= 0 else low), max(high, 0)
    high = min(high, 100) if plot.measure.statistic == "percent" else high
    span = (high - low) or 1
    return low - 0.03 * span, low + 1.05 * span


def _stars(
    plot: ConditionPlot,
    tests: Sequence[Comparison],
    layout: _Layout,
    colours: dict[str, str],
    y: float,
    step: float,
) -> tuple[Stars, ...]:
    """Above the data, each in the lowest row where it is clear of the others."""
    marked = [(each, text) for each in tests if (text := condition_legend.stars(each.adjusted))]
    brackets = len(marked) <= MOST_BRACKETS and layout.doses is None
    placed: list[Stars] = []
    clearance = 0.015 * float(np.ptp(layout.axis.bounds)) * (1 if brackets else 3)
    for each, text in marked if brackets or plot.compare != "pairs" else ():
        ends = [layout.centres[place] for place in ((each.first, each.second) if brackets else [each.second])]
        left, right = min(ends), max(ends)
        taken = {
            other.y for other in placed if other.left < right + clearance and other.right > left - clearance
        }
        free = next(y + n * step for n in range(len(marked)) if y + n * step not in taken)
        if layout.doses:  # where the series share their places, each has a row
            free = y + step * (len(colours) - 1 - list(colours).index(each.second[0]))
        colour = palette.INK if brackets or len(colours) == 1 else colours[each.second[0]]
        placed.append(Stars(text, left, right, free, colour))
    return tuple(placed)
