"""What each channel holds, decided once from the file's keywords and its values together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from flowviz.cytometry.channel import Channel
from flowviz.cytometry.channel_values import TRANSFORMED_LIMIT, Values, rise_together
from flowviz.cytometry.compensation import name_before_compensation
from flowviz.cytometry.dyes import names_dye
from flowviz.cytometry.markers import marker_of, name_before_transform
from flowviz.cytometry.roles import names_forward_scatter, names_side_scatter, other_role_in, own_label
from flowviz.cytometry.sample import Sample
from flowviz.cytometry.spread_rows import spread_rows
from flowviz.cytometry.stain_panel import RESOLUTIONS, StainPanel, is_mass_upkeep, metal_of

LOOK = 4000  # events that decide
TWIN_LOOK = 400  # of those, the ones that tell whether a channel is another's transform
SHORT_RANGE = (
    10_000  # on a range below this, as MACSQuant's or Guava's, raw negatives are small fractions too
)


class Kind(Enum):
    FORWARD_SCATTER = "Forward scatter"
    SIDE_SCATTER = "Side scatter"
    TIME = "Time"
    RAW_FLUORESCENCE = "Raw fluorescence"
    COMPENSATED_FLUORESCENCE = "Compensated fluorescence"
    ION_COUNTS = "Ion counts"
    TRANSFORMED = "Already transformed"
    NOT_A_STAIN = "Not a stain"

    @property
    def title(self) -> str:
        return self.value

    @property
    def is_scatter(self) -> bool:
        return self in (Kind.FORWARD_SCATTER, Kind.SIDE_SCATTER)

    @property
    def is_fluorescence(self) -> bool:
        """Whether the values are proportional to a dye's light, so that a matrix could apply to them."""
        return self in (Kind.RAW_FLUORESCENCE, Kind.COMPENSATED_FLUORESCENCE)

    @property
    def is_stain(self) -> bool:
        return self.is_fluorescence or self in (Kind.ION_COUNTS, Kind.TRANSFORMED)

    @property
    def is_measurement(self) -> bool:
        """A stain or scatter."""
        return self.is_stain or self.is_scatter


@dataclass(frozen=True)
class ChannelKind:
    """What a channel holds as it is stored, before any matrix is applied."""

    kind: Kind
    reason: str  # one sentence, for the user
    on_display_scale: bool = False  # true of transformed stains, and of scatter that went with them
    resolution: int | None = None  # the length of the display scale that the values are positions on
    made_from: int | None = None  # the position of the channel that this is a transformed copy of
    is_upkeep: bool = False  # DNA, beads, barcodes and background in mass cytometry, which name no cell type


_decided: WeakKeyDictionary[Sample, tuple[ChannelKind, ...]] = WeakKeyDictionary()


def kind_of(sample: Sample, channel: int | str | Channel) -> ChannelKind:
    """What a channel holds, and why. The first call decides all of the sample's channels.

    Args:
        sample: The sample, as read from its file.
        channel: One of its channels, or a position, name, label or marker.
    """
    if (kinds := _decided.get(sample)) is None:
        kinds = _decided[sample] = _decide(sample)
    return kinds[sample.channel(channel).index]


