"""The small maps that show what was chosen in a control, and how one dye lies against another."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from flowviz.cytometry.controls.events import ControlEvents, Floats, quantiles, thinned
from flowviz.cytometry.controls.fit import Stain
from flowviz.cytometry.scales import Arcsinh, Linear, Scale
from flowviz.figures import palette
from flowviz.figures.description import Dots, DrawnAxis, DrawnGate, MapFigure

OTHERS, NEGATIVES, POSITIVES, SATURATED = "#b4bfcd", palette.ACCENT, palette.ALERT, "#000000"
PIXELS = 200
MOST_DOTS = 20_000

Layer = tuple[Floats, Floats, str]  # x, y and colour


@dataclass(frozen=True)
class Ruler:
    """An axis that is fitted to the events at hand."""

    scale: Scale
    drawn: DrawnAxis

    @classmethod
    def over(cls, title: str, values: Floats, linear: bool = False) -> "Ruler":
        """An arcsinh axis is linear across the dimmest events, so that their centre can be judged by eye."""
        least, low, middle, most, top = quantiles(values, [0.002, 0.02, 0.25, 0.995, 1]).tolist()
        scale = (
            Linear() if linear else Arcsinh(float(f"{max(2 * (middle - low), 1e-5 * abs(top), 1e-3):.2g}"))
        )
        start, end = scale.forward([0, 1.1 * most] if linear else [min(least, 0), top]).tolist()
        spare = 0 if linear else 0.6
        bounds = start - spare, max(end, start + 1) + spare
        return cls(scale, DrawnAxis(title, bounds, scale.ticks(*bounds)))

    def pixels(self, values: Floats, count: int) -> np.ndarray:
        """Events beyond an end lie on it."""
        return np.clip(self.drawn.fractions(self.scale.forward(values)) * count, 0, count - 1).astype(np.intp)


def dot_map(
    x: Ruler, y: Ruler, layers: Sequence[Layer], lines: Sequence[Floats] = (), pixels: int = PIXELS
) -> MapFigure:
    """Later layers cover earlier ones. `lines` are rows of (x, y) in the values' own units."""
    shades = np.zeros((pixels, pixels), np.uint8)
    for shade, (across, up, _) in enumerate(layers, 1):
        shades[x.pixels(across, pixels), y.pixels(up, pixels)] = shade
    dots = Dots(shades, palette.rgb(*(colour for *_, colour in layers)), size=1)
    placed = [np.column_stack([x.scale.forward(line[:, 0]), y.scale.forward(line[:, 1])]) for line in lines]
    outline = DrawnGate("", None, 0, placed, np.zeros((0, 2)), ())
    return MapFigure("", "", "", x.drawn, y.drawn, [], 1.0, palette.INK, 1.0, dots=dots, gates=(outline,))


def scatter_map(
    events: ControlEvents, titles: Sequence[str], stain: Stain | None, source: ControlEvents
) -> MapFigure:
    """A control's scatter with its gate, its positives, and their negatives from `source`."""
    shown = thinned(events.scatter, MOST_DOTS)
    layers, lines = [(shown[0], shown[1], OTHERS)], []
    if stain is not None:
        found = stain.populations
        below, above = source.scatter[:, found.negatives.ravel()], events.scatter[:, found.positives]
        layers += [(below[0], below[1], NEGATIVES), (above[0], above[1], POSITIVES)]
        if found.gate:
            (left, right), (bottom, top) = found.gate
            lines = [np.array([[left, bottom], [right, bottom], [right, top], [left, top], [left, bottom]])]
    x, y = (Ruler.over(title, values, linear=True) for title, values in zip(titles, shown, strict=True))
    return dot_map(x, y, layers, lines)


def light_map(events: ControlEvents, stain: Stain | None, sums: Floats, titles: Sequence[str]) -> MapFigure:
    """Two sums of a control's detectors, such as two detectors as recorded or two compensated dyes."""
    parts = [(thinned(events.light, MOST_DOTS), OTHERS), (thinned(events.saturated, 2000), SATURATED)]
    parts += [(stain.negatives, NEGATIVES), (stain.positives, POSITIVES)] if stain else []
    summed = [(sums @ light, colour) for light, colour in parts]
    together = np.hstack([values for values, _ in summed])
    x, y = (Ruler.over(title, values) for title, values in zip(titles, together, strict=True))
    return dot_map(x, y, [(values[0], values[1], colour) for values, colour in summed])


def pair_map(x: Ruler, y: Ruler, dim: Floats, bright: Floats, pixels: int = PIXELS) -> MapFigure:
    """Dim and bright events, each indexed [x or y, event], with a line at the dim ones' median."""
    level = float(np.median(dim[1]))
    line = np.array([[end, level] for end in x.scale.inverse(x.drawn.bounds)])
    return dot_map(x, y, [(dim[0], dim[1], NEGATIVES), (bright[0], bright[1], POSITIVES)], [line], pixels)
