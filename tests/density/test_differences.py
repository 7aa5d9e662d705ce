import numpy as np
import pytest
from matplotlib.path import Path
from scipy import stats

import flowviz
from benchmarks import differences as benchmark
from benchmarks.differences import Shape
from flowviz import FlowvizError, find_differences
from flowviz.density.differences import two_tubes
from flowviz.density.differences.windows import CELLS, SIZES, Evidence, centres
from tests.reference import DATA, needs_reference_data

SHAPE = Shape(np.array([0.6, 0.4]), np.array([[0.3, 0.3], [0.7, 0.6]]), np.array([np.eye(2) * 0.07] * 2))
SPOT = (0.45, 0.45)


def with_spot(rng, points, cells):
    return np.vstack([points, rng.normal(SPOT, 0.015, (cells, 2))])


@pytest.fixture(scope="module")
def pair():
    rng = np.random.default_rng(0)
    return SHAPE.draw(rng, 20_000), with_spot(rng, SHAPE.draw(rng, 10_000), 150)


def test_a_region_holds_the_extra_cells_and_its_numbers_are_those_of_its_points(pair):
    (region,) = find_differences(*pair)
    a, b = map(region.contains, pair)
    assert b[-150:].mean() > 0.8
    assert a.mean() < 0.02
    assert region.cells == (a.sum(), b.sum())
    assert region.ratio == pytest.approx(b.mean() / a.mean())
    assert region.p_value == 0.005
    assert region.location == pytest.approx(SPOT, abs=0.02)
    assert Path(region.outlines[0]).contains_points(pair[1]).sum() == pytest.approx(b.sum(), rel=0.04)
    assert region.contains([SPOT, (np.nan, 0.45), (1e9, 0.45)]).tolist() == [True, False, False]


def test_units_sides_and_missing_values_do_not_change_the_answer(pair):
    a, b = pair
    (region,) = find_differences(a, b)
    assert find_differences(a.tolist(), np.vstack([b, [np.nan, 1]]))[0].cells == region.cells
    assert find_differences(*(each * [2.6e5, 1e-4] + [1e6, -3] for each in pair))[0].cells == region.cells
    assert find_differences(b, a)[0].ratio == pytest.approx(1 / region.ratio)
    assert find_differences(10 ** (4 * a), 10 ** (4 * b))[0].contains(10 ** (4 * np.array([SPOT]))).all()


def test_scores_are_the_signed_root_of_the_binomial_deviance():
    first, second = np.random.default_rng(1).poisson([[[2.0]], [[0.5]]], (2, CELLS, CELLS)).astype("f4")
    scores = two_tubes.between_tubes(first, second).scores[1]
    across, up = ((centres(CELLS) - centres(SIZES[1])[at]) * SIZES[1] for at in (7, 30))
    weights = np.outer(*(np.exp(-(each**2) / 2) * (np.abs(each) < 3) for each in (across, up)))
    pooled = first + second
    events = (weights * pooled).sum() * min((weights * pooled).sum() / (weights**2 * pooled).sum(), 2)
    here, overall = (weights * second).sum() / (weights * pooled).sum(), second.sum() / pooled.sum()
    deviance = 2 * events * stats.entropy([here, 1 - here], [overall, 1 - overall])
    assert scores[7, 30] == pytest.approx(np.sign(here - overall) * deviance**0.5, abs=0.02)


@pytest.mark.parametrize("draws", [199, 999])
def test_the_threshold_is_where_the_p_value_falls_under_five_percent(draws):
    evidence = Evidence((), np.arange(draws, dtype="f4"))
    assert evidence.p_value(evidence.threshold + 0.5) < 0.05 <= evidence.p_value(evidence.threshold)


def test_unequal_counts_piles_and_ties_raise_few_alarms():
    cases = [((200, 8000), "plain"), ((1000, 3000), "piled"), ((3000, 1000), "64 levels")]
    assert sum(benchmark.tube_alarms(*case, 10) for case in cases) <= stats.binom.ppf(0.99, 30, 0.05)


