"""What a caller may set."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral

from flowviz.errors import FlowvizError

Progress = Callable[[float], object]
"""Called often with the fraction done, from 0 to 1. It may raise to cancel."""

RULES = {
    "dip": "Peaks parted by a significant dip",
    "neighbours": "Largest among neighbouring bins",
    "definite": "Negative definite Sophe matrix",
    "definite-inside": "Negative definite Sophe matrix, with its maximum inside the bin",
}
USUAL_BINS, USUAL_THRESHOLD = 5, 5
MOST_BINS = 1000
MOST_TOP_BINS = {"dip": 200, "neighbours": 10_000, "definite": 10_000, "definite-inside": 10_000}
_USUAL_TOP_BINS = {"dip": 16, "neighbours": 1000, "definite": 1000, "definite-inside": 1000}


@dataclass(frozen=True)
class Options:
    rule: str
    bins: int
    threshold: int
    top: int


def checked_options(
    rule: str, bins: int = USUAL_BINS, threshold: int = USUAL_THRESHOLD, top: int | None = None
) -> Options:
    if rule not in RULES:
        raise FlowvizError(f"There is no mode rule {rule!r}; choose one of {', '.join(RULES)}.")
    top = _USUAL_TOP_BINS[rule] if top is None else top
    return Options(
        rule,
        _whole("number of bins per variable", bins, 2, MOST_BINS),
        _whole("count threshold", threshold, 0, 10**9),
        _whole("number of top bins", top, 1, MOST_TOP_BINS[rule]),
    )


def stage(progress: Progress, start: float, end: float) -> Progress:
    """The progress of a step that takes the whole from `start` to `end`."""
    return lambda fraction: progress(min(start + (end - start) * fraction, end))


def _whole(name: str, value: object, low: int, high: int) -> int:
    if not isinstance(value, Integral) or not low <= int(value) <= high:
        raise FlowvizError(f"The {name} is {value!r}; give a whole number from {low:,} to {high:,}.")
    return int(value)
