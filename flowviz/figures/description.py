"""What is in a plot, in terms that the screen and print renderers share."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from flowviz.analysis.axes import Axis
from flowviz.analysis.settings import Display, Interval
from flowviz.cytometry.ticks import Ticks
from flowviz.density.contours.lines import Contour
from flowviz.errors import FlowvizError

LONGEST_TITLE = 46


@dataclass(frozen=True)
class DrawnAxis:
    title: str  # users' text: each renderer must keep it from being read as markup
    bounds: Interval
    ticks: Ticks

    def fractions(self, positions: ArrayLike) -> NDArray[np.float64]:
        """Positions as fractions of the way along the axis."""
        low, high = self.bounds
        return (np.asarray(positions, np.float64) - low) / (high - low)


@lru_cache(maxsize=256)
def drawn(axis: Axis) -> DrawnAxis:
    return DrawnAxis(shortened(axis.title, LONGEST_TITLE), axis.bounds, axis.ticks)


def format_of(output: Path) -> str:
    """The format of a figure with this file name."""
    if (ending := output.suffix.lower()) not in (".svg", ".pdf", ".png"):
        raise FlowvizError(f"The output must end in .svg, .pdf or .png, and {output} does not.")
    return ending.removeprefix(".")


def file_stem(sample_name: str) -> str:
    """A sample's name without its extension, and with nothing that a file system would mind."""
    return re.sub(r"[^\w+-]+", "_", re.sub(r"\.\w{1,4}$", "", sample_name)).strip("_-")[:80] or "sample"


def shortened(text: str, longest: int) -> str:
    """Printable, and cut in the middle, where names differ least."""
    text = "".join(character if character.isprintable() else " " for character in text)
    return text if len(text) <= longest else f"{text[: longest // 2]}…{text[1 - longest // 2 :]}"


@dataclass(frozen=True, eq=False)
class Dots:
    """Events as pixels that cover the whole plot, indexed [x, y]."""

    shades: NDArray[np.uint8]  # 0 is empty; otherwise 1 + a row of `colours`
    colours: NDArray[np.uint8]  # RGB rows
    size: int = 1  # across, in cells of the grid


@dataclass(frozen=True)
class Mark:
    """A labelled place on a map."""

    x: float
    y: float
    label: str
    colour: str
    offset: tuple[float, float] = (18, 20)  # of the label, in pixels to the right and up


@dataclass(frozen=True)
class GateLabel:
    population: str
    name: str
    percent: str  # of the parent
    x: float  # in fractions of the plot
    y: float
    across: float  # the point of the label's own box that lies there: 0 is left, 1 is right
    up: float


@dataclass(frozen=True, eq=False)
class DrawnGate:
    id: str
    tool: str | None  # whose handles can change it
    along: int  # the axis of its first dimension
    lines: list[NDArray[np.float64]]
    handles: NDArray[np.float64]
    labels: tuple[GateLabel, ...]
    colour: str | None = None  # on paper, in place of the usual one


@dataclass(frozen=True, eq=False)
class Overlay:
    """One of several samples on a map."""

    name: str
    colour: str
    contours: list[Contour]
    share_in_view: float


@dataclass(frozen=True, eq=False)
class CurveFigure:
    axis: DrawnAxis
    positions: NDArray[np.float64]
    heights: NDArray[np.float64]  # the area under them is 1 when the axis's length is 1
    top: float  # where to cut the height axis, so that a pile does not flatten the rest
    colour: str | None = None  # of a bare line; by default the curve is filled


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
    gates: tuple[DrawnGate, ...] = ()
    overlays: tuple[Overlay, ...] = ()
    marginals: tuple[CurveFigure, CurveFigure] | None = None


@dataclass(frozen=True, eq=False)
class SurfaceFigure:
    title: str
    caption: str
    x: DrawnAxis
    y: DrawnAxis
    z: DrawnAxis
    heights: NDArray[np.float64]  # indexed [x, y], at cell centres, within z's bounds
    contours: list[Contour]
    ring_heights: NDArray[np.float64]  # one for each contour
    share_in_view: float


@dataclass(frozen=True)
class Blank:
    """In place of a plot that cannot be drawn."""

    title: str
    reason: str


class OfManyTubes(Protocol):
    """A `result_description.ResultFigure`, which is built on this module."""

    @property
    def title(self) -> str: ...


Panel = MapFigure | SurfaceFigure | tuple[CurveFigure, ...] | Blank | OfManyTubes


@dataclass(frozen=True, eq=False)
class Block:
    """Plots that belong together, under one letter, on a rectangle of a sheet's grid."""

    panels: Sequence[Panel]
    across: int = 1  # columns of the grid
    down: int = 1  # its rows
    letter: str = ""
    heading: str = ""
    display: Display | None = None  # where its surfaces are seen from, if not as the sheet's are


@dataclass(frozen=True, eq=False)
class Sheet:
    """Plots in rows, to be saved as one figure."""

    heading: str
    panels: Iterable[Panel | Block]  # read once; a grid makes them only then, so its legend alone is quick
    columns: int
    legend: str
    text_size: float | None = None  # in points; by default it suits the width of a column
    crowded: bool = False  # with so many maps that each must take little room in the file
