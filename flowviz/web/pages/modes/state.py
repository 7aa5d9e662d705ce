"""How far this tab's search has come, and what the parts of the Modes page watch."""

from flowviz.analysis.settings import Settings
from flowviz.web.sections import FOCUS, MODES, TUBE
from flowviz.web.wiring.sections import Section


class Searching(Settings):
    stopped: str | None = None  # the key of a job that the user cancelled
    job: str | None = None  # the key of the job that this tab is following
    found: str | None = None  # changes when results arrive, so that painters can watch it


SEARCHING = Section("searching", Searching, stored=False)
SEARCH = (*TUBE, FOCUS["population"], MODES["options"], MODES["channels"])
FOUND = SEARCHING["found"].differs_from(None)
