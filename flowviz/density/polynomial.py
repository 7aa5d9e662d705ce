"""Polynomial histograms of first order (Fophe) and second order (Sophe), in any dimension.

In each bin the estimate is the one polynomial that has the bin's share of the data, its mean and, for Sophe,
its second moments. It can be negative and it jumps at bin edges.

Reference: J. Jing, I. Koch and K. Naito, Polynomial Histograms for Multivariate Density and Mode Estimation.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from flowviz.density.binning.sparse import Occupancy, occupy
from flowviz.errors import FlowvizError

Floats = NDArray[np.float64]

_FARTHEST_CELL = 2.0**52  # beyond it, a float cannot tell neighbouring bins apart
_NUMBERS_PER_CHUNK = 2**22


@dataclass(frozen=True)
class Coefficients:
    """`constant + linear · u + uᵀ quadratic u` for an array of bins of any shape (...).

    `u` is in bin units: (x − bin centre) / bin width, from −1/2 to 1/2 on each axis.
    """

    constant: Floats  # (...)
    linear: Floats  # (..., d)
    quadratic: Floats | None  # (..., d, d), symmetric; None for Fophe

    def __getitem__(
        self, bins: int | slice | NDArray[np.intp] | tuple[NDArray[np.intp], ...]
    ) -> "Coefficients":
        quadratic = None if self.quadratic is None else self.quadratic[bins]
        return Coefficients(self.constant[bins], self.linear[bins], quadratic)

    def at(self, offsets: Floats) -> Floats:
        """The polynomials' values at offsets (..., d) in bin units, broadcast against the bins."""
        values: Floats = self.constant + np.einsum("...i,...i->...", self.linear, offsets)
        if self.quadratic is None:
            return values
        curvature: Floats = np.einsum("...i,...ij,...j->...", offsets, self.quadratic, offsets)
        return values + curvature


def coefficients_from_moments(mass: Floats, first: Floats, second: Floats | None = None) -> Coefficients:
    """The polynomials whose integrals of 1, u and uuᵀ over the unit bin are the given moments.

    The moments are sums over a bin's points, in bin units and about the bin's centre: `mass` (...) is Σw,
    `first` (..., d) is Σwu and `second` (..., d, d) is Σwuuᵀ. Without `second` the result is Fophe, with it
    Sophe. The formula is linear, so an empty bin gives zero. Divide by the total mass and by a bin's volume
    to get a density.

    >>> coefficients_from_moments(np.array([2.0]), np.array([[0.25]])).at(np.array([[0.5]]))
    array([3.5])
    """
    if second is None:
        return Coefficients(mass, 12.0 * first, None)
    dimensions = first.shape[-1]
    constant = (4 + 5 * dimensions) / 4 * mass - 15 * np.trace(second, axis1=-2, axis2=-1)
    quadratic = 72 * second + (108 * second - 15 * mass[..., None, None]) * np.eye(dimensions)
    return Coefficients(constant, 12.0 * first, quadratic)


def bin_moments(
    offsets: Floats, starts: NDArray[np.intp], weights: Floats, order: int
) -> tuple[Floats, Floats, Floats | None]:
    """Moments for `coefficients_from_moments`, of offsets (n, d) that lie bin after bin from `starts`."""
    weighted = offsets * weights[:, None]
    mass, first = np.add.reduceat(weights, starts), np.add.reduceat(weighted, starts)
    if order == 1:
        return mass, first, None
    rows = [np.add.reduceat(weighted * column[:, None], starts) for column in offsets.T]
    return mass, first, np.stack(rows, axis=1)


