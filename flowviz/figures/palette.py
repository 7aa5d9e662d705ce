"""Colours. Every scale here runs one way in lightness, so it survives colour blindness and grey print."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from plotly.colors import hex_to_rgb, sequential

INK = "#1b2a41"
DOTS = "#64768e"  # lighter than the lines, so that a crowd of dots does not swallow them
MUTED = "#5b6778"
RULED = "#dfe4ea"
ACCENT = "#1f6fb2"
ALERT = "#c4510a"

# Okabe and Ito's colours for categories, darkest first.
CATEGORIES = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#000000", "#e69f00", "#56b4e9", "#7f7f7f")

VIRIDIS: tuple[str, ...] = tuple(sequential.Viridis)
BLUES = ("#eef4fa", "#c3dbee", "#83b7dc", "#3f8cc4", "#1a5c9c", "#0d3166")
TERRAIN = ("#f3f6f9", "#cfe2f1", "#94c4df", "#6fc2b6", "#b8dc8a", "#f7e476")
TERRAIN_STOPS = (0, 0.06, 0.25, 0.5, 0.75, 1)
# The one scale that runs both ways, from fewer through none to more. Height or an arrow says it too.
SIGNED = (ACCENT, "#7fb4dd", "#e9edf1", "#f0a36c", ALERT)
SIGNED_STOPS = (0, 0.25, 0.5, 0.75, 1)


def rgb(*colours: str) -> NDArray[np.uint8]:
    """A row for each."""
    return np.array([hex_to_rgb(colour) for colour in colours], np.uint8)


@cache
def spread(scale: tuple[str, ...], count: int) -> tuple[str, ...]:
    """So many colours, evenly spaced from one end of a scale to the other."""
    wanted, given = np.linspace(0, 1, count), np.linspace(0, 1, len(scale))
    rows = np.column_stack([np.interp(wanted, given, part) for part in rgb(*scale).T]).astype(np.uint8)
    return tuple(f"#{bytes(row).hex()}" for row in rows)
