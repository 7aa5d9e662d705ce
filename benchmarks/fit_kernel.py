"""Fits the adaptive kernel's constants, and measures what each of its steps is worth.

It sees only the tuning half of the real files, and simulated seeds that no other benchmark uses. The search
starts from the constants in the source, and prints better ones by its loss. That loss misses
the islands in a broad cloud beside a very tight peak, so a fit must also pass tests/density.
"""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from unittest.mock import patch

import numpy as np
from scipy.ndimage import maximum_filter

from benchmarks.held_out import Case, geometric_mean, peer_estimates, real_cases
from benchmarks.mixtures import (
    KINDS,
    PLOT_FILLING,
    UNIT_SQUARE,
    Floats,
    random_beta,
    random_mixture,
    random_overlap,
)
from benchmarks.report import table
from flowviz.density.binning.binned import bin_events
from flowviz.density.estimate import estimate_binned
from flowviz.density.estimators import adaptive
from flowviz.density.estimators.bandwidths import plug_in
from flowviz.density.smoothing import sharpening

Constants = Mapping[str, float]

FITTED = {  # each constant's lowest and highest value
    "WIDENING": (1.4, 3),  # a narrower kernel needs a finer grid, which slows the slider
    "UNEVENNESS_POWER": (0.3, 1),
    "LADDER_CHANCE": (0.5, 6),
    "DOUBT": (1, 20),
    "EVIDENCE_WINDOW": (0.8, 3),
    "WIDE": (3, 8),
    "SHAPE_CHANCE": (0.02, 1),
    "SHAPE_GAIN": (1, 2.5),
    "DETAIL": (0.35, 0.8),  # the grid has no finer steps
    "DETAIL_CHANCE": (0.1, 2),
    "SPARSE_EVENTS": (3, 60),
    "FEW_SHARE": (0.003, 0.05),
    "CALMING": (0.6, 2.5),
    "EMPTY_EVENTS": (0.02, 1),
    "FINEST": (0.2, 0.5),  # any lower, and a wider setting of the slider would hardly blur more
    "FEW_EVENTS": (0.3, 6),
    "STRIP_CHANCE": (0.2, 2),
    "STRIP_WIDTH": (0.4, 1.2),
    "STRIP_LENGTH": (4, 16),
}
FACTORS = (1.4, 1.2)  # by which each constant is moved, in one round after another
WORTH_A_MOVE = 0.002  # a smaller fall in the loss would only fit these cases' noise
LOWEST_SUMMIT = 2e-3  # of the peak: about where a logarithmic map's outermost line runs

WITHOUT = {  # constants that switch a step off
    "Nothing": {},
    "Taking out the blur": {"FEW_EVENTS": 1e12},
    "The wider estimates": {"LADDER_CHANCE": 1e-9},
    "Widening for tall peaks": {"UNEVENNESS_POWER": 0},
    "Strips": {"STRIP_PASSES": 0},
    "The broad correction": {"SHAPE_GAIN": 0},
    "The fine correction": {"DETAIL_CHANCE": 1e12},
    "Calming": {"SPARSE_EVENTS": 1e-9},
}


class Counted:
    """What no constant changes, worked out once."""

    def __init__(self, points: Floats) -> None:
        self.binned = bin_events(list(points.T), UNIT_SQUARE)
        self.survey = plug_in(self.binned)

    def estimate(self) -> Floats:
        widths = adaptive.ADAPTIVE.automatic_widths(self.binned, self.survey)
        return estimate_binned(
            self.binned, bandwidth=np.multiply(widths, self.binned.grid.cell_widths)
        ).values


@dataclass(frozen=True)
class Simulated:
    points: Floats
    truth: Floats
    peer_error: float
    broad: bool

    def ratio(self, values: Floats) -> float:
        return float(np.abs(values - self.truth).mean()) / self.peer_error


def simulated_cases() -> Iterator[Simulated]:
    rng = np.random.default_rng(1)
    mixtures = [random_mixture(kind, seed) for kind in KINDS for seed in range(3)]
    broad = [*PLOT_FILLING.values(), *(make(s) for make in (random_beta, random_overlap) for s in range(2))]
    for number, mixture in enumerate(mixtures + broad):
        truth = mixture.on_grid()
        for n in (500, 3_000, 30_000):
            points = mixture.draw(rng, n)
            error = min(np.abs(values - truth).mean() for values in peer_estimates(points))
            yield Simulated(points, truth, error, broad=number >= len(mixtures))


def summits(values: Floats) -> int:
    values = values[::2, ::2]
    return np.count_nonzero((values == maximum_filter(values, 3)) & (values > LOWEST_SUMMIT * values.max()))


@dataclass(frozen=True)
class Score:
    real: float  # ratios to the better peer's error
    mixtures: float
    broad: float
    lost: float  # the mean of all ratios' excess over 1
    real_summits: float  # per map
    simulated_summits: float

    @property
    def loss(self) -> float:
        """Squared error alone hardly sees an island in a sparse place, so summits count against a fit too."""
        errors = self.real * self.mixtures * self.broad
        return float(np.log(errors) + np.log(self.real_summits * self.simulated_summits) / 2 + 2 * self.lost)


class Trial:
    def __init__(self, real: list[Case], simulated: list[Simulated]) -> None:
        self.cases = [(case, Counted(case.points)) for case in (*real, *simulated)]
        self.is_real = np.arange(len(self.cases)) < len(real)
        self.is_broad = np.array([False] * len(real) + [case.broad for case in simulated])

    def score(self, constants: Constants) -> Score:
        with ExitStack() as patches:
            for name, value in constants.items():
                patches.enter_context(patch.object(_home(name), name, value))
            estimates = ((case, counted.estimate()) for case, counted in self.cases)
            ratios, counts = np.transpose(
                [(case.ratio(values), summits(values)) for case, values in estimates]
            )
        groups = (self.is_real, ~self.is_real & ~self.is_broad, self.is_broad)
        return Score(
            *(geometric_mean(ratios[group]) for group in groups),
            np.maximum(ratios - 1, 0).mean(),
            counts[self.is_real].mean(),
            counts[~self.is_real].mean(),
        )


def _home(name: str) -> object:
    return adaptive if hasattr(adaptive, name) else sharpening


def fit(trial: Trial) -> Constants:
    """Move one constant at a time, for as long as the loss falls. Each keeps two significant digits."""
    best = {name: getattr(_home(name), name) for name in FITTED}
    lowest = trial.score(best).loss
    for factor in FACTORS:
        for name, limits in FITTED.items():
            start = best[name]
            for step in (1 / factor, factor):
                while (value := float(f"{np.clip(best[name] * step, *limits):.2g}")) != best[name]:
                    loss = trial.score(best | {name: value}).loss
                    if loss > lowest - WORTH_A_MOVE:
                        break
                    best[name], lowest = value, loss
                if best[name] != start:
                    break
            print(f"{name} = {best[name]:g}  (loss {lowest:.3f})", flush=True)
    return best


def ablate(trial: Trial, constants: Constants) -> None:
    scores = ((step, trial.score({**constants, **off})) for step, off in WITHOUT.items())
    table(
        ["Left out", "Real cells", "Mixtures", "Broad shapes", "Summits, real", "Summits, simulated"],
        ((step, s.real, s.mixtures, s.broad, s.real_summits, s.simulated_summits) for step, s in scores),
    )


def main() -> None:
    real, simulated = list(real_cases("tuning")), list(simulated_cases())
    constants = fit(Trial(real[::2], simulated))  # every other case is enough for so few constants
    ablate(Trial(real, simulated), constants)


if __name__ == "__main__":
    main()
