"""A bounded set of events that answers "how many lie inside this line?" for all of them."""

import numpy as np
from numpy.typing import NDArray

MOST_STAND_INS = 1 << 17
BATCH = 1 << 21  # bounds the memory of the sort
CURVE_BITS = 12


def choose_stand_ins(positions: NDArray[np.float32], size: int) -> NDArray[np.float32]:
    """All of the `(d, n)` positions or, for many, the middle event of each equal run of neighbours.

    Events are ordered along a Z-order curve, so a run is a small patch of the plot and only the
    runs that a line cuts through can be miscounted.
    """
    n = positions.shape[1]
    if n <= MOST_STAND_INS:
        return positions
    ranks = ((np.arange(MOST_STAND_INS) + 0.5) * (n / MOST_STAND_INS)).astype(np.intp)
    chosen = []
    for start in range(0, n, BATCH):
        batch = positions[:, start : start + BATCH]
        # Sorting keys that carry their index is several times faster than argsort.
        keys = _curve_keys(batch, size)
        keys |= np.arange(len(keys))
        keys.sort()
        wanted = ranks[(ranks >= start) & (ranks < start + BATCH)] - start
        chosen.append(batch.take(keys[wanted] & (BATCH - 1), axis=1))
    return np.concatenate(chosen, axis=1)


def _curve_keys(positions: NDArray[np.float32], size: int) -> NDArray[np.int64]:
    steps = np.arange((1 << CURVE_BITS) + 1)
    spread = np.sum([((steps >> bit) & 1) << (2 * bit) for bit in range(CURVE_BITS + 1)], axis=0) * BATCH
    scale = np.float32((1 << CURVE_BITS) / size)
    keys: NDArray[np.int64] = spread.take((positions[0] * scale).astype(np.intp))
    for row in positions[1:]:
        keys |= (2 * spread).take((row * scale).astype(np.intp))
    return keys
