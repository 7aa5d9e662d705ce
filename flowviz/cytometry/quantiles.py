"""The quantiles that `numpy.quantile` gives, sooner: NumPy is quick to select one rank, but not several."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

FEW_VALUES = 4096  # up to so many are simply sorted


def quantiles(values: NDArray[np.float64], shares: ArrayLike) -> NDArray[np.float64]:
    """Along the last axis of finite `values`, which are reordered. `shares` run from 0 to 1."""
    ranks = np.multiply(shares, values.shape[-1] - 1)
    low, high = np.floor(ranks).astype(np.intp), np.ceil(ranks).astype(np.intp)
    _settle(values, sorted({*low.flat, *high.flat}))
    return np.asarray(values[..., low] + (values[..., high] - values[..., low]) * (ranks - low))


def _settle(values: NDArray[np.float64], ranks: list[int]) -> None:
    """Put at each of the ascending `ranks` the value that sorting would."""
    if not ranks:
        return
    if values.ndim > 1 or len(values) <= FEW_VALUES:
        values.sort()
        return
    middle = len(ranks) // 2
    if (rank := ranks[middle]) == len(values) - 1:
        highest = int(values.argmax())
        values[[rank, highest]] = values[[highest, rank]]
    else:
        values.partition(rank)
    _settle(values[:rank], ranks[:middle])
    _settle(values[rank + 1 :], [each - rank - 1 for each in ranks[middle + 1 :]])
