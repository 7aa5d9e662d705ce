"""Work on many tubes of one revision, all at once or in slices that leave the page free in between."""

import threading
import time
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

import cachetools

from flowviz.errors import FlowvizError
from flowviz.experiment.definitions import ConditionPlot, Definition
from flowviz.experiment.document import Document, SampleEntry
from flowviz.experiment.resolver import resolver_of
from flowviz.experiment.roster import Roster
from flowviz.experiment.tube import Tube
from flowviz.progress import tracked

T = TypeVar("T")

# Each holds its document, so that no other can come to have the id in its key.
_begun: cachetools.LRUCache[Hashable, tuple[Document, dict[str, Any]]] = cachetools.LRUCache(48)
_turn = threading.Lock()


class Unfinished(Exception):  # noqa: N818 (it is no error)
    """The slice's time is up. The same call will go on from where this one stopped."""

    def __init__(self, done: int, total: int) -> None:
        super().__init__(f"{done:,} of {total:,} tubes")
        self.done, self.total = done, total


class Gatherer:
    """Reads the tubes of a `roster`. With `seconds`, it raises `Unfinished` after that long."""

    def __init__(self, roster: Roster, seconds: float | None = None) -> None:
        self.roster, self.document = roster, roster.document
        self._deadline = None if seconds is None else time.monotonic() + seconds

    def tube(self, entry: SampleEntry) -> Tube:
        return resolver_of(self.document).tube(entry, self.roster)

    def entries(self, definition: Definition) -> list[SampleEntry]:
        """The samples that a table or a plot takes in. It is refused if there are none.

        A plot by condition takes compensation controls only where no other tube is chosen.
        """
        if not self.document.samples:
            raise FlowvizError("This experiment has no samples yet. Drop FCS files anywhere on the page.")
        self.check_columns(*definition.only)
        left_out = set(definition.left_out)
        chosen = [
            entry
            for entry in self.document.samples
            if entry.id not in left_out
            and all(entry.conditions.get(column, "") == value for column, value in definition.only.items())
        ]
        if not chosen:
            raise FlowvizError("No tube is chosen. Tick some under Tubes.")
        replicates = [entry for entry in chosen if not entry.is_control]
        return replicates if replicates and isinstance(definition, ConditionPlot) else chosen

    def check_columns(self, *columns: str | None) -> None:
        for column in columns:
            if column is not None and column not in self.document.condition_columns:
                raise FlowvizError(f"The condition “{column}” was deleted. Choose another, or undo.")

    def each(
        self, job: Hashable, entries: Sequence[SampleEntry], work: Callable[[Tube], T]
    ) -> list[T | FlowvizError]:
        """What `work` gives for each of the `entries`, or its refusal. The `job` names this work."""
        key = id(self.document), job
        with _turn:
            begun = _begun.get(key, (self.document, {}))
            if self._deadline is not None:
                _begun[key] = begun
        found = begun[1]
        waiting = [entry for entry in entries if entry.id not in found]
        for n, entry in enumerate(tracked(waiting)):
            if n and self._deadline is not None and time.monotonic() > self._deadline:
                raise Unfinished(len(entries) - len(waiting) + n, len(entries))
            try:
                found[entry.id] = work(self.tube(entry))
            except FlowvizError as refusal:
                found[entry.id] = FlowvizError(str(refusal))  # its traceback would keep the file open
        return [found[entry.id] for entry in entries]
