"""Judges a run: where the flow rate or the signals were not steady, as in a clog or a bubble."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from flowviz.cytometry.channel import Channel
from flowviz.cytometry.channel_kinds import kind_of
from flowviz.cytometry.roles import title_of
from flowviz.cytometry.runs.clock import Clock, read_clock
from flowviz.cytometry.runs.scan import Departure, rate_departures, signal_departures
from flowviz.cytometry.sample import Sample
from flowviz.cytometry.scales import Floats

FEWEST_EVENTS, FEWEST_TIMES = 300, 20
MOST_BINS, EVENTS_PER_BIN = 2000, 4
LOOK = 60_000  # events, spread evenly over the run, whose signals are read
STRAYS = 0.01  # of the events; so few before the flow has started, or after it has ended, are no fault
SLOW_START = 0.05  # of the events; nor are so many while the flow picks up, if their signals are as usual
PULSES = 10  # so many stretches point to the pump


@dataclass(frozen=True)
class Stretch:
    """A part of a run that was not steady. Its times are in the run's `unit`."""

    start: float
    end: float
    events: int
    rate: float | None  # as a multiple of the rate around it; None if the rate held
    channels: tuple[str, ...]  # those whose signal shifted, the largest shift first
    opens_run: bool = False

    @property
    def kind(self) -> Literal["unsteady start", "clog", "burst", "signal shift"]:
        if self.opens_run:
            return "unsteady start"
        return "signal shift" if self.rate is None else "clog" if self.rate < 1 else "burst"

    @property
    def evidence(self) -> str:
        """Such as "the rate fell to 40 % and FSC-A shifted"."""
        found = []
        if self.rate is not None:
            found.append(f"the rate {'fell' if self.rate < 1 else 'rose'} to {100 * self.rate:,.0f} %")
        if self.channels:
            others = len(self.channels) - 1
            more = f" and {others} more channel{'s' * (others > 1)}" * bool(others)
            found.append(f"{self.channels[0]}{more} shifted")
        return ", and ".join(found)


@dataclass(frozen=True)
class Run:
    """What `check_run` found. It holds no events."""

    n_events: int
    stretches: tuple[Stretch, ...] = ()
    unit: Literal["s", "ticks"] = "s"  # ticks, where the file does not say how long one is
    not_judged: str = ""  # why, if the run could not be judged

    @property
    def flagged_events(self) -> int:
        return sum(stretch.events for stretch in self.stretches)

    def span(self, stretch: Stretch) -> str:
        """Such as "41.0 to 42.5 s", with enough decimals to tell the ends of `stretch` apart."""
        decimals = int(np.clip(np.ceil(1 - np.log10(stretch.end - stretch.start)), 0, 6))
        return f"{stretch.start:,.{decimals}f} to {stretch.end:,.{decimals}f} {self.unit}"

    @property
    def note(self) -> str:
        """A sentence on the unsteady stretches, or nothing if there are none."""
        if not self.stretches:
            return ""
        worst, count = max(self.stretches, key=lambda stretch: stretch.events), len(self.stretches)
        share = np.format_float_positional(100 * self.flagged_events / self.n_events, 2, False, False, "-")
        what = "Unsteady start" if worst.opens_run else "Possible clog or bubble"
        if count > 1:
            cause = "a pulsing pump" if count >= PULSES else "clogs or bubbles"
            what = f"{count} unsteady stretches, as from {cause}. The largest is"
        return f"{what} from {self.span(worst)}: {worst.evidence}. {share} % of the events are flagged."


def check_run(sample: Sample) -> Run:
    """Find the clogs, bursts and shifts of signal in a run. Nothing is removed.

    Args:
        sample: Its values are read as stored, so the answer does not depend on compensation.
    """
    clock = read_clock(sample)
    if clock is None:
        return Run(sample.n_events, not_judged="The file does not record when its events passed.")
    unit: Literal["s", "ticks"] = "s" if clock.step else "ticks"
    if len(clock.rows) < FEWEST_EVENTS:
        return Run(sample.n_events, (), unit, f"It takes {FEWEST_EVENTS} events to judge a run.")
    if np.count_nonzero(np.diff(clock.ticks)) < FEWEST_TIMES:
        return Run(sample.n_events, (), unit, "The clock ticks too seldom to judge the run.")
    times = clock.times
    edges = time_bins(times, MOST_BINS, EVENTS_PER_BIN)
    firsts = np.searchsorted(times, edges)
    counts = np.diff(firsts).astype(float)
    found = [(each, "") for each in rate_departures(counts)]
    found += _signal_departures(sample, clock, firsts)
    stretches = []
    for start, stop, parts in _merged(found):
        rates = [each for each, channel in parts if not channel]
        rate = max(rates, key=lambda each: each.stop - each.start).size if rates else None
        shifted = sorted((part for part in parts if part[1]), key=lambda part: -abs(part[0].size))
        # The events outside the bins go with the stretch beside them.
        low = edges[start] if start else times[0]
        high = edges[stop] if stop < len(counts) else times[-1] + (edges[1] - edges[0]) / 2
        events = int(np.diff(np.searchsorted(times, [low, high]))[0])
        is_start_up = start == 0 and not shifted and (rate or 0) < 1 and events <= SLOW_START * len(times)
        if not is_start_up:
            channels = tuple(dict.fromkeys(channel for _, channel in shifted))
            stretches.append(Stretch(float(low), float(high), events, rate, channels, start == 0))
    return Run(sample.n_events, tuple(stretches), unit)


