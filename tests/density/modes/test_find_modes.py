import tracemalloc

import numpy as np
import pytest

from flowviz.density.modes import BACKGROUND, RULES, find_modes, mode_table
from flowviz.errors import FlowvizError
from tests.populations import CASES, mixture, one, pair, recovered, stained_points
from tests.reference import DATA, needs_reference_data

AT_THE_LIMIT = (
    "Nine, 4.5 σ apart in no marker's direction",
    "Nine, 2,000 events",
    "Two, one of 0.3 %, 7 σ apart",
)


def test_finds_the_nine_populations_of_the_published_example():
    draws = (mixture(seed) for seed in range(100, 110))
    assert sum(recovered(find_modes(points).labels, truth) for points, truth in draws) >= 9


@pytest.mark.parametrize("case", [case for case in CASES if case not in AT_THE_LIMIT])
def test_finds_exactly_the_true_populations(case):
    points, truth = CASES[case](200)
    assert recovered(find_modes(points).labels, truth)


def test_sizes_locations_and_labels_agree_with_the_truth():
    points, truth = mixture(1)
    modes = find_modes(points)
    assert (modes.labels == truth).mean() > 0.995  # both are numbered largest first
    for label, mode in enumerate(modes):
        assert mode.count == (modes.labels == label).sum()
        assert mode.share == mode.count / len(points)
        np.testing.assert_allclose(mode.location, points[truth == label].mean(axis=0), atol=0.4)


def test_location_is_the_peak_and_not_the_mean():
    (mode,) = find_modes(np.random.default_rng(0).gamma(3, size=30_000))
    assert mode.location == pytest.approx([2], abs=0.25)  # the mean is 3, the median 2.67


@pytest.mark.parametrize("shape", ["skewed", "flat"])
def test_a_million_events_do_not_split_by_sheer_significance(shape):
    assert len(find_modes(one(0, n=1_000_000, d=2, shape=shape)[0])) == 1


def test_a_slight_dip_is_not_a_border_however_significant():
    assert len(find_modes(pair(0, n=1_000_000, d=1, separation=2.2)[0])) == 1


def test_a_tight_population_is_found_on_the_flank_of_a_wide_one():
    rng = np.random.default_rng(0)
    modes = find_modes(np.vstack([rng.normal(size=(20_000, 4)), rng.normal(1, 0.15, (600, 4))]))
    np.testing.assert_allclose([mode.location for mode in modes], [[0] * 4, [1] * 4], atol=0.1)


def test_stability_is_low_near_the_limit_of_detection():
    def smaller_modes(separation):
        centres = np.repeat([0, separation], [1200, 800])
        found = (find_modes(centres + np.random.default_rng(seed).normal(size=2000)) for seed in range(20))
        return [modes[1].stability for modes in found if len(modes) == 2]

    assert smaller_modes(7) == [1] * 20
    assert 0.3 < np.mean(smaller_modes(3.5)) < 0.95


def test_units_and_constant_columns_change_nothing():
    points, _ = mixture(2, n=10_000)
    factors = 10.0 ** np.linspace(-200, 200, 12)
    plain, odd = find_modes(points), find_modes(np.c_[(points + 1000) * factors, np.full(len(points), 7)])
    assert (plain.labels == odd.labels).mean() > 0.999
    np.testing.assert_allclose(odd[0].location[:12] / factors - 1000, plain[0].location, atol=0.02)
    assert odd[0].location[12] == 7


@pytest.mark.parametrize("rule", RULES)
def test_missing_and_wild_values_are_background(rule):
    points = np.random.default_rng(0).normal(size=(5000, 2))
    points[:5, 0] = np.nan, np.inf, -1e300, 1e9, 500
    modes = find_modes(points, rule=rule)
    assert len(modes) == 1
    assert (modes.labels[:5] == BACKGROUND).all()
    assert modes[0].share > 0.99
    np.testing.assert_allclose(modes[0].location, 0, atol=0.3)


@pytest.mark.parametrize(
    "change",
    [
        lambda x, rng: x.clip(-1, 1),
        lambda x, rng: (x + 1.5).clip(0),
        lambda x, rng: x * (rng.random(x.shape) < 0.5),
        lambda x, rng: np.exp(x) * (rng.random(x.shape) < 0.5),
        lambda x, rng: np.log(np.round(np.exp(x + 1.5)) + 1),
        lambda x, rng: np.repeat(x[:500], 10, axis=0),
        lambda x, rng: x[:, [0, 0, 1, 1]],
        lambda x, rng: rng.gamma(0.3, size=x.shape),
    ],
    ids=["both ends clipped", "few zeros", "zeros inside", "notch", "fence", "copies", "twins", "spike"],
)
def test_repeated_values_make_no_modes(change):
    assert len(find_modes(change(one(0, n=20_000, d=6)[0], np.random.default_rng(0)))) == 1


