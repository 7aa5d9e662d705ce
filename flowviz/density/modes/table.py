"""The caller's points, read a piece at a time so that they are never copied whole."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from flowviz.errors import FlowvizError

MOST_VARIABLES = 200
_NUMBERS_PER_CHUNK = 2**18


@dataclass(frozen=True)
class Table:
    points: NDArray[Any]
    usable: NDArray[np.intp]
    """The rows with no NaN and no infinity."""

    def sample(self, size: int, rng: np.random.Generator) -> NDArray[np.intp]:
        """At most `size` usable rows, in random order."""
        return rng.choice(self.usable, min(size, len(self.usable)), replace=False)

    def columns(self, rows: NDArray[np.intp]) -> NDArray[np.float64]:
        """The given rows as (d, rows)."""
        return self.points[rows].T.astype(np.float64, order="C")

    def chunks(self) -> Iterator[tuple[slice, NDArray[np.float64]]]:
        """Successive slices of `usable`, each with its `columns`."""
        step = _NUMBERS_PER_CHUNK // self.points.shape[1]
        for start in range(0, len(self.usable), step):
            part = slice(start, start + step)
            yield part, self.columns(self.usable[part])


def checked_points(points: ArrayLike) -> NDArray[Any]:
    """The points as a numeric array (n, d)."""
    try:
        array = np.asarray(points)
        if array.dtype.kind not in "fiubc":
            array = array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise FlowvizError(
            f"The points are not a table of numbers ({error}); give an (n, d) array."
        ) from error
    if array.dtype.kind == "c":
        raise FlowvizError(f"The points have type {array.dtype}; give real numbers.")
    if array.ndim not in (1, 2) or not array.size:
        raise FlowvizError(f"The points have shape {array.shape}; give (n, d), with n and d at least 1.")
    array = array.reshape(len(array), -1)
    if array.shape[1] > MOST_VARIABLES:
        raise FlowvizError(
            f"The points have {array.shape[1]:,} variables; give at most {MOST_VARIABLES}, a point per row."
        )
    return array


def as_table(points: NDArray[Any]) -> Table:
    finite = np.isfinite(points)
    usable = np.flatnonzero(finite.all(axis=1))
    if not len(usable):
        raise FlowvizError(
            "Every point has a NaN or an infinite value, most often in column "
            f"{finite.sum(axis=0).argmin()} (counting from 0); leave that column out."
        )
    return Table(points, usable)
