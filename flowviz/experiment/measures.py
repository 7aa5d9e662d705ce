"""One number from one tube. The page's tables and plots, and the library's, all get theirs here."""

import threading
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import cachetools
import numpy as np
from numpy.typing import NDArray

from flowviz.analysis.gating import count_together, gate_together
from flowviz.analysis.populations import pin_notes
from flowviz.cytometry import statistics
from flowviz.cytometry.channel import Channel
from flowviz.cytometry.gates import GateSet
from flowviz.cytometry.gates.packed_masks import PackedMasks
from flowviz.cytometry.matrix_choice import compensate, compensation_state
from flowviz.cytometry.quantiles import quantiles
from flowviz.cytometry.roles import title_of
from flowviz.errors import FlowvizError
from flowviz.experiment.definitions import Measure
from flowviz.experiment.tube import ChannelKey, Tube

STATISTIC_TITLES = {
    "count": "Count",
    "percent": "Percent",
    "median": "Median",
    "mean": "Mean",
    "geometric_mean": "Geometric mean",
    "robust_cv": "Robust CV",
    "percentile": "Percentile",
}
GEOMETRIC_RULE = "A geometric mean leaves out values of zero or less, so it reads high where there are many."
NO_EVENTS = "This population has no events."
SIMULATED = "The data are simulated."
DELETED_GATE = "Its gate was deleted. Choose another population, or undo."
KEPT_NUMBERS = 100_000  # at a few hundred bytes each


@dataclass(frozen=True)
class Reading:
    value: float | None
    interval: tuple[float, float] | None = None  # 95 %, from counting alone
    not_positive: float | None = None  # the percent of values that a geometric mean left out
    channel: str = ""  # as this tube titles it
    note: str = ""  # why there is no value


@dataclass(frozen=True)
class Provenance:
    """What a tube's numbers rest on, beyond the shared gates."""

    compensation: str
    pins: tuple[str, ...]
    adjusted: tuple[str, ...]  # the names of gates that were moved for this tube or its group
    differences: str  # of its labels or detectors from the other tubes'
    simulated: bool


class _Events:
    """A tube's values, one channel at a time, for those of its `populations` that are asked for."""

    def __init__(self, tube: Tube, populations: Iterable[str | None]) -> None:
        self._tube, self._populations = tube, _existing(tube, populations)
        self._column: dict[int, NDArray[np.float64]] = {}

    @cached_property
    def _masks(self) -> PackedMasks:
        return gate_together(self._tube.sample, self._tube.gates, self._populations)

    def finite_values(self, population: str | None, channel: int) -> NDArray[np.float64]:
        """As a new array."""
        sample = compensate(self._tube.sample, self._tube.compensation)
        mask = None if population is None else self._masks[population]
        if channel not in self._column:
            self._column.clear()
            self._column[channel] = sample.values(channel)
        column = self._column[channel]
        return statistics.finite(column.copy() if mask is None else column.compress(mask))


def _existing(tube: Tube, populations: Iterable[str | None]) -> list[str]:
    return [key for key in dict.fromkeys(populations) if key is not None and key in tube.gates]


def read(tube: Tube, measures: Sequence[Measure]) -> list[Reading]:
    """These `measures` of a `tube`, from all its finite values, compensated and in original units."""
    populations = _existing(tube, (each.population for each in measures))
    with _turn:
        uncounted = [key for key in populations if decided_by(tube, key) not in _numbers]
    count_together(tube.sample, tube.gates, uncounted)
    events = _Events(tube, (each.population for each in measures if each.reads_channel))
    by_channel = sorted(range(len(measures)), key=lambda n: str(measures[n].channel))
    readings = {n: _read(tube, measures[n], events) for n in by_channel}
    return [readings[n] for n in range(len(measures))]


def _read(tube: Tube, measure: Measure, events: _Events) -> Reading:
    try:
        check(tube.gates, measure)
        count = count_of(tube, measure.population)
        if measure.statistic == "count":
            return Reading(count, statistics.count_interval(count))
        if measure.statistic == "percent":
            base = base_of(tube.gates, measure)
            if not (whole := count_of(tube, base)):
                return Reading(None, note=f"{population_title(tube.gates, base)} has no events.")
            return Reading(100 * count / whole, statistics.percent_interval(count, whole))
        return _read_channel(tube, measure, events)
    except FlowvizError as refusal:
        return Reading(None, note=str(refusal))


def check(gates: GateSet, measure: Measure) -> None:
    """Refuse a `measure` that no tube under these `gates` could give."""
    named = [measure.population, measure.of if measure.statistic == "percent" else None]
    if any(key not in gates for key in named if key):
        raise FlowvizError(DELETED_GATE)
    if named[1] and named[1] not in [each.id for each in gates.path(measure.population)]:
        inner, outer = (population_title(gates, key) for key in named)
        raise FlowvizError(f"{inner} does not lie within {outer}. Choose what it is a percent of.")
    if measure.reads_channel and measure.channel is None:
        raise FlowvizError("Choose a channel.")


def base_of(gates: GateSet, measure: Measure) -> str | None:
    """The population that a percent is of."""
    if measure.of is None and measure.population is not None:
        return gates.population(measure.population).parent
    return measure.of or None


