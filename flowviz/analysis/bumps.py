"""The bump at a place on a map: which peak it is, its outline and events, and how sure its contour is."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flowviz.analysis.cache import cached
from flowviz.analysis.gating import Mask
from flowviz.analysis.maps import map_under, smooth
from flowviz.analysis.missed import peaks_on
from flowviz.analysis.populations import events_on_show
from flowviz.analysis.projection import place, project
from flowviz.analysis.settings import Plane, Smoothing, View
from flowviz.cytometry.sample import Sample
from flowviz.density.contours.lines import Contour
from flowviz.density.contours.tracing import rings_around
from flowviz.density.contours.uncertainty import Heights, band_rings, root_errors
from flowviz.density.estimate import estimate_binned
from flowviz.density.grid import Grid
from flowviz.density.peaks.chance import LEVEL_AT_A_PLACE, SAME_PLACE
from flowviz.density.peaks.finding import Peak, best_bump_near, peaks_in
from flowviz.density.smoothing.separable import blur

Point = tuple[float, float]  # in positions along the two scales

NEAR = 0.03  # of the axes: how far a click may miss
CORNERS = 20  # of an outline, which is few enough to drag by hand


@dataclass(frozen=True, eq=False)
class Finding:
    peak: Peak
    host: Peak | None = None  # the real peak on whose flank a chance bump lies


def bump_at(sample: Sample, plane: Plane, point: Point) -> Finding:
    """The real peak at a point or, if there is none, the likeliest bump there."""
    return _bump_at(sample, plane.essential(), point)


@cached
def _bump_at(sample: Sample, plane: Plane, point: Point) -> Finding:
    binned, peaks = project(sample, plane).binned, peaks_on(sample, plane)
    grid = binned.grid
    if close := [peak for peak in peaks if _distance(grid, peak.location, point) <= NEAR]:
        return Finding(min(close, key=lambda peak: _distance(grid, peak.location, point)))
    cell = _cell(grid, point)
    for peak in reversed(peaks):  # a small one may stand on a large one
        if cell in (peak.region if peak.on_slope else peak.core):
            return Finding(peak)
    best = best_bump_near(binned, _fractions(grid, point).tolist(), NEAR)
    if best.is_real and peaks:  # the test has reached a peak beside the click
        return Finding(min(peaks, key=lambda peak: _distance(grid, peak.location, best.location)))
    return Finding(best, next((peak for peak in reversed(peaks) if cell in peak.region), None))


def has_peak_like(sample: Sample, plane: Plane, peak: Peak, grid: Grid) -> bool:
    """Whether a sample has a peak in the same place as a `peak` that was found on another's `grid`."""
    own = project(sample, plane).binned.grid
    return any(
        _distance(grid, other.location, peak.location) <= NEAR
        or (_cell(grid, other.location) in peak.region and _cell(own, peak.location) in other.region)
        for other in peaks_on(sample, plane)
    ) or any(
        _distance(grid, faint.location, peak.location) <= SAME_PLACE
        for faint in _faint_peaks(sample, plane.essential())
    )


@cached
def _faint_peaks(sample: Sample, plane: Plane) -> list[Peak]:
    """Those that only a look at one place can tell from chance."""
    return [peak for peak in peaks_in(project(sample, plane).binned, LEVEL_AT_A_PLACE) if not peak.is_real]


def outline_of(peak: Peak, grid: Grid) -> NDArray[np.float64]:
    """The `(m, 2)` corners of a polygon around a peak's region."""
    inside = np.zeros((grid.size, grid.size), np.float32)
    inside.flat[peak.region] = 1
    rounded = blur(inside, (1.5, 1.5)).astype(np.float64)
    ring = max(rings_around(rounded, rounded.max() / 2, grid), key=len)[:-1]
    fractions = _fractions(grid, ring)
    travelled = np.linalg.norm(fractions - np.roll(fractions, 1, axis=0), axis=1).cumsum()
    # Corners also stay where the ring meets an edge, so that the events piled there are not cut off.
    beyond = np.floor(fractions)
    turns = np.flatnonzero(
        np.any([beyond * (beyond != np.roll(beyond, step, axis=0)) for step in (-1, 1)], axis=(0, 2))
    )
    return ring[np.union1d(np.searchsorted(travelled, np.arange(CORNERS) * travelled[-1] / CORNERS), turns)]


def events_in(sample: Sample, plane: Plane, peak: Peak) -> tuple[Mask, Mask]:
    """Which of the sample's events lie in a peak's region, and which others are on the map."""
    grid = project(sample, plane).binned.grid
    shown = events_on_show(sample, plane)
    shown = np.ones(sample.n_events, bool) if shown is None else shown.copy()
    cells = np.zeros(sample.n_events, np.int32)
    for settings, (low, high), width in zip((plane.x, plane.y), grid.bounds, grid.cell_widths, strict=True):
        positions = place(sample, settings, plane.compensation).positions
        shown &= (positions >= low) & (positions <= high)
        steps = np.nan_to_num((positions - low) / width).clip(0, grid.size - 1)
        cells = cells * grid.size + steps.astype(np.int32)
    inside = shown & np.isin(cells, peak.region, kind="table")
    return inside, shown & ~inside


def band_near(sample: Sample, view: View, point: Point) -> tuple[Contour, list[NDArray[np.float64]]] | None:
    """The contour of the view's rule that passes nearest a point, and the rings of its 95 % band."""
    density = smooth(sample, view.plane, view.smoothing).density
    grid, contours = density.binned.grid, map_under(view.rule, density, view).contours
    if not contours:
        return None
    at = _fractions(grid, point)
    nearest = min(contours, key=lambda each: np.hypot(*(_fractions(grid, each.vertices) - at).T).min())
    errors = _root_errors(sample, view.plane.essential(), view.smoothing)
    return nearest, band_rings(density, errors, nearest.level)


@cached
def _root_errors(sample: Sample, plane: Plane, smoothing: Smoothing) -> Heights:
    density = smooth(sample, plane, smoothing).density
    return root_errors(
        density.binned,
        lambda again: estimate_binned(
            again,
            smoothing.estimator,
            density.bandwidth,
            sensitivity=smoothing.sensitivity,
            pilot=smoothing.pilot,
        ),
    )


def _fractions(grid: Grid, points: Point | NDArray[np.float64]) -> NDArray[np.float64]:
    low, high = np.transpose(grid.bounds)
    return np.asarray((points - low) / (high - low))


def _distance(grid: Grid, one: Point, other: Point) -> float:
    return math.dist(_fractions(grid, one), _fractions(grid, other))


def _cell(grid: Grid, point: Point) -> int:
    i, j = (_fractions(grid, point) * grid.size).clip(0, grid.size - 1).astype(int).tolist()
    return int(i * grid.size + j)
