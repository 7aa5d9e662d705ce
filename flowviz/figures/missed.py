"""Says, on a map and in words, which peaks have no line around them."""

from collections.abc import Sequence
from dataclasses import replace

from flowviz.density.estimate import Density
from flowviz.density.peaks.finding import Spot
from flowviz.density.peaks.missed import missed_peaks
from flowviz.figures import palette
from flowviz.figures.captions import percent
from flowviz.figures.description import MapFigure, Mark

MOST_MARKS = 3  # more would bury the map


def point_out_missed(figure: MapFigure, peaks: Sequence[Spot], density: Density) -> tuple[MapFigure, str]:
    """The map with a mark on what it misses, and the sentence for it: empty if it misses nothing."""
    missed = missed_peaks(peaks, density, figure.contours)
    marks = missed_marks(missed, figure.share_in_view)
    return replace(figure, marks=figure.marks + marks), missed_sentence(missed, figure.share_in_view)


def missed_marks(missed: Sequence[Spot], share_in_view: float = 1.0) -> tuple[Mark, ...]:
    """Marks on the largest. Their shares are of all the cells, however far the map is zoomed."""
    return tuple(
        Mark(*peak.location, _rounded(peak.share * share_in_view), palette.ALERT)
        for peak in missed[:MOST_MARKS]
    )


def missed_sentence(missed: Sequence[Spot], share_in_view: float = 1.0) -> str:
    shares = [peak.share * share_in_view for peak in missed]
    if len(shares) > 1:
        return f"{len(shares)} populations, {_rounded(sum(shares))} in all, have no contour here"
    return f"A population of {_rounded(shares[0])} has no contour here" if shares else ""


def _rounded(share: float) -> str:
    return percent(share).replace(".0 ", " ")
