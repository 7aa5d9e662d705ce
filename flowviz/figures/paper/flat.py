"""Maps and curves on Matplotlib axes."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from flowviz.density.contours import Contour
from flowviz.density.grid import Grid
from flowviz.figures import palette
from flowviz.figures.description import Dots, DrawnAxis, MapFigure

MOST_VECTOR_DOTS = 20_000  # more would make a file that drawing programs struggle to open


def draw_map(axes: Axes, figure: MapFigure) -> None:
    if figure.dots:
        _draw_dots(axes, figure.dots, figure.x, figure.y)
    for i, contour in enumerate(figure.contours):
        fill = figure.fills[i] if figure.fills else "none"
        patch = PathPatch(
            _path(contour), facecolor=fill, edgecolor=figure.line_colour, lw=figure.line_width * 0.8
        )
        patch.set_joinstyle("round")
        axes.add_artist(patch)
    label_axis(axes.xaxis, figure.x)
    label_axis(axes.yaxis, figure.y)
    axes.set(xlim=figure.x.bounds, ylim=figure.y.bounds, box_aspect=1)
    axes.set_title(figure.title, loc="left", fontweight="bold", pad=15)
    axes.annotate(
        figure.caption,
        (0, 1),
        (0, 5),
        xycoords="axes fraction",
        textcoords="offset points",
        color=palette.MUTED,
        fontsize="small",
    )


def label_axis(axis: Axis, drawn: DrawnAxis) -> None:
    axis.set_ticks(drawn.ticks.major, drawn.ticks.labels)
    axis.set_ticks(drawn.ticks.minor, minor=True)
    axis.set_label_text(drawn.title)


def _path(contour: Contour) -> Path:
    codes = np.full(len(contour.vertices), Path.LINETO)
    codes[contour.ring_starts[:-1]] = Path.MOVETO
    codes[contour.ring_starts[1:] - 1] = Path.CLOSEPOLY
    return Path(contour.vertices, codes)


def _draw_dots(axes: Axes, dots: Dots, x: DrawnAxis, y: DrawnAxis) -> None:
    across, up = Grid((x.bounds, y.bounds), len(dots.shades)).centres
    many = np.count_nonzero(dots.shades) > MOST_VECTOR_DOTS
    for shade, colour in enumerate(dots.colours, start=1):
        i, j = np.nonzero(dots.shades == shade)
        axes.plot(across[i], up[j], "o", color=colour / 255, markersize=0.8, mew=0, rasterized=many, zorder=0)
