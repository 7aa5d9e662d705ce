"""How far a contour line would move if the tube were run again."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from flowviz.density.binning.binned import Binned, bin_events
from flowviz.density.contours.tracing import rings_around
from flowviz.density.estimate import Density
from flowviz.density.smoothing.separable import blur

RESAMPLES = 24
MOST_RESAMPLED = 200_000  # events; the error of more is scaled down from that of so many
ERRORS = 2.07  # Student's 97.5 % point, for an error that is estimated from that many resamples

Heights = NDArray[np.float64]


def root_errors(binned: Binned, estimator: Callable[[Binned], Density]) -> Heights:
    """The bootstrap standard error of the square root of the density, in each cell.

    Args:
        binned: The events.
        estimator: Makes the density from such counts, always with the same bandwidth.
    """
    rng, grid, n = np.random.default_rng(0), binned.grid, binned.n_inside
    drawn = min(n, MOST_RESAMPLED)
    roots = []
    for _ in range(RESAMPLES):
        positions = binned.positions[:, rng.integers(n, size=drawn)].astype(np.float64)
        axes = zip(positions, grid.bounds, grid.cell_widths, strict=True)
        again = bin_events([low + row * cell for row, (low, _), cell in axes], grid.bounds, grid.size)
        roots.append(np.sqrt(estimator(again).values).astype(np.float32))
    # The error of a root changes slowly across the map, so neighbours can steady each other's.
    variances = blur(np.var(roots, axis=0, ddof=1), (2.0, 2.0))
    return np.sqrt(variances.astype(np.float64) * drawn / n)


def band_limits(density: Density, errors: Heights) -> tuple[Heights, Heights]:
    """The 95 % limits of the density in each cell. A level's band is where it lies between them."""
    root = np.sqrt(density.values)
    return np.square(np.maximum(root - ERRORS * errors, 0)), np.square(root + ERRORS * errors)


def band_rings(density: Density, errors: Heights, level: float) -> list[NDArray[np.float64]]:
    """Closed rings, which enclose the band around one `level` by the even-odd rule."""
    grid, root = density.binned.grid, math.sqrt(level)
    return [
        ring for limit in band_limits(density, errors) for ring in rings_around(np.sqrt(limit), root, grid)
    ]
