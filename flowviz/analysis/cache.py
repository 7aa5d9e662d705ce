"""One least-recently-used cache for all results, bounded in bytes."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import is_dataclass
from functools import partial
from typing import Any, ParamSpec, TypeVar, cast

import cachetools
import numpy as np
from cachetools.keys import hashkey

BUDGET = 768 << 20
OVERHEAD = 1 << 20  # per entry: covers what results attach to themselves later, and bounds their number

P = ParamSpec("P")
R = TypeVar("R")


def _array_bytes(value: object) -> int:
    if isinstance(value, np.ndarray):
        return int(value.nbytes)
    if is_dataclass(value):
        return sum(map(_array_bytes, vars(value).values()))
    return sum(map(_array_bytes, value)) if isinstance(value, tuple) else 0


_results: cachetools.LRUCache[tuple[Hashable, ...], Any] = cachetools.LRUCache(
    BUDGET, getsizeof=lambda value: OVERHEAD + _array_bytes(value)
)
_turn = threading.Condition()


def remembered(function: Callable[P, R]) -> Callable[P, R]:
    """Cache a function whose first argument is a sample. Threads that ask at once share one run."""
    key = partial(hashkey, function.__qualname__)
    return cast(Callable[P, R], cachetools.cached(_results, key=key, condition=_turn)(function))


def forget(sample: object) -> None:
    """Drop every result about a sample, which also lets go of its file."""
    with _turn:
        for key in [key for key in _results if key[1] is sample]:
            del _results[key]
