"""Closed contour lines, each with the share of events that it really encloses."""

from dataclasses import dataclass
from typing import Any

import contourpy
import numpy as np
from numpy.typing import NDArray

from flowviz.density.estimate import Density
from flowviz.density.relief import Relief
from flowviz.density.rules import Value, rule_named

OVERHANG = 1e-7  # cells by which a ring passes outside the border, to enclose the events on it
_NO_MASK: Any = None
_OPTIONS: dict[str, Any] = {
    "quad_as_tri": True,  # the same triangles as the relief's
    "corner_mask": False,
    "line_type": contourpy.LineType.ChunkCombinedOffset,
    "fill_type": contourpy.FillType.OuterOffset,
    "z_interp": contourpy.ZInterp.Linear,
}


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
        Contour(float(level), float(share), *_trace(relief, level))
        for level, share in zip(levels, relief.share_above(levels), strict=True)
    ]


def _trace(relief: Relief, level: float) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    # Only the rows and columns that reach the level are traced: for most levels, a small part of the grid.
    rows, columns = (_near(skyline > level) for skyline in relief.skylines)
    heights = relief.walled.take(rows, axis=0).take(columns, axis=1)
    x, y = np.empty((2, *heights.shape))
    x[:], y[:] = relief.nodes[0][rows, None], relief.nodes[1][columns]
    # The class itself, because contourpy's factory spends longer checking its input than this takes.
    generator = contourpy.SerialContourGenerator(x, y, heights, _NO_MASK, **_OPTIONS)
    points, starts = (chunks[0] for chunks in generator.lines(level))
    vertices = np.asarray(points)
    for along, nodes, near in zip(vertices.T, relief.nodes, (rows, columns), strict=True):
        if near[0] == 0 or near[-1] == len(nodes) - 1:
            overhang = OVERHANG * (nodes[1] - nodes[0])
            along.clip(nodes[1] - overhang, nodes[-2] + overhang, out=along)
    return vertices, np.asarray(starts, np.intp)


def _near(reached: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Those that reach the level, and their neighbours."""
    near = reached.copy()
    near[1:] |= reached[:-1]
    near[:-1] |= reached[1:]
    return near.nonzero()[0]
