"""Counts, shares, medians and spreads of gated populations, always from all their events."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

from flowviz.cytometry.channel import Channel
from flowviz.cytometry.gates import GateSet
from flowviz.cytometry.gates.dimensions import CHUNK
from flowviz.cytometry.matrix_choice import Compensation, compensate
from flowviz.cytometry.quantiles import quantiles
from flowviz.cytometry.sample import Sample
from flowviz.progress import tracked

ALL_EVENTS = "All events"
QUANTILES = np.array([0.1587, 0.5, 0.8413])  # a normal's median, and one standard deviation either side
TAIL = 0.025  # on each side of a 95 % interval
VALUES_AT_ONCE = 20_000_000


@dataclass(frozen=True)
class Summary:
    """One channel's finite values in one population. What is undefined is None."""

    n_values: int
    median: float | None
    robust_cv: float | None  # percent: 100 · (P84.13 − P15.87) / 2 / |median|


@dataclass(frozen=True)
class PopulationStatistics:
    id: str | None  # None for all events
    name: str
    count: int
    percent_of_parent: float | None  # None where the parent is empty, or there is none
    percent_of_total: float | None
    summaries: tuple[Summary, ...]  # one for each of the table's channels


@dataclass(frozen=True)
class Statistics:
    channels: tuple[Channel, ...]
    rows: tuple[PopulationStatistics, ...]  # all events, then the populations in tree order


def summarise(values: ArrayLike) -> Summary:
    """The summary of `values`, which are reordered if they are an array of doubles."""
    kept = finite(np.asarray(values, np.float64))
    if not len(kept):
        return Summary(0, None, None)
    low, median, high = quantiles(kept, QUANTILES).tolist()
    spread = _percent((high - low) / 2, abs(median)) if len(kept) > 1 else None
    return Summary(len(kept), median, spread)


def finite(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """The same array, if all of its values are."""
    is_finite = np.isfinite(values)
    return values if is_finite.all() else values[is_finite]


def geometric_mean(values: NDArray[np.float64]) -> float | None:
    """Of those `values` that are above zero, since the others have no logarithm. None if there are none."""
    total, count = 0.0, 0
    for piece in np.array_split(values, len(values) // CHUNK + 1):
        positive = piece.compress(piece > 0)
        total, count = total + np.log(positive).sum(), count + len(positive)
    return float(np.exp(total / count)) if count else None


def count_interval(count: int) -> tuple[float, float]:
    """The exact Poisson 95 % interval of a `count` of events (Garwood, 1936)."""
    return float(scipy.special.gammaincinv(count, TAIL)) if count else 0.0, float(
        scipy.special.gammaincinv(count + 1, 1 - TAIL)
    )


def percent_interval(part: int, whole: int) -> tuple[float, float]:
    """Clopper and Pearson's (1934) exact 95 % interval of `part` events in `whole`, in percent."""
    low = scipy.special.betaincinv(part, whole - part + 1, TAIL) if part else 0
    high = scipy.special.betaincinv(part + 1, whole - part, 1 - TAIL) if part < whole else 1
    return 100 * float(low), 100 * float(high)


def population_statistics(
    sample: Sample,
    gates: GateSet,
    channels: Sequence[int | str | Channel] | None = None,
    compensation: Compensation = "file",
    masks: Mapping[str, NDArray[np.bool_]] | None = None,
) -> Statistics:
    """The statistics table. Medians are of untransformed values.

    Args:
        sample: The sample as read from its file.
        gates: The populations, each of which gets a row.
        channels: Those to summarise: all by default, or `()` for the counts alone.
        compensation: That of the summaries. Each gate has its own.
        masks: `gates.masks(sample)`, where it is already known.
    """
    masks = gates.packed_masks(sample) if masks is None else masks
    source = compensate(sample, compensation)
    chosen = source.channels if channels is None else tuple(map(source.channel, channels))
    keys = [population.id for population in gates.populations]
    summaries = _summaries(source, chosen, keys, masks)
    total = sample.n_events
    counts: dict[str | None, int] = {key: int(np.count_nonzero(masks[key])) for key in keys}
    counts[None] = total
    rows = [PopulationStatistics(None, ALL_EVENTS, total, None, _percent(total, total), summaries[0])]
    for population, summary in zip(gates.populations, summaries[1:], strict=True):
        count = counts[population.id]
        shares = _percent(count, counts[population.parent]), _percent(count, total)
        rows.append(PopulationStatistics(population.id, population.name, count, *shares, summary))
    return Statistics(chosen, tuple(rows))


def _summaries(
    sample: Sample, channels: Sequence[Channel], keys: Sequence[str], masks: Mapping[str, NDArray[np.bool_]]
) -> list[tuple[Summary, ...]]:
    """For all events, then for each of the populations with these `keys`."""
    table: list[tuple[Summary, ...]] = [()] * (len(keys) + 1)
    step = max(VALUES_AT_ONCE // max(sample.n_events, 1), 1)
    for start in tracked(range(0, len(channels), step)):
        columns = sample.columns(channels[start : start + step]).T
        for row, key in enumerate(keys, start=1):
            events = np.flatnonzero(masks[key])
            table[row] += tuple(summarise(column.take(events)) for column in columns)
        table[0] += tuple(map(summarise, columns))  # last, since it reorders them
        del columns  # before the next are read
    return table


def _percent(part: float, whole: float) -> float | None:
    return 100 * part / whole if whole else None
