"""Describes a cut through the mountain with a rule's levels on it, and the cells of one band."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flowviz.analysis.maps import Smoothed
from flowviz.analysis.projection import DOTS_PER_CELL, GRID
from flowviz.density.contours.lines import Contour
from flowviz.figures import palette
from flowviz.figures.description import Dots, DrawnAxis, drawn

POINTS = 2048  # along the cut, so that the narrowest slice still has a width


@dataclass(frozen=True, eq=False)
class SectionFigure:
    axis: DrawnAxis
    at: float  # where the cut lies on the map's other axis
    positions: NDArray[np.float64]
    heights: NDArray[np.float64]  # these and the levels are fractions of the peak
    levels: NDArray[np.float64]

    @property
    def bands(self) -> NDArray[np.intp]:
        """Which band each position is in; 0 is outside every line."""
        return np.searchsorted(self.levels, self.heights)


def describe_section(smoothed: Smoothed, contours: Sequence[Contour]) -> SectionFigure:
    """The cut along X that passes through the highest point."""
    density, axis = smoothed.density, drawn(smoothed.projection.axes[0])
    row = int(density.values.max(axis=0).argmax())
    positions = np.linspace(*axis.bounds, POINTS)
    return SectionFigure(
        axis=axis,
        at=float(density.axes[1][row]),
        positions=positions,
        heights=np.interp(positions, density.axes[0], density.values[:, row]) / density.peak,
        levels=np.array([contour.level for contour in contours]) / density.peak,
    )


def band_of_each_event(smoothed: Smoothed, contours: Sequence[Contour]) -> NDArray[np.intp]:
    heights = smoothed.density.relief.heights_at(smoothed.projection.binned.positions)
    return np.searchsorted([contour.level for contour in contours], heights)


def coloured_dots(smoothed: Smoothed, groups: NDArray[np.integer], colours: Sequence[str]) -> Dots:
    """Each event in view, in the colour of its group. A dot with several takes any one’s colour."""
    x, y = (smoothed.projection.binned.positions * DOTS_PER_CELL).astype(np.intp)
    shades = np.zeros((GRID * DOTS_PER_CELL,) * 2, np.uint8)
    shades[x, y] = groups + 1
    return Dots(shades, palette.rgb(*colours))
