"""A tab's life: the view that it starts from, and the heartbeat that stores it and keeps it current."""

import secrets
import time
from contextlib import suppress
from enum import auto
from typing import Any

from dash import Input, Output, dcc
from dash.development.base_component import Component
from werkzeug.exceptions import Forbidden, HTTPException

from flowviz.errors import FlowvizError
from flowviz.web import access
from flowviz.web.sections import SESSION, Session
from flowviz.web.storage.experiments import Experiments
from flowviz.web.tab import Tab
from flowviz.web.wiring.actions import Action
from flowviz.web.wiring.callbacks import tab_callback
from flowviz.web.wiring.failures import reason_for
from flowviz.web.wiring.registry import Ids, Json, callback, script
from flowviz.web.wiring.sections import SECTIONS, Changes, Section

_BEAT_MS = 2000


class Id(Ids):
    HEARTBEAT = auto()
    BEAT = auto()


def stored_sections() -> list[Section[Any]]:
    return [section for section in SECTIONS.values() if section.stored]


def first_view(kept: Json) -> Tab:
    """What the browser `kept` over a reload, or else the workspace's latest view, or else the defaults."""
    try:
        session = SESSION.model.parse(kept.get(SESSION.id) or {})
        workspace = access.workspace_named(session.workspace)
        state = {section.name: kept.get(section.id) for section in stored_sections()}
    except (FlowvizError, HTTPException):
        workspace = access.workspace_on_load()
        Experiments(workspace).ids()  # which brings what an earlier release stored up to date, views too
        latest = workspace.views.latest()
        session, state = Session(view=secrets.token_hex(8)), latest.state if latest else {}
    session = session.but(workspace=workspace.id)
    defaults = {key: section.model().model_dump(mode="json") for key, section in SECTIONS.items()}
    tab = Tab(defaults).after(SESSION.replace(session) | restored(state))
    return tab.after(tab.catch_up())


def restored(state: Json) -> Changes:
    """To a stored view. A section that is absent, or that cannot be used, goes back to its defaults."""
    changes = Changes()
    for section in stored_sections():
        settings = section.model()
        with suppress(FlowvizError):
            settings = section.model.parse(state.get(section.name) or {})
        changes |= section.replace(settings)
    return changes


def heartbeat_layout() -> list[Component]:
    return [dcc.Interval(Id.HEARTBEAT, _BEAT_MS), dcc.Store(Id.BEAT)]


@tab_callback([Output(Id.BEAT, "data")], [Input(Id.HEARTBEAT, "n_intervals")], prevent_initial_call=True)
def beat(tab: Tab, _count: int) -> Json:
    behind, complaint = False, ""
    try:
        behind = bool(tab.catch_up().items)
        tab.workspace.visit()
        _store_view(tab)
    except Forbidden:
        return {"shut_out": True}
    except Exception as error:
        complaint = reason_for(error)
    return {"behind": behind, "complaint": complaint}


def _store_view(tab: Tab) -> None:
    """A tab that only shows the view it started from adds nothing to the list."""
    views, view_id = tab.workspace.views, tab.read(SESSION).view
    before = views.read(view_id) or views.latest()
    state = {section.name: tab.read(section).model_dump(mode="json") for section in stored_sections()}
    if before is None or (before.state != state and restored(before.state) != restored(state)):
        views.save(view_id, time.time_ns() // 1000, state)


@Action
def catch_up(tab: Tab) -> None:
    """Every action's answer brings the view up to date, so there is nothing more to do."""


@Action
def refresh(tab: Tab) -> Changes:
    return tab.refresh()


callback(script("hearBeat"), lambda: [Input(Id.BEAT, "data")], prevent_initial_call=True)
