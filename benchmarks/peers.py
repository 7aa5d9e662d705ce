"""Other libraries' automatic estimates."""

import numpy as np
from scipy.interpolate import RegularGridInterpolator

from benchmarks.mixtures import UNIT_SQUARE, Floats

SIZE = 256
CENTRES = (np.arange(SIZE) + 0.5) / SIZE


def at_unit_centres(axes: tuple[Floats, ...], values: Floats) -> Floats:
    """Values indexed [x, y] on any grid, carried to the unit square's cell centres; zero beyond the grid."""
    surface = RegularGridInterpolator(axes, values, bounds_error=False, fill_value=0.0)
    return surface((CENTRES[:, None], CENTRES[None, :]))


def kde_diffusion(points: Floats) -> Floats:
    from kde_diffusion import kde2d

    return kde2d(*points.T, n=SIZE, limits=UNIT_SQUARE)[0]


def fast_kde(points: Floats) -> Floats:
    from fastkde import fastKDE

    values, axes = fastKDE.pdf(*points.T, num_points=SIZE + 1, use_xarray=False)
    return at_unit_centres(tuple(axes), values.T)


def fft_kde(points: Floats, bandwidth: float) -> Floats:
    """KDEpy has no automatic width in two dimensions, and picks its own grid."""
    from KDEpy import FFTKDE

    return FFTKDE(bw=bandwidth).fit(points).evaluate(SIZE)[1]
