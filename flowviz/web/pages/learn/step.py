"""What a step is, and the parts that every step is built from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal

from dash import dcc, html
from dash.development.base_component import Component
from pydantic import Field

from flowviz.analysis.channel_choice import default_plane
from flowviz.analysis.maps import Smoothed, map_under, smooth
from flowviz.analysis.settings import FACTOR_RANGE, Settings, View
from flowviz.cytometry.sample import Sample
from flowviz.density.contours.rules import RULES
from flowviz.figures.description import MapFigure
from flowviz.figures.maps import describe_map
from flowviz.figures.screen.flat import map_figure
from flowviz.figures.screen.projector import for_projector
from flowviz.web.storage.experiments import EXAMPLE
from flowviz.web.widgets import plot
from flowviz.web.wiring.painters import Painting
from flowviz.web.wiring.registry import Json
from flowviz.web.wiring.sections import Changes, Section

RULE_TITLES = {name: rule.title for name, rule in RULES.items()}
RARE_SHARES = (0.25, 0.15, 0.1, 0.06, 0.04, 0.02, 0.01, 0.005, 0.002, 0.0005)
FEW_DOTS = 1000  # up to this many are drawn bolder
TENTHS = {"probability": {"step": 0.1}}  # few enough lines to tell apart on a projector


class Controls(Settings):
    """Where each step's control stands."""

    cells: Literal[200, 1000, 10_000] | None = 1000
    factor: Annotated[float, Field(ge=FACTOR_RANGE[0], le=FACTOR_RANGE[1])] = 1.0
    guess: Annotated[int, Field(ge=0, le=100)] | None = None
    sliced_by: str = "density"
    band: Annotated[int, Field(ge=0)] = 2
    discussed: str = "density"
    rarity: Annotated[int, Field(ge=0, lt=len(RARE_SHARES))] = 0
    boundary: Annotated[int, Field(ge=0, le=100)] = 36
    channels: Literal[2, 3] = 2
    compared: Literal["tubes", "alike", "treated"] = "tubes"
    bump: Literal["A", "B", "C"] | None = None


LEARN = Section("learn", Controls, stored=False)


@dataclass
class Scene:
    """A step as it stands: what it says on the left, what it finds on the right, and its panels."""

    lesson: str
    finding: str
    source: str  # the data on show
    painting: Painting = field(default_factory=Painting)

    def show(self, name: str, figure: Json, remark: str = "") -> None:
        self.painting.plots[f"learn-{name}"] = for_projector(figure)
        self.painting.text[f"learn-{name}-remark"] = remark

    def show_map(self, name: str, figure: MapFigure, remark: str = "") -> None:
        self.show(name, bare_map(figure), remark)


@dataclass(frozen=True)
class Step:
    title: str
    sample: str  # the name of a simulated one
    panels: Callable[[], list[Component]]
    controls: Callable[[], list[Component]]
    watches: tuple[str, ...]  # fields of `Controls`
    draw: Callable[[Sample, Controls], Scene]
    in_dashboard: Callable[[Controls], Changes]  # those that show the same view
    page: str = "maps"
    example: str = EXAMPLE  # the experiment that holds `sample`
    channels: tuple[str, str] | None = None  # to open it on, if not its usual pair


def opening_view(sample: Sample, **changes: object) -> tuple[View, Smoothed]:
    """The sample as the dashboard first shows it, but for some changes."""
    view = View(plane=default_plane(sample)).but(**changes)
    return view, smooth(sample, view.plane, view.smoothing)


def rule_map(rule: str, view: View, smoothed: Smoothed) -> MapFigure:
    return describe_map(smoothed, map_under(rule, smoothed.density, view), view.style)


def bare_map(figure: MapFigure) -> Json:
    """Without the count of events, which the step gives once for all its panels."""
    return map_figure(replace(figure, note=""))


def source_of(sample: Sample, n_events: int | None = None) -> str:
    return f"{sample.name}, {n_events or sample.n_events:,} cells"


def panel(name: str, title: str, *extras: Component, kind: str = "square", **attributes: Any) -> html.Section:
    remark = html.P(id=f"learn-{name}-remark", className="remark")
    parts = [html.H3(title), plot(f"learn-{name}", title, kind), *extras, remark]
    return html.Section(parts, className=f"card panel-{name}", **attributes)


def curtain(words: str, **attributes: Any) -> html.Section:
    """In place of a panel that would give the answer away."""
    return html.Section([html.B("?"), html.P(words)], className="card curtain", **attributes)


def slider(slider_id: str, last: int, marks: Any) -> dcc.Slider:
    return dcc.Slider(0, last, 1, marks, id=slider_id, included=False, allow_direct_input=False)


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
