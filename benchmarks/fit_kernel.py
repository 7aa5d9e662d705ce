"""Fits the adaptive kernel's constants, and measures what each of its steps is worth.

It sees only the tuning half of the real files, and the simulations of `tuning_cases`. The search starts from
the constants in the source and prints each move, so it prints none when those are its own result.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from unittest.mock import patch

import numpy as np
from scipy.ndimage import maximum_filter

from benchmarks.held_out import Case, geometric_mean, real_cases
from benchmarks.mixtures import UNIT_SQUARE, Floats
from benchmarks.report import table
from benchmarks.tuning_cases import Simulated, simulated_cases
from flowviz.density.binning.binned import bin_events
from flowviz.density.estimate import estimate_binned
from flowviz.density.estimators import adaptive
from flowviz.density.estimators.bandwidths import plug_in

Constants = Mapping[str, float]

FITTED = {  # each constant's lowest and highest value
    "WIDENING": (1.6, 3),  # a narrower kernel needs a finer grid, which slows the slider
    "UNEVENNESS_POWER": (0.1, 1),
    "FEW_EVENTS": (0.5, 6),  # any lower, and a lone event is sharpened into a spike
    "EVIDENCE_WINDOW": (0.8, 3),
    "MIDDLE_CHANCE": (0.5, 10),
    "BASE_CHANCE": (0.5, 10),
    "STRIP_CHANCE": (0.05, 2),
    "SPOT_CHANCE": (0.05, 4),
    "STRIP_POWER": (0.5, 2),  # any lower, and strips ripple a broad cloud beside a tight peak
    "SPOT_POWER": (0.1, 2),
    "DOUBT": (0.2, 10),
    "NARROW": (0.4, 1),  # the grid has no finer steps
    "STRIP_LENGTH": (1.5, 10),
    "GAIN": (1, 1.9),  # from 2 on, a correction would leave a greater misfit than it found
    "SPARSE_EVENTS": (1, 30),
}
FACTORS = (1.4, 1.12)  # by which each constant is tried, up and down
WORTH_A_MOVE = 0.003  # a smaller fall in the loss would only fit these cases' noise
LOWEST_SUMMIT = 2e-3  # of the peak: about where a logarithmic map's outermost line runs

# The loss weighs each group's logarithmic error, and its wiggle, which error alone hardly sees.
ERROR_WEIGHTS = {"real": 1.0, "mixtures": 0.7, "broad": 0.6, "skirts": 0.1, "curves": 0.15}
WIGGLE_WEIGHTS = {"mixtures": 0.2, "broad": 0.05, "skirts": 0.35, "curves": 0.05}
NEARLY_LOST = 0.9  # a case's ratio beyond this adds to the loss a second time

WITHOUT = {  # constants that switch a step off
    "Nothing": {},
    "Taking out the blur": {"sharpened_log": lambda rimmed, *_: np.log(rimmed[1:-1, 1:-1])},
    "The wider estimates": {"MIDDLE_CHANCE": 1e-9, "BASE_CHANCE": 1e-9},
    "Widening for tall peaks": {"UNEVENNESS_POWER": 0},
    "Strips": {"STRIP_CHANCE": 1e12},
    "Spots": {"SPOT_CHANCE": 1e12},
    "Calming": {"SPARSE_EVENTS": 1e-9},
}


class Counted:
    """What no constant changes, worked out once."""

    def __init__(self, points: Floats) -> None:
        self.binned = bin_events(list(points.T), UNIT_SQUARE[: points.shape[1]])
        self.survey = plug_in(self.binned)

    def estimate(self) -> Floats:
        widths = adaptive.ADAPTIVE.automatic_widths(self.binned, self.survey)
        return estimate_binned(
            self.binned, bandwidth=np.multiply(widths, self.binned.grid.cell_widths)
        ).values


def summits(values: Floats) -> int:
    return np.count_nonzero((values == maximum_filter(values, 5)) & (values > LOWEST_SUMMIT * values.max()))


@dataclass(frozen=True)
class Trial:
    groups: dict[str, list[tuple[Case | Simulated, Counted]]]

    @classmethod
    def of(cls, real: list[Case], simulated: list[Simulated]) -> "Trial":
        groups = {name: [case for case in simulated if case.group == name] for name in WIGGLE_WEIGHTS}
        groups["real"] = real
        return cls({name: [(c, Counted(c.points)) for c in cases] for name, cases in groups.items()})

    def estimates(self, group: str, constants: Constants) -> list[tuple[Case | Simulated, Floats]]:
        with patch.multiple(adaptive, **constants):
            return [(case, counted.estimate()) for case, counted in self.groups[group]]

    def loss(self, constants: Constants) -> float:
        loss = 0.0
        for group, weight in ERROR_WEIGHTS.items():
            estimates = self.estimates(group, constants)
            ratios = np.array([case.ratio(values) for case, values in estimates])
            loss += weight * (np.log(geometric_mean(ratios)) + np.maximum(ratios - NEARLY_LOST, 0).mean())
            if group in WIGGLE_WEIGHTS:
                loss += WIGGLE_WEIGHTS[group] * np.log([c.wiggle(values) for c, values in estimates]).mean()
        return float(loss)


def fit(trial: Trial) -> Constants:
    """Move one constant at a time, until no move lowers the loss. Each keeps two significant digits."""
    best, start = {name: getattr(adaptive, name) for name in FITTED}, None
    lowest = trial.loss(best)
    while best != start:
        start = dict(best)
        for name, limits in FITTED.items():
            for step in (step for factor in FACTORS for step in (1 / factor, factor)):
                value = float(f"{np.clip(best[name] * step, *limits):.2g}")
                if value != best[name] and (loss := trial.loss(best | {name: value})) < lowest - WORTH_A_MOVE:
                    best[name], lowest = value, loss
                    print(f"{name} = {value:g}  (loss {loss:.3f})", flush=True)
                    break
    return best


def ablate(trial: Trial, constants: Constants) -> None:
    def row(step: str) -> tuple[str | float, ...]:
        found = {group: trial.estimates(group, {**constants, **WITHOUT[step]}) for group in ERROR_WEIGHTS}
        ratios = {group: np.array([case.ratio(values) for case, values in found[group]]) for group in found}
        return (
            step,
            *(geometric_mean(ratios[group]) for group in ("real", "mixtures", "broad")),
            *(np.mean([summits(values) for _, values in found[group]]) for group in ("real", "skirts")),
        )

    columns = ["Left out", "Real cells", "Mixtures", "Broad shapes", "Summits, real", "Summits, tall peak"]
    table(columns, map(row, WITHOUT))


def main() -> None:
    trial = Trial.of(list(real_cases("tuning")), list(simulated_cases()))
    ablate(trial, fit(trial))


if __name__ == "__main__":
    main()
