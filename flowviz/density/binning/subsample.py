"""A bounded set of events that answers "how many lie inside this line?" for all of them."""

import numpy as np
from numpy.typing import NDArray

SUBSAMPLE_SIZE = 1 << 16
CURVE_BITS = 9  # per axis
BATCH = 1 << (32 - 2 * CURVE_BITS)  # an event's place on the curve and its index share one 32-bit key

_steps = np.arange((1 << CURVE_BITS) + 1).clip(max=(1 << CURVE_BITS) - 1)  # one spare, for rounding up
_SPREAD = (BATCH * np.sum([((_steps >> bit) & 1) << 2 * bit for bit in range(CURVE_BITS)], axis=0)).astype(
    np.uint32
)


def choose_subsample(positions: NDArray[np.float32], size: int) -> NDArray[np.float32]:
    """All of the `(d, n)` positions or, for many, one event from each equal run of neighbours.

    Each batch of events is ordered along a Z-order curve, so a run is a small patch of the plot and
    only the runs that a line cuts through can be miscounted.
    """
    n = positions.shape[1]
    if n <= SUBSAMPLE_SIZE:
        return positions
    ranks = np.arange(SUBSAMPLE_SIZE) * n // SUBSAMPLE_SIZE
    starts = np.arange(0, n, BATCH)
    shifts = np.random.default_rng(0).integers(BATCH, size=len(starts))  # so the batches' errors cancel
    indices, scale = np.arange(BATCH, dtype=np.uint32), np.float32((1 << CURVE_BITS) / size)
    chosen = []
    for start, shift, wanted in zip(
        starts, shifts, np.split(ranks, ranks.searchsorted(starts[1:])), strict=True
    ):
        batch = positions[:, start : start + BATCH]
        keys = indices[: batch.shape[1]].copy()  # sorting these is several times faster than argsort
        for axis, row in enumerate(batch):
            keys |= _SPREAD.take((row * scale).astype(np.intp)) << axis
        keys.sort()
        chosen.append(batch.take(keys[(wanted + shift) % len(keys)] & (BATCH - 1), axis=1))
    return np.concatenate(chosen, axis=1)
