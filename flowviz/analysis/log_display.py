"""Closes the false gap that a log display leaves in an unstained population.

Noise lies on both sides of zero. A log display piles the negative half on channel 0 and spreads the rest
far above it, so a search would find two modes for every marker that a population lacks.
"""

import numpy as np
from numpy.typing import NDArray

from flowviz.analysis.axes import Axis
from flowviz.cytometry.channel_kinds import kind_of
from flowviz.cytometry.sample import Sample

DECADES = 4.5  # exports do not say, and this lies between the usual 4 and 5.4
SMALLEST_PILE = 0.01


def joined_at_zero(sample: Sample, axes: list[Axis], points: NDArray[np.float32]) -> NDArray[np.float32]:
    """`points`, with each display channel that has a pile on 0 made linear in the signal near zero."""
    joined = points
    for column, axis in enumerate(axes):
        resolution = kind_of(sample, axis.channel).resolution
        if resolution is None or (piled := float(np.mean(points[:, column] == 0))) < SMALLEST_PILE:
            continue
        signal = 10 ** (DECADES * points[:, column] / resolution) - 1
        # As many events again as are piled make up the noise's upper half. This is about their median.
        noise = np.nanquantile(signal, piled + min(piled, 1 - piled) / 2)
        if noise > 0:
            joined = joined.copy() if joined is points else joined
            joined[:, column] = np.arcsinh(signal / noise)
    return joined
