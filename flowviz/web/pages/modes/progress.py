"""Starts, follows and cancels the page's two jobs: the search, then the table as channels are added."""

from enum import auto
from functools import partial

from dash import html

from flowviz.analysis.mode_records import read_steps, record_findings, record_steps
from flowviz.analysis.modes import channels_of
from flowviz.errors import FlowvizError
from flowviz.figures.modes import STEP_HEADINGS, step_rows
from flowviz.web.jobs import Job, Task
from flowviz.web.pages.modes.state import SEARCH, SEARCHING, Searching, is_pooled, pooled_search
from flowviz.web.sections import CLOSE_DIALOG, DIALOG, PLACE
from flowviz.web.tab import Tab
from flowviz.web.turns import Waiting
from flowviz.web.widgets import Child, button, table
from flowviz.web.wiring.actions import Action
from flowviz.web.wiring.heavy import POLL_SECONDS, progress_bar
from flowviz.web.wiring.painters import Painting, painter
from flowviz.web.wiring.registry import Ids
from flowviz.web.wiring.sections import Changes


class Id(Ids):
    MODES_STATUS = auto()
    MODE_STEPS = auto()


@painter([*SEARCH, SEARCHING["stopped"]], DIALOG["name"].equals(None))
def follow_search(tab: Tab) -> Painting:
    """Opening the page is enough to start a search."""
    painting = Painting(html={Id.MODES_STATUS: [], Id.MODE_STEPS: []})
    found = job = None
    try:
        if not is_pooled(tab):
            found = tab.search.job().key if tab.search.found else None
            job = _advance(tab, painting)
        elif (pooled := pooled_search(tab)).found:
            found = pooled.job.key
        else:
            doing = "Searching the tubes together"
            job = _follow(tab, painting, pooled.job, pooled.task, Id.MODES_STATUS, doing)
    except FlowvizError as refusal:
        again = button("Try again", **find_modes.on_click())
        painting.html[Id.MODE_STEPS if found else Id.MODES_STATUS] = [
            html.P(str(refusal), role="alert"),
            again,
        ]
    if (before := tab.read(SEARCHING).job) and before != job:
        Job(tab.workspace.folder, before).cancel()
    painting.changes = SEARCHING.set(job=job, found=found)
    return painting


def _advance(tab: Tab, painting: Painting) -> str | None:
    """Returns the key of the job that is under way, if any."""
    search, found = tab.search, tab.search.found
    channels = channels_of(tab.sample, search.settings)
    job, task = search.job(), partial(record_findings, search.opener, search.settings)
    place, doing = Id.MODES_STATUS, "Finding modes"
    if found:
        job, task = search.job("steps"), partial(record_steps, search.opener, search.settings)
        if (record := job.result() if len(channels) > 1 else b"[]") is not None:
            steps = step_rows(found.summary, read_steps(record))
            rows: list[list[Child]] = [[html.Span(added, title=added), *numbers] for added, *numbers in steps]
            painting.html[Id.MODE_STEPS] = [table(STEP_HEADINGS, rows, "numbers")]
            return None
        place, doing = Id.MODE_STEPS, "Adding channels one by one"
    return _follow(tab, painting, job, task, place, doing)


def _follow(tab: Tab, painting: Painting, job: Job, task: Task, place: Id, doing: str) -> str | None:
    """Paints the job's progress in `place`, and returns its key unless the user has cancelled it."""
    if tab.read(SEARCHING).stopped == job.key:
        resume = button(
            "Continue" if place is Id.MODE_STEPS else "Find modes", look="primary", **find_modes.on_click()
        )
        painting.html[place] = [html.P("Cancelled."), resume]
        return None
    try:
        bar = progress_bar(doing, job.follow(task))
    except Waiting as waiting:
        bar = progress_bar(str(waiting), None)
    painting.html[place] = [
        *bar,
        button("Cancel", id="cancel-modes", **SEARCHING.set(stopped=job.key).on_click()),
    ]
    painting.again_in = POLL_SECONDS
    return job.key


@painter([SEARCHING["job"]], PLACE["page"].differs_from("modes") & SEARCHING["job"].differs_from(None))
def keep_searching(tab: Tab) -> Painting:
    """A search that has begun goes on while the user looks at the maps, and then marks them."""
    if (key := tab.read(SEARCHING).job) and Job(tab.workspace.folder, key).keep_going():
        return Painting(again_in=3 * POLL_SECONDS)
    return Painting(changes=SEARCHING.replace(Searching()) | tab.refresh())


@Action
def find_modes(tab: Tab) -> Changes:
    return SEARCHING.set(stopped=None) | CLOSE_DIALOG | tab.refresh()
