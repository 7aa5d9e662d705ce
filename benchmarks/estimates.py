"""Estimating from fresh points, beside KDEpy and KDE-diffusion, and each estimator's slider move."""

from functools import partial

import numpy as np

import flowviz
from benchmarks.mixtures import UNIT_SQUARE, random_mixture
from benchmarks.peers import fft_kde, kde_diffusion
from benchmarks.report import milliseconds, table
from flowviz.density.binning.binned import bin_events
from flowviz.density.estimate import automatic_bandwidth, estimate_binned
from flowviz.density.estimators import ESTIMATORS

FACTORS = (0.125, 0.5, 1, 2, 8)


def draw(n: int) -> np.ndarray:
    return random_mixture("skewed", 0).draw(np.random.default_rng(0), n)


def beside_peers():
    """KDEpy has no automatic width in two dimensions, so it is given one."""
    for n in (10_000, 1_000_000, 10_000_000):
        points = draw(n)
        jobs = [
            partial(flowviz.estimate, points),
            partial(kde_diffusion, points),
            partial(fft_kde, points, 0.01),
        ]
        ours, *theirs = np.median([[milliseconds(job, 1) for job in jobs] for _ in range(7)], axis=0).tolist()
        yield f"{n:,}", ours, *theirs, min(theirs) / ours


def slider_moves():
    points = draw(1_000_000)
    for name in ESTIMATORS:
        binned = bin_events(list(points.T), UNIT_SQUARE)
        first = milliseconds(partial(estimate_binned, binned, name), 1)
        width = np.array(automatic_bandwidth(binned, name))
        yield name, first, *(milliseconds(partial(estimate_binned, binned, name, width * f)) for f in FACTORS)


def main() -> None:
    table(["Points", "flowviz.estimate, ms", "KDE-diffusion, ms", "KDEpy, ms", "Ratio"], beside_peers())
    table(["Estimator at 1 M, ms", "First call", *(f"Slider at × {f:g}" for f in FACTORS)], slider_moves())


if __name__ == "__main__":
    main()
