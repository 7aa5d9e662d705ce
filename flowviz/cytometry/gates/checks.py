"""The limits on gates, and the checks that their records share."""

import math
from collections.abc import Iterable
from numbers import Real

from flowviz.errors import FlowvizError

MAX_POPULATIONS = 2_000
MAX_DEPTH = 100  # parents and Boolean references, one on another
MAX_DIMENSIONS = 64
MAX_VERTICES = 20_000  # in one gate
MAX_TEXT = 500  # characters in an id or a name
MAX_COORDINATE = 1e100  # of a vertex or an ellipsoid, whose products must not overflow


def check_count(count: int, least: int, most: int, what: str) -> None:
    """Refuse a `count` outside `least` to `most`. `what` names the things counted."""
    if not least <= count <= most:
        wanted = f"{least:,}" if least == most else f"from {least:,} to {most:,}"
        raise FlowvizError(f"The number of {what} must be {wanted}, not {count:,}.")


def check_finite(numbers: Iterable[object], what: str, largest: float = math.inf) -> None:
    """Refuse any of `numbers` that is not finite, or not smaller than `largest`. `what` names them."""
    for number in numbers:
        if not (isinstance(number, float | Real) and abs(float(number)) < largest):
            size = "" if largest == math.inf else f" smaller than {largest:g}"
            raise FlowvizError(f"{what} must be a finite number{size}, not {number!r:.60}.")


def check_text(text: object, what: str, least: int = 0) -> None:
    """Refuse `text` that is too long, or shorter than `least`. `what` names it."""
    if not (isinstance(text, str) and least <= len(text) <= MAX_TEXT):
        raise FlowvizError(f"{what} must be text of {least} to {MAX_TEXT} characters, not {text!r:.60}.")
