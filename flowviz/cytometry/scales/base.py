"""What every scale gives, and the registry of scales."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, replace
from numbers import Real
from typing import Any, ClassVar, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from flowviz.cytometry.ticks import InUnits, Ticks, decade_ticks, even_ticks
from flowviz.errors import FlowvizError

Floats = NDArray[np.float64]

LN10 = math.log(10)
MAX_DECADES = 100


@dataclass(frozen=True)
class Signal:
    """What a scale's automatic parameters are chosen from, in the channel's original units."""

    top: float  # of the instrument's range
    noise: float  # how far around zero a scale should stay linear
    counts_ions: bool = False


@dataclass(frozen=True)
class Scale(ABC):
    """A rising function of a channel's values. A subclass is a frozen dataclass of its parameters."""

    name: ClassVar[str]  # in axis settings, flags and messages
    kind: ClassVar[str]  # in stored gates, so it can never change
    title: ClassVar[str | None] = None  # in the menu of axis scales; None where only gates have the scale
    settable: ClassVar[Mapping[str, str]] = {}  # the parameters that get a control, and their titles
    spacing: ClassVar[Literal["linear", "log", "biexponential"]] = "biexponential"  # decides ticks and range
    in_channel_units: ClassVar[tuple[str, ...]] = ("top",)  # the parameters that are values, not ratios
    gating_ml: ClassVar[Mapping[str, str]] = {}  # parameters by attribute, where `kind` is an element there

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            if not (isinstance(value, Real) and math.isfinite(value)):
                raise FlowvizError(f"The {self.name} {name} must be a finite number, not {value!r:.60}.")

    @abstractmethod
    def forward(self, values: ArrayLike) -> Floats:
        """The positions of `values`, which are in the channel's original units."""

    @abstractmethod
    def inverse(self, positions: ArrayLike) -> Floats:
        """The values that lie at `positions`."""

    @classmethod
    def axis_parameters(cls) -> tuple[str, ...]:
        """The parameters that an axis's settings can hold, whether or not they have a control."""
        return tuple(field.name for field in fields(cls))

    @classmethod
    def automatic(cls, signal: Signal) -> dict[str, float]:
        """The parameters that suit `signal`. Those left out take their defaults."""
        return {}

    def ticks(self, low: float, high: float, factor: float = 1.0) -> Ticks:
        """Ticks in original units times `factor`, for an axis between the positions `low` and `high`."""
        labelled = InUnits(self, factor)
        if self.spacing != "linear":
            ticks = decade_ticks(labelled, low, high, through_zero=self.spacing != "log")
            if sum(map(bool, ticks.labels)) >= 2:
                return ticks
        return even_ticks(labelled, low, high)

    def wording(self) -> str:
        """How a figure legend names the scale."""
        values = ", ".join(f"{name.replace('_', ' ')} {getattr(self, name):g}" for name in self.settable)
        return f"{self.name} ({values})" if values else self.name

    def stretched(self, factor: float) -> "Scale":
        """The scale that gives the same positions to values that are `factor` times as large."""
        if not set(self.in_channel_units) <= set(asdict(self)):
            raise FlowvizError(f"The {self.name} scale cannot change its units. Use a linear scale here.")
        return replace(self, **{name: getattr(self, name) * factor for name in self.in_channel_units})

    def standard(self) -> "Scale":
        """The transform of Gating-ML 2.0 that gives the same positions."""
        if not self.gating_ml:
            raise FlowvizError(f"Gating-ML has no {self.name} scale. Redraw the gate on another scale.")
        return self

    def stored(self) -> dict[str, float | str]:
        """The scale as a stored gate holds it."""
        return {**{name: float(value) for name, value in asdict(self).items()}, "kind": self.kind}

    @classmethod
    def from_stored(cls, stored: Any) -> "Scale":
        """The scale that gave `stored`. A scale itself is passed through."""
        if isinstance(stored, Scale):
            return stored
        try:
            return SCALES[stored["kind"]](**{name: stored[name] for name in stored if name != "kind"})
        except (LookupError, TypeError):
            raise FlowvizError(f"{stored!r:.100} is not a scale that this flowviz knows.") from None


SCALES: dict[str, type[Scale]] = {}  # all of them, by kind
AXIS_SCALES: dict[str, type[Scale]] = {}  # by name, in the order of the menu

S = TypeVar("S", bound=type[Scale])


def register(scale: S) -> S:
    """Make the class `scale` known to axes, gates, stored formats, the page and the command."""
    SCALES[scale.kind] = scale
    if scale.title is not None:
        AXIS_SCALES[scale.name] = scale
    return scale


def settable_parameters() -> dict[str, str]:
    """Every axis scale's `settable` parameters together: their titles, by name."""
    return {name: title for scale in AXIS_SCALES.values() for name, title in scale.settable.items()}


def floats(values: ArrayLike) -> Floats:
    """`values` in double precision."""
    return np.asarray(values, np.float64)


def check_decades(name: str, top: float, decades: float, extra_negative: float = 0) -> None:
    """Refuse a `top` (T), `decades` (M) or `extra_negative` (A) that the scale called `name` cannot have."""
    if not (top > 0 and 1e-6 < decades < MAX_DECADES and 1e-6 < decades + extra_negative < MAX_DECADES):
        raise FlowvizError(
            f"The {name} scale needs T above 0, and M and M + A from 0 to {MAX_DECADES}, "
            f"not T = {top:g}, M = {decades:g}, A = {extra_negative:g}."
        )
