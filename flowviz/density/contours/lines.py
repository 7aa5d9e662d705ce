"""Closed contour lines, each with the share of events that it really encloses."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from flowviz.density.contours.rules import Value, rule_named
from flowviz.density.contours.tally import Tally
from flowviz.density.estimate import Density


@dataclass(frozen=True, eq=False)
class Contour:
    """All the lines of one level."""

    level: float  # the density along the line
    share: float  # of the events above the level: inside its islands, and not in their holes
    vertices: NDArray[np.float64]  # (m, 2): every ring, one after another
    ring_starts: NDArray[np.intp]  # where each ring begins in `vertices`, then m
    tally: Tally = field(repr=False)

    @property
    def lines(self) -> list[NDArray[np.float64]]:
        """Closed rings, each `(m, 2)`. A point is inside by the even-odd rule."""
        return np.split(self.vertices, self.ring_starts[1:-1])

    @property
    def line_shares(self) -> list[float]:
        """The share of the events inside each of `lines`, with whatever other lines lie within it."""
        sizes, (x, y) = np.diff(self.ring_starts), self.vertices.T
        return list(
            self.tally.ring_shares(x, y, sizes, np.zeros_like(sizes), np.array([self.share])).tolist()
        )


def contour_map(density: Density, rule: str = "probability", **parameters: Value) -> list[Contour]:
    """The contours of a two-channel density under one rule, outermost first.

    The cost does not depend on the number of events, after the first call on the same points.

    Args:
        density: What `estimate` returned for `(n, 2)` points.
        rule: Where the levels go: "density", "log", "area" or "probability".
        **parameters: The rule's own. "density" takes `levels`, or `first` as a fraction of the peak.
            "log" takes `ratio`, `levels` and `spacing` ("height", or "cells" for FlowJo's meaning).
            "area" takes `bands`. "probability" takes `step`, the share of events between two levels.

    >>> for contour in contour_map(estimate(points), "probability", step=0.1):
    ...     print(contour.share, len(contour.lines))
    """
    chosen = rule_named(rule)
    relief = density.relief
    levels = np.unique(chosen.levels(relief, **chosen.complete(parameters)))
    levels = levels[(levels > 0) & (levels < relief.values.max())]
    return [
        Contour(float(level), float(share), *relief.tracer.trace(level), density.binned.tally)
        for level, share in zip(levels, relief.share_above(levels), strict=True)
    ]
