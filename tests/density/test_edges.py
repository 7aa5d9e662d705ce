"""The default estimate where the plot's edge cuts through the events. All data is simulated."""

import numpy as np
import pytest
from scipy import stats

from flowviz import estimate
from flowviz.density.smoothing.coarse_grids import resample_level_at_edges
from flowviz.density.smoothing.edges import blur_across_edges

CENTRES = (np.arange(256) + 0.5) / 256


def cut_normal(mean, sd):
    return stats.truncnorm(-mean / sd, (1 - mean) / sd, mean, sd)


def estimated_and_true(laws, n, seed):
    rng = np.random.default_rng(seed)
    points = np.column_stack([law.rvs(n, random_state=rng) for law in laws])
    truth = laws[0].pdf(CENTRES) if len(laws) == 1 else np.outer(*(law.pdf(CENTRES) for law in laws))
    return estimate(points, bounds=[(0, 1)] * len(laws)).values, truth


def test_a_cut_off_normal_is_smoothed_as_if_it_went_on():
    cells = np.indices((60, 50)).transpose(1, 2, 0)
    shape = np.array([[200.0, -40.0], [-40.0, 130.0]])
    counts, uncut = (
        1e9 * stats.multivariate_normal([32, 24], shape + extra).pdf(cells) for extra in (0, np.diag([9, 16]))
    )
    found = blur_across_edges(counts.astype(np.float32), (3.0, 4.0), 1.0)[1:-1, 1:-1]
    assert found == pytest.approx(uncut, rel=0.05)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("ndim", [1, 2])
def test_a_broad_population_keeps_falling_at_the_edges(ndim, seed):
    values, truth = estimated_and_true([cut_normal(0.55, 0.24), cut_normal(0.45, 0.2)][:ndim], 30_000, seed)
    assert np.abs(values - truth).mean() < 0.02
    assert values[0].mean() == pytest.approx(truth[0].mean(), rel=0.12)
    assert values.min() >= 0
    assert values.mean() == pytest.approx(1)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("law", [cut_normal(0, 0.08), stats.uniform()], ids=["on the edge", "level"])
def test_a_density_that_does_not_fall_keeps_its_height_at_the_edge(law, seed):
    values, truth = estimated_and_true([law, cut_normal(0.5, 0.1)], 30_000, seed)
    assert values[0].mean() == pytest.approx(truth[0].mean(), rel=0.05)


@pytest.mark.parametrize("n", [3000, 300_000])
@pytest.mark.parametrize("law", [stats.halfnorm(), stats.uniform()], ids=["half normal", "level"])
def test_without_bounds_a_cliff_keeps_its_height_and_a_tail_keeps_its_margin(law, n):
    rng = np.random.default_rng(0)
    points = np.column_stack([law.rvs(n, random_state=rng), rng.normal(size=n)])
    density = estimate(points)
    (x_low, _), (y_low, _) = density.binned.grid.bounds
    assert x_low == pytest.approx(0, abs=0.003)
    assert y_low < points[:, 1].min() - 0.2
    assert density.values[0].sum() * density.binned.grid.cell_widths[1] == pytest.approx(law.pdf(0), rel=0.1)


def test_a_ridge_into_a_corner_makes_no_spike_there():
    rng = np.random.default_rng(0)
    points = rng.random((5000, 1)) + rng.normal(0, 0.002, (5000, 2))
    ridge = np.diag(estimate(points, bandwidth=1 / 8, bounds=[(0, 1)] * 2).values)
    assert ridge.max() < 1.7 * np.median(ridge)


def test_a_tall_peak_by_the_edge_leaves_the_background_calm():
    rng = np.random.default_rng(0)
    points = np.concatenate([rng.normal((0.01, 0.5), 0.003, (20_000, 2)), rng.random((3000, 2))])
    background = estimate(points, bandwidth=1 / 64, bounds=[(0, 1)] * 2).values[128:]
    assert background.std() < 0.15 * background.mean()


@pytest.mark.parametrize("steps", [40, 136, 200])
def test_a_peak_in_the_corner_is_not_extrapolated_into_a_spike(steps):
    logs = np.zeros((steps, steps), np.float32)
    logs[0, 0] = logs[-1, -1] = 10
    assert resample_level_at_edges(logs, (256, 256)).max() == pytest.approx(10, abs=0.01)
