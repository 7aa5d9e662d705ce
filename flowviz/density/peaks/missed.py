"""The real peaks of two channels, and which of them a map draws no line around.

Peaks are found from the counts alone, so no estimator or bandwidth can invent or remove one.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flowviz.density.binning.binned import Binned
from flowviz.density.contours.lines import Contour
from flowviz.density.estimate import Density
from flowviz.density.peaks.hills import significant_hills
from flowviz.errors import FlowvizError

# Cells per axis and the blur in those cells, sharpest first. Less blur breaks a slanting ridge into beads.
LOOKS = ((128, 1.3), (64, 1.3), (32, 1.3), (32, 2.4))
FEWEST_EVENTS = 20
SMALLEST_SHARE = 0.002
REACH = 3.0  # times the radius of its core, beyond which events are background and not the peak's


@dataclass(frozen=True, eq=False)
class Peak:
    location: tuple[float, float]  # the middle of its core, in the points' units
    share: float  # of the events
    core: NDArray[np.intp]  # flat indices of the grid cells where it is over half its own height


def find_peaks(binned: Binned) -> tuple[Peak, ...]:
    """The peaks of two-channel counts that chance cannot explain, largest first. A pile is no peak."""
    if binned.grid.ndim != 2:
        raise FlowvizError("Peaks are looked for in two channels, and these counts have one.")
    size = binned.grid.size
    finest = min(LOOKS[0][0], size)
    counts = _coarser(binned.spread_counts, finest)
    owners = np.full((finest, finest), -1)
    relative = np.zeros(owners.shape, np.float32)  # each cell's height, over that of its summit
    summits: list[int] = []
    for cells, width in LOOKS:
        cells = min(cells, finest)
        heights, hills = significant_hills(_coarser(counts, cells), width)
        # A wider blur adds only the hills that hold no summit found under a narrower one.
        wide = _finer(hills, finest)
        for hill in sorted(set(np.unique(hills).tolist()) - {-1, *wide.flat[summits].tolist()}):
            own = wide == hill
            owners[own] = len(summits)
            relative[own] = _finer(heights, finest)[own] / heights.flat[hill]
            summits.append(int(np.argmax(relative * own)))
    found = (_measure(binned, counts, owners == i, relative) for i in range(len(summits)))
    least = max(SMALLEST_SHARE, FEWEST_EVENTS / binned.n_events)
    return tuple(sorted((p for p in found if p and p.share >= least), key=lambda p: -p.share))


def missed_peaks(peaks: Sequence[Peak], density: Density, contours: Sequence[Contour]) -> list[Peak]:
    """Those of `peaks` that lie outside all the `contours`, which were traced on `density`."""
    if not contours:  # the estimate is level all over, and shows no one peak less than another
        return []
    outermost, values = contours[0], density.values.ravel()
    # One with more cells than lie outside the lines must be crossed by a line, if only on its flank.
    return [
        peak
        for peak in peaks
        if peak.share <= 1 - outermost.share and values.take(peak.core).max() <= outermost.level
    ]


def _measure(
    binned: Binned, counts: NDArray[np.float32], own: NDArray[np.bool_], relative: NDArray[np.float32]
) -> Peak | None:
    cells = np.flatnonzero(own)
    in_core = relative.take(cells) >= 0.5
    if not in_core.any():
        return None
    places = np.array(np.divmod(cells, len(own))) + 0.5
    middle = places[:, in_core].mean(axis=1)
    places -= middle[:, None]
    spread = places[:, in_core] @ places[:, in_core].T / np.count_nonzero(in_core) + np.eye(2) / 12
    # A disc's radius is two of its standard deviations.
    near = (places * (np.linalg.inv(spread) @ places)).sum(axis=0) <= (2 * REACH) ** 2
    x, y = (
        low + (high - low) * float(at) / len(own)
        for at, (low, high) in zip(middle, binned.grid.bounds, strict=True)
    )
    core = np.flatnonzero(_finer(own & (relative >= 0.5), binned.grid.size))
    return Peak((x, y), float(counts.take(cells[near]).sum()) / binned.n_events, core)


def _coarser(counts: NDArray[np.float32], size: int) -> NDArray[np.float32]:
    """Counts on fewer cells. A cell that straddles two of the new ones is shared between them."""
    edges = np.linspace(0, len(counts), size + 1, dtype=np.float32)
    shares = np.diff(np.clip(edges[:, None] - np.arange(len(counts), dtype=np.float32), 0, 1), axis=0)
    return np.asarray(shares @ counts @ shares.T)


def _finer(cells: np.ndarray, size: int) -> np.ndarray:
    repeats = np.bincount(np.arange(size) * len(cells) // size)
    return cells.repeat(repeats, axis=1).repeat(repeats, axis=0)
