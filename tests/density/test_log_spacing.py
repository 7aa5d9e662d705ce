import numpy as np
import pytest
from matplotlib.path import Path

from flowviz import FlowvizError, contour_map, estimate
from flowviz.density.contours.rules import RULES

POINTS = np.random.default_rng(0).normal(size=(20_000, 2))


@pytest.mark.parametrize("ratio", [0.5, 0.25])
def test_spaced_by_cells_each_line_encloses_a_fixed_multiple_of_the_next(ratio):
    contours = contour_map(estimate(POINTS), "log", spacing="cells", ratio=ratio)
    counted = np.array([(sum(Path(r).contains_points(POINTS) for r in c.lines) % 2).mean() for c in contours])
    assert counted[0] > 0.99
    assert 0.01 <= counted[-1] < 0.01 / ratio
    assert counted[1:] / counted[:-1] == pytest.approx(ratio, rel=0.03)


def test_the_number_of_levels_can_be_set():
    assert len(contour_map(estimate(POINTS), "log", spacing="cells", levels=3)) == 3


def test_the_caption_says_which_meaning_is_shown():
    rule = RULES["log"]
    assert "50 % as high" in rule.caption(**rule.complete({}))
    assert "twice the cells (as in FlowJo)" in rule.caption(**rule.complete({"spacing": "cells"}))


@pytest.mark.parametrize("spacing", ["flowjo", 2, []])
def test_an_unknown_spacing_is_refused(spacing):
    with pytest.raises(FlowvizError, match="spacing must be height or cells, not"):
        RULES["log"].complete({"spacing": spacing})
