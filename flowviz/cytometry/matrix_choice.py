"""Which compensation a plot or a gate uses, in a form that carries over from one sample to another."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, Self

import numpy as np

from flowviz.cytometry.channel import Channel
from flowviz.cytometry.compensation import CompensationState, Spillover, name_before_compensation, quoted
from flowviz.cytometry.sample import COMPENSATED_IN_FILE, Sample


@dataclass(frozen=True)
class NamedMatrix:
    """A spillover matrix whose detectors are given by name.

    Attributes:
        detectors: The columns' names.
        rows: One for each dye, as fractions.
        dyes: The rows' names, in a matrix that unmixes. Empty in a square one that compensates in place.
        weights: Each detector's weight in unmixing. Empty if all count alike.
    """

    detectors: tuple[str, ...]
    rows: tuple[tuple[float, ...], ...]
    dyes: tuple[str, ...] = ()
    weights: tuple[float, ...] = ()

    def __hash__(self) -> int:
        """Of one row, since every cached count hashes its matrix several times."""
        return hash((self.detectors, self.rows[:1], self.dyes))

    @classmethod
    def of(cls, spillover: Spillover, sample: Sample) -> Self:
        """`spillover`, with its detectors named as in the `sample` that it belongs to."""
        rows = tuple(map(tuple, spillover.matrix.tolist()))
        return cls(tuple(spillover.names(sample.channels)), rows, spillover.dyes, spillover.detector_weights)

    def without_weights(self) -> Self:
        """The matrix that gives the same dyes by ordinary least squares, for formats that hold no weights."""
        if not self.weights:
            return self
        inverse = Spillover(range(len(self.detectors)), self.rows, self.dyes, self.weights).inverse
        return replace(self, rows=tuple(map(tuple, np.linalg.pinv(inverse).tolist())), weights=())


# "file" is the file's matrix as the reader judged it: in force unless the values are already compensated.
Compensation = Literal["file", "none"] | NamedMatrix


def compensate(sample: Sample, compensation: Compensation) -> Sample:
    """The sample with a compensation in force. A matrix that unmixes adds its dyes as channels.

    Args:
        sample: The sample as read from its file.
        compensation: "file", "none", or a matrix, which is applied even to values saved compensated.
    """
    if isinstance(compensation, NamedMatrix):
        return sample.with_spillover(_matched(compensation, sample.recorded_channels))
    return sample if compensation == "file" else sample.with_spillover(None)


@lru_cache(maxsize=64)  # every gate of every tube asks, and inverting costs more than gating a small one
def _matched(matrix: NamedMatrix, channels: tuple[Channel, ...]) -> Spillover:
    return Spillover.from_names(matrix.detectors, matrix.rows, channels, matrix.dyes, matrix.weights)


def compensation_state(
    sample: Sample, compensation: Compensation = "file", channels: Sequence[Channel] = ()
) -> CompensationState:
    """The compensation in force and why, as every caption, legend, table and command states it.

    Args:
        sample: The sample as read from its file.
        compensation: As for `compensate`, which refuses the same matrices.
        channels: The channels on show. They matter where a file holds both raw and compensated ones.
    """
    sample = compensate(sample, compensation)
    twins = _twins_state(sample, channels)
    if sample.spillover is None:
        return twins or sample.as_stored
    if twins and channels and all(name_before_compensation(channel.name) for channel in channels):
        return twins  # no matrix touches these channels
    own = sample.spillover != sample.file_matrix
    whose, suffix = ("a user-supplied", ", own matrix") if own else ("the file’s", "")
    if dyes := sample.spillover.dyes:
        if channels and {channel.index for channel in channels} & set(sample.spillover.channels):
            return CompensationState("raw detectors shown", "Detectors are shown as recorded, not unmixed.")
        sizes = f"{len(dyes)} dye{'s' * (len(dyes) > 1)} from {len(sample.spillover.channels)} detectors"
        weighted = "weighted " * bool(sample.spillover.detector_weights)
        reason = f"Unmixed by {weighted}least squares with {whose} matrix, {sizes}."
        return CompensationState(f"unmixed{suffix}", reason, applied=True)
    reason = f"Compensated with {whose} spillover matrix."
    if sample.already_compensated:
        reason += " It is applied on top of stored values that were judged already compensated or unmixed."
    return CompensationState(f"compensated{suffix}", reason, applied=True)


def _twins_state(sample: Sample, shown: Sequence[Channel]) -> CompensationState | None:
    """The state where compensated channels, such as "Comp-PE-A", are stored beside their raw twins."""
    names = {channel.name for channel in sample.recorded_channels}
    raw_of = {
        c.name: twin for c in sample.recorded_channels if (twin := name_before_compensation(c.name)) in names
    }
    if not raw_of or any(channel not in sample.recorded_channels for channel in shown):
        return None
    compensated = [channel.name for channel in shown if channel.name in raw_of]
    raw = [channel.name for channel in shown if channel.name in raw_of.values()]
    reason = (
        f"The file holds compensated channels, such as {quoted(list(raw_of)[:1])}, beside their raw twins."
    )
    if not raw:
        return CompensationState(COMPENSATED_IN_FILE, reason)
    label = "partly compensated" if compensated else "uncompensated"
    return CompensationState(label, f"{reason} Not compensated: {quoted(raw)}. {sample.as_stored.reason}")
