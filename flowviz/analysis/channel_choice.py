"""Which two channels to show first."""

import re
from collections.abc import Sequence

import numpy as np

from flowviz.analysis.axes import resolve_axis
from flowviz.analysis.cache import cached
from flowviz.analysis.settings import AxisSettings, Plane
from flowviz.cytometry.channel import Channel
from flowviz.cytometry.channel_kinds import Kind, kind_of
from flowviz.cytometry.compensation import name_before_compensation
from flowviz.cytometry.markers import detector_of, short_name
from flowviz.cytometry.matrix_choice import Compensation, NamedMatrix, compensate
from flowviz.cytometry.roles import is_pulse_height, own_label
from flowviz.cytometry.sample import Sample
from flowviz.cytometry.spread_rows import spread_rows
from flowviz.errors import FlowvizError

CLASSIC_PAIRS = (("CD4", "CD8a?"), ("IgM", "IgD"), ("CD3e?", "CD19|B220"))
MOST_CANDIDATES = 64


def key_of(sample: Sample, channel: Channel) -> str | int:
    """How settings refer to a channel: by name, which carries over to other samples, if that is unique."""
    unique = channel.name.strip() and sum(other.name == channel.name for other in sample.channels) == 1
    return channel.name if unique else channel.index


def with_dyes(sample: Sample, compensation: Compensation) -> Sample:
    """The sample with any dyes that `compensation` unmixes as further channels, for choosing among them."""
    is_unmixing = isinstance(compensation, NamedMatrix) and compensation.dyes
    return _unmixed(sample, compensation) if is_unmixing else sample


@cached  # so that it is the same object each time, which other results are cached by
def _unmixed(sample: Sample, compensation: Compensation) -> Sample:
    try:
        return compensate(sample, compensation)
    except FlowvizError:  # a matrix that does not fit adds no dyes, and whatever applies it says why
        return sample


def default_plane(sample: Sample) -> Plane:
    x, y = (AxisSettings(channel=key_of(sample, sample.channels[i])) for i in default_pair(sample))
    return Plane(x=x, y=y)


def varying_channels(sample: Sample, look: np.ndarray) -> list[Channel]:
    """Those that are not constant in `look`, which is some events' values in every channel."""
    varies = np.fmin.reduce(look, initial=np.inf) < np.fmax.reduce(look, initial=-np.inf)
    return [channel for channel in sample.channels if varies[channel.index]]


def without_twins(sample: Sample, channels: Sequence[Channel]) -> list[Channel]:
    """`channels`, less those whose compensated or transformed copy is among them."""
    positions = {kind_of(sample, channel).made_from for channel in channels}
    names = {name_before_compensation(channel.name) for channel in channels}
    return [channel for channel in channels if channel.index not in positions and channel.name not in names]


@cached
def default_pair(sample: Sample) -> tuple[int, int]:
    """A classic marker pair if the panel has one, else scatter, else the two most spread stains."""
    look = sample.columns(sample.channels, False, spread_rows(sample.n_events, 2000))
    usable = sorted(without_twins(sample, varying_channels(sample, look)), key=is_pulse_height)
    kinds = {channel: kind_of(sample, channel).kind for channel in usable}
    stains = [channel for channel in usable if kinds[channel].is_stain]
    stains = [c for c in stains if not kind_of(sample, c).is_auxiliary] or stains
    choices = [[_marked(stains, marker) for marker in pair] for pair in CLASSIC_PAIRS]
    choices.append([[c for c in usable if kinds[c] is k] for k in (Kind.FORWARD_SCATTER, Kind.SIDE_SCATTER)])
    for x, y in choices:
        if x and y and x[0] != y[0]:
            return x[0].index, y[0].index
    labelled = [channel for channel in stains if own_label(channel)]
    measured = [channel for channel in usable if kinds[channel].is_measurement]
    pool = next((p for p in (labelled, stains, measured, usable) if len(p) >= 2), sample.channels)
    # A file may hold one detector several times: as area and height, or as a value and its logarithm.
    ranked = sorted(
        pool[:MOST_CANDIDATES], key=lambda c: (not c.stored_as_log, -_spread(sample, c, look[:, c.index]))
    )
    partner = next((c for c in ranked if detector_of(c) != detector_of(ranked[0])), ranked[:2][-1])
    first, second = sorted((ranked[0].index, partner.index))
    return first, second


def _marked(stains: Sequence[Channel], marker: str) -> list[Channel]:
    """The channels that name a marker, the plainest title first: "CD8 APC" before "CD8 B PE"."""
    word = re.compile(rf"(?<![a-z0-9])(?:{marker})(?![a-z0-9])", re.IGNORECASE)
    found = [channel for channel in stains if word.search(f"{channel.label} {channel.name}")]
    return sorted(found, key=lambda channel: (is_pulse_height(channel), len(short_name(channel))))


def _spread(sample: Sample, channel: Channel, values: np.ndarray) -> float:
    """The share of its default axis that the middle 80 % of the events cover."""
    finite = values[np.isfinite(values)]
    if len(finite) == 0:
        return 0.0
    axis = resolve_axis(sample, AxisSettings(channel=channel.index), "none")
    low, high = axis.scale.forward(np.percentile(finite, [10, 90]))
    return float(high - low) / (axis.bounds[1] - axis.bounds[0])
