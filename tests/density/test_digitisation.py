"""Rounded, tied and piled values."""

import numpy as np
import pytest

from flowviz import estimate
from flowviz.density.binning.digitisation import look_at
from flowviz.density.binning.piles import Pile

CLOUD = np.random.default_rng(0).normal(0.5, 0.1, (200_000, 2))
BOUNDS = ((-0.013, 1.02), (0, 1))  # steps and cells beat against each other


def peaks(curve):
    middle = curve[1:-1]
    return np.count_nonzero((middle > curve[:-2]) & (middle >= curve[2:]) & (middle > 0.02 * curve.max()))


@pytest.mark.parametrize("levels", [32, 256, 1024])
@pytest.mark.parametrize("name", ["adaptive", "gaussian", "sophe"])
def test_rounding_changes_neither_the_width_nor_the_picture_much(name, levels):
    smooth = estimate(CLOUD, name, bounds=BOUNDS)
    rounded = estimate(np.round(CLOUD * levels) / levels, name, bounds=BOUNDS)
    assert np.divide(rounded.bandwidth, smooth.bandwidth).min() > 0.8
    assert np.abs(rounded.values - smooth.values).max() < 0.06 * smooth.peak
    assert not rounded.binned.piles


def test_small_integers_on_a_log_axis_leave_no_picket_fence():
    values = np.round(np.random.default_rng(1).lognormal([2.2, 2.5], 0.6, (100_000, 2)))
    density = estimate(np.log10(values[(values > 0).all(axis=1)]), bounds=((-0.5, 4), (-0.5, 4)))
    assert peaks(density.binned.counts.sum(axis=1)) > 15
    assert peaks(density.values.sum(axis=1)) == peaks(density.values.sum(axis=0)) == 1


def test_spreading_keeps_every_event_and_leaves_continuous_values_alone():
    binned = estimate(
        np.column_stack([np.round(CLOUD[:, 0], 2), CLOUD[:, 1]]), bounds=((0.3, 0.7), (0, 1))
    ).binned
    assert binned.lattices[1] is None
    np.testing.assert_allclose(binned.spread_counts.sum(axis=0), binned.counts.sum(axis=0), rtol=1e-4)


def test_a_pile_is_counted_and_sets_neither_width_nor_peak():
    alone = estimate(CLOUD[:5000], bounds=BOUNDS)
    piled = estimate(np.vstack([CLOUD[:5000], CLOUD[5000:10_000] * [1, 0]]), bounds=BOUNDS)
    assert piled.binned.piles == (Pile(1, "low", 5000),)
    assert piled.bandwidth == pytest.approx(alone.bandwidth)
    assert piled.peak == pytest.approx(alone.peak / 2, rel=1e-4)
    assert piled.values[:, :25].sum() / piled.values.sum() == pytest.approx(0.5, abs=0.005)
    assert peaks(piled.values[:, 0]) == 1


def test_a_sparse_pile_is_a_ridge_and_not_a_string_of_beads():
    strays = np.column_stack([np.random.default_rng(2).uniform(0.2, 0.8, 40), np.ones(40)])
    density = estimate(np.vstack([0.5 + (CLOUD[:20_000] - 0.5) / 10, strays]), bounds=BOUNDS)
    assert 1 <= peaks(density.values[:, -1]) <= 2


def test_a_tie_in_mid_axis_does_not_collapse_the_width():
    tied = CLOUD[:20_000].copy()
    tied[::2, 0] = 0.45
    density = estimate(tied, bounds=BOUNDS)
    # A collapsed width is the least that the rule allows, half a cell, widened about twofold. The bound is
    # half as much again, and leaves the finest kernel (0.7 bandwidths) wider than a cell.
    assert density.bandwidth[0] > 1.5 * density.binned.grid.cell_widths[0]
    assert peaks(density.values.sum(axis=1)[140:]) == 0


@pytest.mark.parametrize("n", [8_500, 10_000, 13_000, 17_000])
def test_no_event_is_looked_at_twice_and_taken_for_a_tie(n):
    looked_at = look_at(np.arange(n, dtype=np.float32)[None])[0]
    assert len(np.unique(looked_at)) == len(looked_at)