@pytest.mark.parametrize("d", [1, 3, 40])
def test_zeros_that_stand_apart_are_a_mode(d):
    points = one(0, n=6000, d=d)[0] + 6
    points[:3600] = 0
    zeros, rest = find_modes(points)
    assert zeros.location.tolist() == [0] * d
    assert (zeros.share, rest.share) == pytest.approx((0.6, 0.4), abs=0.01)


@pytest.mark.parametrize("points", [[3.0], [[1, 2]], [[1, 2], [3, 5]], np.ones((50, 3))])
def test_a_few_or_identical_points_are_one_mode(points):
    (mode,) = find_modes(points)
    assert mode.share == 1


def test_a_nearly_constant_column_keeps_its_points_in_the_mode():
    points = np.c_[np.random.default_rng(0).normal(size=300), np.zeros(300)]
    points[:3, 1] = 5, 5.001, 5.002
    assert find_modes(points)[0].count >= 297


def test_a_very_distant_population_is_one_mode():
    rng = np.random.default_rng(0)
    assert len(find_modes(rng.normal(rng.choice([0, 6, 1e7], 9000)))) == 3


def test_is_repeatable_and_leaves_the_points_alone():
    points = np.round(mixture(0, n=60_000, d=4, shares=(3, 2, 1))[0])
    points.flags.writeable = False
    first, second = find_modes(points), find_modes(points)
    np.testing.assert_array_equal(first.labels, second.labels)
    np.testing.assert_array_equal([m.location for m in first], [m.location for m in second])


def test_threshold_is_the_smallest_mode():
    points, _ = pair(0, 0.1, n=2000, d=2, separation=10)
    assert [len(find_modes(points, threshold=threshold)) for threshold in (150, 250)] == [2, 1]


def test_memory_follows_the_points_and_not_the_grid():
    points, _ = mixture(0, n=20_000, d=40)
    tracemalloc.start()
    modes = find_modes(points, bins=50)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (modes.total_bins, modes.occupied_bins) == (50**40, 20_000)
    assert peak < 10 * points.nbytes


@pytest.mark.parametrize("rule", ["dip", "neighbours"])
def test_progress_rises_to_one_and_can_cancel(rule):
    points, _ = mixture(0, n=5000)
    seen = []
    mode_table(points, [3, 12], rule=rule, progress=seen.append)
    assert (seen[0], seen[-1]) == (0, 1)
    assert len(seen) > 50
    assert np.diff(seen).min() > -1e-12

    def cancel(fraction):
        if fraction > 0.3:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        find_modes(points, rule=rule, progress=cancel)


def test_table_counts_modes_and_bins_as_variables_are_added():
    rng = np.random.default_rng(0)
    points = rng.random((4000, 3)) + 3 * rng.integers(0, 2, (4000, 3))
    rows = mode_table(points, bins=3)
    assert [(row.variables, row.modes, row.total_bins, row.occupied_bins) for row in rows] == [
        (1, 2, 3, 2),
        (2, 4, 9, 4),
        (3, 8, 27, 8),
    ]
    assert rows[1].percent_occupied == pytest.approx(400 / 9)
    with pytest.raises(FlowvizError, match="first 4 variables"):
        mode_table(points, [4])


@pytest.mark.parametrize(
    ("points", "options", "message"),
    [
        (np.empty((0, 3)), {}, r"shape \(0, 3\)"),
        (np.ones((2, 2, 2)), {}, "shape"),
        (np.ones((3, 5000)), {}, "5,000 variables"),
        ([["a", "b"]], {}, "not a table of numbers"),
        ([1j], {}, "real numbers"),
        ([[1, np.nan], [2, np.nan]], {}, "column 1"),
        ([1, 2], {"rule": "best"}, "'best'"),
        ([1, 2], {"bins": 1}, "bins per variable is 1"),
        ([1, 2], {"bins": 2.5}, "whole number"),
        ([1, 2], {"threshold": -1}, "threshold is -1"),
        ([1, 2], {"top": 0}, "top bins is 0"),
    ],
)
def test_refuses(points, options, message):
    with pytest.raises(FlowvizError, match=message):
        find_modes(points, **options)


@needs_reference_data
def test_mouse_t_cells_have_four_populations():
    points, _ = stained_points(DATA / "instruments" / "mouse_tcells_flowsom.fcs", ["CD3", "CD4", "CD8"])
    modes = find_modes(points)
    phenotypes = [[1, 1, 0], [0, 0, 0], [1, 0, 0], [1, 0, 1]]
    assert [(mode.location > 0.45).tolist() for mode in modes] == phenotypes
    for mode, phenotype in zip(modes, phenotypes, strict=True):
        assert mode.share == pytest.approx(((points > 0.45) == phenotype).all(axis=1).mean(), abs=0.02)
