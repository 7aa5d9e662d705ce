"""Candidate modes: the fullest bins of a grid, each located within its bin by Sophe."""

import numpy as np
from numpy.typing import NDArray

from flowviz.density.modes.dips import Singles
from flowviz.density.modes.options import Options
from flowviz.density.polynomial import Coefficients, polynomial_histogram

_EVENTS_PER_BIN = 5
_MOST_EVENTS = 5000
_SWEEPS = 8


def fullest_bins(counts: NDArray[np.intp], threshold: int, top: int) -> NDArray[np.intp]:
    """The `top` fullest bins among those with more than `threshold` events, fullest first."""
    full = np.flatnonzero(counts > threshold)
    return full[np.argsort(-counts[full], kind="stable")[:top]]


def beats_neighbours(cells: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Which of the cells, given fullest first, share no face with an earlier one."""
    from scipy.spatial import KDTree

    beats = np.ones(len(cells), np.bool_)
    beats[KDTree(cells).query_pairs(1, p=1, output_type="ndarray")[:, 1]] = False
    return beats


def summits(sophe: Coefficients) -> NDArray[np.float64]:
    """A highest point of each bin's polynomial within the bin, in bin units, climbed to one axis at a time."""
    if sophe.quadratic is None:
        return np.sign(sophe.linear) / 2
    offsets = np.zeros_like(sophe.linear)
    for _ in range(_SWEEPS if offsets.shape[1] > 1 else 1):
        for axis in range(offsets.shape[1]):
            offsets[:, axis] = 0
            slope = sophe.linear[:, axis] + 2 * (sophe.quadratic[:, axis] * offsets).sum(axis=1)
            # Where the parabola opens upwards, or peaks outside, this lands on the uphill edge.
            bend = np.maximum(-2 * sophe.quadratic[:, axis, axis], 2 * np.abs(slope))
            np.divide(slope, bend, out=offsets[:, axis], where=bend > 0)
    return offsets


def find_candidates(coordinates: Singles, options: Options) -> Singles:
    """Candidates (m, k) on a grid over the first k rows of `coordinates`, as many as the events can fill."""
    events = coordinates[:, :: coordinates.shape[1] // _MOST_EVENTS + 1]
    axes = max(1, int(np.log(events.shape[1] / _EVENTS_PER_BIN) / np.log(options.bins)))
    low, high = np.quantile(events[:axes], [0.005, 0.995], axis=1)
    width = np.maximum(high - low, 1e-6) / options.bins
    sophe = polynomial_histogram(events[:axes].T, width, origin=low)
    bins = fullest_bins(sophe.occupancy.counts, options.threshold, len(sophe.cells))
    # Local peaks first: otherwise the largest population's bins would take every place.
    bins = bins[np.argsort(~beats_neighbours(sophe.cells[bins]), kind="stable")[: options.top]]
    return (sophe.centres[bins] + summits(sophe.coefficients(bins)) * width).astype(np.float32)


def nearest(locations: Singles, events: Singles) -> NDArray[np.intp]:
    """For each of the events (d, n), the closest of the locations (m, d)."""
    closeness = events.T @ locations.T - (locations**2).sum(axis=1) / 2
    closest: NDArray[np.intp] = closeness.argmax(axis=1)
    return closest
