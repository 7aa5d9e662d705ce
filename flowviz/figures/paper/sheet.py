"""Lays a sheet out at its printed size, and saves it."""

import dataclasses
import io
import math
import threading
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any, NamedTuple

import matplotlib
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text

from flowviz.analysis.settings import Display, FigureChoice
from flowviz.figures.description import Block, MapFigure, Panel, Sheet, shortened
from flowviz.figures.paper import lettering
from flowviz.figures.paper.canvas import BELOW, LEFT, NOTE, RIGHT, TITLE, Canvas, draw_panel, notes_of
from flowviz.figures.paper.flat import GATE_LABEL
from flowviz.figures.paper.layout import Box, divided, grid_places
from flowviz.figures.paper.lettering import POINTS_PER_INCH, SMALLEST_LEGIBLE, wrapped
from flowviz.figures.paper.pen import Pen
from flowviz.figures.paper.plot import Plot
from flowviz.figures.paper.short_font import pdf_font
from flowviz.figures.thinning import lightened
from flowviz.progress import stage, tracked

MM_PER_INCH = 25.4
USUAL_WIDTHS = {1: 88, 2: 180, 3: 180}  # millimetres, by columns: journals' single and double column
WIDTH_PER_COLUMN = 45
DOTS_PER_INCH = 300
MOST_PIXELS = 60e6
LONGEST_LEGEND = 20_000
LINE, HEADING, KEY_LINE = 1.35, 1.7, 1.4  # heights, in multiples of the type size
LEGEND_SIZE = 0.82
STYLE: dict[Any, Any] = {
    "axes.linewidth": 0.6,
    **{f"{axis}tick.major.{name}": value for axis in "xy" for name, value in (("width", 0.6), ("pad", 2))},
    "grid.linewidth": 0.3,
    "text.parse_math": False,  # a $ in a label is a dollar sign
    "text.hinting": "no_hinting",  # so that text is as wide in a preview as in the file
    "pdf.compression": 3,  # the usual 6 is slower, and saves under a tenth
    "svg.fonttype": "none",  # text stays editable
}
_one_at_a_time = threading.Lock()  # Matplotlib's style is global


class PrintedLabel(NamedTuple):
    """Where a gate's label and its map came to lie, in fractions of the page."""

    block: int
    panel: int
    population: str
    box: Box
    plot: Box


@dataclass(frozen=True)
class Printed:
    content: bytes
    millimetres: tuple[float, float]
    warnings: list[str]  # about text that a reader could not make out
    blocks: list[Box]  # in fractions of the page
    labels: list[PrintedLabel]


def render(sheet: Sheet, choice: FigureChoice, display: Display) -> bytes:
    """The file's content. See `print_sheet`."""
    return print_sheet(sheet, choice, display).content


def print_sheet(sheet: Sheet, choice: FigureChoice, display: Display, dpi: float = DOTS_PER_INCH) -> Printed:
    """Draw a sheet.

    Args:
        sheet: The plots and their legend.
        choice: The file's format and width, and whether it has colours and the legend.
        display: Where surfaces are seen from.
        dpi: The resolution of a PNG, and of the parts of other formats that are pixels.
    """
    millimetres = choice.width or USUAL_WIDTHS.get(sheet.columns, WIDTH_PER_COLUMN * sheet.columns)
    width = millimetres / MM_PER_INCH * POINTS_PER_INCH
    cell = width / sheet.columns
    em = sheet.text_size or min(max(cell / 27, min(6.5, cell / 20)), max(8, cell / 45))
    with stage(0, 0.5):  # a grid's plots are worked out only now
        blocks = [_block(each, sheet.columns) for each in sheet.panels]
    said = "".join(_words([sheet.heading, sheet.legend, blocks]))
    fonts, lacking = lettering.fonts_for(said)
    usual = pdf_font(said) if choice.file_format == "pdf" else lettering.USUAL_FONT
    style: dict[Any, Any] = STYLE | {
        "font.size": em,
        "font.family": list(dict.fromkeys([usual, lettering.USUAL_FONT, *(font.name for font in fonts)])),
        "pdf.fonttype": 42 if all(map(lettering.is_truetype, fonts)) else 3,
    }
    with _one_at_a_time, matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # our own warning names them all
        places, legend_top = _lay_out(blocks, sheet.columns, cell, em, 2.4 * em if sheet.heading else 0)
        words = shortened(sheet.legend, LONGEST_LEGEND) if choice.legend else ""
        legend = wrapped(words, LEGEND_SIZE * em, width - 2 * em)
        height = legend_top + (LEGEND_SIZE * LINE * len(legend) + 1.1) * em
        figure = Figure(figsize=(width / POINTS_PER_INCH, height / POINTS_PER_INCH))
        FigureCanvasAgg(figure)  # which measures the labels
        pen = Pen(choice.black_and_white, em, choice.file_format != "png", sheet.crowded)
        canvas = Canvas(figure, pen, display)
        canvas.write(em, 0.7 * em, sheet.heading, 1.05, width - 2 * em)
        labels = []
        for number, (block, place) in enumerate(zip(tracked(blocks, 0.5, 0.75), places, strict=True)):
            for index, plot in _draw_block(replace(canvas, display=block.display or display), block, place):
                labels += [
                    PrintedLabel(number, index, name.removeprefix(GATE_LABEL), _on_page(text), _on_page(plot))
                    for text in plot.get_children()
                    if (name := str(text.get_label())).startswith(GATE_LABEL)
                ]
        canvas.stamps.draw(figure)
        for n, line in enumerate(legend):
            canvas.write(em, legend_top + (0.5 + LEGEND_SIZE * LINE * n) * em, line, LEGEND_SIZE)
        saved = io.BytesIO()
        dpi = min(dpi, math.sqrt(MOST_PIXELS / width / height) * POINTS_PER_INCH)
        figure.savefig(saved, format=choice.file_format, dpi=dpi)
    return Printed(
        saved.getvalue(),
        (millimetres, millimetres * height / width),
        _warnings(figure, lacking),
        [Box(x / width, y / height, w / width, h / height) for (x, y, w, h), *_ in places],
        labels,
    )


