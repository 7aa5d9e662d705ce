"""What a gate measures along one of its axes, and how to read that from a sample."""

import operator
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, PlainSerializer, PlainValidator

from flowviz.cytometry.channel import Channel
from flowviz.cytometry.gates.checks import check_finite, check_text
from flowviz.cytometry.matrix_choice import Compensation, NamedMatrix, compensate
from flowviz.cytometry.sample import ALL_ROWS, Rows, Sample
from flowviz.cytometry.scales import Floats, Linear, Scale
from flowviz.errors import FlowvizError

Limits = tuple[float | None, float | None]  # None is an open end
OPEN: Limits = (None, None)
StoredScale = Annotated[Scale, PlainValidator(Scale.from_stored), PlainSerializer(Scale.stored)]

LINEAR = Linear()
CHUNK = 1 << 15  # events whose temporaries stay in the processor's cache


def check_limits(limits: Limits, what: str) -> None:
    """Refuse `limits` that are not finite and in order. `what` names them."""
    low, high = limits
    check_finite([end for end in limits if end is not None], f"Each end of {what}")
    if low is not None and high is not None and low > high:
        raise FlowvizError(f"The ends of {what} are the wrong way round: {low:g} is above {high:g}.")


def is_clock(channel: str | int) -> bool:
    """Whether `channel` has the name that FCS keeps for the time whose unit is $TIMESTEP."""
    return str(channel).lower() == "time"


def time_step(sample: Sample) -> float:
    """The seconds in one tick of the clock of `sample`; 1 where its file does not say."""
    return _stated_step(sample) or 1.0


def seconds_per_tick(sample: Sample, channel: Channel) -> float | None:
    """None unless `channel` is the clock of `sample`, and the file says how long a tick is."""
    return _stated_step(sample) if is_clock(channel.name) else None


def _stated_step(sample: Sample) -> float | None:
    try:
        step = float(sample.keywords.get("$TIMESTEP", "").replace(",", "."))
    except ValueError:
        return None
    return step if 1e-30 < step < 1e30 else None


def _check_channel(channel: str | int) -> None:
    if not isinstance(channel, int):
        check_text(channel, "A channel's name", least=1)


def _clamped(values: Floats, clamp: Limits) -> Floats:
    return values if clamp == OPEN else np.clip(values, *clamp)


@dataclass(frozen=True)
class Ratio:
    """`factor · (numerator − numerator_offset) / (denominator − denominator_offset)`."""

    numerator: str | int
    denominator: str | int
    factor: float = 1.0
    numerator_offset: float = 0.0
    denominator_offset: float = 0.0
    clamp: Limits = OPEN
    kind: Literal["ratio"] = "ratio"

    def __post_init__(self) -> None:
        _check_channel(self.numerator)
        _check_channel(self.denominator)
        check_finite([self.factor, self.numerator_offset, self.denominator_offset], "Each term of a ratio")
        check_limits(self.clamp, "a ratio's clamp")

    def of(self, numerators: Floats, denominators: Floats) -> Floats:
        """The ratio for each event, from its values in `numerators` and `denominators`."""
        with np.errstate(all="ignore"):
            above = self.factor * (numerators - self.numerator_offset)
            return _clamped(above / (denominators - self.denominator_offset), self.clamp)


@dataclass(frozen=True)
class Dimension:
    """What a gate measures along one axis: a channel that is compensated, transformed and clamped.

    Args:
        channel: A name, a label, a position where names repeat, or a ratio.
        compensation: "file" for each sample's own, "none", or a matrix.
        transform: The scale that gives the gate's coordinates.
        clamp: In those coordinates. Events beyond an end count as lying on it.
        in_seconds: Whether the channel "Time" is multiplied by each sample's $TIMESTEP first.
    """

    channel: str | int | Ratio
    compensation: Compensation = "file"
    transform: StoredScale = LINEAR
    clamp: Limits = OPEN
    in_seconds: Annotated[bool, Field(exclude_if=operator.not_)] = False

    def __post_init__(self) -> None:
        if not isinstance(self.channel, Ratio):
            _check_channel(self.channel)
        if not (isinstance(self.compensation, NamedMatrix) or self.compensation in ("file", "none")):
            raise FlowvizError(f"Compensation is 'file', 'none' or a matrix, not {self.compensation!r:.60}.")
        if not isinstance(self.transform, Scale):
            raise FlowvizError(f"{self.transform!r:.60} is not a scale, such as Logicle().")
        check_limits(self.clamp, "a clamp")

    @property
    def plain(self) -> "Dimension":
        """The same compensated values, neither transformed nor clamped."""
        if self.transform == LINEAR and self.clamp == OPEN:
            return self
        return Dimension(self.channel, self.compensation, in_seconds=self.in_seconds)

    @property
    def channels(self) -> tuple[str | int, ...]:
        source = self.channel
        return (source.numerator, source.denominator) if isinstance(source, Ratio) else (source,)

    @property
    def in_ticks(self) -> bool:
        """Whether it measures time as it is stored, in a unit that may differ from tube to tube."""
        return not self.in_seconds and any(map(is_clock, self.channels))

    def unit(self, sample: Sample, channel: str | int) -> float:
        """What the stored values of `channel` in `sample` are multiplied by."""
        return time_step(sample) if self.in_seconds and is_clock(channel) else 1.0

    def place(self, values: ArrayLike) -> Floats:
        """The coordinates of `values` of the `plain` dimension."""
        values = np.asarray(values, np.float64)
        if self.transform == LINEAR:
            return _clamped(values, self.clamp)
        flat, placed = values.ravel(), np.empty(values.size)
        with np.errstate(all="ignore"):  # files may hold NaN and infinity
            for start in range(0, len(flat), CHUNK):
                chunk = slice(start, start + CHUNK)
                placed[chunk] = _clamped(self.transform.forward(flat[chunk]), self.clamp)
        return placed.reshape(values.shape)

    def values(self, sample: Sample, rows: Rows = ALL_ROWS) -> Floats:
        """The coordinates of the events in `rows` of `sample`, which is as it was read from its file."""
        return self.place(read_plain(sample, [self], rows)[self.plain])


def read_plain(
    sample: Sample, dimensions: Iterable[Dimension], rows: Rows = ALL_ROWS
) -> dict[Dimension, Floats]:
    """The `plain` values of `dimensions` in `rows` of `sample`, in one pass for each compensation."""
    groups: dict[Compensation, set[Dimension]] = {}
    for dimension in dimensions:
        groups.setdefault(dimension.compensation, set()).add(dimension.plain)
    found = {}
    for compensation, group in groups.items():
        keys = sorted({key for dimension in group for key in dimension.channels}, key=str)
        columns = dict(zip(keys, compensate(sample, compensation).columns(keys, rows=rows).T, strict=True))
        for dimension in group:
            parts = [columns[key] for key in dimension.channels]
            if dimension.in_seconds:
                parts = [columns[key] * dimension.unit(sample, key) for key in dimension.channels]
            found[dimension] = (
                dimension.channel.of(*parts) if isinstance(dimension.channel, Ratio) else parts[0]
            )
    return found
