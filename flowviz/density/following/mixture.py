"""A mixture of Gaussians over binned points, whose cost does not depend on their number.

Points are in a frame in which the reference tube spans about 0 to 1 along each axis.
"""

from dataclasses import dataclass, replace

import numpy as np
import scipy
from numpy.typing import NDArray

Floats = NDArray[np.float64]

CELLS = 72  # in each unit of the frame
BEYOND = 2  # units on each side of it; points further out are left out
SIDE = CELLS * (1 + 2 * BEYOND)
MOST_COMPONENTS = 14
NARROWEST = 0.3 / CELLS  # a standard deviation
_UPPER = np.triu_indices(3)
_SQUARE = np.array([[0, 1, 2], [1, 3, 4], [2, 4, 5]])


@dataclass(frozen=True, eq=False)
class Cells:
    """The occupied cells of a grid."""

    index: NDArray[np.intp]  # into the flattened grid
    counts: Floats
    powers: Floats  # each cell's means of 1, x, y, x², xy and y², as a column

    @classmethod
    def of(cls, points: Floats) -> "Cells":
        points = points[(np.abs(points - 0.5) < BEYOND + 0.499).all(axis=1)]
        flat = ((points + BEYOND) * CELLS).astype(np.intp) @ [SIDE, 1]
        index = np.flatnonzero(np.bincount(flat))
        sums = np.array([np.bincount(flat, each)[index] for each in powers_of(points)], np.float64)
        return cls(index, sums[0], sums / sums[0])

    @property
    def total(self) -> float:
        return float(self.counts.sum())

    def grid(self, values: Floats) -> Floats:
        """The whole grid, with `values` in these cells and zero elsewhere."""
        return np.bincount(self.index, values, SIDE * SIDE).reshape(SIDE, SIDE).astype(np.float64)


def powers_of(points: Floats) -> Floats:
    x, y = points.T
    return np.array([np.ones(len(x)), x, y, x * x, x * y, y * y])


@dataclass(frozen=True, eq=False)
class Mixture:
    """What the `weights` leave over is spread evenly, so that stray points pull on nothing."""

    weights: Floats
    means: Floats
    covariances: Floats

    def densities(self, powers: Floats) -> Floats:
        """Each component's weighted density, indexed [component, cell]."""
        to_centre = np.concatenate([-self.means[:, :, None], np.tile(np.eye(2), (len(self.means), 1, 1))], 2)
        forms = to_centre.transpose(0, 2, 1) @ np.linalg.inv(self.covariances) @ to_centre
        terms = -0.5 * (forms * (2 - np.eye(3)))[:, *_UPPER]
        heights = self.weights / (2 * np.pi * np.sqrt(np.linalg.det(self.covariances)))
        return np.asarray(heights[:, None] * np.exp(np.maximum(terms @ powers, -60)))

    @property
    def strays(self) -> float:
        """The density of the even part."""
        return max(1 - float(self.weights.sum()), 1e-4) / 2

    def share_out(self, cells: Cells) -> tuple[Floats, float]:
        """Each component's sums of (1, x, y)ᵀ(1, x, y) over its points, and the log-likelihood."""
        parts = self.densities(cells.powers)
        whole = parts.sum(axis=0) + self.strays
        moments = (parts @ (cells.powers * (cells.counts / whole)).T)[:, _SQUARE]
        return moments, float(cells.counts @ np.log(whole))

    def moved(self, stretch: Floats, shift: Floats) -> "Mixture":
        """The mixture of the points `stretch * point + shift`, each given for all components or for each."""
        scales = stretch[..., :, None] * stretch[..., None, :]
        return Mixture(self.weights, self.means * stretch + shift, self.covariances * scales)


def fit_mixture(cells: Cells, seeds: list[Floats]) -> Mixture:
    """From a component for each group of points in `seeds`, adding more while the BIC improves."""
    mixture = Mixture(
        0.99 * np.array([len(each) for each in seeds]) / sum(map(len, seeds)),
        np.array([np.median(each, axis=0) for each in seeds]),
        np.array([np.cov(each.clip(-1, 2).T) + NARROWEST**2 * np.eye(2) for each in seeds]),
    )
    mixture, best = _refined(mixture, cells, 20)
    while len(mixture.weights) < MOST_COMPONENTS:
        larger, likelihood = _refined(_with_one_more(mixture, cells), cells, 30)
        if likelihood - best < 3 * np.log(cells.total):
            break
        mixture, best = larger, likelihood
    return _pruned(_refined(mixture, cells, 80)[0], cells)


def _pruned(mixture: Mixture, cells: Cells) -> Mixture:
    """Without the components that the others can stand in for, whose weights could mimic a move."""
    best = mixture.share_out(cells)[1]
    for drop in reversed(range(len(mixture.weights))):
        if len(mixture.weights) > 1:
            weights, means, covariances = (np.delete(each, drop, axis=0) for each in vars(mixture).values())
            fewer = Mixture(weights * mixture.weights.sum() / weights.sum(), means, covariances)
            fewer, likelihood = _refined(fewer, cells, 25)
            if best - likelihood < 3 * np.log(cells.total):
                mixture, best = _refined(fewer, cells, 40)
    return mixture


def _refined(mixture: Mixture, cells: Cells, rounds: int) -> tuple[Mixture, float]:
    """By expectation-maximisation."""
    likelihood = -np.inf
    for _ in range(rounds):
        before, (moments, likelihood) = likelihood, mixture.share_out(cells)
        if abs(likelihood - before) < 0.02:
            break
        counts = moments[:, 0, 0] + 1e-9
        means = moments[:, 0, 1:] / counts[:, None]
        spreads = moments[:, 1:, 1:] / counts[:, None, None] - means[:, :, None] * means[:, None, :]
        sizes, axes = np.linalg.eigh(spreads)
        covariances = axes * np.maximum(sizes, NARROWEST**2)[:, None, :] @ axes.transpose(0, 2, 1)
        mixture = Mixture(counts / cells.total, means, covariances)
    return mixture, likelihood


def _with_one_more(mixture: Mixture, cells: Cells) -> Mixture:
    """With a new component where the points most exceed the `mixture`."""
    window = slice((BEYOND * CELLS) - CELLS // 4, (BEYOND + 1) * CELLS + CELLS // 4)
    along = (np.arange(SIDE)[window] + 0.5) / CELLS - BEYOND
    places = np.stack(np.meshgrid(along, along, indexing="ij"), axis=-1).reshape(-1, 2)
    seen = cells.grid(cells.counts)[window, window]
    due = (mixture.densities(powers_of(places)).sum(axis=0) + mixture.strays) * cells.total / CELLS**2
    found = []
    for width in (1.2, 3.5):
        area = 4 * np.pi * width**2
        a, b = (
            area * scipy.ndimage.gaussian_filter(each, width).ravel()
            for each in (seen, due.reshape(seen.shape))
        )
        at = int(np.argmax(scores := np.sqrt(a + 1) - np.sqrt(b + 1)))
        found.append((scores[at], at, width, float(np.clip((a[at] - b[at]) / cells.total, 1e-4, 0.3))))
    _, at, width, weight = max(found)
    return replace(
        mixture,
        weights=np.append(mixture.weights * (1 - weight), weight),
        means=np.vstack([mixture.means, places[at]]),
        covariances=np.concatenate([mixture.covariances, [(width / CELLS) ** 2 * np.eye(2)]]),
    )
