"""A cut through the mountain for Plotly."""

from collections.abc import Sequence

import numpy as np

from flowviz.figures import palette
from flowviz.figures.screen.flat import MAP_MARGIN
from flowviz.figures.screen.parts import LAYOUT, Json, flat_axis, typed
from flowviz.figures.sections import SectionFigure

TOP = 1.04


def section_figure(figure: SectionFigure, colours: Sequence[str], lit: int) -> Json:
    """Each band's slice in its colour, down to the ground, and the heights of band `lit` shaded."""
    low, high = figure.axis.bounds
    slices = [_slice(figure, band, colour) for band, colour in enumerate(colours)]
    line = {"type": "scatter", "mode": "lines", "hoverinfo": "skip"}
    levels = {
        "name": "levels",
        "x": typed(np.tile([low, high, np.nan], len(figure.levels))),
        "y": typed(figure.levels.repeat(3)),
        "line": {"color": palette.MUTED, "width": 1},
    }
    skyline = {"x": typed(figure.positions), "y": typed(figure.heights), "line": {"color": palette.INK}}
    floor, ceiling = [0, *figure.levels.tolist(), TOP][lit : lit + 2]
    shading = {
        "type": "rect",
        "layer": "below",
        "fillcolor": colours[lit],
        "opacity": 0.2,
        "line": {"width": 0},
    }
    layout = {
        **LAYOUT,
        "margin": MAP_MARGIN,
        "xaxis": {**flat_axis(figure.axis), "mirror": False},
        "yaxis": {
            "range": (0, TOP),
            "title": {"text": "Height, % of the peak", "standoff": 4},
            "tickvals": (0, 0.5, 1),
            "ticktext": ("0", "50", "100"),
            "showgrid": False,
            "zeroline": False,
        },
        "shapes": [{**shading, "x0": low, "x1": high, "y0": floor, "y1": ceiling}],
    }
    return {"data": [*slices, {**line, **levels}, {**line, **skyline}], "layout": layout}


def _slice(figure: SectionFigure, band: int, colour: str) -> Json:
    inside = figure.bands == band
    ends = np.flatnonzero(np.diff(inside, prepend=False, append=False)).reshape(-1, 2)
    x, y = [np.empty(0)], [np.empty(0)]
    for start, stop in ends:
        run = slice(start, stop + 1)  # on to the next slice's first point, to leave no gap
        x.append(np.append(np.pad(figure.positions[run], 1, mode="edge"), np.nan))
        y.append(np.append(np.pad(figure.heights[run], 1), np.nan))
    return {
        "type": "scatter",
        "mode": "none",
        "name": f"band {band}",
        "x": typed(np.concatenate(x)),
        "y": typed(np.concatenate(y)),
        "fill": "toself",
        "fillcolor": colour,
        "hoverinfo": "skip",
    }
