import numpy as np
import pytest

from flowviz.density.modes import find_modes
from flowviz.density.modes.options import checked_options
from flowviz.density.modes.pooled import pooled_fits
from flowviz.density.modes.result import Fit
from flowviz.density.modes.shifts import ShiftedCopies
from tests.pooled_truth import RARE, experiment_of, kept_labels, simulated_tube


def test_a_population_of_half_a_percent_in_two_of_32_tubes_survives():
    rng = np.random.default_rng(2000)
    tubes = [
        simulated_tube(rng, 10_000, rng.normal(0, 0.3, 8), rare=0.005 * (n in (3, 20))) for n in range(32)
    ]
    experiment = experiment_of(tubes)
    found = experiment.find_modes()
    assert len(found.summary.modes) == RARE + 1
    held = np.concatenate(kept_labels(experiment, found)) == RARE
    truth = np.concatenate([labels for _, labels in tubes]) == RARE
    assert 2 * (held & truth).sum() / (held.sum() + truth.sum()) > 0.8


def fits_of(tubes):
    """For tubes of (d, n) points, from a pool that is too small to show what only the first one holds."""
    pool = np.hstack([points[:, :500] for points in tubes])
    return pooled_fits(pool, tubes, checked_options("dip", 5, 5, None), lambda _: None, lambda _: None)


def test_every_mode_that_one_tube_shows_alone_survives_however_many_flank_one_population():
    rng = np.random.default_rng(2002)
    tubes = [rng.normal(size=(6, 8000)) for _ in range(6)]
    for marker in range(5):
        tubes[0][marker, 1000 + marker : 1500 : 5] += 9
    assert len(find_modes(tubes[0].T)) == 6
    centres = np.array([fit.centre for fit in fits_of(tubes)])
    assert sorted(map(tuple, (centres / 9).round())) == sorted(map(tuple, np.eye(6) * (np.arange(6) < 5)))


@pytest.mark.parametrize(("trails", "modes"), [(False, 2), (True, 1)])
def test_a_striking_excess_with_a_slight_dip_is_a_mode_and_a_level_trail_is_not(trails, modes):
    rng = np.random.default_rng(2003)
    tubes = [rng.normal(size=(6, 2000)) for _ in range(12)]
    for points in tubes[:2]:
        points[0, -50:] += rng.uniform(2, 9, 50) if trails else 5.6
        assert len(find_modes(points.T)) == 1
    assert len(fits_of(tubes)) == modes


def test_a_batch_of_shifted_tubes_splits_no_population():
    rng = np.random.default_rng(2001)
    batch = np.array([2.5, 2.5, 2.5, 2.5, 0, 0, 0, 0])
    tubes = [simulated_tube(rng, 3000, batch * (n % 2)) for n in range(6)]
    found, truth = experiment_of(tubes).find_modes(), [np.bincount(labels) for _, labels in tubes]
    assert len(found.summary.keepable.classifier.clouds) > len(found.summary.modes) == RARE
    assert np.abs(found.by_sample().to_numpy()[:, :RARE] - truth).max() < 15


def groups_of(apart, shares):
    """Two clouds in four variables, and a tube for each share of the second."""
    rng = np.random.default_rng(0)
    copies = ShiftedCopies([Fit(np.full(4, at), np.eye(4), 0, 30) for at in (0.0, apart)], np.zeros(4))
    for share in shares:
        labels = (rng.random(4000) < share).astype(np.int16)
        copies.see(rng.normal(size=(4, 4000)) + apart * labels, labels)
    return copies.groups()


def test_close_clouds_are_one_only_if_no_tube_shows_both():
    assert groups_of(2.5, [0, 0, 1, 1]) == [(0, 1)]
    assert groups_of(2.5, [0, 0, 0.5, 1, 1]) == [(0,), (1,)]
    assert groups_of(6, [0, 0, 1, 1]) == [(0,), (1,)]  # a marker that a treatment switches on
