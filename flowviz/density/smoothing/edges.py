"""Smoothing that lets a falling density go on falling past the plot's edge.

A mirror image makes a density level at the edge. If its logarithm is a quadratic with slope `b` there, its
true continuation is the mirror image times `exp(-2 b · distance)`. The slope is that of the cut-off normal
with the mean and variance of the events near the edge, which is the local likelihood fit. Where the density
rises to the edge, or falls by no more than chance, the plain mirror stays.
"""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

from flowviz.density.smoothing.separable import blur_rows, cells_under, mirror_rows, reach_of
from flowviz.density.smoothing.spectrum import Cells, Widths

LEVEL = 2 / math.pi  # mean² / mean square of the distance to the edge, under a level density
CHANCE = 0.05  # that ratio's variance, times the number of events
CONVINCING = 16.0  # times chance, somewhere along an edge, before any of it is taken to fall
NARROWEST = 2.0  # cells; a narrower window shows no slope
WIDEST = 0.25  # of the plot; a wider window would take the far edge for a fall
FADED = 16.0  # powers of e; fading any further would only make slow subnormal floats


def blur_across_edges(counts: Cells, widths: Widths, area: float) -> Cells:
    """The Gaussian estimate, one cell larger on each side. A count of 1 stands for `area` events."""
    for axis, width in enumerate(widths):
        along = widths[1 - axis]
        rim = reach_of(width) + 1
        padded = mirror_rows(counts, rim)
        if len(counts) > 1:
            window = min(max(width, NARROWEST), WIDEST * len(counts))
            moments = _moments(counts, window)
            if axis == 0:  # by the second axis, the counts are smooth along the edge already
                moments = blur_rows(mirror_rows(moments.T, reach_of(along)), along)
            events = area * min(cells_under(along), counts.shape[1] - 2 * axis)
            slopes = _slopes(moments.reshape(2, 3, -1), events)
            distances = np.arange(rim, dtype=np.float32)[:, None] + 0.5
            low, high = np.exp(-np.minimum(2 * slopes[:, None] * distances, FADED))
            padded[:rim] *= low[::-1]
            padded[-rim:] *= high
        counts = blur_rows(padded, width)
    return counts


def _moments(counts: Cells, window: float) -> Cells:
    """Three rows for each edge: the weighted sums of 1, of the distance to it, and of that squared."""
    distances = np.arange(min(reach_of(window), len(counts)), dtype=np.float32) + 0.5
    weights = np.exp(-0.5 * (distances / window) ** 2) * np.stack(
        [np.ones_like(distances), distances, distances**2 + 1 / 12]
    )
    near = len(distances)
    return np.concatenate([weights @ counts[:near], weights[:, ::-1].copy() @ counts[-near:]])


def _slopes(moments: Cells, events: float) -> Cells:
    """How steeply the logarithm rises from each edge, per cell."""
    total, first, second = moments.transpose(1, 0, 2).astype(np.float64) + 1e-30
    excess = np.maximum(first**2 / (total * second) - LEVEL, 1e-9)
    evidence = events * total * excess**2 / CHANCE
    convinced = 1 - np.square(CONVINCING / np.maximum(evidence.max(axis=1, keepdims=True), CONVINCING))
    excess *= convinced * evidence / (evidence + 1)
    return np.asarray(np.interp(LEVEL + excess, *_cut_normals()) * total / first, np.float32)


@cache
def _cut_normals() -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """For normals cut off at zero: mean² / mean square, and the logarithm's slope at zero times the mean."""
    centres = np.linspace(0, 3, 61) ** 2
    kept = np.array([math.erfc(-centre / math.sqrt(2)) / 2 for centre in centres])
    means = centres + np.exp(-(centres**2) / 2) / (math.sqrt(2 * math.pi) * kept)
    return means**2 / (1 + centres * means), centres * means
