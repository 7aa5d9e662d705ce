"""Closed level lines of a surface, traced by contourpy on no more of the grid than they need."""

from typing import Any

import contourpy
import numpy as np
from numpy.typing import NDArray

from flowviz.density.grid import Grid

OVERHANG = 2e-4  # cells by which a ring passes outside the events on the border; enough to survive float32
SPARE_AREA = 2.5  # scanning this many times too much costs about what a new generator would
_NO_MASK: Any = None
_OPTIONS: dict[str, Any] = {
    "quad_as_tri": True,  # the same triangles as the relief's
    "corner_mask": False,
    "line_type": contourpy.LineType.ChunkCombinedOffset,
    "fill_type": contourpy.FillType.OuterOffset,
    "z_interp": contourpy.ZInterp.Linear,
}


class Tracer:
    """`walled` is a grid's values, carried out to the border and then ringed by a negative wall."""

    def __init__(self, walled: NDArray[np.float64], grid: Grid) -> None:
        self._walled = walled
        self._nodes = [
            np.concatenate([[low - cell, low], centres, [high, high + cell]])
            for (low, high), cell, centres in zip(grid.bounds, grid.cell_widths, grid.centres, strict=True)
        ]
        # For each row and each column: the greatest height in it or beside it.
        skylines = (np.pad(walled.max(axis=axis), 1, mode="edge") for axis in (1, 0))
        self._reach = [np.maximum.reduce([each[:-2], each[1:-1], each[2:]]) for each in skylines]
        self._generators: list[tuple[float, int, contourpy.ContourGenerator]] = []

    def trace(self, level: float) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
        """The vertices of all rings, and where each starts. The level must be below the top."""
        points, starts = (chunks[0] for chunks in self._generator(level).lines(level))
        vertices = np.asarray(points)
        for along, nodes, reach in zip(vertices.T, self._nodes, self._reach, strict=True):
            if max(reach[0], reach[-1]) > level:
                overhang = OVERHANG * (nodes[1] - nodes[0])
                np.putmask(along, along < nodes[1], nodes[1] - overhang)
                np.putmask(along, along > nodes[-2], nodes[-2] + overhang)
        return vertices, np.asarray(starts, np.intp)

    def _generator(self, level: float) -> contourpy.ContourGenerator:
        """One over the rows and columns that reach the level, or that reach a somewhat lower one."""
        rows, columns = ((reach > level).nonzero()[0] for reach in self._reach)
        area = len(rows) * len(columns)
        for floor, covered, generator in reversed(self._generators):
            if floor <= level and covered <= SPARE_AREA * area:
                return generator
        heights = self._walled.take(rows, axis=0).take(columns, axis=1)
        x, y = np.empty((2, *heights.shape))
        x[:], y[:] = self._nodes[0][rows, None], self._nodes[1][columns]
        # The class itself, because contourpy's factory spends longer checking its input than tracing takes.
        generator = contourpy.SerialContourGenerator(x, y, heights, _NO_MASK, **_OPTIONS)
        self._generators = [*self._generators[-7:], (level, area, generator)]
        return generator


def rings_around(heights: NDArray[np.float64], level: float, grid: Grid) -> list[NDArray[np.float64]]:
    """The closed rings, each `(m, 2)`, around where any `heights` on a grid exceed a positive `level`."""
    if heights.max() <= level:
        return []
    walled = np.pad(np.pad(heights, 1, mode="edge"), 1, constant_values=-level)
    vertices, starts = Tracer(walled, grid).trace(level)
    return np.split(vertices, starts[1:-1])
