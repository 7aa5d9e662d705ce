"""A gate follows its population, and stays when there is nothing to follow."""

import numpy as np
import pytest
from scipy.stats import multivariate_normal

import flowviz
from benchmarks.following import SHAPES, score, simulated
from flowviz.density.following.mixture import Mixture, powers_of


@pytest.mark.parametrize("shape", SHAPES)
def test_the_gate_keeps_its_members(shape):
    rng = np.random.default_rng(500)
    pair = SHAPES[shape](rng)
    assert score(pair, "drift", rng)[0] >= 0.98
    assert score(pair, "sizes", rng)[0] >= 0.995
    drift = score(pair, "absent", rng)[1]
    assert (drift.outcome, "absent" in drift.reason) == ("absent", True)
    assert (drift.move(pair.vertices) == pair.vertices).all()


def test_a_population_that_moves_alone_is_followed():
    rng = np.random.default_rng(501)
    assert score(simulated(rng, share=0.05), "alone", rng)[0] >= 0.98


def test_a_drift_of_coarsely_digitised_cells_is_followed():
    pair, shift = simulated(np.random.default_rng(506)), np.array([0.02, -0.03])
    reference, points = (np.round(64 * each) / 64 for each in (pair.reference, pair.points + shift))
    moved = flowviz.follow_gate(pair.vertices, reference, points)
    assert moved == pytest.approx(pair.vertices + shift, abs=0.003)


@pytest.mark.parametrize("seed", range(3))
def test_a_gate_on_part_of_a_continuum_stays_when_that_part_shrinks(seed):
    rng = np.random.default_rng(seed)
    reference, points = rng.gamma(4, 0.08, (2, 10_000, 2))
    kept = (points[:, 0] > 0.3) | (rng.random(10_000) < 0.4)
    square = np.array([(0.1, 0.1), (0.3, 0.1), (0.3, 0.4), (0.1, 0.4)])
    assert flowviz.find_drift(square, reference, points[kept]).outcome == "steady"
    assert flowviz.follow_gate(square, reference, points + 0.04) == pytest.approx(square + 0.04, abs=0.008)


def test_the_units_do_not_matter_and_nor_do_missing_values():
    pair = simulated(np.random.default_rng(502))
    points = pair.points * [1.1, 0.95] + [-0.02, 0.06]
    moved = flowviz.follow_gate(pair.vertices, pair.reference, points)
    assert moved == pytest.approx(pair.vertices * [1.1, 0.95] + [-0.02, 0.06], abs=0.003)
    unit, origin = np.array([262_144, 1e-3]), np.array([-1e6, 7])
    spoilt = np.vstack([points, [np.nan, 0.5], [np.inf, 0.5]])
    in_units = flowviz.follow_gate(
        *(each * unit + origin for each in (pair.vertices, pair.reference, spoilt))
    )
    assert (in_units - origin) / unit == pytest.approx(moved, abs=1e-4)


@pytest.mark.parametrize("share", [0.1, 0.9])
def test_a_gate_does_not_jump_to_a_lookalike_when_its_own_cells_are_gone(share):
    rng = np.random.default_rng(503)
    reference = rng.normal(0.3, 0.03, (10_000, 2)) + np.outer(rng.random(10_000) > share, [0.3, 0])
    square = [(0.2, 0.2), (0.4, 0.2), (0.4, 0.4), (0.2, 0.4)]
    assert flowviz.find_drift(square, reference, rng.normal([0.6, 0.3], 0.03, (5000, 2))).outcome == "absent"


def test_too_few_cells_leave_the_gate_and_bad_input_is_refused():
    pair = simulated(np.random.default_rng(504), events=2000)
    assert flowviz.find_drift(pair.vertices, pair.reference, []).outcome == "too few"
    assert flowviz.find_drift(pair.vertices, [], pair.points).outcome == "too few"
    assert flowviz.find_drift(pair.vertices + 5, pair.reference, pair.points).outcome == "too few"
    with pytest.raises(flowviz.FlowvizError, match="shape"):
        flowviz.follow_gate(pair.vertices, pair.reference.T, pair.points)
    with pytest.raises(flowviz.FlowvizError, match="three or more"):
        flowviz.follow_gate(pair.vertices[:2], pair.reference, pair.points)


def test_the_mixture_has_the_normal_density():
    mean, covariance = np.array([0.4, 0.6]), np.array([[0.04, -0.01], [-0.01, 0.02]])
    points = np.random.default_rng(505).random((50, 2))
    densities = Mixture(np.array([0.7]), mean[None], covariance[None]).densities(powers_of(points))
    assert densities[0] == pytest.approx(0.7 * multivariate_normal(mean, covariance).pdf(points))
