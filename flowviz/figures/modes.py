"""Describes modes: their colours, their markers on a map, their heat map, and their tables."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from flowviz.analysis.axes import Axis
from flowviz.analysis.modes import Summary
from flowviz.cytometry.statistics import ALL_EVENTS
from flowviz.density.modes import ModeTableRow
from flowviz.figures.captions import events
from flowviz.figures.description import Mark, shortened
from flowviz.figures.label_places import label_offsets
from flowviz.io.spreadsheet import csv_bytes

# All dark enough for white numbers. Colour only helps: the number is what identifies a mode.
COLOURS = (
    *("#1f6fb2", "#c4510a", "#1b7f4f", "#8b47b8", "#b3265e", "#0b7c8a"),
    *("#8a6a00", "#4a54c4", "#7a4a2b", "#5c7a12", "#a8329f", "#44546a"),
)
MOST_DRAWN = 24  # the largest; the published rules can find hundreds
STEP_HEADINGS = ("Channels", "Variables", "Modes", "Bins", "% non-empty")


@dataclass(frozen=True, eq=False)
class HeatMapFigure:
    markers: list[str]  # users' text
    brightness: NDArray[np.float64]  # this and the next two are indexed [mode, marker]
    signs: list[tuple[str, ...]]
    medians: list[tuple[float, ...]]
    chosen: int | None


def colour_of(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def describe_heat_map(summary: Summary, chosen: int | None = None) -> HeatMapFigure:
    modes = summary.modes[:MOST_DRAWN]
    return HeatMapFigure(
        markers=[shortened(marker, 18) for marker in summary.markers],
        brightness=np.reshape([mode.brightness for mode in modes], (len(modes), len(summary.markers))),
        signs=[mode.signs for mode in modes],
        medians=[mode.medians for mode in modes],
        chosen=chosen if chosen is not None and chosen < len(modes) else None,
    )


def describe_marks(
    summary: Summary, indices: Sequence[int], axes: Sequence[Axis], windows: Sequence[Axis]
) -> tuple[Mark, ...]:
    """A mode off the end of an axis is on its edge, with its cells. One outside the zoom is left out."""
    values = np.array([[summary.modes[i].place[a.channel.index] for i in indices] for a in axes], float)
    positions = np.transpose([axis.placer()(along) for axis, along in zip(axes, values, strict=True)])
    low, high = np.transpose([window.bounds for window in windows])
    fractions = (positions - low) / (high - low)
    inside = ((fractions >= 0) & (fractions <= 1)).all(axis=1)
    offsets = label_offsets(tuple(map(tuple, fractions[inside].tolist())))
    shown = zip(compress(indices, inside), positions[inside].tolist(), offsets, strict=True)
    return tuple(Mark(x, y, str(index + 1), colour_of(index), offset) for index, (x, y), offset in shown)


def headline(summary: Summary) -> str:
    """How many modes were found, and on which markers the phenotypes are silent."""
    modes, channels, silent = len(summary.modes), len(summary.markers), summary.unseparated
    return (
        f"{modes:,} mode{'s' * (modes != 1)} among {events(summary.n_events)}"
        f" in {channels} channel{'s' * (channels != 1)}"
        + f". {', '.join(silent)} do{'es' * (len(silent) == 1)} not separate into + and −."
        * bool(silent)
    )


def share_text(count: int, summary: Summary) -> str:
    percent = 100 * count / summary.n_events
    return f"{percent:.2g} %" if 0 < percent < 0.095 else f"{percent:.1f} %"


def background_text(summary: Summary) -> str:
    missing = f", or lacking a value ({summary.n_missing:,})" if summary.n_missing else ""
    return f"Background: in no mode{missing}"


def spreadsheet_rows(sample_name: str, population: str, summary: Summary) -> list[dict[str, object]]:
    """A row for each mode, and one for the background."""

    def row(mode: object, words: str, count: int) -> dict[str, object]:
        where = {"Sample": sample_name, "Population": population or ALL_EVENTS, "Mode": mode}
        share = round(100 * count / summary.n_events, 4)
        return {**where, "Phenotype": words, "Events": count, "Share (%)": share}

    rows = [
        {
            **row(index + 1, summary.phenotype(index), mode.count),
            "Does not separate": "; ".join(summary.unseparated),
            "Stability (%)": round(100 * mode.stability, 1),
            **{f"Median {m}": float(f"{v:.5g}") for m, v in zip(summary.markers, mode.medians, strict=True)},
        }
        for index, mode in enumerate(summary.modes)
    ]
    return [*rows, row("Background", "", summary.background)]


def spreadsheet(rows: Sequence[dict[str, object]]) -> bytes:
    """Samples with different panels share one table, blank where a marker is absent."""
    headings = list(dict.fromkeys(heading for row in rows for heading in row))
    return csv_bytes([headings, *([row.get(heading) for heading in headings] for row in rows)])


def step_rows(summary: Summary, steps: Sequence[ModeTableRow]) -> list[list[str]]:
    """The table of modes and bins as channels are added, under `STEP_HEADINGS`."""
    rows, before = [], 0
    for step in [*steps, summary.bins]:
        lead = "up to " if step.variables > before + 1 else "+ " if before else ""
        numbers = [str(step.variables), f"{step.modes:,}", _large(step.total_bins), _tiny(step)]
        rows.append([lead + summary.markers[step.variables - 1], *numbers])
        before = step.variables
    return rows


def _large(count: int) -> str:
    return f"{count:,}" if count < 10**9 else _in_powers(math.log10(count))


def _tiny(step: ModeTableRow) -> str:
    """By logarithms, since the number of bins can be past what a float holds."""
    exponent = math.log10(100 * step.occupied_bins) - math.log10(step.total_bins)
    return f"{10**exponent:.{3 if exponent > 0 else 2}g}" if exponent >= -4 else _in_powers(exponent)


def _in_powers(exponent: float) -> str:
    leading, carry = f"{10 ** (exponent % 1):.1e}".split("e")
    power = str(math.floor(exponent) + int(carry)).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return f"{leading} × 10{power}"
