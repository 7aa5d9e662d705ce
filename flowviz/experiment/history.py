"""An experiment's undo history, and what a store must do to keep one."""

import threading
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Protocol

from flowviz.experiment.document import Document

MOST_STEPS = 100


@dataclass(frozen=True)
class Step:
    label: str  # of the edit that led to this state
    snapshot: str  # the key under which the store keeps the document


@dataclass(frozen=True)
class History:
    steps: tuple[Step, ...] = (Step("", "first"),)
    position: int = 0  # of the step in force; those after it were undone
    revision: int = 0  # rises with every change, an undo included

    @property
    def current(self) -> Step:
        return self.steps[self.position]

    @property
    def undo_label(self) -> str | None:
        return self.current.label if self.position else None

    @property
    def redo_label(self) -> str | None:
        return self.steps[self.position + 1].label if self.position + 1 < len(self.steps) else None

    def then(self, step: Step) -> "History":
        steps = (*self.steps[: self.position + 1], step)[-MOST_STEPS - 1 :]
        return History(steps, len(steps) - 1, self.revision + 1)

    def moved(self, by: int) -> "History":
        return replace(self, position=self.position + by, revision=self.revision + 1)

    def between(self, start: int, stop: int) -> "History":
        """With only the steps from `start` up to `stop`, which must take in the current one."""
        return replace(self, steps=self.steps[start:stop], position=self.position - start)


class Store(Protocol):
    def lock(self) -> AbstractContextManager[object]:
        """Held by whoever reads in order to write."""

    def read(self) -> tuple[History, Document]:
        """The history and the document in force: the same object for as long as nothing changes."""

    def write(self, history: History, document: Document | None = None) -> None:
        """Put `history` in force, wholly or not at all. `document` comes with a step that is new."""


class MemoryStore:
    """Keeps an experiment for as long as the program runs."""

    def __init__(self, document: Document) -> None:
        history = History(revision=document.revision)
        self._lock = threading.RLock()
        self._snapshots = {history.current.snapshot: document}
        self._state = history, document

    def lock(self) -> AbstractContextManager[object]:
        return self._lock

    def read(self) -> tuple[History, Document]:
        return self._state

    def write(self, history: History, document: Document | None = None) -> None:
        if document is not None:
            self._snapshots[history.current.snapshot] = document
        self._snapshots = {step.snapshot: self._snapshots[step.snapshot] for step in history.steps}
        self._state = history, self._snapshots[history.current.snapshot].but(revision=history.revision)
