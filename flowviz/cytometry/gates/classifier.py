"""Modes as a gate's shape: the classifier that a search found, so that any tube can be counted with it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from flowviz.cytometry.gates.checks import (
    MAX_COORDINATE,
    MAX_POPULATIONS,
    check_count,
    check_finite,
    check_text,
)
from flowviz.cytometry.gates.dimensions import CHUNK, Dimension
from flowviz.cytometry.scales import Floats
from flowviz.errors import FlowvizError

Labels = NDArray[np.int16]

NO_CLOUD = -1
MAX_CHANNELS = 200
MAX_CLOUDS = 500
FIXED_BORDERS = (
    "A population kept from modes has no outline or limits: a classifier decides it, in all the channels "
    "that were searched. Draw a gate within it, or search again on the Modes page."
)


@dataclass(frozen=True)
class Cloud:
    """A Student t. An event's squared distance from it is `|whitening · (event − centre)|²`."""

    centre: tuple[float, ...]
    whitening: tuple[float, ...]  # a lower triangular matrix, row by row
    log_height: float
    fence: float  # the squared distance beyond which an event is background
    degrees_of_freedom: float

    def __post_init__(self) -> None:
        entries = len(self.centre) * (len(self.centre) + 1) // 2
        check_count(len(self.whitening), entries, entries, "entries in a mode's whitening matrix")
        numbers = chain(self.centre, self.whitening, [self.log_height, self.fence, self.degrees_of_freedom])
        check_finite(numbers, "Each number of a mode", MAX_COORDINATE)
        if self.degrees_of_freedom <= 0:
            raise FlowvizError("A mode's degrees of freedom must be above zero.")

    def squared_distances(self, points: Floats) -> Floats:
        """Of `points`, indexed [channel, event]."""
        matrix = np.zeros((len(points), len(points)))
        matrix[np.tril_indices(len(points))] = self.whitening
        white = matrix @ (points - np.array(self.centre)[:, None])
        return np.asarray(np.einsum("ij,ij->j", white, white))

    def log_density(self, squared_distances: Floats) -> Floats:
        """At these `squared_distances`, up to a constant that all clouds share."""
        power = (self.degrees_of_freedom + len(self.centre)) / 2
        return np.asarray(self.log_height - power * np.log1p(squared_distances / self.degrees_of_freedom))


@dataclass(frozen=True)
class LogDisplay:
    """A channel that was exported as positions on a log display, and is classified as a signal again."""

    column: int
    resolution: float
    decades: float
    noise: float = 1.0  # the signal up to which the new scale is linear

    def __post_init__(self) -> None:
        if not all(0 < each < math.inf for each in (self.resolution, self.decades, self.noise)):
            raise FlowvizError("A log display's resolution, decades and noise must be above zero.")

    def signal(self, positions: NDArray[np.floating]) -> NDArray[np.floating]:
        """What lay at these `positions` on the display."""
        return np.asarray(10 ** (self.decades * positions / self.resolution) - 1)

    def joined(self, positions: NDArray[np.floating]) -> NDArray[np.floating]:
        """The `positions` on a scale that has no gap beside zero."""
        return np.asarray(np.arcsinh(self.signal(positions) / self.noise))


@dataclass(frozen=True)
class Classifier:
    """Gives each event to the cloud that is densest there, unless it lies beyond that cloud's fence."""

    clouds: tuple[Cloud, ...]
    displays: tuple[LogDisplay, ...] = ()

    def __post_init__(self) -> None:
        check_count(len(self.clouds), 1, MAX_CLOUDS, "a classifier's clouds")
        size = len(self.clouds[0].centre)
        if any(len(cloud.centre) != size for cloud in self.clouds) or any(
            display.column not in range(size) for display in self.displays
        ):
            raise FlowvizError("The parts of a classifier must all lie in the same channels.")

    def judge(self, points: Floats) -> tuple[Labels, Floats]:
        """Each point's cloud, and the change in log density that would make it another's or background.

        Args:
            points: Indexed [channel, event], with any log displays already joined.
        """
        labels = np.full(points.shape[1], NO_CLOUD, np.int16)
        best, second = np.full((2, points.shape[1]), -np.inf)
        at_fence = np.zeros(points.shape[1])
        with np.errstate(all="ignore"):
            for label, cloud in enumerate(self.clouds):
                distances = cloud.squared_distances(points)
                density = cloud.log_density(distances)
                second = np.maximum(second, np.minimum(best, density))
                better = np.flatnonzero(density > best)
                best[better], at_fence[better] = density[better], cloud.log_density(np.array(cloud.fence))
                labels[better] = np.where(distances[better] <= cloud.fence, label, NO_CLOUD)
            return labels, np.minimum(best - second, np.abs(best - at_fence))

    def labels(self, dimensions: Sequence[Dimension], plain: Callable[[Dimension], Floats]) -> Labels:
        """Each event's cloud. `plain` gives the values of the `plain` form of each of the `dimensions`."""
        columns = [plain(dimension.plain) for dimension in dimensions]
        labels = np.empty(len(columns[0]), np.int16)
        for start in range(0, len(labels), CHUNK):
            chunk = slice(start, start + CHUNK)
            values = [column[chunk] for column in columns]
            labels[chunk] = self.judge(coordinates(dimensions, values, self.displays))[0]
        return labels


def coordinates(
    dimensions: Sequence[Dimension], values: Sequence[Floats] | Floats, displays: Sequence[LogDisplay] = ()
) -> Floats:
    """Where a classifier with these `displays` sees the plain `values` of `dimensions`, as [channel, event].

    An infinite value counts as missing.
    """
    points = np.array([dimension.place(own) for dimension, own in zip(dimensions, values, strict=True)])
    points[~np.isfinite(values)] = np.nan
    for display in displays:
        points[display.column] = display.joined(points[display.column])
    return points


@dataclass(frozen=True)
class KeptMode:
    """One population: the events of these clouds, given by their positions in the classifier."""

    id: str
    name: str
    clouds: tuple[int, ...]

    def __post_init__(self) -> None:
        check_text(self.id, "A kept mode's id", least=1)
        check_text(self.name, "A kept mode's name")


@dataclass(frozen=True)
class KeptModes:
    """The populations kept from one search. As with quadrants, the gate itself is no population."""

    dimensions: tuple[Dimension, ...]
    classifier: Classifier
    modes: tuple[KeptMode, ...]
    kind: Literal["modes"] = "modes"

    def __post_init__(self) -> None:
        if not isinstance(self.classifier, Classifier):
            raise FlowvizError("Kept modes need the classifier that found them.")
        size = len(self.classifier.clouds[0].centre)
        check_count(size, 1, MAX_CHANNELS, "channels of kept modes")
        check_count(len(self.dimensions), size, size, "dimensions of these kept modes")
        check_count(len(self.modes), 1, MAX_POPULATIONS, "kept modes")
        for mode in self.modes:
            if not mode.clouds or not set(mode.clouds) <= set(range(len(self.classifier.clouds))):
                raise FlowvizError(f"The kept mode {mode.name!r:.60} names no cloud of its classifier.")

    def only(self, key: str) -> "KeptModes":
        """With the one population whose id is `key`, and without its name."""
        return replace(self, modes=tuple(replace(mode, name="") for mode in self.modes if mode.id == key))

    def holds(self, labels: Labels) -> NDArray[np.bool_]:
        """Which of the events with these `labels` are in any of its populations."""
        return np.isin(labels, [cloud for mode in self.modes for cloud in mode.clouds])
