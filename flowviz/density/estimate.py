"""From points, or from counts made earlier, to a density."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

from flowviz.density.binning.binned import Binned, as_columns, bin_events
from flowviz.density.contours.relief import Relief
from flowviz.density.estimators import ESTIMATORS, Estimator
from flowviz.density.estimators.bandwidths import RULES
from flowviz.density.grid import Interval
from flowviz.density.smoothing.spectrum import Widths
from flowviz.errors import FlowvizError

WIDTH_RULES = {name: rule.title for name, rule in RULES.items()}
WIDTH_RANGE = (1e-3, 1e6)  # cells; beyond either end the picture no longer changes


@dataclass(frozen=True)
class Option:
    """A setting of the adaptive kernel."""

    name: str
    default: float
    low: float
    high: float

    def checked(self, value: float | None) -> float:
        if value is None:
            return self.default
        if not isinstance(value, Real) or not self.low <= value <= self.high:
            raise FlowvizError(f"{self.name} must be from {self.low:g} to {self.high:g}, not {value!r}.")
        return float(value)


SENSITIVITY = Option("sensitivity", 0.1, 0.0, 0.5)
PILOT = Option("pilot", 2.0, 0.5, 4.0)  # the pilot estimate's width, as a multiple of the bandwidth


@dataclass(frozen=True, eq=False)
class Density:
    """A density on a grid."""

    values: NDArray[np.float64]  # indexed [x, y]; integrates to 1
    peak: float  # the greatest height that is not owed to a pile
    bandwidth: tuple[float, ...]  # per axis, in the points' units
    binned: Binned
    clipped_mass: float = 0.0  # negative mass that was cut off, as a share of the events

    @property
    def axes(self) -> tuple[NDArray[np.float64], ...]:
        """Cell centres, one array per axis."""
        return self.binned.grid.centres

    @cached_property
    def relief(self) -> Relief:
        return Relief(self.values, self.peak, self.binned)


def estimate(
    points: ArrayLike,
    estimator: str = "adaptive",
    bandwidth: float | Sequence[float] | None = None,
    bounds: Sequence[Interval] | None = None,
    grid: int = 256,
    *,
    width_rule: str = "plug-in",
    sensitivity: float | None = None,
    pilot: float | None = None,
) -> Density:
    """The density of `(n,)` or `(n, 2)` points on `grid` cells per axis, in O(n + grid³).

    The values are never negative, and integrate to 1 over the grid.

    Args:
        points: A row for each event. Those outside the bounds, or not finite, are counted and left out.
        estimator: A key of `ESTIMATORS`, such as "adaptive", "gaussian" or "histogram".
        bandwidth: A kernel's standard deviation or a histogram's bin width, in the points' units: one
            number, one for each axis, or None to have `width_rule` choose.
        bounds: A `(low, high)` pair for each axis. By default they fit the points, apart from wild ones.
        grid: Cells for each axis, from 8 to 2,048.
        width_rule: "plug-in" (after Sheather and Jones) or "iterative" (Moore and Kautz).
        sensitivity: From 0 to 0.5. The adaptive kernel is nowhere narrower than
            `bandwidth · (pilot estimate / its typical value) ** -sensitivity`.
        pilot: The width of that pilot estimate, from 0.5 to 4 times the bandwidth.

    >>> density = estimate(np.random.default_rng(0).normal(size=(5000, 2)))
    >>> density.values.shape
    (256, 256)
    """
    _check_width_rule(width_rule)
    binned = bin_events(as_columns(points), bounds, grid)
    if bandwidth is None:
        bandwidth = automatic_bandwidth(binned, estimator, width_rule)
    return estimate_binned(binned, estimator, bandwidth, sensitivity=sensitivity, pilot=pilot)


def automatic_bandwidth(binned: Binned, estimator: str, width_rule: str = "plug-in") -> tuple[float, ...]:
    """The width per axis, in the points' units, for `bin_events`'s counts. The rest is as in `estimate`."""
    _check_width_rule(width_rule)
    widths = estimator_named(estimator).automatic_widths(binned, RULES[width_rule].survey(binned))
    return tuple(np.multiply(widths, binned.grid.cell_widths).tolist())


def estimate_binned(
    binned: Binned,
    estimator: str = "adaptive",
    bandwidth: float | Sequence[float] | None = None,
    *,
    sensitivity: float | None = None,
    pilot: float | None = None,
) -> Density:
    """`estimate`, with the same arguments, on `bin_events`'s counts. Only its first call reads events.

    Estimators that are not adaptive check `sensitivity` and `pilot`, and make no use of them.
    """
    chosen = estimator_named(estimator)
    options = {"sensitivity": SENSITIVITY.checked(sensitivity), "pilot": PILOT.checked(pilot)}
    if bandwidth is None:
        bandwidth = automatic_bandwidth(binned, estimator)
    per_axis = _per_axis(bandwidth, binned.grid.ndim)
    widths = tuple(
        min(max(width / cell, WIDTH_RANGE[0]), WIDTH_RANGE[1])
        for width, cell in zip(per_axis, binned.grid.cell_widths, strict=True)
    )
    signed = chosen.smooth(binned, widths, **(options if chosen.adaptive else {}))
    cells, clipped = signed.astype(np.float64), 0.0
    if signed.min() < 0:
        clipped = -float(np.minimum(cells, 0).sum()) / binned.n_inside
        np.maximum(cells, 0, out=cells)
    cells *= (binned.n_inside - len(binned.piled)) / cells.sum()
    peak = float(cells.max())
    for ridge in binned.ridges:
        cells += ridge.smoothed(binned.grid.size, tuple(width / chosen.span for width in widths))
    scale = 1 / (float(cells.sum()) * binned.grid.cell_volume)
    cells *= scale
    return Density(cells, peak * scale, per_axis, binned, clipped)


def estimator_named(name: str) -> Estimator:
    if not isinstance(name, str) or name not in ESTIMATORS:
        raise FlowvizError(f"There is no estimator {name!r}. Choose from {', '.join(ESTIMATORS)}.")
    return ESTIMATORS[name]


def _check_width_rule(name: str) -> None:
    if not isinstance(name, str) or name not in RULES:
        raise FlowvizError(f"There is no width rule {name!r}. Choose from {', '.join(RULES)}.")


def _per_axis(bandwidth: float | Sequence[float], ndim: int) -> Widths:
    problem = f"The bandwidth must be a number above zero, or one for each axis, not {bandwidth!r}."
    try:
        widths = np.broadcast_to(bandwidth, ndim)
    except ValueError as error:
        raise FlowvizError(problem) from error
    if widths.dtype.kind not in "iuf" or not (np.isfinite(widths) & (widths > 0)).all():
        raise FlowvizError(problem)
    return tuple(widths.astype(np.float64).tolist())
