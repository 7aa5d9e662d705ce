"""The table and the plots that an experiment shows until the user changes them."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from flowviz.analysis.axes import resolve_axis
from flowviz.analysis.channel_choice import key_of, without_twins
from flowviz.analysis.gating import selected_once
from flowviz.cytometry.channel import Channel
from flowviz.cytometry.channel_kinds import kind_of
from flowviz.cytometry.gates import Population, Ratio, Rectangle
from flowviz.cytometry.matrix_choice import compensate
from flowviz.cytometry.roles import is_pulse_height, own_label
from flowviz.cytometry.spread_rows import spread_rows
from flowviz.errors import FlowvizError
from flowviz.experiment.definitions import ConditionPlot, HistogramPlot, Measure, TableDefinition
from flowviz.experiment.document import Document
from flowviz.experiment.doses import doses_of
from flowviz.experiment.gathering import Gatherer
from flowviz.experiment.measures import NO_EVENTS
from flowviz.experiment.names import well_of
from flowviz.experiment.tube import ChannelKey, Tube

T = TypeVar("T")

TUBES_LOOKED_AT = 12
EVENTS_LOOKED_AT = 2000
MOST_POPULATIONS = 24  # in a first table
MOST_SINGLE_CURVES = 24  # with more tubes, replicates are drawn as one curve
REPLICATE = re.compile(
    r"(?<![a-z])(rep(licate|eat)?|donor|mouse|animal|patient|subject|well|tube|plate|batch|id|row|col(umn)?)s?"
    r"(?![a-z])",
    re.IGNORECASE,
)
_DOSE = re.compile(r"dose|conc|dilution", re.IGNORECASE)


def suggest_table(gatherer: Gatherer) -> TableDefinition:
    """Each population's percent of its parent, the counts at the tree's ends, and one telling median."""
    populations = gatherer.document.gates.populations[:MOST_POPULATIONS]
    parents, columns = {each.parent for each in populations}, [Measure()]
    for each in populations:
        columns.append(Measure(statistic="percent", population=each.id))
        columns += [Measure(population=each.id)] * (each.id not in parents)
    return TableDefinition(columns=(*columns, telling_median(gatherer)))


def suggest_histograms(gatherer: Gatherer) -> HistogramPlot:
    median, document = telling_median(gatherer), gatherer.document
    conditions = tuple(filter(None, reversed(design(document))))
    controls = tuple(entry.id for entry in document.samples if entry.is_control)
    left_out = controls if len(controls) < len(document.samples) else ()
    return HistogramPlot(
        channel=median.channel or 0,
        populations=(median.population,),
        conditions=conditions,
        pooled=bool(conditions) and len(document.samples) - len(left_out) > MOST_SINGLE_CURVES,
        left_out=left_out,
    )


def suggest_condition_plot(gatherer: Gatherer) -> ConditionPlot:
    """The last gate's percent if a stain decides it, or else a median, against the likeliest conditions."""
    document, measure = gatherer.document, telling_median(gatherer)
    (x, split_by), last, tube = design(document), _last_population(document), first_tube(gatherer)
    if last and (not last.gate.shape.dimensions or _gated_stains(tube, last)):
        measure = Measure(statistic="percent", population=last.id)
    plot = ConditionPlot(measure=measure, x=x, split_by=split_by)
    if x is not None:
        return plot.but(shown_as="doses") if _is_dose(document, x) else plot
    on_plate = len(document.samples) >= TUBES_LOOKED_AT and well_of(tube.name, tube.sample.keywords)
    return plot.but(shown_as="plate") if on_plate else plot


def design(document: Document) -> tuple[str | None, str | None]:
    """The condition to put along X, which is a dose if there is one, and another to split the tubes by."""
    sizes = {name: Counter(_values(document, name)) for name in document.condition_columns}
    varied = [name for name, each in sizes.items() if len(each) > 1 and not REPLICATE.search(name)]
    varied.sort(key=lambda name: (not _is_dose(document, name), max(sizes[name].values()) == 1))
    if not varied:
        return None, None
    x = varied[0]

    def crosses(name: str) -> bool:
        """Whether it says something that X does not."""
        pairs = {(entry.conditions.get(x), entry.conditions.get(name)) for entry in document.samples}
        return len(sizes[name]) <= 8 and len({pair for pair in pairs if all(pair)}) > len(sizes[x])

    return x, next(filter(crosses, varied[1:]), None)


