"""Spillover matrices: checking them, matching them to channels, and undoing the spill."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from flowviz.cytometry.channel import Channel
from flowviz.errors import FlowvizError

# Real panels stay below a few thousand. Past this, the rounding in the entries decides the result.
MAX_CONDITION = 1e8

# How programs rename a channel that they have compensated: FlowJo 10 (and R's respelling of it),
# FlowJo 9 and flowWorkspace, and the Influx's Sortware.
_COMPENSATED_NAME = re.compile(r"(?:FJ)?Comp[-_.](?!\d+$)(.+)|<(.+)>|\*(.+)", re.IGNORECASE)


@dataclass(frozen=True, eq=False, init=False)
class Spillover:
    """The share of each dye's signal (row) that reaches each detector (column).

    `channels` are the positions of those detectors in a sample. Compensated events are
    `events @ inverse`.
    """

    channels: tuple[int, ...]
    matrix: NDArray[np.float64]
    inverse: NDArray[np.float64] = field(repr=False)

    def __init__(self, channels: Sequence[int], matrix: ArrayLike) -> None:
        positions = tuple(int(position) for position in channels)
        if len(set(positions)) < len(positions) or min(positions, default=-1) < 0:
            raise FlowvizError(f"The matrix needs one distinct channel a row, not positions {positions}.")
        entries = _checked(matrix, len(positions))
        inverse = _invert(entries)
        entries.flags.writeable = inverse.flags.writeable = False
        object.__setattr__(self, "channels", positions)
        object.__setattr__(self, "matrix", entries)
        object.__setattr__(self, "inverse", inverse)

    @classmethod
    def from_names(cls, names: Sequence[str], matrix: ArrayLike, channels: Sequence[Channel]) -> Spillover:
        """Match a matrix whose detectors are called `names` to a sample's `channels`.

        A detector that the sample lacks is left out if it exchanges no spill with the rest.
        """
        entries = _checked(matrix, len(names))
        positions = _locate(names, channels)
        spill = entries != np.eye(len(names))
        involved = spill.any(axis=0) | spill.any(axis=1)
        found = [row for row, position in enumerate(positions) if position is not None]
        missing = [
            row for row in range(len(names)) if positions[row] is None and (involved[row] or not found)
        ]
        if missing:
            raise FlowvizError(
                f"The matrix does not match this sample, which has no single channel called "
                f"{quoted([names[row] for row in missing])}. Use a matrix made for the same detectors."
            )
        return cls(
            [position for position in positions if position is not None], entries[np.ix_(found, found)]
        )

    def names(self, channels: Sequence[Channel]) -> list[str]:
        """The names of the matrix's detectors, given the channels of the sample that it belongs to."""
        return [channels[position].name for position in self.channels]

    def transfer(self, source: Sequence[Channel], target: Sequence[Channel]) -> Spillover:
        """This matrix, made for the `source` channels, matched by name to the `target` channels."""
        return Spillover.from_names(self.names(source), self.matrix, target)

    @property
    def is_identity(self) -> bool:
        return bool(np.array_equal(self.matrix, np.eye(len(self.channels))))

    def weights(self, position: int) -> dict[int, float]:
        """The recorded channels, with their non-zero weights, that sum to one compensated channel."""
        if position not in self.channels:
            return {position: 1.0}
        column = self.inverse[:, self.channels.index(position)]
        pairs = sorted(zip(self.channels, column, strict=True))
        return {source: float(weight) for source, weight in pairs if weight}

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Spillover):
            return NotImplemented
        return self.channels == other.channels and bool(np.array_equal(self.matrix, other.matrix))

    def __hash__(self) -> int:
        return hash((self.channels, self.matrix.tobytes()))


def name_before_compensation(name: str) -> str | None:
    """The "FITC-A" in "Comp-FITC-A" and its like; None for a name that carries no such mark."""
    match = _COMPENSATED_NAME.fullmatch(name)
    return next(filter(None, match.groups())) if match else None


def only_compensated(channels: Sequence[Channel]) -> bool:
    """Whether the names show compensated channels that were saved without their recorded twins."""
    originals = {name_before_compensation(channel.name) for channel in channels} - {None}
    return bool(originals) and originals.isdisjoint(channel.name for channel in channels)


def quoted(names: Sequence[str], most: int = 12) -> str:
    """Names for a message, cut short when they are many or long."""
    shown = ", ".join(repr(name[:60]) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"


def _checked(matrix: ArrayLike, size: int) -> NDArray[np.float64]:
    try:
        entries = np.array(matrix, dtype=np.float64) + 0.0  # -0.0 must hash as 0.0
    except (TypeError, ValueError):
        raise FlowvizError("The matrix must hold a number in every cell, in rows of equal length.") from None
    if entries.shape != (size, size):
        raise FlowvizError(f"The matrix for {size} channels must be {size} × {size}, not {entries.shape}.")
    if not np.isfinite(entries).all():
        row, column = np.argwhere(~np.isfinite(entries))[0]
        place = f"row {row + 1}, column {column + 1}"
        raise FlowvizError(f"The matrix holds {entries[row, column]} in {place}. Put a number there.")
    return entries


def _invert(matrix: NDArray[np.float64]) -> NDArray[np.float64]:
    with np.errstate(all="ignore"):
        usable = np.linalg.cond(matrix, 1) < MAX_CONDITION
    if not usable:
        raise FlowvizError(
            "The matrix is singular: two of its dyes cannot be told apart. Look for a repeated or empty row."
        )
    # Elimination leaves dust where the exact inverse has zeros, and dust times NaN is NaN.
    reaches = (matrix != 0) | np.eye(len(matrix), dtype=bool)
    for _ in range(len(matrix).bit_length()):
        reaches = reaches.astype(np.float32) @ reaches.astype(np.float32) > 0
    return np.where(reaches, np.linalg.inv(matrix), 0.0)


def _letters_and_digits(name: str) -> str:
    """What survives when a program respells "PE-Cy5/5-A" as "PE.Cy5.5.A" or "PE-Cy5_5-A"."""
    return re.sub(r"[\W_]|^X(?=\d)", "", name).casefold()


def _locate(names: Sequence[str], channels: Sequence[Channel]) -> list[int | None]:
    """Each name's position, by the strictest comparison that finds it; None if absent or ambiguous."""
    comparisons: list[tuple[Callable[[Channel], str], Callable[[str], str]]] = [
        (lambda channel: channel.name, str),
        (lambda channel: channel.name, _letters_and_digits),
        (lambda channel: channel.name.removesuffix("-A"), _letters_and_digits),  # FACSDiva lists the dyes
        (lambda channel: channel.label, _letters_and_digits),
        (lambda channel: str(channel.index + 1), str),
    ]
    candidates: list[list[int]] = [[] for _ in names]
    for text_of, spelled in comparisons:
        known: dict[str, list[int]] = {}
        for channel in channels:
            marked = name_before_compensation(channel.name) is not None
            if spelled(text_of(channel)) and (spelled is str or not marked):
                known.setdefault(spelled(text_of(channel)), []).append(channel.index)
        for row, name in enumerate(names):
            # FlowJo writes "name :: label".
            candidates[row] = candidates[row] or known.get(spelled(name.split(" :: ")[0].strip()), [])
    # A name that the sample repeats is matched in order, if the matrix repeats it as often.
    return [
        found[candidates[:row].count(found)] if found and candidates.count(found) == len(found) else None
        for row, found in enumerate(candidates)
    ]
