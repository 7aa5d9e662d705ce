"""Simulated maps whose peaks are known. Only the arc had a part in choosing the detector's constants."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]
Shape = Callable[[np.random.Generator, int], Points]

BUMP_WIDTH = 0.015  # its standard deviation, on axes from 0 to 1


def _turned(points: Points, angle: float) -> Points:
    return points @ np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])


def _polar(radii: Points, angles: Points) -> Points:
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])


def _comet(rng: np.random.Generator, n: int) -> Points:
    along = rng.gamma(3, 1, n)
    return _turned(np.column_stack([along, rng.normal(0, 0.1 + 0.12 * along)]), 0.5)


def _s_curve(rng: np.random.Generator, n: int) -> Points:
    along = rng.uniform(-2.5, 2.5, n)
    return np.column_stack([along, rng.normal(np.tanh(1.5 * along), 0.15)])


def _bridged(rng: np.random.Generator, n: int) -> Points:
    along = rng.choice([0, 1, np.nan], n, p=[0.5, 0.3, 0.2])
    along = np.where(np.isnan(along), rng.random(n), along)
    return along[:, None] * [7, -3] + rng.normal(0, 0.35, (n, 2))


def _three(rng: np.random.Generator, n: int) -> Points:
    centres = np.array([[0, 0], [6, 0.5], [2, 5.5]])[rng.choice(3, n, p=[0.5, 0.3, 0.2])]
    return centres + rng.logistic(0, 0.5, (n, 2))


# Each with its number of true peaks.
SHAPES: dict[str, tuple[Shape, int]] = {
    "Skewed (Weibull)": (lambda rng, n: rng.weibull(1.4, (n, 2)), 1),
    "Skewed (comet)": (_comet, 1),
    "Heavy tails (t, 2.5)": (lambda rng, n: _turned(rng.standard_t(2.5, (n, 2)), 0.3), 1),
    "Curved (crescent)": (lambda rng, n: _polar(rng.normal(1, 0.08, n), rng.normal(1, 0.7, n)), 1),
    "Curved and level (arc)": (lambda rng, n: _polar(rng.normal(1, 0.06, n), rng.uniform(0, 4, n)), 1),
    "Curved and level (S)": (_s_curve, 1),
    "Flat top (disc)": (lambda rng, n: _polar(np.sqrt(rng.random(n)), rng.uniform(0, 2 * np.pi, n)), 1),
    "Flat top (slanted slab)": (lambda rng, n: rng.random((n, 2)) @ [[1, 0.5], [0.1, 0.4]], 1),
    "Correlated (0.95)": (lambda rng, n: rng.multivariate_normal([0, 0], [[1, 0.95], [0.95, 1]], n), 1),
    "Piled": (lambda rng, n: rng.gumbel(1, 1, (n, 2)).clip(0.3, 4), 1),
    "Digitised": (lambda rng, n: np.round(rng.gamma(5, 2, (n, 2))), 1),
    "Digitised, then logged": (lambda rng, n: np.log1p(rng.negative_binomial(4, 0.2, (n, 2))), 1),
    "Two, with a bridge": (_bridged, 2),
    "Three, with valleys": (_three, 3),
}
# Populations on axes from 0 to 1, to put a bump beside.
SLOPES: dict[str, Shape] = {
    "Gumbel": lambda rng, n: rng.gumbel(0.25, 0.075, (n, 2)),
    "Beta": lambda rng, n: rng.beta(2.5, 8, (n, 2)),
    "Correlated lognormal": lambda rng, n: np.exp(
        rng.multivariate_normal([-1.3, -1.3], [[0.12, 0.05], [0.05, 0.12]], n)
    ),
}


def in_any_units(rng: np.random.Generator, points: Points) -> Points:
    return points * 10 ** rng.uniform(-3, 5, 2) * rng.choice([-1, 1], 2)


def with_bump(rng: np.random.Generator, points: Points, cells: int) -> tuple[Points, Points]:
    """The points and a bump, and its centre: anywhere that 5 to 30 of the points lie within two widths."""
    x, y = points.T.copy()
    while True:
        centre = rng.uniform(0.05, 0.95, 2)
        if 5 <= np.count_nonzero((x - centre[0]) ** 2 + (y - centre[1]) ** 2 < (2 * BUMP_WIDTH) ** 2) <= 30:
            return np.vstack([points, rng.normal(centre, BUMP_WIDTH, (cells, 2))]), centre
