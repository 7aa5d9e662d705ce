"""Channels, scales and ranges."""

from contextlib import suppress

from dash import html
from dash.development.base_component import Component

from flowviz.analysis.axes import resolve_axis
from flowviz.analysis.channel_choice import key_of
from flowviz.analysis.settings import AxisSettings
from flowviz.cytometry.roles import title_of
from flowviz.cytometry.scales import AXIS_SCALES, settable_parameters
from flowviz.errors import FlowvizError
from flowviz.web import live
from flowviz.web.live import Request, Update
from flowviz.web.panels import compensation
from flowviz.web.widgets import button, field, group, menu, number, options, row

_NO_ZOOM = {"view.plane.zoom": None}
_NUMBERS = {"low": "From", "high": "To", **settable_parameters()}
_SCALES = {name: str(scale.title) for name, scale in AXIS_SCALES.items()}


def layout() -> html.Section:
    automatic = {**_cleared("x", "scale", *_NUMBERS), **_cleared("y", "scale", *_NUMBERS)}
    ranges = html.Details(
        [
            html.Summary("Range and width"),
            *(row(html.B(axis.upper()), *(_number(axis, name) for name in _NUMBERS)) for axis in "xy"),
            button("Reset to automatic", look="link", id="reset-axes", **live.sets(automatic)),
        ],
        id="ranges",
    )
    swap = button("⇅ Swap", "Swap the X and Y axes", "link", id="swap", **live.runs("swap-axes"))
    return group("Axes", [swap], _choosers("x"), _choosers("y"), compensation.switch_layout(), ranges)


def _cleared(axis: str, *names: str) -> dict[str, None]:
    return {
        **_NO_ZOOM,
        **{f"view.plane.{axis}.{name}": None for name in (*names, "top", "decades")},
    }


def _choosers(axis: str) -> html.Div:
    path = f"view.plane.{axis}"
    channel = live.bound(
        menu(f"{axis}-channel", {}, searchable=True),
        f"{path}.channel",
        resets=_cleared(axis, "scale", *_NUMBERS),
    )
    scale = live.bound(menu(f"{axis}-scale", {}), f"{path}.scale", "automatic", _cleared(axis, *_NUMBERS))
    return html.Div(
        [field(axis.upper(), channel), field(f"{axis.upper()} scale", scale, hidden=True)],
        className="row axis",
    )


def _number(axis: str, name: str) -> Component:
    control = live.bound(number(f"{axis}-{name}"), f"view.plane.{axis}.{name}", resets=_NO_ZOOM)
    return field(_NUMBERS[name], control, id=f"{axis}-{name}-field")


@live.frame(
    "axes", watches=["sample", *(f"view.plane.{part}" for part in ("x", "y", "compensated", "matrix"))]
)
def describe_axes(request: Request) -> Update:
    """The menus, and the automatic values as placeholders."""
    sample, plane = request.sample, request.view.plane
    channels = {}
    for channel in sample.channels:
        key = key_of(sample, channel)
        channels[key] = (
            title_of(channel) if key == channel.name else f"{title_of(channel)} ({channel.index + 1})"
        )
    props: dict[str, live.Json] = {}
    for name, settings in (("x", plane.x), ("y", plane.y)):
        props[f"{name}-channel"] = {"options": options(channels)}
        with suppress(FlowvizError):  # the maps say why, and the menu lets the user choose another channel
            props |= _automatic_values(request, name, settings)
    return Update(props=props)


def _automatic_values(request: Request, name: str, settings: AxisSettings) -> dict[str, live.Json]:
    automatic, axis = (
        resolve_axis(
            request.sample,
            AxisSettings(channel=settings.channel, scale=scale),
            request.view.plane.compensation,
        )
        for scale in (None, settings.scale)
    )
    # The automatic scale is listed under its own name.
    scales = {"auto" if s == automatic.scale.name != settings.scale else s: t for s, t in _SCALES.items()}
    props: dict[str, live.Json] = {f"{name}-scale": {"options": options(scales)}}
    values = {
        "low": axis.limits[0],
        "high": axis.limits[1],
        **{p: getattr(axis.scale, p) if p in axis.scale.settable else None for p in settable_parameters()},
    }
    for part, value in values.items():
        props[f"{name}-{part}-field"] = {"hidden": value is None}
        if value is not None:
            props[f"{name}-{part}"] = {"placeholder": f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"}
    return props


@live.action("swap-axes")
def swap_axes(request: Request) -> Update:
    plane = request.view.plane
    return Update(state={"view.plane": plane.but(x=plane.y, y=plane.x, zoom=plane.zoom and plane.zoom[::-1])})
