"""Candidate modes: the fullest bins of a grid, each located within its bin by Sophe."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from flowviz.density.modes.dips import Singles
from flowviz.density.modes.options import Options
from flowviz.density.polynomial import Coefficients, polynomial_histogram

_EVENTS_PER_BIN = 5
_MOST_EVENTS = 5000
_SWEEPS = 8
_CELLS_PER_BLOCK = 256


def fullest_bins(counts: NDArray[np.intp], threshold: int, top: int) -> NDArray[np.intp]:
    """The `top` fullest bins among those with more than `threshold` events, fullest first."""
    full = np.flatnonzero(counts > threshold)
    return full[np.argsort(-counts[full], kind="stable")[:top]]


def beats_neighbours(cells: NDArray[np.integer[Any]]) -> NDArray[np.bool_]:
    """Which of the cells, given fullest first, share no face with an earlier one."""
    places = cells.astype(np.float64)
    beats = np.empty(len(cells), np.bool_)
    for start in range(0, len(cells), _CELLS_PER_BLOCK):
        block, earlier = places[start : start + _CELLS_PER_BLOCK], places[: start + _CELLS_PER_BLOCK]
        squared = (block**2).sum(axis=1)[:, None] + (earlier**2).sum(axis=1) - 2 * block @ earlier.T
        beats[start : start + _CELLS_PER_BLOCK] = ~np.tril(squared == 1, start).any(axis=1)
    return beats


def summits(sophe: Coefficients) -> NDArray[np.float64]:
    """A highest point of each polynomial within its bin, in bin units, found one axis at a time."""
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
    return np.asarray(sophe.centres[bins] + summits(sophe.coefficients(bins)) * width, np.float32)


def nearest(locations: NDArray[np.floating[Any]], events: NDArray[np.floating[Any]]) -> NDArray[np.intp]:
    """For each of the events (d, n), the closest of the locations (m, d)."""
    closeness = events.T @ locations.T - (locations**2).sum(axis=1) / 2
    closest: NDArray[np.intp] = closeness.argmax(axis=1)
    return closest
