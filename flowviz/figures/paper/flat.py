"""Maps and curves on paper."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.text import Annotation

from flowviz.cytometry.scales import Linear
from flowviz.figures import palette
from flowviz.figures.description import CurveFigure, DrawnAxis, DrawnGate, Mark
from flowviz.figures.paper.dots import draw_dots
from flowviz.figures.paper.frame import Stamps, draw_frame
from flowviz.figures.paper.lettering import width_of
from flowviz.figures.paper.pen import Pen
from flowviz.figures.paper.plot import Plot, Points, ring_path
from flowviz.figures.thinning import ThinnedMap, thin_lines

GATE_LABEL = "gate label of "  # with its population's id, this names the text, so that it can be found


def draw_map(plot: Plot, figure: ThinnedMap, pen: Pen, stamps: Stamps | None = None) -> None:
    width = figure.line_width * pen.size / 10
    if figure.dots:
        draw_dots(plot, figure.dots, pen)
    style = {"edgecolor": pen.ink(figure.line_colour), "lw": width}
    if figure.fills:
        for rings, fill in zip(figure.lines, figure.fills, strict=True):
            _draw_rings(plot, [rings], pen, facecolor=pen.tint(fill), **style)
    else:
        _draw_rings(plot, figure.lines, pen, **style)
    for overlay in figure.overlays:
        _draw_rings(plot, thin_lines(overlay.contours), pen, lw=width, **pen.series(overlay.colour))
    for gate in figure.gates:
        for line in gate.lines:
            plot.add_path(plot.place(line), None, edgecolor=_colour(gate, pen), lw=0.9, capstyle="round")
    draw_frame(plot, figure.x, figure.y, pen.size, stamps=stamps)
    for gate in figure.gates:
        _label_gate(plot, gate, pen)
    for mark in figure.marks:
        _draw_mark(plot, mark, pen)


def draw_curves(plot: Plot, curves: Sequence[CurveFigure], pen: Pen) -> None:
    for curve in curves:
        draw_curve(plot, curve, pen)
    low, high = plot.bounds[1].tolist()
    heights = DrawnAxis("Density", (low, high), replace(Linear().ticks(low, high), minor=()))
    draw_frame(plot, curves[0].axis, heights, pen.size, closed=False)


def draw_curve(plot: Plot, curve: CurveFigure, pen: Pen, upright: bool = False) -> None:
    style: dict[str, Any] = pen.series(curve.colour) if curve.colour else {"color": pen.ink(palette.BLUES[4])}
    line = np.column_stack([curve.positions, curve.heights])
    area = plot.place(np.vstack([line[0] * (1, 0), line, line[-1] * (1, 0)])[:, :: -1 if upright else 1])
    if not curve.colour:
        plot.add_path(area, None, facecolor=pen.tint(palette.BLUES[1]), lw=0)
    plot.add_path(area[1:-1], None, lw=0.9, **style)


def _draw_rings(plot: Plot, rings: Sequence[Points], pen: Pen, **style: Any) -> None:
    if any(map(len, rings)):
        positions, codes = ring_path(rings)
        points = plot.place(positions)
        # Digits are most of a large file, and a hundredth of a point is too little to print.
        plot.add_path(points.round(2) if pen.crowded else points, codes, **style)


def _colour(gate: DrawnGate, pen: Pen) -> object:
    return pen.ink(gate.colour or palette.ALERT)


def _label_gate(plot: Plot, gate: DrawnGate, pen: Pen) -> None:
    size, side = 0.88 * pen.size, plot.size[0]
    for label in gate.labels:
        lines = list(filter(None, [label.name, label.percent]))
        width = (max(width_of(line, size) for line in lines) + 0.5 * size) / side
        height = (1.2 * len(lines) + 0.2) * size / side
        within_frame = (
            max(min(label.x, 1 - (1 - label.across) * width), label.across * width),
            max(min(label.y, 1 - (1 - label.up) * height), label.up * height),
        )
        plot.write(  # with no box behind it, which would wash out the cells there
            plot.corner + plot.size * within_frame,
            "\n".join(lines),
            ha=("left", "center", "right")[round(2 * label.across)],
            va=("bottom", "center", "top")[round(2 * label.up)],
            color=_colour(gate, pen),
            fontsize=size,
            label=GATE_LABEL + label.population,
        )


def _draw_mark(plot: Plot, mark: Mark, pen: Pen) -> None:
    if not all(low <= at <= high for at, (low, high) in zip((mark.x, mark.y), plot.bounds, strict=True)):
        return
    colour, point = pen.ink(mark.colour), plot.place([(mark.x, mark.y)])
    plot.add_dashes(point, (0.01, 0), edgecolor=colour, lw=3.5, capstyle="round", snap=False)
    label = Annotation(
        mark.label,
        tuple(point[0]),
        (0.55 * mark.offset[0], 0.55 * mark.offset[1]),
        xycoords="figure points",
        textcoords="offset points",
        ha="center",
        va="center",
        color="white",
        weight="bold",
        size="small",
        bbox={"facecolor": colour, "pad": 1, "lw": 0},
        arrowprops={"arrowstyle": "-", "color": colour, "lw": 0.6, "shrinkA": 0, "shrinkB": 0},
    )
    plot.add(label, clipped=False)
