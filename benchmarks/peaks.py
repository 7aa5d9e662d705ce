"""False peaks, power and speed of `find_peaks`, and the coverage of a contour's band. All simulated."""

import math
import statistics
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.interpolate import RegularGridInterpolator
from scipy.spatial.distance import cdist

from benchmarks.known_peaks import BUMP_WIDTH, SHAPES, SLOPES, Shape, in_any_units, with_bump
from benchmarks.report import table
from flowviz import contour_map, estimate, find_peaks
from flowviz.density.binning.binned import as_columns, bin_events
from flowviz.density.contours.uncertainty import band_limits, root_errors
from flowviz.density.estimate import estimate_binned
from flowviz.density.peaks.chance import LEVEL_AT_A_PLACE, SAME_PLACE
from flowviz.density.peaks.finding import peaks_in

SEED = 7002
MAPS = {300: 60, 3000: 60, 50_000: 60, 1_000_000: 5}  # for each number of events
TRIALS = 100
SQUARE = ((0, 1), (0, 1))


def false_peaks(rng: np.random.Generator) -> Iterator[list[object]]:
    for name, (shape, true) in SHAPES.items():
        found = {
            n: [len(find_peaks(in_any_units(rng, shape(rng, n)))) for _ in range(maps)]
            for n, maps in MAPS.items()
        }
        every = np.concatenate(list(found.values()))
        false = [f"{np.count_nonzero(np.greater(each, true))} of {len(each)}" for each in found.values()]
        yield [name, *false, f"{np.mean(every > true):.1%}", f"{np.mean(every < true):.1%}"]


def false_repeats(rng: np.random.Generator, maps: int = 20) -> Iterator[list[object]]:
    """How often a faint peak lies by chance at the place of a random cell, as if a replicate confirmed it."""
    for name, (shape, true) in SHAPES.items():
        shares = []
        for n in (3000, 50_000) * maps:
            binned = bin_events(as_columns(shape(rng, n)))
            low, high = np.transpose(binned.grid.bounds)
            extra = [
                (peak.location - low) / (high - low) for peak in peaks_in(binned, LEVEL_AT_A_PLACE)[true:]
            ]
            places = binned.positions[:, :1000].T / binned.grid.size
            shares.append((cdist(places, np.reshape(extra, (-1, 2))) <= SAME_PLACE).any(axis=1).mean())
        yield [name, f"{np.mean(shares):.1%}"]


def power(rng: np.random.Generator) -> Iterator[list[object]]:
    for cells in (30, 45, 90):
        rates, counts, covered, times = [], [], [], []
        for slope in SLOPES.values():
            before = len(counts)
            for _ in range(TRIALS):
                points, centre = with_bump(rng, slope(rng, 50_000), cells)
                started = time.process_time()
                peaks = find_peaks(points)
                times.append(1000 * (time.process_time() - started))
                for peak in [each for each in peaks if math.dist(each.location, centre) < 2 * BUMP_WIDTH][:1]:
                    counts.append(peak.count)
                    covered.append(peak.interval[0] <= cells <= peak.interval[1])
            rates.append(f"{(len(counts) - before) / TRIALS:.0%}")
        yield [cells, *rates, statistics.median(counts), f"{np.mean(covered):.0%}", statistics.median(times)]


def band_coverage(rng: np.random.Generator, shape: Shape, n: int, runs: int) -> tuple[float, float]:
    """The share of two sets of contours that lies in the bands: the average map's, and the true density's."""
    bandwidth = estimate(shape(rng, n), bounds=SQUARE).bandwidth
    maps = [estimate(shape(rng, n), bandwidth=bandwidth, bounds=SQUARE) for _ in range(5 * runs)]
    average = replace(maps[0], values=np.mean([each.values for each in maps[runs:]], axis=0))
    truth = estimate(shape(rng, 2_000_000), bounds=SQUARE)  # its error is small beside the others'
    targets = [contour_map(each, step=0.1) for each in (average, truth)]
    held: list[list[float]] = [[], []]
    for density in maps[:runs]:
        errors = root_errors(density.binned, partial(estimate_binned, bandwidth=bandwidth))
        low, high = (
            RegularGridInterpolator(density.axes, limit, bounds_error=False, fill_value=None)
            for limit in band_limits(density, errors)
        )
        for shares, lines in zip(held, targets, strict=True):
            shares += [np.mean((low(c.vertices) <= c.level) & (c.level <= high(c.vertices))) for c in lines]
    return float(np.mean(held[0])), float(np.mean(held[1]))


def main() -> None:
    rng = np.random.default_rng(SEED)
    table(["Shape", *(f"{n:,} events" for n in MAPS), "False", "A true peak missed"], false_peaks(rng))
    table(["Cells", *SLOPES, "Median count", "Interval holds", "CPU ms"], power(rng))
    table(
        ["Shape", "A replicate confirms a peak that is not there"], false_repeats(np.random.default_rng(SEED))
    )
    table(
        ["Population", "Events", "Average map’s contour", "True contour"],
        (
            [name, f"{n:,}", *(f"{share:.0%}" for share in band_coverage(rng, SLOPES[name], n, 12))]
            for name in ("Gumbel", "Correlated lognormal")
            for n in (1000, 20_000)
        ),
    )


if __name__ == "__main__":
    main()
