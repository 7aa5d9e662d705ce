"""The search of all tubes together that a tab's view describes, and whatever is already known of it."""

from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

from pydantic import TypeAdapter

from flowviz.analysis.mode_records import FORMAT_VERSION
from flowviz.analysis.settings import ModeOptions
from flowviz.density.modes.options import Progress
from flowviz.experiment import Document, Experiment
from flowviz.experiment.document import SampleEntry
from flowviz.experiment.history import MemoryStore
from flowviz.experiment.pooling import SharedModes, shared_modes
from flowviz.experiment.scopes import scopes_in_force
from flowviz.web.jobs import Job, Task
from flowviz.web.workspace import Workspace


@dataclass(frozen=True)
class PooledSearch:
    workspace: Workspace
    document: Document
    entries: tuple[SampleEntry, ...]
    population: str | None
    options: ModeOptions

    @cached_property
    def job(self) -> Job:
        """Named by what decides the result, so that naming, keeping and other gates do not start another."""
        document, gates = self.document, self.document.gates.leading_to(self.population)
        deciding = [gate.id for gate in gates.gates]
        deciding += [document.gates.gate(key).id for key in deciding]
        in_force = [(key, scopes_in_force(document, key), document.pins.get(key)) for key in deciding]
        overrides = [each for each in document.overrides if each.gate in deciding]
        tubes = [
            (each.id, each.file, each.dataset, each.compensation, each.absent, each.differences_accepted)
            for each in self.entries
        ]
        matrices = [document.matrices[key].matrix for key in sorted(document.matrices_in_use)]
        # Only a scale or a marker matters, and a line that has neither is as good as none.
        lines = [(line.axis.but(low=None, high=None), line.marker) for line in document.panel]
        panel = [
            (axis, marker) for axis, marker in lines if marker or axis != type(axis)(channel=axis.channel)
        ]
        described = (tubes, matrices, panel, gates, self.population, in_force, overrides, self.options)
        return Job.named(self.workspace.folder, "pooled", FORMAT_VERSION, described)

    @property
    def task(self) -> Task:
        return partial(_record, self.workspace, self.document, self.entries, self.population, self.options)

    @cached_property
    def found(self) -> SharedModes | None:
        """From a finished job of any process. This never searches, and never waits."""
        record = self.job.result()
        return None if record is None else _records().validate_json(record)


@lru_cache(1)
def _records() -> TypeAdapter[SharedModes]:
    return TypeAdapter(SharedModes)


def _record(
    workspace: Workspace,
    document: Document,
    entries: tuple[SampleEntry, ...],
    population: str | None,
    options: ModeOptions,
    progress: Progress,
) -> bytes:
    experiment = Experiment(MemoryStore(document), workspace.sample)
    return _records().dump_json(shared_modes(experiment.tube, entries, population, options, progress))
