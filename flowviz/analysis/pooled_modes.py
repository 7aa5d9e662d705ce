"""The modes of many tubes, searched together so that a mode means the same in each."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from flowviz.analysis.axes import Axis
from flowviz.analysis.channel_choice import with_dyes
from flowviz.analysis.log_display import joined_at_zero, log_displays
from flowviz.analysis.mode_channels import marker_names
from flowviz.analysis.mode_classifier import ModeClassifier, classifier_of, dimensions_along, under
from flowviz.analysis.modes import FoundMode, Summary, described, given_options
from flowviz.analysis.phenotypes import LOOK, level_of
from flowviz.analysis.settings import ModeOptions, Selection
from flowviz.cytometry.gates import Dimension
from flowviz.cytometry.gates.classifier import Classifier, LogDisplay, coordinates
from flowviz.cytometry.gates.dimensions import CHUNK, read_plain
from flowviz.cytometry.matrix_choice import Compensation, compensate
from flowviz.cytometry.sample import ArrayEvents, Sample
from flowviz.cytometry.scales import Floats
from flowviz.density.modes import ModeTableRow
from flowviz.density.modes.default import most_searched
from flowviz.density.modes.options import Options, Progress, checked_options, stage
from flowviz.density.modes.pooled import pooled_fits
from flowviz.density.modes.shifts import ShiftedCopies
from flowviz.errors import FlowvizError

POOLED = 60_000  # events of all tubes, in which the common populations are found
LOOKED_AT = 50_000  # events of each tube, in which shifts are looked for
DESCRIBED_BY = 4_000  # events of a mode, drawn evenly from all of them
SMALL_SHIFT = 0.1  # of an axis

Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Source:
    """One tube's part in the search."""

    sample: Sample
    compensation: Compensation
    within: Selection

    def rows(self) -> Rows:
        """The population's. No mask is cached, since hundreds of tubes would fill the cache."""
        if (key := self.within.population) is None:
            return np.arange(self.sample.n_events)
        return np.flatnonzero(self.within.gates.leading_to(key).masks(self.sample)[key])

    def values(self, dimensions: Sequence[Dimension], rows: Rows) -> Floats:
        """Compensated and in original units, as [channel, event]."""
        own = under(dimensions, self.compensation)
        plain = read_plain(self.sample, own, rows)
        return np.array([plain[dimension.plain] for dimension in own])


@dataclass(frozen=True)
class Pooled:
    summary: Summary  # of all tubes' events. It has no stabilities, places or bins.
    counts: tuple[tuple[int, ...], ...]  # for each tube: each mode's events, and then the background's


