"""Which tubes of an experiment are searched for modes together, and what is found in each."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from flowviz.analysis.axes import Axis
from flowviz.analysis.channel_choice import key_of
from flowviz.analysis.mode_classifier import dimensions_along
from flowviz.analysis.modes import Summary, channels_of
from flowviz.analysis.pooled_modes import Source, pooled_options, search_together
from flowviz.analysis.settings import ModeOptions, ModeSearch, Selection
from flowviz.density.modes.options import Progress, stage
from flowviz.errors import FlowvizError
from flowviz.experiment.document import Document, SampleEntry
from flowviz.experiment.roster import Roster
from flowviz.experiment.tube import Tube

if TYPE_CHECKING:
    from pandas import DataFrame

TubeOf = Callable[[str], Tube]
BACKGROUND = "Background"


@dataclass(frozen=True)
class SharedModes:
    """The modes of several tubes, numbered from 1, largest first. `Experiment.find_modes` gives them."""

    summary: Summary
    parent: str | None  # the id of the population that was searched
    counts: dict[str, tuple[int, ...]]  # by sample id: each mode's events, and then the background's
    names: dict[str, str]  # the samples', by id
    left_out: dict[str, str]  # why, by sample id

    def __repr__(self) -> str:
        return f"SharedModes(modes={len(self.summary.modes)}, tubes={len(self.counts)})"

    def to_frame(self) -> "DataFrame":
        """A row for each mode: its number, phenotype, events and percent in all tubes, and its medians."""
        import pandas as pd  # late, since the page starts without it

        summary = self.summary
        rows = [
            [n + 1, summary.phenotype(n), mode.count, 100 * mode.count / summary.n_events, *mode.medians]
            for n, mode in enumerate(summary.modes)
        ]
        medians = [f"median {marker}" for marker in summary.markers]
        return pd.DataFrame(rows, columns=["mode", "phenotype", "count", "percent", *medians])

    def by_sample(self) -> "DataFrame":
        """The events of each mode, with a row for each sample and a column for each mode's number."""
        import pandas as pd

        columns = [*range(1, len(self.summary.modes) + 1), BACKGROUND]
        index = pd.Index([self.names[key] for key in self.counts], name="sample")
        return pd.DataFrame(list(self.counts.values()), index, columns)

    def shares(self, groups: Sequence[Sequence[int]]) -> dict[str, list[float]]:
        """By sample id, the percent of the population in each group of modes, given by their positions.

        A tube in which the population is empty has none.
        """
        return {
            key: [100 * sum(counts[mode] for mode in group) / sum(counts) for group in groups]
            for key, counts in self.counts.items()
            if any(counts)
        }


def panel_entries(roster: Roster, like: SampleEntry) -> list[SampleEntry]:
    """The tubes with the instrument and detectors of `like`, without the controls."""
    peers = set(roster.standing(like).peers) or {like.id}
    entries = [each for each in roster.document.samples if each.id in peers and not each.is_control]
    if not entries:
        raise FlowvizError(
            f"{like.name} and all tubes of its panel are compensation controls, which are not searched "
            "together. Choose another tube."
        )
    return entries


def chosen_entries(roster: Roster, sample: str | None, together: bool) -> list[SampleEntry]:
    """The sample with this name, or its panel's tubes. None stands for the largest panel."""
    samples = roster.document.samples
    if sample is None and not together:
        raise FlowvizError("Give the name of the sample to search alone.")
    named = [each for each in samples if each.name == sample or (sample is None and not each.is_control)]
    if not named:
        what = "tube that is not a control" if sample is None else f"sample called {sample!r:.100}"
        raise FlowvizError(f"This experiment has no {what}.")
    like = max(named, key=lambda entry: len(roster.standing(entry).peers))
    return panel_entries(roster, like) if together else [like]


def leading_tube(tube_of: TubeOf, entries: Sequence[SampleEntry]) -> Tube:
    """The one whose stains are searched by default: the first with events and the usual labels."""
    for entry in entries:
        with suppress(FlowvizError):
            if (tube := tube_of(entry.id)).sample.n_events and not tube.standing.labelled_otherwise:
                return tube
    return tube_of(entries[0].id)


def shared_modes(
    tube_of: TubeOf,
    entries: Sequence[SampleEntry],
    population: str | None,
    options: ModeOptions,
    progress: Progress = lambda _: None,
) -> SharedModes:
    """Search these samples together, each under its own compensation and gates.

    Args:
        tube_of: Opens a sample by its id.
        entries: Of one panel. Any that cannot be searched is left out, with the reason.
        population: Its id, or None for all events.
        options: The channels and the rule's options.
        progress: Called often with the fraction done. It may raise to cancel.
    """
    pooled_options(options)  # which refuses before every tube has been gated
    leader = leading_tube(tube_of, entries)
    channels = channels_of(
        leader.sample, ModeSearch(channels=options.channels, compensation=leader.compensation)
    )
    # A range is only a view, and would pile up the events beyond it.
    wanted = (leader.axis(key_of(leader.with_dyes, each)).but(low=None, high=None) for each in channels)
    axes = [leader.drawn(axis) for axis in wanted]

    def source(sample_id: str) -> Source:
        tube = tube_of(sample_id)
        return Source(tube.sample, tube.compensation, Selection(gates=tube.gates, population=population))

    left_out = {}
    for done, entry in enumerate(entries):
        progress(0.05 * done / len(entries))
        try:
            _check_tube(tube_of(entry.id), source(entry.id), leader, axes, population)
        except FlowvizError as refusal:
            left_out[entry.id] = str(refusal)
    if not (ids := [entry.id for entry in entries if entry.id not in left_out]):
        raise FlowvizError(f"No tube can be searched. {left_out[entries[0].id]}")
    sources = [partial(source, key) for key in ids]
    found = search_together(
        sources, leader.sample, leader.compensation, axes, options, stage(progress, 0.05, 1)
    )
    names = {entry.id: entry.name for entry in entries}
    return SharedModes(found.summary, population, dict(zip(ids, found.counts, strict=True)), names, left_out)


def _check_tube(
    tube: Tube, source: Source, leader: Tube, axes: Sequence[Axis], population: str | None
) -> None:
    searched = {axis.channel.name for axis in axes}
    otherwise = {name for name, _ in tube.standing.labelled_otherwise} | tube.standing.swapped
    if searched & otherwise or tube.swapped_above(population):
        raise FlowvizError(tube.standing.differences)
    source.values(dimensions_along(leader.with_dyes, axes), source.rows()[:1])


def mean_shares(
    document: Document, shares: Mapping[str, Sequence[float]], columns: Sequence[str]
) -> dict[tuple[str, ...], tuple[int, list[float]]]:
    """For each combination of these condition `columns`, its tubes and the mean of their `shares`."""
    groups: dict[tuple[str, ...], list[Sequence[float]]] = {}
    for entry in document.samples:
        if entry.id in shares:
            values = tuple(entry.conditions.get(column, "") for column in columns)
            groups.setdefault(values, []).append(shares[entry.id])
    return {values: (len(rows), np.mean(rows, axis=0).tolist()) for values, rows in groups.items()}
