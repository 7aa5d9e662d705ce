"""Finds the channel that a user means by a position, a name or a label."""

from collections.abc import Sequence

import numpy as np

from flowviz.cytometry.channel import Channel
from flowviz.cytometry.compensation import quoted
from flowviz.errors import FlowvizError


def find_channel(channels: Sequence[Channel], key: int | str | Channel, sample_name: str) -> Channel:
    if isinstance(key, Channel):
        key = key.index
    if isinstance(key, int | np.integer) and 0 <= key < len(channels):
        return channels[key]
    if isinstance(key, str) and key.strip():
        for spelled in (str, lambda text: text.strip().casefold()):
            found = [c for c in channels if spelled(c.name) == spelled(key)]
            found = found or [c for c in channels if spelled(c.label) == spelled(key)]
            if len(found) == 1:
                return found[0]
            if found:
                raise FlowvizError(
                    f"{key!r} fits several channels of {sample_name}: {_listed(found)}. "
                    "Choose one by its name or position."
                )
    raise FlowvizError(f"{sample_name} has no channel {key!r}. Choose from {_listed(channels)}.")


def _listed(channels: Sequence[Channel]) -> str:
    titles = [f"{c.index}: {quoted([c.name])}" + (f" ({c.label[:60]})" if c.label else "") for c in channels]
    return ", ".join(titles[:80]) + (f" and {len(titles) - 80} more" if len(titles) > 80 else "")
