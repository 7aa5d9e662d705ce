"""Measures a bump: a bell of any size and slant, fitted together with the slope that it stands on."""

from dataclasses import dataclass

import numpy as np

from flowviz.density.peaks.excess import OFFSETS, SLOPE_TERMS, WIDTH, Excess, Floats

STEPS = 12
# How far each parameter is expected to stray from its start: the slope's six, the bell's events, its centre
# in widths, the logarithms of its two widths, and its slant. This holds a faint bell in place.
_LATITUDE = np.array([*[10.0] * 6, 1e9, 0.7, 0.7, 0.3, 0.3, 0.4])
_FURTHEST = np.array([1.2, 1.2, 0.7, 0.7, 1.0])  # or the bell could wander off to a larger neighbour
_LONGEST_STEP = np.array([*[2.0] * 6, np.inf, *[0.25] * 5])


@dataclass(frozen=True, eq=False)
class Bump:
    centre: Floats  # as fractions of the axes
    whitening: Floats  # (2, 2): turns an offset from the centre into standard deviations
    events: float  # beyond those of the slope
    error: float  # the standard error of that number

    def distances(self, places: Floats) -> Floats:
        """In standard deviations, to `(..., 2)` fractions of the axes."""
        return np.asarray(np.linalg.norm((places - self.centre) @ self.whitening.T, axis=-1))


def measure_bump(excess: Excess) -> Bump:
    """The most likely bell, by Fisher scoring."""
    beyond = (excess.counts - np.exp(SLOPE_TERMS @ excess.slope)) * excess.on_map
    start = np.array([*excess.slope, max(beyond[np.hypot(*OFFSETS) < 2.5 * WIDTH].sum(), 1), 0, 0, 0, 0, 0])
    values = start.copy()
    for _ in range(STEPS):
        expected, gradients = _model(values)
        weights = excess.on_map / np.maximum(expected, 1e-3)
        information = (gradients.T * weights) @ gradients + np.diag(_LATITUDE**-2 + 1e-12)
        score = (weights * (excess.counts - expected)) @ gradients - (values - start) / _LATITUDE**2
        step = np.linalg.solve(information, score)
        values += step / max(np.abs(step / _LONGEST_STEP).max(), 1)
        values[6] = max(values[6], 0)
        values[7:] = values[7:].clip(-_FURTHEST, _FURTHEST)
    error = float(np.sqrt(np.linalg.inv(information)[6, 6]))
    centre = np.clip(excess.centre + values[7:9] * excess.width, 0, 1)
    return Bump(centre, _whitening(values) / excess.width, float(values[6]), error)


def _whitening(values: Floats) -> Floats:
    return np.array([[np.exp(-values[9]), 0], [values[11], np.exp(-values[10])]])


def _model(values: Floats) -> tuple[Floats, Floats]:
    """The expected count in each cell, and its derivative by each parameter."""
    ground = np.exp(np.minimum(SLOPE_TERMS @ values[:6], 25))
    (a, _), (slant, b) = _whitening(values)
    x, y = OFFSETS / WIDTH - values[7:9, None]
    u, v = a * x, slant * x + b * y
    shape = a * b * np.exp(-(u * u + v * v) / 2) / (2 * np.pi * WIDTH**2)
    bell = values[6] * shape
    of_shape = np.stack([a * u + slant * v, b * v, u * u - 1, b * v * y - 1, -v * x], axis=1)
    return ground + bell, np.column_stack([SLOPE_TERMS * ground[:, None], shape, of_shape * bell[:, None]])
