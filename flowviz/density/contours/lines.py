"""Closed contour lines, each with the share of events that it really encloses."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flowviz.density.contours.rules import Value, rule_named
from flowviz.density.estimate import Density


@dataclass(frozen=True, eq=False)
class Contour:
    level: float  # the density along the line
    share: float  # fraction of the events inside
    vertices: NDArray[np.float64]  # (m, 2): every ring, one after another
    ring_starts: NDArray[np.intp]  # where each ring begins in `vertices`, then m

    @property
    def lines(self) -> list[NDArray[np.float64]]:
        """Closed rings, each `(m, 2)`. A point is inside by the even-odd rule."""
        return np.split(self.vertices, self.ring_starts[1:-1])


def contour_map(density: Density, rule: str = "probability", **parameters: Value) -> list[Contour]:
    """The contours of a two-channel density under one rule, outermost first.

    Rules and their parameters: `density` (`levels`, or `first` as a fraction of the peak), `log`
    (`ratio`, `levels`, and `spacing`: "height", or "cells" for FlowJo's meaning), `area` (`bands`)
    and `probability` (`step`). The cost does not depend on the number of events, after the first
    call on the same points.

    >>> for contour in contour_map(estimate(points), "probability", step=0.1):
    ...     print(contour.share, len(contour.lines))
    """
    chosen = rule_named(rule)
    relief = density.relief
    levels = np.unique(chosen.levels(relief, **chosen.complete(parameters)))
    levels = levels[(levels > 0) & (levels < relief.values.max())]
    return [
        Contour(float(level), float(share), *relief.tracer.trace(level))
        for level, share in zip(levels, relief.share_above(levels), strict=True)
    ]
