"""The frame of the page, and the callbacks that mount the page and the dialog on show.

Every mounted component slows every callback a little, so nothing is mounted before it is needed.
"""

from collections.abc import Mapping
from enum import auto
from functools import cache
from typing import Any

from dash import Input, Output, State, dcc, html
from dash.development.base_component import Component

from flowviz.web import session
from flowviz.web.pages import DIALOGS, PAGES
from flowviz.web.pages.modes import on_show
from flowviz.web.panels import axes, contours, samples, smoothing, undo, workspace
from flowviz.web.sections import DIALOG, PLACE, SESSION
from flowviz.web.wiring import actions, exports
from flowviz.web.wiring.registry import Ids, Json, callback, script, unrendered
from flowviz.web.wiring.sections import SECTIONS


class Id(Ids):
    APP = auto()
    STARTING = auto()
    VIEW = auto()
    FRAME = auto()
    LOADED = auto()
    KEPT_VIEW = auto()
    ADDRESS = auto()
    PAGE_NAME = auto()
    PAGE = auto()
    DIALOG_NAME = auto()
    DIALOG = auto()
    CONNECTION = auto()
    NOTICES = auto()


def shell() -> html.Div:
    """All that is there until `start` has found the tab's view."""
    kept = [SESSION.id, *(section.id for section in session.stored_sections())]
    stores = [dcc.Store(Id.LOADED, data=kept), dcc.Store(Id.KEPT_VIEW)]
    return html.Div([unrendered(stores, Id.STARTING), html.Div(id=Id.FRAME)], id=Id.APP)


def view(values: Mapping[str, Any]) -> html.Noscript:
    """The store of each section, with its entry in `values`."""
    return unrendered([dcc.Store(key, data=values.get(key)) for key in SECTIONS], Id.VIEW)


@cache
def frame() -> html.Div:
    links = [
        html.A(page.title, href=f"#{name}", **PLACE["page"].equals(name).marks())
        for name, page in PAGES.items()
    ]
    header = [
        html.H1("flowviz"),
        html.Nav(links),
        undo.layout(),
        workspace.bar_layout(),
    ]
    status = [
        on_show.banner_layout(),
        exports.progress_layout(),
        html.Div(id=Id.CONNECTION, role="status"),
        html.Div(id=Id.NOTICES, className="notices", role="status"),
    ]
    with_sidebar = PLACE["page"].equals(*(name for name, page in PAGES.items() if page.sidebar))
    sidebar = [samples.layout(), axes.layout(), smoothing.layout(), contours.layout()]
    parts = [
        html.Header(header, id="top"),
        html.Aside(sidebar, id="sidebar", **with_sidebar.shows()),
        html.Main(id=Id.PAGE),
        html.Footer(status, id="status-line"),
        html.Div(id=Id.DIALOG),
        dcc.Location(Id.ADDRESS),
        dcc.Store(Id.PAGE_NAME),
        dcc.Store(Id.DIALOG_NAME),
        *session.heartbeat_layout(),
        actions.layout(),
    ]
    return html.Div(parts, className="frame mounted")


@cache
def page_named(name: str) -> html.Div:
    return html.Div(PAGES[name].layout(), className="page mounted", id=f"page-{name}")


@cache
def dialog_named(name: str) -> html.Dialog:
    return DIALOGS[name]()


def everything() -> list[Component]:
    """All that can be mounted, for checking the callbacks' ids."""
    later = [layout() for page in PAGES.values() for layout in page.mounts_later]
    return [shell(), view({}), frame(), *map(page_named, PAGES), *map(dialog_named, DIALOGS), *later]


def start(kept: Json) -> list[Component]:
    """The sections are mounted with their values. As outputs, they would cost the browser over a second:
    Dash lists every callback once for each section that it watches, and compares all of those in pairs.
    """
    return [view(session.first_view(kept).stores), frame()]


def mount_page(name: str | None) -> html.Div | None:
    return page_named(name) if name in PAGES else None


def mount_dialog(name: str | None) -> html.Dialog | None:
    return dialog_named(name) if name in DIALOGS else None


def _mounts(function: Any, holder: Id, section: Input, field: str, name_store: Id) -> None:
    name = (name_store, "data")
    callback(script("ifChanged", field), lambda: [Output(*name), section, State(*name)])
    callback(function, lambda: [Output(holder, "children"), Input(*name)], prevent_initial_call=True)


callback(script("keptView"), lambda: [Output(Id.KEPT_VIEW, "data"), Input(Id.LOADED, "data")])
callback(
    start,
    lambda: [Output(Id.FRAME, "children"), Input(Id.KEPT_VIEW, "data")],
    prevent_initial_call=True,
)
callback(
    script("placeOf", list(PAGES)),
    lambda: [PLACE.output, Input(Id.ADDRESS, "hash")],
    prevent_initial_call="initial_duplicate",
)
callback(script("followView"), lambda: [s.input for s in SECTIONS.values()])
_mounts(mount_page, Id.PAGE, PLACE.input, "page", Id.PAGE_NAME)
_mounts(mount_dialog, Id.DIALOG, DIALOG.input, "name", Id.DIALOG_NAME)
