"""A page of plots, as a file."""

import io
import math
import textwrap
import threading
from collections.abc import Sequence
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from flowviz.errors import FlowvizError
from flowviz.figures import palette
from flowviz.figures.description import MapFigure
from flowviz.figures.paper.flat import draw_map

FORMATS = ("svg", "pdf", "png")
PANEL_INCHES = 3.4
STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.linewidth": 0.6,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "xtick.minor.width": 0.4,
    "ytick.minor.width": 0.4,
    "text.parse_math": False,  # a $ in a label is a dollar sign
    "svg.fonttype": "none",  # text stays editable
    "pdf.fonttype": 42,
}
_one_at_a_time = threading.Lock()  # Matplotlib's style is global


def render(maps: Sequence[MapFigure], heading: str, footer: str, file_format: str) -> bytes:
    if file_format not in FORMATS:
        raise FlowvizError(f"Figures are saved as .svg, .pdf or .png, not as {file_format!r}.")
    columns = math.ceil(math.sqrt(len(maps)))
    rows = math.ceil(len(maps) / columns)
    with _one_at_a_time, matplotlib.rc_context(STYLE):
        sheet = Figure(
            figsize=(columns * PANEL_INCHES, rows * (PANEL_INCHES + 0.2) + 0.7), layout="constrained"
        )
        for place, figure in enumerate(maps, start=1):
            draw_map(sheet.add_subplot(rows, columns, place), figure)
        sheet.suptitle(textwrap.fill(heading, 48 * columns), x=0.02, ha="left", fontsize=9)
        sheet.supxlabel(
            textwrap.fill(footer, 64 * columns), x=0.02, ha="left", fontsize=6.5, color=palette.MUTED
        )
        saved = io.BytesIO()
        sheet.savefig(saved, format=file_format, dpi=300)
    return saved.getvalue()
