"""The experiment that the page, the commands and the library all work on."""

import secrets
from collections.abc import Callable, Iterator

from flowviz.cytometry.sample import Sample
from flowviz.experiment.document import Document
from flowviz.experiment.history import Step, Store
from flowviz.experiment.resolver import resolver_of
from flowviz.experiment.tube import Tube

Edit = Callable[[Document], Document]
OpenSample = Callable[[str, int], Sample]


class Experiment:
    """Samples with their conditions, panel, matrices and gates. `flowviz.open_experiment` makes one.

    Args:
        store: Keeps the document and its undo history.
        open_sample: Gives the events of a sample's `file` and `dataset`. Results are cached by the object
            that it returns, so it should return the same one each time.
    """

    def __init__(self, store: Store, open_sample: OpenSample) -> None:
        self._store = store
        self._open_sample = open_sample

    @property
    def document(self) -> Document:
        """The latest revision, whoever made it."""
        return self._store.read()[1]

    def tube(self, sample_id: str) -> Tube:
        """The sample with this id, with its gates, scales and compensation as they now stand."""
        return self._tube(self.document, sample_id)

    def tubes(self) -> Iterator[Tube]:
        """Every sample in order, all from one revision. Each file is opened when its turn comes."""
        document = self.document
        return (self._tube(document, entry.id) for entry in document.samples)

    def edit(self, function: Edit, label: str) -> Document:
        """Make one change that can be undone, and return the new document. A refusal changes nothing.

        Args:
            function: Is given the latest document, and returns the changed one. `flowviz.experiment.edits`
                has the usual ones. It may read this experiment, but not edit it.
            label: Names the change for Undo, such as "Move T cells".
        """
        with self._store.lock():
            history, before = self._store.read()
            after = _validated(function(before), before)
            if after == before:
                return before
            history = history.then(Step(label, secrets.token_hex(8)))
            self._store.write(history, after.but(revision=history.revision))
            return self.document

    @property
    def undo_label(self) -> str | None:
        """The change that `undo` would take back, or None if there is none."""
        return self._store.read()[0].undo_label

    @property
    def redo_label(self) -> str | None:
        """The change that `redo` would make again, or None if there is none."""
        return self._store.read()[0].redo_label

    def undo(self) -> str | None:
        """Take back the last change, and return its label. With none, do nothing and return None."""
        return self._move(-1)

    def redo(self) -> str | None:
        """Make the last undone change again, and return its label. With none, return None."""
        return self._move(+1)

    def _move(self, by: int) -> str | None:
        with self._store.lock():
            history, _ = self._store.read()
            label = history.undo_label if by < 0 else history.redo_label
            if label is not None:
                self._store.write(history.moved(by))
            return label

    def _tube(self, document: Document, sample_id: str) -> Tube:
        resolver = resolver_of(document)
        entry = resolver.entry(sample_id)
        return resolver.tube(entry, self._open_sample(entry.file, entry.dataset))


def _validated(after: Document, before: Document) -> Document:
    """The parts that changed are taken apart and read again, so that whatever is stored can be opened."""
    changed = {name for name, value in after if value is not getattr(before, name)}
    parts = after.model_dump(include=changed, warnings=False)
    return Document.parse({**dict(after), **parts, "revision": before.revision})
