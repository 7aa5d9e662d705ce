"""Describes a statistic as a heat map of the plate."""

from collections.abc import Sequence
from string import ascii_uppercase

import numpy as np

from flowviz.cytometry.scales import Linear, Log
from flowviz.cytometry.ticks import short_number
from flowviz.errors import FlowvizError
from flowviz.experiment.definitions import ConditionPlot
from flowviz.experiment.groups import value_of
from flowviz.experiment.result_tables import TubeRow
from flowviz.figures import palette
from flowviz.figures import result_wording as words
from flowviz.figures.condition_legend import REPLICATES
from flowviz.figures.description import LONGEST_TITLE, DrawnAxis, shortened
from flowviz.figures.result_description import Described, KeyEntry, PlateFigure, Well

HIGHEST = "Highest"  # a colour chosen under this name replaces the ramp with one from white
SHADES = 64


def describe_plate(plot: ConditionPlot, rows: Sequence[TubeRow], title: str) -> Described:
    """The `rows` each have a value and a well. The `title` names the values."""
    by_well: dict[tuple[int, int], TubeRow] = {}
    for row in rows:
        other = by_well.setdefault((ascii_uppercase.index(row.well[0]), int(row.well[1:]) - 1), row)
        if other is not row:
            both = f"{other.entry.name} and {row.entry.name} are both in well {row.well}"
            raise FlowvizError(f"{both}. Choose one plate’s tubes under Tubes.")
    last_row, last_column = np.max(list(by_well), axis=0)
    n_rows, n_columns = (8, 12) if last_row < 8 and last_column < 12 else (16, 24)
    positions = [value_of(row, plot.log_values) for row in rows]
    low, high = min(positions), max(positions)
    low, high = (low, high) if low < high else (low - 0.5, high + 0.5)
    ends = (palette.BLUES[0], plot.colours[HIGHEST]) if HIGHEST in plot.colours else palette.VIRIDIS
    ramp, wells = palette.spread(ends, SHADES), []
    grid: list[list[object]] = [[letter, *[None] * n_columns] for letter in ascii_uppercase[:n_rows]]
    for ((r, c), row), position in zip(by_well.items(), positions, strict=True):
        colour, value = ramp[round((position - low) / (high - low) * (SHADES - 1))], value_of(row)
        ink = palette.INK if palette.rgb(colour)[0] @ (0.299, 0.587, 0.114) > 140 else "#ffffff"
        tip = f"{row.well}, {row.entry.name}: {words.number(value, 4)}"
        wells.append(Well(r, c, colour, short_number(float(f"{value:.3g}")), ink, tip))
        grid[r][c + 1] = value
    ticks = (Log() if plot.log_values else Linear()).ticks(low, high)
    figure = PlateFigure(
        plot.title,
        tuple(ascii_uppercase[:n_rows]),
        tuple(str(n + 1) for n in range(n_columns)),
        tuple(wells),
        DrawnAxis(shortened(title, 2 * LONGEST_TITLE), (low, high), ticks),
        ramp,
        (KeyEntry(HIGHEST, ramp[-1]),),
    )
    scale = "logarithmic" if plot.log_values else "linear"
    legend = [f"Each coloured well is one tube, on a {scale} scale from the lowest value to the highest."]
    return Described(figure, legend, {REPLICATES: [["Row", *range(1, n_columns + 1)], *grid]})
