"""How many modes there are, how big, and where."""

from collections.abc import Iterable
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from flowviz.density.modes.default import dip_peaks
from flowviz.density.modes.grid import data_range, lay_grid
from flowviz.density.modes.options import USUAL_BINS, USUAL_THRESHOLD, Progress, checked_options, stage
from flowviz.density.modes.published import published_peaks
from flowviz.density.modes.result import BACKGROUND, Mode, Modes, ModeTableRow
from flowviz.density.modes.table import as_table, checked_points
from flowviz.errors import FlowvizError


def find_modes(
    points: ArrayLike,
    *,
    rule: str = "dip",
    bins: int = USUAL_BINS,
    threshold: int = USUAL_THRESHOLD,
    top: int | None = None,
    progress: Progress | None = None,
) -> Modes:
    """The modes of points (n, d) or (n,), largest first. The same points always give the same modes.

    It takes O(n d² modes) time.

    Args:
        points: A row for each event. One with a NaN or an infinite value is background.
        rule: "dip" keeps the peaks that a significant valley parts. "neighbours", "definite" and
            "definite-inside" are the rules of Jing, Koch and Naito.
        bins: Bins for each variable, in the grid on which peaks are looked for.
        threshold: A bin needs more points than this to be examined.
        top: How many of the fullest bins are examined: by default 16 for "dip", and otherwise 1,000.
        progress: Called often with the fraction done. It may raise to cancel.

    >>> rng = np.random.default_rng(0)
    >>> points = np.vstack([rng.normal(0, 1, (3000, 4)), rng.normal(5, 1, (1000, 4))])
    >>> [(round(mode.location[0]), round(mode.share, 2)) for mode in find_modes(points)]
    [(0, 0.75), (5, 0.25)]
    """
    options = checked_options(rule, bins, threshold, top)
    table = as_table(checked_points(points))
    report = progress or _ignore
    low, high = data_range(table, stage(report, 0, 0.05))
    grid = lay_grid(table, low, high, options.bins, None, stage(report, 0.05, 0.1))
    if rule == "dip":
        peaks = dip_peaks(table, options, stage(report, 0.1, 1))
    else:
        peaks = published_peaks(table, grid, options, stage(report, 0.1, 1))

    total = len(table.points)
    counts = np.bincount(peaks.labels[peaks.labels != BACKGROUND], minlength=len(peaks.locations))
    order = np.argsort(-counts, kind="stable")
    labels = np.full(total, BACKGROUND, np.int32)
    labels[table.usable] = np.append(np.argsort(order), BACKGROUND)[peaks.labels]
    fits = dict(enumerate(peaks.fits))
    modes = tuple(
        Mode(
            peaks.locations[i],
            int(counts[i]),
            int(counts[i]) / total,
            float(peaks.stabilities[i]),
            fit=fits.get(int(i)),
        )
        for i in order
        if counts[i]
    )
    report(1.0)
    return Modes(modes, labels, options.bins, options.bins ** len(low), len(grid.occupancy.counts))


def mode_table(
    points: ArrayLike,
    variables: Iterable[int] | None = None,
    *,
    rule: str = "dip",
    bins: int = 5,
    threshold: int = 5,
    top: int | None = None,
    progress: Progress | None = None,
) -> list[ModeTableRow]:
    """Modes and bins as columns are added: one search of the first k columns for each k in `variables`.

    Args:
        points: `(n, d)`, with the columns in the order in which they are added.
        variables: Each k, from 1 to d. By default, all of them.
        rule, bins, threshold, top, progress: As in `find_modes`.
    """
    array = checked_points(points)
    steps = list(range(1, array.shape[1] + 1) if variables is None else variables)
    for step in steps:
        if not isinstance(step, Integral) or not 1 <= step <= array.shape[1]:
            raise FlowvizError(f"Cannot use the first {step!r} variables; give 1 to {array.shape[1]}.")
    rows, done = [], 0
    for step in steps:
        report = stage(progress or _ignore, done / sum(steps), (done + step) / sum(steps))
        found = find_modes(
            array[:, :step], rule=rule, bins=bins, threshold=threshold, top=top, progress=report
        )
        rows.append(ModeTableRow(int(step), len(found), found.total_bins, found.occupied_bins))
        done += step
    return rows


def _ignore(fraction: float) -> None:
    pass
