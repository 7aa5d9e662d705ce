"""What becomes of uploaded files: each is stored as it arrives, and a whole drop then goes to the router."""

import secrets
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from flowviz import io
from flowviz.analysis.settings import Analysis, Settings
from flowviz.cytometry.gates.checks import MAX_TEXT
from flowviz.cytometry.sample import Sample
from flowviz.errors import FlowvizError
from flowviz.experiment import Document, SampleEntry
from flowviz.experiment.arrivals import Arrival, unzipped
from flowviz.experiment.event_tables import is_long_table, tables_of_events
from flowviz.experiment.file_kinds import ANALYSIS, analysis_in, kinds_of
from flowviz.experiment.relinking import find_files
from flowviz.experiment.routing import UNKNOWN_KIND, Line, Routed, route, starts_an_experiment, why_unknown
from flowviz.experiment.saving import ENDING
from flowviz.experiment.summary import counted
from flowviz.web.storage import drops
from flowviz.web.storage.drops import Drop, Dropped
from flowviz.web.storage.entries import read_entry
from flowviz.web.storage.experiments import EXAMPLES, Experiments, sample_entries
from flowviz.web.storage.failures import NotSavedError
from flowviz.web.storage.incoming import Incoming
from flowviz.web.storage.records import Record, lock
from flowviz.web.workspace import Workspace

LOOSE_FILES = "My experiment"  # takes the files that are dropped while an example is on show


class Destination(Settings):
    drop: str = ""  # shared by the files that were dropped together
    experiment: str = ""  # the one on show at the time
    position: int = 0  # of this file among them


@dataclass
class Finished:
    """What a drop came to."""

    experiment: str
    lines: list[Line] = field(default_factory=list)
    first_sample: str = ""
    analysis: Analysis | None = None  # one that was loaded, whose view the tab can take


def take_in(workspace: Workspace, name: str, upload: Incoming, to: Destination) -> Record:
    """Keep a whole `upload`, whose `name` has any folders it was in. Returns what `sendFile` resolves to."""
    drop = Drop.named(workspace.folder, to.drop or secrets.token_hex(8))
    file = Arrival(name, upload.file, loose="/" not in name)
    if not (upload.size and (file.loose or file.suffix == ENDING) and io.is_archive(upload.file, name)):
        kept = [_store(workspace, drop, file, to)]
    else:
        with workspace.scratch(io.unpacked_bytes(upload.file, name), in_place_of=upload.size) as members:
            kept = [_store(workspace, drop, each, to) for each in unzipped(file, members.folder)]
    return {
        "added": [each.stored for each in kept if each.stored],
        "refusals": [each.refusal for each in kept if each.refusal],
    }


def _store(workspace: Workspace, drop: Drop, file: Arrival, to: Destination) -> Dropped:
    """A short table waits for the others, since what lies beside it shows whether it holds events."""
    dropped, content = Dropped(file.name, file.loose, to.experiment, to.position), None
    try:
        if file.is_sample or is_long_table(file):
            dropped = replace(dropped, stored=workspace.keep_sample(file.base_name, Path(str(file.path))).id)
        elif kinds_of(file) or tables_of_events([file]):
            content = file.path
        else:
            dropped = replace(dropped, refusal=why_unknown(file))
    except NotSavedError as refusal:
        dropped = replace(dropped, refusal=f"{file.base_name} was not stored. {refusal}")
    except FlowvizError as refusal:
        dropped = replace(dropped, refusal=str(refusal))
    drop.add(dropped, content)
    return dropped


def finish_drop(workspace: Workspace, drop_id: str) -> Finished | None:
    """Put a drop's files into an experiment, as one change. None if another tab has already done so."""
    experiments, shelf = Experiments(workspace), _Stored(workspace)
    with lock(workspace.folder / "drops.lock"):
        files = Drop.named(workspace.folder, drop_id).files()
        files = {path: each for path, each in files.items() if not each.waits}
        if not files:
            return None
        finished = Finished(next(iter(files.values())).experiment)
        finished.lines = [
            Line(each.name, "left out" if each.refusal == UNKNOWN_KIND else "broken", each.refusal)
            for each in files.values()
            if each.refusal
        ]
        arrivals = {shelf.arrival(path, each): path for path, each in files.items() if not each.refusal}
        routed = Routed(Document())
        if arrivals:
            if target := _target(experiments, finished.experiment, list(arrivals)):
                waiting = _waiting_for(workspace, target)
                arrivals |= {shelf.arrival(path, each): path for path, each in waiting.items()}
                files |= waiting
            routed = _route_into(experiments, target, list(arrivals), shelf, finished)
        waits = {arrivals[each] for each, line in routed.lines.items() if line.fate == "waiting"}
        for path, each in files.items():
            if path in waits:
                drops.note(path, replace(each, experiment=finished.experiment, waits=True))
            else:
                drops.forget(path)
        return finished


