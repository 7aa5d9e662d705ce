"""One dye's row of the matrix, from its positives and their negatives.

The positives are cut into steps of brightness. Each step gives a point: how far its events lie above their
own negatives, in every detector. The row is the slope of the line through those points and the origin.

That is wrong if the stained cells differ in autofluorescence from their negatives, for then the line misses
the origin. The slope among the steps alone is free of that, but is noisy, and misleads where the positives
are dim or all alike. So the line leaves the origin only as far as the steps clearly demand.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flowviz.cytometry.controls.events import Floats, quantiles, robust_sd

MOST_STEPS = 6
MOST_ROUNDS = 4
SHARED_CAUSE = 0.6  # the largest correlation of dye with autofluorescence, among cells of one size
CONVINCING = 2.5  # standard errors at which an offset is half believed


@dataclass(frozen=True, eq=False)
class Slopes:
    row: Floats  # the share of the dye's signal in each detector
    errors: Floats  # their standard errors
    offsets: Floats  # the positives' extra autofluorescence, as it would have raised the row


def fit_slopes(positives: Floats, negatives: Floats, detector: int, autofluorescence: Floats) -> Slopes:
    """Fit one row.

    Args:
        positives: Indexed [detector, event], the dimmest for their size first.
        negatives: Indexed [detector, positive, neighbour].
        detector: The position of the dye's own detector.
        autofluorescence: The spectrum of unstained events, at any height.
    """
    row: Floats = np.median(positives, axis=1) - np.median(negatives.reshape(len(negatives), -1), axis=1)
    row = row / (row[detector] or 1.0)
    for _ in range(MOST_ROUNDS):
        slopes = _refined(row, positives, negatives, detector, autofluorescence)
        is_settled = (np.abs(slopes.row - row) <= np.maximum(slopes.errors, 0.002)).all()
        row = slopes.row
        if is_settled:
            break
    return slopes


def _refined(row: Floats, positives: Floats, negatives: Floats, detector: int, glow: Floats) -> Slopes:
    """Centres are taken of what `row` leaves, so they are truer as it is."""
    count = positives.shape[1]
    steps = np.array_split(np.arange(count), int(np.clip(count // 12, 3, MOST_STEPS)))
    every_negative = negatives.reshape(len(negatives), -1)
    # A log amplifier piles dim events on its floor, where only a median is still true.
    piled = (every_negative == every_negative.min(axis=1, keepdims=True)).mean(axis=1) > 0.05
    above, below = (each - np.multiply.outer(row, each[detector]) for each in (positives, negatives))
    shape = glow - row * glow[detector]
    alike = _not_brighter(above, below, shape)
    pairs = [(above[:, step], below[:, step][:, alike[step] | ~alike[step].any()]) for step in steps]
    heights = np.array([positives[detector, s].mean() - np.median(negatives[detector, s]) for s in steps])
    gaps = np.array([_centre(high, piled) - _centre(low, piled) for high, low in pairs])

    spreads = robust_sd(above) ** 2 + 1e-12
    # A small step's own spread is too uncertain to weigh it by.
    variances = [(len(s) * robust_sd(above[:, s]) ** 2 + 30 * spreads) / (len(s) + 30) for s in steps]
    weights = np.array([len(step) for step in steps])[:, None] / (1.3 * np.array(variances))
    moments = [heights**power @ weights for power in range(3)]
    shift = heights @ (weights * gaps) / moments[2]
    row, gaps = row + shift, gaps - np.outer(heights, shift)
    leverage = moments[1] / moments[2]  # how far an offset of 1 raises the slope through the origin
    distinct = len(np.unique(every_negative[detector]))
    floor_variance = 1.3 * robust_sd(below.reshape(len(below), -1)) ** 2 / distinct * leverage**2
    variance = 1 / moments[2] + floor_variance

    offset_variance = 1 / np.maximum(moments[0] - moments[1] * leverage, 1e-12 * moments[0])
    rise = (weights * gaps).sum(axis=0) * offset_variance * leverage
    # Noise helps to sort events into steps, which tilts the slope among them by up to this much.
    tilt = (np.abs(row) + 0.7) * spreads / (heights.var() + 1e-12)
    rise_variance = offset_variance * leverage**2 + tilt**2
    correlation = _correlation(above / np.sqrt(spreads)[:, None])
    # If autofluorescence rises with the dye from cell to cell, the steps ask for such a negative offset.
    mimics = SHARED_CAUSE * pairs[0][0] * leverage[:, None] / (np.log(np.maximum(heights, 1e-9)).std() + 1e-9)
    removed, doubt = _believed(
        row, np.sqrt(variance), rise, rise_variance, shape * leverage, correlation, mimics
    )
    removed[detector] = 0
    row, errors = row - removed, np.sqrt(variance + doubt)
    row[detector], errors[detector] = 1.0, 0.0
    return Slopes(row, errors, removed)


def _not_brighter(above: Floats, below: Floats, shape: Floats) -> NDArray[np.bool_]:
    """Which negatives to keep: not a kind of cell more autofluorescent than any of the positives."""
    direction = shape / (robust_sd(above) ** 2 + 1e-12)
    high, low = direction @ above, np.tensordot(direction, below, 1)
    bottom, middle, top = quantiles(high, [0.1587, 0.5, 0.99])
    alike = low <= np.median(low) + max(top - middle, 2.5 * (middle - bottom))
    return np.asarray(alike if alike.mean() < 0.95 else np.ones_like(alike))


def _believed(
    row: Floats,
    errors: Floats,
    rise: Floats,
    variance: Floats,
    shape: Floats,
    correlation: Floats,
    mimics: Floats,
) -> tuple[Floats, Floats]:
    """How much of each coefficient is autofluorescence, and the variance that taking it away adds.

    Autofluorescence has a known `shape`, so all detectors vote on one amount of it. Then each detector may
    add what that leaves unexplained. No dye gives negative light, which bounds both.
    """
    deviations = np.sqrt(variance)
    covariance = (0.8 * correlation + 0.2 * np.eye(len(row))) * np.outer(deviations, deviations)
    votes = np.linalg.solve(covariance, shape)
    amount_variance = 1 / max(float(votes @ shape), 1e-30)
    amount = float(votes @ rise) * amount_variance
    lit = shape > 0.15 * max(shape.max(), 1e-30)
    most = float(np.min((row + 2 * errors)[lit] / shape[lit])) if lit.any() else 0.0
    if amount < 0:
        amount_variance += float(robust_sd(votes @ mimics) * amount_variance) ** 2
    belief = float(_belief(np.array(abs(amount) / np.sqrt(amount_variance))))
    removed = min(belief * amount, most) * shape
    rest = _belief(np.abs(rise - removed) / deviations / (1.4 - 0.9 * belief))
    reach = np.abs(removed) + 0.3 * np.abs(removed).max()  # another kind of cell has another colour
    further = np.clip(rest * (rise - removed), -np.abs(removed), reach)
    total = np.minimum(removed + further, np.maximum(row, 0))
    doubt = belief * amount_variance * shape**2 + rest * variance
    return total, np.minimum(doubt, (total / 3) ** 2)


def _belief(z: Floats) -> Floats:
    """From 0 for an offset within the noise, to 1 for one far beyond it."""
    power = np.clip(z / CONVINCING, 0, 100) ** 6
    return np.asarray(power / (1 + power))


def _correlation(standardised: Floats) -> Floats:
    clipped = np.clip(standardised - np.median(standardised, axis=1, keepdims=True), -3, 3)
    products = clipped @ clipped.T + 1e-9 * np.eye(len(clipped))
    return np.asarray(products / np.sqrt(np.outer(np.diag(products), np.diag(products))))


def _centre(values: Floats, by_median: NDArray[np.bool_]) -> Floats:
    """Each row's biweight: nearly as precise as its mean, and blind to a second cloud or to dirt."""
    median = quantiles(values, [0.5])[0]
    reach = 7 * quantiles(np.abs(values - median[:, None]), [0.5])[0] + 1e-9
    centre = median
    for _ in range(2):
        weights = np.maximum(1 - ((values - centre[:, None]) / reach[:, None]) ** 2, 0) ** 2
        centre = (weights * values).sum(axis=1) / weights.sum(axis=1)
    return np.asarray(np.where(by_median, median, centre))
