"""Maps and curves on Matplotlib axes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from flowviz.density.contours.lines import Contour
from flowviz.density.grid import Grid
from flowviz.figures import palette
from flowviz.figures.description import CurveFigure, Dots, DrawnAxis, DrawnGate, MapFigure, Mark
from flowviz.figures.paper.lettering import POINTS_PER_INCH, fitted, width_of
from flowviz.figures.paper.pen import Pen

MOST_VECTOR_DOTS = 20_000  # more would make a file that drawing programs struggle to open
GATE_LABEL = "gate label of "  # with its population's id, this names the text, so that it can be found


def draw_map(axes: Axes, figure: MapFigure, pen: Pen) -> None:
    _frame(axes, figure.x, figure.y, pen)
    width = figure.line_width * pen.size / 10
    if figure.dots:
        _draw_dots(axes, figure.dots, figure.x, figure.y, pen)
    for i, contour in enumerate(figure.contours):
        fill = pen.tint(figure.fills[i]) if figure.fills else "none"
        _draw_contour(axes, contour, facecolor=fill, edgecolor=pen.ink(figure.line_colour), lw=width)
    for overlay in figure.overlays:
        for contour in overlay.contours:
            _draw_contour(axes, contour, fill=False, lw=width, **pen.series(overlay.colour))
    for gate in figure.gates:
        _draw_gate(axes, gate, pen)
    for mark in figure.marks:
        _draw_mark(axes, mark, pen)


def draw_curves(axes: Axes, curves: Sequence[CurveFigure], pen: Pen) -> None:
    _frame(axes, curves[0].axis, None, pen)
    axes.set(ylim=(0, max(curve.top for curve in curves)), ylabel="Density")
    axes.spines[["top", "right"]].set_visible(False)
    for curve in curves:
        draw_curve(axes, curve, pen)


def draw_curve(axes: Axes, curve: CurveFigure, pen: Pen, upright: bool = False) -> None:
    style: dict[str, Any] = pen.series(curve.colour) if curve.colour else {"color": pen.ink(palette.BLUES[4])}
    axes.plot(*(curve.positions, curve.heights)[:: -1 if upright else 1], lw=0.9, **style)
    if not curve.colour:
        fill = axes.fill_betweenx if upright else axes.fill_between
        fill(curve.positions, curve.heights, color=pen.tint(palette.BLUES[1]), lw=0)


def _length(axis: Axis) -> float:
    """In points."""
    box = axis.axes.get_window_extent()
    return (box.width if axis is axis.axes.xaxis else box.height) * POINTS_PER_INCH / axis.axes.figure.dpi


def label_axis(axis: Axis, drawn: DrawnAxis, pen: Pen) -> None:
    length = _length(axis)
    sizes = [
        width_of(text, pen.size) + 0.3 * pen.size if axis is axis.axes.xaxis else pen.size
        for text in drawn.ticks.labels
    ]
    places = drawn.fractions(drawn.ticks.major) * length
    axis.set_ticks(drawn.ticks.major, _apart(drawn.ticks.labels, places.tolist(), sizes))
    title, size = fitted(drawn.title, pen.size, length + 3 * pen.size)
    axis.set_label_text(title, fontsize=size)


def _apart(labels: Sequence[str], places: list[float], sizes: list[float]) -> list[str]:
    """The labels, less those that would run into each other on a small plot. Zero is the last to go."""
    zero = labels.index("0") if "0" in labels else 0
    kept: list[int] = []
    for i in sorted(range(len(labels)), key=lambda i: abs(i - zero)):
        if labels[i] and all(abs(places[i] - places[j]) >= (sizes[i] + sizes[j]) / 2 for j in kept):
            kept.append(i)
    return [label if i in kept else "" for i, label in enumerate(labels)]


def _frame(axes: Axes, x: DrawnAxis, y: DrawnAxis | None, pen: Pen) -> None:
    # Minor ticks are the markers of one line: as Matplotlib ticks they would take most of the time.
    minor: dict[str, Any] = {"ls": "", "color": "black", "markersize": 1.8, "mew": 0.4, "clip_on": False}
    label_axis(axes.xaxis, x, pen)
    axes.set_xlim(x.bounds)
    along_x = Line2D(x.ticks.minor, [0] * len(x.ticks.minor), marker=3, **minor)
    axes.add_artist(along_x).set_transform(axes.get_xaxis_transform())
    if y is not None:
        label_axis(axes.yaxis, y, pen)
        axes.set_ylim(y.bounds)
        along_y = Line2D([0] * len(y.ticks.minor), y.ticks.minor, marker=0, **minor)
        axes.add_artist(along_y).set_transform(axes.get_yaxis_transform())


def _draw_contour(axes: Axes, contour: Contour, **style: Any) -> None:
    codes = np.full(len(contour.vertices), Path.LINETO)
    codes[contour.ring_starts[:-1]] = Path.MOVETO
    codes[contour.ring_starts[1:] - 1] = Path.CLOSEPOLY
    axes.add_artist(PathPatch(Path(contour.vertices, codes), joinstyle="round", **style))


def _draw_dots(axes: Axes, dots: Dots, x: DrawnAxis, y: DrawnAxis, pen: Pen) -> None:
    across, up = Grid((x.bounds, y.bounds), len(dots.shades)).centres
    i, j = np.nonzero(dots.shades)
    shades = dots.shades[i, j]
    size = dots.size * pen.size / 10
    style: dict[str, Any] = {"ls": "", "marker": "o", "markersize": size, "mew": 0, "zorder": 0}
    for shade, rgb in enumerate(dots.colours, start=1):
        colour = (pen.ink if len(dots.colours) == 1 else pen.tint)(tuple(rgb / 255))
        these = shades == shade
        line = Line2D(
            across[i[these]], up[j[these]], color=colour, rasterized=len(i) > MOST_VECTOR_DOTS, **style
        )
        axes.add_artist(line)


def _draw_gate(axes: Axes, gate: DrawnGate, pen: Pen) -> None:
    colour = pen.ink(gate.colour or palette.ALERT)
    for line in gate.lines:
        axes.add_artist(Line2D(*line.T, color=colour, lw=0.9))
    size, side = 0.88 * pen.size, _length(axes.xaxis)
    for label in gate.labels:
        lines = list(filter(None, [label.name, label.percent]))
        width = (max(width_of(line, size) for line in lines) + 0.5 * size) / side
        height = (1.2 * len(lines) + 0.2) * size / side
        axes.text(  # with no box behind it, which would wash out the cells there
            max(min(label.x, 1 - (1 - label.across) * width), label.across * width),  # within the frame
            max(min(label.y, 1 - (1 - label.up) * height), label.up * height),
            "\n".join(lines),
            transform=axes.transAxes,
            ha=("left", "center", "right")[round(2 * label.across)],
            va=("bottom", "center", "top")[round(2 * label.up)],
            color=colour,
            fontsize=size,
            label=GATE_LABEL + label.population,
        )


def _draw_mark(axes: Axes, mark: Mark, pen: Pen) -> None:
    colour = pen.ink(mark.colour)
    axes.add_artist(Line2D([mark.x], [mark.y], marker="o", markersize=2.5, color=colour))
    axes.annotate(
        mark.label,
        (mark.x, mark.y),
        (0.55 * mark.offset[0], 0.55 * mark.offset[1]),
        textcoords="offset points",
        ha="center",
        va="center",
        color="white",
        weight="bold",
        size="small",
        bbox={"facecolor": colour, "pad": 1, "lw": 0},
        arrowprops={"arrowstyle": "-", "color": colour, "lw": 0.6, "shrinkA": 0, "shrinkB": 0},
    )