def _waiting_for(workspace: Workspace, experiment_id: str) -> dict[Path, Dropped]:
    files = (pair for drop in Drop.all_in(workspace.folder) for pair in drop.files().items())
    return {path: each for path, each in files if each.waits and each.experiment == experiment_id}


def _target(experiments: Experiments, on_show: str, arrivals: list[Arrival]) -> str | None:
    """The experiment that these files go to, or None if they make a new one."""
    if any(map(starts_an_experiment, arrivals)):
        return None
    shown = experiments.open(on_show).document if experiments.revision(on_show) is not None else None
    tables = tables_of_events(arrivals)
    samples = [each for each in arrivals if each.is_sample or each in tables]
    if shown and on_show not in EXAMPLES:
        if all(each.loose for each in samples) or not shown.samples:
            return on_show
        return on_show if find_files(shown, samples, tuple).files else None
    if not all(each.loose for each in samples):
        return None
    if shown and not samples:
        return on_show
    loose_files = [each.id for each in experiments.own() if each.name == LOOSE_FILES]
    return loose_files[0] if loose_files else experiments.create(LOOSE_FILES)


def _route_into(
    experiments: Experiments,
    target: str | None,
    arrivals: list[Arrival],
    shelf: "_Stored",
    finished: Finished,
) -> Routed:
    tops = sorted({each.folders[0] for each in arrivals if each.folders})
    things = tops or [each.name for each in arrivals]
    label = f"Add {things[0] if len(things) == 1 else counted(len(arrivals), 'file')}"
    routed = Routed(Document())

    def edit(document: Document) -> Document:
        nonlocal routed
        routed = route(document, arrivals, shelf)
        return routed.document

    if target:
        experiments.open(target).edit(edit, label)
    else:
        document = edit(Document(name=" and ".join(tops)[:MAX_TEXT].strip() or LOOSE_FILES))
        if document.samples or document.awaited or any(line.fate == "used" for line in routed.lines.values()):
            name = experiments.unused_name(document.name)
            target = experiments.create(name)
            experiments.open(target).edit(lambda _: document.but(name=name), label)
    finished.experiment, finished.first_sample = target or finished.experiment, routed.first_sample
    finished.lines += routed.lines.values()
    for arrival, line in routed.lines.items():
        if line.fate == "used" and ANALYSIS in kinds_of(arrival):
            finished.analysis = analysis_in(arrival)
    return routed


@dataclass(frozen=True)
class _Stored:
    """A workspace as the router's `Shelf`. A sample has its file's id."""

    workspace: Workspace

    def arrival(self, content: Path, file: Dropped) -> Arrival:
        if not file.stored:
            return Arrival(file.name, content, file.loose)
        return self._held(file.name, file.stored, file.loose)

    def keep(self, arrival: Arrival, name: str) -> SampleEntry:
        file = arrival.file or self.workspace.keep_sample(arrival.base_name, Path(str(arrival.path))).id
        if (path := self.workspace.path_of(file)) is None:
            return SampleEntry(id=file, file=file, name=name)
        return sample_entries([read_entry(path.parent)])[0].but(name=name)

    def sample(self, file: str, dataset: int) -> Sample:
        return self.workspace.sample(file, dataset)

    def path_of(self, file: str) -> Path | None:
        return self.workspace.path_of(file)

    def nearby(self) -> Iterator[Arrival]:
        return (self._held(each.name, each.id, loose=True) for each in self.workspace.entries())

    def _held(self, name: str, file: str, loose: bool) -> Arrival:
        return Arrival(name, self.workspace.path_of(file), loose, partial(self.sample, file, 0), file)
