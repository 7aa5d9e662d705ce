"""A regular grid over a box, in one or two dimensions."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from flowviz.errors import FlowvizError

Interval = tuple[float, float]

SMALLEST_SIZE = 8
LARGEST_SIZE = 2048


@dataclass(frozen=True)
class Grid:
    bounds: tuple[Interval, ...]
    size: int  # cells per axis

    @classmethod
    def over(cls, bounds: ArrayLike, size: int) -> Self:
        """A grid from bounds and a size that a user gave."""
        if not isinstance(size, int | np.integer) or not SMALLEST_SIZE <= size <= LARGEST_SIZE:
            raise FlowvizError(
                f"The grid must be a whole number from {SMALLEST_SIZE} to {LARGEST_SIZE}, not {size!r}."
            )
        problem = f"Bounds must be one finite (low, high) pair per axis, with low < high, not {bounds!r}."
        try:
            pairs = tuple((float(low), float(high)) for low, high in np.atleast_2d(bounds))
        except (TypeError, ValueError) as error:
            raise FlowvizError(problem) from error
        if not all(0 < high - low < math.inf for low, high in pairs):
            raise FlowvizError(problem)
        return cls(pairs, int(size))

    @property
    def ndim(self) -> int:
        return len(self.bounds)

    @property
    def cell_widths(self) -> tuple[float, ...]:
        return tuple((high - low) / self.size for low, high in self.bounds)

    @property
    def cell_volume(self) -> float:
        return math.prod(self.cell_widths)

    @property
    def centres(self) -> tuple[NDArray[np.float64], ...]:
        steps = np.arange(self.size, dtype=np.float64) + 0.5
        return tuple(low + steps * cell for (low, _), cell in zip(self.bounds, self.cell_widths, strict=True))
