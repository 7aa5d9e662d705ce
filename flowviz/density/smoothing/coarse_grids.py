"""A Gaussian estimate on a grid only as fine as its kernel needs, so that wide kernels cost little."""

import math
from collections.abc import Callable
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from flowviz.density.smoothing.edges import blur_across_edges
from flowviz.density.smoothing.separable import BAND_ROWS, blur, cells_under, mirrored
from flowviz.density.smoothing.spectrum import Cells, Widths

STEPS_PER_WIDTH = 1.8
FEWEST_STEPS = 16
WORTH_POOLING = 0.85  # of the cells on an axis; with more steps than this, nothing is saved
FLAT = 2.0  # plots; a kernel any wider is just as flat
POOLING_VARIANCE = 1 / 4  # of a quadratic spline, in steps squared
RIM_RISE = 1e-3  # per cell; with none, a peak on the edge would be a plateau
FLOOR = 1e-7  # of the greatest height: single-precision rounding lies below


class Level:
    """A surface of counts under a kernel of `widths` cells. Heights are events per original cell."""

    def __init__(self, counts: Cells, widths: Widths) -> None:
        self.shape = tuple(map(_steps_for, counts.shape, widths))
        self.widths = tuple(  # in steps
            min(width / size, FLAT) * steps
            for width, size, steps in zip(widths, counts.shape, self.shape, strict=True)
        )
        self._cell_widths, self._cell_shape = widths, counts.shape
        self._counts = _pool(counts, self.shape)
        self._area = counts.size / self._counts.size  # of a step, in original cells

    @cached_property
    def n_events(self) -> float:
        return float(self._counts.sum()) * self._area

    @cached_property
    def rimmed(self) -> Cells:
        """The estimate, with one more step beyond each edge."""
        widths = self._left_to_blur(self._cell_shape, 1.0)
        return _positive(blur_across_edges(self._counts, widths, self._area))

    @property
    def estimate(self) -> Cells:
        return self.rimmed[1:-1, 1:-1]

    def observed(self, scale: float = 1.0) -> Cells:
        """The mirrored estimate at `scale` times the kernel's widths."""
        return _positive(blur(self._counts, self._left_to_blur(self._cell_shape, scale)))

    def blurred(self, values: Cells, scale: float = 1.0) -> Cells:
        """The same smoothing of other values, which are on this grid or a finer one."""
        return blur(_pool(values, self.shape), self._left_to_blur(values.shape, scale))

    def footprint(self, scale: float = 1.0) -> float:
        """The number of original cells that the kernel averages over, in effect."""
        return math.prod(cells_under(scale * width) for width in self._cell_widths)

    def mean_over_events(self, values: Cells) -> float:
        return float(np.vdot(values, self._counts) / self._counts.sum())

    def _left_to_blur(self, source: tuple[int, ...], scale: float) -> Widths:
        return tuple(
            math.sqrt((scale * width) ** 2 - POOLING_VARIANCE * (steps < size))
            for width, steps, size in zip(self.widths, self.shape, source, strict=True)
        )


def _positive(cells: Cells) -> Cells:
    np.maximum(cells, FLOOR * cells.max(), out=cells)
    return cells


def resample(values: Cells, shape: tuple[int, ...]) -> Cells:
    """Carry values to another grid over the same plot. Exact for a quadratic, such as a normal's log."""
    return _carry(values, shape, _interpolation)


def resample_level_at_edges(values: Cells, shape: tuple[int, ...]) -> Cells:
    """`resample`, except that beyond the outermost steps' centres the values may fall but hardly rise."""
    for axis, size in enumerate(shape):
        steps = np.moveaxis(values, axis, 0)
        values = resample(values, (*shape[: axis + 1], *values.shape[axis + 1 :]))
        rim = math.ceil((size / len(steps) - 1) / 2)  # the cells that lie beyond such a centre
        rise = RIM_RISE * np.arange(rim, 0, -1, dtype=np.float32)[:, None]
        for order in (1, -1):
            beyond = np.moveaxis(values, axis, 0)[::order][:rim]
            np.minimum(beyond, steps[::order][0] + rise, out=beyond)
    return values


def _pool(values: Cells, shape: tuple[int, ...]) -> Cells:
    return _carry(values, shape, _pooling)


def _carry(values: Cells, shape: tuple[int, ...], matrix: Callable[[int, int], Cells]) -> Cells:
    """Apply `matrix(new size, old size)` along each axis whose size changes."""
    if shape[0] != values.shape[0]:
        source, values = values, np.empty((shape[0], values.shape[1]), np.float32)
        for new, old, block in _blocks(matrix, shape[0], len(source)):
            np.matmul(block.T, source[old], out=values[new])
    if shape[1] != values.shape[1]:
        source, values = values, np.empty(shape, np.float32)
        for new, old, block in _blocks(matrix, shape[1], source.shape[1]):
            np.matmul(source[:, old], block, out=values[:, new])
    return values


@lru_cache(maxsize=256)
def _blocks(matrix: Callable[[int, int], Cells], new: int, old: int) -> list[tuple[slice, slice, Cells]]:
    """The matrix's diagonal in pieces, transposed. The rest of it is zero."""
    whole, blocks = matrix(new, old), []
    for start in range(0, new, BAND_ROWS):
        rows = slice(start, start + BAND_ROWS)
        used = np.flatnonzero(whole[rows].any(axis=0))
        columns = slice(used[0], used[-1] + 1)
        blocks.append((rows, columns, whole[rows, columns].T.copy()))
    return blocks


def _steps_for(size: int, width: float) -> int:
    steps = max(8 * math.ceil(STEPS_PER_WIDTH * size / width / 8), FEWEST_STEPS)
    return steps if steps < WORTH_POOLING * size else size


def _places(count: int, steps: int) -> NDArray[np.float64]:
    """The centres of `count` cells, measured in `steps` from the first step's centre."""
    return (np.arange(count, dtype=np.float64) + 0.5) * (steps / count) - 0.5


def _pooling(steps: int, size: int) -> Cells:
    """Shares each cell among three steps, which keeps its mean and adds the same variance everywhere."""
    places = _places(size, steps)
    nearest = np.rint(places)
    off = places - nearest
    matrix = np.zeros((steps, size), np.float32)
    for move, share in ((-1, (0.5 - off) ** 2 / 2), (0, 0.75 - off**2), (1, (0.5 + off) ** 2 / 2)):
        matrix[mirrored(nearest.astype(np.intp) + move, steps), np.arange(size)] += share * (steps / size)
    return matrix


def _interpolation(count: int, steps: int) -> Cells:
    """A cubic through the four nearest steps."""
    places = _places(count, steps)
    first = np.clip(np.floor(places) - 1, 0, steps - 4)
    matrix = np.zeros((count, steps), np.float32)
    for node in range(4):
        factors = [(places - first - other) / (node - other) for other in range(4) if other != node]
        matrix[np.arange(count), first.astype(np.intp) + node] = np.prod(factors, axis=0)
    return matrix
