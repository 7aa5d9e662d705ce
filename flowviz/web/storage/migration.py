"""Gives a workspace its experiments on first use: the example, and those that version 1 views held.

They are made aside and appear by one rename, and no version 1 file is changed. So a crash costs nothing.
"""

import secrets
import shutil
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Protocol

from flowviz.cytometry.gates.checks import MAX_TEXT
from flowviz.cytometry.sample import Sample
from flowviz.cytometry.simulated import EXPERIMENTS
from flowviz.errors import FlowvizError
from flowviz.experiment import Document, SampleEntry, Tube
from flowviz.experiment.edits.compensation import store_matrix, switch_compensation
from flowviz.experiment.edits.gate_import import keep_counts
from flowviz.experiment.edits.panel import set_axis
from flowviz.experiment.edits.samples import add_samples, change_samples, set_dataset
from flowviz.web.storage.entries import SIMULATED
from flowviz.web.storage.experiments_folder import VERSION, ExperimentFolder, lock_experiments
from flowviz.web.storage.migration_views import OldView, old_views
from flowviz.web.storage.records import DRAFT, flush, write_record
from flowviz.web.view import panel_key

EXAMPLE = "example"  # the id of the experiment that holds the simulated samples
MIGRATED_VIEWS = "migrated-views"  # beside the experiments: the version 2 form of each version 1 view


class StoredFile(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def event_counts(self) -> list[int]: ...
    @property
    def simulated(self) -> bool: ...


class Files(Protocol):
    """What this needs of a `Workspace`, whose views in turn need this."""

    @property
    def folder(self) -> Path: ...
    def visit(self) -> str: ...
    def entries(self) -> Sequence[StoredFile]: ...
    def sample(self, sample_id: str, dataset: int = 0) -> Sample: ...


def sample_entries(stored: Iterable[StoredFile]) -> list[SampleEntry]:
    """Stored files as `add_samples` takes them. Each sample has its file's id."""
    return [
        SampleEntry(
            id=each.id, file=each.id, dataset=_first_sound(each), name=each.name[-MAX_TEXT:] or each.id
        )
        for each in stored
    ]


def _first_sound(stored: StoredFile) -> int:
    """The first dataset with events. A damaged one is listed with none."""
    return next((dataset for dataset, count in enumerate(stored.event_counts) if count), 0)


def experiments_root(workspace: Files) -> Path:
    """The folder of the workspace's experiments, which is made if it is not there yet."""
    root = workspace.folder / "experiments"
    if not root.exists():
        workspace.visit()
        with lock_experiments(root):
            if not root.exists():
                draft = root.with_suffix(DRAFT)
                shutil.rmtree(draft, ignore_errors=True)
                _fill(draft, workspace)
                flush(draft)
                draft.rename(root)
                flush(root.parent)
    return root


def _fill(root: Path, workspace: Files) -> None:
    files, views = workspace.entries(), old_views(workspace.folder)
    stored, simulated = ([each for each in files if each.simulated == kind] for kind in (False, True))
    simulated = [each for each in simulated if each.id.removeprefix(SIMULATED) in EXPERIMENTS]
    root.mkdir(mode=0o700)
    (root / MIGRATED_VIEWS).mkdir(mode=0o700)

    def create(experiment_id: str, document: Document, its_views: list[OldView]) -> None:
        document = _with_work(document, its_views, workspace) if its_views else document
        ExperimentFolder(root / experiment_id).create(Document.parse(dict(document)))
        for view in its_views:
            shown = _opened(workspace, *view.shown)
            sample_id = view.shown[0] if shown else document.samples[0].id
            state = view.as_version_2(experiment_id, sample_id, panel_key(shown) if shown else None)
            if view.axes != its_views[0].axes:  # a zoom is in positions along scales that may have changed
                state["focus"]["zoom"] = None
            write_record(root / MIGRATED_VIEWS / f"{view.id}.json", {"state": state}, VERSION)

    def only_looks_at_the_example(view: OldView) -> bool:
        on_stored = stored and view.shown[0] not in {each.id for each in simulated}
        return not (view.gates.gates or view.matrices or on_stored)

    example = Document(name="Simulated examples", samples=tuple(sample_entries(simulated)))
    create(EXAMPLE, example, list(filter(only_looks_at_the_example, views)))
    groups = _grouped([view for view in views if not only_looks_at_the_example(view)])
    for number, group in enumerate(groups or [[]] * bool(stored), start=1):
        used = {file for view in group for file, _ in (view.shown, *view.matrices)}
        samples = [*stored, *(each for each in simulated if each.id in used)] or simulated
        name = f"Experiment {number}"
        if len(groups) > 1:
            name += time.strftime(" (%Y-%m-%d)", time.localtime(group[0].saved))
        create(secrets.token_hex(8), add_samples(Document(name=name), sample_entries(samples)), group)


def _grouped(views: list[OldView]) -> list[list[OldView]]:
    """A view joins a later one that has the same gates and every one of its matrices."""
    groups: list[list[OldView]] = []
    by_gates: dict[object, list[list[OldView]]] = {}
    for view in views:
        alike = by_gates.setdefault(view.gates, [])
        group = next((each for each in alike if view.matrices.items() <= each[0].matrices.items()), None)
        if group is None:
            alike.append(group := [])
            groups.append(group)
        group.append(view)
    return groups


def _with_work(document: Document, views: list[OldView], workspace: Files) -> Document:
    """With the gates and matrices of the first of `views`, and the datasets and scales of them all."""
    latest, names = views[0], {entry.id: entry.name for entry in document.samples}
    for view in reversed(views):
        if view.shown[0] in names and _opened(workspace, *view.shown):
            document = set_dataset(document, *view.shown)
        for axis in view.axes:
            if axis.model_dump(exclude_none=True).keys() != {"channel"} or view is latest:
                document = set_axis(document, axis)
    for (file, dataset), matrix in latest.matrices.items():
        name = f"Edited for {names.get(file, 'a removed sample')}"[:MAX_TEXT]
        document, key = store_matrix(document, matrix, name)
        if file in names:
            document = change_samples(document, [file], partial(_with_matrix, dataset, key))
    if latest.plane.compensated and not latest.gates.gates:
        return document
    opened = ((entry, _opened(workspace, entry.file, entry.dataset)) for entry in document.samples)
    tubes = [Tube(sample, name=entry.name, id=entry.id) for entry, sample in opened if sample]
    if not latest.plane.compensated and (shown := _opened(workspace, *latest.shown)):
        # The switch stayed off from one tube to the next, as long as they had the same channels.
        alike = [tube.id for tube in tubes if panel_key(tube.sample) == panel_key(shown)]
        document = switch_compensation(document, alike, on=False)
    return keep_counts(document, latest.gates, tubes)


def _with_matrix(dataset: int, key: str, entry: SampleEntry) -> SampleEntry:
    return entry.but(matrices={**entry.matrices, dataset: key})


def _opened(workspace: Files, file: str, dataset: int) -> Sample | None:
    with suppress(FlowvizError):  # it was removed, or cannot be read
        return workspace.sample(file, dataset)
    return None
