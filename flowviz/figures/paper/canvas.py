"""One plot with its title and notes, in a box on a page that is measured in points."""

import math
from dataclasses import dataclass, field
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from flowviz.analysis.settings import Display, Interval
from flowviz.figures import palette
from flowviz.figures.description import Blank, Panel, SurfaceFigure, shortened
from flowviz.figures.paper.flat import draw_curve, draw_curves, draw_map
from flowviz.figures.paper.frame import Stamps
from flowviz.figures.paper.layout import Box
from flowviz.figures.paper.lettering import POINTS_PER_INCH, fitted, wrapped
from flowviz.figures.paper.pen import Pen
from flowviz.figures.paper.plot import Plot
from flowviz.figures.paper.results import draw_result
from flowviz.figures.paper.surface import draw_surface
from flowviz.figures.result_description import ResultFigure
from flowviz.figures.thinning import ThinnedMap

# Around each plot, in multiples of the type size.
LEFT, RIGHT, BELOW = 5.4, 1.3, 3.8
TITLE, NOTE = 2.1, 1.2  # the height of a title, and of each note under it


@dataclass(frozen=True)
class Canvas:
    """A figure measured in points from its top left corner."""

    figure: Figure
    pen: Pen
    display: Display
    stamps: Stamps = field(default_factory=Stamps)  # used where the sheet is crowded

    def place(self, x: float, y: float) -> tuple[float, float]:
        width, height = self.figure.get_size_inches() * POINTS_PER_INCH
        return x / width, 1 - y / height

    def axes(self, x: float, y: float, width: float, height: float, **options: Any) -> Axes:
        (left, top), (right, bottom) = self.place(x, y), self.place(x + width, y + height)
        return self.figure.add_axes((left, bottom, right - left, top - bottom), **options)

    def plot(self, box: tuple[float, float, float, float], x: Interval, y: Interval) -> Plot:
        return Plot(self.figure, Box(*box), x, y)

    def write(self, x: float, y: float, text: str, size: float, room: float = math.inf, **style: Any) -> None:
        """Text at `size` times the usual, made smaller and then shorter to fit in `room`."""
        if not text:
            return
        size *= self.pen.size
        if room < math.inf:
            text, size = fitted(shortened(text, 300), size, room, "weight" in style)
        self.figure.text(*self.place(x, y), text, size=size, va="top", **style)


def notes_of(panel: Panel, room: float, em: float) -> list[str]:
    """The lines under a plot's title. They wrap, so that no number in them is cut."""
    notes = [getattr(panel, name, "") for name in ("caption", "note")]
    return [line for note in notes for line in wrapped(note, 0.85 * em, room - (LEFT + 0.3) * em)]


def draw_panel(canvas: Canvas, panel: Panel, box: Box, above: float) -> Plot | None:
    """Draw a plot in `box`, leaving so many points `above` it for its title. A map is returned."""
    pen, em = canvas.pen, canvas.pen.size
    x, y = box.x + LEFT * em, box.y + above
    width, height = (max(n, em) for n in (box.width - (LEFT + RIGHT) * em, box.height - above - BELOW * em))
    side = min(width, height)
    if isinstance(panel, tuple):
        heights = 0, max(curve.top for curve in panel)
        draw_curves(canvas.plot((x, y, side, side), panel[0].axis.bounds, heights), panel, pen)
        return None
    muted, notes = pen.tint(palette.MUTED), notes_of(panel, box.width, em)
    canvas.write(
        x,
        y - (TITLE - 0.6 + NOTE * len(notes)) * em,
        panel.title,
        1.08,
        width + (RIGHT - 0.3) * em,
        weight="bold",
    )
    for line, note in enumerate(reversed(notes)):
        canvas.write(x, y - (1.3 + NOTE * line) * em, note, 0.85, color=muted)
    if isinstance(panel, ThinnedMap):
        return _draw_map(canvas, panel, x, y, side)
    if isinstance(panel, SurfaceFigure):
        around = (x - 3 * em, y - 2 * em, side + 4 * em, side + 5 * em)
        axes = canvas.axes(*around, projection="3d", computed_zorder=False, facecolor="none")
        draw_surface(axes, panel, canvas.display, pen)
    elif isinstance(panel, ResultFigure):
        draw_result(canvas.axes(x, y, width, height), panel, pen)
    elif isinstance(panel, Blank):
        canvas.write(x, y, "\n".join(wrapped(shortened(panel.reason, 200), em, width)), 1, color=muted)
    return None


def _draw_map(canvas: Canvas, panel: ThinnedMap, x: float, y: float, side: float) -> Plot:
    pen, strip = canvas.pen, 0.15 * side if panel.marginals else 0
    plot = canvas.plot((x, y + strip, side - strip, side - strip), panel.x.bounds, panel.y.bounds)
    draw_map(plot, panel, pen, canvas.stamps if pen.crowded else None)
    if panel.marginals:
        above, beside = panel.marginals
        box = (x, y, side - strip, 0.93 * strip)
        draw_curve(canvas.plot(box, panel.x.bounds, (0, above.top)), above, pen)
        box = (x + side - 0.93 * strip, y + strip, 0.93 * strip, side - strip)
        draw_curve(canvas.plot(box, (0, beside.top), panel.y.bounds), beside, pen, upright=True)
    return plot
