"""The excess test: a bump is real if it holds more events than the slope around it explains.

It finds a small population on the flank of a large one long before a valley parts them. Each width of bump
is looked for on a grid of its own, on which it is `WIDTH` cells wide, so one stencil serves them all.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flowviz.density.peaks.chance import whole_map_p
from flowviz.density.peaks.counts import coarser
from flowviz.density.smoothing.separable import blur
from flowviz.density.smoothing.spectrum import Cells

Floats = NDArray[np.float64]

SIZES = (256, 180, 128, 90, 64, 45)  # cells per axis
WIDTH = 1.6  # cells: the bump's standard deviation
RADIUS = 11  # cells: how far the surroundings reach
TRIES = 200.0
LEEWAY = 1.15  # a smooth slope may be this many times higher than its fit, and still be no bump
ORDINARY_MISFIT = 2.6  # standard errors: about the most that chance leaves in any part of the surroundings
# Standard errors by which a test on part of the surroundings may fall short of the test on them all.
RAY_ALLOWANCE, EDGE_ALLOWANCE, RIDGE_ALLOWANCE = 2.3, 0.4, 1.3
EDGE = 0.025  # of the centre's events: with less than this on most sides, it is on a population's edge
PROMISING = 2.0  # standard errors, by the rough measure that picks the places to test
MOST_TESTED = 10  # places for each width
NEWTON_STEPS = 7

_SQUARE = np.mgrid[-RADIUS : RADIUS + 1, -RADIUS : RADIUS + 1].reshape(2, -1)
OFFSETS = _SQUARE[:, np.hypot(*_SQUARE) <= RADIUS]
_X, _Y = OFFSETS / RADIUS
SLOPE_TERMS = np.stack([np.ones_like(_X), _X, _Y, _X * _X, _X * _Y, _Y * _Y], axis=1)


def _bells(distance: float, number: int) -> Floats:
    """Bells as wide as the bump, one in each row, evenly around a circle of `distance` widths."""
    turns = 2 * np.pi * np.arange(number) / number
    centres = distance * WIDTH * np.stack([np.cos(turns), np.sin(turns)], axis=1)
    return np.asarray(np.exp(-np.square(OFFSETS - centres[:, :, None]).sum(axis=1) / (2 * WIDTH**2)))


_CENTRE = _bells(0, 1)[0]
# The logarithm of a bump four times as high as its ground, which is about the least that can be found.
_BUMP = np.log1p(3 * _CENTRE) / np.log(4)
_WITH_BUMP = np.column_stack([SLOPE_TERMS, _BUMP])
_FAR = _bells(5.5, 20)
_AROUND = np.vstack([_bells(3.5, 14), _FAR])
_BESIDE = _bells(3.2, 16)

_ALONG = np.arange(-2.0, RADIUS)  # cells from the centre
_RAY_TERMS = np.column_stack(
    [np.ones_like(_ALONG), _ALONG / RADIUS, np.log1p(2 * np.exp(-0.5 * (_ALONG / WIDTH) ** 2)) / np.log(3)]
)


def _rays(number: int) -> Floats:
    """The weight of each cell at each step along rays from the centre: `(number, steps, cells)`."""
    turns = 2 * np.pi * np.arange(number)[:, None, None] / number
    x, y = OFFSETS
    along, across = x * np.cos(turns) + y * np.sin(turns), y * np.cos(turns) - x * np.sin(turns)
    # At this height, a weighted count has a variance equal to its mean.
    bell = np.sqrt(2) * np.exp(-0.5 * (across / WIDTH) ** 2)
    return np.asarray(bell * np.maximum(1 - np.abs(along - _ALONG[:, None]), 0))


_RAYS = _rays(16)


@dataclass(frozen=True, eq=False)
class Excess:
    centre: tuple[float, float]  # as fractions of the axes
    size: int  # of the grid that it was tested on
    z: float
    counts: Floats  # at `OFFSETS` from the centre
    on_map: Floats  # 1 for each of those cells that is on the map, and 0 beyond its edge
    slope: Floats  # the logarithm of the ground, as coefficients of `SLOPE_TERMS`

    @property
    def width(self) -> float:
        return WIDTH / self.size

    @property
    def p_value(self) -> float:
        # A finer grid has more places for chance to try.
        return whole_map_p(self.z, TRIES * self.size / 128)


def find_excesses(counts: Cells, near: tuple[Sequence[float], float] | None = None) -> list[Excess]:
    """The promising places of square counts, tested, with the strongest first.

    Args:
        counts: Events in each cell.
        near: A place and a distance, as fractions of the axes. The best place within it is tested at each
            width, however little it promises.
    """
    places: list[tuple[tuple[float, float], int]] = []
    patches, masks = [], []
    for size in [size for size in SIZES if size <= len(counts)] or [len(counts)]:
        grid = coarser(counts, size)
        promise = _promise(grid)
        centres = _summits(promise) if near is None else _best_near(promise, *near)
        cells = centres[:, :, None] + OFFSETS
        masks.append(((cells >= 0) & (cells < size)).all(axis=1).astype(float))
        patches.append(grid[tuple(cells.clip(0, size - 1).swapaxes(0, 1))] * masks[-1])
        places += [((x, y), size) for x, y in ((centres + 0.5) / size).tolist()]
    if not places:
        return []
    observed, on_map = np.concatenate(patches), np.concatenate(masks)
    z, slopes = _test(observed, on_map)
    tested = [Excess(*places[i], float(z[i]), observed[i], on_map[i], slopes[i]) for i in range(len(places))]
    return sorted(tested, key=lambda excess: (excess.p_value, -excess.z))


def _promise(counts: Cells) -> Cells:
    """Roughly how many standard errors each cell stands above the slope, counting no more than the leeway."""
    narrow = blur(counts, (WIDTH, WIDTH))
    wide = blur(narrow, (2 * WIDTH, 2 * WIDTH))
    wider = blur(wide, (5**0.5 * WIDTH, 5**0.5 * WIDTH))
    ground = wide * wide / np.maximum(wider, 1e-9)  # blur raises a slope, and twice the blur twice as much
    return np.asarray(4 * np.pi**0.5 * WIDTH * (np.sqrt(narrow) - np.sqrt(1.05 * ground)))


def _summits(promise: Cells) -> NDArray[np.intp]:
    cells = np.argwhere(promise > PROMISING)
    around = np.pad(promise, 1)[tuple((cells[:, :, None] + np.mgrid[:3, :3].reshape(2, -1)).swapaxes(0, 1))]
    cells = cells[around.argmax(axis=1) == 4]
    return np.asarray(cells[np.argsort(-promise[tuple(cells.T)])[:MOST_TESTED]])


def _best_near(promise: Cells, place: Sequence[float], distance: float) -> NDArray[np.intp]:
    size = len(promise)
    x, y = ((np.arange(size) + 0.5) / size - at for at in place)
    within = np.hypot(x[:, None], y) <= max(distance, 1 / size)
    return np.array([divmod(int(np.where(within, promise, -np.inf).argmax()), size)])


def _test(observed: Floats, on_map: Floats) -> tuple[Floats, Floats]:
    """For each row, the evidence for a bump in standard errors, and the slope beneath it."""
    z, coefficients, expected = _likelihood_ratio(observed, on_map, _WITH_BUMP)
    # A ridge, a cliff or a neighbour spoils the fit all around, and the evidence is discounted to match.
    seen, due = observed @ _AROUND.T, expected @ _AROUND.T
    misfit = np.abs(2 * (np.sqrt(2 * seen + 0.375) - np.sqrt(2 * due + 0.375))).max(axis=1)
    z /= np.maximum(misfit / ORDINARY_MISFIT, 1)
    centre, beside = 2 * observed @ _CENTRE, 2 * observed @ _BESIDE.T
    on_edge = np.median(2 * observed @ _FAR.T, axis=1) < EDGE * centre
    across = np.sqrt(np.prod(np.split(beside, 2, axis=1), axis=0)).max(axis=1)
    limits = [
        np.sqrt(centre),  # on nearly empty ground, the ratio overrates a handful of events
        _uphill(observed, on_map) + np.where(on_edge, EDGE_ALLOWANCE, RAY_ALLOWANCE),
        # A ridge carries on to both sides.
        2 * (np.sqrt(centre) - np.sqrt(across)) / np.sqrt(1.5) + RIDGE_ALLOWANCE,
    ]
    return np.min([z, *limits], axis=0), coefficients[:, :-1]


def _uphill(observed: Floats, on_map: Floats) -> Floats:
    """The least evidence along the fullest rays. A corner or the tip of a ridge carries on along one."""
    profiles, exposures = (np.tensordot(each, _RAYS, (1, 2)) for each in (observed, on_map))
    # A thin ridge loses nothing where the map's edge cuts into a ray, so a step counts whole or not at all.
    whole = _RAYS.sum(axis=2)
    exposures = whole * (exposures > whole / 3)
    profiles *= exposures > 0
    beyond = profiles[:, :, _ALONG > 2 * WIDTH].sum(axis=2)
    fullest = beyond >= 0.7 * beyond.max(axis=1, keepdims=True)
    z = np.full(beyond.shape, np.inf)
    evidence, _, expected = _likelihood_ratio(profiles[fullest], exposures[fullest], _RAY_TERMS)
    scatter = 4 * np.square(np.sqrt(profiles[fullest] + 0.375) - np.sqrt(expected + 0.375)).mean(axis=1)
    z[fullest] = evidence / np.sqrt(np.maximum(scatter, 1))
    return np.asarray(z.min(axis=1))


def _likelihood_ratio(observed: Floats, exposure: Floats, terms: Floats) -> tuple[Floats, Floats, Floats]:
    """Its signed root for the last of `terms` being beyond the leeway, and then as `_fit` with them all."""
    _, without = _fit(observed, exposure * LEEWAY ** terms[:, -1], terms[:, :-1])
    coefficients, expected = _fit(observed, exposure, terms)
    gain = (observed * np.log((expected + 1e-12) / (without + 1e-12)) - expected + without).sum(axis=1)
    z = np.sqrt(2 * np.maximum(gain, 0)) * np.sign(coefficients[:, -1] - np.log(LEEWAY))
    return z, coefficients, expected


def _fit(observed: Floats, exposure: Floats, terms: Floats) -> tuple[Floats, Floats]:
    """Poisson regression of each row on `terms`, by Newton's method: the coefficients and expected counts."""
    k = terms.shape[1]
    products = (terms[:, :, None] * terms[:, None, :]).reshape(len(terms), -1)
    restraint = np.diag([1e-6] + [0.01] * (k - 1))  # keeps the answer finite where the ground is empty
    coefficients = np.zeros((len(observed), k))
    expected = (observed + observed.mean(axis=1, keepdims=True) / 4 + 1e-6) * (exposure > 0)
    linear = np.log(np.maximum(expected, 1e-12) / np.maximum(exposure, 1e-12))
    for _ in range(NEWTON_STEPS):
        information = (expected @ products).reshape(-1, k, k) + restraint
        target = (expected * linear + observed - expected) @ terms
        coefficients = np.linalg.solve(information, target[:, :, None])[:, :, 0]
        linear = np.clip(coefficients @ terms.T, -40, 25)
        expected = exposure * np.exp(linear)
    return coefficients, expected
