import numpy as np
import pytest

from flowviz.density.modes.dips import VALLEY_TO_PEAK, _windows, deepest_dips


def naive_depth(line):
    windows, ordered = _windows(len(line)), np.sort(line).astype(float)
    first, last = windows.ranks[windows.first], windows.ranks[windows.last]
    widths = ordered[last] - ordered[first]
    lower, upper = windows.lower[:, 0] / widths, windows.upper[:, 0] / widths
    ratios = [
        min(lower[last <= start].max(initial=0), lower[first >= stop].max(initial=0)) / valley
        for start, stop, valley in zip(first, last, upper, strict=True)
    ]
    return np.log(VALLEY_TO_PEAK * max(ratios))


@pytest.mark.parametrize("n", [40, 300, 5000])
def test_agrees_with_comparing_every_window(n):
    rng = np.random.default_rng(n)
    lines = (rng.normal(size=(3, n)) + [[0], [3], [8]] * (rng.random(n) < 0.4)).astype(np.float32)
    np.testing.assert_allclose(deepest_dips(lines).depth, [naive_depth(line) for line in lines], atol=1e-4)


def test_finds_the_valley_that_is_asked_for():
    line = np.random.default_rng(0).normal(np.repeat([0, 6, 30], 1000)).astype(np.float32)[None]
    assert deepest_dips(line).position == pytest.approx([18], abs=2)
    assert deepest_dips(line, np.array([[0], [6]], np.float32)).position == pytest.approx([3], abs=0.7)


def test_identical_events_have_no_dip():
    assert deepest_dips(np.zeros((1, 200), np.float32)).depth < 0
