"""How the cells are shared among the bands of a map."""

from collections.abc import Sequence
from itertools import pairwise

from flowviz.density.contours.lines import Contour
from flowviz.figures import palette


def band_shares(contours: Sequence[Contour]) -> list[float]:
    """The share of cells in each band: outside the last line first, the summit last. They sum to 1."""
    return [outer - inner for outer, inner in pairwise([1.0, *(c.share for c in contours), 0.0])]


def band_colours(contours: Sequence[Contour]) -> list[str]:
    """One for each band, as on a filled map."""
    return [palette.RULED, *palette.spread(palette.BLUES, len(contours))]


def band_name(band: int, n_lines: int) -> str:
    """Where a band is, with lines counted from the outside."""
    if n_lines == 0:
        return "on a map with no lines"
    if band == 0:
        return "outside the outermost line"
    return "inside the innermost line" if band == n_lines else f"between lines {band} and {band + 1}"
