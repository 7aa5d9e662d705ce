"""Which tubes this tab searches, how far the search has come, and what the parts of the Modes page watch."""

from typing import Literal

from flowviz.analysis.modes import Summary
from flowviz.analysis.settings import Settings
from flowviz.experiment.pooling import panel_entries
from flowviz.web.pooled_search import PooledSearch
from flowviz.web.sections import FOCUS, MODES, TUBE
from flowviz.web.tab import Tab
from flowviz.web.view import panel_key
from flowviz.web.wiring.sections import Section


class Searching(Settings):
    stopped: str | None = None  # the key of a job that the user cancelled
    job: str | None = None  # the key of the job that this tab is following
    found: str | None = None  # changes when results arrive, so that painters can watch it


class Pooling(Settings):
    tubes: Literal["one", "all"] = "one"
    by: tuple[str, ...] = ()  # the condition columns that group the shares; with none, each tube has a row


SEARCHING = Section("searching", Searching, stored=False)
POOLING = Section("pooling", Pooling)
SEARCH = (*TUBE, FOCUS["population"], MODES["options"], MODES["channels"], POOLING["tubes"])
FOUND = SEARCHING["found"].differs_from(None)
ALONE = POOLING["tubes"].differs_from("all")
FOUND_ALONE = FOUND & ALONE
FOUND_TOGETHER = FOUND & POOLING["tubes"].equals("all")


def is_pooled(tab: Tab) -> bool:
    return tab.read(POOLING).tubes == "all"


def pooled_search(tab: Tab) -> PooledSearch:
    roster, wanted = tab.experiment.roster, tab.read(MODES)
    entries = panel_entries(roster, roster.document.sample(tab.tube.id))
    options = wanted.options.but(channels=wanted.channels.get(panel_key(tab.sample)))
    return PooledSearch(tab.workspace, roster.document, tuple(entries), tab.focus.population, options)


def summary_on_show(tab: Tab) -> Summary | None:
    found = pooled_search(tab).found if is_pooled(tab) else tab.search.found
    return found.summary if found else None
