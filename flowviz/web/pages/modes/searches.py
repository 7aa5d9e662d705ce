"""The search that the page's state describes, and whatever is already known of it."""

from contextlib import suppress

from flowviz.analysis.cache import cache_result, cached_result
from flowviz.analysis.mode_records import FORMAT_VERSION, read_findings
from flowviz.analysis.modes import Findings, findings
from flowviz.analysis.populations import population_name
from flowviz.analysis.settings import ModeOptions, ModeSearch, Settings
from flowviz.errors import FlowvizError
from flowviz.web import live
from flowviz.web.jobs import Job
from flowviz.web.live import Request

SEARCH_WATCHES = [
    "sample",
    "modes.options",
    *(f"view.plane.{part}" for part in ("selection", "compensated", "matrix")),
]


class ModesState(Settings):
    # Parsed apart, so that a mistyped number stops only the search.
    options: live.Json = ModeOptions().model_dump()
    marked: bool = True  # on the Maps page
    stopped: str | None = None  # the key of a job that the user cancelled
    job: str | None = None  # the key of the job that this tab is following
    found: str | None = None  # changes when results arrive, so that frames can watch it


live.section("modes", ModesState())


def state_of(request: Request) -> ModesState:
    return request.section("modes", ModesState)


def search_of(request: Request) -> ModeSearch:
    """Channels that were chosen for another panel give way to this one's stains."""
    options, plane = ModeOptions.parse(state_of(request).options), request.view.plane
    if options.channels:
        offered = {key for channel in request.sample.channels for key in (channel.name, channel.index)}
        if not offered.issuperset(options.channels):
            options = options.but(channels=None)
    return ModeSearch(within=plane.selection.essential(), compensation=plane.compensation, **dict(options))


def searched_population(request: Request) -> str:
    return population_name(request.view.plane.but(mode=None))


def job_for(request: Request, search: ModeSearch, kind: str = "findings") -> Job:
    described = (kind, FORMAT_VERSION, request.choice.key, search.model_dump_json())
    return Job.named(request.workspace.folder, *described)


def known_findings(request: Request, search: ModeSearch) -> Findings | None:
    """From memory, or from a finished job of any process. This never searches, and never waits."""
    if (found := cached_result(findings, request.sample, search)) is None:
        if (record := job_for(request, search).result()) is None:
            return None
        cache_result(findings, found := read_findings(record), request.sample, search)
    return found


def chosen_index(request: Request, search: ModeSearch, found: Findings) -> int | None:
    """The mode on show, if it is one of these."""
    choice = request.view.plane.mode
    belongs = choice and (choice.search, choice.digest) == (search, found.summary.digest)
    return choice.index if choice and belongs and choice.index < len(found.summary.modes) else None


@live.preparation
def fetch_mode_on_show(request: Request) -> None:
    """Otherwise a process that has not seen the search would repeat it while the maps wait."""
    with suppress(FlowvizError):  # the frame that needs the sample says what is wrong
        if (choice := request.view.plane.mode) is not None:
            known_findings(request, choice.search)