def telling_median(gatherer: Gatherer) -> Measure:
    """Of the channel that the last gate is a range on, or else of the stain that differs most by tube."""
    last, tube = _last_population(gatherer.document), first_tube(gatherer)
    if last and isinstance(shape := last.gate.shape, Rectangle) and len(shape.dimensions) == 1:
        for channel in _gated_stains(tube, last):
            return Measure(statistic="median", population=last.parent, channel=channel)
    population = last.id if last else None
    return Measure(
        statistic="median", population=population, channel=_most_varied(gatherer, tube, population)
    )


def first_tube(gatherer: Gatherer) -> Tube:
    """The first that can be opened."""
    for entry in gatherer.entries(ConditionPlot()):
        try:
            tube = gatherer.tube(entry)
            compensate(tube.sample, tube.compensation)
        except FlowvizError as error:
            refusal = error
        else:
            return tube
    raise refusal


def evenly(items: Sequence[T], most: int) -> list[T]:
    """At `most` so many of the `items`, from the first to the last."""
    return [items[n] for n in np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)]


def _values(document: Document, column: str) -> list[str]:
    return [value for entry in document.samples if (value := entry.conditions.get(column))]


def _is_dose(document: Document, column: str) -> bool:
    doses = doses_of(_values(document, column))
    amounts = set(doses.amounts.values()) if doses else set()
    positive = amounts - {0}
    return len(amounts) >= 4 and (max(positive) >= 30 * min(positive) or bool(_DOSE.search(column)))


def _last_population(document: Document) -> Population | None:
    """The deepest, and of those the one made last."""
    order = {gate.id: n for n, gate in enumerate(document.gates.gates)}
    return max(document.gates.populations, key=lambda each: (each.depth, order[each.gate.id]), default=None)


def _stains(tube: Tube) -> list[Channel]:
    source = compensate(tube.sample, tube.compensation)
    dyes = source.channels[len(source.recorded_channels) :]
    return list(dyes) or [each for each in tube.sample.channels if kind_of(tube.sample, each).kind.is_stain]


def _gated_stains(tube: Tube, population: Population) -> list[ChannelKey]:
    names = {key for each in _stains(tube) for key in (each.name, each.index)}
    keys = [each.channel for each in population.gate.shape.dimensions]
    return [key for key in keys if not isinstance(key, Ratio) and key in names]


def _most_varied(gatherer: Gatherer, first: Tube, population: str | None) -> ChannelKey:
    source = compensate(first.sample, first.compensation)
    stains = _stains(first) or list(source.channels)
    for narrower in (lambda each: not is_pulse_height(each), own_label):
        stains = list(filter(narrower, stains)) or stains
    keys = [key_of(source, each) for each in without_twins(source, stains) or stains]

    def look(tube: Tube) -> np.ndarray:
        mask = selected_once(tube.sample, tube.gates, population)
        rows = np.arange(tube.sample.n_events) if mask is None else np.flatnonzero(mask)
        if not len(rows):
            raise FlowvizError(NO_EVENTS)
        rows = rows[spread_rows(len(rows), EVENTS_LOOKED_AT)]
        values = compensate(tube.sample, tube.compensation).columns(keys, rows=rows)
        return np.percentile(np.nan_to_num(values), [50, 75], axis=0)

    entries = evenly(gatherer.entries(ConditionPlot()), TUBES_LOOKED_AT)
    looks = [each for each in gatherer.each("look", entries, look) if not isinstance(each, FlowvizError)]
    if len(looks) < 2:
        return keys[0]

    def spread(n: int) -> float:
        axis = resolve_axis(first.sample, first.axis(keys[n]), first.compensation, EVENTS_LOOKED_AT)
        positions = axis.placer()(np.array(looks)[..., n].ravel()).reshape(len(looks), -1)
        return float(positions.std(axis=0).sum() / np.ptp(axis.bounds))

    return keys[max(range(len(keys)), key=spread)]