def provenance(tube: Tube, populations: Iterable[str | None]) -> Provenance:
    """Of those of the `populations` that still exist."""
    keys = [key for key in dict.fromkeys(populations) if key in tube.gates]
    state = "the matrix does not fit"
    with suppress(FlowvizError):  # each reading's note says why
        state = compensation_state(tube.sample, tube.compensation).label
    pins = [note for key in keys if tube.pinned for note in pin_notes(tube.gates, key, tube.compensation)]
    moved = [each for key in keys if tube.adjusted for each in tube.adjusted_above(key)]
    names = [population_title(tube.gates, key) for key in dict.fromkeys(moved)]
    return Provenance(
        state, tuple(dict.fromkeys(pins)), tuple(names), tube.standing.differences, tube.sample.simulated
    )


def population_title(gates: GateSet, key: str | None) -> str:
    """Its name, after as many of its ancestors' as it takes to tell it from others of that name."""
    if key is None:
        return statistics.ALL_EVENTS
    if key not in gates:
        return "Deleted gate"
    own = [each.name for each in gates.path(key)]
    namesakes = [each.id for each in gates.populations if each.name == own[-1] and each.id != key]
    others = [[each.name for each in gates.path(other)] for other in namesakes]
    depth = next((n for n in range(1, len(own)) if all(o[-n:] != own[-n:] for o in others)), len(own))
    return "/".join(own[-depth:])


def measure_title(gates: GateSet, measure: Measure, readings: Iterable[Reading] = ()) -> tuple[str, str]:
    """The population and what is measured, such as ("CD69+", "% of CD4 T"). `readings` title the channel."""
    population, what = population_title(gates, measure.population), STATISTIC_TITLES[measure.statistic]
    if measure.statistic == "percent":
        if measure.population not in gates:
            return population, "%"
        base = base_of(gates, measure)
        return population, f"% of {population_title(gates, base) if base else 'all events'}"
    if not measure.reads_channel:
        return population, what
    what = {"percentile": f"Percentile {measure.percentile:g} of", "robust_cv": "Robust CV % of"}.get(
        measure.statistic, what
    )
    return population, f"{what} {shared_title(measure.channel, (each.channel for each in readings))}"


def shared_title(channel: ChannelKey | None, titles: Iterable[str]) -> str:
    """The title that tubes give a `channel`. Where they differ, one's marker would misname the others."""
    distinct = set(filter(None, titles))
    return distinct.pop() if len(distinct) == 1 else str(channel)


def decided_by(tube: Tube, population: str | None) -> Hashable:
    """A cache key for a population's events, which holds no events and so outlasts the open file."""
    return tube.origin, tube.standing.swapped, tube.gates.leading_to(population)


_numbers: cachetools.LRUCache[Hashable, object] = cachetools.LRUCache(KEPT_NUMBERS)
_turn = threading.Lock()


def channel_of(tube: Tube, key: ChannelKey) -> Channel:
    """It is refused where it holds another marker than in the other tubes."""
    source = compensate(tube.sample, tube.compensation)
    try:
        channel = source.channel(key)
    except FlowvizError as refusal:  # a list of all its channels would swamp a table
        raise FlowvizError(str(refusal).partition(" Choose from")[0]) from None
    if channel.name in tube.standing.swapped:
        raise FlowvizError(f"{channel.name} is not measured here. {tube.standing.differences}")
    return channel


@cachetools.cached(_numbers, key=decided_by, lock=_turn)
def count_of(tube: Tube, population: str | None) -> int:
    count = tube.count(population)
    if count.events is None:
        raise FlowvizError(count.reason)
    return count.events


def _read_channel(tube: Tube, measure: Measure, events: _Events) -> Reading:
    channel = channel_of(tube, measure.channel)  # type: ignore[arg-type]
    percentile = measure.percentile if measure.statistic == "percentile" else None
    found = _summarise(tube, measure.population, channel.index, percentile, events)
    value, note = found.get(measure.statistic), ""
    if value is None:
        note = "There are too few values for this statistic." if found else NO_EVENTS
    left_out = found.get("not_positive") if measure.statistic == "geometric_mean" else None
    return Reading(value, not_positive=left_out, channel=title_of(channel), note=note)


def _summary_key(
    tube: Tube, population: str | None, channel: int, percentile: float | None, _: _Events
) -> Hashable:
    return decided_by(tube, population), tube.compensation, channel, percentile


@cachetools.cached(_numbers, key=_summary_key, lock=_turn)
def _summarise(
    tube: Tube, population: str | None, channel: int, percentile: float | None, events: _Events
) -> dict[str, float | None]:
    """One percentile or, with None, all the other statistics: reading the events is most of their cost."""
    values = events.finite_values(population, channel)
    if not len(values):
        return {}
    if percentile is not None:
        return {"percentile": float(quantiles(values, percentile / 100))}
    means = {"mean": float(values.mean()), "geometric_mean": statistics.geometric_mean(values)}
    summary, not_positive = statistics.summarise(values), np.count_nonzero(values <= 0) / len(values)
    return means | {
        "median": summary.median,
        "robust_cv": summary.robust_cv,
        "not_positive": 100 * not_positive,
    }
