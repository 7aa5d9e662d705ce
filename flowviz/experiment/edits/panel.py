"""Edits to the panel, which all samples share."""

from collections.abc import Mapping

from flowviz.analysis.settings import AxisSettings
from flowviz.experiment.document import Document, PanelChannel
from flowviz.experiment.tube import ChannelKey


def set_axis(document: Document, axis: AxisSettings) -> Document:
    """With this scale and range for `axis.channel`. What it leaves as None becomes automatic."""
    return _changed(document, axis.channel, axis=axis)


def change_axis(document: Document, channel: ChannelKey, **settings: object) -> Document:
    """With some of a channel's `AxisSettings` changed, such as `low=0`, and the others as they were."""
    return set_axis(document, AxisSettings.parse({**dict(_line(document, channel).axis), **settings}))


def set_marker(document: Document, channel: ChannelKey, marker: str) -> Document:
    """With this marker name for a channel. An empty one leaves each file's own label."""
    return _changed(document, channel, marker=marker.strip())


def set_markers(document: Document, markers: Mapping[str, str]) -> Document:
    """As `set_marker`, for several channels by name."""
    for channel, marker in markers.items():
        document = set_marker(document, channel, marker)
    return document


def _blank(channel: ChannelKey) -> PanelChannel:
    return PanelChannel(axis=AxisSettings(channel=channel))


def _line(document: Document, channel: ChannelKey) -> PanelChannel:
    return next((line for line in document.panel if line.axis.channel == channel), _blank(channel))


def _changed(document: Document, channel: ChannelKey, **changes: object) -> Document:
    lines = {line.axis.channel: line for line in document.panel}
    lines[channel] = _line(document, channel).but(**changes)
    return document.but(panel=tuple(line for key, line in lines.items() if line != _blank(key)))
