"""What is in a plot, in terms that the screen and print renderers share."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from flowviz.analysis.axes import Axis
from flowviz.analysis.settings import Interval
from flowviz.cytometry.ticks import Ticks, ticks_between
from flowviz.density.contours import Contour

LONGEST_TITLE = 46


@dataclass(frozen=True)
class DrawnAxis:
    title: str  # users' text: each renderer must keep it from being read as markup
    bounds: Interval
    ticks: Ticks


@lru_cache(maxsize=256)
def drawn(axis: Axis) -> DrawnAxis:
    return DrawnAxis(
        shortened(axis.title, LONGEST_TITLE), axis.bounds, ticks_between(axis.scale, *axis.bounds)
    )


def shortened(text: str, longest: int) -> str:
    """Printable, and cut in the middle, where names differ least."""
    text = "".join(character if character.isprintable() else " " for character in text)
    return text if len(text) <= longest else f"{text[: longest // 2]}…{text[1 - longest // 2 :]}"


@dataclass(frozen=True, eq=False)
class Dots:
    """Events as pixels that cover the whole plot, indexed [x, y]."""

    shades: NDArray[np.uint8]  # 0 is empty; otherwise 1 + a row of `colours`
    colours: NDArray[np.uint8]  # RGB rows


@dataclass(frozen=True)
class Mark:
    """A labelled place on a map."""

    x: float
    y: float
    label: str
    colour: str


@dataclass(frozen=True, eq=False)
class CurveFigure:
    axis: DrawnAxis
    positions: NDArray[np.float64]
    heights: NDArray[np.float64]  # the area under them is 1 when the axis's length is 1
    top: float  # where to cut the height axis, so that a pile does not flatten the rest


@dataclass(frozen=True, eq=False)
class MapFigure:
    title: str
    caption: str
    note: str  # event count and compensation
    x: DrawnAxis
    y: DrawnAxis
    contours: list[Contour]  # outermost first
    share_in_view: float  # of all events; the contours' shares are of these
    line_colour: str
    line_width: float  # in points
    fills: list[str] | None = None  # the colour inside each contour
    dots: Dots | None = None
    marks: tuple[Mark, ...] = ()
    marginals: tuple[CurveFigure, CurveFigure] | None = None


@dataclass(frozen=True, eq=False)
class SurfaceFigure:
    x: DrawnAxis
    y: DrawnAxis
    z: DrawnAxis
    heights: NDArray[np.float64]  # indexed [x, y], at cell centres, within z's bounds
    contours: list[Contour]
    ring_heights: NDArray[np.float64]  # one for each contour
    share_in_view: float
