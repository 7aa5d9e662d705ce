"""Describes contour maps and one-channel curves."""

from typing import get_args

import numpy as np

from flowviz.analysis.maps import ContourMap, Smoothed
from flowviz.analysis.projection import DOTS_PER_CELL
from flowviz.analysis.settings import Style
from flowviz.figures import palette
from flowviz.figures.captions import plot_note
from flowviz.figures.description import CurveFigure, Dots, MapFigure, drawn

STYLE_TITLES = dict(zip(get_args(Style), ("Lines", "Lines + dots", "Filled", "Pseudocolour"), strict=True))
SHADES = 64
FEW_EVENTS = 300  # up to so many get large dots, or a rare population would look like an empty plot


def describe_map(smoothed: Smoothed, contour_map: ContourMap, style: Style, small: bool = False) -> MapFigure:
    """A `small` map has about a pixel for each cell of the grid, so its dots need be no finer."""
    projection, contours = smoothed.projection, contour_map.contours
    levels = [contour.level for contour in contours]
    coloured = style in ("filled", "pseudocolour")
    return MapFigure(
        title=contour_map.title,
        caption=contour_map.caption,
        note=plot_note(projection),
        x=drawn(projection.axes[0]),
        y=drawn(projection.axes[1]),
        contours=contours,
        share_in_view=projection.share_in_view,
        line_colour=f"{palette.INK}66" if coloured else palette.INK,
        line_width=0.4 if coloured else 0.65,
        fills=list(palette.spread(palette.BLUES, len(levels))) if style == "filled" else None,
        dots=_dots(smoothed, levels, style, small),
    )


def describe_curve(smoothed: Smoothed) -> CurveFigure:
    (axis,), density = smoothed.projection.axes, smoothed.density
    low, high = axis.bounds
    return CurveFigure(
        axis=drawn(axis),
        positions=np.concatenate([[low], density.axes[0], [high]]),
        heights=np.pad(density.values, 1, mode="edge") * (high - low),
        top=min(1.5 * density.peak, float(density.values.max())) * 1.05 * (high - low),
    )


def _dots(smoothed: Smoothed, levels: list[float], style: Style, small: bool) -> Dots | None:
    if style == "lines" and levels:  # with no line to draw, dots are better than nothing
        return None
    density, split = smoothed.density, 1 if small else DOTS_PER_CELL
    occupied = (
        density.binned.counts + density.binned.piled_counts > 0 if small else smoothed.projection.occupied
    )
    size = 3 if density.binned.n_inside <= FEW_EVENTS else 1
    if style != "pseudocolour":
        last = min(levels, default=np.inf)
        outside = density.values < last if small else smoothed.dot_heights < last / density.peak
        return Dots((occupied & outside).view(np.uint8), palette.rgb(palette.DOTS), size)
    # Colour advances evenly from line to line, so each rule colours the cells in its own way.
    steps = [0.0, *levels, max([density.peak, *levels])]
    cells = np.interp(density.values, steps, np.linspace(1, SHADES, len(steps))).astype(np.uint8)
    shades = cells.T.repeat(split, axis=1).repeat(split, axis=0).T * occupied
    return Dots(shades, palette.rgb(*palette.spread(palette.VIRIDIS, SHADES)), size)
