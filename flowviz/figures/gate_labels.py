"""Finds each gate's label a place where it hides few cells and no other label."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from flowviz.figures.description import GateLabel

# In fractions of the plot, at the size of the four maps.
GAP, LETTER, HEIGHT = 0.015, 0.026, 0.1


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    def overlaps(self, other: "Box") -> bool:
        return (
            self.left < other.right
            and other.left < self.right
            and self.bottom < other.top
            and other.bottom < self.top
        )


@dataclass
class LabelPlacer:
    counts: NDArray[np.float32]  # events on the plot's grid
    taken: list[Box] = field(default_factory=list)

    def label(self, population: str, name: str, percent: str, gate: Box, in_corner: bool) -> GateLabel:
        left, bottom, right, top = gate
        middle, level = (left + right) / 2, (bottom + top) / 2
        corners = [
            (x, y, a, u)
            for y, u in ((top - GAP, 1), (bottom + GAP, 0))
            for x, a in ((left + GAP, 0), (right - GAP, 1))
        ]
        around = [
            *(
                (x, y, a, u)
                for y, u in ((top + GAP, 0), (bottom - GAP, 1))
                for x, a in ((middle, 0.5), (left, 0), (right, 1))
            ),
            (right + GAP, level, 0, 0),
            (left - GAP, level, 1, 0),
        ]
        if 1 in (right - left, top - bottom):  # beside a band, a label would seem to name the cells outside
            around = []
        spots = [corners[2 * (bottom == 0) + (left > 0)]] if in_corner else around + corners
        width = LETTER * max(len(name), len(percent))
        boxes = [
            Box(x - a * width, y - u * HEIGHT, x + (1 - a) * width, y + (1 - u) * HEIGHT)
            for x, y, a, u in spots
        ]
        best = min(range(len(spots)), key=lambda i: self._cost(boxes[i]))
        self.taken.append(boxes[best])
        return GateLabel(population, name, percent, *spots[best])

    def _cost(self, box: Box) -> tuple[bool, bool, float]:
        left, bottom, right, top = (max(round(edge * len(self.counts)), 0) for edge in box)
        hidden = float(self.counts[left:right, bottom:top].sum() / max(self.counts.sum(), 1))
        return min(box) < 0 or max(box) > 1, any(map(box.overlaps, self.taken)), round(hidden, 3)
