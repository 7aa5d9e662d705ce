"""What a sample's stains tell together, where one alone would leave doubt.

A channel that stays below 20 may be transformed or merely dim. If the whole panel does, it is transformed.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from flowviz.cytometry.channel import Channel
from flowviz.cytometry.channel_values import Values
from flowviz.cytometry.markers import detector_of, marker_of
from flowviz.cytometry.metals import metal_in

RESOLUTIONS = (256, 1024, 4096)  # the lengths of the display scales that channel values are exported on
MOST = 2 / 3
_MASS_CYTOMETER = re.compile(r"cytof(?!l)|helios|dvs|fluidigm|hyperion|standard bio", re.IGNORECASE)
_MASS_UPKEEP = re.compile(
    r"(?<![a-z])(?:dna|(?:eq.?)?beads?|bc|barcode|bckg|background|intercalator|iridium)(?![a-z])",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class StainPanel:
    is_transformed: bool  # to small numbers, as by an arcsinh
    resolution: int | None  # of the display scale that it was exported on
    mass_evidence: str  # why it is mass cytometry; empty if it is not

    @classmethod
    def of(
        cls,
        stains: Sequence[Channel],
        scatter: Sequence[Channel],
        values: Mapping[int, Values],
        instrument: str,
    ) -> Self:
        """Judge the `stains`, from their `values` by position, the `scatter` beside them and `$CYT`."""
        varying = [channel for channel in stains if values[channel.index].distinct > 1]
        # Spare detectors and masses can outnumber the stains, and hold next to nothing.
        named = [channel for channel in varying if marker_of(channel) and not is_mass_upkeep(channel)]
        telling = named if len(named) >= 2 else varying
        looks = [values[channel.index] for channel in telling]
        mass_evidence = ""
        if not scatter:
            if _most((bool(metal_of(channel)) for channel in telling), 0.5):
                mass_evidence = "the other channels name metals"
            elif _MASS_CYTOMETER.search(instrument):
                mass_evidence = "the file comes from a mass cytometer"
            elif _most((look.look_like_ions for look in looks), 0.5):
                mass_evidence = "the file has no scatter, and many cells have a count of zero or just above"
        are_counts = bool(mass_evidence) and _most((look.look_like_ions for look in looks), 0.3)
        resolution = None if are_counts else _resolution(telling, scatter, values)
        return cls(_most(look.are_small for look in looks), resolution, mass_evidence)


def metal_of(channel: Channel) -> str:
    return metal_in(channel.name) or metal_in(channel.label)


def is_mass_upkeep(channel: Channel) -> bool:
    """Whether, in mass cytometry, it would tell cells from beads and debris or one sample from another."""
    return bool(_MASS_UPKEEP.search(f"{channel.name} {channel.label}")) or metal_of(channel) in (
        "191Ir",
        "193Ir",
    )


def _most(votes: Iterable[bool], share: float = MOST) -> bool:
    cast = list(votes)
    return bool(cast) and sum(cast) >= share * len(cast)


def _resolution(
    stains: Sequence[Channel], scatter: Sequence[Channel], values: Mapping[int, Values]
) -> int | None:
    """The length of the display scale that the stains lie on, if they do."""
    # One detector on a short range is a linear amplifier, as used for DNA content.
    if len(set(map(detector_of, stains))) < 2 or any(c.log_floor is not None for c in (*stains, *scatter)):
        return None
    looks, beside = ([values[channel.index] for channel in group] for group in (stains, scatter))
    are_whole = all(look.are_whole for look in looks)
    if are_whole and all(look.are_whole and look.highest <= RESOLUTIONS[-1] for look in beside):
        # FlowJo puts every channel on the scale, and clamps it to the ends.
        highest = max(look.ascending[-1] for look in looks + beside)
        length = next((length for length in RESOLUTIONS if highest <= length), None)
        on_scale = length and highest > length / 4 and all(look.ascending[0] >= 0 for look in looks)
        # Raw negatives would lie at the very start.
        return length if length and on_scale and _most(v.quantile(0.5) > length / 25 for v in looks) else None
    # R's copy of FlowJo's scale leaves fractions, and scatter as it was, so more is asked of the stains.
    highest = max(look.highest for look in looks)
    length = next((length for length in RESOLUTIONS if highest <= 1.1 * length), None)
    if length is None or any(look.quantile(0.01) < 0 for look in looks):
        return None
    fill_it = _most(look.quantile(0.05) > length / 16 and look.highest > length / 2 for look in looks)
    say_so = all(c.top is not None and length / 2 < c.top <= 1.1 * length for c in stains)
    return length if fill_it or (say_so and _most(v.quantile(0.1) > length / 16 for v in looks)) else None
