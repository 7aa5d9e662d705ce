"""Which channels a search for modes uses unless told otherwise: each stained detector, once."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from flowviz.analysis.axes import spread_rows
from flowviz.analysis.cache import cached
from flowviz.analysis.channel_choice import varying_channels
from flowviz.analysis.phenotypes import LOOK, level_of
from flowviz.cytometry.channel import Channel
from flowviz.cytometry.compensation import name_before_compensation
from flowviz.cytometry.markers import detector_of, is_marked_unused, marker_in, short_name
from flowviz.cytometry.roles import Role, is_pulse_height, is_stain, role_of, title_of
from flowviz.cytometry.sample import Sample
from flowviz.errors import FlowvizError


@cached
def stained_channels(sample: Sample) -> tuple[Channel, ...]:
    """In the order CD3, CD4, CD19, others. With no stain at all, the scatter channels."""
    look = sample.columns(sample.channels, False, spread_rows(sample.n_events, LOOK))
    look[~np.isfinite(look)] = np.nan
    filled = np.count_nonzero(np.isnan(look), axis=0) <= len(look) / 2
    usable = [c for c in varying_channels(sample, look) if filled[c.index] and not is_marked_unused(c)]
    stains = _one_per_detector(sample, [channel for channel in usable if is_stain(channel)])
    if 2 * sum(bool(marker_in(channel)) for channel in stains) >= max(len(stains), 4):
        # Whoever named most markers left the spare detectors unnamed, unless cells shine in them.
        stains = [c for c in stains if marker_in(c) or level_of(sample, c, "file").has_positive_peak]
    scatter = [channel for channel in usable if role_of(channel) is not Role.OTHER]
    return tuple(in_reading_order(stains or _one_per_detector(sample, scatter)))


def in_reading_order(channels: Sequence[Channel]) -> list[Channel]:
    def place(channel: Channel) -> tuple[bool, float, str, int]:
        numbered = re.match(r"CD(\d{1,3})([a-z]*)", short_name(channel), re.IGNORECASE)
        number, letters = (int(numbered[1]), numbered[2]) if numbered else (np.inf, "")
        return not is_stain(channel), number, letters, channel.index

    return sorted(channels, key=place)


def channel_named(sample: Sample, word: str) -> Channel:
    """By a name or label in full, by the marker alone as in the phenotypes, or by position."""
    try:
        return sample.channel(word)
    except FlowvizError:
        marked = [channel for channel in sample.channels if short_name(channel).casefold() == word.casefold()]
        if len(marked := _one_per_detector(sample, marked)) == 1:
            return marked[0]
        if word.isdecimal():
            return sample.channel(int(word))
        raise


def marker_names(channels: Sequence[Channel]) -> tuple[str, ...]:
    """The shortest names that tell these channels apart."""
    names = [short_name(channel) for channel in channels]
    for longer in (title_of, lambda channel: f"{title_of(channel)} ({channel.index + 1})"):
        times = Counter(names)
        names = [longer(c) if times[name] > 1 else name for c, name in zip(channels, names, strict=True)]
    return tuple(names)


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
