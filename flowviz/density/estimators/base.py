"""What an estimator is."""

from collections.abc import Callable
from dataclasses import dataclass

from flowviz.density.binning.binned import Binned
from flowviz.density.estimators.bandwidths import Survey
from flowviz.density.smoothing.spectrum import Cells, Widths


@dataclass(frozen=True)
class Estimator:
    title: str
    width_name: str  # what its bandwidth is, in a word or two
    automatic_widths: Callable[[Binned, Survey], Widths]
    smooth: Callable[..., Cells]  # (binned, widths): expected unpiled events per cell, maybe negative
    span: float = 1.0  # its width, over that of a Gaussian kernel that smooths about as much
    adaptive: bool = False  # `smooth` also takes `sensitivity` and `pilot`
