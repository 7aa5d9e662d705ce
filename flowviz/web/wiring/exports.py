"""Actions that make a file. One that must read many events runs as a job, which waits its turn.

In a thread of the server it would slow everyone's sliders, and hold up this tab's other actions.
"""

import json
import secrets
from collections.abc import Callable
from enum import auto
from functools import partial
from importlib import import_module
from typing import Any

from dash import html

from flowviz.analysis.settings import Settings
from flowviz.errors import FlowvizError
from flowviz.web.jobs import Job
from flowviz.web.sections import CLOSE_DIALOG
from flowviz.web.tab import Tab
from flowviz.web.widgets import button
from flowviz.web.wiring.actions import Action, Result, delivered
from flowviz.web.wiring.painters import Painting, painter
from flowviz.web.wiring.registry import Ids, Json
from flowviz.web.wiring.sections import Changes, Section
from flowviz.web.workspace import Workspace

MANY_EVENTS = 1_500_000  # fewer take less time than starting a job does
POLL_SECONDS = 0.4


class Id(Ids):
    EXPORT_PROGRESS = auto()
    EXPORT_WORDS = auto()


class Order(Settings):
    """All that another process needs to run the export as it was asked for."""

    ticket: str
    action: str
    argument: Any
    view: Json


class Exporting(Settings):
    order: Order | None = None


EXPORTING = Section("exporting", Exporting, stored=False)
_UNDER_WAY = EXPORTING["order"].differs_from(None)
_exports: dict[str, "Export"] = {}


class Export(Action):
    def __init__(self, function: Callable[..., Result], reads: Callable[[Tab], int]) -> None:
        super().__init__(function)
        self._reads = reads
        _exports[self.name] = self

    def run(self, tab: Tab, given: object) -> Result:
        if self._reads(tab) < MANY_EVENTS:
            return self.run_here(tab, given)
        if tab.read(EXPORTING).order is not None:
            raise FlowvizError("Another file is still being made. Wait for it, or cancel it.")
        order = Order(ticket=secrets.token_hex(16), action=self.name, argument=given, view=dict(tab.stores))
        return EXPORTING.set(order=order) | CLOSE_DIALOG

    def run_here(self, tab: Tab, given: object) -> Result:
        return super().run(tab, given)


def export(reads: Callable[[Tab], int]) -> Callable[[Callable[..., Result]], Export]:
    """A decorator like `Action`. `reads(tab)` gives the number of events that it will go through."""
    return lambda function: Export(function, reads)


def one_tube(tab: Tab) -> int:
    return tab.sample.n_events


def every_tube(tab: Tab) -> int:
    counts = {stored.id: max(stored.event_counts) for stored in tab.workspace.entries()}
    return sum(counts.get(entry.file, 0) for entry in tab.document.samples)


def progress_layout() -> html.Div:
    cancel = button("Cancel", id=cancel_export.name, **cancel_export.on_click())
    parts = [html.Span(id=Id.EXPORT_WORDS), html.Progress(), cancel, follow_export.stores()]
    return html.Div(parts, id=Id.EXPORT_PROGRESS, role="status", **_UNDER_WAY.shows())


@painter([EXPORTING], _UNDER_WAY)
def follow_export(tab: Tab) -> Painting:
    if (order := tab.read(EXPORTING).order) is None:
        return Painting()
    job, done = Job(tab.workspace.folder, order.ticket), EXPORTING.set(order=None)
    try:
        if (result := job.result()) is not None:
            return Painting(changes=done, data={"exported": json.loads(result)})
        waiting = job.follow(partial(_make, tab.workspace, order)) is None
    except FlowvizError as refusal:
        return Painting(changes=done, data={"exported": {"refusal": str(refusal)}})
    words = "Waiting for other work to finish…" if waiting else "Making your file. You can go on working."
    return Painting(text={Id.EXPORT_WORDS: words}, again_in=POLL_SECONDS)


@Action
def cancel_export(tab: Tab) -> Changes:
    if (order := tab.read(EXPORTING).order) is not None:
        Job(tab.workspace.folder, order.ticket).cancel()
    return EXPORTING.set(order=None)


def _make(workspace: Workspace, order: Order, _progress: Callable[[float], object]) -> bytes:
    """In the job’s process. It opens only the caller’s `workspace`, whichever one the order names."""
    import_module("flowviz.web.layout")  # which declares every page's actions and sections
    if order.action not in _exports:
        raise FlowvizError("That file cannot be made. Reload the page, and try again.")
    tab = Tab(order.view, workspace)
    return json.dumps(delivered(tab, _exports[order.action].run_here(tab, order.argument))).encode()
