"""The surface on Matplotlib's 3-D axes, seen from where the screen's camera is."""

import math

import numpy as np
from matplotlib.colors import LightSource, LinearSegmentedColormap
from mpl_toolkits.mplot3d import Axes3D
from numpy.typing import NDArray

from flowviz.analysis.settings import Display
from flowviz.density.grid import Grid
from flowviz.figures import palette
from flowviz.figures.description import SurfaceFigure, shortened
from flowviz.figures.paper.pen import Pen
from flowviz.figures.signed_surface import SignedSurface
from flowviz.figures.surfaces import RELATIVE_HEIGHT
from flowviz.figures.thinning import strokes

FOCAL_LENGTH = 0.35  # gives about the screen's perspective
SIGHT_STEPS = 160


def draw_surface(axes: Axes3D, figure: SurfaceFigure, display: Display, pen: Pen) -> None:
    heights = figure.z.fractions(figure.heights)
    tints, scale = heights, zip(palette.TERRAIN_STOPS, palette.TERRAIN, strict=True)
    if isinstance(figure, SignedSurface):
        tints, scale = figure.tints, zip(palette.SIGNED_STOPS, palette.SIGNED, strict=True)
    stops = [(at, pen.tint(colour)) for at, colour in scale]
    colours = LinearSegmentedColormap.from_list("surface", stops)(tints)[..., :3]
    light = LightSource(200, 55).hillshade(heights, vert_exag=len(heights) * RELATIVE_HEIGHT)
    x, y = np.meshgrid(*Grid(((0, 1), (0, 1)), len(heights)).centres, indexing="ij")
    lit = colours * (0.75 + 0.25 * light[..., None])
    axes.plot_surface(
        x, y, heights, facecolors=lit, shade=False, rstride=1, cstride=1, lw=0.2, rasterized=True
    )

    eye = np.array(display.eye)
    elevation, azimuth = math.atan2(eye[2], math.hypot(*eye[:2])), math.atan2(eye[1], eye[0])
    axes.view_init(math.degrees(elevation), math.degrees(azimuth))
    axes.set_box_aspect((1, 1, RELATIVE_HEIGHT), zoom=0.88)
    perspective = display.projection == "perspective"
    axes.set_proj_type("persp" if perspective else "ortho", FOCAL_LENGTH if perspective else None)

    lines = strokes(figure.contours)
    levels = figure.z.fractions(figure.ring_heights)[lines.contour]
    rings = np.column_stack([figure.x.fractions(lines.x), figure.y.fractions(lines.y), levels])
    if isinstance(figure, SignedSurface):
        rings = figure.outlines.copy()
    distance = 10 * FOCAL_LENGTH if perspective else 1e3  # Matplotlib's camera stands at 10 focal lengths
    camera = 0.5 + distance * eye / max(np.linalg.norm(eye), 1e-9) / axes.get_box_aspect()
    rings[_hidden(rings, heights, camera)] = np.nan
    axes.plot(*rings.T, color=pen.ink(palette.INK), lw=0.4, zorder=3)

    for axis, drawn in zip((axes.xaxis, axes.yaxis, axes.zaxis), (figure.x, figure.y, figure.z), strict=True):
        labelled = [i for i, label in enumerate(drawn.ticks.labels) if label]
        axis.set_ticks(
            drawn.fractions(drawn.ticks.major)[labelled], [drawn.ticks.labels[i] for i in labelled]
        )
        axis.set_label_text(shortened(drawn.title, 28))
        axis.set_tick_params(pad=-1)
        axis.labelpad = 0
        axis.set_pane_color("none")
    axes.set(xlim=(0, 1), ylim=(0, 1), zlim=(0, 1))


def _hidden(
    points: NDArray[np.float64], heights: NDArray[np.float64], camera: NDArray[np.float64]
) -> NDArray[np.bool_]:
    """Which points have the surface between them and the camera. Matplotlib would draw them through it."""
    sight = camera - np.nan_to_num(points)
    sight /= np.linalg.norm(sight, axis=1, keepdims=True)
    walled = np.pad(heights, 1, constant_values=-np.inf)
    hidden = np.zeros(len(points), bool)
    for distance in np.linspace(0.015, 1.5, SIGHT_STEPS):
        x, y, z = (np.nan_to_num(points) + distance * sight).T
        i, j = ((along * len(heights) + 1).clip(0, len(heights) + 1).astype(np.intp) for along in (x, y))
        hidden |= walled[i, j] > z + 0.01
    return hidden
