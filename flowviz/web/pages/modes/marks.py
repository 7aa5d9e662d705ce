"""Modes as numbered markers on any map of the population that was searched."""

from flowviz.analysis.modes import Summary
from flowviz.analysis.projection import Projection, window_of
from flowviz.errors import FlowvizError
from flowviz.figures.description import Mark
from flowviz.figures.modes import MOST_DRAWN, describe_marks
from flowviz.web.live import Request
from flowviz.web.pages.modes.searches import chosen_index, known_findings, search_of, state_of

MARK_WATCHES = ["modes.options", "modes.found", "modes.marked"]  # beside "sample" and "view.plane"


def mode_marks(request: Request, projection: Projection) -> tuple[Mark, ...]:
    """Empty unless this sample, population and compensation have been searched. It never searches."""
    state = state_of(request)
    if not (state.found and state.marked):
        return ()
    try:
        search = search_of(request)
    except FlowvizError:  # the Modes page says what is wrong with its options
        return ()
    if (found := known_findings(request, search)) is None:
        return ()
    chosen = chosen_index(request, search, found)
    if request.view.plane.mode is not None and chosen is None:
        return ()
    return marks_on(request, projection, found.summary, chosen)


def marks_on(
    request: Request, projection: Projection, summary: Summary, chosen: int | None
) -> tuple[Mark, ...]:
    """The chosen mode alone, or else the largest ones."""
    indices = range(min(len(summary.modes), MOST_DRAWN)) if chosen is None else [chosen]
    whole = window_of(request.sample, request.view.plane.but(zoom=None))
    return describe_marks(summary, indices, whole, projection.axes)
