"""Estimating from a million fresh points, beside KDEpy and KDE-diffusion, and what a slider move costs.

Times are the processor's, so run it on one core: OPENBLAS_NUM_THREADS=1.
"""

import time
from collections.abc import Callable
from functools import partial

import numpy as np

import flowviz
from benchmarks.mixtures import UNIT_SQUARE, random_mixture
from benchmarks.peers import fft_kde, kde_diffusion
from flowviz.density.binning import bin_events
from flowviz.density.estimate import automatic_bandwidth, estimate_binned
from flowviz.density.estimators import ESTIMATORS

EVENTS = 1_000_000
FACTORS = (0.125, 0.5, 1, 2, 8)


def milliseconds(job: Callable[[], object], repeats: int = 7) -> float:
    """The median processor time."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return 1000 * float(np.median(times))


def main() -> None:
    points = random_mixture("skewed", 0).draw(np.random.default_rng(0), EVENTS)
    jobs = {
        "flowviz.estimate, all automatic": lambda: flowviz.estimate(points),
        "flowviz, binning and automatic width alone": lambda: automatic_bandwidth(
            bin_events(list(points.T), UNIT_SQUARE), "adaptive"
        ),
        "KDE-diffusion": lambda: kde_diffusion(points),
        "KDEpy FFTKDE, width given": lambda: fft_kde(points, 0.01),
    }
    times = {name: milliseconds(job) for name, job in jobs.items()}
    print("| 1 M fresh points | ms | Times flowviz.estimate |\n| --- | --- | --- |")
    for name, taken in times.items():
        print(f"| {name} | {taken:.1f} | {taken / next(iter(times.values())):.1f} |")

    print("\n| Estimator | First call, ms | " + "".join(f"Slider at × {factor:g} | " for factor in FACTORS))
    print("| --- " * (len(FACTORS) + 2) + "|")
    for name in ESTIMATORS:
        binned = bin_events(list(points.T), UNIT_SQUARE)
        first = milliseconds(partial(estimate_binned, binned, name), repeats=1)
        width = np.array(automatic_bandwidth(binned, name))
        moves = [milliseconds(partial(estimate_binned, binned, name, width * factor)) for factor in FACTORS]
        print(f"| {name} | {first:.1f} | " + "".join(f"{move:.1f} | " for move in moves))


if __name__ == "__main__":
    main()
