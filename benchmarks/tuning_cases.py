"""The simulated cases that the adaptive kernel is fitted on. No other benchmark uses their seeds."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

import flowviz
from benchmarks.held_out import peer_estimates
from benchmarks.mixtures import (
    KINDS,
    PLOT_FILLING,
    UNIT_SQUARE,
    Floats,
    Mixture,
    random_beta,
    random_mixture,
    random_overlap,
    random_skirt,
)

SIZES = (500, 3_000, 30_000)
MANY = 400_000
FLOOR = 1e-3  # of the peak: a little below a logarithmic map's outermost line


@dataclass(frozen=True)
class Simulated:
    group: str
    points: Floats
    truth: Floats
    peer_error: float

    def ratio(self, values: Floats) -> float:
        return float(np.abs(values - self.truth).mean()) / self.peer_error

    def wiggle(self, values: Floats) -> float:
        """How much the logarithm bends where the truth's does not, which is what makes islands."""
        floor, every_other = FLOOR * self.truth.max(), (slice(None, None, 2),) * values.ndim
        error = np.log((values[every_other] + floor) / (self.truth[every_other] + floor))
        return float(sum(np.abs(np.diff(error, 2, axis)).sum() for axis in range(error.ndim)))


def _case(group: str, points: Floats, truth: Floats) -> Simulated:
    """The peers' functions used here are for two axes, so a curve is set beside our fixed kernel."""
    if truth.ndim == 1:
        others = [flowviz.estimate(points, "gaussian", bounds=UNIT_SQUARE[:1]).values]
    else:
        others = peer_estimates(points)
    return Simulated(group, points, truth, min(np.abs(values - truth).mean() for values in others))


def simulated_cases() -> Iterator[Simulated]:
    rng = np.random.default_rng(1)

    def draws(group: str, mixture: Mixture, sizes: tuple[int, ...]) -> Iterator[Simulated]:
        truth = mixture.on_grid()
        return (_case(group, mixture.draw(rng, n), truth) for n in sizes)

    for kind in KINDS:
        for seed in range(3):
            yield from draws("mixtures", random_mixture(kind, seed), SIZES)
        yield from draws("mixtures", random_mixture(kind, 3), (MANY,))
    random_broad = (make(seed) for make in (random_beta, random_overlap) for seed in range(3))
    for mixture in (*PLOT_FILLING.values(), *random_broad):
        yield from draws("broad", mixture, SIZES)
    for seed in range(18):
        yield from draws("skirts", random_skirt(seed), (int(rng.choice([3_000, 10_000, 30_000])),))
    for mixture in (random_mixture(kind, seed) for kind in KINDS for seed in (4, 5)):
        truth = mixture.on_grid().mean(axis=1)
        yield from (_case("curves", mixture.draw(rng, n)[:, :1], truth) for n in SIZES)
