import itertools

import numpy as np
import pytest

from flowviz.density.binning.sparse import occupy
from flowviz.density.polynomial import coefficients_from_moments, polynomial_histogram
from flowviz.errors import FlowvizError


def published_formula(points, h, x, order):
    n, d = points.shape
    centre = (np.floor(x / h) + 0.5) * h
    inside = points[(np.floor(points / h) == np.floor(x / h)).all(axis=1)] - centre
    if not len(inside):
        return 0.0
    mean, s, u = inside.mean(axis=0), inside.T @ inside / len(inside), x - centre
    if order == 1:
        return len(inside) / n / h ** (d + 2) * (h**2 + 12 * mean @ u)
    matrix = 72 * s + 108 * np.diag(np.diag(s)) - 15 * h**2 * np.eye(d)
    braces = (4 + 5 * d) / 4 * h**4 - 15 * h**2 * np.trace(s) + 12 * h**2 * u @ mean + u @ matrix @ u
    return len(inside) / n / h ** (d + 4) * braces


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("d", [1, 2, 3, 12, 40])
def test_agrees_with_the_published_formula(d, order):
    rng = np.random.default_rng(d)
    points = np.repeat(rng.normal(size=(60, d)), 5, axis=0) + rng.normal(0, 0.02, (300, d))
    queries = np.vstack([points[::10] + 0.001, rng.normal(0, 3, (10, d))])
    expected = [published_formula(points, 0.7, x, order) for x in queries]
    assert np.count_nonzero(expected) > 20
    np.testing.assert_allclose(polynomial_histogram(points, 0.7, order=order)(queries), expected, rtol=1e-8)


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("d", [1, 2, 3, 4])
def test_every_bin_has_the_moments_of_its_points(d, order):
    rng = np.random.default_rng(d)
    points, weights, width = rng.gamma(2, size=(200, d)), rng.random(200), rng.uniform(1, 3, d)
    fit = polynomial_histogram(points, width, order=order, origin=rng.normal(size=d), weights=weights)
    roots, root_weights = np.polynomial.legendre.leggauss(3)  # exact up to degree 5
    nodes = np.array(list(itertools.product(roots / 2, repeat=d))) * width
    volumes = np.prod(list(itertools.product(root_weights / 2, repeat=d)), axis=1) * width.prod()
    for centre in fit.centres:
        inside = (np.abs(points - centre) < width / 2).all(axis=1)
        share, own, x = weights[inside] / weights.sum(), points[inside], centre + nodes
        mass = fit(x) * volumes
        np.testing.assert_allclose(mass.sum(), share.sum(), atol=1e-13)
        np.testing.assert_allclose(mass @ x, share @ own, atol=1e-12)
        if order == 2:
            np.testing.assert_allclose((x.T * mass) @ x, (own.T * share) @ own, atol=1e-11)


def test_a_weight_counts_as_repeats():
    rng = np.random.default_rng(0)
    points, repeats = rng.normal(size=(100, 2)), rng.integers(0, 4, 100)
    weighted = polynomial_histogram(points, 1, weights=repeats)(points)
    np.testing.assert_allclose(
        weighted, polynomial_histogram(points.repeat(repeats, 0), 1)(points), atol=1e-12
    )


def test_chosen_bins_give_their_own_coefficients():
    fit = polynomial_histogram(np.random.default_rng(0).normal(size=(500, 3)), 1.5)
    np.testing.assert_allclose(fit.coefficients([7, 2]).quadratic, fit.coefficients().quadratic[[7, 2]])


def test_a_grid_of_flat_and_empty_bins_stays_flat():
    mass = np.array([[3.0, 0.0], [1.0, 2.0]])
    flat = coefficients_from_moments(mass, np.zeros((2, 2, 2)), mass[..., None, None] * np.eye(2) / 12)
    np.testing.assert_allclose(flat.at(np.array([0.3, -0.4])), mass, atol=1e-13)


@pytest.mark.parametrize(("d", "span"), [(2, 5), (40, 5), (70, 2), (3, 2**52)])
def test_cells_never_collide(d, span):
    rng = np.random.default_rng(0)
    cells = rng.integers(-span, span, (200, d))[rng.integers(0, 200, 2000)]
    cells[:, 0] += rng.integers(0, 2, 2000)  # the digit that an overflowing key would lose
    distinct, inverse, counts = np.unique(cells, axis=0, return_inverse=True, return_counts=True)
    occupancy = occupy(cells.T)
    np.testing.assert_array_equal(cells[occupancy.examples], distinct)
    np.testing.assert_array_equal(occupancy.bin_of, inverse.ravel())
    np.testing.assert_array_equal(occupancy.counts, counts)


def test_is_zero_far_away():
    assert polynomial_histogram([0.1, 0.2], 0.5)([1e308, -5]).tolist() == [0, 0]


@pytest.mark.parametrize(
    ("points", "options", "message"),
    [
        ([], {}, "at least one point"),
        ([1, np.nan], {}, "NaN"),
        ([1, 2], {"width": 0}, "above zero"),
        ([1, 2], {"width": [1, 2]}, "one per axis"),
        ([1, 1e30], {}, "too small"),
        ([1, 2], {"order": 3}, "not 3"),
        ([1, 2], {"weights": [1, -1]}, "none negative"),
        ([1, 2], {"weights": [1]}, "each of the 2"),
    ],
)
def test_refuses(points, options, message):
    with pytest.raises(FlowvizError, match=message):
        polynomial_histogram(points, **{"width": 1, **options})
