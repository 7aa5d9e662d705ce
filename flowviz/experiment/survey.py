"""What has been learnt from an experiment's files. It holds no events, so it outlasts their being open."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar, cast

import cachetools

from flowviz.cytometry.sample import Sample
from flowviz.experiment.document import SampleEntry
from flowviz.experiment.history import Store

OpenSample = Callable[[str, int], Sample]
T = TypeVar("T")
_SURVEYS_KEPT, _DECISIONS_KEPT = 32, 256


class _Findings:
    def __init__(self) -> None:
        self.by_file: dict[Hashable, Any] = {}
        self.decisions: cachetools.LRUCache[Hashable, Any] = cachetools.LRUCache(_DECISIONS_KEPT)
        self.turn = threading.RLock()  # a page's callbacks ask at once, and should share one look


@cachetools.cached(cachetools.LRUCache(_SURVEYS_KEPT), lock=threading.Lock())
def _findings_of(store: Store) -> _Findings:
    return _Findings()


@dataclass(frozen=True)
class Survey:
    """Surveys of equal stores share what they find, since a stored file never changes."""

    store: Store
    open_sample: OpenSample

    def sample(self, entry: SampleEntry) -> Sample:
        return self.open_sample(entry.file, entry.dataset)

    def about(self, entry: SampleEntry, question: Callable[[Sample], T]) -> T:
        """`question(sample)`, asked once for each file. The answer must be small, and hold no events."""
        findings, key = _findings_of(self.store), (entry.file, entry.dataset, question)
        if key not in findings.by_file:
            findings.by_file[key] = question(self.sample(entry))
        return cast(T, findings.by_file[key])

    def knows(self, entry: SampleEntry, question: Callable[[Sample], object]) -> bool:
        """Whether `about` would answer without reading the file."""
        return (entry.file, entry.dataset, question) in _findings_of(self.store).by_file

    def decided(self, key: Hashable, decide: Callable[[], T]) -> T:
        """`decide()`, or what it gave before. `key` holds all that it depends on."""
        findings = _findings_of(self.store)
        with findings.turn:
            if key not in findings.decisions:
                findings.decisions[key] = decide()
            return cast(T, findings.decisions[key])
