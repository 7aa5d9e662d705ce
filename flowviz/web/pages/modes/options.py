"""The dialog that says what to search: channels, rule and grid."""

from dash import dcc, html
from dash.development.base_component import Component

from flowviz.analysis.channel_choice import key_of
from flowviz.analysis.mode_channels import in_reading_order, marker_names, stained_channels
from flowviz.analysis.settings import ModeOptions
from flowviz.cytometry.channel import Channel
from flowviz.cytometry.roles import title_of
from flowviz.density.modes import RULES
from flowviz.figures.description import shortened
from flowviz.web import live
from flowviz.web.live import Request, Update
from flowviz.web.pages.modes.searches import search_of
from flowviz.web.widgets import button, dialog, field, number, options, row

_ALL_CELLS = {"view.plane.mode": None}  # another search numbers its modes afresh
_NUMBERS = {
    "bins": ("Bins per variable", 2),
    "threshold": ("Count threshold", 0),
    "top": ("Top bins to examine", 1),
}


def dialog_layout() -> html.Dialog:
    shortcuts = [
        html.H3("Channels"),
        html.P(id="mode-channel-count", className="note"),
        button(
            "All stains",
            look="link",
            id="mode-all-stains",
            **live.sets({**_ALL_CELLS, "modes.options.channels": None}),
        ),
        button(
            "None",
            look="link",
            id="mode-no-channels",
            **live.sets({**_ALL_CELLS, "modes.options.channels": []}),
        ),
    ]
    rule = live.bound(dcc.RadioItems(options(RULES), id="mode-rule"), "modes.options.rule", resets=_ALL_CELLS)
    numbers = [
        field(
            title,
            live.bound(number(f"mode-{name}", min=least, step=1), f"modes.options.{name}", resets=_ALL_CELLS),
        )
        for name, (title, least) in _NUMBERS.items()
    ]
    return dialog(
        "mode-options",
        "What to search",
        html.Div(shortcuts, className="shortcuts"),
        html.Div(id="mode-channels", className="scrolls"),
        field("What counts as a mode", rule),
        html.P(
            "The first rule suits any number of channels. The others are the published ones: in many "
            "channels they split populations, or find none.",
            className="note",
        ),
        row(*numbers),
        row(
            button(
                "Reset to defaults",
                look="link",
                **live.sets({**_ALL_CELLS, "modes.options": ModeOptions().model_dump()}),
            ),
            button("Find modes", look="primary", id="find-modes", **live.runs("find-modes")),
        ),
    )


def _chosen(request: Request) -> list[Channel]:
    keys = search_of(request).channels
    return list(stained_channels(request.sample) if keys is None else map(request.sample.channel, keys))


@live.frame("mode-channels", ["sample", "modes.options.channels"], "dialog=mode-options")
def list_channels(request: Request) -> Update:
    sample, chosen = request.sample, _chosen(request)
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
    count = f"{len(chosen)} chosen, compensated as the maps are, each on its automatic scale"
    return Update(html={"mode-channels": content}, text={"mode-channel-count": count})


def _chip(channel: Channel, name: str, chosen: bool) -> html.Button:
    attributes: live.Json = {
        "aria-pressed": str(chosen).lower(),
        **live.runs("toggle-channel", channel.index),
    }
    return button(
        shortened(name, 28), id=f"mode-channel-{channel.index}", title=title_of(channel), **attributes
    )


@live.action("toggle-channel")
def toggle_channel(request: Request) -> Update:
    chosen, channel = _chosen(request), request.sample.channel(request.argument)
    chosen = [other for other in chosen if other != channel] if channel in chosen else [*chosen, channel]
    return Update(
        state={**_ALL_CELLS, "modes.options.channels": [key_of(request.sample, each) for each in chosen]}
    )
