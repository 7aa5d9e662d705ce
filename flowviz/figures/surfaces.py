"""Describes the perspective surface, whose height is the density or a monotonic transform of it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flowviz.analysis.maps import Smoothed
from flowviz.cytometry.scales import Log
from flowviz.cytometry.ticks import Ticks
from flowviz.density.contours.lines import Contour
from flowviz.density.contours.relief import Relief
from flowviz.errors import FlowvizError
from flowviz.figures.description import DrawnAxis, SurfaceFigure, drawn

Heights = NDArray[np.float64]

RELATIVE_HEIGHT = 0.72  # of the surface's box, to its width
_PERCENT_TICKS = Ticks((0.0, 0.5, 1.0), ("", "50", "100"), ())


@dataclass(frozen=True)
class Height:
    title: str  # on the control
    meaning: str
    axis_title: str
    transform: Callable[[Relief, Heights], Heights]


def _logarithm(relief: Relief, values: Heights) -> Heights:
    return np.log10(np.maximum(values, relief.support_level / 2) / relief.peak)


def _area_below(relief: Relief, values: Heights) -> Heights:
    return np.maximum(1 - relief.area_above(values) / relief.area_above(relief.support_level), 0)


HEIGHTS = {
    "density": Height("f", "Density", "% of peak", lambda relief, values: values / relief.peak),
    "log": Height("log f", "Log density", "Share of peak", _logarithm),
    "area": Height("A[f]", "Density ranked by area", "% of area lower", _area_below),
    "probability": Height(
        "P[f]",
        "Density ranked by cells",
        "% of cells lower",
        lambda relief, values: 1 - relief.share_above(values),
    ),
}


def _halved(heights: Heights) -> Heights:
    """Half as many rows: each pair's mean or, so that a crest keeps its height, the higher of the two."""
    padded = np.pad(heights, ((1, 1), (0, 0)), mode="edge")
    higher = np.maximum(heights[::2], heights[1::2])
    on_crest = higher >= np.maximum(padded[:-2:2], padded[3::2])
    return np.where(on_crest, higher, (heights[::2] + heights[1::2]) / 2)


def describe_surface(smoothed: Smoothed, contours: list[Contour], height: str = "density") -> SurfaceFigure:
    if height not in HEIGHTS:
        raise FlowvizError(f"There is no surface height {height!r}. Choose from {', '.join(HEIGHTS)}.")
    chosen, relief = HEIGHTS[height], smoothed.density.relief
    heights = _halved(_halved(chosen.transform(relief, relief.values)).T).T
    if height == "log":
        bounds = (float(chosen.transform(relief, np.zeros(1))[0]), 0.0)
        ticks = Log().ticks(*bounds)
    else:
        bounds, ticks = (0.0, 1.0), _PERCENT_TICKS
    x, y = map(drawn, smoothed.projection.axes)
    rings = chosen.transform(relief, np.array([contour.level for contour in contours]))
    # A pile can stand far above the peak, so it is cut off level with it.
    return SurfaceFigure(
        title="Surface",
        caption=chosen.meaning,
        x=x,
        y=y,
        z=DrawnAxis(chosen.axis_title, bounds, ticks),
        heights=np.clip(heights, *bounds),
        contours=contours,
        ring_heights=np.clip(rings, *bounds),
        share_in_view=smoothed.projection.share_in_view,
    )
