"""How events piled on an axis's end are drawn. All data is simulated."""

import numpy as np
import pytest

from flowviz import contour_map, estimate

BOUNDS = [(0, 1), (0, 1)]


def with_pile(piled, seed):
    """10,000 cells far from the top of the plot, and some that are saturated along it."""
    rng = np.random.default_rng(seed)
    cells = rng.gamma(6, 0.03, (10_000, 2)).clip(0, 0.9)
    return cells, np.vstack([cells, np.column_stack([rng.uniform(0.2, 0.9, piled), np.ones(piled)])])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("rule", ["log", "area"])
def test_a_few_saturated_events_draw_no_band_and_hardly_change_the_other_lines(rule, seed):
    plain, piled = (estimate(points, bounds=BOUNDS) for points in with_pile(24, seed))
    assert [pile.count for pile in piled.binned.piles] == [24]
    without, lines = (contour_map(each, rule) for each in (plain, piled))
    assert max(contour.vertices[:, 1].max() for contour in lines) < 0.8
    assert lines[0].share * 10_024 == pytest.approx(without[0].share * 10_000, abs=10)


@pytest.mark.parametrize("axis", [0, 1])
def test_a_full_pile_is_a_thin_ridge_that_holds_its_share(axis):
    density = estimate(with_pile(500, 0)[1][:, :: 1 if axis else -1], bounds=BOUNDS)
    shares = density.values.sum(axis=1 - axis) / density.values.sum()
    assert shares[-16:].sum() == pytest.approx(500 / 10_500, rel=0.03)
    assert contour_map(density, "log")[0].vertices[:, axis].max() >= 1
