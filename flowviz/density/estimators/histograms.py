"""Equal-width bins that each hold a constant (the histogram), a plane (Fophe) or a quadratic (Sophe).

Bins start at the lower bounds. A grid cell shows the estimate's mean over that cell.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flowviz.density.binning.binned import Binned
from flowviz.density.estimators.bandwidths import Survey, polynomial_law
from flowviz.density.estimators.base import Estimator
from flowviz.density.polynomial import coefficients_from_moments
from flowviz.density.smoothing.spectrum import Cells, Widths, along_axes


def bin_edges(size: int, width: float) -> NDArray[np.float64]:
    """In cells. The last bin takes up the remainder, so it is from half to one and a half widths wide."""
    return np.append(np.arange(max(1, round(size / width))) * width, size)


def _power_integrals(edges: NDArray[np.float64], parts: int, order: int) -> list[Cells]:
    """For each power up to `order`, the `(bins, parts)` integrals of uᵖ over equal parts of the axis."""
    cuts = np.linspace(0, edges[-1], parts + 1)
    u = np.clip((cuts - edges[:-1, None]) / np.diff(edges)[:, None] - 0.5, -0.5, 0.5)
    powers = [u, u * u / 2, u * u * u / 3] if order else [u]
    return [np.diff(power).astype(np.float32) for power in powers[: order + 1]]


@dataclass(frozen=True)
class PolynomialBins:
    order: int
    span: float

    def automatic_widths(self, binned: Binned, survey: Survey) -> Widths:
        return survey.widths(polynomial_law(self.order, binned.grid.ndim), self.span)

    def smooth(self, binned: Binned, widths: Widths) -> Cells:
        size, ndim, fine = binned.grid.size, binned.grid.ndim, binned.fine_spread_counts
        gather, scatter = [], []
        for width in widths:
            edges = bin_edges(size, max(width, 1 + self.order / 2))  # the grid could show no narrower shape
            parts_per_bin = (np.diff(edges) * len(fine) / size).astype(np.float32)[:, None]
            gather.append(
                np.vstack([m * parts_per_bin for m in _power_integrals(edges, len(fine), self.order)])
            )
            scatter.append(np.vstack(_power_integrals(edges, size, self.order)).T)
        moments = along_axes(gather, fine)
        if self.order == 0:
            return along_axes(scatter, moments)
        return along_axes(scatter, self._coefficients(moments, ndim))

    def _coefficients(self, moments: Cells, ndim: int) -> Cells:
        """From moments to coefficients, both in one block of bins for each power of u along each axis."""
        bins = np.array(moments.shape) // (self.order + 1)

        def block(*axes: int) -> tuple[slice, ...]:
            powers = np.bincount(np.array(axes, np.intp), minlength=ndim)
            return tuple(slice(p * count, (p + 1) * count) for p, count in zip(powers, bins, strict=True))

        pairs = [(i, j) for i in range(ndim) for j in range(ndim)]
        first = np.stack([moments[block(i)] for i in range(ndim)], axis=-1, dtype=np.float64)
        second = None
        if self.order == 2:
            second = np.stack([moments[block(*pair)] for pair in pairs], axis=-1, dtype=np.float64)
            second = second.reshape(*bins, ndim, ndim)
        fitted = coefficients_from_moments(moments[block()].astype(np.float64), first, second)
        coefficients = np.zeros_like(moments)
        coefficients[block()] = fitted.constant
        for i in range(ndim):
            coefficients[block(i)] = fitted.linear[..., i]
        if fitted.quadratic is not None:
            for i, j in pairs:
                coefficients[block(i, j)] += fitted.quadratic[..., i, j]
        return coefficients

    def estimator(self, title: str) -> Estimator:
        return Estimator(title, "bin width", self.automatic_widths, self.smooth, self.span)


HISTOGRAM = PolynomialBins(0, span=2.0).estimator("Histogram")
FOPHE = PolynomialBins(1, span=4.0).estimator("Fophe")
SOPHE = PolynomialBins(2, span=6.5).estimator("Sophe")
