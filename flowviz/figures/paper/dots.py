"""A map's dots: as vectors where a file can bear them, and otherwise as an image."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import to_rgb
from matplotlib.transforms import Affine2D
from matplotlib.typing import ColorType

from flowviz.figures.description import Dots
from flowviz.figures.paper.pen import Pen
from flowviz.figures.paper.plot import Plot

MOST_VECTOR_DOTS = 20_000  # more would make a file that drawing programs struggle to open
MOST_WHEN_CROWDED = 300


def draw_dots(plot: Plot, dots: Dots, pen: Pen) -> None:
    colours = [(pen.ink if len(dots.colours) == 1 else pen.tint)(tuple(rgb / 255)) for rgb in dots.colours]
    diameter = dots.size * pen.size / 10
    most = MOST_WHEN_CROWDED if pen.crowded else MOST_VECTOR_DOTS
    if pen.vectors and np.count_nonzero(dots.shades) > most:
        plot.add(_Image(plot, dots, colours, diameter))
        return
    cells = np.argwhere(dots.shades)
    shades = dots.shades[tuple(cells.T)]
    centres = (plot.corner + (cells + 0.5) * plot.size / len(dots.shades)).round(2)
    for shade in np.unique(shades).tolist():
        # A dot is the round end of a very short line. Markers take ten times as long to write.
        style = {"edgecolor": colours[shade - 1], "lw": diameter, "capstyle": "round", "snap": False}
        plot.add_dashes(centres[shades == shade], (0.01, 0), **style)


class _Image(Artist):
    """A pixel for each cell of the dots' grid, left for the viewer to scale."""

    def __init__(self, plot: Plot, dots: Dots, colours: list[ColorType], diameter: float) -> None:
        super().__init__()
        self._plot, self._shades = plot, dots.shades
        side = diameter * np.sqrt(np.pi / 4)  # of a square with a dot's area
        self._across = max(round(side / plot.size[0] * len(dots.shades)), 1)  # in cells
        self._palette = np.rint([(*to_rgb(each), 1) for each in ("white", *colours)] * np.array(255))

    def draw(self, renderer: RendererBase) -> None:
        side, rows = len(self._shades), self._shades.T
        spread = np.zeros((side + self._across - 1,) * 2, np.uint8)
        for row, column in np.ndindex(self._across, self._across):
            part = spread[row : row + side, column : column + side]
            np.maximum(part, rows, out=part)
        frame = self._plot.get_window_extent()
        width, height = np.array(frame.size) * len(spread) / side
        x, y = frame.p0 - (np.array([width, height]) - frame.size) / 2
        context = renderer.new_gc()
        context.set_clip_rectangle(frame)
        pixels = self._palette.astype(np.uint8).take(spread, axis=0)
        renderer.draw_image(context, x, y, pixels, Affine2D().scale(width, height))
        context.restore()
