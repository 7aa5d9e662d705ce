"""The text of a spillover keyword: a count n, then n names, then n × n numbers, all parted by commas."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from flowviz.cytometry.channel import Channel
from flowviz.errors import FlowvizError
from flowviz.io import limits
from flowviz.io.fcs_text import number

_LOAD_ONE = "Load one from a CSV file or from another sample."
_WHOLE_PART = re.compile(r"-?\d")
_FRACTION = re.compile(r"\d*[1-9]([eE][-+]?\d+)?")  # a writer that shortens 1,0 to 1 drops every final zero
_WITHOUT_FRACTION = re.compile(r"-?0|-?\d[eE]-\d+")
_MOST_READINGS = 16
_LARGEST_WITH_COMMAS = 100


def has_entries(text: str) -> bool:
    """Whether there are numbers after the names. Some programs write the names alone, for no matrix."""
    size, parts = _pieces(text)
    has_only_words = bool(parts) and all(number(part) is None for part in parts)
    return not (has_only_words or (len(parts) == size and text.lstrip()[:1].isdecimal()))


def has_spill(text: str) -> bool:
    """Whether a matrix keyword, with or without names, has a non-zero entry off its diagonal."""
    size, parts = _pieces(text)
    matrix = _last_numbers(parts, size)
    return matrix is not None and bool(matrix[~np.eye(size, dtype=bool)].any())


def parse_matrix(text: str, channels: Sequence[Channel]) -> tuple[list[str], NDArray[np.float64]]:
    """The detectors' names, and the matrix as fractions. `channels` show which names hold a comma."""
    size, parts = _pieces(text)
    matrix = _last_numbers(parts, size)
    names = _rejoined(parts[: -size * size], size, channels)
    if matrix is None or len(names) not in (0, size):
        names, matrix = parts[:size], _with_decimal_commas(parts[size:], size)
    if matrix is None:
        raise FlowvizError(f"The matrix is malformed. {_LOAD_ONE}")
    return names, matrix / 100 if (np.diag(matrix) == 100).all() else matrix


def _pieces(text: str) -> tuple[int, list[str]]:
    """The size, or 0 if it cannot be one, and all that follows it."""
    first, *parts = (part.strip() for part in text.rstrip(", ").split(","))
    size = int(first) if re.fullmatch(r"\d{1,9}", first) else 0
    return size if size <= limits.MAX_CHANNELS else 0, parts


def _last_numbers(parts: list[str], size: int) -> NDArray[np.float64] | None:
    if not size or not 0 <= len(parts) - size * size <= 4 * size:
        return None
    try:
        return np.array([float(part) for part in parts[-size * size :]]).reshape(size, size)
    except ValueError:
        return None


def _rejoined(pieces: list[str], size: int, channels: Sequence[Channel]) -> list[str]:
    """The matrix's names, with those that hold a comma put together again."""
    if len(pieces) <= size:
        return pieces
    text = "\0" + "\0".join(pieces) + "\0"
    for channel in channels:
        broken = "\0".join(piece.strip() for piece in channel.name.split(","))
        text = text.replace(f"\0{broken}\0", f"\0{channel.name}\0")
    return text[1:-1].split("\0")


def _with_decimal_commas(parts: list[str], size: int) -> NDArray[np.float64] | None:
    """The matrix whose decimal marks are commas too, provided that it can be read in only one way."""
    if not 0 < size <= _LARGEST_WITH_COMMAS or not size * size < len(parts) <= 2 * size * size:
        return None
    if len(parts) == 2 * size * size:
        matrix = _last_numbers([f"{a}.{b}" for a, b in zip(parts[::2], parts[1::2], strict=True)], size)
        return matrix if matrix is not None and set(np.diag(matrix)) in ({1}, {100}) else None
    # Each reading so far is the number of parts that it has used, and its entries. The diagonal's ones
    # soon end the wrong readings.
    readings: list[tuple[int, tuple[float, ...]]] = [(0, ())]
    for entry in range(size * size):
        on_diagonal = entry % (size + 1) == 0
        readings = [
            (used + length, (*entries, value))
            for used, entries in readings
            for length, value in _next_entries(parts[used : used + 2], on_diagonal)
        ]
        if len(readings) > _MOST_READINGS:
            break
    else:
        readings = [reading for reading in readings if reading[0] == len(parts)]
    if len(readings) > 1:
        raise FlowvizError(f"It has decimal commas, and can be read in more than one way. {_LOAD_ONE}")
    return np.reshape(readings[0][1], (size, size)) if readings else None


def _next_entries(parts: list[str], on_diagonal: bool) -> Iterator[tuple[int, float]]:
    """Each entry that these parts can start with, and how many of them it takes."""
    whole, fraction = [*parts, "", ""][:2]
    if whole == "1" if on_diagonal else _WITHOUT_FRACTION.fullmatch(whole):
        yield 1, float(whole)
    if not on_diagonal and _WHOLE_PART.fullmatch(whole) and _FRACTION.fullmatch(fraction):
        yield 2, float(f"{whole}.{fraction}")
