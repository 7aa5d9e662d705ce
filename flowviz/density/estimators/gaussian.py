"""The fixed Gaussian kernel."""

from flowviz.density.binning import Binned
from flowviz.density.estimators.base import Estimator, Widths
from flowviz.density.smoothing import smooth_gaussian


def _normal_reference(binned: Binned) -> Widths:
    factor = 0.3 * binned.n_inside ** (-1 / (binned.grid.ndim + 4))
    return tuple(max(1.0, factor * float(row.std())) for row in binned.stand_ins)


GAUSSIAN = Estimator(
    "Gaussian kernel",
    "kernel σ",
    _normal_reference,
    lambda binned, widths: smooth_gaussian(binned.counts, widths),
)
