"""Automatic widths. A rule measures how rough the density is; an estimator's error law does the rest."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flowviz.density.binning.binned import Binned
from flowviz.density.smoothing.spectrum import Widths

Limits = NDArray[np.float64]
Orders = tuple[int, ...]  # of a derivative, per axis
Roughness = NDArray[np.float64]  # the integral of a derivative's square, indexed by its Orders

NARROWEST = 0.5  # cells: the grid shows nothing finer
POINT_WIDTH = 1 / 64  # of the plot, for an axis on which the events do not differ
FEWEST_EVENTS = 6  # any fewer have no shape to measure, and are drawn as spots
MOST_ROUNDS = 60
SETTLED = 2e-3


@dataclass(frozen=True)
class ErrorLaw:
    """Mean integrated squared error: `Σ bias[r] · roughness(r) · Π h^2r + variance / (n Π h)`."""

    bias: Mapping[Orders, float]
    variance: float

    def best_widths(self, roughness: Roughness, n: float) -> Widths:
        terms = {
            orders: factor * max(float(roughness[orders]), 1e-60) for orders, factor in self.bias.items()
        }
        ndim, degree = len(next(iter(terms))), sum(next(iter(terms)))
        # At the optimum both axes' own terms are equal; the mixed ones barely move the aspect.
        aspect = 1.0 if ndim == 1 else (terms[0, degree] / terms[degree, 0]) ** (1 / (4 * degree))
        shape = (aspect, 1 / aspect)[:ndim]
        bias = sum(term * aspect ** (2 * (orders[0] - orders[-1])) for orders, term in terms.items())
        scale = (ndim * self.variance / (2 * degree * bias * n)) ** (1 / (2 * degree + ndim))
        return tuple(scale * side for side in shape)


def orders_of(degree: int, ndim: int) -> list[Orders]:
    return [(degree,)] if ndim == 1 else [(r, degree - r) for r in range(degree + 1)]


def kernel_law(square_integral: float, ndim: int) -> ErrorLaw:
    """For a product of kernels of unit variance."""
    bias = {orders: math.comb(2, orders[0]) / 4 for orders in orders_of(2, ndim)}
    return ErrorLaw(bias, square_integral**ndim)


def polynomial_law(order: int, ndim: int) -> ErrorLaw:
    """For a polynomial in each bin: the bias is the first Legendre terms that it leaves out."""
    bias = {
        orders: math.prod((math.factorial(r) / math.factorial(2 * r)) ** 2 / (2 * r + 1) for r in orders)
        for orders in orders_of(order + 1, ndim)
    }
    return ErrorLaw(bias, math.comb(order + ndim, ndim))


GAUSSIAN_SQUARE_INTEGRAL = 1 / (2 * math.sqrt(math.pi))


@dataclass(frozen=True)
class Survey:
    """What a width rule found out about the counts."""

    roughness: Roughness
    n: float
    gaussian: Widths  # the best widths for a fixed Gaussian kernel

    def widths(self, law: ErrorLaw, span: float = 1.0) -> Widths:
        """The law's best widths, kept near `span` times the Gaussian's, so that all smooth comparably."""
        best = law.best_widths(self.roughness, self.n)
        return _within(best, np.multiply(self.gaussian, span / 4), np.multiply(self.gaussian, span * 2))


def _within(widths: Widths, low: Limits, high: Limits) -> Widths:
    return tuple(np.minimum(np.maximum(widths, low), high).tolist())


def width_limits(binned: Binned) -> tuple[Limits, Limits]:
    """The narrowest and widest Gaussian kernels worth trying, per axis."""
    size, ndim = binned.grid.size, binned.grid.ndim
    counts, n = binned.spectrum.counts, binned.spectrum.n
    marginals = [counts] if ndim == 1 else [counts.sum(axis=1), counts.sum(axis=0)]
    shares, places = np.divide(marginals, counts.sum(), dtype=np.float64), np.arange(size)
    spreads = np.sqrt(np.sum(shares * np.square(places - (shares @ places)[:, None]), axis=1))
    spreads *= n >= FEWEST_EVENTS
    low = np.where(spreads < NARROWEST / 2, max(POINT_WIDTH * size, NARROWEST), NARROWEST)
    # Terrell's bound: no density with this spread calls for a wider kernel.
    return low, np.maximum(low, 1.15 * spreads * n ** (-1 / (ndim + 4)))


def _settle(binned: Binned, measure: Callable[[Widths], Roughness], *, from_above: bool) -> Survey:
    """Widths that the roughness measured with them calls for again."""
    law, n = kernel_law(GAUSSIAN_SQUARE_INTEGRAL, binned.grid.ndim), binned.spectrum.n
    low, high = width_limits(binned)
    widths = _within(tuple(high if from_above else high / 8), low, high)
    for _ in range(MOST_ROUNDS):
        previous, widths = widths, _within(law.best_widths(measure(widths), n), low, high)
        if all(abs(new / old - 1) < SETTLED for new, old in zip(widths, previous, strict=True)):
            break
    return Survey(measure(widths), n, widths)


def plug_in(binned: Binned) -> Survey:
    """Solve the equation, as Sheather and Jones do: roughness comes from a somewhat wider pilot.

    The pilot is as much wider as makes its noise cancel its blur on a normal density.
    """
    spectrum, ndim = binned.spectrum, binned.grid.ndim
    wider = max(1.15, 0.87 * spectrum.n ** (1 / (ndim + 4) - 1 / (ndim + 6)))

    def measure(widths: Widths) -> Roughness:
        return spectrum.roughness(tuple(wider * width for width in widths))

    return _settle(binned, measure, from_above=False)


def iterate(binned: Binned) -> Survey:
    """Moore and Kautz: estimate, measure the derivative on the estimate, put it in the formula, repeat.

    The estimate's own noise is taken out of the measure, or in two dimensions the widths shrink for ever.
    """

    def measure(widths: Widths) -> Roughness:
        return binned.spectrum.roughness(widths, without_noise=True)

    return _settle(binned, measure, from_above=True)


@dataclass(frozen=True)
class WidthRule:
    title: str
    survey: Callable[[Binned], Survey]


RULES = {"plug-in": WidthRule("Plug-in", plug_in), "iterative": WidthRule("Iterative (chapter)", iterate)}
