"""The perspective surface for Plotly."""

import numpy as np

from flowviz.density.grid import Grid
from flowviz.figures import palette
from flowviz.figures.description import DrawnAxis, SurfaceFigure, shortened
from flowviz.figures.screen.parts import LAYOUT, Json, plain, share_hover, typed
from flowviz.figures.thinning import strokes

EYE = {"x": -1.05, "y": -1.85, "z": 1.2}
LIFT = 0.008  # of the height axis: rings lie just above the surface, or it would hide them


def surface_figure(figure: SurfaceFigure, projection: str = "perspective") -> Json:
    # The scene is drawn on a unit square: WebGL's float32 cannot place a 32-bit range or a deep zoom.
    centres = Grid(((0.0, 1.0),), len(figure.heights)).centres[0]
    low, high = figure.z.bounds
    no_lines = {axis: {"highlight": False} for axis in "xyz"}
    surface = {
        "type": "surface",
        "x": typed(centres),
        "y": typed(centres),
        "z": typed(_unit(figure.z, figure.heights.T)),
        "colorscale": list(zip((0, 0.06, 0.25, 0.5, 0.75, 1), palette.TERRAIN, strict=True)),
        "cmin": 0,
        "cmax": 1,
        "showscale": False,
        "hoverinfo": "skip",
        "contours": no_lines,
        "lighting": {"ambient": 0.72, "diffuse": 0.45, "specular": 0.05, "roughness": 0.9, "fresnel": 0.05},
    }
    lines = strokes(figure.contours, figure.x.bounds, figure.y.bounds)
    shares = np.array([contour.share for contour in figure.contours])
    rings = {
        "type": "scatter3d",
        "mode": "lines",
        "x": typed(_unit(figure.x, lines.x).clip(0, 1)),
        "y": typed(_unit(figure.y, lines.y).clip(0, 1)),
        "z": typed((figure.ring_heights[lines.contour] - low) / (high - low) + LIFT),
        "line": {"color": palette.INK, "width": 2},
        **share_hover(shares[lines.contour], figure.share_in_view),
    }
    scene = {
        "xaxis": _axis(figure.x),
        "yaxis": _axis(figure.y),
        "zaxis": {**_axis(figure.z), "range": (-LIFT, 1 + 3 * LIFT)},
        "aspectmode": "manual",
        "aspectratio": {"x": 1, "y": 1, "z": 0.72},
        "camera": {"eye": EYE, "center": {"x": 0, "y": 0, "z": -0.14}, "projection": {"type": projection}},
        "dragmode": "turntable",
    }
    return {
        "data": [surface, rings],
        "layout": {**LAYOUT, "margin": dict.fromkeys("lrtb", 0), "scene": scene},
    }


def _unit(axis: DrawnAxis, positions: np.ndarray) -> np.ndarray:
    low, high = axis.bounds
    return np.asarray((positions - low) / (high - low))


def _axis(axis: DrawnAxis) -> Json:
    return {
        "range": (0, 1),
        "title": {"text": plain(shortened(axis.title, 28)), "font": {"size": 12}},
        "tickvals": _unit(axis, np.array(axis.ticks.major))[[bool(t) for t in axis.ticks.labels]].tolist(),
        "ticktext": [label for label in axis.ticks.labels if label],
        "tickfont": {"size": 11},
        "tickangle": 0,
        "gridcolor": palette.RULED,
        "zeroline": False,
        "showspikes": False,
        "showline": True,
        "linecolor": palette.MUTED,
    }
