"""Each fast path against its naive formula."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from scipy.stats import multivariate_normal

from flowviz import estimate
from flowviz.density.estimators.equal_count import split
from flowviz.density.polynomial import polynomial_histogram
from flowviz.density.smoothing.coarse_grids import Level, resample
from flowviz.density.smoothing.separable import blur
from flowviz.density.smoothing.sharpening import sharpened_log

BOUNDS = ((-1.0, 3.0), (10.0, 30.0))
LOW, SPAN = np.array([-1.0, 10.0]), np.array([4.0, 20.0])

KERNELS = {  # at unit variance
    "gaussian": lambda u: np.exp(-(u**2) / 2) / np.sqrt(2 * np.pi),
    "epanechnikov": lambda u: 0.75 * np.maximum(1 - u**2 / 5, 0) / np.sqrt(5),
    "biweight": lambda u: 15 / 16 * np.maximum(1 - u**2 / 7, 0) ** 2 / np.sqrt(7),
    "rosenblatt": lambda u: (np.abs(u) < np.sqrt(3)) / np.sqrt(12),
}


def lopsided(n, ndim):
    """Points that crowd one edge on each axis."""
    return (LOW + SPAN * np.random.default_rng(1).beta([1, 4], [3, 1.5], (n, 2)))[:, :ndim]


def gap(found, expected):
    return np.abs(found - expected).max() / expected.max()


@pytest.mark.parametrize("ndim", [1, 2])
@pytest.mark.parametrize("share", [0.02, 0.15])
@pytest.mark.parametrize("name", KERNELS)
def test_a_kernel_is_the_sum_over_events_and_their_mirror_images(name, share, ndim):
    points, widths = lopsided(4000, ndim), (SPAN * [share, 1.3 * share])[:ndim]
    density = estimate(points, name, widths, BOUNDS[:ndim])
    weights = [
        sum(KERNELS[name]((centres[:, None] - image) / width) for image in (x, 2 * low - x, 2 * high - x))
        / width
        for centres, x, width, (low, high) in zip(density.axes, points.T, widths, BOUNDS, strict=False)
    ]
    naive = weights[0].mean(axis=1) if ndim == 1 else weights[0] @ weights[1].T / len(points)
    assert gap(density.values, naive) < (0.04 if name == "rosenblatt" else 0.005)


@pytest.mark.parametrize("ndim", [1, 2])
@pytest.mark.parametrize("bins", [(16, 32), (10, 7)])
def test_the_histogram_counts_events_in_bins(bins, ndim):
    points, bins = lopsided(20_000, ndim), bins[:ndim]
    density = estimate(points, "histogram", SPAN[:ndim] / bins, BOUNDS[:ndim])
    naive, _ = np.histogramdd(points, bins, BOUNDS[:ndim], density=True)
    middles = np.ix_(*[((np.arange(count) + 0.5) * 256 / count).astype(int) for count in bins])
    assert gap(density.values[middles], naive) < (1e-5 if bins[0] == 16 else 0.005)


@pytest.mark.parametrize("ndim", [1, 2])
@pytest.mark.parametrize(("name", "order"), [("fophe", 1), ("sophe", 2)])
def test_polynomial_histograms_match_the_exact_fit_clipped_at_zero(name, order, ndim):
    points, widths = lopsided(300, ndim), (SPAN / [4, 8])[:ndim]
    points = points[points[:, 0] < 1.3]  # a cliff inside a bin makes its polynomial dip below zero
    density = estimate(points, name, widths, BOUNDS[:ndim])
    places = np.stack(np.meshgrid(*density.axes, indexing="ij"), axis=-1).reshape(-1, ndim)
    exact = polynomial_histogram(points, widths, order=order, origin=LOW[:ndim])(places)
    negative = -np.minimum(exact, 0).sum() * density.binned.grid.cell_volume
    assert negative > 0
    assert density.clipped_mass == pytest.approx(negative, rel=0.1)
    assert gap(density.values.ravel(), np.maximum(exact, 0) / (1 + negative)) < 0.01


def test_equal_count_edges_are_order_statistics():
    points = lopsided(6000, 1)[:, 0]
    density = estimate(points, "equal-count", 0.25, BOUNDS[0], grid=512)
    level = np.isclose(density.values[1:], density.values[:-1], rtol=1e-5) & (density.values[1:] > 0)
    bins = np.count_nonzero(np.diff(level.astype(int), prepend=0) == 1)
    edges = np.quantile(points, np.linspace(0, 1, bins + 1))
    found = np.interp((edges[1:] + edges[:-1]) / 2, density.axes[0], density.values)
    assert 8 < bins < 16
    assert found == pytest.approx(1 / (bins * np.diff(edges)), rel=0.02)


def test_equal_count_boxes_tile_the_plot_and_hold_equal_counts():
    counts = np.histogramdd(lopsided(200_000, 2), 256, BOUNDS)[0].astype(np.float32)
    boxes, held = split(counts, 23, (1.0, 1.0))
    cover = np.zeros(counts.shape)
    for ((x0, x1), (y0, y1)), count in zip(boxes, held, strict=True):
        cover[x0:x1, y0:y1] += 1
        assert counts[x0:x1, y0:y1].sum() == count
    assert (cover == 1).all()
    assert held == pytest.approx(np.full(23, 200_000 / 23), rel=0.1)


def test_each_level_patch_of_the_equal_count_estimate_holds_the_same_share():
    density = estimate(lopsided(200_000, 2), "equal-count", SPAN / 6, BOUNDS)
    heights, cells = np.unique(density.values[density.values > 0], return_counts=True)
    shares = heights * cells * density.binned.grid.cell_volume
    assert len(shares) > 10
    assert shares == pytest.approx(1 / len(shares), rel=0.15)


@pytest.mark.parametrize("widths", [(0.8, 2.0), (3.0, 9.0), (7.0, 12.0)])
def test_blur_is_a_mirrored_gaussian_filter(widths):
    counts = np.random.default_rng(0).poisson(0.3, (100, 100)).astype(np.float32)
    assert gap(blur(counts, widths), gaussian_filter(counts, widths, truncate=6)) < 1e-4


@pytest.mark.parametrize("widths", [(1.5, 6.0), (6.0, 1.5), (7.0, 12.0)])
def test_a_coarse_level_gives_the_full_grids_estimate(widths):
    counts = np.histogramdd(lopsided(5000, 2), 200, BOUNDS)[0].astype(np.float32)
    level = Level(counts, widths)
    assert np.prod(level.shape) < counts.size / 2
    assert gap(resample(level.observed(), counts.shape), gaussian_filter(counts, widths, truncate=6)) < 0.01


def test_sharpening_recovers_a_tilted_normal_population():
    cells, shape = np.indices((200, 200)).transpose(1, 2, 0), np.array([[50.0, 40.0], [40.0, 70.0]])
    truth, blurred = (
        1e7 * multivariate_normal([100, 95], shape + extra).pdf(cells) for extra in (0, np.diag([64, 100]))
    )
    assert gap(blurred, truth) > 0.5
    logs = sharpened_log(np.maximum(blurred, 1e-3).astype(np.float32), (8.0, 10.0), 0.1, 0.003)
    assert gap(np.exp(logs), truth[1:-1, 1:-1]) < 0.005