def search_together(
    sources: Sequence[Callable[[], Source]],
    sample: Sample,
    compensation: Compensation,
    axes: Sequence[Axis],
    options: ModeOptions,
    progress: Progress,
) -> Pooled:
    """Reads the tubes three times, one at a time. The same tubes always give the same modes.

    Args:
        sources: Each opens one tube.
        sample: A tube with events, which says what kind of file they all are.
        compensation: That tube's.
        axes: The channels, as that tube has them, on the scales that all share.
        options: Their channels are ignored.
        progress: Called often with the fraction done. It may raise to cancel.
    """
    checked, named = pooled_options(options), with_dyes(sample, compensation)
    # An axis may end short of a bright population that only some tubes have.
    wider = [replace(axis, bounds=(axis.bounds[0], 2 * axis.bounds[1] - axis.bounds[0])) for axis in axes]
    dimensions, rng = dimensions_along(named, wider), np.random.default_rng(0)

    def tubes(start: float, end: float) -> Iterator[Source]:
        for done, source in enumerate(sources):
            progress(start + (end - start) * done / len(sources))
            yield source()

    pool, ungated = [], []
    for tube in tubes(0, 0.1):
        pool.append(tube.values(dimensions, _some(tube.rows(), POOLED // len(sources) + 1, rng)))
        everything = np.arange(tube.sample.n_events)
        ungated.append(tube.values(dimensions, _some(everything, LOOK // len(sources) + 1, rng)))
    if not (points := coordinates(dimensions, np.hstack(pool))).size:
        raise FlowvizError("This population holds no events in any tube. Choose another, or move its gate.")
    displays = log_displays(named, axes, points.T)
    looks = (_look(tube, dimensions, displays, rng) for tube in tubes(0.25, 0.6))
    joined = joined_at_zero(points.T, displays).T
    fits = pooled_fits(joined, looks, checked, stage(progress, 0.1, 0.25), stage(progress, 0.6, 0.7))

    ends = joined_at_zero(np.transpose([axis.bounds for axis in axes]), displays)
    copies = ShiftedCopies(fits, SMALL_SHIFT * (ends[1] - ends[0]))
    census = _Census(dimensions, classifier_of(fits, displays))
    for tube in tubes(0.7, 0.98):
        copies.see(*census.count(tube, rng))
    by_cloud = np.array(census.counts)
    groups = [group for group in copies.groups() if by_cloud[:, group].any()]
    groups.sort(key=lambda group: -by_cloud[:, group].sum())
    counts = np.transpose([*(by_cloud[:, group].sum(axis=1) for group in groups), by_cloud[:, -1]])

    totals = counts.sum(axis=0)[:-1].tolist()
    members = [census.members(group) for group in groups]
    words = _in_words(compensate(sample, compensation), axes, np.hstack(ungated), members, totals)
    keepable = ModeClassifier(dimensions, census.classifier, tuple(groups))
    summary = Summary(
        markers=marker_names([axis.channel for axis in axes]),
        modes=tuple(FoundMode(total, 1.0, *own, ()) for total, own in zip(totals, words, strict=True)),
        n_events=int(counts.sum()),
        n_missing=census.missing,
        bins=ModeTableRow(len(axes), len(groups), 1, 1),
        digest=hashlib.sha256(repr(keepable).encode()).hexdigest()[:16],
        keepable=keepable,
    )
    return Pooled(summary, tuple(map(tuple, counts.tolist())))


def pooled_options(options: ModeOptions) -> Options:
    if options.rule != "dip":
        raise FlowvizError(
            "Only the default rule can search tubes together. Choose it under “Channels and rule…”."
        )
    return checked_options(**given_options(options))


def _some(rows: Rows, most: int, rng: np.random.Generator) -> Rows:
    return rows if len(rows) <= most else np.sort(rng.choice(rows, most, replace=False))


def _look(
    tube: Source, dimensions: Sequence[Dimension], displays: Sequence[LogDisplay], rng: np.random.Generator
) -> Floats:
    """As many events as a search of this tube alone would read."""
    rows = _some(rows := tube.rows(), most_searched(len(rows)), rng)
    return coordinates(dimensions, tube.values(dimensions, rows), displays)


class _Census:
    """Classifies every event as a kept population does, and holds on to a fair sample of each cloud."""

    def __init__(self, dimensions: Sequence[Dimension], classifier: Classifier) -> None:
        self.dimensions, self.classifier = dimensions, classifier
        self.counts: list[Rows] = []  # for each tube: each cloud's events, and then the background's
        self.missing = 0
        # Each event draws a lot, which is the first row here, and a cloud holds on to the lowest.
        self._drawn = [np.empty((1 + len(dimensions), 0))] * len(classifier.clouds)

    def count(self, tube: Source, rng: np.random.Generator) -> tuple[Floats, NDArray[np.int16]]:
        """Returns at most about `LOOKED_AT` of the tube's points, with their labels."""
        rows, counts = tube.rows(), np.zeros(len(self._drawn) + 1, np.intp)
        seen, step = [], len(rows) // LOOKED_AT + 1
        for start in range(0, max(len(rows), 1), CHUNK):
            values = tube.values(self.dimensions, rows[start : start + CHUNK])
            points = coordinates(self.dimensions, values, self.classifier.displays)
            labels, _ = self.classifier.judge(points)
            counts += np.bincount(labels % len(counts), minlength=len(counts))
            self.missing += int(np.isnan(points).any(axis=0).sum())
            self._draw(np.vstack([rng.random(len(labels)), values]), labels)
            seen.append((points[:, ::step].copy(), labels[::step]))
        self.counts.append(counts)
        return np.hstack([points for points, _ in seen]), np.hstack([labels for _, labels in seen])

    def members(self, clouds: Sequence[int]) -> Floats:
        """A fair sample of the values of these clouds' events, as [channel, event]."""
        return _lowest(np.hstack([self._drawn[cloud] for cloud in clouds]))[1:]

    def _draw(self, events: Floats, labels: NDArray[np.int16]) -> None:
        for cloud, drawn in enumerate(self._drawn):
            self._drawn[cloud] = _lowest(np.hstack([drawn, events[:, labels == cloud]]))


def _lowest(events: Floats) -> Floats:
    if events.shape[1] <= DESCRIBED_BY:
        return events
    return events[:, np.argpartition(events[0], DESCRIBED_BY)[:DESCRIBED_BY]]


def _in_words(
    source: Sample, axes: Sequence[Axis], ungated: Floats, members: Sequence[Floats], counts: Sequence[int]
) -> list[tuple[tuple[str, ...], tuple[float, ...], tuple[float, ...]]]:
    """The modes' signs, medians and brightness, with + and − judged on `ungated` events of all tubes."""
    # The channels that were not searched only tell what kind of file this is, so one tube's will do.
    table = source.columns(source.channels, rows=np.arange(ungated.shape[1]) % source.n_events)
    table[:, [axis.channel.index for axis in axes]] = ungated.T
    mixed = replace(source, events=ArrayEvents(table), spillover=None, file_matrix=None)
    levels = [level_of(mixed, axis.channel, "none") for axis in axes]
    quartiles = np.empty((3, len(members), len(axes)))
    for index, values in enumerate(members):
        for column, (level, own) in enumerate(zip(levels, values, strict=True)):
            positions = level.axis.scale.forward(np.quantile(own, [0.25, 0.5, 0.75]))
            quartiles[:, index, column] = positions.clip(*level.axis.bounds)
    return described(levels, quartiles, counts)
