"""A rectangle of the page with two axes. A Matplotlib `Axes` costs more to make and draw than a whole map."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Bbox, Transform, TransformedBbox
from numpy.typing import ArrayLike, NDArray

from flowviz.analysis.settings import Interval
from flowviz.figures.paper.layout import Box
from flowviz.figures.paper.lettering import POINTS_PER_INCH

Points = NDArray[np.float64]  # (n, 2), in points from the page's bottom left corner
A = TypeVar("A", bound=Artist)


def from_points(figure: Figure) -> Transform:
    return Affine2D().scale(1 / POINTS_PER_INCH) + figure.dpi_scale_trans


class Plot(Artist):
    """Its parts are drawn in the order of adding, and are one group in an SVG."""

    def __init__(self, figure: Figure, box: Box, x: Interval, y: Interval) -> None:
        super().__init__()
        figure.add_artist(self)
        self.corner = np.array([box.x, figure.get_figheight() * POINTS_PER_INCH - box.y - box.height])
        self.size = np.array([box.width, box.height])
        self.bounds = np.array([x, y], np.float64)
        self._page, self._from_points = figure, from_points(figure)
        self._frame = TransformedBbox(Bbox([self.corner, self.corner + self.size]), self._from_points)
        self._parts: list[Artist] = []

    def place(self, positions: ArrayLike) -> Points:
        """Where these (n, 2) positions along the axes lie on the page."""
        low, high = self.bounds.T
        return np.asarray(self.corner + (np.asarray(positions) - low) * (self.size / (high - low)))

    def add(self, part: A, clipped: bool = True) -> A:
        """The `part` is measured in points on the page."""
        part.set_figure(self._page)
        part.set_transform(self._from_points)
        part.set_clip_box(self._frame if clipped else None)
        self._parts.append(part)
        return part

    def add_path(self, points: Points, codes: ArrayLike | None, clipped: bool = True, **style: Any) -> None:
        path = Path(points, codes)
        path.should_simplify = False  # it could move a line past a pile of events
        self.add(PathPatch(path, **{"fill": "facecolor" in style, "joinstyle": "round"} | style), clipped)

    def add_dashes(self, starts: Points, step: ArrayLike, clipped: bool = True, **style: Any) -> None:
        """A short line from each of `starts`, all in one path."""
        points = np.stack([starts, starts + np.asarray(step)], axis=1).reshape(-1, 2)
        self.add_path(points, np.tile([Path.MOVETO, Path.LINETO], len(starts)), clipped, **style)

    def write(self, point: ArrayLike, text: str, **style: Any) -> None:
        x, y = np.asarray(point).tolist()
        self.add(Text(x, y, text, **style), clipped=False)

    def get_children(self) -> list[Artist]:
        return self._parts

    def get_window_extent(self, renderer: RendererBase | None = None) -> Bbox:
        return self._frame.frozen()

    def draw(self, renderer: RendererBase) -> None:
        renderer.open_group("plot")
        for part in self._parts:
            part.draw(renderer)
        renderer.close_group("plot")


def ring_path(rings: Sequence[Points]) -> tuple[Points, NDArray[np.uint8]]:
    """The vertices and codes of closed rings, from runs of them that have NaN after each ring."""
    points = np.concatenate(rings)
    ends = np.flatnonzero(np.isnan(points[:, 0]))
    codes = np.full(len(points), Path.LINETO)
    codes[0] = codes[ends[:-1] + 1] = Path.MOVETO
    codes[ends - 1] = Path.CLOSEPOLY
    return np.delete(points, ends, axis=0), np.delete(codes, ends)
