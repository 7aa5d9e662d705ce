"""Which peaks a map draws no line around."""

from collections.abc import Sequence

from flowviz.density.contours.lines import Contour
from flowviz.density.estimate import Density
from flowviz.density.peaks.finding import Spot


def missed_peaks(peaks: Sequence[Spot], density: Density, contours: Sequence[Contour]) -> list[Spot]:
    """Those of `peaks` that lie outside all the `contours`, which were traced on `density`."""
    if not contours:  # the estimate is level all over, and shows no one peak less than another
        return []
    outermost, values = contours[0], density.values.ravel()
    # One with more cells than lie outside the lines must be crossed by a line, if only on its flank.
    return [
        peak
        for peak in peaks
        if peak.share <= 1 - outermost.share and values.take(peak.core).max() <= outermost.level
    ]
