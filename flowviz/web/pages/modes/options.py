"""The dialog that says what to search: channels, rule and grid."""

from enum import auto

from dash import dcc, html
from dash.development.base_component import Component

from flowviz.analysis.channel_choice import key_of
from flowviz.analysis.mode_channels import in_reading_order, marker_names, stained_channels
from flowviz.analysis.settings import ModeOptions
from flowviz.cytometry.channel import Channel
from flowviz.cytometry.roles import title_of
from flowviz.density.modes import RULES
from flowviz.experiment.pooling import leading_tube
from flowviz.figures.description import shortened
from flowviz.web.pages.modes.progress import find_modes
from flowviz.web.pages.modes.state import SEARCH, is_pooled, pooled_search
from flowviz.web.sections import MODES
from flowviz.web.tab import Tab
from flowviz.web.view import panel_key
from flowviz.web.widgets import button, dialog, field, number, options, row
from flowviz.web.wiring.actions import Action
from flowviz.web.wiring.controls import Control, Number, bind
from flowviz.web.wiring.painters import Painting, painter
from flowviz.web.wiring.registry import Ids, Json
from flowviz.web.wiring.sections import Changes

_NUMBERS = {
    "bins": Number("Bins per variable", 2, whole=True),
    "threshold": Number("Count threshold", 0, whole=True),
    "top": Number("Top bins to examine", 1, whole=True),
}


class Id(Ids):
    MODE_OPTIONS = auto()
    MODE_CHANNELS = auto()
    MODE_CHANNEL_COUNT = auto()
    MODE_RULE = auto()


def dialog_layout() -> html.Dialog:
    shortcuts = [
        html.H3("Channels"),
        html.P(id=Id.MODE_CHANNEL_COUNT, className="note"),
        button("All stains", look="link", id="mode-all-stains", **choose_mode_channels.on_click(None)),
        button("None", look="link", id="mode-no-channels", **choose_mode_channels.on_click([])),
    ]
    rule = dcc.RadioItems(options(RULES), id=Id.MODE_RULE)
    numbers = [field(taken.title, number(f"mode-{name}")) for name, taken in _NUMBERS.items()]
    defaults = MODES.set(options=ModeOptions(), channels={})
    return dialog(
        Id.MODE_OPTIONS,
        "What to search",
        html.Div(shortcuts, className="shortcuts"),
        html.Div(id=Id.MODE_CHANNELS, className="scrolls"),
        field("What counts as a mode", rule),
        html.P(
            "The first rule suits any number of channels. The others are the published ones: in many "
            "channels they split populations, or find none.",
            className="note",
        ),
        row(*numbers),
        row(
            button("Reset to defaults", look="link", **defaults.on_click()),
            button("Find modes", look="primary", id=find_modes.name, **find_modes.on_click()),
        ),
        list_channels.stores(),
    )


def _chosen(tab: Tab) -> list[Channel]:
    if (keys := tab.search.settings.channels) is None:
        tube = leading_tube(tab.experiment.tube, pooled_search(tab).entries) if is_pooled(tab) else tab.tube
        keys = tuple(key_of(tube.with_dyes, channel) for channel in stained_channels(tube.with_dyes))
    return list(map(tab.tube.with_dyes.channel, keys))


@painter(SEARCH)
def list_channels(tab: Tab) -> Painting:
    sample, chosen = tab.tube.with_dyes, _chosen(tab)
    stains = stained_channels(sample)
    others = in_reading_order(sample, [channel for channel in sample.channels if channel not in stains])

    def chips(channels: list[Channel], names: list[str]) -> html.Div:
        return html.Div(
            [_chip(c, n, c in chosen) for c, n in zip(channels, names, strict=True)], className="chips"
        )

    content: list[Component] = [chips(list(stains), list(marker_names(stains)))]
    if others:
        why = html.P("Left out at first: scatter, time, unstained detectors and duplicates", className="note")
        content += [why, chips(others, [title_of(channel) for channel in others])]
    scale = "the scale that the tubes share" if is_pooled(tab) else "its automatic scale"
    count = f"{len(chosen)} chosen, compensated as the maps are, each on {scale}"
    return Painting(html={Id.MODE_CHANNELS: content}, text={Id.MODE_CHANNEL_COUNT: count})


def _chip(channel: Channel, name: str, chosen: bool) -> html.Button:
    attributes: Json = {
        "aria-pressed": str(chosen).lower(),
        **toggle_channel.on_click(channel.index),
    }
    return button(
        shortened(name, 28), id=f"mode-channel-{channel.index}", title=title_of(channel), **attributes
    )


@Action
def toggle_channel(tab: Tab, position: int) -> Changes:
    chosen, channel = _chosen(tab), tab.tube.with_dyes.channel(position)
    chosen = [other for other in chosen if other != channel] if channel in chosen else [*chosen, channel]
    return MODES["channels"][panel_key(tab.sample)].set([key_of(tab.tube.with_dyes, each) for each in chosen])


@Action
def choose_mode_channels(tab: Tab, keys: list[str] | None) -> Changes:
    """None is all the stains."""
    others = {key: each for key, each in tab.read(MODES).channels.items() if key != panel_key(tab.sample)}
    return MODES.set(channels=others if keys is None else {**others, panel_key(tab.sample): keys})


bind(
    Control(Id.MODE_RULE, MODES["options"]["rule"]),
    *(Control(f"mode-{name}", MODES["options"][name], taken) for name, taken in _NUMBERS.items()),
)
