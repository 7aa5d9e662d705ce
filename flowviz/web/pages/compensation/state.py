"""Which tab of the Compensation page is on show, and what is chosen in it."""

from typing import Literal

from pydantic import NonNegativeInt

from flowviz.analysis.settings import Settings
from flowviz.web.wiring.sections import Condition, Section

TabName = Literal["controls", "matrix", "check", "spectra", "run"]


class CompensationShown(Settings):
    tab: TabName = "controls"
    control: str = ""  # the id of the control whose choices are on show
    pair: tuple[NonNegativeInt, NonNegativeInt] | None = None  # the matrix's row and column on the live plot
    shared: bool = False  # whether an edit goes to all tubes that have the matrix, or to the open one alone
    check: Literal["worst", "grid", "spreading"] = "worst"
    check_on: Literal["controls", "tube"] = "controls"


COMPENSATION = Section("compensation", CompensationShown)


def on_tab(name: TabName) -> Condition:
    """For a tab's painters, which must rest while it is hidden."""
    return COMPENSATION["tab"].equals(name)
