"""The Modes page: how many populations there are in many channels at once, how big, and where."""

from dash import html
from dash.development.base_component import Component

from flowviz.figures import palette
from flowviz.web.pages.modes import options, progress, results
from flowviz.web.pages.modes.state import FOUND, SEARCHING
from flowviz.web.sections import DIALOG, FOCUS, MODES
from flowviz.web.widgets import button, plot, region, tick
from flowviz.web.wiring.controls import Control, bind
from flowviz.web.wiring.registry import Json

_MARKED = "modes-marked"


def layout() -> list[Component]:
    download = results.download_modes.on_click() | FOUND.shows()
    strip = [
        html.H2(id=results.Id.MODES_TITLE),
        html.P(id=results.Id.MODES_NOTE, className="note"),
        button(
            "Channels and rule…",
            id="show-mode-options",
            **DIALOG.set(name=options.Id.MODE_OPTIONS).on_click(),
        ),
        button("Download CSV", id="download-modes", **download),
    ]
    found = FOUND.shows()
    cards = [
        html.Section(
            html.Div(id=progress.Id.MODES_STATUS),
            id="modes-waiting",
            className="card",
            **SEARCHING["found"].equals(None).shows(),
        ),
        _card(
            "modes-list",
            "Modes",
            [html.P("Click one to see its cells", className="note")],
            html.Div(id=results.Id.MODE_TABLE, className="scrolls"),
            found,
        ),
        _card(
            "modes-heat",
            "Markers",
            _heat_key(),
            plot(results.Id.MODE_HEAT_MAP, "Heat map of modes against markers"),
            found,
        ),
        _card(
            "modes-where",
            "Map",
            _map_tools(),
            region(
                results.Id.MODE_MAP_REGION, [plot(results.Id.MODE_MAP, "Map with the modes marked", "map")]
            ),
            {},
        ),
        _card(
            "modes-steps",
            "As channels are added",
            [],
            html.Div(id=progress.Id.MODE_STEPS, className="scrolls"),
            found,
        ),
    ]
    painters = (progress.follow_search, results.name_search, results.list_modes, results.draw_mode_map)
    return [
        html.Div(strip, className="strip"),
        html.Div(cards, id="modes"),
        *(each.stores() for each in painters),
    ]


def _card(card_id: str, title: str, tools: list[Component], body: Component, when: Json) -> html.Section:
    return html.Section([html.Header([html.H3(title), *tools]), body], id=card_id, className="card", **when)


def _heat_key() -> list[Component]:
    ramp = html.Span(
        className="ramp", style={"background": f"linear-gradient(90deg, {', '.join(palette.BLUES)})"}
    )
    return [
        html.P([html.Span(id=results.Id.MODE_HEAT_NOTE), ": negative", ramp, "brightest"], className="note")
    ]


def _map_tools() -> list[Component]:
    unzoom = FOCUS.set(zoom=None).on_click() | FOCUS["zoom"].differs_from(None).shows()
    return [button("Reset zoom", look="link", **unzoom), tick(_MARKED, "Mark on the Maps page")]


bind(Control(_MARKED, MODES["marked"], "ticked"))
