"""One least-recently-used cache for all results, bounded in bytes."""

import threading
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import is_dataclass
from functools import partial
from typing import Any, ParamSpec, TypeVar, cast

import cachetools
import numpy as np
from cachetools.keys import hashkey

BUDGET = 768 << 20
OVERHEAD = 1 << 17  # per entry: covers small objects, and bounds their number

P = ParamSpec("P")
R = TypeVar("R")


def _array_bytes(value: object) -> int:
    if isinstance(value, np.ndarray):
        return int(value.nbytes)
    if is_dataclass(value):
        return sum(map(_array_bytes, vars(value).values()), getattr(value, "later_bytes", 0))
    return sum(map(_array_bytes, value)) if isinstance(value, tuple) else 0


_weighting = 1.0  # a cache's size is fixed when it is made, so another budget changes what entries weigh
_results: cachetools.LRUCache[tuple[Hashable, ...], Any] = cachetools.LRUCache(
    BUDGET, getsizeof=lambda value: _weighting * (OVERHEAD + _array_bytes(value))
)
_turn = threading.Condition()


def set_budget(size: int) -> None:
    """Hold `size` bytes in place of `BUDGET`, starting empty."""
    global _weighting
    with _turn:
        _results.clear()
        _weighting = BUDGET / size


def cached(function: Callable[P, R]) -> Callable[P, R]:
    """Cache a function whose first argument is a sample. Threads that ask at once share one run."""
    key = partial(hashkey, function.__qualname__)
    return cast(Callable[P, R], cachetools.cached(_results, key=key, condition=_turn)(function))


def cached_result(function: Callable[..., R], *arguments: Hashable) -> R | None:
    """What a cached function has already given for these arguments. It is never run, nor waited for."""
    with _turn:
        return cast(R | None, _results.get(hashkey(function.__qualname__, *arguments)))


def cache_result(function: Callable[..., R], result: R, *arguments: Hashable) -> None:
    """Give a cached function a result that was worked out elsewhere."""
    with _turn, suppress(ValueError):  # one larger than the whole cache is not kept
        _results[hashkey(function.__qualname__, *arguments)] = result


def forget(sample: object) -> None:
    """Drop every result about a sample, which also lets go of its file."""
    events = getattr(sample, "events", sample)  # which its relabelled copies share
    with _turn:
        for key in [key for key in _results if getattr(key[1], "events", key[1]) is events]:
            del _results[key]
