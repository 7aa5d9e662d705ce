"""A comparison of two tubes or two groups, as a tab and the figure sheet store it."""

from typing import Literal

from pydantic import Field

from flowviz.analysis.settings import Display, Interval, Settings
from flowviz.experiment.definitions import Text

Where = dict[Text, tuple[Text, ...]]  # by condition: a tube must have one of these values in each


class Pairing(Settings):
    """What is compared. The first of each pair is the reference."""

    between: Literal["tubes", "groups"] = "tubes"
    tubes: tuple[Text, Text] = ("", "")  # their ids
    groups: tuple[Where, Where] = Field(default_factory=lambda: ({}, {}))


class DifferencePlot(Settings):
    """Its gates, scales and compensation are the experiment's, and its groups take in later tubes too."""

    kind: Literal["differences"] = "differences"
    pairing: Pairing
    x: Text | int
    y: Text | int
    population: Text | None = None
    zoom: tuple[Interval, Interval] | None = None
    display: Display = Display()
