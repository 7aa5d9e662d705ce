"""The Modes page: how many populations there are in many channels at once, how big, and where."""

from dash import html
from dash.development.base_component import Component

from flowviz.figures import palette
from flowviz.web.pages.modes import naming, options, pooled, progress, results
from flowviz.web.pages.modes.state import ALONE, FOUND, FOUND_ALONE, FOUND_TOGETHER, POOLING, SEARCHING
from flowviz.web.sections import DIALOG, FOCUS, MODES
from flowviz.web.widgets import button, field, plot, region, segments, tick
from flowviz.web.wiring.controls import Control, bind
from flowviz.web.wiring.registry import Json

_MARKED, _TUBES = "modes-marked", "modes-tubes"


def layout() -> list[Component]:
    download = results.download_modes.on_click() | FOUND.shows()
    name = DIALOG.set(name=naming.Id.MODE_NAMING).on_click() | FOUND.shows()
    strip = [
        field("Tubes to search", segments(_TUBES, {"one": "This tube", "all": "All tubes"}), hidden=True),
        html.H2(id=results.Id.MODES_TITLE),
        html.P(id=results.Id.MODES_NOTE, className="note"),
        button(
            "Channels and rule…",
            id="show-mode-options",
            **DIALOG.set(name=options.Id.MODE_OPTIONS).on_click(),
        ),
        button("Name and keep…", id="show-mode-naming", **name),
        button("Download CSV", id="download-modes", **download),
    ]
    found, together = FOUND_ALONE.shows(), FOUND_TOGETHER.shows()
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
            html.Div(id=results.Id.MODE_TABLE, className="scrolls modes-table"),
            found,
        ),
        _card(
            "modes-heat",
            "Markers",
            _heat_key(html.Span(id=results.Id.MODE_HEAT_NOTE)),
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
            ALONE.shows(),
        ),
        _card(
            "modes-steps",
            "As channels are added",
            [],
            html.Div(id=progress.Id.MODE_STEPS, className="scrolls"),
            found,
        ),
        _card(
            "pooled-list",
            "Modes",
            [html.P("The same in every tube", className="note")],
            html.Div(id=pooled.Id.POOLED_TABLE, className="scrolls modes-table"),
            together,
        ),
        _card(
            "pooled-heat",
            "Markers",
            _heat_key(html.Span("Medians")),
            plot(pooled.Id.POOLED_HEAT_MAP, "Heat map of modes against markers"),
            together,
        ),
        _card(
            "pooled-where",
            "Share (%) by",
            [html.Div(id=pooled.Id.POOLED_SHARES_BY, className="chips")],
            html.Div(id=pooled.Id.POOLED_SHARES, className="scrolls"),
            together,
        ),
    ]
    painters = (
        progress.follow_search,
        results.name_search,
        results.list_modes,
        results.draw_mode_map,
        pooled.list_pooled_modes,
        pooled.list_pooled_shares,
    )
    return [
        html.Div(strip, className="strip"),
        html.Div(cards, id="modes", **POOLING["tubes"].equals("all").marks()),
        *(each.stores() for each in painters),
    ]


def _card(card_id: str, title: str, tools: list[Component], body: Component, when: Json) -> html.Section:
    return html.Section([html.Header([html.H3(title), *tools]), body], id=card_id, className="card", **when)


def _heat_key(what: html.Span) -> list[Component]:
    ramp = html.Span(
        className="ramp", style={"background": f"linear-gradient(90deg, {', '.join(palette.BLUES)})"}
    )
    return [html.P([what, ": negative", ramp, "brightest"], className="note")]


def _map_tools() -> list[Component]:
    unzoom = FOCUS.set(zoom=None).on_click() | FOCUS["zoom"].differs_from(None).shows()
    return [button("Reset zoom", look="link", **unzoom), tick(_MARKED, "Mark on the Maps page")]


bind(Control(_MARKED, MODES["marked"], "ticked"))
bind(Control(_TUBES, POOLING["tubes"]))
