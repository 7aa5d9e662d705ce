"""What each channel holds, decided once from the file's keywords and its values together."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from flowviz.cytometry.channel import Channel
from flowviz.cytometry.channel_values import TRANSFORMED_LIMIT, Values, rise_together
from flowviz.cytometry.compensation import name_before_compensation
from flowviz.cytometry.markers import detector_of, marker_of, name_before_transform, names_detector
from flowviz.cytometry.roles import (
    names_forward_scatter,
    names_side_scatter,
    names_spectral_detector,
    other_role_in,
    own_label,
)
from flowviz.cytometry.sample import Sample
from flowviz.cytometry.spread_rows import spread_rows
from flowviz.cytometry.stain_panel import OVERSHOOT, RESOLUTIONS, StainPanel, is_mass_upkeep, metal_of

LOOK = 4000  # events that decide
FEW_CODES = 40
FEWEST_SPECTRAL_DETECTORS = 14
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
    # A stain that tells no cell types apart: DNA, beads and barcodes in mass cytometry, or a spectral
    # detector beside the dyes that were unmixed from it.
    is_auxiliary: bool = False


_STATED_KINDS = {
    "forward scatter": Kind.FORWARD_SCATTER,
    "side scatter": Kind.SIDE_SCATTER,
    **dict.fromkeys(("electronic volume", "classification", "index"), Kind.NOT_A_STAIN),
}
_decided: WeakKeyDictionary[Sample, tuple[ChannelKind, ...]] = WeakKeyDictionary()


def kind_of(sample: Sample, channel: int | str | Channel) -> ChannelKind:
    """What a channel holds, and why. The first call decides all of the sample's channels.

    Args:
        sample: The sample, as read from its file.
        channel: One of its channels, or a position, name, label or marker.
    """
    if (kinds := _decided.get(sample)) is None:
        kinds = _decided[sample] = _decide(sample.with_markers({}))  # naming a marker changes no kind
    return kinds[sample.channel(channel).index]


def _decide(sample: Sample) -> tuple[ChannelKind, ...]:
    look = sample.columns(sample.channels, False, spread_rows(sample.n_events, LOOK))
    values = {channel.index: Values.of(look[:, channel.index]) for channel in sample.channels}
    kinds: dict[int, ChannelKind] = {}

    def settle(judge: Callable[[Channel], ChannelKind | None]) -> list[Channel]:
        """Let `judge` decide those that it can of the undecided channels, and give the rest."""
        kinds.update(
            {c.index: found for c in sample.channels if c.index not in kinds and (found := judge(c))}
        )
        return [channel for channel in sample.channels if channel.index not in kinds]

    n_recorded = len(sample.recorded_channels)
    settle(lambda c: _fluorescence(sample, c, set()) if c.index >= n_recorded else None)  # whatever its name
    rest = settle(lambda c: _by_name(c) or _by_keywords(sample, c))
    scatter = [c for c in sample.channels if c.index in kinds and kinds[c.index].kind.is_scatter]
    among_fractions = 2 * sum(values[c.index].are_whole for c in rest) <= len(rest)
    stains = settle(lambda c: _bookkeeping(c, values[c.index], among_fractions))
    copies = _copies(stains, values, look[:: max(1, len(look) // TWIN_LOOK)])
    rest = settle(lambda c: copies.get(c.index) or _named_scale(c, values[c.index]))
    panel = StainPanel.of(rest, scatter, values, sample.keywords)
    lights = settle(lambda c: _transformed(c, values[c.index], panel) or _ion_counts(sample, c, panel))
    unmixed_from = sample.spillover.channels if sample.spillover and sample.spillover.dyes else ()
    detectors = {c for c in lights if c.index in unmixed_from} or _detectors_beside_dyes(lights)
    settle(lambda c: _fluorescence(sample, c, detectors))
    for channel in scatter:
        kinds[channel.index] = _scatter(channel, kinds[channel.index], values[channel.index], panel)
    for channel in stains:
        if (panel.mass_evidence or metal_of(channel)) and is_mass_upkeep(channel):
            kinds[channel.index] = replace(kinds[channel.index], is_auxiliary=True)
    return tuple(kinds[channel.index] for channel in sample.channels)


def _on_scale(reason: str, resolution: int | None = None, made_from: int | None = None) -> ChannelKind:
    return ChannelKind(Kind.TRANSFORMED, reason, True, resolution, made_from)


def _scatter(channel: Channel, named: ChannelKind, values: Values, panel: StainPanel) -> ChannelKind:
    """Scatter stays scatter when an export puts it on a display scale."""
    if panel.resolution and values.are_whole and values.highest <= panel.resolution:
        return replace(named, on_display_scale=True, resolution=panel.resolution)
    with_stains = values.are_small and (panel.is_transformed or bool(name_before_transform(channel.name)))
    return replace(named, on_display_scale=channel.stored_as_log or with_stains)


def _names_stain(channel: Channel) -> bool:
    return bool(marker_of(channel)) or names_detector(channel)


def _by_name(channel: Channel) -> ChannelKind | None:
    if channel.is_time:
        return ChannelKind(Kind.TIME, "The file names it as the clock.")
    name, label = name_before_transform(channel.name) or channel.name, own_label(channel)
    # A label may say anything of a stain, as "Sample barcode" does, so a dye's name overrules it.
    role = other_role_in(name) or ("" if names_detector(channel) else other_role_in(label))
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


def _keyword(sample: Sample, channel: Channel, suffix: str) -> str:
    """The channel's $Pn keyword with this `suffix`, as plain lower-case words."""
    return sample.keywords.get(f"$P{channel.index + 1}{suffix}", "").replace("_", " ").strip().lower()


