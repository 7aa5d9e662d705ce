"""What a tab looks at, and how: ids and display settings only, so that losing a view loses no work."""

import hashlib
from typing import Annotated, Literal

from pydantic import Field

from flowviz.analysis.settings import (
    Display,
    EstimatorComparison,
    FigureChoice,
    Interval,
    ModeOptions,
    Settings,
    Smoothing,
    Style,
)
from flowviz.cytometry.sample import Sample

ChannelKey = str | int  # a name, or a position where names repeat


def panel_key(sample: Sample) -> str:
    """The same for all tubes that have the same channels, so that each kind of tube keeps its choices."""
    return hashlib.sha256(repr([channel.name for channel in sample.channels]).encode()).hexdigest()[:12]


class ChosenMode(Settings):
    index: Annotated[int, Field(ge=0)]
    digest: str  # of the search's result; under any other search, the choice lapses


class Focus(Settings):
    experiment: str = ""
    sample: str = ""  # its id in the experiment
    channels: dict[str, tuple[ChannelKey, ChannelKey]] = Field(default_factory=dict)  # X and Y, by panel_key
    population: str | None = None
    mode: ChosenMode | None = None  # shown in place of the population
    zoom: tuple[Interval, Interval] | None = None  # in positions along the two scales


class Contouring(Settings):
    rule: str = "probability"
    parameters: dict[str, dict[str, float | str | None]] = Field(default_factory=dict)  # by rule
    style: Style = "dots"


class Comparison(Settings):
    ticked: tuple[str, ...] | None = None  # None is every sample of the experiment
    shown_as: Literal["grid", "overlay", "differences"] = "grid"


class ModeSettings(Settings):
    options: ModeOptions = ModeOptions()  # but for the channels
    channels: dict[str, tuple[ChannelKey, ...]] = Field(default_factory=dict)  # by panel_key; else all stains
    marked: bool = True  # on the Maps page


class StatisticsShown(Settings):
    measure: Literal["median", "robust_cv"] = "median"


class TabView(Settings):
    """The sections of a stored view that every release has. A page may store its own beside them."""

    focus: Focus = Focus()
    smoothing: Smoothing = Smoothing()
    contours: Contouring = Contouring()
    maps: Display = Display()
    estimators: EstimatorComparison = EstimatorComparison()
    figure: FigureChoice = FigureChoice()
    compare: Comparison = Comparison()
    modes: ModeSettings = ModeSettings()
    statistics: StatisticsShown = StatisticsShown()
