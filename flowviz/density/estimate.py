"""From points, or from counts made earlier, to a density."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from flowviz.density.binning import Binned, as_columns, bin_events
from flowviz.density.estimators import ESTIMATORS
from flowviz.density.grid import Interval
from flowviz.density.relief import Relief
from flowviz.density.smoothing import smooth_gaussian


@dataclass(frozen=True, eq=False)
class Density:
    """A density on a grid."""

    values: NDArray[np.float64]  # indexed [x, y]; integrates to 1
    peak: float  # the greatest height that is not owed to a pile
    bandwidth: tuple[float, ...]  # per axis, in the points' units
    binned: Binned
    clipped_mass: float = 0.0  # negative mass that was cut off, as a share of the events

    @property
    def axes(self) -> tuple[NDArray[np.float64], ...]:
        """Cell centres, one array per axis."""
        return self.binned.grid.centres

    @cached_property
    def relief(self) -> Relief:
        return Relief(self.values, self.peak, self.binned)


def estimate(
    points: ArrayLike,
    estimator: str = "adaptive",
    bandwidth: float | Sequence[float] | None = None,
    bounds: Sequence[Interval] | None = None,
    grid: int = 256,
) -> Density:
    return estimate_binned(bin_events(as_columns(points), bounds, grid), estimator, bandwidth)


def automatic_bandwidth(binned: Binned, estimator: str) -> tuple[float, ...]:
    widths = ESTIMATORS[estimator].automatic_widths(binned)
    return tuple(np.multiply(widths, binned.grid.cell_widths).tolist())


def estimate_binned(
    binned: Binned, estimator: str = "adaptive", bandwidth: float | Sequence[float] | None = None
) -> Density:
    if bandwidth is None:
        bandwidth = automatic_bandwidth(binned, estimator)
    per_axis = tuple(np.broadcast_to(bandwidth, binned.grid.ndim).tolist())
    widths = tuple(np.divide(per_axis, binned.grid.cell_widths).tolist())
    cells = ESTIMATORS[estimator].smooth(binned, widths).astype(np.float64)
    peak = float(cells.max())
    if binned.piles:
        cells += smooth_gaussian(binned.piled_counts, widths)
    total = float(cells.sum()) * binned.grid.cell_volume
    return Density(cells / total, peak / total, per_axis, binned)
