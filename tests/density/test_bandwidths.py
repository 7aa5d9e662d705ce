"""Automatic widths against theory, and the default estimate against known densities."""

import numpy as np
import pytest
from scipy import ndimage, stats

from benchmarks.mixtures import KINDS, UNIT_SQUARE, Component, Mixture, random_mixture
from flowviz import contour_map, estimate
from flowviz.density.estimate import WIDTH_RULES

N = 100_000
ROOT_PI = np.sqrt(np.pi)


@pytest.mark.parametrize("rule", WIDTH_RULES)
@pytest.mark.parametrize(
    ("name", "best"),
    [
        ("histogram", (24 * ROOT_PI / N) ** (1 / 3)),
        ("gaussian", (4 / (3 * N)) ** (1 / 5)),
        ("rosenblatt", (12 * ROOT_PI / N) ** (1 / 5) / np.sqrt(3)),
        ("epanechnikov", (40 * ROOT_PI / N) ** (1 / 5) / np.sqrt(5)),
        ("fophe", (960 * ROOT_PI / N) ** (1 / 5)),
    ],
)
def test_widths_for_a_normal_sample_are_near_the_best(name, best, rule):
    points = np.random.default_rng(0).normal(size=N)
    assert estimate(points, name, width_rule=rule).bandwidth[0] == pytest.approx(best, rel=0.1)


@pytest.mark.parametrize("rule", WIDTH_RULES)
def test_each_axis_gets_its_own_width(rule):
    points = np.random.default_rng(1).normal(0.5, [0.03, 0.1], (N, 2))
    density = estimate(points, "gaussian", bounds=UNIT_SQUARE, width_rule=rule)
    assert density.bandwidth == pytest.approx(np.array([0.03, 0.1]) * N ** (-1 / 6), rel=0.1)


@pytest.mark.parametrize("kind", KINDS)
def test_the_default_beats_the_fixed_kernel_at_its_best_width(kind):
    mixture = random_mixture(kind, 500)
    points, truth = mixture.draw(np.random.default_rng(2), 10_000), mixture.on_grid()

    def error(*arguments):
        return np.abs(estimate(points, *arguments, bounds=UNIT_SQUARE).values - truth).mean()

    width = np.array(estimate(points, "gaussian", bounds=UNIT_SQUARE).bandwidth)
    assert error() < 0.8 * min(error("gaussian", factor * width) for factor in (0.8, 1, 1.25, 1.6))


@pytest.mark.parametrize("kind", KINDS)
def test_the_default_beats_the_fixed_kernel_on_a_gate_of_a_hundred_cells(kind):
    mixture, rng = random_mixture(kind, 501), np.random.default_rng(4)
    draws, truth = [mixture.draw(rng, 100) for _ in range(4)], mixture.on_grid()

    def error(name):
        return np.abs([estimate(points, name, bounds=UNIT_SQUARE).values for points in draws] - truth).mean()

    assert error("adaptive") < error("gaussian")


def test_the_default_follows_a_flat_topped_population():
    flat = Mixture((Component(1, (0, 0), (1, 1), laws=(stats.beta(2, 3), stats.beta(3, 2))),))
    draws = [flat.draw(np.random.default_rng(seed), 10_000) for seed in range(6)]
    estimates = np.array([estimate(points, bounds=UNIT_SQUARE).values for points in draws])
    assert np.abs(estimates - flat.on_grid()).mean() < 0.048


def test_the_sparse_skirt_of_a_tall_peak_has_few_islands():
    islands = lines = 0
    for rng in map(np.random.default_rng, range(8)):
        points = np.vstack([rng.normal(0.5, 0.1, (3000, 2)), 0.45 + 0.006 * rng.standard_t(3, (20_000, 2))])
        density = estimate(points, bounds=UNIT_SQUARE)
        for contour in contour_map(density, "log") + contour_map(density, "area"):
            islands, lines = islands + len(contour.lines) - 1, lines + 1
    assert islands < 0.35 * lines


def beads_and_cloud(rare=0):
    rng = np.random.default_rng(3)
    parts = [((0.2, 0.2), 0.01, 10_000), ((0.6, 0.6), 0.1, 10_000), ((0.85, 0.1), 0.01, rare)]
    return np.vstack([rng.normal(centre, sd, (n, 2)) for centre, sd, n in parts])


def summits(density):
    values = density.values
    return np.argwhere((values == ndimage.maximum_filter(values, 3)) & (values > 1e-3 * values.max()))


def test_a_tight_peak_leaves_a_broad_cloud_calm_and_a_rare_population_visible():
    found = summits(estimate(beads_and_cloud(rare=40), bounds=UNIT_SQUARE)) / 256
    assert found == pytest.approx(np.array([(0.2, 0.2), (0.6, 0.6), (0.85, 0.1)]), abs=0.02)
    assert len(summits(estimate(beads_and_cloud(), "gaussian", bounds=UNIT_SQUARE))) > 20


def test_sensitivity_keeps_narrow_kernels_from_sparse_places_and_the_pilot_says_where_those_are():
    def rare_peak(**options):
        return estimate(beads_and_cloud(rare=40), bounds=UNIT_SQUARE, **options).values[210:225, 18:33].max()

    # Each part of the control's range must make a visible change. A tenth of a peak's height is one line of
    # the default equal-density map of that population: two lines go by 0.3, and at least one more by 0.5.
    assert rare_peak(sensitivity=0.3) < 0.8 * rare_peak(sensitivity=0)
    assert rare_peak(sensitivity=0.5) < rare_peak(sensitivity=0.3) - 0.1 * rare_peak(sensitivity=0)
    assert rare_peak(sensitivity=0.3, pilot=4) != pytest.approx(rare_peak(sensitivity=0.3), rel=0.05)
