"""Judges a move with no model, by halving the reference's cells again and again.

Where populations only grow or shrink, another tube's cells fall into the halves as the reference's do, except
at the few cuts that span a border between populations. A wrong move upsets the cuts everywhere. So the
judge counts how many cuts are upset, and cares little by how much.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flowviz.density.following.mixture import Floats

MOST_LEVELS = 6
FEWEST_IN_HALF = 12
MOST_CELLS = 10_000  # with many more, the slightest difference between two tubes would upset every cut
CHANCE = 3.0  # the squared score up to which a cut's misfit grows as a likelihood's would
_NORMAL, _WEIGHTS = np.polynomial.hermite_e.hermegauss(40)
_BY_CHANCE = float(np.average(np.log1p(_NORMAL**2 / CHANCE), weights=_WEIGHTS))


@dataclass(frozen=True, eq=False)
class Halvings:
    """An ellipse, and cuts through it at medians, along its two axes in turn."""

    centre: Floats
    whitening: Floats
    radius: float
    cuts: tuple[Floats, ...]  # for each level
    counts: NDArray[np.intp]  # the reference's, in each smallest part and then outside the ellipse

    @classmethod
    def around(cls, chosen: Floats, points: Floats, share: float) -> "Halvings":
        """Of the (n, 2) `points` that lie in an ellipse with this `share` of the `chosen` ones."""
        centre = chosen.mean(axis=0)
        variances, axes = np.linalg.eigh(np.cov(chosen.T))
        whitening = axes[:, ::-1] / np.sqrt(variances[::-1] + 1e-12)
        radius = float(np.quantile(np.hypot(*((chosen - centre) @ whitening).T), share))
        white, outside = _within((points - centre) @ whitening, radius)
        part, cuts = np.zeros(len(white), np.intp), []
        for level in range(min(MOST_LEVELS, int(np.log2(len(white) / FEWEST_IN_HALF)))):
            along = white[:, level % 2]
            members = (along[part == each] for each in range(2**level))  # ties can leave a part empty
            cuts.append(np.array([np.median(each) if len(each) else 0.0 for each in members]))
            part = 2 * part + (along > cuts[-1][part])
        counts = np.append(np.bincount(part, minlength=2 ** len(cuts)), outside)
        return cls(centre, whitening, radius, tuple(cuts), counts)

    @property
    def noise(self) -> float:
        """About how much two misfits differ by chance."""
        return 0.2 * float(np.sqrt(len(self.counts) - 1))

    def count(self, points: Floats) -> NDArray[np.intp]:
        """As `counts`, for other (n, 2) `points`."""
        white, outside = _within((points - self.centre) @ self.whitening, self.radius)
        part = np.zeros(len(white), np.intp)
        for level, cuts in enumerate(self.cuts):
            part = 2 * part + (white[:, level % 2] > cuts[part])
        return np.append(np.bincount(part, minlength=len(self.counts) - 1), outside)

    def misfit(self, points: Floats) -> float:
        """About 0 if the (n, 2) `points` lie as the reference's do, and 1 to 3 more for each upset cut."""
        both = np.array([self.counts, self.count(points)], np.float64)
        parts, tables = both[:, :-1], [np.stack([both[:, :-1].sum(axis=1), both[:, -1]], axis=1)[:, None]]
        while parts.shape[1] > 1:
            tables.append(parts.reshape(2, -1, 2))
            parts = tables[-1].sum(axis=2)
        (a, b), (c, d) = np.concatenate(tables, axis=1).transpose(0, 2, 1)
        margins = (a + b) * (c + d) * (a + c) * (b + d)
        squares = ((a + b + c + d) * (a * d - b * c) ** 2)[margins > 0] / margins[margins > 0]
        return float(np.sum(np.log1p(squares / CHANCE) - _BY_CHANCE))


def _within(white: Floats, radius: float) -> tuple[Floats, int]:
    """A fair sample of the points within `radius` of the origin, and how many others go with it."""
    inside = white[np.einsum("ij,ij->i", white, white) <= radius**2]
    step = len(inside) // MOST_CELLS + 1
    return inside[::step], (len(white) - len(inside)) // step