def flagged_in(sample: Sample, run: Run) -> NDArray[np.bool_]:
    """For each event of `sample`, whether it lies in an unsteady stretch of its `run`."""
    flagged = np.zeros(sample.n_events, bool)
    if run.stretches and (clock := read_clock(sample)):
        ends = [end for stretch in run.stretches for end in (stretch.start, stretch.end)]
        flagged[clock.rows] = np.searchsorted(ends, clock.times, side="right") % 2 == 1
    return flagged


def measured_channels(sample: Sample) -> list[Channel]:
    """The recorded scatter and stains of `sample`."""
    return [channel for channel in sample.recorded_channels if kind_of(sample, channel).kind.is_measurement]


def time_bins(times: Floats, most: int, events_per_bin: int) -> Floats:
    """The edges of equal bins over ascending `times`, each a whole number of the clock's ticks.

    They leave out the first and the last tick, which the run fills only in part, and any strays that a long
    gap parts from the run.
    """
    gaps, few = np.diff(times), int(STRAYS * len(times))
    steps = gaps[gaps > 0]
    least = max(float(steps.min()), 1e-9 * float(times[-1] - times[0]))
    tick = float(steps[steps < 1.5 * least].mean()) if steps.min() == least else least
    long = np.flatnonzero(gaps > max(30 * (times[-1 - few] - times[few]) / len(times), 3 * np.median(steps)))
    first = times[max(long[long < few] + 1, default=0)]
    last = times[min(long[long >= len(gaps) - few], default=-1)]
    ticks = max(round((last - first) / tick) - 1, 1)
    width = -(-ticks // min(most, max(len(times) // events_per_bin, 1)))
    return np.asarray(first + tick * (0.5 + width * np.arange(ticks // width + 1)))


def _signal_departures(
    sample: Sample, clock: Clock, firsts: NDArray[np.intp]
) -> Iterator[tuple[Departure, str]]:
    """Each event scores by the quartile that it is in, so that neither scale nor outliers matter."""
    looked = np.arange(firsts[0], firsts[-1], max(1, -(-(firsts[-1] - firsts[0]) // LOOK)))
    ends, channels = np.searchsorted(looked, firsts), measured_channels(sample)
    counts = np.diff(ends).astype(float)
    columns = sample.columns(channels, compensated=False, rows=clock.rows[looked]).T if channels else ()
    for channel, values in zip(channels, columns, strict=True):
        if not len(known := values[np.isfinite(values)]):
            continue
        quartiles = np.quantile(known[:: 1 + len(known) // 4000], [0.25, 0.5, 0.75])[:, None]
        scores = (values > quartiles).sum(axis=0) - (values < quartiles).sum(axis=0)
        if (spread := scores.std()) > 0:
            # Where nearly all values are equal, the few others must not count as many deviations each.
            sums = np.diff(np.concatenate([[0], np.cumsum(scores)])[ends]) / max(spread, 2.0)
            yield from ((each, title_of(channel)) for each in signal_departures(sums, counts))


def _merged(found: list[tuple[Departure, str]]) -> list[tuple[int, int, list[tuple[Departure, str]]]]:
    """Departures that touch, as one stretch of bins."""
    merged: list[tuple[int, int, list[tuple[Departure, str]]]] = []
    for part in sorted(found, key=lambda part: part[0].start):
        start, stop, parts = part[0].start, part[0].stop, [part]
        if merged and start <= merged[-1][1]:
            start, before, earlier = merged.pop()
            stop, parts = max(stop, before), [*earlier, part]
        merged.append((start, stop, parts))
    return merged
