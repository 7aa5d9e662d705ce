"""Histograms, points by condition and plates on Matplotlib axes.

Each keeps within the axes' box and the margins that a map's labels take. Where it needs more room, for a
key or for long labels, it makes the axes smaller.
"""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.lines import Line2D
from matplotlib.patches import Circle

from flowviz.figures import palette
from flowviz.figures.description import DrawnAxis
from flowviz.figures.paper.pen import Pen
from flowviz.figures.result_description import (
    FILL_OPACITY,
    HistogramsFigure,
    KeyEntry,
    PlateFigure,
    PointsFigure,
    ResultFigure,
)

LETTER = 0.6  # the width of an average one, in type sizes
SMALL = 0.88  # keys and notes, in type sizes
_MARKERS = "os^Dv<>p"


def draw_result(axes: Axes, figure: ResultFigure, pen: Pen) -> None:
    """Draw everything but the title."""
    if isinstance(figure, HistogramsFigure):
        _draw_histograms(axes, figure, pen)
    elif isinstance(figure, PointsFigure):
        _draw_points(axes, figure, pen)
    else:
        _draw_plate(axes, figure, pen)


def _size(axes: Axes) -> tuple[float, float]:
    """In points."""
    return axes.bbox.width * 72 / axes.figure.dpi, axes.bbox.height * 72 / axes.figure.dpi


def _shrink(axes: Axes, left: float = 0, right: float = 0, top: float = 0, bottom: float = 0) -> None:
    """By so many points on each side, but never to less than a third."""
    box, (width, height) = axes.get_position(), _size(axes)
    x, y = box.width / max(width, 1.5 * (left + right)), box.height / max(height, 1.5 * (top + bottom))
    axes.set_position(
        (
            box.x0 + left * x,
            box.y0 + bottom * y,
            box.width - (left + right) * x,
            box.height - (top + bottom) * y,
        )
    )


def _widest(texts: Sequence[str], size: float) -> float:
    return LETTER * size * max(map(len, texts), default=0)


