import base64
import io
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

import flowviz
from flowviz.analysis.maps import smooth
from flowviz.analysis.projection import DOTS_PER_CELL, GRID, place
from flowviz.analysis.settings import AxisSettings, Display, Plane, Smoothing, View
from flowviz.density.contours.rules import RULES
from flowviz.figures.panels import channel_curves, ringed_surface, rule_maps
from flowviz.figures.paper.flat import draw_map
from flowviz.figures.paper.layout import Box
from flowviz.figures.paper.pen import Pen
from flowviz.figures.paper.plot import Plot
from flowviz.figures.paper.surface import draw_surface
from flowviz.figures.screen.flat import map_figure
from flowviz.figures.screen.surface import surface_figure
from flowviz.figures.screen.tile import FINE, SIDE, tile
from flowviz.figures.surfaces import HEIGHTS
from flowviz.figures.thinning import lightened
from tests.geometry import hovered_rings, inside_rings, rings_by_share
from tests.reference import DATA, needs_reference_data
from tests.samples import view_of, write_t_cells


@pytest.fixture
def sample(tmp_path):
    return flowviz.read(write_t_cells(tmp_path / "tube.fcs", 20_000, labels=["", "", "<b>CD4</b>", "CD8"]))


def drawn_maps(sample, view):
    return rule_maps(smooth(sample, view.plane, view.smoothing), view, RULES)


def decoded(trace, *keys):
    return [np.frombuffer(base64.b64decode(trace[key]["bdata"]), trace[key]["dtype"]) for key in keys]


def on_screen(figure):
    return decoded(map_figure(figure)["data"][-1], "x", "y", "customdata")


def events_on(sample, plane):
    return np.column_stack([place(sample, axis, "file").positions for axis in (plane.x, plane.y)])


def worst_miss(sample, factor):
    """The largest gap, in points, between what hovering a drawn line tells and the cells inside it."""
    view = view_of(sample, smoothing=Smoothing(factor=factor))
    points, misses = events_on(sample, view.plane), []
    for figure in drawn_maps(sample, view):
        for claim, rings in rings_by_share(*on_screen(figure)).items():
            misses.append(abs(100 * inside_rings(points, rings).mean() - claim))
    return max(misses)


def plot_of(points, scale, low, high, **changes):
    """A sample of these events, and a view of it on fixed axes."""
    x, y = (AxisSettings(channel=name, scale=scale, low=low, high=high) for name in "AB")
    return flowviz.Sample.from_array(points, ["A", "B"]), View(plane=Plane(x=x, y=y), **changes)


def rings_in_tile(figure):
    paths = tile(figure)["props"]["children"][0]["props"]["children"]
    outline = next(path["props"]["d"] for path in paths if path["props"].get("stroke") == figure.line_colour)
    steps = (
        np.array(re.findall(r"-?\d+", ring), float).reshape(-1, 2) for ring in outline.split("M0 0m")[1:]
    )
    (left, right), (bottom, top) = figure.x.bounds, figure.y.bounds
    return [
        (left, top) + ring.cumsum(axis=0) / (SIDE * FINE) * (right - left, bottom - top) for ring in steps
    ]


def rings_on_paper(figure):
    plot = Plot(Figure(), Box(0, 0, 200, 200), figure.x.bounds, figure.y.bounds)
    draw_map(plot, lightened(replace(figure, dots=None)), Pen(False, 8))
    path = plot.get_children()[0].get_path()
    assert not path.should_simplify
    positions = plot.bounds[:, 0] + (path.vertices - plot.corner) / plot.size * np.ptp(plot.bounds, axis=1)
    return np.split(positions, np.flatnonzero(path.codes == path.MOVETO)[1:])


@pytest.mark.parametrize("factor", [1 / 4, 1, 4])
@pytest.mark.parametrize("corner", ["low", "high", "off the border"])
def test_no_drawn_line_cuts_a_pile_off_on_log_axes(corner, factor):
    rng = np.random.default_rng(0)
    decades = np.concatenate([rng.normal(0.25, 0.5, (4000, 2)), rng.normal((2.4, 1.2), 0.3, (2000, 2))])
    decades = {"low": decades, "high": 4 - decades, "off the border": decades.clip(0) + 0.3}[corner]
    sample, view = plot_of(10**decades, "log", 1, 1e4, smoothing=Smoothing(factor=factor))
    points = events_on(sample, view.plane)
    for figure in rule_maps(smooth(sample, view.plane, view.smoothing), view, ["probability", "density"]):
        hovered = hovered_rings(*on_screen(figure))
        for rings in ([ring for ring, *_ in hovered], rings_in_tile(figure), rings_on_paper(figure)):
            held = [100 * inside_rings(points, [ring]).mean() for ring in rings]
            assert held == pytest.approx([own for _, own, _ in hovered], abs=0.5)
        for claim, rings in rings_by_share(*on_screen(figure)).items():
            assert 100 * inside_rings(points, rings).mean() == pytest.approx(claim, abs=0.5)


@pytest.mark.parametrize("n_events", [8000, 90_000])
def test_each_island_and_hole_tells_what_its_own_line_holds(n_events):
    rng = np.random.default_rng(1)
    kind = rng.choice(3, n_events, p=[0.7, 0.1, 0.2])  # a ring, an island in its hole, and one outside
    turn = np.exp(2j * np.pi * rng.random(n_events))
    middles = np.choose(kind, [40 + 40j + 25 * turn, 40 + 40j, 85 + 85j])
    sample, view = plot_of(rng.normal(np.column_stack([middles.real, middles.imag]), 2.5), "linear", 0, 100)
    points = events_on(sample, view.plane)
    (figure,) = rule_maps(smooth(sample, view.plane, view.smoothing), view, ["probability"])
    outermost = figure.contours[0]
    assert sorted(outermost.line_shares)[-4:] == pytest.approx([0.1, 0.115, 0.2, 0.78], abs=0.02)
    for ring, own, _ in hovered_rings(*on_screen(figure))[:30]:
        assert 100 * inside_rings(points, [ring]).mean() == pytest.approx(own, abs=0.2)


@pytest.mark.parametrize("cell", [100, 101])
def test_the_surface_draws_a_narrow_peak_at_its_true_height(cell):
    rng = np.random.default_rng(0)
    spikes = [rng.normal(at + 0.5, 0.4, (n, 2)) for at, n in ((cell, 3000), (200, 1500))]
    sample, view = plot_of(np.concatenate([*spikes, rng.normal(60, 12, (3000, 2))]), "linear", 0, GRID)
    smoothed = smooth(sample, view.plane, view.smoothing)
    figure = ringed_surface(smoothed, view, "density")
    (heights,) = decoded(surface_figure(figure)["data"][0], "z")
    lower = smoothed.density.values[190:, 190:].max() / smoothed.density.peak
    assert [heights.max(), heights.reshape(GRID // 2, -1)[95:, 95:].max()] == pytest.approx([1, lower])
    axes = Figure().add_subplot(projection="3d")
    draw_surface(axes, figure, Display(), Pen(False, 8))
    assert axes.zz_dataLim.xmax == pytest.approx(1, abs=0.01)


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
