"""What an estimator is."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flowviz.density.binning import Binned

Widths = tuple[float, ...]  # one per axis, in grid cells


@dataclass(frozen=True)
class Estimator:
    title: str
    width_name: str  # what its bandwidth is, in a word or two
    automatic_widths: Callable[[Binned], Widths]
    smooth: Callable[[Binned, Widths], NDArray[np.float32]]  # expected unpiled events per cell
