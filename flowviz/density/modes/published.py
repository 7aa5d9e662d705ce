"""The two rules of Jing, Koch and Naito, on one grid over all variables."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from flowviz.density.modes.candidates import beats_neighbours, fullest_bins, nearest, summits
from flowviz.density.modes.grid import Floats, Grid, lay_grid
from flowviz.density.modes.options import Options, Progress, stage
from flowviz.density.modes.result import BACKGROUND, Peaks
from flowviz.density.modes.table import Table
from flowviz.density.polynomial import Coefficients, coefficients_from_moments

SHIFTED_GRIDS = 8


def published_peaks(table: Table, grid: Grid, options: Options, progress: Progress) -> Peaks:
    """A point goes to its own bin's mode, or else to the nearest. A point off the grid is background."""
    steps = SHIFTED_GRIDS + 2
    found = _locations(table, grid, options, stage(progress, 0, 1 / steps))
    locations = _stacked(found, grid)
    labels = np.full(len(table.usable), BACKGROUND, np.intp)
    if not len(locations):
        return Peaks(locations, np.empty(0), labels)

    places = grid.bin_units(locations.T).T
    survived = np.zeros(len(locations))
    order = np.tile(np.arange(SHIFTED_GRIDS), (len(grid.width), 1))
    shifts = (np.random.default_rng(0).permuted(order, axis=1).T + 0.5) / SHIFTED_GRIDS
    for step, shift in enumerate(shifts, start=1):
        report = stage(progress, step / steps, (step + 1) / steps)
        high = grid.origin + options.bins * grid.width
        shifted = lay_grid(table, grid.origin, high, options.bins, shift, stage(report, 0, 0.5))
        found_again = _locations(table, shifted, options, stage(report, 0.5, 1))
        again = grid.bin_units(_stacked(found_again, grid).T).T
        # A mode of the shifted grid vouches only for the mode nearest to it, and only within one bin.
        index = nearest(places, again.T)
        survived[np.unique(index[np.abs(again - places[index]).max(axis=1) <= 1])] += 1

    mode_of_bin = np.full(len(grid.occupancy.counts), BACKGROUND)
    mode_of_bin[list(found)] = np.arange(len(found))
    for part, columns in table.chunks():
        stage(progress, 1 - 1 / steps, 1)(part.start / len(labels))
        units = grid.bin_units(columns)
        on_grid = _on_grid(units, options.bins)
        own = mode_of_bin[grid.occupancy.bin_of[part][on_grid]]
        labels[part][on_grid] = np.where(own == BACKGROUND, nearest(places, units[:, on_grid]), own)
    return Peaks(locations, survived / SHIFTED_GRIDS, labels)


def _locations(table: Table, grid: Grid, options: Options, progress: Progress) -> dict[int, Floats]:
    """The bins that hold a mode, each with the highest point of its Sophe."""
    bins = fullest_bins(grid.occupancy.counts, options.threshold, options.top)
    cells = grid.cells[:, grid.occupancy.examples[bins]].T
    varying = grid.width > 0
    if not (len(bins) and varying.any()):
        return {int(index): grid.origin for index in bins}
    if options.rule == "neighbours":
        peaks = beats_neighbours(cells)
        bins, cells = bins[peaks], cells[peaks]

    locations = {}
    for done, (index, cell) in enumerate(zip(bins, cells, strict=True)):
        progress(done / len(bins))
        members, _ = grid.occupancy.members(np.array([index]))
        offsets = (grid.bin_units(table.columns(table.usable[members])) - cell[:, None] - 0.5)[varying]
        offsets = offsets[:, _on_grid(offsets + 0.5, 1)]
        mass, first, second = np.array(float(offsets.shape[1])), offsets.sum(axis=1), offsets @ offsets.T
        sophe = coefficients_from_moments(mass[None], first[None], second[None])
        if _ACCEPTS[options.rule](sophe):
            place = cell + 0.5
            place[varying] += summits(sophe)[0]
            locations[int(index)] = grid.origin + place * grid.width
    return locations


def _stacked(locations: dict[int, Floats], grid: Grid) -> Floats:
    return np.reshape(list(locations.values()), (-1, len(grid.width)))


def _on_grid(units: Floats, bins: int) -> NDArray[np.bool_]:
    return np.asarray(((units > -1e-6) & (units < bins + 1e-6)).all(axis=0))


def _is_definite(sophe: Coefficients) -> bool:
    return sophe.quadratic is not None and bool(np.linalg.eigvalsh(sophe.quadratic).max() < 0)


def _peaks_inside(sophe: Coefficients) -> bool:
    if sophe.quadratic is None or not _is_definite(sophe):
        return False
    return bool(np.abs(np.linalg.solve(2 * sophe.quadratic[0], sophe.linear[0])).max() <= 0.5)


_ACCEPTS: dict[str, Callable[[Coefficients], bool]] = {
    "neighbours": lambda sophe: True,
    "definite": _is_definite,
    "definite-inside": _peaks_inside,
}
