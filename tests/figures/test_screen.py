import base64
import io
import json

import numpy as np
import pytest
from PIL import Image

import flowviz
from flowviz.analysis.maps import smooth
from flowviz.analysis.projection import DOTS_PER_CELL, GRID, place
from flowviz.analysis.settings import Smoothing
from flowviz.density.contours.rules import RULES
from flowviz.figures.panels import channel_curves, ringed_surface, rule_maps
from flowviz.figures.screen.flat import map_figure
from flowviz.figures.surfaces import HEIGHTS
from tests.geometry import inside_rings, rings_by_share
from tests.reference import DATA, needs_reference_data
from tests.samples import view_of, write_t_cells


@pytest.fixture
def sample(tmp_path):
    return flowviz.read(write_t_cells(tmp_path / "tube.fcs", 20_000, labels=["", "", "<b>CD4</b>", "CD8"]))


def drawn_maps(sample, view):
    return rule_maps(smooth(sample, view.plane, view.smoothing), view, RULES)


def worst_miss(sample, factor):
    """The largest gap, in points, between what hovering a drawn line tells and the cells inside it."""
    view = view_of(sample, smoothing=Smoothing(factor=factor))
    points = np.column_stack([place(sample, axis, "file").positions for axis in (view.plane.x, view.plane.y)])
    misses = []
    for figure in drawn_maps(sample, view):
        trace = map_figure(figure)["data"][-1]
        arrays = (
            np.frombuffer(base64.b64decode(trace[k]["bdata"]), trace[k]["dtype"])
            for k in ("x", "y", "customdata")
        )
        for claim, rings in rings_by_share(*arrays).items():
            misses.append(abs(100 * inside_rings(points, rings).mean() - claim))
    return max(misses)


@pytest.mark.parametrize("factor", [1 / 8, 1, 8])
def test_the_thinned_lines_on_screen_hold_the_cells_they_claim(sample, factor):
    assert worst_miss(sample, factor) < 0.5


@needs_reference_data
@pytest.mark.parametrize("factor", [1 / 4, 1, 8])
@pytest.mark.parametrize("name", ["mouse_tcells_flowsom.fcs", "bd_calibur_gatingml_data1.fcs", "bc_cyan.fcs"])
def test_so_do_those_of_real_files(name, factor):
    assert worst_miss(flowviz.read(DATA / "instruments" / name), factor) < 0.5


@pytest.mark.parametrize("small", [False, True])
@pytest.mark.parametrize(("n_events", "cells_across"), [(1, 3), (1000, 1)])
def test_a_few_events_get_large_dots_where_they_lie(n_events, cells_across, small):
    sample = flowviz.Sample.from_array(np.tile([3e4, 7e4], (n_events, 1)), ["FSC-A", "SSC-A"])
    view = view_of(sample, style="pseudocolour")
    (figure,) = rule_maps(smooth(sample, view.plane, view.smoothing), view, ["density"], small)
    encoded = map_figure(figure)["layout"]["images"][0]["source"].partition(",")[2]
    pixels = np.array(Image.open(io.BytesIO(base64.b64decode(encoded))))[::-1].T
    assert np.count_nonzero(pixels) == (cells_across * len(pixels) // GRID) ** 2
    assert np.argwhere(pixels).mean(axis=0) == pytest.approx(np.argwhere(figure.dots.shades)[0], abs=0.5)


def test_dots_lie_only_outside_the_last_line(sample):
    figure = drawn_maps(sample, view_of(sample))[3]
    fractions = (np.argwhere(figure.dots.shades) + 0.5) / (GRID * DOTS_PER_CELL)
    bounds = np.array([figure.x.bounds, figure.y.bounds])
    dots = bounds[:, 0] + fractions * np.ptp(bounds, axis=1)
    assert 700 < len(dots) <= 1100
    assert inside_rings(dots, figure.contours[0].lines).sum() <= 2  # a dot may lie on the line


def test_the_caption_admits_it_when_ties_make_the_steps_uneven(sample):
    assert drawn_maps(sample, view_of(sample))[3].caption == "5 % of cells between neighbouring lines"
    coarse = view_of(sample, smoothing=Smoothing(estimator="histogram", factor=8))
    assert drawn_maps(sample, coarse)[3].caption.endswith("ties allowing")


def test_labels_stay_text(sample):
    view = view_of(sample)
    figure = json.dumps(map_figure(drawn_maps(sample, view)[0]))
    assert "&lt;b&gt;CD4&lt;/b&gt; FITC-A" in figure
    assert "<b>" not in figure


def test_curves_have_unit_area(sample):
    for curve in channel_curves(sample, view_of(sample)):
        assert np.trapezoid(curve.heights, curve.axis.fractions(curve.positions)) == pytest.approx(1)


@pytest.mark.parametrize("rule", RULES)
def test_each_rule_is_evenly_spaced_on_its_own_transform(sample, rule):
    assert rule in HEIGHTS
    view = view_of(sample, rule=rule)
    gaps = np.diff(ringed_surface(smooth(sample, view.plane, view.smoothing), view, rule).ring_heights)
    assert gaps == pytest.approx([gaps.mean()] * len(gaps), rel=0.02)
