"""The figure that a user has put together, described under the experiment's present gates."""

import math
from collections.abc import Sequence
from dataclasses import replace

from flowviz.density.contours.rules import RULES
from flowviz.errors import FlowvizError
from flowviz.experiment import Document, Experiment
from flowviz.experiment.difference_plot import DifferencePlot
from flowviz.experiment.figure import FigureItem, FigureSheet, MapPlot
from flowviz.figures.description import Blank, Block, GateLabel, MapFigure, Panel, Sheet
from flowviz.figures.differences import difference_part
from flowviz.figures.figure_legend import figure_legend
from flowviz.figures.map_parts import map_part
from flowviz.figures.parts import Part
from flowviz.figures.result_parts import result_part
from flowviz.figures.sheets import content_named

FAILED = "Not drawn"
_NAMES = {
    "path": "Gating path",
    "grid": "Maps",
    "overlay": "Overlay",
    "differences": "Differences",
    **dict.fromkeys(RULES, "Map"),
}


def describe_figure(experiment: Experiment, seconds: float | None = None) -> tuple[Sheet, list[Part]]:
    """The experiment's figure, and a part for each of its items. For `seconds`, see `describe_result`."""
    figure = experiment.document.figure
    if not figure.items:
        raise FlowvizError("The figure has no plots yet. Add some on the Results page’s Figure tab.")
    parts = [describe_part(experiment, item, seconds) for item in figure.items]
    return _sheet(figure, parts), parts


def describe_part(experiment: Experiment, item: FigureItem, seconds: float | None = None) -> Part:
    """One that cannot be drawn says why in its place, so that it does not cost the others."""
    try:
        if isinstance(item.plot, MapPlot):
            return map_part(experiment, item.plot, item.colours)
        if isinstance(item.plot, DifferencePlot):
            return difference_part(experiment, item.plot)
        return result_part(experiment, item.plot, item.colours, seconds)
    except FlowvizError as refusal:
        return Part({"": Blank(FAILED, str(refusal))}, f"{FAILED}. {refusal}")


def part_name(document: Document, item: FigureItem) -> str:
    """Such as "Gating path: T cells". It reads no events."""
    plot = item.plot
    if not isinstance(plot, MapPlot | DifferencePlot):
        return plot.title or ("Histograms" if plot.kind == "histograms" else "Plot by condition")
    content = plot.content if isinstance(plot, MapPlot) else plot.kind
    kind = _NAMES.get(content) or content_named(content).title.removeprefix("The ").capitalize()
    shown = document.gates.population(plot.population).name if plot.population in document.gates else ""  # type: ignore[arg-type]
    return ": ".join(filter(None, [kind, shown]))


def undrawn(figure: FigureSheet, parts: Sequence[Part]) -> list[str]:
    """A sentence for each plot that shows a reason in place of its data."""
    return [
        f"Part {figure.letter(position) or position + 1}: {panel.reason}"
        for position, part in enumerate(parts)
        for panel in part.panels.values()
        if isinstance(panel, Blank)
    ]


def span_of(item: FigureItem, part: Part, columns: int) -> tuple[int, int]:
    """The columns and rows that an item takes on a sheet of so many `columns`."""
    across = min(item.across or (part.span[0] if part.span else len(part.panels)), columns)
    if part.span or len(part.panels) == 1:
        return across, item.down or (part.span[1] if part.span else across)
    return across, item.down or math.ceil(len(part.panels) / across)


def _sheet(figure: FigureSheet, parts: Sequence[Part]) -> Sheet:
    blocks = [
        Block(
            [_edited(panel, key, item) for key, panel in part.panels.items()],
            *span_of(item, part, figure.columns),
            figure.letter(position),
            item.heading,
            item.plot.display if isinstance(item.plot, MapPlot | DifferencePlot) else None,
        )
        for position, (item, part) in enumerate(zip(figure.items, parts, strict=True))
    ]
    return Sheet("", blocks, figure.columns, figure_legend(figure, parts), figure.text_size)


def _edited(panel: Panel, key: str, item: FigureItem) -> Panel:
    """With the user's title, and with gates' labels where they were dragged to."""
    if isinstance(panel, tuple):
        return panel
    panel = replace(panel, title=item.titles.get(key) or panel.title)  # type: ignore[type-var]
    if not isinstance(panel, MapFigure):
        return panel
    places = item.labels.get(key, {})

    def moved(label: GateLabel) -> GateLabel:
        if label.population not in places:
            return label
        x, y = places[label.population]
        return replace(label, x=x, y=y, across=0.5, up=0.5)

    gates = (replace(gate, labels=tuple(map(moved, gate.labels))) for gate in panel.gates)
    return replace(panel, gates=tuple(gates))
