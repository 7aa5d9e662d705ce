from itertools import combinations

import numpy as np
import pytest

from flowviz.analysis.modes import Summary
from flowviz.density.modes import ModeTableRow
from flowviz.figures.label_places import NOMINAL_SIDE, label_offsets
from flowviz.figures.modes import step_rows


def test_the_table_of_bins_gives_the_published_figures_and_never_overflows():
    markers = tuple(f"M{i}" for i in range(1, 201))
    summary = Summary(markers, (), 9, 0, ModeTableRow(200, 1, 1000**200, 9), "")
    steps = [ModeTableRow(3, 3, 125, 49), ModeTableRow(6, 5, 15625, 406), ModeTableRow(12, 9, 5**12, 3662)]
    assert step_rows(summary, steps) == [
        ["up to M3", "3", "3", "125", "39.2"],
        ["up to M6", "6", "5", "15,625", "2.6"],
        ["up to M12", "12", "9", "244,140,625", "0.0015"],
        ["up to M200", "200", "1", "1.0 × 10⁶⁰⁰", "9.0 × 10⁻⁵⁹⁸"],
    ]


@pytest.mark.parametrize("spot", [(0.5, 0.5), (0.2, 0.15), (1.0, 1.0)])
def test_the_labels_of_modes_on_one_spot_are_apart_and_on_the_plot(spot):
    labels = np.multiply(spot, NOMINAL_SIDE) + label_offsets((spot,) * 8)
    assert min(np.abs(a - b).max() for a, b in combinations(labels, 2)) >= 16
    assert 0 < labels.min() <= labels.max() < NOMINAL_SIDE
