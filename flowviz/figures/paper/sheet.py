"""Lays a sheet out at its printed size, and saves it."""

import io
import math
import textwrap
import threading
import warnings
from dataclasses import dataclass
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from flowviz.analysis.settings import Display, FigureChoice
from flowviz.figures import palette
from flowviz.figures.description import Blank, MapFigure, Panel, Sheet, SurfaceFigure, shortened
from flowviz.figures.paper.flat import draw_curve, draw_curves, draw_map
from flowviz.figures.paper.pen import Pen
from flowviz.figures.paper.surface import draw_surface

MM_PER_INCH, POINTS_PER_INCH = 25.4, 72
USUAL_WIDTHS = {1: 88, 2: 180, 3: 180}  # millimetres, by columns: journals' single and double column
WIDTH_PER_COLUMN = 45
DOTS_PER_INCH = 300
MOST_PIXELS = 60e6
# Around each plot, in multiples of the type size.
LEFT, RIGHT, ABOVE, BELOW = 5.3, 1.5, 4.5, 4.0
LINE, LETTER = 1.35, 0.55
STYLE: dict[Any, Any] = {
    "axes.linewidth": 0.6,
    **{f"{axis}tick.major.{name}": value for axis in "xy" for name, value in (("width", 0.6), ("pad", 2))},
    "grid.linewidth": 0.3,
    "text.parse_math": False,  # a $ in a label is a dollar sign
    "svg.fonttype": "none",  # text stays editable
    "pdf.fonttype": 42,
}
_one_at_a_time = threading.Lock()  # Matplotlib's style is global


@dataclass(frozen=True)
class _Canvas:
    """A figure measured in points from its top left corner."""

    figure: Figure
    pen: Pen

    def place(self, x: float, y: float) -> tuple[float, float]:
        width, height = self.figure.get_size_inches() * POINTS_PER_INCH
        return x / width, 1 - y / height

    def axes(self, x: float, y: float, width: float, height: float, **options: Any) -> Axes:
        (left, top), (right, bottom) = self.place(x, y), self.place(x + width, y + height)
        return self.figure.add_axes((left, bottom, right - left, top - bottom), **options)

    def write(self, x: float, y: float, text: str, size: float, room: float = math.inf, **style: Any) -> None:
        """Text at `size` times the usual, made smaller and then shorter to fit in `room`."""
        size *= self.pen.size
        letter = LETTER * (1.15 if "weight" in style else 1)
        size = max(min(size, room / letter / max(len(text), 1)), 0.75 * size)
        if len(text) * letter * size > room + 1:
            text = shortened(text, int(room / letter / size))
        self.figure.text(*self.place(x, y), text, size=size, va="top", **style)


def render(sheet: Sheet, choice: FigureChoice, display: Display) -> bytes:
    millimetres = choice.width or USUAL_WIDTHS.get(sheet.columns, WIDTH_PER_COLUMN * sheet.columns)
    width = millimetres / MM_PER_INCH * POINTS_PER_INCH
    cell = width / sheet.columns
    pen = Pen(choice.black_and_white, min(max(cell / 27, min(5, cell / 20)), max(8, cell / 45)))
    em = pen.size
    side = cell - (LEFT + RIGHT) * em
    row = side + (ABOVE + BELOW) * em
    top = 2.4 * em if sheet.heading else 0
    panels = list(sheet.panels)
    keys = [overlay for p in panels if isinstance(p, MapFigure) for overlay in p.overlays]
    keys_top = top + row * math.ceil(len(panels) / sheet.columns)
    legend_top = keys_top + (1.6 * len(keys) + 0.5) * em
    letters = int((width - 2 * em) / (0.78 * LETTER * em))
    unbroken = shortened(sheet.legend, 4000).replace(" %", "\xa0%").replace(" = ", "\xa0=\xa0")
    legend = textwrap.wrap(unbroken, letters) if choice.legend else []
    height = legend_top + (0.82 * LINE * len(legend) + 0.6) * em

    with _one_at_a_time, matplotlib.rc_context(STYLE | {"font.size": em}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # it prints users' text; the figure shows a box
        canvas = _Canvas(Figure(figsize=(width / POINTS_PER_INCH, height / POINTS_PER_INCH)), pen)
        canvas.write(em, 0.7 * em, shortened(sheet.heading, 300), 1.05, width - 2 * em)
        for i, panel in enumerate(panels):
            x, y = i % sheet.columns * cell + LEFT * em, top + i // sheet.columns * row + ABOVE * em
            _draw_panel(canvas, panel, x, y, side, display)
        if keys:
            lines = [Line2D([], [], label=key.name, lw=1.2, **pen.series(key.colour)) for key in keys]
            # Labels are given apart: Matplotlib leaves out a line whose own label starts with "_".
            key_box: dict[str, Any] = {
                "loc": "upper left",
                "bbox_to_anchor": canvas.place(em, keys_top),
                "borderaxespad": 0,
            }
            canvas.figure.legend(lines, [key.name for key in keys], frameon=False, borderpad=0, **key_box)
        canvas.write(em, legend_top, "\n".join(legend), 0.82, linespacing=LINE)
        saved = io.BytesIO()
        dpi = min(DOTS_PER_INCH, math.sqrt(MOST_PIXELS / width / height) * POINTS_PER_INCH)
        canvas.figure.savefig(saved, format=choice.file_format, dpi=dpi)
    return saved.getvalue()


def _draw_panel(canvas: _Canvas, panel: Panel, x: float, y: float, side: float, display: Display) -> None:
    pen, em = canvas.pen, canvas.pen.size
    if isinstance(panel, tuple):
        return draw_curves(canvas.axes(x, y, side, side), panel, pen)
    muted, room = pen.tint(palette.MUTED), side + (RIGHT - 0.3) * em
    notes = [] if isinstance(panel, Blank) else [panel.caption, getattr(panel, "note", "")]
    notes = list(filter(None, notes))
    canvas.write(x, y - (1.5 + 1.2 * len(notes)) * em, shortened(panel.title, 200), 1.08, room, weight="bold")
    for line, note in enumerate(reversed(notes)):
        canvas.write(x, y - (1.3 + 1.2 * line) * em, note, 0.85, room, color=muted)
    if isinstance(panel, Blank):
        reason = textwrap.fill(shortened(panel.reason, 200), int(side / (LETTER * em)))
        return canvas.write(x, y, reason, 1, color=muted)
    if isinstance(panel, SurfaceFigure):
        box = (x - 3 * em, y - 2 * em, side + 4 * em, side + 5 * em)
        axes = canvas.axes(*box, projection="3d", computed_zorder=False, facecolor="none")
        return draw_surface(axes, panel, display, pen)
    strip = 0.15 * side if panel.marginals else 0
    draw_map(canvas.axes(x, y + strip, side - strip, side - strip), panel, pen)
    if panel.marginals:
        above, beside = panel.marginals
        axes = canvas.axes(x, y, side - strip, 0.93 * strip, xlim=panel.x.bounds, ylim=(0, above.top))
        draw_curve(axes, above, pen)
        axes.set_axis_off()
        box = (x + side - 0.93 * strip, y + strip, 0.93 * strip, side - strip)
        axes = canvas.axes(*box, xlim=(0, beside.top), ylim=panel.y.bounds)
        draw_curve(axes, beside, pen, upright=True)
        axes.set_axis_off()
    return None
