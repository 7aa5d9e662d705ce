"""The search for modes that a tab's view describes, and whatever is already known of it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

from flowviz.analysis.cache import cache_result, cached_result
from flowviz.analysis.mode_records import FORMAT_VERSION, read_findings
from flowviz.analysis.modes import Findings, choose, findings
from flowviz.analysis.populations import population_name
from flowviz.analysis.settings import ModeChoice, ModeSearch, Plane
from flowviz.cytometry.sample import Sample
from flowviz.experiment.document import SampleEntry
from flowviz.web.jobs import Job
from flowviz.web.view import ChosenMode, ModeSettings, panel_key
from flowviz.web.workspace import Workspace


@dataclass(frozen=True)
class Search:
    workspace: Workspace
    entry: SampleEntry
    sample: Sample
    plane: Plane  # whose population is searched
    wanted: ModeSettings

    @cached_property
    def settings(self) -> ModeSearch:
        options = self.wanted.options.but(channels=self.wanted.channels.get(panel_key(self.sample)))
        within = self.plane.selection.essential()
        return ModeSearch(within=within, compensation=self.plane.compensation, **dict(options))

    @property
    def source(self) -> tuple[object, ...]:
        return self.entry.file, self.entry.dataset, *sorted(self.sample.markers.items())

    def job(self, kind: str = "findings") -> Job:
        return Job.named(
            self.workspace.folder, kind, FORMAT_VERSION, self.source, self.settings.model_dump_json()
        )

    @property
    def opener(self) -> Callable[[], Sample]:
        """Opens the sample again, with its markers, in the process that searches it."""
        return partial(_opened, self.workspace, self.entry, dict(self.sample.markers))

    @cached_property
    def found(self) -> Findings | None:
        """From memory, or from a finished job of any process. This never searches, and never waits."""
        if (found := cached_result(findings, self.sample, self.settings)) is None:
            if (record := self.job().result()) is None:
                return None
            cache_result(findings, found := read_findings(record), self.sample, self.settings)
        return found

    def choice(self, chosen: ChosenMode | None) -> ModeChoice | None:
        """The chosen mode, if it is one of this search's."""
        if chosen is None or self.found is None:
            return None
        summary = self.found.summary
        if chosen.digest != summary.digest or chosen.index >= len(summary.modes):
            return None
        return choose(self.sample, self.settings, summary, chosen.index, population_name(self.plane))


def _opened(workspace: Workspace, entry: SampleEntry, markers: dict[str, str]) -> Sample:
    return workspace.sample(entry.file, entry.dataset).with_markers(markers)
