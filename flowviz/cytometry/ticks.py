"""Tick marks in a channel's original units."""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

LABEL_GAP = 0.105  # of the axis's length
MINOR_GAP = 0.004
SUPERSCRIPTS = "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"
_RAISED = str.maketrans("-0123456789", SUPERSCRIPTS)


@dataclass(frozen=True)
class Ticks:
    major: tuple[float, ...]  # positions along the axis
    labels: tuple[str, ...]  # one per major tick; empty where it would collide
    minor: tuple[float, ...]


class Mapped(Protocol):
    """The part of a scale that places ticks."""

    def forward(self, values: ArrayLike) -> NDArray[np.float64]: ...

    def inverse(self, positions: ArrayLike) -> NDArray[np.float64]: ...


@dataclass(frozen=True)
class InUnits:
    """The same positions as `scale`, for values that are `factor` times as large."""

    scale: Mapped
    factor: float

    def forward(self, values: ArrayLike) -> NDArray[np.float64]:
        return self.scale.forward(np.divide(values, self.factor))

    def inverse(self, positions: ArrayLike) -> NDArray[np.float64]:
        return self.scale.inverse(positions) * self.factor


def short_number(value: float) -> str:
    """50K for a `value` of 50,000, as cytometry software writes it."""
    for unit, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "K")):
        if abs(value) >= unit:
            return short_number(value / unit) + suffix
    return f"{value + 0.0:.7g}".replace("-", "−")


def even_ticks(scale: Mapped, low: float, high: float) -> Ticks:
    """Round values at equal steps, between the positions `low` and `high` along `scale`."""
    first, last = scale.inverse([low, high]).tolist()
    rough = (last - first) / 5.5
    power = 10.0 ** math.floor(math.log10(rough))
    step, parts = next((m * power, p) for m, p in ((1, 5), (2, 4), (5, 5), (10, 5)) if m * power >= rough)
    counts = np.arange(math.ceil(first / step * parts - 1e-6), math.floor(last / step * parts + 1e-6) + 1)
    values = counts * step / parts
    major = counts % parts == 0
    positions = scale.forward(values)
    plain = max(abs(first), abs(last)) < 1e4
    labels = [f"{v + 0.0:.7g}".replace("-", "−") if plain else short_number(v) for v in values[major]]
    kept = _uncrowded(positions[major], LABEL_GAP * (high - low))
    return Ticks(
        tuple(positions[major].tolist()),
        tuple(label if i in kept else "" for i, label in enumerate(labels)),
        tuple(positions[~major].tolist()),
    )


def decade_ticks(scale: Mapped, low: float, high: float, through_zero: bool) -> Ticks:
    """Powers of ten between the positions `low` and `high` along `scale`, which may run `through_zero`."""
    span = high - low
    ends = np.abs(scale.inverse([low, high]))
    top = math.ceil(math.log10(ends.max()))
    bottom = top - 12 if through_zero else math.floor(math.log10(ends.min()))
    decades = [(sign, exponent) for exponent in range(top, bottom - 1, -1) for sign in (1, -1)]
    # In order of their claim to a label: zero, then from the outside in.
    labels = ["0", *(f"{'−' * (sign < 0)}10{str(exponent).translate(_RAISED)}" for sign, exponent in decades)]
    values = np.array([0.0, *(sign * 10.0**exponent for sign, exponent in decades)])

    def on_axis(candidates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        positions = scale.forward(candidates)
        return positions, (positions >= low - 1e-6 * span) & (positions <= high + 1e-6 * span)

    positions, visible = on_axis(values)
    visible[1:] &= np.abs(positions[1:] - positions[0]) > 3 * MINOR_GAP * span
    major, labels = positions[visible], [label for label, shown in zip(labels, visible, strict=True) if shown]
    kept = _uncrowded(major, LABEL_GAP * span)
    roomy = np.abs(scale.forward(2 * values) - positions) > MINOR_GAP * span
    minor, minor_visible = on_axis(np.outer(values[roomy], np.arange(2, 10)).ravel())
    order = np.argsort(major).tolist()
    return Ticks(
        tuple(major[order].tolist()),
        tuple(labels[i] if i in kept else "" for i in order),
        tuple(np.sort(minor[minor_visible]).tolist()),
    )


def _uncrowded(positions: np.ndarray, gap: float) -> list[int]:
    """Indices of the positions that keep their distance from all earlier ones."""
    kept: list[int] = []
    for i, position in enumerate(positions):
        if all(abs(position - positions[k]) >= gap for k in kept):
            kept.append(i)
    return kept
