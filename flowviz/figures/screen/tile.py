"""A small map as plain SVG. Plotly needs tens of milliseconds a plot, too long for a plate of them."""

from functools import partial
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike
from pydantic_core import to_json

from flowviz.figures import palette
from flowviz.figures.description import DrawnAxis, GateLabel, MapFigure, shortened
from flowviz.figures.screen.parts import Json, dots_image, node
from flowviz.figures.thinning import strokes

SIDE = 2000  # SVG units across the plot
FINE = 1000  # steps in each unit for a line's vertices, so that rounding cannot move it past a pile
LEFT, TOP, SPARE = 520, 60, 640
TYPE = 118

_node = partial(node, svg=True)


def tile(figure: MapFigure) -> Json:
    def path(x: ArrayLike, y: ArrayLike) -> str:
        points = np.rint(np.column_stack([figure.x.fractions(x), 1 - figure.y.fractions(y)]) * SIDE * FINE)
        is_gap = np.isnan(points[:, 0])
        # A gap counts as the origin, so that the step after it is to the start of the next ring.
        steps = np.diff(np.nan_to_num(points), axis=0, prepend=0)[~is_gap].astype(int).ravel().tolist()
        ends = [0, *(2 * np.cumsum(~is_gap)[is_gap]).tolist(), len(steps)]
        return "".join(f"M0 0m{to_json(steps[a:b]).decode()[1:-1]}" for a, b in pairwise(ends) if a < b)

    lines = strokes(figure.contours)
    content = []
    if figure.dots:
        content.append(
            _node(
                "image",
                href=dots_image(figure.dots, figure.x, figure.y)["source"],
                width="100%",
                height="100%",
            )
        )
    for i, fill in enumerate(figure.fills or []):
        content.append(
            _node("path", d=path(lines.x[lines.contour == i], lines.y[lines.contour == i]), fill=fill)
        )
    content.append(
        _node("path", d=path(lines.x, lines.y), fill="none", stroke=figure.line_colour, stroke_width=8 * FINE)
    )
    outlines = "".join(path(*line.T) for gate in figure.gates for line in gate.lines)
    content.append(
        _node(
            "path",
            className="outlines",
            d=outlines,
            fill="none",
            stroke=palette.ALERT,
            stroke_width=14 * FINE,
        )
    )
    return _node(
        "svg",
        _node("svg", *content, width=SIDE, height=SIDE, viewBox=f"0 0 {SIDE * FINE} {SIDE * FINE}"),
        _node(
            "rect",
            className="plot-frame",
            fill="none",
            stroke=palette.INK,
            stroke_width=10,
            width=SIDE,
            height=SIDE,
        ),
        *_axis(figure.x, upright=False),
        *_axis(figure.y, upright=True),
        *(text for gate in figure.gates for label in gate.labels for text in _label(label)),
        viewBox=f"{-LEFT} {-TOP} {SIDE + SPARE} {SIDE + SPARE - 200}",
        font_size=TYPE,
        fill=palette.INK,
    )


def _axis(axis: DrawnAxis, upright: bool) -> list[Json]:
    def places(positions: tuple[float, ...]) -> list[int]:
        fractions = axis.fractions(positions)
        return [round(SIDE * at) for at in (1 - fractions if upright else fractions)]

    mark = "M0 {}h-{}" if upright else f"M{{}} {SIDE}v{{}}"
    major = places(axis.ticks.major)
    marks = [mark.format(at, 50) for at in major] + [mark.format(at, 26) for at in places(axis.ticks.minor)]
    labels = [
        _node("text", label, x=-70, y=at + 40, text_anchor="end")
        if upright
        else _node("text", label, x=at, y=SIDE + 180, text_anchor="middle")
        for at, label in zip(major, axis.ticks.labels, strict=True)
        if label
    ]
    place = f"translate(-400 {SIDE / 2}) rotate(-90)" if upright else f"translate({SIDE / 2} {SIDE + 335})"
    title = _node("text", shortened(axis.title, 32), transform=place, text_anchor="middle")
    return [_node("path", d="".join(marks), stroke=palette.INK, stroke_width=8), *labels, title]


def _label(label: GateLabel) -> list[Json]:
    base = (1 - label.y) * SIDE + (0.9 if label.up else -1.3) * TYPE
    look: Json = {"fill": palette.ALERT, "stroke": "#fff", "stroke_width": 30, "paint_order": "stroke"}
    anchor = ("start", "middle", "end")[round(2 * label.across)]
    return [
        _node("text", text, x=label.x * SIDE, y=base + row * 1.1 * TYPE, text_anchor=anchor, **look)
        for row, text in enumerate((label.name, label.percent))
    ]
