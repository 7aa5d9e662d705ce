"""The two tubes or groups that a tab compares, which the Compare page and the Export dialog both read."""

from flowviz.experiment.difference_plot import DifferencePlot, Pairing
from flowviz.experiment.sides import completed
from flowviz.web.sections import DISPLAY
from flowviz.web.tab import Tab
from flowviz.web.wiring.sections import Section

PAIRING = Section("pairing", Pairing)


def pairing_of(tab: Tab) -> Pairing:
    return completed(tab.document, tab.read(PAIRING))


def difference_plot(tab: Tab) -> DifferencePlot:
    """The comparison, with the population and the axes on show."""
    (x, y), focus = tab.channels, tab.focus
    return DifferencePlot(
        pairing=pairing_of(tab),
        x=x,
        y=y,
        population=focus.population,
        zoom=focus.zoom,
        display=tab.read(DISPLAY),
    )
