"""Closes the false gap that a log display leaves in an unstained population.

Noise lies on both sides of zero. A log display piles the negative half on channel 0 and spreads the rest
far above it, so a search would find two modes for every marker that a population lacks.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from flowviz.analysis.axes import Axis
from flowviz.cytometry.channel_kinds import kind_of
from flowviz.cytometry.gates.classifier import LogDisplay
from flowviz.cytometry.sample import Sample

DECADES = 4.5  # exports do not say, and this lies between the usual 4 and 5.4
SMALLEST_PILE = 0.01

F = TypeVar("F", bound=np.floating)


def log_displays(sample: Sample, axes: Sequence[Axis], points: NDArray[F]) -> tuple[LogDisplay, ...]:
    """The columns of `points`, which lie along `axes`, that are display channels with a pile on 0."""
    displays = []
    for column, axis in enumerate(axes):
        resolution = kind_of(sample, axis.channel).resolution
        if resolution is None or (piled := float(np.mean(points[:, column] == 0))) < SMALLEST_PILE:
            continue
        display = LogDisplay(column, resolution, DECADES)
        # As many events again as are piled make up the noise's upper half. This is about their median.
        noise = np.nanquantile(display.signal(points[:, column]), piled + min(piled, 1 - piled) / 2)
        if noise > 0:
            displays.append(replace(display, noise=float(noise)))
    return tuple(displays)


def joined_at_zero(points: NDArray[F], displays: Sequence[LogDisplay]) -> NDArray[F]:
    """`points`, with each of the `displays` made linear in the signal near zero."""
    joined = points.copy() if displays else points
    for display in displays:
        joined[:, display.column] = display.joined(points[:, display.column])
    return joined
