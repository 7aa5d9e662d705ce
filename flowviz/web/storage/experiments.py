"""A workspace's experiments. They refer to its stored files by id, and several may share a file."""

import re
import secrets
import time
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from flowviz.cytometry.gates.checks import MAX_TEXT
from flowviz.cytometry.simulated.stimulation import stimulation_tubes
from flowviz.errors import FlowvizError
from flowviz.experiment import Document, Experiment
from flowviz.experiment.edits.samples import checked_name
from flowviz.experiment.names import natural_order
from flowviz.web.storage.drops import Drop
from flowviz.web.storage.examples import STIMULATION, STIMULATION_NAME, stimulation_document
from flowviz.web.storage.experiments_folder import GONE, HISTORY, ExperimentFolder, lock_experiments
from flowviz.web.storage.migration import EXAMPLE, experiments_root, sample_entries
from flowviz.web.workspace import Entry, Workspace

__all__ = ["EXAMPLE", "EXAMPLES", "Experiments", "Listing", "sample_entries"]

EXAMPLES = (EXAMPLE, STIMULATION)  # the second is made when it is first opened
MOST_EXPERIMENTS = 5_000
FRESH_SECONDS = 600  # a file stored this recently may be on its way into an experiment
_ID = re.compile(rf"[0-9a-f]{{16}}|{EXAMPLE}|{STIMULATION}")


@dataclass(frozen=True)
class Listing:
    """One line of the list of experiments."""

    id: str
    name: str
    n_samples: int


@dataclass(frozen=True)
class Experiments:
    workspace: Workspace

    def listing(self, deleted: bool = False) -> list[Listing]:
        """The user's in natural order and then the example or, with `deleted`, those that can be restored."""
        found = []
        for folder in self._folders():
            with suppress(FlowvizError):  # one that is damaged must not hide the rest
                summary = folder.summary()
                if summary["deleted"] == deleted:
                    found.append(Listing(folder.folder.name, summary["name"], summary["n_samples"]))
        return sorted(
            found,
            key=lambda each: (each.id in EXAMPLES, each.id == STIMULATION, natural_order(each.name), each.id),
        )

    def own(self) -> list[Listing]:
        return [each for each in self.listing() if each.id not in EXAMPLES]

    def examples(self) -> list[Listing]:
        made = {each.id: each for each in self.listing() if each.id in EXAMPLES}
        made.setdefault(STIMULATION, Listing(STIMULATION, STIMULATION_NAME, len(stimulation_tubes())))
        return list(made.values())

    def unused_name(self, name: str) -> str:
        """`name`, with a number after it if another experiment has it."""
        taken, stem = {each.name for each in self.listing()}, name[: MAX_TEXT - 10]
        return next(each for n in count(1) if (each := name if n == 1 else f"{stem} ({n})") not in taken)

    def step(self, experiment_id: str) -> str:
        """Names the state that is in force. Undoing a later change gives the same name again."""
        return self._folder(experiment_id).history().current.snapshot

    def ids(self) -> list[str]:
        return [each.id for each in self.listing()]

    def open(self, experiment_id: str) -> Experiment:
        """Cheap enough for every request. One that is not there, or was deleted, is refused."""
        folder = self._folder(experiment_id)
        if experiment_id == STIMULATION and not (folder.folder / HISTORY).exists():
            with self._lock():
                if not (folder.folder / HISTORY).exists():
                    folder.create(stimulation_document())
        folder.read()
        return Experiment(folder, self.workspace.sample, self.workspace.path_of)

    def revision(self, experiment_id: str) -> int | None:
        """Rises with every change. None if the experiment is not there, or was deleted."""
        with suppress(FlowvizError):
            summary = self._folder(experiment_id).summary()
            return None if summary["deleted"] else int(summary["revision"])
        return None

    def create(self, name: str, document: Document | None = None) -> str:
        """Make an experiment, empty or as a copy of `document`, and return its id."""
        named = Document.parse({**dict(document or Document()), "name": checked_name(name, "An experiment")})
        experiment_id = secrets.token_hex(8)
        folder = self._folder(experiment_id)
        with self._lock():
            if len(self._folders()) >= MOST_EXPERIMENTS:
                raise FlowvizError("This workspace has too many experiments. Delete some for good.")
            folder.create(named)
        return experiment_id

    def duplicate(self, experiment_id: str, name: str | None = None) -> str:
        """Copy an experiment without its undo history, and return the copy's id. No events are copied."""
        document = self.open(experiment_id).document
        return self.create(name or self.unused_name(f"Copy of {document.name}"[:MAX_TEXT]), document)

    def delete(self, experiment_id: str) -> None:
        """Take it off the list. `restore` brings it back whole, until `empty_trash`."""
        if experiment_id in EXAMPLES:
            raise FlowvizError("The example experiment is built in, and cannot be deleted.")
        self._folder(experiment_id).set_deleted(True)

    def restore(self, experiment_id: str) -> None:
        self._folder(experiment_id).set_deleted(False)

    def unneeded_files(self) -> list[Entry]:
        """The stored files that no experiment needs, nor any undo or restoring could."""
        with self._lock():
            return self._unneeded(self._ever_used())

    def free_unneeded_files(self) -> list[Entry]:
        """Delete `unneeded_files` for good, and return them. No undo is lost."""
        with self._lock():
            return self._freed(self._unneeded(self._ever_used()))

    def removed_files(self) -> list[Entry]:
        """The stored files that no listed experiment has now, which `empty_trash` would delete."""
        with self._lock():
            return self._removed()

    def empty_trash(self) -> list[Entry]:
        """Delete for good the deleted experiments, `removed_files`, and the undo steps that need those."""
        with self._lock():
            removed = self._removed()
            for folder in self._folders():
                if folder.summary()["deleted"]:
                    folder.erase()
                else:
                    folder.forget_steps_with({entry.id for entry in removed})
            return self._freed(removed)

    def _ever_used(self) -> set[str]:
        return {file for folder in self._folders() for step in folder.files_by_step() for file in step}

    def _unneeded(self, ever_used: set[str]) -> list[Entry]:
        cutoff = time.time() - FRESH_SECONDS
        dropped = {
            each.stored for drop in Drop.all_in(self.workspace.folder) for each in drop.files().values()
        }
        needed = ever_used | dropped
        return [entry for entry in self._stored() if entry.id not in needed and entry.added < cutoff]

    def _removed(self) -> list[Entry]:
        ever_used = self._ever_used()
        removed = ever_used - {entry.file for key in self.ids() for entry in self.open(key).document.samples}
        return [entry for entry in self._stored() if entry.id in removed] + self._unneeded(ever_used)

    def _stored(self) -> list[Entry]:
        return [entry for entry in self.workspace.entries() if not entry.simulated]

    def _freed(self, entries: list[Entry]) -> list[Entry]:
        for entry in entries:
            self.workspace.remove(entry.id)
        return entries

    def _lock(self) -> AbstractContextManager[object]:
        return lock_experiments(self._root())

    def _folders(self) -> list[ExperimentFolder]:
        return [ExperimentFolder(path.parent) for path in sorted(self._root().glob(f"*/{HISTORY}"))]

    def _folder(self, experiment_id: object) -> ExperimentFolder:
        if not (isinstance(experiment_id, str) and _ID.fullmatch(experiment_id)):
            raise FlowvizError(GONE)
        return ExperimentFolder(self._root() / experiment_id)

    def _root(self) -> Path:
        return experiments_root(self.workspace)
