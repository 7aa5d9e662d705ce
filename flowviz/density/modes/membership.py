"""Which population an event belongs to."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from flowviz.density.modes.dips import Singles
from flowviz.density.modes.ellipsoid import fit_ellipsoid, squared_lengths
from flowviz.density.modes.result import BACKGROUND

DEGREES_OF_FREEDOM = 8
_FENCE_IN_QUARTILE_RANGES = 2.0
_LEAST_VARIANCE = 1e-4


class StudentFit:
    """A Student t fitted to a group of events (d, n): its long tails forgive skew and outliers."""

    def __init__(self, events: Singles) -> None:
        dimensions, count = events.shape
        shape = fit_ellipsoid(events)
        doubt = dimensions / (dimensions + count) + _LEAST_VARIANCE  # few events say little of correlations
        correlation = (shape.axes.T * shape.lengths**2).astype(np.float64) @ shape.axes
        root = np.linalg.cholesky((1 - doubt) * correlation + doubt * np.eye(dimensions))
        self.centre = shape.centre
        self.whitening = (np.linalg.inv(root) / shape.scale).astype(np.float32)
        self.log_height = float(np.log(count) - np.log(root.diagonal() * shape.scale).sum())
        low, high = np.quantile(self.squared_distances(events), [0.25, 0.75]) + 1e-6
        # Tukey's fence on the log distance, so that a heavy-tailed population keeps its tail.
        self.fence = max(high * (high / low) ** _FENCE_IN_QUARTILE_RANGES, 2 * dimensions + 20)

    def whitened(self, events: Singles) -> Singles:
        return self.whitening @ (events - self.centre[:, None])

    def squared_distances(self, events: Singles) -> Singles:
        return squared_lengths(self.whitened(events))

    def log_density(self, squared_distances: Singles) -> Singles:
        power = (DEGREES_OF_FREEDOM + len(self.centre)) / 2
        falls = power * np.log(1 + squared_distances / DEGREES_OF_FREEDOM)
        return np.asarray(self.log_height - falls, np.float32)


def assign(populations: Sequence[StudentFit], events: Singles) -> NDArray[np.intp]:
    """The likeliest population of each of the events (d, n), or the background if it is beyond its fence."""
    labels = np.full(events.shape[1], BACKGROUND, np.intp)
    best = np.full(events.shape[1], -np.inf, np.float32)
    for label, population in enumerate(populations):
        distances = population.squared_distances(events)
        density = population.log_density(distances)
        better = np.flatnonzero(density > best)
        best[better] = density[better]
        labels[better] = np.where(distances[better] <= population.fence, label, BACKGROUND)
    return labels


def likeliest(populations: Sequence[StudentFit], events: Singles) -> NDArray[np.intp]:
    """As `assign`, with no background."""
    densities = [each.log_density(each.squared_distances(events)) for each in populations]
    return np.asarray(np.argmax(densities, axis=0))


def reach(dimensions: int) -> float:
    """The squared distance that holds about 97 % of a normal population."""
    return float(dimensions + 3 * np.sqrt(dimensions) + 1)
