"""Painters that may have many events to read. They wait their turn, show progress and can be cancelled.

Such a painter's function stops early in one of two ways, and is soon asked again. It reads tubes through a
`Gatherer` for a `SLICE` at a time, or it gets the `result_of` a job.
"""

import hashlib
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

from dash import html

from flowviz.analysis.settings import Settings
from flowviz.experiment.gathering import Unfinished
from flowviz.figures.screen.parts import node
from flowviz.web.jobs import Job, Task
from flowviz.web.sections import SESSION
from flowviz.web.tab import Tab
from flowviz.web.turns import Turns, Waiting
from flowviz.web.widgets import button
from flowviz.web.wiring.actions import Action
from flowviz.web.wiring.painters import Markup, Painter, Painting, painter
from flowviz.web.wiring.sections import Changes, Section, Watched

SLICE = 0.4  # seconds of work, after which the page gets an answer
POLL_SECONDS = 0.3
MANY_EVENTS = 1_500_000  # fewer take less time than starting a job does
EVENTS_PER_TUBE = 25_000  # opening and describing a tube costs about as much as reading so many

_turns = Turns(1)  # threads share one interpreter, so two at once would finish no sooner


class Cancelled(Settings):
    work: str = ""  # a digest of the painter and what it watches, so that any change to that starts it again
    job: str | None = None


CANCELLED = Section("cancelled", Cancelled, stored=False)


class _Running(Exception):  # noqa: N818 (it is no error)
    def __init__(self, job: Job, fraction: float | None, words: str) -> None:
        super().__init__(words)
        self.job, self.fraction = job, fraction


def one_tube(tab: Tab) -> int:
    return tab.sample.n_events


def every_tube(tab: Tab) -> int:
    """The work of going through the experiment, in events. The count stops once they are many."""
    total = EVENTS_PER_TUBE * len(tab.document.samples)
    for entry in tab.document.samples:
        if total < MANY_EVENTS:
            total += tab.workspace.n_events(entry.file)
    return total


def result_of(job: Job, task: Task) -> bytes:
    """Within a heavy painter, which shows the job's progress until there is a result."""
    if (result := job.result()) is not None:
        return result
    try:
        fraction = job.follow(task)
    except Waiting as waiting:
        raise _Running(job, None, str(waiting)) from None
    raise _Running(job, fraction, "")


def progress_bar(words: str, fraction: float | None, count: str = "") -> list[Markup]:
    """The `words` are followed by the `count` of what is done, or else by the `fraction` as a percentage."""
    words = f"{words}: {count or f'{int(100 * fraction)} %'}" if fraction else f"{words}…"
    return [node("span", words), node("progress", value=fraction or None, aria_label=words)]


def progress_place(place: str, **attributes: Any) -> html.Div:
    return html.Div(id=place, className="work-progress", role="status", **attributes)


def heavy_painter(
    watches: Sequence[Watched],
    place: str,
    doing: str = "Reading",
    reads: Callable[[Tab], int] = every_tube,
    **options: Any,
) -> Callable[[Callable[[Tab], Painting]], Painter]:
    """A decorator like `painter`.

    Args:
        watches: As for `painter`.
        place: The id of the element that shows the progress, such as a `progress_place`.
        doing: The words beside the bar.
        reads: Gives the number of events that it may go through. With few, it need not wait its turn.
        options: For `painter`.
    """

    def decorate(function: Callable[[Tab], Painting]) -> Painter:
        @wraps(function)
        def paint(tab: Tab) -> Painting:
            work = _digest(place, [_value(tab, each) for each in watches])
            if tab.read(CANCELLED).work == work:
                resume = button("Continue", id=f"{place}-continue", **CANCELLED.set(work="").on_click())
                return Painting(html={place: [node("span", "Cancelled."), resume]})
            job, again_in = None, POLL_SECONDS
            try:
                painting = _in_turn(tab, place, function) if reads(tab) >= MANY_EVENTS else function(tab)
            except Waiting as waiting:
                bar = progress_bar(str(waiting), None)
            except Unfinished as so_far:
                bar, again_in = progress_bar(doing, so_far.done / so_far.total, str(so_far)), 0.02
            except _Running as running:
                bar, job = progress_bar(str(running) or doing, running.fraction), running.job.key
            else:
                painting.html[place] = []
                return painting
            cancel = button(
                "Cancel", id=f"{place}-cancel", **cancel_work.on_click(Cancelled(work=work, job=job))
            )
            return Painting(html={place: [*bar, cancel]}, again_in=again_in)

        return painter([*watches, CANCELLED], emptied=[place], **options)(paint)

    return decorate


@Action
def cancel_work(tab: Tab, cancelled: Cancelled) -> Changes:
    if cancelled.job is not None:
        Job(tab.workspace.folder, cancelled.job).cancel()
    return CANCELLED.replace(cancelled)


def _in_turn(tab: Tab, place: str, function: Callable[[Tab], Painting]) -> Painting:
    who = tab.workspace.id, tab.read(SESSION).view, place
    if ahead := _turns.ask(who):
        raise Waiting(ahead)
    try:
        return function(tab)
    finally:
        _turns.finish(who)


def _value(tab: Tab, watched: Watched) -> object:
    holder: Any = tab.stores
    for key in watched.location:
        holder = (holder or {}).get(key)
    return holder


def _digest(*described: object) -> str:
    return hashlib.sha256(repr(described).encode()).hexdigest()[:16]