def _label(axes: Axes, name: str, drawn: DrawnAxis, pen: Pen) -> None:
    axis, length = (axes.xaxis, _size(axes)[0]) if name == "x" else (axes.yaxis, _size(axes)[1])
    axis.set_ticks(drawn.ticks.major, drawn.ticks.labels)
    axis.set_ticks(drawn.ticks.minor, minor=True)
    axis.set_tick_params(which="minor", length=1.8, width=0.4)
    axes.set(**{f"{name}lim": drawn.bounds})
    letters = max(int((length + 4 * pen.size) / (LETTER * pen.size)), len(drawn.title) // 2 + 6)
    axis.set_label_text(textwrap.fill(drawn.title, letters))


def _line_style(colour: str, n: int, pen: Pen) -> dict[str, Any]:
    return (
        pen.series(palette.CATEGORIES[n % len(palette.CATEGORIES)])
        if pen.black_and_white
        else {"color": colour}
    )


def _marker(n: int) -> str:
    return _MARKERS[n % len(_MARKERS)]


def _draw_key(axes: Axes, key: Sequence[KeyEntry], handles: Sequence[Line2D], pen: Pen) -> None:
    """Above the plot, where it can hide no data."""
    shown = [(handle, entry.text) for handle, entry in zip(handles, key, strict=True) if entry.text]
    if not shown:
        return
    size, room = SMALL * pen.size, _size(axes)[0] + pen.size
    texts = [textwrap.fill(text, max(int(room / size / LETTER) - 3, 12)) for _, text in shown]
    columns = int(np.clip(room // (_widest([text for _, text in shown], size) + 2.6 * size), 1, len(texts)))
    lines = -(-len(texts) // columns) + sum(text.count("\n") for text in texts)
    _shrink(axes, top=(1.35 * lines + 0.3) * size)
    spacing = {"handlelength": 1.4, "handletextpad": 0.4, "columnspacing": 0.8, "labelspacing": 0.25}
    axes.legend(
        [handle for handle, _ in shown],
        texts,
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=columns,
        frameon=False,
        fontsize=size,
        borderpad=0,
        borderaxespad=0.3,
        **spacing,
    )


def _draw_histograms(axes: Axes, figure: HistogramsFigure, pen: Pen) -> None:
    order = {entry.colour: n for n, entry in enumerate(figure.key)}
    handles = [Line2D([], [], lw=1.2, **_line_style(e.colour, order[e.colour], pen)) for e in figure.key]
    _draw_key(axes, figure.key, handles, pen)
    gate, size = pen.ink(palette.ALERT), min(SMALL * pen.size, 0.95 * _size(axes)[1] / figure.y.bounds[1])
    if figure.stacked:
        left = _widest(figure.y.ticks.labels, size) - (2.6 if figure.y.title else 4.4) * pen.size
        right = _widest([curve.percents for curve in figure.curves], size) - 0.6 * pen.size
        _shrink(axes, left=max(left, 0), right=max(right, 0))
    _label(axes, "x", figure.x, pen)
    _label(axes, "y", figure.y, pen)
    axes.spines[["top", "right"]].set_visible(False)
    for curve in figure.curves:
        tops = curve.baseline + curve.heights
        if figure.stacked:
            fill = pen.tint(curve.colour)
            axes.fill_between(figure.positions, curve.baseline, tops, color=fill, alpha=FILL_OPACITY, lw=0)
            axes.plot(figure.positions, tops, color=pen.ink(curve.colour), lw=0.6)
            beside: dict[str, Any] = {
                "xytext": (2, 0),
                "textcoords": "offset points",
                "va": "bottom",
                "size": size,
            }
            axes.annotate(curve.percents, (figure.x.bounds[1], curve.baseline), color=gate, **beside)
        else:
            axes.plot(figure.positions, tops, lw=0.9, **_line_style(curve.colour, order[curve.colour], pen))
        axes.vlines(
            curve.edges, curve.baseline, curve.baseline + figure.edge_height, color=gate, lw=0.6, zorder=3
        )
    if figure.stacked:
        axes.spines["left"].set_visible(False)
        axes.tick_params("y", length=0, labelsize=size)
        for label in axes.get_yticklabels():
            label.set_verticalalignment("bottom")
    for bar in figure.bars:
        axes.plot(
            [bar.low, bar.high], [bar.y] * 2, color=gate, lw=0.7, marker="|", ms=3, mew=0.7, clip_on=False
        )
        axes.text(
            (bar.low + bar.high) / 2,
            bar.y,
            bar.name,
            ha="center",
            va="bottom",
            color=gate,
            size=SMALL * pen.size,
        )


def _draw_points(axes: Axes, figure: PointsFigure, pen: Pen) -> None:
    dots: list[dict[str, Any]] = [
        {
            "ls": "",
            "marker": _marker(n),
            "ms": (0.3 if s.crowded else 0.48) * pen.size,
            "mew": 0 if s.crowded else 0.3,
            "mec": "white",
            "color": pen.ink(s.colour),
        }
        for n, s in enumerate(figure.series)
    ]
    _draw_key(axes, figure.key, [Line2D([], [], **style) for style in dots], pen)
    labels = figure.x.ticks.labels
    room, widest = _size(axes)[0] / len(labels), _widest(labels, pen.size)
    slant = 0 if not figure.named_x or widest < room else 45 if room > 1.5 * pen.size else 90
    size = min(pen.size, room) if slant else pen.size
    if slant:
        _shrink(axes, bottom=max(_widest(labels, size) * np.sin(np.radians(slant)) - 0.6 * pen.size, 0))
    _label(axes, "x", figure.x, pen)
    _label(axes, "y", figure.y, pen)
    lines = axes.get_ylabel().count("\n") + 1
    _shrink(axes, left=max(_widest(figure.y.ticks.labels, pen.size) + (1.2 * lines - 3.5) * pen.size, 0))
    if slant:
        axes.set_xticklabels(
            labels, rotation=slant, ha="right", va="center", rotation_mode="anchor", size=size
        )
    axes.spines[["top", "right"]].set_visible(False)
    for series, style in zip(figure.series, dots, strict=True):
        colour, (x, mean, low, high) = style["color"], series.means.T
        axes.plot(*series.line.T, color=colour, lw=0.9, ls="-" if series.fitted else ":")
        axes.vlines(x, low, high, color=colour, lw=0.6)
        for level, reach, weight in ((mean, 0.5, 1.0), (low, 0.25, 0.6), (high, 0.25, 0.6)):
            axes.hlines(
                level, x - reach * figure.mean_width, x + reach * figure.mean_width, color=colour, lw=weight
            )
        axes.plot(*series.points.T, zorder=3, **style)
    for mark in figure.stars:
        axes.plot([mark.left, mark.right], [mark.y] * 2, color=pen.ink(mark.colour), lw=0.6)
        axes.text(
            (mark.left + mark.right) / 2,
            mark.y,
            mark.text,
            ha="center",
            va="baseline",
            color=pen.ink(mark.colour),
        )
    if figure.axis_break is not None:
        cut: dict[str, Any] = {"transform": axes.get_xaxis_transform(), "clip_on": False, "zorder": 4}
        gap = figure.axis_break + np.array([-0.01, 0.01]) * np.ptp(figure.x.bounds)
        axes.plot(gap, [0, 0], color="white", lw=2, solid_capstyle="butt", **cut)
        axes.plot(gap, [0, 0], ls="", marker=[(-0.5, -1), (0.5, 1)], ms=5, mew=0.6, color="black", **cut)


def _draw_plate(axes: Axes, figure: PlateFigure, pen: Pen) -> None:
    (width, height), n_rows, n_columns = _size(axes), len(figure.rows), len(figure.columns)
    pitch = min(width / n_columns, max(height - 2.6 * pen.size, height / 3) / n_rows)
    spare = height - n_rows * pitch - 1.2 * pen.size
    _shrink(axes, right=width - n_columns * pitch, top=1.2 * pen.size, bottom=spare)
    step = 1 if pitch > 1.3 * SMALL * pen.size else 2
    axes.set_xticks(range(0, n_columns, step), figure.columns[::step])
    axes.set_yticks(range(0, n_rows, step), figure.rows[::step])
    axes.set(xlim=(-0.5, n_columns - 0.5), ylim=(n_rows - 0.5, -0.5))
    axes.tick_params(length=0, labeltop=True, labelbottom=False, labelsize=SMALL * pen.size)
    axes.spines[:].set_visible(False)
    fills = {(well.row, well.column): pen.tint(well.colour) for well in figure.wells}
    for r, c in np.ndindex(n_rows, n_columns):
        axes.add_artist(
            Circle((c, r), 0.47, fc=fills.get((r, c), "white"), ec=pen.tint(palette.RULED), lw=0.4)
        )
    size = min(SMALL * pen.size, 0.88 * pitch / _widest([well.text for well in figure.wells], 1))
    for well in figure.wells if size >= 5 else ():  # smaller print is refused by journals
        axes.text(
            well.column,
            well.row,
            well.text,
            ha="center",
            va="center",
            size=size,
            color=pen.tint(well.text_colour),
        )
    unit = pen.size / (n_rows * pitch)
    bar = axes.inset_axes((0.05, -1.4 * unit, 0.9, 0.8 * unit), yticks=[])
    bar.imshow(
        [[to_rgb(pen.tint(c)) for c in figure.ramp]], extent=(*figure.scale.bounds, 0, 1), aspect="auto"
    )
    bar.set_xticks(figure.scale.ticks.major, figure.scale.ticks.labels)
    bar.set(
        xlim=figure.scale.bounds,
        xlabel=textwrap.fill(figure.scale.title, max(int(width / LETTER / pen.size), 20)),
    )
