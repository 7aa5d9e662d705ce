"""Modes as numbered markers on any map of the population that was searched."""

from flowviz.analysis.modes import Summary
from flowviz.analysis.projection import Projection, window_of
from flowviz.figures.description import Mark
from flowviz.figures.modes import MOST_DRAWN, describe_marks
from flowviz.web.sections import MODES
from flowviz.web.tab import Tab


def mode_marks(tab: Tab, projection: Projection) -> tuple[Mark, ...]:
    """Empty unless this very sample, population and compensation have been searched. It never searches."""
    if not tab.read(MODES).marked or (found := tab.search.found) is None:
        return ()
    return marks_on(tab, projection, found.summary)


def marks_on(tab: Tab, projection: Projection, summary: Summary) -> tuple[Mark, ...]:
    """The chosen mode alone, or else the largest ones."""
    chosen = tab.plane.mode
    indices = range(min(len(summary.modes), MOST_DRAWN)) if chosen is None else [chosen.index]
    return describe_marks(summary, indices, window_of(tab.sample, tab.plane.but(zoom=None)), projection.axes)
