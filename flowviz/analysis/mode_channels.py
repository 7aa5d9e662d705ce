"""Which channels a search for modes uses unless told otherwise: each stained detector, once."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from flowviz.analysis.cache import cached
from flowviz.analysis.channel_choice import varying_channels, without_twins
from flowviz.analysis.phenotypes import LOOK, level_of
from flowviz.cytometry.channel import Channel
from flowviz.cytometry.channel_kinds import kind_of
from flowviz.cytometry.compensation import name_before_compensation
from flowviz.cytometry.markers import (
    detector_of,
    is_marked_unused,
    marker_in,
    marker_of,
    names_detector,
    short_name,
)
from flowviz.cytometry.roles import is_pulse_height, title_of
from flowviz.cytometry.sample import Sample
from flowviz.cytometry.spread_rows import spread_rows


@cached
def stained_channels(sample: Sample) -> tuple[Channel, ...]:
    """In the order CD3, CD4, CD19, others. With no stain at all, the scatter channels."""
    look = sample.columns(sample.channels, False, spread_rows(sample.n_events, LOOK))
    look[~np.isfinite(look)] = np.nan
    filled = np.count_nonzero(np.isnan(look), axis=0) <= len(look) / 2
    usable = [c for c in varying_channels(sample, look) if filled[c.index] and not is_marked_unused(c)]
    usable = [c for c in without_twins(sample, usable) if kind_of(sample, c).kind.is_measurement]
    stains = [c for c in usable if kind_of(sample, c).kind.is_stain and not kind_of(sample, c).is_auxiliary]
    stains = _one_per_detector(sample, stains)
    unnamed = [channel for channel in stains if _is_unnamed(channel, stains)]
    if 2 * (len(stains) - len(unnamed)) >= max(len(stains), 4):
        # Whoever named most markers left the spare detectors unnamed, unless cells shine in them.
        stains = [c for c in stains if c not in unnamed or level_of(sample, c, "file").has_positive_peak]
    return tuple(in_reading_order(sample, stains or _one_per_detector(sample, usable)))


def in_reading_order(sample: Sample, channels: Sequence[Channel]) -> list[Channel]:
    def place(channel: Channel) -> tuple[bool, float, str, int]:
        numbered = re.match(r"CD(\d{1,3})([a-z]*)", short_name(channel), re.IGNORECASE)
        number, letters = (int(numbered[1]), numbered[2]) if numbered else (np.inf, "")
        return not kind_of(sample, channel).kind.is_stain, number, letters, channel.index

    return sorted(channels, key=place)


def marker_names(channels: Sequence[Channel]) -> tuple[str, ...]:
    """The shortest names that tell these channels apart."""
    names = [short_name(channel) for channel in channels]
    for longer in (title_of, lambda channel: f"{title_of(channel)} ({channel.index + 1})"):
        times = Counter(names)
        names = [longer(c) if times[name] > 1 else name for c, name in zip(channels, names, strict=True)]
    return tuple(names)


def _is_unnamed(channel: Channel, stains: Sequence[Channel]) -> bool:
    """Whether it names no marker. Where there are no labels, a heading such as "IgM" is the marker."""
    return not marker_of(channel) and (names_detector(channel) or any(map(marker_in, stains)))


def _one_per_detector(sample: Sample, channels: Sequence[Channel]) -> list[Channel]:
    in_matrix = sample.spillover.channels if sample.spillover else ()

    def drawbacks(channel: Channel) -> tuple[bool, ...]:
        return (
            name_before_compensation(channel.name) is None,
            channel.index not in in_matrix,
            not marker_in(channel),
            channel.log_floor is None and not channel.stored_as_log,
            is_pulse_height(channel),
        )

    best: dict[str, Channel] = {}
    for channel in sorted(channels, key=drawbacks):
        best.setdefault(detector_of(channel), channel)
    # Channels with the very same name are different detectors that were named carelessly.
    return [channel for channel in channels if channel.name == best[detector_of(channel)].name]
