"""Which tab of the Results page is on show, and which of the experiment's tables and plots."""

from typing import Literal

from pydantic import NonNegativeInt

from flowviz.analysis.settings import Settings
from flowviz.web.wiring.sections import Condition, Section

TabName = Literal["table", "histograms", "condition", "figure"]


class ResultsShown(Settings):
    tab: TabName = "table"
    shape: Literal["wide", "long"] = "wide"  # of a table that is copied or saved
    # Positions in the document's lists.
    table: NonNegativeInt = 0
    histograms: NonNegativeInt = 0
    condition: NonNegativeInt = 0


RESULTS = Section("results", ResultsShown)


def on_tab(name: TabName) -> Condition:
    """For a tab's painters, which must rest while it is hidden."""
    return RESULTS["tab"].equals(name)