def _by_keywords(sample: Sample, channel: Channel) -> ChannelKind | None:
    """FCS 3.2 lets a file state each channel's type, and the feature of the pulse or image that it holds."""
    stated, feature = (_keyword(sample, channel, suffix) for suffix in ("TYPE", "FEATURE"))
    if feature not in ("", "area", "height") and not channel.name.endswith(("-A", "-H")):
        return ChannelKind(
            Kind.NOT_A_STAIN, "The file states that it is neither a pulse's area nor its height."
        )
    kind = _STATED_KINDS.get(stated)
    return ChannelKind(kind, f"The file gives its type as “{stated}”.") if kind else None


def _bookkeeping(channel: Channel, values: Values, among_fractions: bool) -> ChannelKind | None:
    """A column that counts or labels the events, under a name that tells nothing."""
    if _names_stain(channel) or channel.log_floor is not None:
        return None
    if values.look_like_unix_times:
        return ChannelKind(Kind.TIME, "Its values are Unix times, which count from the year 1970.")
    if values.are_whole and values.never_fall and values.distinct == len(values.ascending) > 100:
        return ChannelKind(
            Kind.NOT_A_STAIN, "Its values rise from each event to the next, as a counter's do."
        )
    # Where the stains are whole numbers too, a dim one also has few values.
    if values.look_like_codes and (among_fractions or (values.distinct <= FEW_CODES and values.end_abruptly)):
        reason = "It holds a few whole numbers again and again, like codes for clusters or conditions."
        return ChannelKind(Kind.NOT_A_STAIN, reason)
    return None


def _copies(
    stains: Sequence[Channel], values: Mapping[int, Values], look: NDArray[np.float64]
) -> dict[int, ChannelKind]:
    """The channels that are transforms of others, by position. Their names tell, or else their values."""
    by_name = {channel.name: channel for channel in stains}
    sources = {
        c.index: by_name[name]
        for c in stains
        if (name := name_before_transform(c.name)) in by_name and values[c.index].highest <= RESOLUTIONS[-1]
    }
    linear = [c for c in stains if c.index not in sources and not (c.stored_as_log or c.log_floor)]
    small = [channel.index for channel in linear if values[channel.index].are_small]
    for channel in linear if small else ():
        if values[channel.index].highest > TRANSFORMED_LIMIT:
            together = rise_together(look[:, channel.index], look[:, small])
            sources |= {small[place]: channel for place in np.flatnonzero(together)}
    reason = "It is a copy of {} that another program has put on a display scale."
    return {copy: _on_scale(reason.format(raw.name), made_from=raw.index) for copy, raw in sources.items()}


def _named_scale(channel: Channel, values: Values) -> ChannelKind | None:
    if channel.stored_as_log:
        return _on_scale("The instrument stored its logarithms.")
    if values.are_small and (name_before_transform(channel.name) or name_before_transform(channel.label)):
        return _on_scale("Its name and its small values show that it is on a display scale.")
    return None


def _transformed(channel: Channel, values: Values, panel: StainPanel) -> ChannelKind | None:
    if panel.resolution and values.highest <= OVERSHOOT * panel.resolution:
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
    if _names_stain(channel):
        reason = f"It stays below {TRANSFORMED_LIMIT:g}, which is less than a detector's own noise."
        return _on_scale(reason)
    reason = (
        "It names no marker or dye, and its values are far smaller than the stains', like a score or a ratio."
    )
    return ChannelKind(Kind.NOT_A_STAIN, reason)


def _ion_counts(sample: Sample, channel: Channel, panel: StainPanel) -> ChannelKind | None:
    if _keyword(sample, channel, "TYPE") == "mass":
        return ChannelKind(Kind.ION_COUNTS, "The file gives its type as “mass”.")
    if not panel.mass_evidence:
        return None
    if metal := metal_of(channel):
        return ChannelKind(Kind.ION_COUNTS, f"It names the metal {metal}, so it is mass cytometry.")
    return ChannelKind(Kind.ION_COUNTS, f"It is mass cytometry: {panel.mass_evidence}.")


def _detectors_beside_dyes(channels: Sequence[Channel]) -> set[Channel]:
    """A spectral cytometer's detectors, if the dyes that were unmixed from them are there too."""
    detectors = {c for c in channels if names_spectral_detector(c.name)}
    is_spectral = len(set(map(detector_of, detectors))) >= FEWEST_SPECTRAL_DETECTORS
    return detectors if is_spectral and any(_names_stain(c) for c in set(channels) - detectors) else set()


def _fluorescence(sample: Sample, channel: Channel, detectors: set[Channel]) -> ChannelKind:
    if channel in detectors:
        reason = "It is one of the spectral detectors from which the dyes were unmixed."
        return ChannelKind(Kind.RAW_FLUORESCENCE, reason, is_auxiliary=True)
    if name_before_compensation(channel.name) is not None:
        reason = "Its name shows that another program compensated it."
    elif detectors or channel.index >= len(sample.recorded_channels):
        reason = "It is a dye, unmixed from the spectral detectors."
    elif _keyword(sample, channel, "TYPE") == "unmixed fluorescence":
        reason = "The file gives its type as “unmixed fluorescence”."
    elif sample.already_compensated:
        reason = "The file was compensated or unmixed before it was saved."
    else:
        return ChannelKind(Kind.RAW_FLUORESCENCE, "It is a detector's light, stored as it was recorded.")
    return ChannelKind(Kind.COMPENSATED_FLUORESCENCE, reason)
