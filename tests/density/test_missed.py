import numpy as np
import pytest

from flowviz import FlowvizError, contour_map, estimate
from flowviz.density.binning.binned import bin_events
from flowviz.density.contours.rules import RULES
from flowviz.density.estimators import ESTIMATORS
from flowviz.density.peaks.finding import peaks_in
from flowviz.density.peaks.missed import missed_peaks

SQUARE = ((0, 1), (0, 1))
SHAPES = {
    "gaussian": lambda rng, n: rng.normal(0.5, 0.1, (n, 2)),
    "skewed": lambda rng, n: rng.lognormal(-2, 0.6, (n, 2)),
    "uniform": lambda rng, n: rng.random((n, 2)),
    "ridge": lambda rng, n: rng.random((n, 1)) * [0.8, 0.55] + rng.normal(0.1, 0.004, (n, 2)),
    "heavy tails": lambda rng, n: 0.5 + 0.03 * rng.standard_t(2, (n, 2)),
    "piled": lambda rng, n: rng.normal(0.3, 0.35, (n, 2)).clip(0, 1),
    "digitised": lambda rng, n: np.round(rng.normal(0.5, 0.12, (n, 2)) * 24) / 24,
}


def populations(points, size=256):
    return peaks_in(bin_events(list(points.T), SQUARE, size))


def mixture(rng, *parts):
    return np.vstack([rng.normal(centre, spread, (n, 2)) for n, centre, spread in parts])


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("n", [5, 60, 1000, 20_000, 300_000])
def test_noise_is_never_a_second_population(shape, n):
    for seed in range(4):
        assert len(populations(SHAPES[shape](np.random.default_rng(seed), n))) <= 1


def test_a_thin_ridge_is_one_population_at_any_slant():
    rng = np.random.default_rng(0)
    for rise in np.linspace(0, 0.8, 33):
        assert (
            len(populations(rng.random((30_000, 1)) * [0.8, rise] + rng.normal(0.1, 0.002, (30_000, 2)))) == 1
        )


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize("shape", ["gaussian", "skewed", "uniform", "piled"])
def test_no_estimator_or_bandwidth_makes_one_population_look_missed(estimator, shape):
    points = SHAPES[shape](np.random.default_rng(1), 3000)
    found = populations(points, 64)
    automatic = np.array(estimate(points, estimator, bounds=SQUARE, grid=64).bandwidth)
    for factor in (1 / 8, 1, 8):
        density = estimate(points, estimator, factor * automatic, SQUARE, 64)
        for rule in RULES:
            assert missed_peaks(found, density, contour_map(density, rule)) == [], (factor, rule)


@pytest.mark.parametrize("size", [100, 256, 512])
def test_populations_come_with_their_place_and_share(size):
    parts = [(14_000, (0.2, 0.2), 0.01), (4800, (0.65, 0.6), 0.09), (1200, (0.2, 0.8), 0.03)]
    found = populations(mixture(np.random.default_rng(0), *parts), size)
    assert [p.share for p in found] == pytest.approx([0.7, 0.24, 0.06], abs=0.005)
    assert np.allclose([p.location for p in found], [centre for _, centre, _ in parts], atol=0.015)


def test_a_faint_broad_population_is_found_beside_a_tight_one():
    points = mixture(np.random.default_rng(0), (2820, (0.2, 0.2), 0.01), (180, (0.65, 0.65), 0.1))
    assert [p.share for p in populations(points)] == pytest.approx([0.94, 0.06], abs=0.01)


def test_scattered_debris_is_not_counted_into_a_small_population():
    rng = np.random.default_rng(0)
    points = mixture(rng, (44_000, (0.2, 0.2), 0.04), (1000, (0.7, 0.7), 0.02))
    assert populations(np.vstack([points, rng.random((5000, 2))]))[1].share == pytest.approx(0.02, abs=0.003)


def test_equal_density_misses_a_broad_population_that_the_other_rules_show():
    points = mixture(np.random.default_rng(0), (18_800, (0.2, 0.2), 0.02), (1200, (0.7, 0.7), 0.05))
    density, found = estimate(points, bounds=SQUARE), populations(points)
    missed = {rule: missed_peaks(found, density, contour_map(density, rule)) for rule in RULES}
    assert missed == {"density": [found[1]], "log": [], "area": [], "probability": []}
    assert missed_peaks(found, density, contour_map(density, "probability", step=0.1)) == [found[1]]


def test_equal_probability_never_leaves_a_population_larger_than_its_step_outside_its_lines():
    smaller_missed = 0
    for seed in range(20):
        rng = np.random.default_rng(seed)
        sizes = rng.multinomial(10_000, rng.dirichlet([0.7] * 4))
        corners = [(0.25, 0.25), (0.25, 0.75), (0.75, 0.25), (0.75, 0.75)]
        points = mixture(rng, *zip(sizes, corners, rng.uniform(0.01, 0.05, 4), strict=True))
        density, found = estimate(points, bounds=SQUARE, grid=128), populations(points, 128)
        for step in (0.02, 0.05, 0.1):
            contours = contour_map(density, "probability", step=step)
            missed = missed_peaks(found, density, contours)
            for size, corner in zip(sizes, corners, strict=True):
                has_line = (np.hypot(*(contours[0].vertices - corner).T) < 0.22).any()
                flagged = any(np.hypot(*np.subtract(p.location, corner)) < 0.1 for p in missed)
                assert not (has_line and flagged)
                assert has_line or size / 10_000 <= step + 0.001
            smaller_missed += len(missed)
    assert smaller_missed > 10


def test_one_channel_is_refused():
    with pytest.raises(FlowvizError, match="two channels"):
        peaks_in(bin_events([np.arange(9.0)]))
