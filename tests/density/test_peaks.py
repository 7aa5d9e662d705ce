"""A quick, seeded version of benchmarks/peaks.py, and the parts of the detector against plain formulas."""

import math

import numpy as np
import pytest
from matplotlib.path import Path
from scipy.optimize import minimize

from benchmarks.known_peaks import BUMP_WIDTH, SHAPES, SLOPES, in_any_units, with_bump
from benchmarks.peaks import band_coverage
from flowviz import FlowvizError, contour_map, estimate, find_peaks
from flowviz.density.contours import uncertainty
from flowviz.density.estimate import estimate_binned
from flowviz.density.peaks import excess


def test_at_most_one_map_in_twenty_has_a_false_peak_and_main_populations_are_found():
    rng, extra = np.random.default_rng(0), []
    for shape, true in SHAPES.values():
        for n in (300, 300, 3000, 3000, 40_000, 200_000):
            extra.append(len(find_peaks(in_any_units(rng, shape(rng, n)))) - true)
            assert extra[-1] >= 0 or (n == 300 and true > 1)
    assert np.mean(np.greater(extra, 0)) <= 0.05


def test_45_cells_beside_50_000_are_found_four_times_in_five_and_counted():
    rng, found = np.random.default_rng(0), []
    for slope in [*SLOPES.values()] * 15:
        points, centre = with_bump(rng, slope(rng, 50_000), 45)
        found += [peak for peak in find_peaks(points) if math.dist(peak.location, centre) < 2 * BUMP_WIDTH]
    assert len(found) >= 36
    assert np.mean([peak.interval[0] <= 45 <= peak.interval[1] for peak in found]) >= 0.85
    assert all(0 < peak.p_value <= 0.05 and peak.share == peak.count / 50_045 for peak in found)


def test_units_change_only_the_locations():
    rng = np.random.default_rng(1)
    points, _ = with_bump(rng, SLOPES["Beta"](rng, 50_000), 150)
    plain, scaled = find_peaks(points), find_peaks(points * [1e5, 1e-3] + [-7, 2])
    assert len(plain) == len(scaled) == 2
    for one, other in zip(plain, scaled, strict=True):
        assert other.location == pytest.approx(
            np.multiply(one.location, [1e5, 1e-3]) + np.array([-7, 2]), rel=1e-4
        )
        assert other.share == pytest.approx(one.share, rel=0.01)


def test_a_rare_population_far_beyond_the_rest_is_not_dropped_as_wild():
    rng = np.random.default_rng(0)
    main, rare = find_peaks(np.vstack([rng.normal(0, 1, (100_000, 2)), rng.normal((20, 3), 0.5, (40, 2))]))
    assert main.share > 0.99
    assert rare.location == pytest.approx((20, 3), abs=0.4)
    assert rare.count == pytest.approx(40, abs=3)


@pytest.mark.parametrize("step", [0.3, 1.0])
def test_rare_digitised_values_are_no_populations(step):
    points = np.round(np.random.default_rng(0).normal(size=(600_000, 2)) / step)
    assert len(find_peaks(points)) == 1


def test_the_bends_of_a_level_ridge_are_no_populations():
    rng = np.random.default_rng(0)
    along = rng.uniform(0, 9, (10, 30_000))
    counts = [len(find_peaks(np.column_stack([x, rng.normal(np.sin(x), 0.12)]))) for x in along]
    assert counts.count(1) >= 9


def test_the_regression_reaches_the_greatest_likelihood():
    rng, terms = np.random.default_rng(0), excess.SLOPE_TERMS
    counts = rng.poisson(np.exp(terms @ [0, 2, -1, -1, 0.5, 0])).astype(float)
    best = minimize(lambda b: np.exp(terms @ b).sum() - counts @ terms @ b, np.zeros(6)).x
    fitted, _ = excess._fit(counts[None], np.ones((1, len(counts))), terms)
    assert fitted[0] == pytest.approx(best, abs=0.01)


def test_too_few_events_have_no_peak_and_bad_points_are_refused():
    assert find_peaks(np.random.default_rng(0).normal(size=(5, 2))) == ()
    for points in (np.empty((0, 2)), np.arange(9.0), np.full((9, 2), np.nan), [["a", "b"]]):
        with pytest.raises(FlowvizError):
            find_peaks(points)


def test_the_band_holds_the_average_maps_contour_95_times_in_100():
    of_average, _ = band_coverage(np.random.default_rng(0), SLOPES["Gumbel"], 3000, 5)
    assert 0.9 <= of_average < 0.995


def test_the_band_surrounds_its_line_and_its_error_scales_with_the_events(monkeypatch):
    density = estimate(np.random.default_rng(0).normal(size=(8000, 2)), "gaussian", 0.3, grid=64)

    def errors():
        return uncertainty.root_errors(density.binned, lambda b: estimate_binned(b, "gaussian", 0.3))

    line = contour_map(density, step=0.25)[1]
    rings = uncertainty.band_rings(density, errors(), line.level)
    assert (sum(Path(ring).contains_points(line.vertices).astype(int) for ring in rings) % 2 == 1).all()
    # A Gaussian kernel's variance is f / (4π n h²), less f² / n. That of the root is a quarter of it over f.
    slopes = (density.values > 0.01) & (density.values < 0.05)
    expected = math.sqrt((1 / (4 * math.pi * 0.3**2) - 0.025) / (4 * 8000))
    assert errors()[slopes].mean() == pytest.approx(expected, rel=0.1)
    monkeypatch.setattr(uncertainty, "MOST_RESAMPLED", 2000)
    assert errors()[slopes].mean() == pytest.approx(expected, rel=0.1)
