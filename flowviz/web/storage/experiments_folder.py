"""One experiment on disk: a snapshot of the document for each undo step, and a record of the steps.

Snapshots never change. Replacing `history.json` is the one act that puts a change in force.
"""

import secrets
import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path

import cachetools

from flowviz.errors import FlowvizError
from flowviz.experiment import Document
from flowviz.experiment.document import CACHED_PARTS
from flowviz.experiment.history import History, Step
from flowviz.web.storage.records import DamagedRecordError, Record, lock, read_record, write_record

VERSION = 2
HISTORY = "history.json"
MOST_HISTORY_BYTES = 64 << 20
GONE = "That experiment is no longer in this workspace. Choose another from the list."

_documents: cachetools.LRUCache[tuple[Path, str, int], Document] = cachetools.LRUCache(
    CACHED_PARTS, getsizeof=lambda document: document.cache_weight
)
_turn = threading.Condition()


@cachetools.cached(_documents, key=lambda *key: key, condition=_turn)
def _document(folder: Path, snapshot: str, revision: int) -> Document:
    return Document.parse({**read_record(folder / f"{snapshot}.json", VERSION), "revision": revision})


@lru_cache(maxsize=2000)
def _files_in(snapshot: Path) -> frozenset[str]:
    return frozenset(sys.intern(entry["file"]) for entry in read_record(snapshot, VERSION)["samples"])


def lock_experiments(root: Path) -> AbstractContextManager[object]:
    """One lock serves all of a workspace's experiments, since they share its files. Readers need none."""
    return lock(root.with_suffix(".lock"))


@dataclass(frozen=True)
class ExperimentFolder:
    """A `Store` that any number of threads and processes may share."""

    folder: Path

    def create(self, document: Document) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.write(History((Step("", secrets.token_hex(8)),)), document.but(revision=0))

    def lock(self) -> AbstractContextManager[object]:
        return lock_experiments(self.folder.parent)

    def summary(self) -> Record:
        """The history, with the `name` and `n_samples` in force and whether it is `deleted`."""
        with _explained():
            return read_record(self.folder / HISTORY, VERSION)

    def history(self) -> History:
        return _history(self.summary())

    def read(self) -> tuple[History, Document]:
        with suppress(FileNotFoundError, DamagedRecordError):
            return self._read()
        with _explained():  # another tab may have undone and replaced the step between the two reads
            return self._read()

    def write(self, history: History, document: Document | None = None) -> None:
        snapshot = history.current.snapshot
        with _explained():
            if document is None:
                document = _document(self.folder, snapshot, history.revision)
            else:
                write_record(self._path(snapshot), document.model_dump(mode="json"), VERSION)
                history = self._within_bytes(history)
                with _turn:
                    _documents[self.folder, snapshot, history.revision] = document
            self._record(
                history, {"name": document.name, "n_samples": len(document.samples), "deleted": False}
            )

    def set_deleted(self, deleted: bool) -> None:
        with self.lock(), _explained():
            summary = self.summary()
            self._record(_history(summary).moved(0), {**summary, "deleted": deleted})

    def files_by_step(self) -> list[frozenset[str]]:
        """The stored files that each step of the history needs. Hold the lock."""
        with _explained():
            return [_files_in(self._path(step.snapshot)) for step in self.history().steps]

    def forget_steps_with(self, files: set[str]) -> None:
        """Cut the history short of every step that needs one of these files. Hold the lock."""
        history = self.history()
        if spoiled := [index for index, needed in enumerate(self.files_by_step()) if needed & files]:
            start = max((index + 1 for index in spoiled if index < history.position), default=0)
            stop = min((index for index in spoiled if index > history.position), default=len(history.steps))
            self.write(history.between(start, stop).moved(0))

    def erase(self) -> None:
        (self.folder / HISTORY).unlink()  # first, so that a crash leaves no experiment without its snapshots
        shutil.rmtree(self.folder, ignore_errors=True)

    def _read(self) -> tuple[History, Document]:
        summary = self.summary()
        if summary["deleted"]:
            raise FlowvizError(GONE)
        history = _history(summary)
        return history, _document(self.folder, history.current.snapshot, history.revision)

    def _record(self, history: History, summary: Record) -> None:
        write_record(self.folder / HISTORY, {**summary, **asdict(history)}, VERSION)
        kept = {HISTORY, *(self._path(step.snapshot).name for step in history.steps)}
        for path in self.folder.iterdir():  # dropped steps, and whatever a crash left
            if path.name not in kept:
                with suppress(OSError):  # Windows deletes no file that is being read; the next edit will
                    path.unlink()

    def _within_bytes(self, history: History) -> History:
        """Without its oldest steps, if they take too much room. The last edit can always be undone."""
        total = 0
        for index in range(history.position, -1, -1):
            with suppress(FileNotFoundError):
                total += self._path(history.steps[index].snapshot).stat().st_size
            if total > MOST_HISTORY_BYTES and index < history.position - 1:
                return history.between(index + 1, len(history.steps))
        return history

    def _path(self, snapshot: str) -> Path:
        return self.folder / f"{snapshot}.json"


def _history(summary: Record) -> History:
    steps = tuple(Step(**step) for step in summary["steps"])
    return History(steps, summary["position"], summary["revision"])


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise FlowvizError(GONE) from None
    except DamagedRecordError:
        raise FlowvizError("That experiment’s files are damaged. Restore them from a backup.") from None
