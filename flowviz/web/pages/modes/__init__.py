"""The Modes page: how many populations there are in many channels at once, how big, and where."""

from dash import dcc, html
from dash.development.base_component import Component

from flowviz.figures import palette
from flowviz.web import live
from flowviz.web.pages.modes import options, progress, results
from flowviz.web.widgets import button, plot, region
from flowviz.web.widgets import options as choices

__all__ = ["layout", "progress", "results"]  # importing those two registers their frames


def layout() -> list[Component]:
    download = {**live.runs("download-modes"), **live.shown_when("modes.found")}
    strip = [
        html.H2(id="modes-title"),
        html.P(id="modes-note", className="note"),
        button("Channels and rule…", id="show-mode-options", **live.sets({"dialog": "mode-options"})),
        button("Download CSV", id="download-modes", **download),
    ]
    found = live.shown_when("modes.found")
    cards = [
        html.Section(
            html.Div(id="modes-status"),
            id="modes-waiting",
            className="card",
            **live.shown_when("!modes.found"),
        ),
        _card(
            "modes-list",
            "Modes",
            [html.P("Click one to see its cells", className="note")],
            html.Div(id="mode-table", className="scrolls"),
            found,
        ),
        _card(
            "modes-heat",
            "Markers",
            _heat_key(),
            plot("mode-heat-map", "Heat map of modes against markers"),
            found,
        ),
        _card(
            "modes-where",
            "Map",
            _map_tools(),
            region("mode-map-region", [plot("mode-map", "Map with the modes marked", "map")]),
            {},
        ),
        _card(
            "modes-steps", "As channels are added", [], html.Div(id="mode-steps", className="scrolls"), found
        ),
    ]
    return [html.Div(strip, className="strip"), html.Div(cards, id="modes"), options.dialog_layout()]


def _card(card_id: str, title: str, tools: list[Component], body: Component, when: live.Json) -> html.Section:
    return html.Section([html.Header([html.H3(title), *tools]), body], id=card_id, className="card", **when)


def _heat_key() -> list[Component]:
    ramp = html.Span(
        className="ramp", style={"background": f"linear-gradient(90deg, {', '.join(palette.BLUES)})"}
    )
    return [html.P([html.Span(id="mode-heat-note"), ": negative", ramp, "brightest"], className="note")]


def _map_tools() -> list[Component]:
    unzoom = {**live.sets({"view.plane.zoom": None}), **live.shown_when("view.plane.zoom")}
    marked = dcc.Checklist(choices({"on": "Mark on the Maps page"}), id="modes-marked")
    return [button("Reset zoom", look="link", **unzoom), live.bound(marked, "modes.marked", "ticked")]
