"""The marker that a channel measures, without its dye: "CD3" for "BV785 - CD3"."""

import re

from flowviz.cytometry.channel import LONGEST_READ, Channel
from flowviz.cytometry.compensation import name_before_compensation
from flowviz.cytometry.dyes import COLOUR, names_dye, without_dyes
from flowviz.cytometry.roles import own_label

_PULSE = re.compile(r"(?:[-_. ]+(?:A|H|Area|Height|Peak|Int|H?Lin|H?Log))+$", re.IGNORECASE)
_FILTER = re.compile(r"\d{3} ?(?:nm|/\d)")
_DETECTOR_WORD = re.compile(
    rf"(?:{COLOUR}|[VBYR]L|Area|Height|Peak|Int|Lin|Log|Comp(?:ensated)?|[AH]|)\d*", re.IGNORECASE
)
_SOFTWARE_SUFFIX = re.compile(r"[-_. ](?:Compensated|Unmixed|Norm)$| \(v\)$", re.IGNORECASE)
# How OMIQ, FlowJo and Spectre put a detector and its label in one heading.
_NAME_AND_LABEL = re.compile(r"(.+?)(?:___| :: |(?<=[-.][AH])_)(.+)")
_CD_NUMBER = re.compile(r"CD\d", re.IGNORECASE)
_UNUSED = re.compile(r"\b(?:empty|blank|unused|unstained|none|n/a)\b", re.IGNORECASE)
_TRANSFORMS = r"a(?:rc)?sinh|logicle|biexp?|hyperlog|log(?:2|10|1p)|transf(?:ormed)?|(?:re)?scaled|zscore"
_TRANSFORMED_NAME = re.compile(
    rf"(?:{_TRANSFORMS})(?:\((.+?)(?:/[\d. ]+)?\)|[-_. ](.+))|(.+?)[-_. ]+\(?(?:{_TRANSFORMS})(?![a-z]).*",
    re.IGNORECASE,
)


def marker_in(channel: Channel) -> str:
    """The marker that the label names; empty if there is no label, or it names only a dye or detector."""
    name, label = (" ".join(text[:LONGEST_READ].split()) for text in (channel.name, own_label(channel)))
    if label == name or detector_of(Channel(0, label)) == detector_of(channel):
        return ""
    label = (name_before_transform(label) or label).replace(f"({name})", "")
    label = _SOFTWARE_SUFFIX.sub("", label)
    if name.endswith(("-A", "-H")) and not label.startswith("HLA"):  # some software adds the pulse to labels
        label = label.removesuffix(name[-2:])
    marker = without_dyes(label)
    return "" if _PULSE.fullmatch(f" {marker}") else marker


def marker_of(channel: Channel) -> str:
    """The marker that the label or the name gives; empty if neither does.

    Tables have no labels, and put marker and dye in one heading, as some instruments do.
    """
    if marker := marker_in(channel):
        return marker
    name = _recorded_name(channel)
    if (joined := _NAME_AND_LABEL.fullmatch(name)) and not _CD_NUMBER.match(name):
        first, second = joined.groups()
        if marker := marker_in(Channel(channel.index, first, second)):
            return marker
    rest = without_dyes(_SOFTWARE_SUFFIX.sub("", re.sub(r"[-.][AH]$", "", name)))
    return rest if (names_dye(name) and _could_be_marker(rest)) or _CD_NUMBER.match(rest) else ""


def short_name(channel: Channel) -> str:
    """The marker if one is named anywhere, else the dye or the detector."""
    name, label = _recorded_name(channel), own_label(channel)
    plain = name if name and name in label else label or name
    return marker_of(channel) or plain or f"Channel {channel.index + 1}"


def detector_of(channel: Channel) -> str:
    """What "FITC-A", "FITC-H", "Comp-FITC-A" and "FITC-A_asinh" have in common."""
    return _PULSE.sub("", _recorded_name(channel)).casefold()


def name_before_transform(name: str) -> str | None:
    """The "CD4" in "CD4_asinh" and "asinh(CD4)"; None for a name that carries no such mark."""
    match = _TRANSFORMED_NAME.fullmatch(name[:LONGEST_READ])
    return next(filter(None, match.groups())) if match else None


def names_detector(channel: Channel) -> bool:
    """Whether the name or label is that of a dye, a metal or a pulse's area or height."""
    return names_dye(f"{channel.name} {channel.label}") or channel.name.endswith(("-A", "-H"))


def is_marked_unused(channel: Channel) -> bool:
    return bool(_UNUSED.search(channel.label))


def _recorded_name(channel: Channel) -> str:
    name = " ".join(channel.name[:LONGEST_READ].split()).rstrip("_")
    name = name_before_transform(name) or name
    return name_before_compensation(name) or name


def _could_be_marker(text: str) -> bool:
    """Whether `text` is more than a laser, a filter or a pulse, which also stand beside dyes in names."""
    return not _FILTER.search(text) and not all(map(_DETECTOR_WORD.fullmatch, re.split(r"[\W_]+", text)))
