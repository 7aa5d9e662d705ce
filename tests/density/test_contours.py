import numpy as np
import pytest

from flowviz import FlowvizError, contour_map, estimate
from flowviz.density.binning.subsample import SUBSAMPLE_SIZE
from flowviz.density.contours.rules import RULES
from flowviz.density.estimators import ESTIMATORS
from tests.geometry import enclosed_area, inside_rings

UNIT = ((0, 1), (0, 1))


def tight_beside_broad(n, seed=0):
    rng = np.random.default_rng(seed)
    tight = rng.random((n, 1)) < 0.55
    return np.where(tight, rng.normal(0.15, 0.006, (n, 2)), rng.normal(0.6, 0.11, (n, 2))).clip(0, 1)


def counted(points, contour):
    return inside_rings(points, contour.lines).mean()


@pytest.mark.parametrize("n", [2000, 3 * SUBSAMPLE_SIZE])
@pytest.mark.parametrize("bandwidth", [None, 0.002, 0.04, 0.3])
def test_equal_probability_lines_hold_the_cells_they_claim(n, bandwidth):
    points = tight_beside_broad(n)
    contours = contour_map(estimate(points, bandwidth=bandwidth, bounds=UNIT), "probability", step=0.1)
    held = [counted(points, contour) for contour in contours]
    assert held == pytest.approx(np.arange(9, 0, -1) / 10, abs=0.002)
    assert held == pytest.approx([contour.share for contour in contours], abs=0.002)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_every_rule_measures_its_shares_on_digitised_and_piled_events(estimator):
    points = np.round((tight_beside_broad(3000, seed=1) - 0.15).clip(0, 0.6) * 100) / 60
    density = estimate(points, estimator, bounds=UNIT)
    for rule in RULES:
        contours = contour_map(density, rule)[::3]
        assert contours
        assert [counted(points, c) for c in contours] == pytest.approx([c.share for c in contours], abs=0.002)


def test_shares_are_of_all_events_when_some_lie_beyond_the_bounds():
    points = np.random.default_rng(2).normal(0.5, 0.3, (5000, 2))
    contours = contour_map(estimate(points, bounds=UNIT), step=0.1)
    assert [counted(points, c) for c in contours] == pytest.approx(np.arange(8, 0, -1) / 10, abs=0.002)


@pytest.mark.parametrize("bandwidth", [0.01, 0.05, 0.2])
def test_steps_are_reached_on_a_nearly_level_surface(bandwidth):
    points = np.random.default_rng(5).random((200_000, 2))
    shares = [contour.share for contour in contour_map(estimate(points, "gaussian", bandwidth, UNIT))]
    assert shares == pytest.approx(np.arange(19, 0, -1) / 20, abs=0.002)


def test_no_line_cuts_through_the_flat_top_of_a_bin():
    density = estimate(tight_beside_broad(200), "histogram", 0.11, UNIT)
    for contour in contour_map(density):
        assert np.abs(density.values / contour.level - 1).min() > 1e-6


def test_lines_close_at_the_border_and_stay_within_it():
    points = np.abs(np.random.default_rng(3).normal(0, 0.3, (5000, 2))).clip(0, 1)
    rings = [ring for contour in contour_map(estimate(points, bounds=UNIT)) for ring in contour.lines]
    assert all((ring[0] == ring[-1]).all() for ring in rings)
    assert -1e-6 < np.concatenate(rings).min() < 0


def test_equal_density_has_equal_gaps():
    density = estimate(tight_beside_broad(3000))
    for parameters, expected in (({"levels": 4}, [0.2, 0.4, 0.6, 0.8]), ({"first": 0.3}, [0.3, 0.6, 0.9])):
        levels = [contour.level for contour in contour_map(density, "density", **parameters)]
        assert levels == pytest.approx(density.values.max() * np.array(expected))


def test_logarithmic_has_equal_ratios():
    density = estimate(tight_beside_broad(3000))
    levels = [contour.level for contour in contour_map(density, "log", ratio=0.25, levels=4)]
    assert levels == pytest.approx(density.values.max() * 0.25 ** np.arange(4, 0, -1))


def test_equal_area_bands_cover_equal_areas():
    contours = contour_map(estimate(tight_beside_broad(20_000), bounds=UNIT), "area", bands=6)
    bands = -np.diff([*(enclosed_area(contour.lines) for contour in contours), 0])
    assert bands == pytest.approx([bands.mean()] * 6, rel=0.02)


@pytest.mark.parametrize("rule", RULES)
def test_a_pile_on_the_axis_leaves_lines_for_the_other_cells(rule):
    rng = np.random.default_rng(4)
    points = rng.normal(0.6, 0.08, (20_000, 2))
    points[:10_000] = np.column_stack([np.zeros(10_000), rng.normal(0.2, 0.02, 10_000)])
    contours = contour_map(estimate(points, bounds=UNIT), rule)
    assert sum(inside_rings(np.array([[0.6, 0.6]]), contour.lines)[0] for contour in contours) >= 7


@pytest.mark.parametrize("seed", range(8))
def test_a_population_larger_than_the_step_is_crossed_by_a_line(seed):
    rng = np.random.default_rng(seed)
    rare = rng.normal(0.8, rng.uniform(0.004, 0.05), (330, 2))
    points = np.vstack([rare, rng.normal(0.3, rng.uniform(0.01, 0.1), (4670, 2))])
    contours = contour_map(estimate(points), step=0.05)
    assert any(0 < counted(rare, contour) < 1 for contour in contours)


@pytest.mark.parametrize(
    ("rule", "parameters", "message"),
    [
        ("likelihood", {}, "no contour rule 'likelihood'"),
        ("probability", {"step": 5}, "step must be a fraction"),
        ("probability", {"bands": 5}, "takes step, not bands"),
        ("area", {"bands": 2.5}, "whole number"),
        ("log", {"ratio": float("nan")}, "ratio must be"),
    ],
)
def test_bad_parameters_are_named(rule, parameters, message):
    with pytest.raises(FlowvizError, match=message):
        contour_map(estimate(tight_beside_broad(200)), rule, **parameters)


def test_one_channel_has_no_contours():
    with pytest.raises(FlowvizError, match="two channels"):
        contour_map(estimate(np.arange(50.0)))
