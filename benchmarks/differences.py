"""False alarms, power and speed of `find_differences`, beside probability binning. All data is simulated.

Run `python -m benchmarks.differences [maps for each row]`. The method was tuned on other seeds than these,
and every second shape here is `bent`, a kind that its windows and variances were not chosen on.
"""

import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.random import Generator
from scipy import optimize, stats

from benchmarks.report import table
from flowviz.density.differences.finding import find_differences

SEED = 2001
SPOT = 0.015  # its standard deviation, where the populations span about 1
EVENTS = 20_000
Points = np.ndarray


@dataclass(frozen=True)
class Shape:
    """A few skewed populations."""

    shares: np.ndarray
    centres: np.ndarray
    spreads: np.ndarray  # a 2 × 2 matrix for each
    bent: bool = False  # curved, with heavy tails

    @classmethod
    def random(cls, rng: Generator, bent: bool = False) -> "Shape":
        count = rng.integers(2, 6)
        spreads = rng.uniform(0.025, 0.08, (count, 2, 1)) * (np.eye(2) + rng.normal(0, 0.3, (count, 2, 2)))
        return cls(rng.dirichlet(np.full(count, 2)), rng.uniform(0.15, 0.85, (count, 2)), spreads, bent)

    def draw(self, rng: Generator, n: int) -> Points:
        which = rng.choice(len(self.shares), n, p=self.shares)
        noise = rng.standard_t(7, (n, 2)) if self.bent else rng.standard_normal((n, 2))
        noise += 0.2 * np.abs(noise[:, :1]) ** 1.5 * [0, 1] if self.bent else 0.1 * noise**2
        return self.centres[which] + np.einsum("nij,nj->ni", self.spreads[which], noise)

    def varied(self, rng: Generator, times: float) -> "Shape":
        """Another tube: with SDs of `times` 1 % in shift, 2 % in stretch and 10 % in each share."""
        stretch, shift = rng.lognormal(0, 0.02 * times, 2), rng.normal(0, 0.01 * times, 2)
        own = rng.normal(0, 0.003 * times, self.centres.shape)
        shares = self.shares * rng.lognormal(0, 0.1 * times, len(self.shares))
        centres = 0.5 + (self.centres - 0.5) * stretch + shift + own
        return replace(
            self, shares=shares / shares.sum(), centres=centres, spreads=self.spreads * stretch[:, None]
        )

    def spot(self, rng: Generator) -> Points:
        """Where a random cell lies, so that extra cells there are among others."""
        return self.draw(rng, 1)[0]


def probability_binning(a: Points, b: Points, depth: int = 8) -> tuple[bool, bool]:
    """Whether 256 bins with equal shares of `a` find a difference at 5 %: by their summed χ², and in any bin.

    Each bin is halved at its median, along its axis of larger variance (Roederer and others, 2001).
    """
    bins = [(a, b)]
    for _ in range(depth):
        halves = []
        for first, second in bins:
            axis = first.var(axis=0).argmax()
            cut = np.median(first[:, axis])
            low, other_low = first[:, axis] <= cut, second[:, axis] <= cut
            halves += [(first[low], second[other_low]), (first[~low], second[~other_low])]
        bins = halves
    counts = np.array([[len(first), len(second)] for first, second in bins])
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    terms = ((counts - expected) ** 2 / expected).sum(axis=1)
    return terms.sum() > stats.chi2.isf(0.05, len(bins) - 1), terms.max() > stats.chi2.isf(
        0.05 / len(bins), 1
    )


RECORDINGS: dict[str, Callable[[Points], Points]] = {
    "plain": lambda points: points,
    "piled": lambda points: points.clip(0.25, 0.8),
    "64 levels": lambda points: np.round(64 * points),
    "raw units": lambda points: 10 ** (4 * points),
}


def shapes(seed: int, count: int) -> Iterator[tuple[Generator, Shape]]:
    for number in range(count):
        rng = np.random.default_rng([SEED, seed, number])
        yield rng, Shape.random(rng, bent=number % 2 == 1)


def tube_alarms(sizes: tuple[int, int], recording: str, maps: int) -> int:
    record = RECORDINGS[recording]
    return sum(
        bool(find_differences(*(record(shape.draw(rng, n)) for n in sizes)))
        for rng, shape in shapes(sum(sizes) + len(recording), maps)
    )


def group_finds(
    tubes: tuple[int, int], times: float, sizes: tuple[int, int], recording: str, maps: int, extra: float = 0
) -> int:
    """Maps with any region or, with an `extra` share of cells in one spot, with a rise at that spot."""
    found = 0
    for rng, shape in shapes(1000 * tubes[0] + 10 * tubes[1] + int(times) + len(recording), maps):
        a, b = (
            [shape.varied(rng, times).draw(rng, n) for _ in range(k)]
            for k, n in zip(tubes, sizes, strict=True)
        )
        spot = rng.uniform(0.1, 0.9, 2)
        b = [np.vstack([each, rng.normal(spot, SPOT, (int(extra * len(each)), 2))]) for each in b]
        regions = find_differences(*([RECORDINGS[recording](each) for each in side] for side in (a, b)))
        found += _rises_at(spot, regions) if extra else bool(regions)
    return found


def _rises_at(spot: Points, regions: list) -> bool:
    return any(region.ratio > 1 and region.contains(spot)[0] for region in regions)


