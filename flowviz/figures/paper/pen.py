"""How a sheet is inked: its colours, and the size of its type."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from matplotlib.colors import to_rgba
from matplotlib.typing import ColorType

_DASHES = ("-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.2, 1, 1.2)))


@dataclass(frozen=True)
class Pen:
    black_and_white: bool
    size: float  # of ordinary text, in points
    vectors: bool = True  # False for a PNG
    crowded: bool = False  # with so many maps that each must take little room in the file
    _series: list[str] = field(default_factory=list)  # the colours met so far

    def ink(self, colour: ColorType) -> ColorType:
        """For lines and text."""
        return (0, 0, 0, to_rgba(colour)[3]) if self.black_and_white else colour

    def tint(self, colour: ColorType) -> ColorType:
        """For areas, whose lightness carries meaning."""
        grey = float(np.dot(to_rgba(colour)[:3], (0.299, 0.587, 0.114)))
        return (grey, grey, grey) if self.black_and_white else colour

    def series(self, colour: str) -> dict[str, Any]:
        """For one of several samples' lines, which without colour differ in their dashes."""
        if not self.black_and_white:
            return {"color": colour}
        if colour not in self._series:
            self._series.append(colour)
        grey, dashes = divmod(self._series.index(colour), len(_DASHES))
        return {"color": str(0.55 * (grey % 2)), "linestyle": _DASHES[dashes]}
