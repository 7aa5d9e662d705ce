"""Squared error on real cells, where no true density is known, beside fastKDE's and KDE-diffusion's.

An estimate `f` is fitted on some events and judged on the rest: `∫(f − p)² = ∫f² − 2 · mean f(x) + ∫p²`.
The last term is the same for every estimator, and comes from the judging events alone.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

import flowviz
from benchmarks.mixtures import KINDS, UNIT_SQUARE, Floats, random_mixture
from benchmarks.peers import SIZE, fast_kde, kde_diffusion
from benchmarks.real_cells import HALVES, clouds
from benchmarks.report import table

SIZES = (300, 1_000, 3_000, 10_000, 30_000)
JUDGES = 2  # at least this many events are kept back for each one that is fitted
WELL_JUDGED = 9  # with this many, a single case's ratio is worth reading
LOWEST_RATIO = 0.2  # below this, a ratio is mostly the measure's noise, and can even be negative
NARROWER = 0.5  # times the automatic width, which leaves a sixteenth of that kernel's squared bias


@dataclass(frozen=True)
class Judge:
    """Events that no estimate has seen."""

    n: int
    heights: Floats  # their histogram on the unit square, as a density
    square_integral: float  # ∫p²

    @classmethod
    def of(cls, points: Floats) -> "Judge":
        """∫p² is minus the score of a narrow Gaussian estimate, with no event paired with itself.

        Leaving those pairs out removes that estimate's noise from its score, so only its small bias remains.
        """
        n = len(points)
        counts = np.histogram2d(*points.T, SIZE, UNIT_SQUARE)[0]
        widths = flowviz.estimate(points, "gaussian", bounds=UNIT_SQUARE).bandwidth
        x, y = (gaussian_filter1d(np.eye(SIZE), NARROWER * SIZE * width) for width in widths)
        smooth = x @ counts @ y
        own = 2 * np.outer(x.diagonal(), y.diagonal()) - np.outer((x * x).sum(0), (y * y).sum(0))
        pairs = np.sum(2 * smooth * counts - smooth**2 - own * counts)
        return cls(n, counts * (SIZE**2 / n), float(pairs) * SIZE**2 / (n * (n - 1)))

    def error(self, values: Floats) -> float:
        return float(np.mean(values * (values - 2 * self.heights))) + self.square_integral


@dataclass(frozen=True)
class Case:
    source: str
    channels: str
    points: Floats  # the events to fit
    judge: Judge
    peer_error: float  # the better peer's

    def ratio(self, values: Floats) -> float:
        return self.judge.error(values) / self.peer_error


def peer_estimates(points: Floats) -> list[Floats]:
    estimates = [fast_kde(points)]
    with suppress(ValueError):  # KDE-diffusion finds no width for some small samples
        estimates.append(kde_diffusion(points))
    return estimates


def cases_of(source: str, channels: str, points: Floats) -> Iterator[Case]:
    """One case at each size, unless the better peer's error is too small for the rest to measure."""
    for n in SIZES:
        if len(points) >= (1 + JUDGES) * n:
            points = np.roll(points, n, axis=0)  # each size fits other events
            judge = Judge.of(points[n:])
            if (error := min(map(judge.error, peer_estimates(points[:n])))) > 0:
                yield Case(source, channels, points[:n].copy(), judge, error)


def real_cases(half: str) -> Iterator[Case]:
    for cloud in clouds(half):
        yield from cases_of(*cloud)


def geometric_mean(ratios: Floats) -> float:
    return float(np.exp(np.log(np.maximum(ratios, LOWEST_RATIO)).mean()))


def default_estimate(case: Case) -> Floats:
    return flowviz.estimate(case.points, bounds=UNIT_SQUARE).values


def print_ratios(cases: list[Case]) -> None:
    ratios = np.array([case.ratio(default_estimate(case)) for case in cases])
    sizes, judges = np.transpose([(len(case.points), case.judge.n) for case in cases])
    groups = {f"{n:,}": sizes == n for n in SIZES if n in sizes}
    groups |= {"all": sizes > 0, "well judged": judges >= WELL_JUDGED * sizes}
    chosen = ((name, ratios[group]) for name, group in groups.items())
    table(
        ["Events", "Cases", "Ratio", "Median", "Worst", "Cases over 1.1"],
        ((name, len(r), geometric_mean(r), np.median(r), r.max(), np.sum(r > 1.1)) for name, r in chosen),
    )


def check_on_simulations() -> None:
    """The measured ratio beside the true one, on simulated files of a typical size."""
    rng, found = np.random.default_rng(2026), []
    for mixture in (random_mixture(kind, seed) for kind in KINDS for seed in range(3000, 3004)):
        truth = mixture.on_grid(2 * SIZE).reshape(SIZE, 2, SIZE, 2).mean(axis=(1, 3))
        for case in cases_of("simulated", "", mixture.draw(rng, 30_000)):
            estimates = [default_estimate(case), *peer_estimates(case.points)]
            ours, *theirs = (np.square(values - truth).mean() for values in estimates)
            found.append((len(case.points), ours / min(theirs), case.ratio(estimates[0])))
    sizes, true, measured = np.transpose(found)
    groups = {f"{n:,}": sizes == n for n in SIZES if n in sizes} | {"all": sizes > 0}
    table(
        ["Events, of 30,000", "True ratio", "Measured", "Median miss on one case"],
        (
            (name, geometric_mean(true[g]), geometric_mean(measured[g]), np.median(abs(measured - true)[g]))
            for name, g in groups.items()
        ),
    )


def main() -> None:
    check_on_simulations()
    for half in HALVES:
        print(f"\nThe {half} half")
        print_ratios(list(real_cases(half)))


if __name__ == "__main__":
    main()
