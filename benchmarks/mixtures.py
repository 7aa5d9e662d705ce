"""Simulated densities whose true values are known, on the unit square."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import stats

Floats = NDArray[np.float64]

REFERENCE = Path(__file__).resolve().parents[2] / "shared" / "mixtures.json"
UNIT_SQUARE = ((0.0, 1.0), (0.0, 1.0))
KINDS = ("normal", "skewed", "heavy-tailed", "tight", "curved")


@dataclass(frozen=True)
class Component:
    """Two independent variables, the second sheared and bent along the first, then scaled and moved."""

    weight: float
    mean: tuple[float, float]
    sd: tuple[float, float]
    correlation: float = 0.0
    laws: tuple = (stats.norm(), stats.norm())
    bend: float = 0.0

    def draw(self, rng: np.random.Generator, n: int) -> Floats:
        u, v = (law.rvs(size=n, random_state=rng) for law in self.laws)
        return np.column_stack([u, self._ridge(u) + self._thickness * v]) * self.sd + self.mean

    def density(self, x: Floats, y: Floats) -> Floats:
        u, w = (x - self.mean[0]) / self.sd[0], (y - self.mean[1]) / self.sd[1]
        across = self.laws[1].pdf((w - self._ridge(u)) / self._thickness)
        return self.laws[0].pdf(u) * across / (self._thickness * self.sd[0] * self.sd[1])

    def _ridge(self, u: Floats) -> Floats:
        return self.correlation * u + self.bend * (u**2 - 1)

    @property
    def _thickness(self) -> float:
        return float(np.sqrt(1 - self.correlation**2))


@dataclass(frozen=True)
class Mixture:
    """Populations, cut off at the unit square."""

    populations: tuple[Component, ...]

    def draw(self, rng: np.random.Generator, n: int) -> Floats:
        weights = np.array([population.weight for population in self.populations])
        points = np.empty((0, 2))
        while len(points) < n:
            sizes = rng.multinomial(n, weights / weights.sum())
            fresh = np.concatenate([p.draw(rng, k) for p, k in zip(self.populations, sizes, strict=True)])
            points = np.concatenate([points, rng.permutation(fresh[((fresh > 0) & (fresh < 1)).all(axis=1)])])
        return points[:n]

    def on_grid(self, size: int = 256) -> Floats:
        """The density at the centres of `size` × `size` cells, indexed [x, y]."""
        centres = (np.arange(size) + 0.5) / size
        values = sum(p.weight * p.density(centres[:, None], centres[None, :]) for p in self.populations)
        return values / values.mean()


PLOT_FILLING = {  # populations that reach the edges
    "beta(2, 5) × beta(3, 3)": Mixture(
        (Component(1, (0, 0), (1, 1), laws=(stats.beta(2, 5), stats.beta(3, 3))),)
    ),
    "beta(3, 2) × beta(5, 4)": Mixture(
        (Component(1, (0, 0), (1, 1), laws=(stats.beta(3, 2), stats.beta(5, 4))),)
    ),
    "normal, σ = 0.16": Mixture((Component(1, (0.5, 0.5), (0.16, 0.16)),)),
    "tilted normal, σ = 0.25 and 0.18": Mixture((Component(1, (0.6, 0.45), (0.25, 0.18), -0.4),)),
    "gamma × logistic": Mixture(
        (Component(1, (0, 0.55), (0.11, 0.12), laws=(stats.gamma(3), stats.logistic())),)
    ),
    "normal in a corner": Mixture((Component(1, (0.0, 0.95), (0.2, 0.15)),)),
}


def reference_mixtures() -> dict[str, Mixture]:
    """The four normal mixtures kept beside the checkout; none where that file is absent."""
    described = json.loads(REFERENCE.read_text(encoding="utf-8")) if REFERENCE.exists() else {}
    return {name: Mixture(tuple(Component(**p) for p in parts)) for name, parts in described.items()}


def random_mixture(kind: str, seed: int) -> Mixture:
    """One to six populations (up to twelve tight ones) of one of the `KINDS`."""
    rng = np.random.default_rng([seed, KINDS.index(kind)])
    count = rng.integers(3, 13) if kind == "tight" else rng.integers(1, 7)
    smallest, largest = (0.007, 0.03) if kind == "tight" else (0.015, 0.1)

    def law():
        if kind == "heavy-tailed":
            return stats.t(rng.uniform(2, 6))
        if kind != "skewed":
            return stats.norm()
        shape = rng.uniform(2, 8)
        return (
            stats.gamma(shape, loc=-np.sqrt(shape), scale=1 / np.sqrt(shape)),
            stats.skewnorm(shape * rng.choice([-1, 1]), scale=1.5),
            stats.lognorm(1.4 / shape, loc=-shape / 1.4, scale=shape / 1.4),
        )[rng.integers(3)]

    def population(weight: float) -> Component:
        scale = np.exp(rng.uniform(np.log(smallest), np.log(largest)))
        return Component(
            weight,
            tuple(rng.uniform(0.2, 0.8, 2)),
            tuple(scale * np.exp(rng.normal(0, 0.25, 2))),
            rng.uniform(-0.7, 0.7),
            (law(), law()),
            rng.uniform(-0.5, 0.5) if kind == "curved" else 0.0,
        )

    return Mixture(tuple(population(weight) for weight in rng.dirichlet(np.full(count, 1.5))))


def random_beta(seed: int) -> Mixture:
    """One flat-topped population, from a quarter of the plot's width to all of it."""
    rng = np.random.default_rng([seed, len(KINDS)])
    size = rng.uniform(0.25, 1, 2)
    laws = tuple(stats.beta(*rng.uniform(2, 7, 2)) for _ in "xy")
    return Mixture((Component(1, tuple(rng.uniform(0, 1 - size)), tuple(size), laws=laws),))


def random_overlap(seed: int) -> Mixture:
    """Two to four broad normal populations that run into each other."""
    rng = np.random.default_rng([seed, len(KINDS) + 1])

    def population() -> Component:
        mean, sd = tuple(rng.uniform(0.2, 0.8, 2)), tuple(rng.uniform(0.08, 0.2, 2))
        return Component(rng.uniform(0.3, 1), mean, sd, rng.uniform(-0.5, 0.5))

    return Mixture(tuple(population() for _ in range(rng.integers(2, 5))))


def random_skirt(seed: int) -> Mixture:
    """A tall, tight peak beside a broad cloud, and for odd seeds a rare population in a corner."""
    rng = np.random.default_rng([seed, len(KINDS) + 2])
    law = stats.t(rng.uniform(2, 6)) if seed % 3 else stats.norm()
    share, sd = rng.uniform(0.4, 0.9), rng.uniform(0.005, 0.015)
    peak = Component(share, tuple(rng.uniform(0.2, 0.8, 2)), (sd, sd), laws=(law, law))
    cloud = Component(1 - share, tuple(rng.uniform(0.35, 0.65, 2)), tuple(rng.uniform(0.06, 0.13, 2)))
    rare = Component(rng.uniform(0.002, 0.006), tuple(rng.choice([0.1, 0.9], 2)), (0.01, 0.01))
    return Mixture((peak, cloud, rare)[: 2 + seed % 2])
