"""The difference map and surface. Only the regions that exceed chance have colour and an outline."""

from collections.abc import Sequence

import numpy as np
import scipy  # which loads its parts when they are first used
from numpy.typing import NDArray

from flowviz.analysis.axes import Axis
from flowviz.analysis.differences import Compared
from flowviz.analysis.projection import DOTS_PER_CELL, GRID
from flowviz.cytometry.ticks import Ticks
from flowviz.density.differences.regions import Region
from flowviz.density.differences.windows import centres
from flowviz.figures import palette
from flowviz.figures.description import Dots, DrawnAxis, DrawnGate, MapFigure, Mark, drawn
from flowviz.figures.difference_wording import arrow
from flowviz.figures.label_places import label_offsets
from flowviz.figures.signed_surface import SignedSurface

MORE, FEWER = palette.ALERT, palette.ACCENT
SHADES = 16  # of each of the three colours
_RAMPS = (("#c3cad4", "#6b7686"), ("#f3b183", MORE), ("#9cc6e6", FEWER))  # from sparse to dense
BLUR = 5  # cells of the grid
DECADES = 2.5  # of density, which the shades span
LEAST_HEIGHT = 0.25  # of the peak; a shorter height axis would make mountains of noise
SURFACE_CELLS = 128


def colour_of(region: Region) -> str:
    return MORE if region.ratio > 1 else FEWER


def difference_map(compared: Compared, axes: Sequence[Axis], title: str, note: str) -> MapFigure:
    """The events of both sides as dots, in the window of `axes`."""
    pooled = compared.shares[0] + compared.shares[1]
    density = scipy.ndimage.gaussian_filter(pooled, BLUR / 2)
    depth = 1 + np.log10(density / density.max() + 1e-12) / DECADES
    ramp = np.choose(_signs(compared) + 1, [2, 0, 1])
    shades = (1 + SHADES * ramp + np.round((SHADES - 1) * depth.clip(0, 1))) * (pooled > 0)
    colours = palette.rgb(*(colour for each in _RAMPS for colour in palette.spread(each, SHADES)))
    x, y = map(drawn, axes)
    outlines = (
        DrawnGate(f"region {number}", None, 0, region.outlines, np.empty((0, 2)), (), colour_of(region))
        for number, region in enumerate(compared.regions, 1)
    )
    return MapFigure(
        title=title,
        caption="",
        note=note,
        x=x,
        y=y,
        contours=[],
        share_in_view=1,
        line_colour=palette.INK,
        line_width=0.65,
        dots=Dots(
            _in_window(shades, compared, axes, GRID * DOTS_PER_CELL, order=0).astype(np.uint8), colours
        ),
        marks=_marks(compared.regions, x, y),
        gates=tuple(outlines),
    )


def difference_surface(compared: Compared, axes: Sequence[Axis]) -> SignedSurface:
    """Its height is the second side's density less the first's."""
    first, second = (scipy.ndimage.gaussian_filter(each, BLUR) for each in compared.shares)
    excess = (second - first) / max(first.max(), second.max())
    heights = _in_window(excess, compared, axes, SURFACE_CELLS, order=1)
    top = max(float(np.ceil(20 * np.abs(heights).max())) / 20, LEAST_HEIGHT)
    ticks = Ticks((-top, 0.0, top), (f"−{100 * top:.0f}", "0", f"+{100 * top:.0f}"), ())
    signs = _in_window(_signs(compared), compared, axes, SURFACE_CELLS, order=0)
    x, y = map(drawn, axes)
    rings = [np.vstack([ring, [np.nan, np.nan]]) for region in compared.regions for ring in region.outlines]
    points = np.vstack([np.empty((0, 2)), *rings])
    places = np.array([x.fractions(points[:, 0]), y.fractions(points[:, 1])])
    lying = scipy.ndimage.map_coordinates(
        heights, np.nan_to_num(places) * SURFACE_CELLS - 0.5, order=1, mode="nearest"
    )
    outlines = np.column_stack([*places.clip(0, 1), (1 + lying / top) / 2])
    outlines[~(np.abs(places - 0.5) < 0.501).all(axis=0)] = np.nan
    return SignedSurface(
        title="B’s density less A’s",
        caption="",
        x=x,
        y=y,
        z=DrawnAxis("% of the taller peak", (-top, top), ticks),
        heights=heights,
        contours=[],
        ring_heights=np.empty(0),
        share_in_view=1,
        tints=0.5 + signs * (0.25 + 0.25 * np.abs(heights) / top),
        outlines=outlines,
    )


def _signs(compared: Compared) -> NDArray[np.intp]:
    """For each cell: 1 in a region where the second side has more, −1 where it has fewer, and else 0."""
    signs = np.zeros((GRID, GRID), np.intp)
    for region in compared.regions:
        signs[region.mask] = 1 if region.ratio > 1 else -1
    return signs


def _in_window(
    values: np.ndarray, compared: Compared, axes: Sequence[Axis], size: int, order: int
) -> NDArray[np.float64]:
    """Values on the whole map's grid, read off at `size` × `size` places in the zoomed one."""
    along = [
        (axis.bounds[0] + centres(size) * np.ptp(axis.bounds) - low) / (high - low) * GRID - 0.5
        for axis, (low, high) in zip(axes, compared.bounds, strict=True)
    ]
    places = np.meshgrid(*along, indexing="ij")
    return np.asarray(scipy.ndimage.map_coordinates(values, places, np.float64, order, mode="nearest"))


def _marks(regions: Sequence[Region], x: DrawnAxis, y: DrawnAxis) -> tuple[Mark, ...]:
    places = {
        number: (float(x.fractions(region.location[0])), float(y.fractions(region.location[1])))
        for number, region in enumerate(regions)
    }
    shown = {number: place for number, place in places.items() if min(place) >= 0 and max(place) <= 1}
    return tuple(
        Mark(
            *regions[number].location,
            f"{number + 1}{arrow(regions[number])}",
            colour_of(regions[number]),
            offset,
        )
        for number, offset in zip(shown, label_offsets(tuple(shown.values())), strict=True)
    )
