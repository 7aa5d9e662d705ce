"""Maps and curves for Plotly."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from flowviz.figures import palette
from flowviz.figures.description import CurveFigure, DrawnAxis, MapFigure, Mark
from flowviz.figures.screen.parts import LAYOUT, Json, dots_image, flat_axis, plain, share_hover, typed
from flowviz.figures.thinning import Strokes, strokes

# Equal totals across and down, so that a square box holds a square plot.
MAP_MARGIN = {"l": 55, "r": 12, "t": 21, "b": 46, "autoexpand": False}
PIXELS_PER_POINT = 4 / 3
MAIN_DOMAIN, MARGINAL_DOMAIN = (0, 0.85), (0.86, 1)


def map_figure(figure: MapFigure) -> Json:
    data = _contours(figure)
    for overlay in figure.overlays:
        own = replace(figure, contours=overlay.contours, share_in_view=overlay.share_in_view)
        data += _contours(replace(own, line_colour=overlay.colour))
    note = {"text": plain(figure.note), "font": {"size": 10.5, "color": palette.MUTED}, "showarrow": False}
    corner = {"xref": "paper", "yref": "paper", "x": 1, "y": 1, "xanchor": "right", "yanchor": "bottom"}
    layout: Json = {
        **LAYOUT,
        "margin": MAP_MARGIN,
        "xaxis": flat_axis(figure.x),
        "yaxis": flat_axis(figure.y),
        "hovermode": "closest",
        "hoverdistance": 14,
        "dragmode": "zoom",
        "images": [dots_image(figure.dots, figure.x, figure.y)] if figure.dots else [],
        "annotations": [{**note, **corner}, *map(_mark, figure.marks)],
    }
    if figure.marginals:
        above, beside = figure.marginals
        hidden = {"domain": MARGINAL_DOMAIN, "visible": False, "fixedrange": True}
        layout["xaxis"]["domain"] = layout["yaxis"]["domain"] = MAIN_DOMAIN
        layout["yaxis2"] = {**hidden, "anchor": "x", "range": (0, above.top)}
        layout["xaxis2"] = {**hidden, "anchor": "y", "range": (0, beside.top)}
        data += [{**_curve(above), "yaxis": "y2"}, {**_curve(beside, upright=True), "xaxis": "x2"}]
    return {"data": data, "layout": layout}


def _contours(figure: MapFigure) -> list[Json]:
    """All the lines as one trace, after a trace for each fill."""
    lines = strokes(figure.contours)
    outline = {
        "type": "scatter",
        "mode": "lines",
        "name": "contours",
        "x": typed(_single(lines.x, figure.x)),
        "y": typed(_single(lines.y, figure.y)),
        "line": {
            "color": figure.line_colour,
            "width": figure.line_width * PIXELS_PER_POINT,
            "simplify": False,
        },
        **share_hover(lines, figure.share_in_view),
    }
    return [*_fills(lines, figure.fills or []), outline]


def _single(positions: NDArray[np.float64], axis: DrawnAxis) -> NDArray[np.float32]:
    """Rounding must not pull a line that closes just outside the border onto the events that lie on it."""
    rounded = positions.astype(np.float32)
    for end, outside, away in zip(axis.bounds, (np.less, np.greater), (-1, 1), strict=True):
        rounded[outside(positions, end)] = end + away * 2e-7 * max(map(abs, axis.bounds))
    return rounded


def curve_figure(*curves: CurveFigure) -> Json:
    """One or more curves on the same axis."""
    height = {
        "range": (0, max(curve.top for curve in curves)),
        "title": {"text": "Density", "standoff": 4, "font": {"size": 11, "color": palette.MUTED}},
        "nticks": 4,
        "gridcolor": palette.RULED,
        "zeroline": False,
        "fixedrange": True,
    }
    layout = {
        **LAYOUT,
        "margin": {**MAP_MARGIN, "t": 6},
        "xaxis": {**flat_axis(curves[0].axis), "mirror": False, "fixedrange": True},
        "yaxis": height,
        "dragmode": False,
    }
    return {"data": [_curve(curve) for curve in curves], "layout": layout}


def _curve(figure: CurveFigure, upright: bool = False) -> Json:
    along, across = ("y", "x") if upright else ("x", "y")
    return {
        "type": "scatter",
        "mode": "lines",
        "name": "curve",
        along: typed(figure.positions, "f8"),
        across: typed(figure.heights),
        "fill": "none" if figure.colour else f"tozero{across}",
        "fillcolor": palette.BLUES[1],
        "line": {"color": figure.colour or palette.BLUES[4], "width": 1.5},
        "hoverinfo": "skip",
    }


def _fills(lines: Strokes, colours: list[str]) -> list[Json]:
    stops = np.searchsorted(lines.contour, np.arange(len(colours) + 1))
    return [
        {
            "type": "scatter",
            "mode": "none",
            "x": typed(lines.x[start:stop]),
            "y": typed(lines.y[start:stop]),
            "fill": "toself",
            "fillcolor": colour,
            "hoverinfo": "skip",
        }
        for colour, start, stop in zip(colours, stops, stops[1:], strict=False)
    ]


def _mark(mark: Mark) -> Json:
    return {
        "x": mark.x,
        "y": mark.y,
        "text": f"<b>{plain(mark.label)}</b>",
        "font": {"color": "#fff", "size": 11},
        "bgcolor": mark.colour,
        "bordercolor": "#fff",
        "borderpad": 1,
        "arrowcolor": mark.colour,
        "arrowhead": 6,
        "arrowwidth": 1.5,
        "ax": mark.offset[0],
        "ay": -mark.offset[1],
    }
