"""From the windows that exceed chance to outlined regions, with the cells in each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import contourpy
import numpy as np
import scipy  # which loads its parts when they are first used
from numpy.typing import ArrayLike, NDArray

from flowviz.density.binning.binned import as_columns
from flowviz.density.differences.windows import (
    CELLS,
    FINE,
    REACH,
    Evidence,
    Floats,
    centres,
    gaussian,
    weighted_sums,
)
from flowviz.errors import FlowvizError

Counts = NDArray[np.number]  # (FINE, FINE)
Edges = NDArray[np.float64]  # (2, FINE + 1): of the cells along each axis

RADIUS = 1.5  # standard deviations: the part of a window that is outlined
WIDER_MUST_GAIN = 1.1  # times the score of a narrower window within it, or it only blurs that one
NEARBY_EVENTS = 0.5  # with fewer in `_NEARBY`, a cell is empty space and is left out
_NEARBY = gaussian(FINE, FINE, 0.02)
_ROUNDING = gaussian(FINE, CELLS, 0.8 / CELLS)
_ROUNDING /= _ROUNDING.sum(axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Region:
    """A part of the map where the two sides differ. Each pair of values is for `a`, then `b`."""

    ratio: float  # b's share of cells here over a's; infinite where a has none
    p_value: float  # the chance of so strong a difference anywhere on the map, were there none
    shares: tuple[float, float]  # of a tube's cells, averaged over the side's tubes
    cells: tuple[int, int]  # in all the side's tubes together
    location: tuple[float, float]  # where the difference is densest
    outlines: list[NDArray[np.float64]] = field(repr=False)  # closed (m, 2) rings: the border, then holes
    mask: NDArray[np.bool_] = field(repr=False)
    edges: Edges = field(repr=False)

    def contains(self, points: ArrayLike) -> NDArray[np.bool_]:
        """Which of the `(n, 2)` points lie in it. A point beyond the map counts as on its edge."""
        columns = as_columns(np.atleast_2d(points))
        if len(columns) != 2:
            raise FlowvizError(f"Points must have shape (n, 2), not {np.shape(points)}.")
        return np.asarray(self.mask[cells_of(columns, self.edges)] & np.isfinite(columns).all(axis=0))


def cells_of(columns: Sequence[NDArray[np.floating]], edges: Edges) -> tuple[NDArray[np.intp], ...]:
    """Each event's cell along each axis."""
    return tuple(along[1:-1].searchsorted(each, "right") for each, along in zip(columns, edges, strict=True))


def mean_shares(tubes: Sequence[Counts]) -> NDArray[np.float64]:
    """The share of a tube's events in each cell. Every tube counts equally, whatever its size."""
    return np.asarray(sum(each / each.sum(dtype=np.float64) for each in tubes) / len(tubes))


def regions_of(evidence: Evidence, a: Sequence[Counts], b: Sequence[Counts], edges: Edges) -> list[Region]:
    """The regions, strongest first."""
    if max(np.abs(scores).max() for scores in evidence.scores) <= evidence.threshold:
        return []
    shares, events = [mean_shares(side) for side in (a, b)], [np.sum(side, axis=0) for side in (a, b)]
    occupied = weighted_sums(_NEARBY, np.add(*events, dtype=np.float32)) > NEARBY_EVENTS
    excess = scipy.ndimage.gaussian_filter(shares[1] - shares[0], 3)
    found = []
    for sign, score, mask, inside in _patches(evidence, occupied):
        before, after = (float(each[mask].sum()) for each in shares)
        if sign * (after - before) <= 0:
            continue
        densest = np.argwhere(mask)[np.argmax(sign * excess[mask])]
        x, y = (float(along[i : i + 2].mean()) for along, i in zip(edges, densest, strict=True))
        region = Region(
            ratio=after / before if before else np.inf,
            p_value=evidence.p_value(score),
            shares=(before, after),
            cells=(int(events[0][mask].sum()), int(events[1][mask].sum())),
            location=(x, y),
            outlines=_outlines(inside, edges),
            mask=mask,
            edges=edges,
        )
        found.append((score, region))
    return [region for _, region in sorted(found, key=lambda each: -each[0])]


def _patches(
    evidence: Evidence, occupied: NDArray[np.bool_]
) -> Iterator[tuple[int, float, NDArray[np.bool_], Floats]]:
    """Each connected patch's sign, best score and cells, and a smooth field that is above ½ just there."""
    claims = {sign: _claim(evidence, sign) for sign in (1, -1)}
    for sign, (strength, peaks) in claims.items():
        inside = weighted_sums(_ROUNDING, (strength > claims[-sign][0]).astype(np.float32))
        inside = np.minimum(inside, scipy.ndimage.gaussian_filter(occupied.astype(np.float32), 1.5))
        labels, count = scipy.ndimage.label(inside > 0.5)
        fine_peaks = peaks.repeat(FINE // CELLS, axis=0).repeat(FINE // CELLS, axis=1)
        for label in range(1, count + 1):
            mask = labels == label
            if score := float(fine_peaks[mask].max()):
                yield sign, score, mask, np.where(mask | (labels == 0), inside, 0)


def _claim(evidence: Evidence, sign: int) -> tuple[Floats, Floats]:
    """For one direction of change: the score over the windows that are kept, and at their centres alone."""
    strength, peaks = np.zeros((2, CELLS, CELLS), np.float32)
    for scores in evidence.scores:
        width = CELLS / len(scores)
        nearest = (centres(CELLS) * len(scores)).astype(np.intp)
        blocks = sign * scores[np.ix_(nearest, nearest)]
        narrower = scipy.ndimage.maximum_filter(peaks, 2 * round(REACH * width) + 1)
        kept = (blocks > evidence.threshold) & (blocks > WIDER_MUST_GAIN * narrower)
        if not kept.any():
            continue
        smooth = sign * scipy.ndimage.zoom(scores, width, order=1, mode="nearest", grid_mode=True)
        covered = scipy.ndimage.distance_transform_edt(~kept) <= (RADIUS - 0.5) * width
        strength = np.maximum(strength, smooth * (covered & (smooth > evidence.threshold / 2)))
        peaks = np.maximum(peaks, blocks * kept)
    return strength, peaks


def _outlines(inside: Floats, edges: Edges) -> list[NDArray[np.float64]]:
    # Rings close just beyond the map's border, so that they hold the events piled on it.
    walled = np.pad(np.pad(inside, 1, mode="edge"), 1)
    x, y = (
        np.concatenate(
            [[e[0] - (e[1] - e[0]) / 8, e[0]], (e[:-1] + e[1:]) / 2, [e[-1], e[-1] + (e[-1] - e[-2]) / 8]]
        )
        for e in edges
    )
    rings = contourpy.contour_generator(x, y, walled.T, line_type="Separate").lines(0.5)
    return sorted((np.asarray(ring, np.float64) for ring in rings), key=lambda r: -np.ptp(r, axis=0).prod())
