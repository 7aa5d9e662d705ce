"""What is in a plot of many tubes, in terms that the screen and print renderers share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from flowviz.experiment.doses import doses_of, in_order
from flowviz.figures import palette
from flowviz.figures.description import Blank, DrawnAxis

Floats = NDArray[np.float64]

ALL_TUBES = "All tubes"  # the name of the only colour, where nothing splits the tubes
FILL_OPACITY = 0.4  # a stacked curve must not hide a small peak behind it
_RAMP = palette.VIRIDIS[:8]  # without the yellows, which are faint on white


@dataclass(frozen=True)
class KeyEntry:
    name: str  # under which a definition's `colours` can replace this one
    colour: str
    text: str = ""  # as it is printed; empty where the plot's own labels say it


@dataclass(frozen=True, eq=False)
class Histogram:
    label: str
    colour: str
    baseline: float
    heights: Floats  # above the baseline, at the figure's positions
    edges: tuple[float, ...]  # of the range gates, as they lie for these tubes
    percents: str  # in those gates


@dataclass(frozen=True)
class RangeBar:
    """A range gate's name and extent, above the curves."""

    name: str
    low: float
    high: float
    y: float


@dataclass(frozen=True, eq=False)
class HistogramsFigure:
    title: str
    x: DrawnAxis
    y: DrawnAxis  # in a stack, its ticks name the curves
    positions: Floats
    curves: tuple[Histogram, ...]  # from back to front
    stacked: bool
    edge_height: float  # how far above its baseline a gate's edge is drawn
    bars: tuple[RangeBar, ...]
    key: tuple[KeyEntry, ...]


@dataclass(frozen=True, eq=False)
class Series:
    """Tubes of one colour. Every coordinate is a position along its axis."""

    colour: str
    points: Floats  # a row of x and y for each tube
    tips: list[str]  # each tube's name and value
    means: Floats  # a row of x, mean, low and high for each group of two or more tubes
    line: Floats  # rows of x and y; a row of NaN is a gap
    fitted: bool  # whether the line is a fitted curve, or only joins the means

    @property
    def crowded(self) -> bool:
        """Whether its points overlap so much that they should be small, with no white rim."""
        return len(self.points) > 8 * len(self.means) > 0


@dataclass(frozen=True)
class Stars:
    """A test's result, over one group or on a bracket from `left` to `right`."""

    text: str
    left: float
    right: float
    y: float
    colour: str


@dataclass(frozen=True, eq=False)
class PointsFigure:
    title: str
    x: DrawnAxis
    y: DrawnAxis
    series: tuple[Series, ...]
    mean_width: float  # of the bar at each mean, along X
    axis_break: float | None  # where a log axis is cut, to give zero a place
    stars: tuple[Stars, ...]
    key: tuple[KeyEntry, ...]
    named_x: bool  # whether X's labels are names, which may have to slant


@dataclass(frozen=True)
class Well:
    row: int
    column: int
    colour: str
    text: str
    text_colour: str
    tip: str


@dataclass(frozen=True, eq=False)
class PlateFigure:
    title: str
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    wells: tuple[Well, ...]
    scale: DrawnAxis  # of the colour bar
    ramp: tuple[str, ...]  # its colours, from low to high
    key: tuple[KeyEntry, ...]


ResultFigure = HistogramsFigure | PointsFigure | PlateFigure


@dataclass(frozen=True, eq=False)
class Described:
    figure: ResultFigure | Blank
    legend: list[str]  # sentences
    tables: dict[str, list[list[object]]] = field(default_factory=dict)  # the numbers behind it, by title


def colours_for(names: Sequence[str], chosen: Mapping[str, str], ordered: bool = False) -> dict[str, str]:
    """A colour for each of the `names`, unless it is `chosen`. Doses, and many names, get a ramp."""
    dosed = ordered and len(names) > 2 and doses_of(names)
    names, graded = in_order(names) if dosed else names, dosed or len(names) > len(palette.CATEGORIES)
    usual = palette.spread(_RAMP, len(names)) if graded else palette.CATEGORIES
    return {name: chosen.get(name, colour) for name, colour in zip(names, usual, strict=False)}
