"""A sample's modes: the search on compensated and scaled channels, and what is said of each mode."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from flowviz.analysis.axes import Axis, read_for, resolve_axis
from flowviz.analysis.cache import cached
from flowviz.analysis.channel_choice import with_dyes
from flowviz.analysis.contrasts import with_contrasts
from flowviz.analysis.gating import Mask, selected
from flowviz.analysis.log_display import joined_at_zero, log_displays
from flowviz.analysis.mode_channels import marker_names, stained_channels
from flowviz.analysis.mode_classifier import (
    ModeClassifier,
    classifier_of,
    dimensions_along,
    origins_of,
    under,
)
from flowviz.analysis.phenotypes import UNSEPARATED, Level, Sign, level_of, phenotype
from flowviz.analysis.settings import AxisSettings, ModeChoice, ModeOptions, ModeSearch
from flowviz.cytometry.channel import Channel
from flowviz.cytometry.gates.classifier import MAX_CLOUDS, LogDisplay
from flowviz.cytometry.gates.dimensions import read_plain
from flowviz.cytometry.matrix_choice import compensate
from flowviz.cytometry.sample import Sample
from flowviz.cytometry.spread_rows import spread_rows
from flowviz.density.modes import BACKGROUND, Mode, Modes, ModeTableRow, find_modes
from flowviz.density.modes.options import Progress, checked_options, stage
from flowviz.density.modes.table import MOST_VARIABLES
from flowviz.errors import FlowvizError

CHUNK = 1 << 13
DESCRIBED_BY = 20_000  # of a mode's events, evenly spaced, give its medians and signs
FEWEST_TELLING = 10  # events in a mode, before it can show that a marker has a positive side
MOST_STEPS = 12
DOUBT = 0.02  # in log density: far more than single precision can move an event


@dataclass(frozen=True)
class FoundMode:
    count: int
    stability: float
    signs: tuple[Sign, ...]  # this and the next two: one for each marker
    medians: tuple[float, ...]  # in original units
    brightness: tuple[float, ...]  # 0 at the negative level, 1 at the brightest mode
    place: tuple[float | None, ...]  # for every channel of the sample: the peak if searched, else the median


@dataclass(frozen=True)
class Summary:
    markers: tuple[str, ...]
    modes: tuple[FoundMode, ...]  # largest first
    n_events: int  # in the population searched
    n_missing: int  # of the background: those that lack a value
    bins: ModeTableRow
    digest: str  # of which event is in which mode
    keepable: ModeClassifier | None = None  # the published rules have none

    @property
    def background(self) -> int:
        return self.n_events - sum(mode.count for mode in self.modes)

    @property
    def unseparated(self) -> list[str]:
        """The markers that get neither + nor −, because the sample does not show both sides."""
        signs = zip(self.markers, self.modes[0].signs, strict=True) if self.modes else ()
        return [marker for marker, sign in signs if sign.startswith(UNSEPARATED)]

    def phenotype(self, index: int, brief: bool = False) -> str:
        return phenotype(self.markers, self.modes[index].signs, brief)


@dataclass(frozen=True, eq=False)
class Findings:
    summary: Summary
    labels: NDArray[np.int16] = field(repr=False)  # each event's mode; −1 for the rest, gated out or not


def channels_of(sample: Sample, search: ModeSearch) -> tuple[Channel, ...]:
    """Those that a `search` reads. One that is past a limit is refused here, before it reads them."""
    checked_options(**given_options(search))
    if sample.n_events == 0:
        raise FlowvizError(f"{sample.name} holds no events, so there is nothing to search.")
    channels = _chosen_channels(with_dyes(sample, search.compensation), search)
    if len(channels) > MOST_VARIABLES:
        raise FlowvizError(
            f"A search takes up to {MOST_VARIABLES} channels, not {len(channels):,}. Choose fewer."
        )
    return channels


def _chosen_channels(sample: Sample, search: ModeSearch) -> tuple[Channel, ...]:
    if search.channels is None:
        if not (stained := stained_channels(sample)):
            raise FlowvizError(f"No stain of {sample.name} varies from event to event. Choose the channels.")
        return stained
    if not search.channels:
        raise FlowvizError("No channel is chosen. Choose at least one.")
    return tuple(dict.fromkeys(map(sample.channel, search.channels)))


def search_modes(sample: Sample, search: ModeSearch, progress: Progress = lambda _: None) -> Findings:
    """The same sample and search always give the same findings."""
    channels = channels_of(sample, search)
    rows, axes, points = scaled_events(sample, search, channels, stage(progress, 0, 0.25))
    displays = log_displays(with_dyes(sample, search.compensation), axes, points)
    searched = joined_at_zero(points, displays)
    found = find_modes(searched, **given_options(search), progress=stage(progress, 0.25, 0.8))
    labels = np.full(sample.n_events, BACKGROUND, np.int16)
    labels[rows] = found.labels
    digest = _digest(labels)  # before any is settled, since saved analyses know a search by it
    if keepable := _keepable(with_dyes(sample, search.compensation), axes, found, displays):
        for start in range(0, len(rows), CHUNK):
            progress(0.8 + 0.1 * start / len(rows))
            part = slice(start, start + CHUNK)
            placed = searched[part].T + origins_of(axes)[:, None]
            labels[rows[part]] = _settled(sample, search, keepable, rows[part], placed)
    counts = np.bincount(labels[labels != BACKGROUND], minlength=len(found)).tolist()

    levels = [level_of(sample, channel, search.compensation) for channel in channels]
    columns = [[axis.channel for axis in axes].index(channel) for channel in channels]
    by_mode = np.argsort(found.labels.astype(np.int16), kind="stable")
    starts = np.searchsorted(found.labels[by_mode], np.arange(len(found) + 1))
    quartiles, places = np.empty((3, len(found), len(channels))), []
    for index, mode in enumerate(found):
        progress(0.9 + 0.1 * index / len(found))
        members = by_mode[starts[index] : starts[index + 1] : -(-mode.count // DESCRIBED_BY)]
        quartiles[:, index] = np.quantile(points[members].T[columns], [0.25, 0.5, 0.75], axis=1)
        places.append(
            _place(
                compensate(sample, search.compensation),
                rows[members],
                mode,
                axes if searched is points else [],
            )
        )
    words = described(levels, quartiles, [mode.count for mode in found])
    summary = Summary(
        markers=marker_names(channels),
        modes=tuple(
            FoundMode(count, mode.stability, *own, place)
            for count, mode, own, place in zip(counts, found, words, places, strict=True)
        ),
        n_events=len(rows),
        n_missing=int(np.count_nonzero(np.isnan(points).any(axis=1))),
        bins=ModeTableRow(len(channels), len(found), found.total_bins, found.occupied_bins),
        digest=digest,
        keepable=keepable,
    )
    return Findings(summary, labels)


def described(
    levels: Sequence[Level], quartiles: NDArray[np.float64], counts: Sequence[int]
) -> list[tuple[tuple[Sign, ...], tuple[float, ...], tuple[float, ...]]]:
    """Each mode's signs, medians and brightness, from its `quartiles` as [3, mode, marker] and its events."""
    lower, medians, _ = quartiles
    telling = np.array(counts) >= FEWEST_TELLING
    levels = [level.beside(along[telling]) for level, along in zip(levels, lower.T, strict=True)]
    values = np.transpose([lv.axis.scale.inverse(m) for lv, m in zip(levels, medians.T, strict=True)])
    bare = [list(map(Level.sign, levels, *own)) for own in zip(lower, medians, strict=True)]
    signs = with_contrasts(bare, quartiles, values)
    brightness = _brightness(medians, levels).tolist()
    return list(zip(signs, map(tuple, values.tolist()), map(tuple, brightness), strict=True))


