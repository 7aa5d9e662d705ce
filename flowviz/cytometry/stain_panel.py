"""What a sample's stains tell together, where one alone would leave doubt.

A channel that stays below 20 may be transformed or merely dim. If the whole panel does, it is transformed.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from flowviz.cytometry.channel import Channel
from flowviz.cytometry.channel_values import FEWEST_EVENTS, Values
from flowviz.cytometry.markers import detector_of, marker_of
from flowviz.cytometry.metals import metal_in

RESOLUTIONS = (256, 1024, 4096)  # the lengths of the display scales that channel values are exported on
OVERSHOOT = 1.1  # how far past such a scale the brightest cells may lie, where it does not clamp them
MOST, NEARLY_ALL = 2 / 3, 0.9
_MASS_CYTOMETER = re.compile(r"cytof(?!l)|helios|dvs|fluidigm|hyperion|standard bio", re.IGNORECASE)
_MASS_UPKEEP = re.compile(
    r"(?<![a-z])(?:dna|(?:eq.?|norm|eu)?beads?|bc|barcode|bckg|background|intercalator|iridium)(?![a-z])",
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
        keywords: Mapping[str, str],
    ) -> Self:
        """Judge the `stains`, from the `values` by position, the `scatter` and the `keywords`."""
        varying = [channel for channel in stains if values[channel.index].distinct > 1]
        # Spare detectors and masses can outnumber the stains, and hold next to nothing.
        named = [channel for channel in varying if marker_of(channel) and not is_mass_upkeep(channel)]
        telling = named if len(named) >= 2 else varying
        looks = [values[channel.index] for channel in telling]
        mass_evidence = ""
        if not scatter:
            if _most((bool(metal_of(channel)) for channel in telling), 0.5):
                mass_evidence = "the other channels name metals"
            elif _MASS_CYTOMETER.search(keywords.get("$CYT", "")):
                mass_evidence = "the file comes from a mass cytometer"
            elif _most((look.look_like_ions for look in looks), 0.5):
                mass_evidence = "the file has no scatter, and many cells have a count of zero or just above"
        are_counts = bool(mass_evidence) and _most((look.look_like_ions for look in looks), 0.3)
        # flowCore leaves this keyword in a file whose values it has transformed.
        changed_in_r = keywords.get("TRANSFORMATION", "").lower() == "custom"
        resolution = None if are_counts else _resolution(telling, scatter, values, changed_in_r)
        # Ion counts are often small as they are, so a few bright markers show that the rest are raw.
        is_transformed = _most((look.are_small for look in looks), NEARLY_ALL if mass_evidence else MOST)
        return cls(is_transformed, resolution, mass_evidence)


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
    stains: Sequence[Channel], scatter: Sequence[Channel], values: Mapping[int, Values], changed_in_r: bool
) -> int | None:
    """The length of the display scale that the stains lie on, if they do."""
    # One detector on a short range is a linear amplifier, as used for DNA content.
    if len(set(map(detector_of, stains))) < 2 or any(c.log_floor is not None for c in (*stains, *scatter)):
        return None
    looks, beside = ([values[channel.index] for channel in group] for group in (stains, scatter))
    # FlowJo rounds every channel, scatter too. R's copy of its scale leaves fractions, and scatter as it was.
    is_rounded = all(look.are_whole and look.highest <= RESOLUTIONS[-1] for look in looks + beside)
    highest = max(look.highest for look in (looks + beside if is_rounded else looks))
    length = next((n for n in RESOLUTIONS if n / 4 < highest <= (n if is_rounded else OVERSHOOT * n)), None)
    if length is None or any(look.quantile(0.01) < 0 for look in looks):
        return None
    # On a display scale even unstained cells lie well up the axis. Raw ones would be at its very start.
    clear_of_zero = _most(look.quantile(0.5) > length / 25 for look in looks)
    if changed_in_r and clear_of_zero:
        return length
    if min(len(look.ascending) for look in looks) < FEWEST_EVENTS:
        return None
    ranges = [channel.top for channel in stains if channel.top is not None]
    short_ranges = all(top <= OVERSHOOT * length for top in ranges)
    if is_rounded and (scatter or short_ranges):
        # A log display piles unstained cells on 0, but still leaves the stained ones far up the axis.
        return length if clear_of_zero or _most(v.quantile(0.95) > length / 3 for v in looks) else None
    well_clear = _most(look.quantile(0.05) > length / 16 for look in looks)
    fill_it = _most(look.highest > length / 2 for look in looks)
    return length if well_clear and (fill_it or (ranges and short_ranges)) else None
