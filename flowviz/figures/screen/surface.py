"""The perspective surface for Plotly."""

from flowviz.analysis.settings import Display
from flowviz.density.grid import Grid
from flowviz.figures import palette
from flowviz.figures.description import DrawnAxis, SurfaceFigure, shortened
from flowviz.figures.screen.parts import LAYOUT, Json, plain, share_hover, typed
from flowviz.figures.signed_surface import SignedSurface
from flowviz.figures.surfaces import RELATIVE_HEIGHT
from flowviz.figures.thinning import strokes

EYE = dict(zip("xyz", Display().eye, strict=True))
LIFT = 0.008  # of the height axis: rings lie just above the surface, or it would hide them


def surface_figure(figure: SurfaceFigure, projection: str = "perspective") -> Json:
    # The scene is drawn on a unit square: WebGL's float32 cannot place a 32-bit range or a deep zoom.
    centres = Grid(((0.0, 1.0),), len(figure.heights)).centres[0]
    no_lines = {axis: {"highlight": False} for axis in "xyz"}
    surface = {
        "type": "surface",
        "x": typed(centres),
        "y": typed(centres),
        "z": typed(figure.z.fractions(figure.heights.T)),
        "colorscale": list(zip(palette.TERRAIN_STOPS, palette.TERRAIN, strict=True)),
        "cmin": 0,
        "cmax": 1,
        "showscale": False,
        "hoverinfo": "skip",
        "contours": no_lines,
        "lighting": {"ambient": 0.72, "diffuse": 0.45, "specular": 0.05, "roughness": 0.9, "fresnel": 0.05},
    }
    if isinstance(figure, SignedSurface):
        scale = list(zip(palette.SIGNED_STOPS, palette.SIGNED, strict=True))
        surface |= {"surfacecolor": typed(figure.tints.T), "colorscale": scale}
    lines = strokes(figure.contours)
    rings = {
        "type": "scatter3d",
        "mode": "lines",
        "x": typed(figure.x.fractions(lines.x).clip(0, 1)),
        "y": typed(figure.y.fractions(lines.y).clip(0, 1)),
        "z": typed(figure.z.fractions(figure.ring_heights[lines.contour]) + LIFT),
        "line": {"color": palette.INK, "width": 2},
        **share_hover(lines, figure.share_in_view),
    }
    if isinstance(figure, SignedSurface):
        x, y, z = figure.outlines.T
        rings = {key: rings[key] for key in ("type", "mode", "line")}
        rings |= {"x": typed(x), "y": typed(y), "z": typed(z + LIFT), "hoverinfo": "skip"}
    scene = {
        "xaxis": _axis(figure.x),
        "yaxis": _axis(figure.y),
        "zaxis": {**_axis(figure.z), "range": (-LIFT, 1 + 3 * LIFT), "title": {"text": ""}},
        "aspectmode": "manual",
        "aspectratio": {"x": 1, "y": 1, "z": RELATIVE_HEIGHT},
        "camera": {"eye": EYE, "center": {"x": 0, "y": 0, "z": -0.14}, "projection": {"type": projection}},
        "dragmode": "turntable",
    }
    # Height is upright however it is turned, so its title can stand in a corner and leave the box more room.
    corner = {"xref": "paper", "yref": "paper", "x": 0.01, "y": 1, "xanchor": "left", "yanchor": "top"}
    title = {"text": f"↑ {plain(figure.z.title)}", "font": {"size": 12}, "showarrow": False, **corner}
    return {
        "data": [surface, rings],
        "layout": {**LAYOUT, "margin": dict.fromkeys("lrtb", 0), "scene": scene, "annotations": [title]},
    }


def _axis(axis: DrawnAxis) -> Json:
    return {
        "range": (0, 1),
        "title": {"text": plain(shortened(axis.title, 28)), "font": {"size": 12}},
        "tickvals": axis.fractions(axis.ticks.major)[[bool(t) for t in axis.ticks.labels]].tolist(),
        "ticktext": [label for label in axis.ticks.labels if label],
        "tickfont": {"size": 11},
        "tickangle": 0,
        "gridcolor": palette.RULED,
        "zeroline": False,
        "showspikes": False,
        "showline": True,
        "linecolor": palette.MUTED,
    }