def cells_needed(rng: Generator, shape: Shape, spot: Points) -> list[float]:
    """The fewest extra cells that each method finds in one pair of draws, by bisection."""
    a, b, extra = shape.draw(rng, EVENTS), shape.draw(rng, EVENTS), rng.normal(spot, SPOT, (1280, 2))
    binned = cache(lambda count: probability_binning(a, np.vstack([b, extra[:count]])))

    def fewest(finds: Callable[[int], bool]) -> float:
        low, high = 10.0, float(len(extra))
        for _ in range(6):
            middle = (low * high) ** 0.5
            low, high = (low, middle) if finds(round(middle)) else (middle, high)
        return (low * high) ** 0.5

    return [
        fewest(lambda count: _rises_at(spot, find_differences(a, np.vstack([b, extra[:count]])))),
        fewest(lambda count: binned(count)[0]),
        fewest(lambda count: binned(count)[1]),
    ]


def best_possible(rng: Generator, shape: Shape, spot: Points, draws: int = 400) -> float:
    """The extra cells that the best comparison of counts finds 4 times in 5, where other cells are many.

    It is told the spot's shape, its strength, and that it lies where a random cell does, but not which tube
    holds it. The standardised difference under the spot's bell is then a smooth normal field, and by the
    Neyman–Pearson lemma the best test is the likelihood ratio averaged over the cells' places.
    """
    cells, side = shape.draw(rng, 10 * EVENTS), 160
    centres = np.linspace(-0.1, 1.1, side)
    bells = np.exp(-0.5 * ((centres[:, None] - centres) / SPOT) ** 2)
    bells /= np.linalg.norm(bells, axis=1, keepdims=True)
    places = np.searchsorted((centres[1:] + centres[:-1]) / 2, cells[:2000])
    fields = (bells @ rng.standard_normal((draws, side, side)) @ bells)[:, *places.T]
    apart = ((centres[places[:draws, None]] - centres[places]) ** 2).sum(axis=2)
    signals = np.exp(-apart / (2 * SPOT) ** 2)

    def power_at(score: float) -> float:
        by_chance, with_spot = (
            np.cosh(score * (fields + each)).mean(axis=1) for each in (0, score * signals)
        )
        return float(np.mean(with_spot > np.quantile(by_chance, 0.95)))

    score = optimize.bisect(lambda each: power_at(each) - 0.801, 2, 7, xtol=0.02)
    # With m extra cells among `others`, the score is m / √(2 · others + 4m / 3).
    others = 4 * EVENTS * np.exp(-(((cells - spot) / SPOT) ** 2).sum(axis=1)).mean()
    return float(np.roots([1, -4 / 3 * score**2, -2 * others * score**2]).max())


def power(places: str, count: int, repeats: int = 8) -> list[object]:
    """Over shapes, the median of the cells that are found in four of five draws."""
    needed, best = [], []
    for rng, shape in shapes(len(places), count):
        spot = shape.spot(rng) if places == "among other cells" else rng.uniform(0.1, 0.9, 2)
        draws = [cells_needed(rng, shape, spot) for _ in range(repeats)]
        needed.append(np.quantile(draws, 0.8, axis=0, method="median_unbiased"))
        best.append(best_possible(rng, shape, spot) if places == "among other cells" else np.nan)
    ratios = np.transpose([np.array(needed)[:, 0], best]) / np.array(needed)[:, 1:2]
    return [places, *np.median(np.column_stack([needed, best, ratios]), axis=0).tolist()]


def milliseconds_for(extra: int) -> float:
    times = []
    for rng, shape in shapes(0, 9):
        a, b = shape.draw(rng, EVENTS), shape.draw(rng, EVENTS)
        b[:extra] = rng.normal(shape.spot(rng), SPOT, (extra, 2))
        started = time.process_time()
        find_differences(a, b)
        times.append(1000 * (time.process_time() - started))
    return float(np.median(times))


TUBE_CASES = [
    ((EVENTS, EVENTS), "plain"),
    ((500, 50_000), "plain"),
    ((300, 300), "plain"),
    ((4000, 12_000), "piled"),
    ((12_000, 4000), "64 levels"),
    ((5000, 5000), "raw units"),
]
GROUP_CASES = [
    ((2, 2), 1, (5000, 5000), "plain"),
    ((2, 2), 3, (5000, 5000), "plain"),
    ((3, 3), 0, (500, 10_000), "plain"),
    ((3, 3), 1, (10_000, 1000), "64 levels"),
    ((3, 3), 3, (5000, 5000), "piled"),
    ((2, 4), 3, (5000, 5000), "plain"),
    ((2, 6), 2, (5000, 5000), "plain"),
    ((6, 6), 2, (3000, 3000), "raw units"),
]


def main(maps: int) -> None:
    table(
        ["Extra cells", "CPU time for two draws of 20,000, ms"], ([n, milliseconds_for(n)] for n in (0, 500))
    )
    table(
        ["Events", "Recorded", f"False alarms in {maps}"],
        ([*case, tube_alarms(*case, maps)] for case in TUBE_CASES),
    )
    table(
        ["Tubes", "Variation", "Events", "Recorded", f"False alarms in {maps}"],
        ([*case, group_finds(*case, maps)] for case in GROUP_CASES),
    )
    table(
        ["Tubes", f"A new population of 2 %, found in {maps // 4}"],
        ([k, group_finds((k, k), 1, (5000, 5000), "plain", maps // 4, 0.02)] for k in (2, 3, 5)),
    )
    table(
        [
            "Spot",
            "Cells needed: flowviz",
            "Probability binning, summed χ²",
            "Its best bin",
            "The best possible",
            "flowviz / χ²",
            "Best / χ²",
        ],
        (
            power(places, max(maps // (6 if places == "among other cells" else 15), 1))
            for places in ("among other cells", "anywhere")
        ),
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 400)
