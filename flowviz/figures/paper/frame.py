"""The frame of a map or a curve, with its ticks, their labels and the axes' titles."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D

from flowviz.figures.description import DrawnAxis
from flowviz.figures.paper.lettering import fitted, width_of
from flowviz.figures.paper.plot import Plot, Points, from_points

# In multiples of the type size.
MAJOR, MINOR = 0.45, 0.24  # the lengths of ticks
GAP = 0.3  # between a tick and its label
DIGIT = 0.73  # the height of one
BESIDE_TITLE = 0.75


class _Label(NamedTuple):
    text: str
    size: float
    x: float  # of the middle of its baseline, in points from the plot's corner
    y: float
    angle: float = 0


class _Frame(NamedTuple):
    x: DrawnAxis
    y: DrawnAxis
    width: float
    height: float
    em: float


@dataclass
class Stamps:
    """The labels of many plots' axes, as outlines that a file holds once. Text would be set for each plot."""

    corners: dict[_Frame, list[Points]] = field(default_factory=dict)

    def draw(self, figure: Figure) -> None:
        for frame, corners in self.corners.items():
            outline = Path.make_compound_path(*map(_outline, _labels(frame)))
            to_page = from_points(figure)
            figure.add_artist(
                PathCollection(
                    [outline], offsets=corners, offset_transform=to_page, transform=to_page, fc="black", lw=0
                )
            )


def _outline(label: _Label) -> Path:
    path = TextPath((0, 0), label.text, prop=FontProperties(size=label.size))
    centred = Affine2D().translate(-path.get_extents().intervalx.mean(), 0)
    return path.transformed(centred.rotate_deg(label.angle).translate(label.x, label.y))


def draw_frame(
    plot: Plot, x: DrawnAxis, y: DrawnAxis, em: float, closed: bool = True, stamps: Stamps | None = None
) -> None:
    """A frame that is not `closed` has no top or right side. With `stamps`, the labels are left to them."""
    sides = [(0, 1), (0, 0), (1, 0), *([(1, 1), (0, 1)] if closed else [])]
    ink: dict[str, Any] = {"clipped": False, "edgecolor": "black"}
    plot.add_path(
        plot.corner + plot.size * sides, None, lw=0.6, joinstyle="miter", capstyle="projecting", **ink
    )
    for kind, length, width in (("major", MAJOR, 0.6), ("minor", MINOR, 0.4)):
        across, up = (axis.fractions(getattr(axis.ticks, kind)) for axis in (x, y))
        starts = plot.corner + plot.size * np.concatenate([np.outer(across, (1, 0)), np.outer(up, (0, 1))])
        steps = -length * em * np.repeat([(0, 1), (1, 0)], [len(across), len(up)], axis=0)
        if len(starts):
            plot.add_dashes(starts.round(2), steps.round(2), lw=width, **ink)
    width, height = plot.size.round(3).tolist()
    frame = _Frame(x, y, width, height, em)
    if stamps is not None:
        stamps.corners.setdefault(frame, []).append(plot.corner)
        return
    for text, size, *point, angle in _labels(frame):
        plot.write(plot.corner + point, text, size=size, ha="center", rotation=angle, rotation_mode="anchor")


def _labels(frame: _Frame) -> Iterator[_Label]:
    x, y, width, height, em = frame
    clear = (MAJOR + GAP) * em
    baseline = -clear - 1.15 * DIGIT * em  # an exponent stands higher than a digit
    for text, place in _apart(x, width, [width_of(text, em) + 0.3 * em for text in x.ticks.labels]):
        yield _Label(text, em, place, baseline)
    yield _Label(*fitted(x.title, em, width + 3 * em), width / 2, baseline - (BESIDE_TITLE + DIGIT) * em)
    beside = _apart(y, height, [em] * len(y.ticks.labels))
    for text, place in beside:
        yield _Label(text, em, -clear - width_of(text, em) / 2, place - DIGIT * em / 2)
    edge = -clear - max((width_of(text, em) for text, _ in beside), default=0)
    yield _Label(*fitted(y.title, em, height + 3 * em), edge - BESIDE_TITLE * em, height / 2, 90)


def _apart(axis: DrawnAxis, length: float, sizes: Sequence[float]) -> list[tuple[str, float]]:
    """Labels and their places, less those that would collide on a small plot. Zero is the last to go."""
    labels, places = axis.ticks.labels, (axis.fractions(axis.ticks.major) * length).tolist()
    zero = labels.index("0") if "0" in labels else 0
    kept: list[int] = []
    for i in sorted(range(len(labels)), key=lambda i: abs(i - zero)):
        if labels[i] and all(abs(places[i] - places[j]) >= (sizes[i] + sizes[j]) / 2 for j in kept):
            kept.append(i)
    return [(labels[i], places[i]) for i in sorted(kept)]
