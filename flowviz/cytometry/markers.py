"""The marker that a channel measures, without its dye: "CD3" for "BV785 - CD3"."""

import re

from flowviz.cytometry.channel import Channel
from flowviz.cytometry.compensation import name_before_compensation

_DYE = re.compile(
    r"(?<![a-z0-9])(?:"
    r"(?:PE|APC|PerCP)?[-/ ]?(?:Cy ?\d(?:[-.]?5)?|Texas[- ]?Red|Tx?Red|Dazzle ?\d*|(?:CF|Fire|Vio) ?\d{3})"
    r"|APC[-/ ]?(?:H7|R700)|FITC|PE|APC|PerCP|ECD|PC[57](?:\.5)?|AmCyan|Pac(?:ific)? ?(?:Blue|Orange)"
    r"|(?:BUV|BV|BB|BYG|RB|RY|SB[BV]?|AF|Ax|Alexa(?: ?Fluor)?|eF(?:luor)?|Q(?:dot|D)|PB|KO|V) ?\d{3}"
    r"|(?:L/D|Zombie|Ghost) (?:Aqua|NIR|Violet|Blue|Yellow|Green|Red)(?= - )"
    r"|FL(?: ?\d+)?|(?-i:\d{2,3}[A-Z][a-z]?(?=[-_ ]|$)|[A-Z][a-z]?\d{2,3}D[id])"
    r")(?:-[AH])?(?![a-z0-9])",
    re.IGNORECASE,
)
_PULSE = re.compile(r"(?:[-_ ]+(?:A|H|Area|Height|Peak|Int|H?Lin|H?Log))+$", re.IGNORECASE)
_UNUSED = re.compile(r"\b(?:empty|blank|unused|unstained|none|n/a)\b", re.IGNORECASE)


def marker_in(channel: Channel) -> str:
    """The marker that the label names; empty if there is no label, or it names only a dye or detector."""
    name, label = " ".join(channel.name.split()), " ".join(channel.label.split())
    marker = "" if label == name else _without_dyes(label.replace(f"({name})", ""))
    return "" if _PULSE.fullmatch(f" {marker}") else marker


def short_name(channel: Channel) -> str:
    """The marker if one is named anywhere, else the dye or the detector."""
    name = " ".join((name_before_compensation(channel.name) or channel.name).split())
    if marker := marker_in(channel):
        return marker
    named = _without_dyes(name)
    if re.match(r"CD\d", named):  # tables have no labels, and put marker and dye in one heading
        return named
    label = " ".join(channel.label.split())
    return (name if name and name in label else label or name) or f"Channel {channel.index + 1}"


def detector_of(channel: Channel) -> str:
    """What "FITC-A", "FITC-H" and "Comp-FITC-A" have in common."""
    return _PULSE.sub("", (name_before_compensation(channel.name) or channel.name).strip()).casefold()


def is_marked_unused(channel: Channel) -> bool:
    return bool(_UNUSED.search(channel.label))


def _without_dyes(text: str) -> str:
    return " ".join(re.sub(r"\(\W*\)", "", _DYE.sub(" ", text[:200])).split()).strip(" -_:/,")
