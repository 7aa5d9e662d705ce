"""The samples that this process has open, bounded in bytes. Any of them can be opened again."""

import threading
from collections.abc import Callable
from pathlib import Path

import cachetools

from flowviz import io
from flowviz.analysis.cache import forget
from flowviz.cytometry.sample import Sample
from flowviz.io.mapping import MANY_FILES, SMALLEST_MAP, opening
from flowviz.web.storage.entries import read_entry

BUDGET = 2 << 30  # nearly all of it parsed tables, which are mapped from the spool folder
_OVERHEAD = BUDGET // 2048  # bounds the number of open files
_IN_MEMORY = 24  # how much more a byte counts when it is held than when it is mapped
_KEYWORD_OVERHEAD = 200

Key = tuple[Path, int]  # a sample's folder, and a dataset


def is_table(sample: Sample) -> bool:
    return not sample.keywords


def _weight(sample: Sample) -> int:
    """An FCS file's events stay in the file, and cost nothing. A small table may be held whole."""
    parsed = 8 * sample.n_events * len(sample.channels) * is_table(sample)
    held = sum(len(key) + len(value) + _KEYWORD_OVERHEAD for key, value in sample.keywords.items())
    held += parsed * (parsed < SMALLEST_MAP)
    # A table larger than the budget is still kept, or every request would parse it again.
    return min(_OVERHEAD + max(parsed, _IN_MEMORY * held), 3 * BUDGET // 4)


class _Samples(cachetools.LRUCache[Key, Sample]):
    def popitem(self) -> tuple[Key, Sample]:
        key, sample = super().popitem()
        forget(sample)  # its results would keep it open
        return key, sample


_samples = _Samples(BUDGET, getsizeof=_weight)
_turn = threading.Condition()


@cachetools.cached(_samples, key=lambda folder, dataset: (folder, dataset), condition=_turn)
def open_sample(folder: Path, dataset: int) -> Sample:
    with opening(MANY_FILES + 1):  # a server comes to have many open
        return io.read(folder / "events", dataset, read_entry(folder).name)


def keep_open(folder: Path, sample: Sample) -> None:
    with _turn:
        _samples[folder, sample.dataset] = sample


def close_samples(is_gone: Callable[[Path], bool]) -> None:
    """Let go of these samples' files, without which Windows cannot delete them and Linux frees no room."""
    with _turn:
        for key in [key for key in _samples if is_gone(key[0])]:
            forget(_samples.pop(key))