def _keepable(
    sample: Sample, axes: list[Axis], found: Modes, displays: tuple[LogDisplay, ...]
) -> ModeClassifier | None:
    if not 0 < len(fits := [mode.fit for mode in found if mode.fit]) <= MAX_CLOUDS:
        return None
    classifier = classifier_of(fits, displays, origins_of(axes))
    return ModeClassifier(dimensions_along(sample, axes), classifier, tuple((n,) for n in range(len(fits))))


def _settled(
    sample: Sample,
    search: ModeSearch,
    keepable: ModeClassifier,
    rows: NDArray[np.intp],
    points: NDArray[np.float64],
) -> NDArray[np.int16]:
    """The labels that a kept population gives these rows. Only those on a border are read again."""
    labels, margins = keepable.classifier.judge(points)
    if (doubtful := margins < DOUBT).any():
        dimensions = under(keepable.dimensions, search.compensation)
        plain = read_plain(sample, dimensions, rows[doubtful])
        labels[doubtful] = keepable.classifier.labels(dimensions, plain.__getitem__)
    return labels


@cached
def findings(sample: Sample, search: ModeSearch) -> Findings:
    return search_modes(sample, search)


def as_channels_are_added(
    sample: Sample, search: ModeSearch, progress: Progress = lambda _: None
) -> list[ModeTableRow]:
    """Searches of the first channel, the first two and so on, short of all. Long panels go in strides."""
    channels = channels_of(sample, search)
    _, axes, points = scaled_events(sample, search, channels, stage(progress, 0, 0.1))
    points = joined_at_zero(points, log_displays(with_dyes(sample, search.compensation), axes, points))
    steps: Sequence[int] = range(1, len(channels))
    if len(channels) > MOST_STEPS:
        stride = -(-len(channels) // (MOST_STEPS - 3))
        steps = [1, 2, *range(3, len(channels), stride)]
    table, done = [], np.cumsum([0, *steps]) / max(sum(steps), 1) * 0.9 + 0.1
    for step, start, end in zip(steps, done, done[1:], strict=False):
        columns = [column for column, axis in enumerate(axes) if axis.channel in channels[:step]]
        found = find_modes(points[:, columns], **given_options(search), progress=stage(progress, start, end))
        table.append(ModeTableRow(step, len(found), found.total_bins, found.occupied_bins))
    return table


def scaled_events(
    sample: Sample, search: ModeSearch, channels: Sequence[Channel], progress: Progress
) -> tuple[NDArray[np.intp], list[Axis], NDArray[np.float32]]:
    """The population's rows, and where a map would put them, from one pass over the file.

    The columns are in the file's order, so that the order of choosing them cannot change the modes.
    """
    mask = selected(sample, search.within)
    rows = np.arange(sample.n_events) if mask is None else np.flatnonzero(mask)
    if len(rows) == 0:
        raise FlowvizError("This population holds no events. Choose another, or move its gate.")
    indices = sorted(channel.index for channel in channels)
    axes = [resolve_axis(sample, AxisSettings(channel=index), search.compensation) for index in indices]
    source, placers = compensate(sample, search.compensation), [axis.placer() for axis in axes]
    points = np.empty((len(rows), len(axes)), np.float32)
    for start in range(0, len(rows), CHUNK):
        progress(start / len(rows))
        part = slice(start, start + CHUNK)
        values = read_for(axes, source, part if mask is None else rows[part])
        points[part] = np.transpose([place(column) for place, column in zip(placers, values, strict=True)])
    if (missing := np.isnan(points)).any(axis=1).all():
        emptiest = axes[int(missing.sum(axis=0).argmax())].title
        raise FlowvizError(f"No event has a value in every channel chosen. Leave out {emptiest}.")
    return rows, axes, points


def choose(sample: Sample, search: ModeSearch, summary: Summary, index: int, within: str = "") -> ModeChoice:
    name = f"Mode {index + 1} · {summary.phenotype(index, brief=True)}"
    return ModeChoice(
        search=search,
        index=index,
        name=f"{within} / {name}" if within else name,
        source=fingerprint(sample),
        digest=summary.digest,
    )


def events_of(sample: Sample, choice: ModeChoice) -> Mask:
    """Mode numbers mean nothing outside one search of one sample, so anywhere else this refuses."""
    if choice.source != fingerprint(sample):
        raise FlowvizError(
            f"“{choice.name}” was found in another sample than {sample.name}, whose modes have their own "
            "numbers. Choose one of them on the Modes page, or show all cells."
        )
    found = findings(sample, choice.search)
    if found.summary.digest != choice.digest or choice.index >= len(found.summary.modes):
        raise FlowvizError(
            f"The search that found “{choice.name}” now gives other modes. Choose again on the Modes page."
        )
    return np.asarray(found.labels == choice.index)


@cached
def fingerprint(sample: Sample) -> str:
    """Knows the same events under any file name, and reveals none of them."""
    return _digest(
        np.append(sample.columns(sample.channels, False, spread_rows(sample.n_events, 400)), sample.n_events)
    )


def _digest(array: NDArray[Any]) -> str:
    return hashlib.sha256(array.tobytes()).hexdigest()[:16]


def given_options(search: ModeOptions) -> dict[str, Any]:
    return search.model_dump(include={"rule", "bins", "threshold", "top"}, exclude_none=True)


def _place(source: Sample, rows: NDArray[np.intp], mode: Mode, axes: list[Axis]) -> tuple[float | None, ...]:
    """The peak along `axes`, where the search saw those as they are drawn, and else the median."""
    columns = source.columns(source.channels, rows=rows[:: -(-len(rows) // 2000)]).T
    finite = (column[np.isfinite(column)] for column in columns)
    place = [float(np.median(column)) if len(column) else None for column in finite]
    for axis, position in zip(axes, mode.location, strict=False):
        place[axis.channel.index] = float(axis.scale.inverse(position))
    return tuple(place)


def _brightness(medians: NDArray[np.float64], levels: list[Level]) -> NDArray[np.float64]:
    """The scale reaches well past the cut, so that a marker which no mode carries stays pale."""
    ends = [(lv.axis.bounds[0], lv.negative) if lv.graded else (lv.negative, lv.cut) for lv in levels]
    negative, cut = np.array(ends).T
    reach = np.maximum(
        (medians - negative).max(axis=0, initial=1e-12), 1.8 * np.nan_to_num(cut - negative, posinf=0)
    )
    return np.asarray(np.clip((medians - negative) / reach, 0, 1))