@dataclass(frozen=True)
class PolynomialHistogram:
    """A fitted Fophe or Sophe; call it on points for the density there.

    Only occupied bins exist. Their coefficients are worked out when asked for, since in many dimensions
    nearly every point has a bin of its own, and d² numbers for each would dwarf the data.
    """

    order: int
    origin: Floats
    width: Floats
    cells: NDArray[np.int64]
    """(bins, d): bin k covers `origin + cells[k] * width` up to, and without, one width more."""
    occupancy: Occupancy
    offsets: Floats
    """(n, d): each point's place in its bin, in bin units."""
    weights: Floats
    """Each point's share of the total weight."""

    @property
    def centres(self) -> Floats:
        return self.origin + (self.cells + 0.5) * self.width

    def coefficients(self, bins: ArrayLike | None = None) -> Coefficients:
        """The density's polynomials in the given rows of `cells` (all by default), over bin units."""
        rows = np.arange(len(self.cells)) if bins is None else np.asarray(bins, np.intp).reshape(-1)
        members, starts = self.occupancy.members(rows)
        weights = self.weights[members] / np.prod(self.width)
        return coefficients_from_moments(*bin_moments(self.offsets[members], starts, weights, self.order))

    def __call__(self, points: ArrayLike) -> Floats:
        """The density at points (m, d), or (m,) in one dimension; zero in empty bins."""
        table = _finite_table(points)
        if table.shape[1] != len(self.width):
            raise FlowvizError(
                f"The points have {table.shape[1]} columns; give {len(self.width)}, as fitted."
            )
        cells, offsets = _locate(table, self.origin, self.width)
        bins = self._rows_of(cells)
        found = np.flatnonzero(bins >= 0)
        found = found[np.argsort(bins[found])]
        values = np.zeros(len(table))
        step = max(1, _NUMBERS_PER_CHUNK // table.shape[1] ** self.order)
        for start in range(0, len(found), step):
            chunk = found[start : start + step]
            needed, position = np.unique(bins[chunk], return_inverse=True)
            values[chunk] = self.coefficients(needed)[position].at(offsets[chunk])
        return values

    def _rows_of(self, cells: NDArray[np.int64]) -> NDArray[np.intp]:
        joint = occupy(np.concatenate([self.cells, cells]).T)
        rows = np.full(len(joint.counts), -1, np.intp)
        rows[joint.bin_of[: len(self.cells)]] = np.arange(len(self.cells))
        return rows[joint.bin_of[len(self.cells) :]]


def polynomial_histogram(
    points: ArrayLike,
    width: ArrayLike,
    *,
    order: int = 2,
    origin: ArrayLike = 0.0,
    weights: ArrayLike | None = None,
) -> PolynomialHistogram:
    """Fit Fophe (`order=1`) or Sophe (`order=2`) to points (n, d) or (n,). O(n d + n log n).

    Args:
        points: A row for each event, with finite values.
        width: A bin's width: one number, or one for each axis.
        order: The polynomial's degree. The squared error falls as n^(-4/(d+4)) for 1, n^(-6/(d+6)) for 2.
        origin: Any bin's lower corner: one number, or one for each axis.
        weights: One for each point, none negative. By default they are equal.

    >>> polynomial_histogram([0.25, 0.75, 1.75, 1.75], width=1, order=1)([0.5, 1.75, 9.0])
    array([0.5  , 0.875, 0.   ])
    """
    if order not in (1, 2):
        raise FlowvizError(f"A polynomial histogram has order 1 (Fophe) or 2 (Sophe), not {order!r}.")
    table = _finite_table(points)
    if not table.size:
        raise FlowvizError(f"The points have shape {table.shape}; give at least one point.")
    widths, corner = _per_axis("width", width, table.shape[1]), _per_axis("origin", origin, table.shape[1])
    if (widths <= 0).any():
        raise FlowvizError(f"The bin width is {width!r}; give widths above zero.")
    cells, offsets = _locate(table, corner, widths)
    if np.abs(cells).max() >= _FARTHEST_CELL:
        raise FlowvizError(
            f"The bin width {width!r} is too small for points so far from the origin; widen it."
        )
    occupancy = occupy(cells.T)
    shares = _shares(weights, len(table))
    return PolynomialHistogram(order, corner, widths, cells[occupancy.examples], occupancy, offsets, shares)


def _locate(table: Floats, origin: Floats, width: Floats) -> tuple[NDArray[np.int64], Floats]:
    with np.errstate(over="ignore"):
        scaled = np.clip((table - origin) / width, -_FARTHEST_CELL, _FARTHEST_CELL)
    cells = np.floor(scaled)
    return cells.astype(np.int64), scaled - cells - 0.5


def _finite_table(points: ArrayLike) -> Floats:
    table = np.asarray(points, np.float64)
    if table.ndim not in (1, 2):
        raise FlowvizError(f"The points have shape {table.shape}; give an array of shape (n, d) or (n,).")
    if bad := np.count_nonzero(~np.isfinite(table)):
        raise FlowvizError(f"{bad} of the values are NaN or infinite; leave those points out.")
    return table[:, None] if table.ndim == 1 else table


def _per_axis(name: str, value: ArrayLike, dimensions: int) -> Floats:
    values = np.asarray(value, np.float64)
    if values.shape not in ((), (dimensions,)) or not np.isfinite(values).all():
        raise FlowvizError(f"The {name} is {value!r}; give one finite number, or {dimensions}, one per axis.")
    return np.full(dimensions, values)


def _shares(weights: ArrayLike | None, count: int) -> Floats:
    values = np.ones(count) if weights is None else np.asarray(weights, np.float64)
    if values.shape != (count,):
        raise FlowvizError(f"The weights have shape {values.shape}; give one for each of the {count} points.")
    if not (np.isfinite(values).all() and values.min() >= 0 and values.max() > 0):
        raise FlowvizError(
            f"The weights run from {values.min()} to {values.max()}; "
            "give finite weights, none negative and not all zero."
        )
    return values / float(values.sum())
