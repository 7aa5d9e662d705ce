"""The figure sheet as an experiment stores it: which plots, where, and how they are titled and coloured.

Like a table's definition it holds no numbers, and may name a tube or a gate that has since been deleted.
"""

from typing import Annotated, Literal

from pydantic import Field

from flowviz.analysis.settings import (
    Display,
    EstimatorComparison,
    FigureChoice,
    Interval,
    Settings,
    Smoothing,
    Style,
)
from flowviz.experiment.definitions import Colour, ConditionPlot, HistogramPlot, Text
from flowviz.experiment.difference_plot import DifferencePlot

MOST_ITEMS = 26  # a letter for each
MOST_TUBES = 96  # in one item
MOST_SPAN = 12
TEXT_SIZE_RANGE = (3, 14)

Span = Annotated[int, Field(ge=1, le=MOST_SPAN)]
Fraction = Annotated[float, Field(ge=0, le=1)]


class MapPlot(Settings):
    """One of the Export dialog's figures. Its gates, scales and compensation are the experiment's."""

    kind: Literal["maps"] = "maps"
    content: Text = "probability"  # a name in `figures.sheets.CONTENTS`
    samples: Annotated[tuple[Text, ...], Field(min_length=1, max_length=MOST_TUBES)]  # their ids
    x: Text | int
    y: Text | int
    population: Text | None = None
    zoom: tuple[Interval, Interval] | None = None
    smoothing: Smoothing = Smoothing()
    rule: Text = "probability"
    parameters: dict[str, dict[str, float | str | None]] = Field(default_factory=dict)  # by rule
    style: Style = "dots"
    display: Display = Display()
    estimators: EstimatorComparison = EstimatorComparison()


FigurePlot = MapPlot | HistogramPlot | ConditionPlot | DifferencePlot


class FigureItem(Settings):
    """What stands under one letter: a plot, or several, as in a gating path."""

    id: Text
    plot: Annotated[FigurePlot, Field(discriminator="kind")]
    across: Span | None = None  # columns of the grid; None suits the plot
    down: Span | None = None
    heading: Text = ""
    # The keys of these three are those of the item's `Part` in `figures.items`.
    titles: dict[str, Text] = Field(default_factory=dict)  # by plot
    colours: dict[str, Colour] = Field(default_factory=dict)
    labels: dict[str, dict[str, tuple[Fraction, Fraction]]] = Field(default_factory=dict)  # by plot and gate


class FigureSheet(Settings):
    items: Annotated[tuple[FigureItem, ...], Field(max_length=MOST_ITEMS)] = ()
    title: Text = ""  # the legend's first words
    columns: Span = 4
    letters: Literal["upper", "lower", "none"] = "upper"
    text_size: Annotated[float, Field(ge=TEXT_SIZE_RANGE[0], le=TEXT_SIZE_RANGE[1])] | None = None  # points
    output: FigureChoice = FigureChoice(width=180)  # whose `content` is not used

    def letter(self, position: int) -> str:
        """That of the item at this position; empty if the figure has none."""
        return "" if self.letters == "none" else chr(ord("a" if self.letters == "lower" else "A") + position)
