"""Starts, follows and cancels the page's two jobs: the search, then the table as channels are added."""

from functools import partial

from dash import html

from flowviz.analysis.mode_records import read_steps, record_findings, record_steps
from flowviz.analysis.modes import channels_of
from flowviz.errors import FlowvizError
from flowviz.figures.modes import STEP_HEADINGS, step_rows
from flowviz.web import live
from flowviz.web.jobs import Job
from flowviz.web.live import Request, Update
from flowviz.web.pages.modes.searches import SEARCH_WATCHES, job_for, known_findings, search_of, state_of
from flowviz.web.widgets import Child, button, table

POLL_SECONDS = 0.3


@live.frame("mode-search", [*SEARCH_WATCHES, "modes.stopped"], "page=modes & dialog!=mode-options")
def follow_search(request: Request) -> Update:
    """Opening the page is enough to start a search."""
    update = Update(html={"modes-status": [], "mode-steps": []})
    update.state = {"modes.job": None, "modes.found": None}
    try:
        _advance(request, update)
    except FlowvizError as refusal:
        again = button("Try again", **live.runs("find-modes"))
        place = "mode-steps" if update.state["modes.found"] else "modes-status"
        update.html[place] = [html.P(str(refusal), role="alert"), again]
    before = state_of(request).job
    if before and before != update.state["modes.job"]:
        Job(request.workspace.folder, before).cancel()
    return update


def _advance(request: Request, update: Update) -> None:
    search = search_of(request)
    channels = channels_of(request.sample, search)
    open_sample = partial(request.workspace.sample, request.choice.id, request.choice.dataset)
    job, task = job_for(request, search), partial(record_findings, open_sample, search)
    place, doing = "modes-status", "Finding modes"
    if found := known_findings(request, search):
        update.state["modes.found"] = job.key
        job, task = job_for(request, search, "steps"), partial(record_steps, open_sample, search)
        if (record := job.result() if len(channels) > 1 else b"[]") is not None:
            steps = step_rows(found.summary, read_steps(record))
            rows: list[list[Child]] = [[html.Span(added, title=added), *numbers] for added, *numbers in steps]
            update.html["mode-steps"] = [table(STEP_HEADINGS, rows, "numbers")]
            return
        place, doing = "mode-steps", "Adding channels one by one"
    if state_of(request).stopped == job.key:
        resume = button("Continue" if found else "Find modes", look="primary", **live.runs("find-modes"))
        update.html[place] = [html.P("Cancelled."), resume]
        return
    fraction = job.follow(task)
    # The page keeps the bar and its button from poll to poll, or a click could land between two of them.
    del update.html[place]
    words = "Waiting for other searches to finish" if fraction is None else doing
    update.data["modeProgress"] = {"place": place, "words": f"{words}…", "fraction": fraction}
    update.state["modes.job"] = job.key
    update.again_in = POLL_SECONDS


@live.frame("mode-search-elsewhere", ["modes.job"], "page!=modes & modes.job")
def keep_searching(request: Request) -> Update:
    """A search that has begun goes on while the user looks at the maps, and then marks them."""
    if (key := state_of(request).job) is None:
        return Update()
    job = Job(request.workspace.folder, key)
    if job.keep_going():
        return Update(again_in=3 * POLL_SECONDS)
    found = state_of(request).found or (None if job.result() is None else key)
    return Update(state={"modes.job": None, "modes.found": found})


@live.action("find-modes")
def find_again(request: Request) -> Update:
    return Update(state={"modes.stopped": None, "dialog": None}, data={"modeRetry": True})
