"""A surface that goes below zero as well as above it, such as one density less another."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flowviz.figures.description import SurfaceFigure


@dataclass(frozen=True, eq=False)
class SignedSurface(SurfaceFigure):
    tints: NDArray[np.float64]  # from 0 to 1 along `palette.SIGNED`, in place of colour by height
    outlines: NDArray[np.float64]  # in place of rings: (m, 3) fractions of the axes, with NaN between lines
