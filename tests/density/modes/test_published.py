"""The published rules against a dense grid, worked bin by bin."""

import numpy as np
import pytest

from flowviz.density.modes import BACKGROUND, find_modes
from flowviz.density.modes.candidates import beats_neighbours, summits
from flowviz.density.polynomial import Coefficients, polynomial_histogram
from tests.populations import mixture, pair

BINS = 7


def examined_bins(points, threshold, top):
    counts, _ = np.histogramdd(points, BINS)
    cells = sorted(map(tuple, np.argwhere(counts > threshold)), key=lambda cell: -counts[cell])
    return cells[:top]


def holds_one_of(modes, points):
    """A test of whether a bin holds one of the modes, its edges included."""
    units = [(mode.location - points.min(0)) / np.ptp(points, axis=0) * BINS for mode in modes]
    return lambda cell: any(np.abs(place - cell - 0.5).max() <= 0.5 + 1e-9 for place in units)


@pytest.mark.parametrize(("threshold", "top"), [(5, 1000), (40, 1000), (0, 6)])
@pytest.mark.parametrize("d", [2, 3, 4])
def test_neighbour_rule(d, threshold, top):
    points, _ = mixture(d, n=4000, d=d, shares=(3, 2), separation=4)
    cells = examined_bins(points, threshold, top)
    expected = [
        cell
        for rank, cell in enumerate(cells)
        if all(np.linalg.norm(np.subtract(cell, fuller)) > 1 for fuller in cells[:rank])
    ]
    modes = find_modes(points, rule="neighbours", bins=BINS, threshold=threshold, top=top)
    assert len(modes) == len(expected) > 0
    assert all(map(holds_one_of(modes, points), expected))


@pytest.mark.parametrize("seed", range(4))
def test_definite_rules(seed):
    points, _ = pair(seed, n=4000, d=2, separation=4, correlation=0)
    sophe = polynomial_histogram(points, np.ptp(points, axis=0) / BINS * (1 + 1e-12), origin=points.min(0))
    fits = {tuple(cell): sophe.coefficients([row])[0] for row, cell in enumerate(sophe.cells)}
    definite = [c for c in examined_bins(points, 20, 1000) if np.linalg.eigvalsh(fits[c].quadratic).max() < 0]
    inside = [c for c in definite if np.abs(np.linalg.solve(fits[c].quadratic, fits[c].linear)).max() <= 1]
    assert definite
    for rule, expected in (("definite", definite), ("definite-inside", inside)):
        modes = find_modes(points, rule=rule, bins=BINS, threshold=20)
        assert len(modes) == len(expected)
        assert all(map(holds_one_of(modes, points), expected))


def test_true_modes_survive_shifted_grids_and_chance_ones_do_not():
    points, _ = pair(0, d=2, separation=8, correlation=0)
    first, second, *others = find_modes(points, rule="neighbours", bins=20, threshold=0)
    assert min(first.stability, second.stability) > 0.8
    assert np.mean([mode.stability for mode in others]) < 0.7


def test_no_bin_over_the_threshold_leaves_all_in_the_background():
    modes = find_modes(np.arange(20.0), rule="neighbours")
    assert len(modes) == 0
    assert (modes.labels == BACKGROUND).all()


def test_neighbours_are_found_across_blocks():
    cells = np.random.default_rng(0).permutation(np.argwhere(np.ones((12, 12, 12))))[:700]
    expected = [not (np.abs(cells[:rank] - cell).sum(axis=1) == 1).any() for rank, cell in enumerate(cells)]
    assert beats_neighbours(cells).tolist() == expected


def test_summit_is_the_vertex_or_the_uphill_edge():
    dome = np.array([[-2.0, 0.5], [0.5, -1.0]])
    linear = np.array([-2 * dome @ [0.2, -0.3], [1.0, -1.0]])
    found = summits(Coefficients(np.ones(2), linear, np.array([dome, np.eye(2)])))
    np.testing.assert_allclose(found, [[0.2, -0.3], [0.5, -0.5]], atol=1e-4)
