"""The sections of a tab's view that several pages read. A page declares any other where it uses it."""

from flowviz.analysis.settings import Display, EstimatorComparison, FigureChoice, Settings, Smoothing
from flowviz.web.view import Comparison, Contouring, Focus, ModeSettings
from flowviz.web.wiring.sections import Section


class Session(Settings):
    workspace: str = ""  # every callback names it, so that another tab's choice cannot redirect this one
    view: str = ""  # the id under which this tab's view is stored


class Place(Settings):
    """From the address: "#learn/3" is the page "learn" at step "3"."""

    page: str = ""
    step: str | None = None


class OpenDialog(Settings):
    name: str | None = None


class Revision(Settings):
    """Whatever shows the experiment watches this."""

    number: int = 0
    refreshes: int = 0  # goes up when the page must ask again although the experiment has not changed


class Gating(Settings):
    tool: str | None = None
    selected: str | None = None  # the population whose gate has handles


SESSION = Section("session", Session, stored=False)
PLACE = Section("place", Place, stored=False)
DIALOG = Section("dialog", OpenDialog, stored=False)
REVISION = Section("revision", Revision, stored=False)
GATING = Section("gating", Gating, stored=False)
FOCUS = Section("focus", Focus)
SMOOTHING = Section("smoothing", Smoothing)
CONTOURS = Section("contours", Contouring)
DISPLAY = Section("maps", Display)
ESTIMATORS = Section("estimators", EstimatorComparison)
FIGURE = Section("figure", FigureChoice)
COMPARE = Section("compare", Comparison)
MODES = Section("modes", ModeSettings)

# What to watch in order to follow each of these.
EXPERIMENT = (FOCUS["experiment"], REVISION)
TUBE = (*EXPERIMENT, FOCUS["sample"])
PLANE = (FOCUS, REVISION, MODES["options"], MODES["channels"])
MAP = (*PLANE, SMOOTHING, CONTOURS)

CLOSE_DIALOG = DIALOG.set(name=None)
