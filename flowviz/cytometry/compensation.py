"""Spillover matrices: checking them, matching them to channels, and undoing the spill."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from flowviz.cytometry.channel import Channel
from flowviz.errors import FlowvizError

# Real panels stay below a few thousand. Past this, the rounding in the entries decides the result.
MAX_CONDITION = 1e8

# How programs rename a channel that they have compensated: FlowJo 10 (and R's respelling of it),
# FlowJo 9 and flowWorkspace, and the Influx's Sortware.
_COMPENSATED_NAME = re.compile(r"(?:FJ)?Comp[-_.](?!\d+$)(.+)|<(.+)>|\*(.+)", re.IGNORECASE)

# SpectroFlo's placeholder is the identity with one entry of 10⁻⁶. No one sets a spill of 0.001 %.
_NO_SPILL = 1e-5


@dataclass(frozen=True)
class CompensationState:
    """The compensation in force, in words.

    Attributes:
        label: A few words for a caption.
        reason: One or more full sentences that say what is in force, and why.
        applied: Whether flowviz applies a matrix. It is False for values that were saved compensated.
    """

    label: str
    reason: str
    applied: bool = False

    def __str__(self) -> str:
        """The whole statement, for a legend, a table's cell or a line of output."""
        return self.reason if self.applied else f"{self.label.capitalize()}. {self.reason}"


@dataclass(frozen=True, eq=False, init=False)
class Spillover:
    """The share of each dye's signal (row) that reaches each detector (column).

    The dyes' amounts are `events @ inverse`. With fewer dyes than detectors, `inverse` is the
    pseudo-inverse, so the amounts are the least-squares fit to each event (spectral unmixing).

    Args:
        channels: The detectors' positions in a sample.
        matrix: One row for each dye and one column for each detector, as fractions.
        dyes: The rows' names. Each becomes a new channel, and the detectors keep their recorded values.
            Without names the matrix is square, and each dye takes the place of its own detector.
        detector_weights: How far the fit trusts each detector, such as the inverse of its noise's variance.
            Without them all count alike.
    """

    channels: tuple[int, ...]
    matrix: NDArray[np.float64]
    dyes: tuple[str, ...]
    detector_weights: tuple[float, ...]
    inverse: NDArray[np.float64] = field(repr=False)

    def __init__(
        self,
        channels: Sequence[int],
        matrix: ArrayLike,
        dyes: Sequence[str] = (),
        detector_weights: Sequence[float] = (),
    ) -> None:
        positions = tuple(int(position) for position in channels)
        if len(set(positions)) < len(positions) or min(positions, default=-1) < 0:
            raise FlowvizError(f"The matrix needs one distinct channel a column, not positions {positions}.")
        entries = _checked(matrix, len(positions), dyes)
        roots = _roots_of(detector_weights, len(positions))
        unmixes = len(entries) < len(positions)
        inverse = roots[:, None] * _pseudo_invert(entries * roots) if unmixes else _invert(entries)
        entries.flags.writeable = inverse.flags.writeable = False
        object.__setattr__(self, "channels", positions)
        object.__setattr__(self, "matrix", entries)
        object.__setattr__(self, "dyes", tuple(dyes))
        object.__setattr__(self, "detector_weights", tuple(map(float, detector_weights)))
        object.__setattr__(self, "inverse", inverse)

    @classmethod
    def from_names(
        cls,
        names: Sequence[str],
        matrix: ArrayLike,
        channels: Sequence[Channel],
        dyes: Sequence[str] = (),
        detector_weights: Sequence[float] = (),
    ) -> Spillover:
        """Match a matrix to a sample. A detector that it lacks is left out if nothing else depends on it.

        Args:
            names: The detectors' names, one for each column.
            matrix: As for `Spillover`.
            channels: The sample's channels.
            dyes: As for `Spillover`.
            detector_weights: As for `Spillover`.
        """
        entries = _checked(matrix, len(names), dyes)
        positions = _locate(names, channels)
        if dyes:
            involved = np.count_nonzero(entries, axis=0) > 0
        else:
            spill = entries != np.eye(len(names))
            involved = spill.any(axis=0) | spill.any(axis=1)
        found = {column: position for column, position in enumerate(positions) if position is not None}
        missing = [name for at, name in enumerate(names) if at not in found and (involved[at] or not found)]
        if missing:
            raise FlowvizError(
                f"The matrix does not match this sample, which has no single channel called "
                f"{quoted(missing)}. Use a matrix made for the same detectors."
            )
        rows = entries if dyes else entries[list(found)]
        _roots_of(detector_weights, len(names))
        kept = [detector_weights[column] for column in found] if len(detector_weights) else ()
        return cls(list(found.values()), np.ascontiguousarray(rows[:, list(found)]), dyes, kept)

    def names(self, channels: Sequence[Channel]) -> list[str]:
        """The names of the matrix's detectors, given the channels of the sample that it belongs to."""
        return [channels[position].name for position in self.channels]

    def transfer(self, source: Sequence[Channel], target: Sequence[Channel]) -> Spillover:
        """This matrix, made for the `source` channels, matched by name to the `target` channels."""
        return Spillover.from_names(self.names(source), self.matrix, target, self.dyes, self.detector_weights)

    @property
    def is_identity(self) -> bool:
        return not self.dyes and bool(np.array_equal(self.matrix, np.eye(len(self.channels))))

    def weights(self, position: int) -> dict[int, float]:
        """The recorded channels, with their non-zero weights, that sum to the channel at `position`."""
        if self.dyes or position not in self.channels:
            return {position: 1.0}
        return self.dye_weights(self.channels.index(position))

    def dye_weights(self, row: int) -> dict[int, float]:
        """The recorded channels, with their non-zero weights, that sum to the dye in `row`."""
        pairs = sorted(zip(self.channels, self.inverse[:, row], strict=True))
        return {source: float(weight) for source, weight in pairs if weight}

    def dye_channels(self, recorded: Sequence[Channel]) -> tuple[Channel, ...]:
        """A channel for each named dye, to follow a sample's `recorded` channels."""
        taken = {channel.name for channel in recorded}
        top = max(filter(None, (recorded[position].top for position in self.channels)), default=None)
        return tuple(
            Channel(len(recorded) + row, f"Comp-{dye}" if dye in taken else dye, top=top)
            for row, dye in enumerate(self.dyes)
        )

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Spillover):
            return NotImplemented
        same_names = (self.channels, self.dyes) == (other.channels, other.dyes)
        return (
            same_names
            and self.detector_weights == other.detector_weights
            and bool(np.array_equal(self.matrix, other.matrix))
        )

    def __hash__(self) -> int:
        return hash((self.channels, self.dyes, self.matrix.tobytes()))


