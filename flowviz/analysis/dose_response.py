"""The four-parameter logistic curve through tubes' responses, and whether the data can support it.

response = start + (end − start) / (1 + (EC50 / dose) ^ slope)

Once the EC50 and the slope are fixed, the two plateaus follow by linear regression. So only those two are
searched for, first on a grid, which leaves no starting guess to go wrong.
"""

from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

FEWEST_DOSES = 5  # a curve with four parameters can pass through any four
PLATEAU = 0.15  # the end doses must bring the curve this near each plateau, as a share of its rise
SLOPES = np.linspace(np.log(0.1), np.log(20), 40)  # as logarithms
# Doses' means that stray from the curve by these shares of its rise follow some other shape. The smaller
# needs replicates, to show that the straying is not chance.
MISFIT, CONFIRMED_MISFIT = 0.15, 0.07


@dataclass(frozen=True)
class DoseResponse:
    start: float  # the plateau at low doses
    end: float
    ec50: float
    slope: float  # Hill's; it is positive whichever way the curve runs
    interval: tuple[float, float]  # of the EC50: 95 %, by profile likelihood
    r_squared: float
    strays: bool  # whether the means lie further from it than replicates explain (lack of fit, p < 0.01)

    def at(self, doses: ArrayLike) -> Floats:
        """The fitted response at `doses`."""
        return self.start + (self.end - self.start) * _rise(_logs(doses), np.log(self.ec50), self.slope)


@dataclass(frozen=True)
class NoFit:
    reason: str  # a few words, to follow "No EC50:"


def fit_dose_response(doses: ArrayLike, responses: ArrayLike) -> DoseResponse | NoFit:
    """Fit by least squares, with every tube weighted equally.

    Args:
        doses: One for each tube. Zero is allowed, and lies on the first plateau.
        responses: One finite number for each tube.
    """
    values = np.asarray(responses, np.float64)
    levels, level_of, sizes = np.unique(
        np.asarray(doses, np.float64), return_inverse=True, return_counts=True
    )
    if len(levels) < FEWEST_DOSES:
        return NoFit(f"a fit needs {FEWEST_DOSES} doses, not {len(levels)}")
    if np.ptp(values) == 0:
        return NoFit("no response to the dose")
    scaled = (values - values.mean()) / values.std()  # so that no tolerance depends on the units
    means = np.bincount(level_of, scaled) / sizes
    data = _Means(_logs(levels), means, sizes, within=float(((scaled - means[level_of]) ** 2).sum()))
    tested = data.logs[np.isfinite(data.logs)]
    middle, slope = data.best(tested[0], tested[-1])
    start, rise, squares = map(float, data.regress(middle, slope))
    total, freedom = len(values), len(values) - 4  # scaled values have a sum of squares of one each
    squares = max(squares, 1e-12 * total)
    reached = _rise(data.logs[[0, -1]], middle, np.exp(slope))
    if scipy.special.fdtrc(3, freedom, (total - squares) / 3 / (squares / freedom)) > 0.05:
        return NoFit("no clear rise or fall with the dose")
    distance, strays = data.misfit(squares)
    if strays is not False and distance > (CONFIRMED_MISFIT if strays else MISFIT) * abs(rise) * np.ptp(
        reached
    ):
        return NoFit("the response is not S-shaped")
    if not tested[0] < middle < tested[-1]:
        return NoFit(f"it lies {'below' if middle <= tested[0] else 'above'} the doses tested")
    if reached[0] > PLATEAU or reached[1] < 1 - PLATEAU:
        return NoFit(f"no plateau at {'low' if reached[0] > 1 - reached[1] else 'high'} doses")
    limit = squares * (1 + scipy.special.fdtri(1, freedom, 0.95) / freedom)
    low, high = (data.crossing(limit, middle, end) for end in (tested[0], tested[-1]))
    if low is None or high is None:
        return NoFit("its interval runs past the doses tested")
    first, last = (values.mean() + values.std() * np.array([start, start + rise])).tolist()
    ec50, hill, low, high = np.exp([middle, slope, low, high]).tolist()
    return DoseResponse(first, last, ec50, hill, (low, high), 1 - squares / total, bool(strays))


def _logs(doses: ArrayLike) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log(np.asarray(doses, np.float64))


def _rise(logs: Floats, middle: ArrayLike, slope: ArrayLike) -> Floats:
    return np.asarray(scipy.special.expit(np.multiply(slope, logs - np.asarray(middle))))


@dataclass(frozen=True)
class _Means:
    """All that least squares needs of the tubes. A `middle` is a log EC50, and a `slope` a log slope."""

    logs: Floats
    means: Floats  # about the mean of all tubes
    sizes: NDArray[np.intp]
    within: float  # the sum of squares about each dose's own mean

    def regress(self, middle: ArrayLike, slope: ArrayLike) -> tuple[Floats, Floats, Floats]:
        """The first plateau, the rise to the second, and the sum of squares, for any grid of the two."""
        shape = _rise(self.logs, np.expand_dims(middle, -1), np.expand_dims(np.exp(slope), -1))
        centre = np.average(shape, axis=-1, weights=self.sizes)
        centred = shape - centre[..., None]
        rise = (centred * self.means) @ self.sizes / np.maximum(centred**2 @ self.sizes, 1e-200)
        return -rise * centre, rise, self.within + (self.means - rise[..., None] * centred) ** 2 @ self.sizes

    def best(self, lowest: float, highest: float) -> tuple[float, float]:
        middles = np.linspace(1.5 * lowest - 0.5 * highest, 1.5 * highest - 0.5 * lowest, 161)
        squares = self.regress(middles[:, None], SLOPES)[2]
        i, j = np.unravel_index(squares.argmin(), squares.shape)
        middle, slope = scipy.optimize.minimize(
            lambda point: float(self.regress(point[0], point[1])[2]),
            (middles[i], SLOPES[j]),
            method="Nelder-Mead",
            bounds=(middles[[0, -1]], SLOPES[[0, -1]]),
            options={"xatol": 1e-7, "fatol": 1e-12},
        ).x
        return float(middle), float(slope)

    def least_squares(self, middle: float) -> float:
        """The smallest sum of squares that any slope gives with this middle."""
        coarse = self.regress(middle, SLOPES)[2]
        near = SLOPES[np.clip(coarse.argmin() + np.array([-1, 1]), 0, len(SLOPES) - 1)]
        fine = scipy.optimize.minimize_scalar(
            lambda slope: float(self.regress(middle, slope)[2]), bounds=tuple(near)
        )
        return min(float(fine.fun), float(coarse.min()))

    def crossing(self, limit: float, middle: float, end: float) -> float | None:
        """Where, on the way from `middle` to `end`, the fit becomes worse than `limit`."""
        if self.least_squares(end) <= limit:
            return None
        if self.least_squares(middle) >= limit:  # the points lie on the curve, to rounding
            return middle
        return float(
            scipy.optimize.brentq(lambda each: self.least_squares(each) - limit, middle, end, xtol=1e-6)
        )

    def misfit(self, squares: float) -> tuple[float, bool | None]:
        """How far the means lie from a curve, and whether that is more than replicates, if any, explain."""
        n_doses, n_tubes, beyond = len(self.sizes), int(self.sizes.sum()), max(squares - self.within, 0)
        distance = float(np.sqrt(beyond / n_tubes))
        if n_tubes == n_doses or self.within < 1e-9:
            return distance, None
        ratio = beyond / (n_doses - 4) / (self.within / (n_tubes - n_doses))
        return distance, bool(scipy.special.fdtrc(n_doses - 4, n_tubes - n_doses, ratio) < 0.01)
