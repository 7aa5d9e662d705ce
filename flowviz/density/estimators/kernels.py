"""Fixed kernels: Rosenblatt's moving window, and Parzen's Gaussian, Epanechnikov and biweight.

In two dimensions each is a product of one kernel per axis. Every width is a standard deviation.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flowviz.density.bandwidths import GAUSSIAN_SQUARE_INTEGRAL, Survey, kernel_law
from flowviz.density.binning import Binned
from flowviz.density.estimators.base import Estimator
from flowviz.density.smoothing import GAUSSIAN_REACH, bell, kernel_matrix
from flowviz.density.spectrum import Cells, Widths, along_axes


@dataclass(frozen=True)
class Kernel:
    shape: Callable[[NDArray[np.float64]], NDArray[np.float64]]  # from -1 to 1, at any height
    reach: float  # its half-width, in standard deviations
    square_integral: float  # at unit variance

    def automatic_widths(self, binned: Binned, survey: Survey) -> Widths:
        # Kernels' error laws differ by a constant, so their best widths do too.
        ndim = binned.grid.ndim
        ratio = kernel_law(self.square_integral / GAUSSIAN_SQUARE_INTEGRAL, ndim).variance ** (1 / (ndim + 4))
        return tuple(ratio * width for width in survey.gaussian)

    def smooth(self, binned: Binned, widths: Widths) -> Cells:
        size, fine = binned.grid.size, binned.fine_counts
        matrices = [kernel_matrix(self.shape, self.reach * width, size, len(fine)) for width in widths]
        return along_axes(matrices, fine)

    def estimator(self, title: str) -> Estimator:
        return Estimator(title, "kernel σ", self.automatic_widths, self.smooth)


ROSENBLATT = Kernel(np.ones_like, math.sqrt(3), 1 / math.sqrt(12)).estimator("Rosenblatt window")
GAUSSIAN = Kernel(bell, GAUSSIAN_REACH, GAUSSIAN_SQUARE_INTEGRAL).estimator("Gaussian kernel")
EPANECHNIKOV = Kernel(lambda u: 1 - u**2, math.sqrt(5), 3 / 5**1.5).estimator("Epanechnikov kernel")
BIWEIGHT = Kernel(lambda u: (1 - u**2) ** 2, math.sqrt(7), 5 / 7**1.5).estimator("Biweight kernel")