def is_placeholder(matrix: NDArray[np.float64]) -> bool:
    """Whether a square matrix is the identity, or too near it to be anyone's compensation."""
    return bool((np.abs(matrix - np.eye(len(matrix))) <= _NO_SPILL).all())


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


def _checked(matrix: ArrayLike, size: int, dyes: Sequence[str]) -> NDArray[np.float64]:
    try:
        entries = np.array(matrix, dtype=np.float64) + 0.0  # -0.0 must hash as 0.0
    except (TypeError, ValueError):
        raise FlowvizError("The matrix must hold a number in every cell, in rows of equal length.") from None
    if entries.shape != (len(dyes) or size, size):
        advice = "" if dyes else " To unmix fewer dyes than detectors, name the dyes."
        shape = f"{len(dyes) or size} × {size}"
        raise FlowvizError(f"The matrix for {size} channels must be {shape}, not {entries.shape}.{advice}")
    if len(dyes) > size:
        raise FlowvizError(f"The matrix has {len(dyes)} dyes, which {size} detectors cannot tell apart.")
    if len({dye.strip() for dye in dyes} - {""}) < len(dyes):
        raise FlowvizError(f"Each dye needs a name of its own, but the matrix has {quoted(dyes)}.")
    if not np.isfinite(entries).all():
        row, column = np.argwhere(~np.isfinite(entries))[0]
        place = f"row {row + 1}, column {column + 1}"
        raise FlowvizError(f"The matrix holds {entries[row, column]} in {place}. Put a number there.")
    return entries


def _roots_of(weights: Sequence[float], size: int) -> NDArray[np.float64]:
    given = np.array(weights, np.float64) if len(weights) else np.ones(size)
    if given.shape != (size,) or not (np.isfinite(given) & (given > 0)).all():
        raise FlowvizError(f"The matrix needs a weight above 0 for each of its {size} detectors, or none.")
    return np.sqrt(given)


def _check_condition(matrix: NDArray[np.float64], norm: Literal[1, 2]) -> None:
    with np.errstate(all="ignore"):
        usable = np.linalg.cond(matrix, norm) < MAX_CONDITION
    if not usable:
        raise FlowvizError(
            "The matrix is singular: two of its dyes cannot be told apart. Look for a repeated or empty row."
        )


def _pseudo_invert(matrix: NDArray[np.float64]) -> NDArray[np.float64]:
    _check_condition(matrix, 2)
    # A detector that no dye reaches has a weight of exactly 0, so a value missing there spoils nothing.
    return np.where(matrix.T.any(axis=1, keepdims=True), np.linalg.pinv(matrix), 0.0)


def _invert(matrix: NDArray[np.float64]) -> NDArray[np.float64]:
    _check_condition(matrix, 1)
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
        (lambda channel: channel.file_label or "", _letters_and_digits),
        (lambda channel: channel.label, _letters_and_digits),
        (lambda channel: str(channel.index + 1), str),
    ]
    candidates: list[list[int]] = [[] for _ in names]
    for text_of, spelled in comparisons:
        if all(candidates):
            break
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