def _decide(sample: Sample) -> tuple[ChannelKind, ...]:
    look = sample.columns(sample.channels, False, spread_rows(sample.n_events, LOOK))
    values = {channel.index: Values.of(look[:, channel.index]) for channel in sample.channels}
    kinds = {c.index: found for c in sample.channels if (found := _by_name(c))}
    scatter = [c for c in sample.channels if c.index in kinds and kinds[c.index].kind.is_scatter]
    rest = [c for c in sample.channels if c.index not in kinds]
    among_fractions = 2 * sum(values[c.index].are_whole for c in rest) <= len(rest)
    kinds |= {c.index: found for c in rest if (found := _bookkeeping(c, values[c.index], among_fractions))}
    stains = [c for c in rest if c.index not in kinds]
    sources = _sources(stains, values, look[:: max(1, len(look) // TWIN_LOOK)])
    for copy, source in sources.items():
        reason = f"It is a copy of {source.name} that another program has put on a display scale."
        kinds[copy] = _on_scale(reason, made_from=source.index)
    kinds |= {c.index: found for c in stains if c.index not in kinds and (found := _named_scale(c, values))}
    stains = [c for c in stains if c.index not in kinds]
    panel = StainPanel.of(stains, scatter, values, sample.instrument)
    for channel in stains:
        kinds[channel.index] = (
            _transformed(channel, values[channel.index], panel)
            or _ion_counts(channel, panel)
            or _fluorescence(sample, channel)
        )
    kinds |= {c.index: _scatter(c, kinds[c.index], values[c.index], panel) for c in scatter}
    for channel in rest:
        if kinds[channel.index].kind.is_stain and (panel.mass_evidence or metal_of(channel)):
            kinds[channel.index] = replace(kinds[channel.index], is_upkeep=is_mass_upkeep(channel))
    return tuple(kinds[channel.index] for channel in sample.channels)


def _on_scale(reason: str, resolution: int | None = None, made_from: int | None = None) -> ChannelKind:
    return ChannelKind(Kind.TRANSFORMED, reason, True, resolution, made_from)


def _scatter(channel: Channel, named: ChannelKind, values: Values, panel: StainPanel) -> ChannelKind:
    """Scatter stays scatter when an export puts it on a display scale."""
    if panel.resolution and values.highest <= panel.resolution:
        return replace(named, on_display_scale=True, resolution=panel.resolution)
    with_stains = values.are_small and (panel.is_transformed or bool(name_before_transform(channel.name)))
    return replace(named, on_display_scale=channel.stored_as_log or with_stains)


def _names_stain(channel: Channel) -> bool:
    return bool(marker_of(channel)) or names_dye(f"{channel.name} {channel.label}")


def _by_name(channel: Channel) -> ChannelKind | None:
    if channel.is_time:
        return ChannelKind(Kind.TIME, "The file names it as the clock.")
    name, label = name_before_transform(channel.name) or channel.name, own_label(channel)
    # A label may say anything of a stain, as "Sample barcode" does, so a dye's name overrules it.
    role = other_role_in(name) or ("" if _is_detector(channel) else other_role_in(label))
    if role:
        return ChannelKind(Kind.NOT_A_STAIN, f"Its name shows that it is {role}.")
    for text in (name, label):
        if names_forward_scatter(text):
            return ChannelKind(
                Kind.FORWARD_SCATTER, "It is named as forward scatter, which follows cell size."
            )
        if names_side_scatter(text):
            return ChannelKind(
                Kind.SIDE_SCATTER, "It is named as side or back scatter, which follows granularity."
            )
    return None


def _is_detector(channel: Channel) -> bool:
    return names_dye(f"{channel.name} {channel.label}") or channel.name.endswith(("-A", "-H"))


def _bookkeeping(channel: Channel, values: Values, among_fractions: bool) -> ChannelKind | None:
    """A column that counts or labels the events, under a name that tells nothing."""
    if _names_stain(channel) or _is_detector(channel) or channel.log_floor is not None:
        return None
    if values.never_fall and values.distinct > 1 and len(values.ascending) > 100:
        reason = (
            "Its values only ever rise from one event to the next, as a counter's or a sample number's do."
        )
        return ChannelKind(Kind.NOT_A_STAIN, reason)
    few_from_one = values.ascending[0] == 1 and values.ascending[-1] == values.distinct
    if values.look_like_codes and (among_fractions or few_from_one or values.distinct <= 3):
        reason = "It holds a few whole numbers again and again, like codes for clusters or conditions."
        return ChannelKind(Kind.NOT_A_STAIN, reason)
    return None


def _sources(
    stains: Sequence[Channel], values: Mapping[int, Values], look: NDArray[np.float64]
) -> dict[int, Channel]:
    """For each channel that is a transform of another, by position, that other. The values alone tell."""
    small = [c.index for c in stains if values[c.index].are_small and not (c.stored_as_log or c.log_floor)]
    by_name = {channel.name: channel for channel in stains}
    sources = {
        c.index: by_name[name]
        for c in stains
        if (name := name_before_transform(c.name)) in by_name and values[c.index].highest <= RESOLUTIONS[-1]
    }
    small = [position for position in small if position not in sources]
    for channel in stains if small else ():
        if values[channel.index].highest > TRANSFORMED_LIMIT:
            together = rise_together(look[:, channel.index], look[:, small])
            sources |= {small[place]: channel for place in np.flatnonzero(together)}
    return sources


def _named_scale(channel: Channel, values: Mapping[int, Values]) -> ChannelKind | None:
    if channel.stored_as_log:
        return _on_scale("The instrument stored its logarithms.")
    is_named = name_before_transform(channel.name) or name_before_transform(channel.label)
    if is_named and values[channel.index].are_small:
        return ChannelKind(
            Kind.TRANSFORMED, "Its name and its small values show that it is on a display scale."
        )
    return None


def _transformed(channel: Channel, values: Values, panel: StainPanel) -> ChannelKind | None:
    if panel.resolution and values.highest <= 1.1 * panel.resolution:
        reason = (
            f"The stains all lie on a display scale from 0 to {panel.resolution - 1:,}, "
            "as FlowJo's channel values do."
        )
        return _on_scale(reason, resolution=panel.resolution)
    if channel.log_floor is not None or not (
        values.are_small or (panel.is_transformed and values.distinct == 1)
    ):
        return None
    has_short_range = channel.top is not None and TRANSFORMED_LIMIT < channel.top < SHORT_RANGE
    if panel.is_transformed and not (has_short_range and channel.preferred_scale == "log"):
        reason = (
            f"The stains stay below {TRANSFORMED_LIMIT:g}, as they do after an arcsinh or logicle transform."
        )
        return _on_scale(reason)
    if panel.mass_evidence or metal_of(channel) or has_short_range:
        return None  # it is merely dim
    if _names_stain(channel) or _is_detector(channel):
        reason = f"It stays below {TRANSFORMED_LIMIT:g}, which is less than a detector's own noise."
        return _on_scale(reason)
    reason = (
        "It names no marker or dye, and its values are far smaller than the stains', like a score or a ratio."
    )
    return ChannelKind(Kind.NOT_A_STAIN, reason)


def _ion_counts(channel: Channel, panel: StainPanel) -> ChannelKind | None:
    if not panel.mass_evidence:
        return None
    if metal := metal_of(channel):
        return ChannelKind(Kind.ION_COUNTS, f"It names the metal {metal}, so it is mass cytometry.")
    return ChannelKind(Kind.ION_COUNTS, f"It is mass cytometry: {panel.mass_evidence}.")


def _fluorescence(sample: Sample, channel: Channel) -> ChannelKind:
    if name_before_compensation(channel.name) is not None:
        return ChannelKind(
            Kind.COMPENSATED_FLUORESCENCE, "Its name shows that another program compensated it."
        )
    if channel not in sample.recorded_channels:
        return ChannelKind(Kind.COMPENSATED_FLUORESCENCE, "It is a dye, unmixed from the detectors.")
    if sample.already_compensated:
        return ChannelKind(
            Kind.COMPENSATED_FLUORESCENCE, "The file was compensated or unmixed before it was saved."
        )
    return ChannelKind(
        Kind.RAW_FLUORESCENCE, "Nothing in the file shows that it has changed since it was recorded."
    )