def test_variation_between_tubes_raises_few_alarms_though_single_tubes_differ():
    alarms = sum(benchmark.group_finds(tubes, 2, (3000, 3000), "plain", 20) for tubes in [(2, 2), (3, 3)])
    assert alarms <= stats.binom.ppf(0.99, 40, 0.05)
    rng = np.random.default_rng(2)
    assert find_differences(*(SHAPE.varied(rng, 2).draw(rng, 3000) for _ in range(2)))


@pytest.mark.parametrize("tubes", [2, 4, 8])
def test_replicates_find_a_new_population_and_weigh_tubes_equally(tubes):
    rng = np.random.default_rng(tubes)
    sizes = rng.integers(3000, 9000, (2, tubes))
    a = [SHAPE.varied(rng, 1).draw(rng, n) for n in sizes[0]]
    b = [with_spot(rng, SHAPE.varied(rng, 1).draw(rng, n), n // 20) for n in sizes[1]]
    region = find_differences(a, b)[0]
    assert region.contains([SPOT]).all()
    assert region.ratio > 2
    assert region.shares == pytest.approx([np.mean([region.contains(t).mean() for t in s]) for s in (a, b)])
    assert region.p_value >= (1 / 35 if tubes == 4 else 0.001)  # four and four tubes have 35 splits


def test_one_odd_tube_is_not_a_difference_between_groups():
    rng = np.random.default_rng(3)
    a, b = ([SHAPE.draw(rng, 4000) for _ in range(3)] for _ in range(2))
    assert find_differences(a, [with_spot(rng, b[0], 1000), *b[1:]]) == []


def test_a_group_of_one_tube_is_too_few_to_tell(pair):
    a, b = pair
    for sides in [([a], [b]), ([a, a], b), ([a], [b, b, b])]:
        with pytest.warns(UserWarning, match="too few tubes"):
            found = find_differences(*sides)
        assert found == []
        assert found.too_few_tubes
    assert not find_differences(a, a).too_few_tubes


def test_degenerate_tubes_are_compared_and_bad_ones_refused():
    ones = np.ones((50, 2))
    assert find_differences(ones, ones[:1]) == find_differences([ones, ones], [ones, ones]) == []
    assert find_differences([ones[:1]] * 2, [ones[:1]] * 2) == []
    assert sorted(region.ratio for region in find_differences(ones, 2 * ones)) == [0, np.inf]
    for bad in (
        [],
        ones[:0],
        ones[:, 0],
        np.ones((5, 3)),
        ones * np.nan,
        "tube",
        [ones, ones[:0]],
        [[1, 2], [3]],
    ):
        with pytest.raises(FlowvizError):
            find_differences(ones, bad)


@needs_reference_data
def test_cd69_rises_in_cd4_t_cells_at_the_top_dose_and_resting_tubes_are_quiet():
    def tubes(*numbers):
        samples = (flowviz.read(DATA / "activation" / f"Activation_{n}.fcs") for n in numbers)
        names = ("Alexa Fluor 700-A", "7-AAD-A")
        return [np.arcsinh(s.columns([s.channel(name).index for name in names]) / 150) for s in samples]

    activated = np.arcsinh(np.array([[3000, 5500]]) / 150)
    for resting, top in [((17, 18), (23, 24)), ((25, 26), (31, 32)), ((17, 18, 25, 26), (23, 24, 31, 32))]:
        strongest = find_differences(tubes(*resting), tubes(*top))[0]
        assert strongest.contains(activated).all()
        assert strongest.ratio > 3
    for a, b in [((17, 18), (25, 26)), ((1, 2), (9, 10)), ((1, 2, 9, 10), (17, 18, 25, 26))]:
        assert find_differences(tubes(*a), tubes(*b)) == []