def _block(part: Panel | Block, columns: int) -> Block:
    block = part if isinstance(part, Block) else Block([part])
    return replace(block, panels=list(map(lightened, block.panels)), across=min(block.across, columns))


class _Place(NamedTuple):
    whole: Box
    plots: Box  # without the headings of its row and the keys under it
    above: float  # each plot, for its title and notes


def _lay_out(
    blocks: Sequence[Block], columns: int, cell: float, em: float, top: float
) -> tuple[list[_Place], float]:
    """Each block's place, and where the last row ends. Plots in one row line up."""
    cells = grid_places([(block.across, block.down) for block in blocks], columns)
    rows = max((row + block.down for block, (row, _) in zip(blocks, cells, strict=True)), default=0)
    heads, aboves, feet = [0.0] * rows, [TITLE * em] * rows, [0.0] * rows
    for block, (row, _) in zip(blocks, cells, strict=True):
        room = _boxes(block, Box(0, 0, block.across * cell, block.down * cell))[0].width
        above = (TITLE + NOTE * max(len(notes_of(panel, room, em)) for panel in block.panels)) * em
        aboves[row : row + block.down] = [max(each, above) for each in aboves[row : row + block.down]]
        heads[row] = max(heads[row], HEADING * em * bool(block.heading))
        last = row + block.down - 1
        feet[last] = max(feet[last], KEY_LINE * em * len(_key(block, block.across * cell, em)))
    side = max(cell - (LEFT + RIGHT) * em, em)
    heights = (sum(each) + side + BELOW * em for each in zip(heads, aboves, feet, strict=True))
    tops, places = list(accumulate(heights, initial=top)), []
    for block, (row, column) in zip(blocks, cells, strict=True):
        end = row + block.down
        whole = Box(column * cell, tops[row], block.across * cell, tops[end] - tops[row])
        plots = whole._replace(y=whole.y + heads[row], height=whole.height - heads[row] - feet[end - 1])
        places.append(_Place(whole, plots, aboves[row]))
    return places, tops[-1]


def _boxes(block: Block, within: Box) -> list[Box]:
    return divided(within, len(block.panels), (block.across, block.down))


def _key(block: Block, width: float, em: float) -> list[tuple[str | None, str]]:
    """The lines that name overlaid tubes. The first line of each has its colour."""
    overlays = [each for panel in block.panels if isinstance(panel, MapFigure) for each in panel.overlays]
    return [
        (None if n else overlay.colour, line)
        for overlay in overlays
        for n, line in enumerate(wrapped(overlay.name, 0.9 * em, width - 5 * em))
    ]


def _draw_block(canvas: Canvas, block: Block, place: _Place) -> Iterator[tuple[int, Plot]]:
    """Gives each of its maps, by position."""
    pen, em, (whole, plots, above) = canvas.pen, canvas.pen.size, place
    canvas.write(whole.x + 0.6 * em, whole.y + 0.4 * em, block.letter, 1.5, weight="bold")
    room = whole.width - (LEFT + 0.3) * em
    canvas.write(whole.x + LEFT * em, whole.y + 0.6 * em, block.heading, 1.15, room, weight="bold")
    for index, (panel, box) in enumerate(zip(block.panels, _boxes(block, plots), strict=True)):
        if plot := draw_panel(canvas, panel, box, above):
            yield index, plot
    for n, (colour, line) in enumerate(_key(block, whole.width, em)):
        y = plots.y + plots.height + KEY_LINE * em * n
        canvas.write(whole.x + 4 * em, y, line, 0.9)
        if colour:
            ends = (canvas.place(whole.x + x * em, y + 0.4 * em) for x in (1, 3.4))
            canvas.figure.add_artist(Line2D(*zip(*ends, strict=True), lw=1.2, **pen.series(colour)))


def _on_page(artist: Artist) -> Box:
    assert artist.figure is not None
    box = artist.get_window_extent().transformed(artist.figure.transFigure.inverted())
    return Box(box.x0, 1 - box.y1, box.width, box.height)


def _words(described: object) -> Iterator[str]:
    """Every piece of text in a description."""
    if isinstance(described, str):
        yield described
    elif isinstance(described, list | tuple):
        for part in described:
            yield from _words(part)
    elif dataclasses.is_dataclass(described):
        yield from _words([getattr(described, field.name) for field in dataclasses.fields(described)])


def _warnings(figure: Figure, lacking: str) -> list[str]:
    sizes = [float(text.get_fontsize()) for text in figure.findobj(Text) if text.get_text().strip()]
    found = []
    if (smallest := math.floor(10 * min(sizes, default=SMALLEST_LEGIBLE) + 1e-6) / 10) < SMALLEST_LEGIBLE:
        found.append(
            f"The smallest text is {smallest:g} pt, and journals ask for at least {SMALLEST_LEGIBLE:g} pt. "
            "Make the figure wider, or give it fewer columns or larger text."
        )
    if lacking:
        found.append(f"No font on this system has {lacking[:20]}. Install one, such as Noto Sans.")
    return found
