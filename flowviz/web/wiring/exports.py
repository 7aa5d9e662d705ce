"""Actions that make a file. Most run as a job, which waits its turn, shows progress and can be cancelled.

In a thread of the server they would slow everyone's sliders. So the server makes a file itself only if it
needs few events, and only one at a time.
"""

import json
import secrets
import threading
from collections.abc import Callable
from contextlib import suppress
from enum import auto
from functools import partial
from importlib import import_module
from typing import Annotated, Any

from dash import html
from pydantic import Field

from flowviz.analysis.settings import Settings
from flowviz.errors import FlowvizError
from flowviz.experiment.gathering import Unfinished
from flowviz.web.downloads import withdraw
from flowviz.web.jobs import Job, within_bounds
from flowviz.web.sections import CLOSE_DIALOG
from flowviz.web.tab import Tab
from flowviz.web.turns import Waiting
from flowviz.web.widgets import button
from flowviz.web.wiring import heavy
from flowviz.web.wiring.actions import Action, Result, delivered, described
from flowviz.web.wiring.painters import Painting, painter
from flowviz.web.wiring.registry import Ids, Json
from flowviz.web.wiring.sections import Changes, Section
from flowviz.web.workspace import Workspace


class Id(Ids):
    EXPORT_PROGRESS = auto()
    EXPORT_WORDS = auto()


class Order(Settings):
    """All that another process needs to run the export as it was asked for."""

    ticket: Annotated[str, Field(pattern="^[0-9a-f]{32}$")]
    action: str
    argument: Any
    view: Json


class Exporting(Settings):
    order: Order | None = None


EXPORTING = Section("exporting", Exporting, stored=False)
_UNDER_WAY = EXPORTING["order"].differs_from(None)
_exports: dict[str, "Export"] = {}
_made_here = threading.Lock()


class Export(Action):
    def __init__(self, function: Callable[..., Result], reads: Callable[[Tab], int]) -> None:
        super().__init__(function)
        self._reads = reads
        _exports[self.name] = self

    def outcome(self, tab: Tab, given: object) -> Json:
        if self._reads(tab) < heavy.MANY_EVENTS and _made_here.acquire(blocking=False):
            try:
                with suppress(Unfinished):
                    return super().outcome(tab, given)
            finally:
                _made_here.release()
        if tab.read(EXPORTING).order is not None:
            raise FlowvizError("Another file is still being made. Wait for it, or cancel it.")
        order = Order(ticket=secrets.token_hex(16), action=self.name, argument=given, view=dict(tab.stores))
        return described(tab, EXPORTING.set(order=order) | CLOSE_DIALOG)


def export(reads: Callable[[Tab], int] = lambda tab: 0) -> Callable[[Callable[..., Result]], Export]:
    """A decorator like `Action`.

    Args:
        reads: Gives the number of events that it will go through. Leave it out if the page has probably
            worked the numbers out already, and give the `Gatherer` the `patience` of the tab.
    """
    return lambda function: Export(function, reads)


def patience(tab: Tab) -> float | None:
    """The seconds after which an export stops reading tubes in the server, and becomes a job."""
    return None if tab.allowed else heavy.SLICE


def progress_layout() -> html.Div:
    cancel = button("Cancel", id=cancel_export.name, **cancel_export.on_click())
    parts = [heavy.progress_place(Id.EXPORT_WORDS), cancel, follow_export.stores()]
    return html.Div(parts, id=Id.EXPORT_PROGRESS, role="status", **_UNDER_WAY.shows())


@painter([EXPORTING], _UNDER_WAY)
def follow_export(tab: Tab) -> Painting:
    if (order := tab.read(EXPORTING).order) is None:
        return Painting()
    job, done = Job(tab.workspace.folder, order.ticket), EXPORTING.set(order=None)
    try:
        if (result := job.result()) is not None:
            return Painting(changes=done, data={"exported": json.loads(result)})
        bar = heavy.progress_bar("Making your file", job.follow(partial(_make, tab.workspace, order)))
    except Waiting as waiting:
        bar = heavy.progress_bar(str(waiting), None)
    except FlowvizError as refusal:
        return Painting(changes=done, data={"exported": {"refusal": str(refusal)}})
    return Painting(html={Id.EXPORT_WORDS: bar}, again_in=heavy.POLL_SECONDS)


@Action
def cancel_export(tab: Tab) -> Changes:
    if (order := tab.read(EXPORTING).order) is not None:
        Job(tab.workspace.folder, order.ticket).cancel()
        withdraw(tab.workspace, order.ticket)
    return EXPORTING.set(order=None)


def _make(workspace: Workspace, order: Order, progress: Callable[[float], object]) -> bytes:
    """In the job’s process. It opens only the caller’s `workspace`, whichever one the order names."""
    import_module("flowviz.web.layout")  # which declares every page's actions and sections
    if order.action not in _exports:
        raise FlowvizError("That file cannot be made. Reload the page, and try again.")
    tab = Tab(order.view, workspace)
    with within_bounds(progress):
        made = delivered(tab, _exports[order.action].run(tab, order.argument), order.ticket)
    return json.dumps(made).encode()
