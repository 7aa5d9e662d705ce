"""Where a gate's dimensions lie on a plot, and how its coordinates follow a drag there."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from flowviz.analysis.axes import Axis
from flowviz.analysis.channel_choice import with_dyes
from flowviz.analysis.projection import window_of
from flowviz.analysis.settings import Plane
from flowviz.cytometry.gates import Dimension, KeptModes, Ratio, Shape
from flowviz.cytometry.gates.dimensions import Limits
from flowviz.cytometry.matrix_choice import compensate
from flowviz.cytometry.sample import Sample
from flowviz.errors import FlowvizError

Points = NDArray[np.float64]

OVERHANG = 0.015  # of an axis: how far past its end an open side is drawn
UNMOVED = 2e-4  # of the plot: less than a pixel, and more than a handle changes on its way through the page


@dataclass(frozen=True)
class Placement:
    """One dimension of a gate, lying along one axis of the plot. Positions are along the axis's scale."""

    dimension: Dimension
    along: int
    axis: Axis  # without the zoom
    unit: float = 1.0  # the dimension's values over the axis's: seconds in a tick, for time
    slack: float = 0.0  # a handle that is this near its old position was not moved

    @property
    def same_scale(self) -> bool:
        return self.dimension.transform == self.axis.scale and self.unit == 1

    def to_gate(self, positions: ArrayLike) -> Points:
        """The gate's coordinates at `positions`."""
        if self.same_scale:
            return np.asarray(positions, np.float64)
        with np.errstate(over="ignore", invalid="ignore"):
            return self.dimension.transform.forward(self.axis.scale.inverse(positions) * self.unit)

    def to_plot(self, coordinates: ArrayLike) -> Points:
        """Where `coordinates` are drawn. From another scale, what is far off the plot is drawn nearer."""
        positions = self._true_positions(coordinates)
        return positions if self.same_scale else np.asarray(np.clip(positions, *self._beyond(1)))

    def sides(self, limits: Limits) -> Points:
        """Where the two sides of a range with these `limits` are drawn. An open one is just off the axis."""
        start, end = self._beyond(OVERHANG)
        gap = self.axis.bounds[0] - start
        low, high = (None if limit is None else float(self.to_plot(limit)) for limit in limits)
        if low is None:
            low = start if high is None else min(start, high - gap)
        return np.array([low, max(end, low + gap) if high is None else high])

    def limits(self, positions: Points) -> Limits:
        """A new range over `positions`. A side at or past an end is open, to hold the events piled there."""
        low, high = self.to_gate([positions.min(), positions.max()]).tolist()
        below, above = self._passes(positions)
        return None if below else low, None if above else high

    def moved(self, coordinates: Points, positions: Points) -> Points:
        """The `coordinates` once their handles lie at `positions`."""
        shifts, true = positions - self.to_plot(coordinates), self._true_positions(coordinates)
        # A handle off the axis may only stand in for its point, which moves as far from where it really is.
        with np.errstate(invalid="ignore"):
            carried = coordinates + np.nan_to_num(self.to_gate(true + shifts) - self.to_gate(true))
        on_axis = positions == positions.clip(*self.axis.bounds)
        moved = np.where(on_axis, self.to_gate(positions), carried)
        return np.where(np.abs(shifts) <= self.slack, coordinates, moved)

    def moved_limits(self, limits: Limits, positions: Points) -> Limits:
        """A range's `limits` once its two handles lie at `positions`, in either order."""
        before, after = self.sides(limits), np.array([positions.min(), positions.max()])
        unmoved = np.abs(after - before) <= self.slack
        if not unmoved.any() and (np.abs(after[::-1] - before) <= self.slack).any():
            # One side was dragged across the other.
            limits, before = (limits[1], limits[0]), before[::-1]
            unmoved = np.abs(after - before) <= self.slack
        own = np.array(
            [self.to_gate(at) if end is None else end for end, at in zip(limits, before, strict=True)]
        )
        was_past, is_past = self._passes(before), self._passes(after)
        ends: list[float | None] = []
        for side, end in enumerate(self.moved(own, after).tolist()):
            if limits[side] is None:  # it closes only when it alone is dragged onto the axis
                is_open = is_past[side] or not unmoved.any()
            else:
                is_open = is_past[side] and not was_past[side] and not unmoved[side]
            ends.append(None if is_open else end)
        return ends[0], ends[1]

    def clamped(self, positions: Points, before: Points | None = None) -> Dimension:
        """Where a shape comes to pass an end of the axis, it counts off-scale events where they are drawn.

        Args:
            positions: How far the shape reaches.
            before: How far it reached, unless it is new. Where that passed an end, the clamp is unchanged.
        """
        was_past, is_past = (
            (False, False) if before is None else self._passes(before),
            self._passes(positions),
        )
        ends = self.to_gate(self.axis.bounds).tolist()
        clamp = list(self.dimension.clamp)
        for side, outwards in enumerate((-1, 1)):
            if is_past[side] and not was_past[side]:
                clamp[side] = ends[side]
            elif (end := clamp[side]) is not None and (
                outwards * (positions - self.to_plot(end))
            ).max() < -self.slack:
                clamp[side] = None
        return replace(self.dimension, clamp=(clamp[0], clamp[1]))

    def _true_positions(self, coordinates: ArrayLike) -> Points:
        if self.same_scale:
            return np.asarray(coordinates, np.float64)
        with np.errstate(over="ignore", invalid="ignore"):
            return self.axis.scale.forward(self.dimension.transform.inverse(coordinates) / self.unit)

    def _beyond(self, share: float) -> tuple[float, float]:
        low, high = self.axis.bounds
        return low - share * (high - low), high + share * (high - low)

    def _passes(self, positions: Points) -> tuple[bool, bool]:
        start, end = self.axis.bounds
        return bool(positions.min() <= start + self.slack), bool(positions.max() >= end - self.slack)


def placements(sample: Sample, plane: Plane, shape: Shape) -> list[Placement]:
    """Where each dimension of `shape` lies on a `plane` of `sample`; empty if it cannot be shown truly."""
    if isinstance(shape, KeptModes):
        return []
    sample = with_dyes(sample, plane.compensation)
    free, found = dict(enumerate(window_of(sample, plane.but(zoom=None)))), []
    for dimension in shape.dimensions:
        along = next((i for i, axis in free.items() if _measures(sample, plane, dimension, axis)), None)
        if along is None:
            return []
        unit = dimension.unit(sample, dimension.channels[0])
        low, high = window_of(sample, plane)[along].bounds
        found.append(Placement(dimension, along, free.pop(along), unit, UNMOVED * (high - low)))
    return found


def on_plot(places: list[Placement], coordinates: Points) -> Points:
    """Points on the plot, from `coordinates` with a column for each of the two `places`."""
    points = np.empty((len(coordinates), 2))
    for place, column in zip(places, coordinates.T, strict=True):
        points[:, place.along] = place.to_plot(column)
    return points


def _measures(sample: Sample, plane: Plane, dimension: Dimension, axis: Axis) -> bool:
    try:
        if isinstance(dimension.channel, Ratio) or sample.channel(dimension.channel) != axis.channel:
            return False
        matrices = (
            compensate(sample, chosen).spillover for chosen in (dimension.compensation, plane.compensation)
        )
        index = axis.channel.index
        if index >= len(sample.recorded_channels):  # an unmixed dye depends on the whole matrix
            return next(matrices) == next(matrices)
        drawn, shown = (matrix.weights(index) if matrix else {index: 1.0} for matrix in matrices)
    except FlowvizError:
        return False
    return drawn == shown
