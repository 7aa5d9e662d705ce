"""Which compensation a plot or a gate uses, in a form that carries over from one sample to another."""

from dataclasses import dataclass
from typing import Literal, Self

from flowviz.cytometry.compensation import Spillover
from flowviz.cytometry.sample import Sample


@dataclass(frozen=True)
class NamedMatrix:
    """A spillover matrix whose detectors are given by name."""

    detectors: tuple[str, ...]
    rows: tuple[tuple[float, ...], ...]

    @classmethod
    def of(cls, spillover: Spillover, sample: Sample) -> Self:
        return cls(tuple(spillover.names(sample.channels)), tuple(map(tuple, spillover.matrix.tolist())))


Compensation = Literal["file", "none"] | NamedMatrix


def compensate(sample: Sample, compensation: Compensation) -> Sample:
    """The sample, as read from its file, with this compensation in force."""
    if isinstance(compensation, NamedMatrix):
        matched = Spillover.from_names(compensation.detectors, compensation.rows, sample.channels)
        return sample.with_spillover(matched)
    return sample if compensation == "file" else sample.with_spillover(None)
