"""`flowviz.plot`: the page's figures, shown inline or saved."""

import base64
import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from flowviz.analysis.channel_choice import key_of
from flowviz.analysis.settings import Analysis, Display, FigureChoice, Interval, Style
from flowviz.cytometry.matrix_choice import compensate
from flowviz.cytometry.sample import Sample
from flowviz.cytometry.scales import settable_parameters
from flowviz.density.contours.rules import rule_named
from flowviz.errors import FlowvizError
from flowviz.experiment import Experiment, Tube
from flowviz.experiment.lookup import population_named
from flowviz.experiment.tube import ChannelKey
from flowviz.figures.description import Sheet, format_of

if TYPE_CHECKING:
    from flowviz.figures.paper.sheet import Printed

INLINE_DPI = 150
_SMOOTHING = ("width_rule", "sensitivity", "pilot")


@dataclass(frozen=True, eq=False)
class Plot:
    """A figure that a notebook shows, and that `save` writes. `flowviz.plot` makes one."""

    sheet: Sheet
    choice: FigureChoice
    display: Display = field(default_factory=Display)

    def __repr__(self) -> str:
        return f"Plot({self.sheet.heading!r})"

    @property
    def legend(self) -> str:
        """The figure's legend, whether or not it is printed under the plots."""
        return self.sheet.legend

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the figure, in place of any file of that name. Text too small to print gives a warning.

        Args:
            path: Its ending, .pdf, .svg or .png, sets the format.
        """
        printed = self._printed(format_of(Path(path)))
        Path(path).write_bytes(printed.content)
        for warning in printed.warnings:
            warnings.warn(warning, stacklevel=2)

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        printed = self._printed("png", dpi=INLINE_DPI)
        return {"image/png": base64.b64encode(printed.content).decode(), "text/plain": repr(self)}

    def _printed(self, file_format: str, **options: float) -> "Printed":
        from flowviz.figures.paper.sheet import print_sheet  # late, so that `import flowviz` stays light

        return print_sheet(self.sheet, self.choice.but(file_format=file_format), self.display, **options)


def plot(
    source: Sample | Tube | Experiment | Sequence[Sample | Tube],
    x: ChannelKey | None = None,
    y: ChannelKey | None = None,
    *,
    population: str | None = None,
    figure: str | None = None,
    rule: str = "probability",
    style: Style = "dots",
    estimator: str = "adaptive",
    smoothing: float = 1.0,
    compensated: bool = True,
    x_scale: str | None = None,
    y_scale: str | None = None,
    x_range: Interval | None = None,
    y_range: Interval | None = None,
    height: str = "density",
    width: float | None = None,
    black_and_white: bool = False,
    legend: bool = True,
    **options: float | str | None,
) -> Plot:
    """Draw what the page would, on the same automatic scales.

    Args:
        source: A sample, or `experiment.tube(name)`, which comes with its gates, scales and compensation.
            Several of them, or an experiment, are drawn as a grid on the same axes. An experiment alone
            gives its figure sheet, if it has one, to which only the last three named options apply.
        x, y: Channels, by marker, name or position. By default, those that the page opens on.
        population: A gated population of a tube, by its name or its path, such as "Cells/T cells".
        figure: In place of one map, "four", "surface", "curves", "path", "estimators", "grid" or "overlay".
        rule: Where the contours lie: "probability", "density", "log" or "area".
        style: "dots", "lines", "filled" or "pseudocolour".
        estimator: A name that `flowviz.estimate` takes.
        smoothing: Times the automatic bandwidth, from 1/8 to 8.
        compensated: False shows the values as they were stored.
        x_scale, y_scale: "linear", "log", "logicle" or "arcsinh".
        x_range, y_range: The ends of the axis, in original units.
        height: What a surface's height shows, such as "density" or "log".
        width: Of the figure, in millimetres.
        black_and_white: Print without colour.
        legend: Print the legend under the plots.
        options: The rule's parameters, such as `step=0.1`; a scale's, such as `x_cofactor=150`; and the
            estimator's `width_rule`, `sensitivity` and `pilot`.
    """
    # Late, so that `import flowviz` stays light.
    from flowviz.figures.figure_sheet import describe_figure
    from flowviz.figures.sheets import Subject, describe_sheet

    if (
        isinstance(source, Experiment)
        and (x, y, population, figure) == (None,) * 4
        and source.document.figure.items
    ):
        output = source.document.figure.output
        asked = {
            "width": width,
            "black_and_white": black_and_white or None,
            "legend": None if legend else False,
        }
        chosen = FigureChoice.parse(dict(output) | {name: v for name, v in asked.items() if v is not None})
        return Plot(describe_figure(source)[0], chosen)
    tubes = _tubes(source)
    if not compensated:
        tubes = [replace(tube, compensation="none") for tube in tubes]
    tube, channels = _first_with(tubes, x, y)
    plane = tube.plane(*channels, population_named(tube.gates, population))
    axes = {}
    for name, axis, scale, limits in (("x", plane.x, x_scale, x_range), ("y", plane.y, y_scale, y_range)):
        given = {
            key: options.pop(f"{name}_{key}") for key in settable_parameters() if f"{name}_{key}" in options
        }
        start = {"channel": axis.channel, "scale": scale} if scale else axis.model_dump()
        axes[name] = type(axis).parse(start | given | dict(zip(("low", "high"), limits or (), strict=False)))
    tuning = {name: options.pop(name) for name in _SMOOTHING if name in options}
    if unknown := sorted(options.keys() - {each.name for each in rule_named(rule).parameters}):
        raise FlowvizError(
            f"plot has no option {unknown[0]!r} with the rule {rule!r}. See help(flowviz.plot)."
        )
    content = figure or (rule if isinstance(source, Sample | Tube) else "grid")
    view: dict[str, Any] = {
        "plane": plane.but(**axes),
        "rule": rule,
        "parameters": {rule: options},
        "style": style,
    }
    analysis = Analysis.parse(
        {
            "view": view | {"smoothing": {"estimator": estimator, "factor": smoothing, **tuning}},
            "display": {"height": height},
            "figure": {
                "content": content,
                "width": width,
                "black_and_white": black_and_white,
                "legend": legend,
            },
        }
    )
    sheet = describe_sheet(Subject(tube.sample, analysis, tubes, tube=tube))
    return Plot(replace(sheet, panels=list(sheet.panels)), analysis.figure, analysis.display)


def _tubes(source: object) -> list[Tube]:
    if isinstance(source, Experiment):
        source = list(source.tubes())
    given: list[Any] = list(source) if isinstance(source, list | tuple) else [source]
    if not given or not all(isinstance(each, Sample | Tube) for each in given):
        raise FlowvizError(
            "plot takes samples, tubes or an experiment. Open a file with flowviz.read, or an array with "
            "flowviz.Sample.from_array."
        )
    return [each if isinstance(each, Tube) else Tube(each, each.name) for each in given]


def _first_with(
    tubes: list[Tube], x: ChannelKey | None, y: ChannelKey | None
) -> tuple[Tube, tuple[ChannelKey, ChannelKey]]:
    """The first tube that has these channels, and what its settings call them."""
    refusals = []
    for tube in tubes:
        try:
            sample = compensate(tube.sample, tube.compensation)
            named = [None if key is None else key_of(sample, sample.channel(key)) for key in (x, y)]
        except FlowvizError as refusal:
            refusals.append(refusal)
            continue
        first, second = tube.default_channels
        across, up = named
        if across is None:
            across = first if first != up else second
        if up is None:
            up = second if second != across else first
        return tube, (across, up)
    raise refusals[0]
