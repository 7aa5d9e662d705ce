"""Which tab of the Compensation page is on show."""

from flowviz.web.panels.compensation import COMPENSATION as COMPENSATION
from flowviz.web.panels.compensation import TabName as TabName
from flowviz.web.wiring.sections import Condition


def on_tab(name: TabName) -> Condition:
    """For a tab's painters, which must rest while it is hidden."""
    return COMPENSATION["tab"].equals(name)
