"""Lays the reference tube's mixture over another tube's points.

Each population's weight is free, so a population that only grows or shrinks moves nothing.
"""

from dataclasses import dataclass, replace

import numpy as np
import scipy
from numpy.typing import NDArray

from flowviz.density.following.mixture import CELLS, SIDE, Cells, Floats, Mixture, powers_of

Mask = NDArray[np.bool_]

MOST_STRETCH = 1.35
FAR = 0.5  # log-likelihood for each event that a move across the whole frame must gain over staying
OWN_REACH = 0.2  # of the frame: how far from the others the gate's population is looked for
ANCHOR = 30  # events' worth of belief that a neighbour moved as the whole tube did


@dataclass(frozen=True, eq=False)
class Fit:
    """The gate's components went to `stretch * point + shift`."""

    stretch: Floats
    shift: Floats
    mixture: Mixture  # as laid over the points
    likelihood: float

    def carry(self, points: Floats) -> Floats:
        return points * self.stretch + self.shift

    def carry_back(self, points: Floats) -> Floats:
        return (points - self.shift) / self.stretch


def align_whole(mixture: Mixture, reference: Cells, cells: Cells) -> Fit:
    """One shift and stretch for all components. Of those that explain the points, the shortest wins."""
    every, middle = np.ones(len(mixture.weights), bool), np.full(2, 0.5)

    def merit(fit: Fit) -> float:
        return fit.likelihood / cells.total - FAR * float(np.sum((fit.carry(middle) - middle) ** 2))

    starts = (
        Fit(np.ones(2), shift, mixture.moved(np.ones(2), shift), 0.0) for shift in _shifts(reference, cells)
    )
    best = max((_refined(mixture, every, start, cells, 15) for start in starts), key=merit)
    return _refined(mixture, every, best, cells, 100)


def align_unchanged(mixture: Mixture, whole: Fit, cells: Cells) -> Fit:
    """As the `whole` fit, if no population has changed in size. That is far more precise when it is true."""
    start = replace(whole, mixture=mixture.moved(whole.stretch, whole.shift))
    return _refined(mixture, np.ones(len(mixture.weights), bool), start, cells, 40, resized=False)


def align_own(mixture: Mixture, own: Mask, whole: Fit, cells: Cells) -> Fit:
    """A shift and stretch for the `own` components alone, while each of the others may shift too."""
    laid = replace(whole.mixture, weights=np.where(own, mixture.weights, whole.mixture.weights))
    ours = Mixture(laid.weights[own], laid.means[own], laid.covariances[own])
    others = laid.densities(cells.powers)[~own].sum(axis=0) + laid.strays
    steps = np.linspace(-OWN_REACH, OWN_REACH, 11)
    offsets = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    wide = replace(ours, covariances=ours.covariances + (0.3 * (steps[1] - steps[0])) ** 2 * np.eye(2))
    places = cells.powers[1:3].T
    gains = [
        cells.counts @ np.log1p(wide.densities(powers_of(places - at)).sum(0) / others) for at in offsets
    ]
    offset = offsets[np.argmax(gains * (1 - 0.3 * np.sum(offsets**2, axis=1) / OWN_REACH**2))]
    weights = laid.weights / max(laid.weights.sum(), 1)
    found = Mixture(weights, laid.means + own[:, None] * offset, laid.covariances)
    starts = [whole, Fit(whole.stretch, whole.shift + offset, found, 0.0)][: 1 + offset.any()]
    near, *far = (_refined(mixture, own, start, cells, 60) for start in starts)
    return far[0] if far and far[0].likelihood > near.likelihood + 15 else near


