"""From a plot's definition to its description and its legend. The page and the exports both start here."""

import math
from collections.abc import Sequence
from dataclasses import replace

from flowviz.errors import FlowvizError
from flowviz.experiment import Experiment, measures
from flowviz.experiment.definitions import ConditionPlot, HistogramPlot
from flowviz.experiment.gathering import Gatherer
from flowviz.experiment.result_tables import TubeRow, tube_rows
from flowviz.figures import result_wording as words
from flowviz.figures.captions import percent
from flowviz.figures.conditions import describe_groups
from flowviz.figures.description import Blank, Block, Sheet
from flowviz.figures.histograms import describe_histograms
from flowviz.figures.plates import describe_plate
from flowviz.figures.result_description import Described, HistogramsFigure, ResultFigure

SHEET_CELLS = 5  # across a plot that is saved alone, whose height is counted in the same cells


def describe_result(
    experiment: Experiment, plot: HistogramPlot | ConditionPlot, seconds: float | None = None
) -> Described:
    """A plot as the experiment now stands. One that cannot be drawn is a `Blank` that says why.

    Args:
        experiment: Its tubes, gates and conditions.
        plot: What to draw.
        seconds: After this long, raise `gathering.Unfinished`. The same call then goes on from there.
    """
    gatherer = Gatherer(experiment.roster, seconds)
    try:
        if isinstance(plot, HistogramPlot):
            return describe_histograms(gatherer, plot)
        return _describe_statistic(gatherer, plot)
    except FlowvizError as refusal:
        return Described(Blank(plot.title, str(refusal)), [])


def sheet_of(figure: ResultFigure, legend: Sequence[str]) -> Sheet:
    """One plot by itself. It is the taller the more curves are stacked in it."""
    rows = len(figure.curves) if isinstance(figure, HistogramsFigure) and figure.stacked else 0
    down = max(SHEET_CELLS - 1, math.ceil(rows / 8) + 1)
    return Sheet("", [Block([figure], SHEET_CELLS, down)], SHEET_CELLS, " ".join(legend), text_size=8)


def _describe_statistic(gatherer: Gatherer, plot: ConditionPlot) -> Described:
    document, on_plate = gatherer.document, plot.shown_as == "plate"
    if not on_plate:
        gatherer.check_columns(plot.x, plot.split_by, plot.paired_by if plot.test == "paired" else None)
    measures.check(document.gates, plot.measure)
    found = tube_rows(gatherer, plot, [plot.measure])
    missing = [(row.entry.name, reason) for row in found if (reason := _why_not_drawn(plot, row))]
    rows = [row for row in found if not _why_not_drawn(plot, row)]
    if not rows:
        raise FlowvizError(f"No tube can be drawn. {FlowvizError(missing[0][1]).naming(missing[0][0])}")
    readings = [row.readings[0] for row in rows]
    population, what = measures.measure_title(document.gates, plot.measure, readings)
    if plot.measure.reads_channel:
        title = what if plot.measure.population is None else f"{what} in {population}"
    else:
        title = f"{population}, {'count' if plot.measure.statistic == 'count' else what}"
    described = (describe_plate if on_plate else describe_groups)(plot, rows, title)
    by = ["well"] if on_plate else list(dict.fromkeys(filter(None, [plot.x or "tube", plot.split_by])))
    legend = [f"{title}, by {words.listed(by)}, in {words.tubes(len(rows))}.", *described.legend]
    if len(labels := dict.fromkeys(each.channel for each in readings)) > 1:
        legend.append(f"The tubes label this channel differently: {words.listed(labels)}.")
    if left_out := max(each.not_positive or 0 for each in readings):
        legend += [measures.GEOMETRIC_RULE, f"Here they are up to {percent(left_out / 100)} of a tube’s."]
    legend += words.provenance_sentences([(row.entry.name, row.provenance) for row in rows if row.provenance])
    legend += [*words.choice_sentences(document, plot), *words.missing_sentences(missing)]
    return replace(described, legend=legend)


def _why_not_drawn(plot: ConditionPlot, row: TubeRow) -> str:
    if (value := row.readings[0].value) is None:
        return row.readings[0].note
    if plot.log_values and value <= 0:
        return "A value of zero or less has no place on a log scale."
    if plot.shown_as == "plate":
        return "" if row.well else "No well, such as B02, is in the name or the keywords."
    empty = [column for column in (plot.x, plot.split_by) if column and not row.entry.conditions.get(column)]
    return f"No {empty[0]} is given." if empty else ""
