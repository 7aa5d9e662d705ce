"""What a channel measures, judged from its name, and what to call it on an axis."""

import re
from enum import Enum, auto

from flowviz.cytometry.channel import Channel


class Role(Enum):
    FORWARD_SCATTER = auto()
    SIDE_SCATTER = auto()
    FLUORESCENCE = auto()
    MASS = auto()
    OTHER = auto()  # time, pulse widths, counters and sort flags


def _pattern(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{words})", re.IGNORECASE)


_END = "(?![a-z])"
_OTHER = _pattern(
    rf"(?:time|event|original.?id|sample.?id|id|index|batch|label|cluster|file|doublet|tray|bits|phase|hdr"
    rf"|cell.?length|center|offset|residual|ev|t.?sne|umap)\d*{_END}"
    r"|unused|.*width|(?<=[-_ \d])w$"
)
_FORWARD = _pattern(rf"fsc|fs{_END}|fals{_END}|forward")
_SIDE = _pattern(rf"[a-z]?ssc|ss{_END}|side.?sc")
_MASS = re.compile(r"\(?[A-Z][a-z]{0,5}\d{2,3}\)?D[id]\b|^\d{2,3}[A-Z][a-z]?(?:_|$)")
_PULSE_HEIGHT = _pattern(rf"h{_END}|height|peak")


def role_of(channel: Channel) -> Role:
    if channel.is_time or _OTHER.search(channel.name):
        return Role.OTHER
    if _MASS.search(channel.name):
        return Role.MASS
    for text in (channel.name, channel.label):
        if _FORWARD.search(text):
            return Role.FORWARD_SCATTER
        if _SIDE.search(text):
            return Role.SIDE_SCATTER
    return Role.FLUORESCENCE


def is_stain(channel: Channel) -> bool:
    return role_of(channel) in (Role.FLUORESCENCE, Role.MASS)


def is_pulse_height(channel: Channel) -> bool:
    return bool(_PULSE_HEIGHT.search(channel.name))


def title_of(channel: Channel) -> str:
    """Marker, then dye or detector, as in "CD4 PE-Texas Red-A", without saying either twice."""
    name, label = " ".join(channel.name.split()), " ".join(channel.label.split())
    for longer, shorter in ((name, label), (label, name)):
        if re.search(rf"(?<!\w){re.escape(shorter)}(?!\w)", longer, re.IGNORECASE) or not shorter:
            return longer
    return f"{label} {name}"
