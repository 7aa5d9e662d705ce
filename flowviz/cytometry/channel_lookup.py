"""Finds the channel that a user means by a position, a name, a label or a marker."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from flowviz.cytometry.channel import Channel
from flowviz.cytometry.compensation import name_before_compensation, quoted
from flowviz.cytometry.markers import detector_of, marker_of, name_before_transform
from flowviz.cytometry.roles import is_pulse_height, own_label, title_of
from flowviz.errors import FlowvizError


def find_channel(channels: Sequence[Channel], key: int | str | Channel, sample_name: str) -> Channel:
    """The one of `channels` that `key` means.

    Args:
        channels: All of a sample's channels.
        key: A position from 0, a name, a label, an axis title, or a marker alone, as "CD4" is for
            "APCCy7 - CD4". A closer match beats a looser one.
        sample_name: For the message when none fits, or several do.
    """
    if isinstance(key, Channel):
        key = key.index
    if isinstance(key, int | np.integer) and 0 <= key < len(channels):
        return channels[key]
    if isinstance(key, str) and key.strip():
        found = next(filter(None, _matches(channels, key)), [])
        if len(found) == 1:
            return found[0]
        if found:
            raise FlowvizError(
                f"{key!r} fits several channels of {sample_name}: {_listed(found)}. "
                "Choose one by its name or position."
            )
    raise FlowvizError(f"{sample_name} has no channel {key!r}. Choose from {_listed(channels)}.")


def _matches(channels: Sequence[Channel], key: str) -> Iterator[list[Channel]]:
    """The channels that fit `key` in each way, from the closest to the loosest."""
    for spelled in (str, lambda text: text.strip().casefold()):
        yield [c for c in channels if spelled(c.name) == spelled(key)]
        yield _usual_form([c for c in channels if spelled(c.label) == spelled(key)])
    yield [c for c in channels if c.name.replace("/", "_") == key]  # as FlowJo spells it
    if word := _bare(key):
        yield _usual_form([c for c in channels if word in (_bare(marker_of(c)), _bare(title_of(c)))])
        yield _usual_form([c for c in channels if word == _bare(name_before_transform(c.name) or "")])
    yield _usual_form(
        [c for c in channels if (c.file_label or "").strip().casefold() == key.strip().casefold()]
    )
    yield [c for c in channels if str(c.index) == key]


def _bare(text: str) -> str:
    """What "HLA-DR", "HLA_DR" and "hla.dr" have in common."""
    return re.sub(r"[-_.\s]", "", text).casefold()


def _usual_form(channels: list[Channel]) -> list[Channel]:
    """Of one detector's forms, the one that is meant: compensated, in its own units, and the pulse's area."""
    if len({detector_of(channel).removesuffix("-w") for channel in channels}) != 1:
        return channels

    def drawbacks(channel: Channel) -> tuple[bool, ...]:
        return (
            channel.name.upper().endswith("-W"),
            name_before_compensation(channel.name) is None,
            name_before_transform(channel.name) is not None,
            is_pulse_height(channel),
        )

    fewest = min(map(drawbacks, channels))
    return [channel for channel in channels if drawbacks(channel) == fewest]


def _listed(channels: Sequence[Channel]) -> str:
    titles = [
        f"{c.index}: {quoted([c.name])}" + (f" ({own_label(c)[:60]})" if own_label(c) else "")
        for c in channels
    ]
    return ", ".join(titles[:80]) + (f" and {len(titles) - 80} more" if len(titles) > 80 else "")
