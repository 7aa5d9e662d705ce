"""One lettered part of the figure sheet, described: its plots, and what the legend must say of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from flowviz.analysis.axes import Axis
from flowviz.experiment import Tube
from flowviz.figures.description import Panel


@dataclass(frozen=True, eq=False)
class Part:
    panels: dict[str, Panel]  # by a key that stays with the plot when others come and go
    sentence: str  # what it shows
    methods: Sequence[str] = ()  # sentences that other parts may share
    axes: Sequence[Axis] = ()  # whose scales the legend states
    tubes: Sequence[Tube] = ()
    populations: Sequence[str | None] = ()  # whose gates decide it, or are drawn on it
    colours: dict[str, str] = field(default_factory=dict)  # those that can be chosen, by name
    span: tuple[int, int] | None = None  # the columns and rows that suit it, if not one cell for each plot
