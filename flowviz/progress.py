"""How far long work has come, for whoever is `reporting`. With nobody listening, these change nothing.

Loops nest: a `tracked` loop over a tube's events, within one over tubes, divides that tube's share.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")


@dataclass
class _Meter:
    report: Callable[[float], object]
    start: float = 0.0  # with `width`, the share of the whole that the work in hand has
    width: float = 1.0
    done: float = 0.0


_meter: ContextVar[_Meter | None] = ContextVar("meter", default=None)


@contextmanager
def reporting(report: Callable[[float], object]) -> Iterator[None]:
    """Within the block, `report` is called with the fraction done, which only rises."""
    before = _meter.set(_Meter(report))
    try:
        yield
    finally:
        _meter.reset(before)


@contextmanager
def stage(start: float, end: float) -> Iterator[None]:
    """The block is the part of the work in hand that lies between these two fractions."""
    if (meter := _meter.get()) is None:
        yield
        return
    outer = meter.start, meter.width
    meter.start, meter.width = outer[0] + start * outer[1], (end - start) * outer[1]
    try:
        yield
    finally:
        meter.start, meter.width = outer
    if (done := outer[0] + end * outer[1]) > meter.done:
        meter.done = done
        meter.report(done)


def tracked(items: Collection[T], start: float = 0, end: float = 1) -> Iterator[T]:
    """The `items`, each an equal `stage` of the work in hand, or of its part from `start` to `end`."""
    each = (end - start) / max(len(items), 1)
    for position, item in enumerate(items):
        with stage(start + position * each, start + (position + 1) * each):
            yield item
