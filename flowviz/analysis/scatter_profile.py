"""Where some events lie on scatter, beside the others: whether they look like doublets or debris."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flowviz.analysis.gating import Mask
from flowviz.cytometry.channel import Channel
from flowviz.cytometry.channel_kinds import Kind, kind_of
from flowviz.cytometry.markers import detector_of
from flowviz.cytometry.roles import is_pulse_height, names_forward_scatter
from flowviz.cytometry.sample import Sample

LOOK = 2000  # events of each group
FEWEST = 5
LONG_PULSE = 1.35  # times the usual pulse's length; two cells in a row make it 1.5 to 2

Values = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class ScatterProfile:
    """Each ratio is of medians, theirs over the others'. It is None where the file cannot tell."""

    channels: tuple[Channel, ...]  # forward scatter, and side scatter if there is one
    theirs: Values  # (events, channels)
    others: Values
    share: float  # theirs, of both groups' events
    size: float | None
    granularity: float | None
    long_pulses: tuple[float, float] | None  # the share of their events with one, and of the others'


def scatter_profile(sample: Sample, theirs: Mask, others: Mask) -> ScatterProfile | None:
    """None if the sample has no forward scatter, or `theirs` has next to no events."""
    forward, side = (
        sorted(
            (c for c in sample.channels if kind_of(sample, c).kind is kind and not _is_width(c)),
            key=is_pulse_height,
        )
        for kind in (Kind.FORWARD_SCATTER, Kind.SIDE_SCATTER)
    )
    if not forward or np.count_nonzero(theirs) < FEWEST:
        return None
    rows = [_some(theirs), _some(others)]
    channels = (forward[0], *side[:1])
    own, rest = (_finite(sample.columns(channels, False, each)) for each in rows)
    ratios: list[float | None] = [None, None]
    for i, channel in enumerate(channels):
        proportional = not kind_of(sample, channel).on_display_scale
        if proportional and min(len(own), len(rest)) >= FEWEST and (usual := np.median(rest[:, i])) > 0:
            ratios[i] = float(np.median(own[:, i]) / usual)
    long_pulses = None
    if ratios[0] is not None and (lengths := _pulse_lengths(sample, forward[0], rows)):
        # The whole tube sets the usual length, since the map may show little but doublets.
        (whole,) = _pulse_lengths(sample, forward[0], [_some(np.ones(sample.n_events, bool))])
        own_share, other_share = (float(np.mean(each > LONG_PULSE * np.median(whole))) for each in lengths)
        long_pulses = own_share, other_share
    share = float(theirs.sum() / (theirs | others).sum())
    return ScatterProfile(channels, own, rest, share, ratios[0], ratios[1], long_pulses)


def _is_width(channel: Channel) -> bool:
    return channel.name.upper().endswith(("-W", "-WIDTH"))


def _some(mask: Mask) -> NDArray[np.intp]:
    rows = np.flatnonzero(mask)
    return rows if len(rows) <= LOOK else np.sort(np.random.default_rng(0).choice(rows, LOOK, replace=False))


def _finite(values: Values) -> Values:
    return np.asarray(values[np.isfinite(values).all(axis=1)])


def _pulse_lengths(sample: Sample, area: Channel, groups: list[NDArray[np.intp]]) -> list[Values]:
    """For each group of rows, area over height or else the recorded width. Empty if there is neither."""
    twins = [c for c in sample.channels if c != area and detector_of(c) == detector_of(area)]
    if not is_pulse_height(area) and (height := next(filter(is_pulse_height, twins), None)):
        pairs = (_finite(sample.columns([area, height], False, rows)) for rows in groups)
        return [each[:, 0] / np.maximum(each[:, 1], 1e-9) for each in pairs]
    widths = (
        c for c in filter(_is_width, sample.channels) if names_forward_scatter(c.name.rsplit("-", 1)[0])
    )
    if width := next(widths, None):
        return [_finite(sample.columns([width], False, rows))[:, 0] for rows in groups]
    return []
