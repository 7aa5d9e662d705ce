"""Fixed kernels: Rosenblatt's moving window, and Parzen's Gaussian, Epanechnikov and biweight.

In two dimensions each is a product of one kernel per axis. Every width is a standard deviation.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flowviz.density.binning.binned import Binned
from flowviz.density.estimators.bandwidths import GAUSSIAN_SQUARE_INTEGRAL, Survey
from flowviz.density.estimators.base import Estimator
from flowviz.density.smoothing.separable import GAUSSIAN_REACH, bell, kernel_matrix
from flowviz.density.smoothing.spectrum import Cells, Widths, along_axes

LEAST_STEPS = 0.6  # of the digitisation step: a Gaussian this wide leaves a ripple of under 0.2 %


@dataclass(frozen=True)
class Kernel:
    shape: Callable[[NDArray[np.float64]], NDArray[np.float64]]  # from -1 to 1, at any height
    reach: float  # its half-width, in standard deviations
    square_integral: float  # at unit variance
    as_recorded: bool = False  # digitised values are not spread first, so this is the plain sum over events

    def automatic_widths(self, binned: Binned, survey: Survey) -> Widths:
        # Kernels' error laws differ by a constant, so their best widths do too.
        ndim = binned.grid.ndim
        ratio = (self.square_integral / GAUSSIAN_SQUARE_INTEGRAL) ** (ndim / (ndim + 4))
        steps = [0.0 if each is None else each.typical_step * binned.grid.size for each in binned.lattices]
        return tuple(
            max(ratio * width, LEAST_STEPS * step) for width, step in zip(survey.gaussian, steps, strict=True)
        )

    def smooth(self, binned: Binned, widths: Widths) -> Cells:
        size = binned.grid.size
        fine = binned.fine_counts if self.as_recorded else binned.fine_spread_counts
        matrices = [kernel_matrix(self.shape, self.reach * width, size, len(fine)) for width in widths]
        return along_axes(matrices, fine)

    def estimator(self, title: str) -> Estimator:
        return Estimator(title, "kernel σ", self.automatic_widths, self.smooth)


ROSENBLATT = Kernel(np.ones_like, math.sqrt(3), 1 / math.sqrt(12)).estimator("Rosenblatt window")
GAUSSIAN = Kernel(bell, GAUSSIAN_REACH, GAUSSIAN_SQUARE_INTEGRAL, as_recorded=True).estimator(
    "Gaussian kernel"
)
EPANECHNIKOV = Kernel(lambda u: 1 - u**2, math.sqrt(5), 3 / 5**1.5).estimator("Epanechnikov kernel")
BIWEIGHT = Kernel(lambda u: (1 - u**2) ** 2, math.sqrt(7), 5 / 7**1.5).estimator("Biweight kernel")
