"""The adaptive kernel: wide where a pilot estimate is low, narrow where it is high."""

import numpy as np

from flowviz.density.bandwidths import Survey
from flowviz.density.binning import Binned
from flowviz.density.estimators.base import Estimator
from flowviz.density.smoothing import smooth_gaussian
from flowviz.density.spectrum import Cells, Widths


def _automatic_widths(binned: Binned, survey: Survey) -> Widths:
    return tuple(1.5 * width for width in survey.gaussian)


def _smooth(binned: Binned, widths: Widths, sensitivity: float, pilot: float) -> Cells:
    counts = binned.counts
    heights = np.log2(smooth_gaussian(counts, [pilot * width for width in widths]) + 1e-12)
    octaves = np.clip(-sensitivity * (heights - np.vdot(heights, counts) / counts.sum()), -1, 3)
    total = np.zeros_like(counts)
    for octave in range(-1, 4):
        share = np.maximum(1 - np.abs(octaves - octave), 0)
        total += smooth_gaussian(counts * share, [width * 2.0**octave for width in widths])
    return total


ADAPTIVE = Estimator("Adaptive kernel", "typical σ", _automatic_widths, _smooth, adaptive=True)
