"""Channels, scales and ranges. A channel's scale and range belong to the experiment's panel."""

from contextlib import suppress
from enum import auto
from typing import Any

from dash import Output, dcc, html, no_update

from flowviz.analysis.axes import as_typed, with_typed
from flowviz.analysis.channel_choice import key_of
from flowviz.analysis.settings import AxisSettings
from flowviz.cytometry.matrix_choice import compensate
from flowviz.cytometry.roles import title_of
from flowviz.cytometry.scales import AXIS_SCALES, settable_parameters
from flowviz.errors import FlowvizError
from flowviz.experiment import Document
from flowviz.experiment.edits.panel import set_axis
from flowviz.web.panels import compensation
from flowviz.web.sections import FOCUS, TUBE
from flowviz.web.tab import Tab
from flowviz.web.widgets import button, field, group, menu, number, options, row
from flowviz.web.wiring.actions import Action, Typed
from flowviz.web.wiring.callbacks import tab_callback
from flowviz.web.wiring.controls import Codec, Number, submit
from flowviz.web.wiring.registry import Ids
from flowviz.web.wiring.sections import Changes

_NUMBERS = {"low": "From", "high": "To", **settable_parameters()}
_CODECS: dict[str, Codec | Number] = {
    "channel": "same",
    "scale": "automatic",
    **{name: Number(title) for name, title in _NUMBERS.items()},
}
_CONTROLS = {f"{axis}-{name}": ("xy".index(axis), name) for axis in "xy" for name in _CODECS}
_NO_ZOOM = FOCUS.set(zoom=None)


class Id(Ids):
    AXIS_VALUES = auto()


def layout() -> html.Section:
    boxes = [
        row(html.B(axis.upper()), *(_box(axis, name, title) for name, title in _NUMBERS.items()))
        for axis in "xy"
    ]
    reset = button("Reset to automatic", look="link", id=reset_axes.name, **reset_axes.on_click())
    ranges = html.Details([html.Summary("Range and width"), *boxes, reset], id="ranges")
    swap = button("⇅ Swap", "Swap the X and Y axes", "link", id="swap", **swap_axes.on_click())
    choosers = [_choosers(axis) for axis in "xy"]
    return group("Axes", [swap], *choosers, compensation.switch_layout(), ranges, dcc.Store(Id.AXIS_VALUES))


def _choosers(axis: str) -> html.Div:
    channel = field(axis.upper(), menu(f"{axis}-channel", {}, searchable=True))
    scale = field(f"{axis.upper()} scale", menu(f"{axis}-scale", {}), hidden=True)
    return html.Div([channel, scale], className="row axis")


def _box(axis: str, name: str, title: str) -> html.Div:
    return field(title, number(f"{axis}-{name}"), id=f"{axis}-{name}-field")


_DESCRIBED = [
    (Id.AXIS_VALUES, "data"),
    *((f"{axis}-{name}", "options") for axis in "xy" for name in ("channel", "scale")),
    *((f"{axis}-{name}", "placeholder") for axis in "xy" for name in _NUMBERS),
    *((f"{axis}-{name}-field", "hidden") for axis in "xy" for name in _NUMBERS),
]


@tab_callback([Output(*each) for each in _DESCRIBED], watches=TUBE)
def describe_axes(tab: Tab) -> list[Any]:
    """The menus and their values, with the automatic numbers as placeholders."""
    sample, both = compensate(tab.sample, tab.tube.compensation), [tab.tube.axis(key) for key in tab.channels]
    channels = {}
    for channel in sample.channels:
        key = key_of(sample, channel)
        channels[key] = title_of(channel) + ("" if key == channel.name else f" ({channel.index + 1})")
    described: dict[str, Any] = {
        Id.AXIS_VALUES: {
            control: as_typed(sample, both[along], name) for control, (along, name) in _CONTROLS.items()
        }
    }
    for axis, settings in zip("xy", both, strict=True):
        described[f"{axis}-channel"] = options(channels)
        with suppress(FlowvizError):  # the maps say why, and the menu lets the user choose another channel
            described |= {f"{axis}-{name}": value for name, value in _automatic_values(tab, settings).items()}
    return [described.get(key, no_update) for key, _ in _DESCRIBED]


def _automatic_values(tab: Tab, settings: AxisSettings) -> dict[str, Any]:
    automatic, axis = (
        tab.tube.drawn(AxisSettings(channel=settings.channel, scale=scale))
        for scale in (None, settings.scale)
    )
    # The automatic scale is listed under its own name.
    scales = {
        "auto" if name == automatic.scale.name != settings.scale else name: scale.title
        for name, scale in AXIS_SCALES.items()
    }
    values = {"low": axis.limits[0] * axis.shown_unit, "high": axis.limits[1] * axis.shown_unit}
    values |= {name: getattr(axis.scale, name) for name in axis.scale.settable}
    return {
        "scale": options(scales),
        **{name: rounded(value) for name, value in values.items()},
        **{f"{name}-field": name not in values for name in _NUMBERS},
    }


def rounded(value: float) -> str:
    """An automatic setting, as an empty box shows it."""
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"


@Action
def change_axis(tab: Tab, change: Typed[str]) -> Changes:
    along, name = _CONTROLS[change.about]
    channels = list(tab.channels)
    if name == "channel":
        channels[along] = change.value
        return tab.show_channels(*channels) | _NO_ZOOM
    before = AxisSettings(channel=channels[along]) if name == "scale" else tab.tube.axis(channels[along])
    settings = with_typed(tab.sample, before, name, change.value)
    axis = tab.tube.drawn(settings)  # refuses what cannot be drawn
    tab.edit(lambda document: set_axis(document, settings), f"Change the axis of {axis.title}")
    return _NO_ZOOM


@Action
def reset_axes(tab: Tab) -> Changes:
    def reset(document: Document) -> Document:
        for channel in tab.channels:
            document = set_axis(document, AxisSettings(channel=channel))
        return document

    tab.edit(reset, "Reset the axes")
    return _NO_ZOOM


@Action
def swap_axes(tab: Tab) -> Changes:
    zoom = tab.focus.zoom
    return tab.show_channels(*reversed(tab.channels)) | FOCUS.set(zoom=zoom and zoom[::-1])


submit(change_axis, Id.AXIS_VALUES, {control: _CODECS[name] for control, (_, name) in _CONTROLS.items()})
