import numpy as np
import pytest

from flowviz.analysis.channel_choice import default_plane
from flowviz.analysis.maps import map_under, smooth
from flowviz.analysis.missed import peaks_on
from flowviz.analysis.settings import View
from flowviz.cytometry.simulated import simulated_sample
from flowviz.density.peaks.finding import Spot
from flowviz.figures.bands import band_shares
from flowviz.figures.maps import describe_map
from flowviz.figures.missed import missed_marks, missed_sentence, point_out_missed
from flowviz.web.band_bar import band_bar


def t_cell_map(rule):
    sample = simulated_sample("t-cells")
    view = View(plane=default_plane(sample))
    smoothed = smooth(sample, view.plane, view.smoothing)
    figure = describe_map(smoothed, map_under(rule, smoothed.density, view), "lines")
    return point_out_missed(figure, peaks_on(sample, view.plane), smoothed.density)


def test_bands_are_even_for_equal_probability_and_lopsided_for_equal_area():
    assert band_shares(t_cell_map("probability")[0].contours) == pytest.approx([0.05] * 20, abs=0.001)
    by_area = band_shares(t_cell_map("area")[0].contours)
    assert sum(by_area) == pytest.approx(1)
    assert by_area[0] < 0.01
    assert by_area[-1] > 0.5
    assert band_shares([]) == [1]


def test_each_piece_of_the_bar_is_as_wide_as_its_share_and_says_so():
    pieces = band_bar(t_cell_map("probability")[0].contours)
    assert [float(piece["props"]["style"]["flexGrow"]) for piece in pieces] == pytest.approx([50] * 20, abs=1)
    assert pieces[0]["props"]["title"] == "5.0 % of cells outside the outermost line"
    assert pieces[1]["props"]["title"] == "5.0 % of cells between lines 1 and 2"


def test_a_map_points_at_the_population_that_it_misses():
    figure, sentence = t_cell_map("density")
    assert sentence == "A population of 6 % has no contour here"
    (mark,) = figure.marks
    assert min(mark.x, mark.y) > 0.6
    figure, sentence = t_cell_map("probability")
    assert (figure.marks, sentence) == ((), "")


def test_many_are_summed_and_shares_are_of_all_cells_when_zoomed():
    missed = [Spot((0, 0), 0.04, np.zeros(1, int))] * 5
    assert missed_sentence(missed, 0.5) == "5 populations, 10 % in all, have no contour here"
    assert [mark.label for mark in missed_marks(missed, 0.5)] == ["2 %"] * 3
