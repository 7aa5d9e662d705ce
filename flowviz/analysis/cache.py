"""Least-recently-used caches for all results, together bounded in bytes.

There are three, so that bulky results which are quick to redo cannot push out small, costly ones.
"""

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

P = ParamSpec("P")
R = TypeVar("R")
Cache = cachetools.LRUCache[tuple[Hashable, ...], Any]


def _array_bytes(value: object) -> int:
    if isinstance(value, np.ndarray):
        return int(value.nbytes)
    if is_dataclass(value):
        return sum(map(_array_bytes, vars(value).values()), getattr(value, "later_bytes", 0))
    return sum(map(_array_bytes, value)) if isinstance(value, tuple) else 0


def _cache(share: float, overhead: int) -> Cache:
    """`overhead` is charged for each entry. It covers the key and small objects, and bounds their number."""
    return cachetools.LRUCache(share * BUDGET, lambda value: _weighting * (overhead + _array_bytes(value)))


_weighting = 1.0  # a cache's size is fixed when it is made, so another budget changes what entries weigh
_results, _masks, _numbers = _cache(0.9, 1 << 17), _cache(0.08, 1 << 12), _cache(0.02, 1 << 10)
_turn = threading.Condition()


def set_budget(size: int) -> None:
    """Hold `size` bytes in place of `BUDGET`, starting empty."""
    global _weighting
    with _turn:
        for cache in (_results, _masks, _numbers):
            cache.clear()
        _weighting = BUDGET / size


def _cached_in(cache: Cache, function: Callable[P, R]) -> Callable[P, R]:
    key = partial(hashkey, function.__qualname__)
    return cast(Callable[P, R], cachetools.cached(cache, key=key, condition=_turn)(function))


def cached(function: Callable[P, R]) -> Callable[P, R]:
    """Cache a function whose first argument is a sample. Threads that ask at once share one run."""
    return _cached_in(_results, function)


def cached_mask(function: Callable[P, R]) -> Callable[P, R]:
    """As `cached`, for a function that gives a population's events."""
    return _cached_in(_masks, function)


def cached_numbers(function: Callable[P, R]) -> Callable[P, R]:
    """As `cached`, for a function that gives a few numbers."""
    return _cached_in(_numbers, function)


def cached_result(function: Callable[..., R], *arguments: Hashable) -> R | None:
    """What a `cached` function has already given for these arguments. It is never run, nor waited for."""
    with _turn:
        return cast(R | None, _results.get(hashkey(function.__qualname__, *arguments)))


def cache_result(function: Callable[..., R], result: R, *arguments: Hashable) -> None:
    """Give a `cached` function a result that was worked out elsewhere."""
    with _turn, suppress(ValueError):  # one larger than the whole cache is not kept
        _results[hashkey(function.__qualname__, *arguments)] = result


def forget(sample: object) -> None:
    """Drop every result about a sample, which also lets go of its file."""
    events = getattr(sample, "events", sample)  # which its relabelled copies share
    with _turn:
        for cache in (_results, _masks, _numbers):
            for key in [key for key in cache if getattr(key[1], "events", key[1]) is events]:
                del cache[key]
