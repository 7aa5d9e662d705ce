"""Tables and plots as an experiment stores them: what to work out, and never the numbers.

A definition may name a gate or a column that has since been deleted. It then shows a note until Undo
brings that back, so nothing here is checked against the rest of the document.
"""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from flowviz.analysis.settings import FACTOR_RANGE, Settings
from flowviz.cytometry.gates.checks import MAX_TEXT

MOST_COLUMNS = 200

Text = Annotated[str, StringConstraints(max_length=MAX_TEXT)]
Colour = Annotated[str, StringConstraints(pattern="^#[0-9a-fA-F]{6}$")]
Statistic = Literal["count", "percent", "median", "mean", "geometric_mean", "robust_cv", "percentile"]


class Measure(Settings):
    """One number from each tube."""

    statistic: Statistic = "count"
    population: Text | None = None  # its id; None is all events
    of: Text | None = None  # what a percent is of: None is the parent, "" all events, else an ancestor's id
    channel: Text | int | None = None
    percentile: Annotated[float, Field(ge=0, le=100)] = 95.0

    @property
    def reads_channel(self) -> bool:
        return self.statistic not in ("count", "percent")


class Definition(Settings):
    """What tables and plots share. They take in every tube, later ones too, but for those ruled out here."""

    title: Text = ""  # empty is automatic
    only: dict[Text, Text] = Field(default_factory=dict)  # the value that a tube must have, by condition
    left_out: tuple[Text, ...] = ()  # samples' ids


class TableDefinition(Definition):
    """One row for each tube."""

    kind: Literal["table"] = "table"
    columns: Annotated[tuple[Measure, ...], Field(max_length=MOST_COLUMNS)] = ()
    intervals: bool = False  # whether counts and percents come with their 95 % counting intervals


class HistogramPlot(Definition):
    """One channel's distribution, with a curve for each population of each tube or group of tubes."""

    kind: Literal["histograms"] = "histograms"
    channel: Text | int
    populations: Annotated[tuple[Text | None, ...], Field(min_length=1)] = (None,)
    conditions: tuple[Text, ...] = ()  # order and name the curves; the last also colours them
    pooled: bool = False  # one curve for all tubes that share those conditions
    layout: Literal["stacked", "overlaid"] = "stacked"
    height: Literal["maximum", "area"] = "maximum"
    smoothing: Annotated[float, Field(ge=FACTOR_RANGE[0], le=FACTOR_RANGE[1])] = 1.0  # × automatic bandwidth
    gates: bool = True
    colours: dict[Text, Colour] = Field(default_factory=dict)  # by the names in the description's `key`


class ConditionPlot(Definition):
    """A statistic of every tube, against a condition or on its plate."""

    kind: Literal["condition"] = "condition"
    measure: Measure = Measure()
    shown_as: Literal["groups", "doses", "plate"] = "groups"
    x: Text | None = None  # a condition; None gives each tube a place of its own
    split_by: Text | None = None  # a condition, each of whose values is a series
    log_values: bool = False
    interval: Literal["confidence", "sd", "sem"] | None = None  # None: SD if a group has just two tubes
    test: Literal["welch", "paired", "mann-whitney", "none"] = "welch"
    paired_by: Text | None = None  # the condition, such as a donor, that pairs tubes for the paired test
    # With the control along `x`; with the control series at each `x`; or every pair along `x`.
    compare: Literal["along", "across", "pairs"] = "along"
    control: Text | None = None  # None is the first value, or one that is named as a control
    colours: dict[Text, Colour] = Field(default_factory=dict)  # by the names in the description's `key`


ResultPlot = Annotated[HistogramPlot | ConditionPlot, Field(discriminator="kind")]