def _shifts(reference: Cells, cells: Cells) -> list[Floats]:
    """No shift, and those at which the two pictures overlap most."""
    a, b = (
        np.sqrt(
            scipy.ndimage.gaussian_filter(
                each.grid(each.counts).reshape(SIDE // 3, 3, -1, 3).sum(axis=(1, 3)), 0.7
            )
        )
        for each in (cells, reference)
    )
    overlap = scipy.signal.fftconvolve(a, b[::-1, ::-1])
    peaks = np.argwhere(
        (overlap == scipy.ndimage.maximum_filter(overlap, 3)) & (overlap > 0.1 * overlap.max())
    )
    highest = peaks[np.argsort(-overlap[*peaks.T])[:4]]
    return [np.zeros(2), *(each for each in (highest - len(a) + 1) * 3 / CELLS if each.any())]


def _refined(mixture: Mixture, led: Mask, start: Fit, cells: Cells, rounds: int, resized: bool = True) -> Fit:
    """By expectation-maximisation, in which the `led` components move as one."""
    fit = replace(start, likelihood=-np.inf)
    family = _families(mixture) if resized else np.zeros(len(led), np.intp)
    within_family = mixture.weights / np.bincount(family, mixture.weights)[family]
    for _ in range(rounds):
        moments, likelihood = fit.mixture.share_out(cells)
        if abs(likelihood - fit.likelihood) < 0.01:
            break
        counts = moments[:, 0, 0]
        stretch, shift = _best_move(moments[led], mixture.means[led], mixture.covariances[led], fit)
        moved = mixture.moved(stretch, shift)
        free = (moments[:, 0, 1:] + ANCHOR * start.mixture.means) / (counts + ANCHOR)[:, None]
        laid = Mixture(
            np.maximum(np.bincount(family, counts), 1e-3)[family] * within_family / cells.total,
            np.where(led[:, None], moved.means, free),
            np.where(led[:, None, None], moved.covariances, start.mixture.covariances),
        )
        fit = Fit(stretch, shift, laid, likelihood)
    return fit


def _families(mixture: Mixture) -> NDArray[np.intp]:
    """A label for each component. A population's core and its skirt share one, and grow or shrink together.

    Otherwise a heavier core and a wider stretch would cancel, and neither could be told.
    """
    apart = mixture.means[:, None] - mixture.means
    distances = np.einsum("abi,aij,abj->ab", apart, np.linalg.inv(mixture.covariances), apart)
    widths = np.linalg.det(mixture.covariances) ** 0.25
    are_nested = (np.maximum(distances, distances.T) < 1) & (
        np.abs(np.log(widths[:, None] / widths)) < np.log(3)
    )
    return np.asarray(scipy.sparse.csgraph.connected_components(are_nested)[1], np.intp)


def _best_move(moments: Floats, means: Floats, covariances: Floats, fit: Fit) -> tuple[Floats, Floats]:
    """The stretch and shift that make points with these `moments` likeliest.

    The way back, `a * point + b`, has a log-likelihood that is quadratic but for `n log a`, so Newton's
    method needs only a few steps. The unknowns are in the order a₀, a₁, b₀, b₁.
    """
    axis, power = np.array([0, 1, 0, 1]), np.array([1, 2, 0, 0])
    precisions, total = np.linalg.inv(covariances), moments[:, 0, 0].sum()
    if total < 1:
        return fit.stretch, fit.shift
    curvature = (precisions[:, axis[:, None], axis] * moments[:, power[:, None], power]).sum(axis=0)
    pull = ((precisions @ means[:, :, None])[:, axis, 0] * moments[:, 0, power]).sum(axis=0)
    back, is_scale = np.concatenate([1 / fit.stretch, -fit.shift / fit.stretch]), np.array([1.0, 1, 0, 0])
    for _ in range(2):
        inverse = is_scale / np.append(back[:2], [1, 1])
        slope = pull - curvature @ back + total * inverse
        back = back + np.linalg.solve(curvature + np.diag(total * inverse**2), slope)
        back[:2] = back[:2].clip(1 / MOST_STRETCH, MOST_STRETCH)
    offsets = np.linalg.solve(curvature[2:, 2:], pull[2:] - curvature[2:, :2] @ back[:2])
    return 1 / back[:2], -offsets / back[:2]
