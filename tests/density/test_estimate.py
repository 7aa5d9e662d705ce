"""What holds for every estimator, on awkward samples and bad arguments too."""

import numpy as np
import pytest

from flowviz import FlowvizError, estimate
from flowviz.density.binning.binned import bin_events
from flowviz.density.estimate import WIDTH_RULES, automatic_bandwidth, estimate_binned
from flowviz.density.estimators import ESTIMATORS

RNG = np.random.default_rng(0)
CLOUD = RNG.normal(size=(3000, 2)) * [1, 20]
UNIT = ((0, 1), (0, 1))

AWKWARD = {
    "one event": CLOUD[:1],
    "two events": CLOUD[:2],
    "one event repeated": np.tile(CLOUD[:1], (500, 1)),
    "constant axis": CLOUD * [1, 0],
    "same channel twice": CLOUD[:, [0, 0]],
    "two values": np.sign(CLOUD),
    "small integers": np.round(CLOUD),
    "mostly zero": np.maximum(CLOUD - [1, 20], 0),
    "all but one piled": np.vstack([np.zeros((99, 2)), [1, 1]]),
    "missing values": np.vstack([CLOUD, [np.nan, 0], [0, np.inf]]),
    "one wild event": np.vstack([CLOUD, [1e300, -1e300]]),
    "tiny units": CLOUD * 1e-60,
    "far from zero": CLOUD + 1e9,
    "single precision": CLOUD.astype(np.float32),
}


def assert_is_a_density(density):
    assert density.values.min() >= 0
    assert density.values.sum() * density.binned.grid.cell_volume == pytest.approx(1)
    assert 0 < density.peak <= density.values.max()


@pytest.mark.parametrize("name", ESTIMATORS)
@pytest.mark.parametrize("sample", AWKWARD)
def test_awkward_samples_give_a_density_at_every_width(sample, name):
    for columns in (list(AWKWARD[sample].T), [AWKWARD[sample][:, 1]]):
        binned = bin_events(columns, size=64 if len(columns) == 1 else 100)
        for rule, factor in zip([*WIDTH_RULES, "plug-in"], (1, 1 / 8, 8), strict=True):
            width = np.multiply(automatic_bandwidth(binned, name, rule), factor)
            assert_is_a_density(estimate_binned(binned, name, width))


@pytest.mark.parametrize("name", ESTIMATORS)
@pytest.mark.parametrize("bandwidth", [1e-300, 1e300, (1e-9, 1e9)])
def test_absurd_widths_still_give_a_density(name, bandwidth):
    assert_is_a_density(estimate(CLOUD, name, bandwidth, grid=8))


@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_uniform_sample_keeps_its_height_at_the_edges(name):
    values = estimate(np.random.default_rng(1).random((200_000, 2)), name, 0.1, UNIT).values
    for edge in (values[0], values[-1], values[:, 0], values[:, -1]):
        assert edge.mean() == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("name", ESTIMATORS)
def test_units_do_not_matter(name):
    plain, scaled = estimate(CLOUD, name), estimate(CLOUD * [1024, 0.25], name)
    assert scaled.bandwidth == pytest.approx(np.multiply(plain.bandwidth, [1024, 0.25]))
    np.testing.assert_allclose(scaled.values * 256, plain.values, atol=1e-4 * plain.peak)


@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_slider_move_touches_no_event_and_wider_is_smoother(name):
    binned = bin_events(list(np.maximum(np.round(CLOUD, 1), [-2, -40]).T))
    width = np.array(estimate_binned(binned, name).bandwidth)
    before = estimate_binned(binned, name, 2 * width).values
    binned.positions[:] = np.nan
    assert np.array_equal(estimate_binned(binned, name, 2 * width).values, before)
    bumps = [np.abs(np.diff(estimate_binned(binned, name, k * width).values)).sum() for k in (1 / 8, 1, 8)]
    assert bumps[0] > bumps[1] > bumps[2]


def test_one_event_is_a_spot_where_it_lies():
    density = estimate([[0.3, 0.8]], bounds=UNIT)
    top = np.unravel_index(density.values.argmax(), density.values.shape)
    assert np.divide(top, 256) == pytest.approx([0.3, 0.8], abs=0.01)


def test_automatic_bounds_hold_every_event_but_a_wild_one():
    points = np.vstack([np.random.default_rng(2).normal(size=(100_000, 2)), [0, 1e6], [np.nan, 0]])
    binned = estimate(points).binned
    assert (binned.n_inside, binned.n_outside, binned.n_missing) == (100_000, 1, 1)
    lows, highs = np.transpose(binned.grid.bounds)
    assert (highs - lows < 1.11 * np.ptp(points[:-2], axis=0)).all()
    np.testing.assert_allclose(binned.positions.T * binned.grid.cell_widths + lows, points[:-2], atol=1e-5)


def test_counts_match_numpy_and_both_bounds_are_inclusive():
    points = np.vstack([np.random.default_rng(3).normal(0.5, 0.4, (70_000, 2)), [0, 0.3], [1, 0.3]])
    binned = bin_events(list(points.T), UNIT, 16)
    assert np.array_equal(binned.counts, np.histogramdd(points, 16, UNIT)[0])
    assert binned.n_events == len(points)


@pytest.mark.parametrize(
    ("arguments", "quoted"),
    [
        ({"estimator": "parzen"}, "'parzen'"),
        ({"estimator": ["sophe"]}, r"\['sophe'\]"),
        ({"width_rule": "scott", "bandwidth": 1}, "'scott'"),
        ({"bandwidth": 0}, "not 0"),
        ({"bandwidth": (1, -2)}, "-2"),
        ({"bandwidth": (1, 2, 3)}, "1, 2, 3"),
        ({"bandwidth": float("nan")}, "nan"),
        ({"bandwidth": "wide"}, "'wide'"),
        ({"bandwidth": True}, "True"),
        ({"sensitivity": 2}, "not 2"),
        ({"pilot": "big"}, "'big'"),
        ({"grid": 3}, "not 3"),
        ({"bounds": ((1, 0), (0, 1))}, r"\(1, 0\)"),
        ({"bounds": (0, 1)}, "bounds have 1"),
        ({"bounds": ((500, 600), (0, 1))}, "within the bounds"),
        ({"points": np.empty((0, 2))}, "no events"),
        ({"points": np.ones((5, 3))}, r"\(5, 3\)"),
        ({"points": [np.nan, np.inf]}, "finite"),
        ({"points": ["a", "b"]}, "numbers"),
        ({"points": [1j, 2]}, "complex"),
    ],
)
def test_bad_arguments_are_refused_by_name(arguments, quoted):
    with pytest.raises(FlowvizError, match=quoted):
        estimate(**{"points": CLOUD, **arguments})
