"""A workspace's experiments. They refer to its stored files by id, and several may share a file."""

import re
import secrets
import time
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path

from flowviz.cytometry.gates.checks import MAX_TEXT
from flowviz.errors import FlowvizError
from flowviz.experiment import Document, Experiment
from flowviz.experiment.edits.samples import checked_name, natural_order
from flowviz.web.storage.experiments_folder import GONE, HISTORY, ExperimentFolder, lock_experiments
from flowviz.web.storage.migration import EXAMPLE, experiments_root, sample_entries
from flowviz.web.workspace import Entry, Workspace

__all__ = ["EXAMPLE", "Experiments", "Listing", "sample_entries"]

MOST_EXPERIMENTS = 5_000
FRESH_SECONDS = 600  # a file stored this recently may be on its way into an experiment
_ID = re.compile(rf"[0-9a-f]{{16}}|{EXAMPLE}")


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
        return sorted(found, key=lambda each: (each.id == EXAMPLE, natural_order(each.name), each.id))

    def ids(self) -> list[str]:
        return [each.id for each in self.listing()]

    def open(self, experiment_id: str) -> Experiment:
        """Cheap enough for every request. One that is not there, or was deleted, is refused."""
        folder = self._folder(experiment_id)
        folder.read()
        return Experiment(folder, self.workspace.sample)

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
        return self.create(name or f"Copy of {document.name}"[:MAX_TEXT], document)

    def delete(self, experiment_id: str) -> None:
        """Take it off the list. `restore` brings it back whole, until `empty_trash`."""
        if experiment_id == EXAMPLE:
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
        return [entry for entry in self._stored() if entry.id not in ever_used and entry.added < cutoff]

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
