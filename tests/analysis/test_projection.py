import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import flowviz
from flowviz import FlowvizError
from flowviz.analysis import cache
from flowviz.analysis.maps import smooth
from flowviz.analysis.projection import project
from flowviz.analysis.settings import AxisSettings, Plane, Smoothing
from flowviz.cytometry.sample import ArrayEvents
from flowviz.density.contours.rules import RULES
from flowviz.density.estimators import ESTIMATORS
from flowviz.figures.captions import plot_note, remarks
from flowviz.figures.panels import channel_curves, ringed_surface, rule_maps
from flowviz.figures.screen.flat import map_figure
from flowviz.figures.screen.surface import surface_figure
from flowviz.figures.surfaces import HEIGHTS
from tests.samples import sample_of, view_of, write_t_cells

RNG = np.random.default_rng(0)
LINEAR = Plane(
    x=AxisSettings(channel="A", scale="linear", low=0, high=100),
    y=AxisSettings(channel="B", scale="linear", low=0, high=100),
)


def test_off_scale_events_are_piled_and_reported_never_dropped():
    a, b = RNG.uniform(1, 99, (2, 1000))
    a[:300], b[-1], b[500:503] = -5, 1e9, [np.nan, np.inf, -np.inf]
    projection = project(sample_of(A=a, B=b), LINEAR)
    assert projection.binned.n_inside == 997
    assert remarks(projection) == [
        "Events piled at an edge: left 300 (30 %), top 1 (0.1 %).",
        "Left out for lack of a value: 3 events.",
    ]


def test_a_zoom_estimates_afresh_from_the_events_in_its_window():
    a, b = RNG.uniform(0, 100, (2, 4000))
    smoothed = smooth(sample_of(A=a, B=b), LINEAR.but(zoom=((10, 30), (50, 200))), Smoothing())
    assert smoothed.density.binned.grid.bounds == ((10, 30), (0, 100))
    assert plot_note(smoothed.projection).startswith(f"{np.sum((a >= 10) & (a <= 30))} of 4,000 events")
    assert smoothed.density.values.sum() * smoothed.density.binned.grid.cell_volume == pytest.approx(1)


def test_compensation_is_on_by_default_and_says_so(tmp_path):
    sample = flowviz.read(write_t_cells(tmp_path / "tube.fcs"))
    plane = view_of(sample).plane
    assert plot_note(project(sample, plane)) == "6,000 events · compensated"
    assert plot_note(project(sample, plane.but(compensated=False))) == "6,000 events · uncompensated"


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_a_slider_move_touches_no_event(estimator, monkeypatch):
    sample = sample_of(A=RNG.normal(50, 9, 200_000), B=RNG.normal(50, 9, 200_000))
    view = view_of(sample, smoothing=Smoothing(estimator=estimator)).but(plane=LINEAR)
    first = smooth(sample, LINEAR, view.smoothing)
    rule_maps(first, view, RULES)
    monkeypatch.delattr(ArrayEvents, "read")
    first.density.binned.positions[:] = np.nan
    moved = smooth(sample, LINEAR, view.smoothing.but(factor=2))
    assert np.isfinite(moved.density.values).all()
    assert moved.density.bandwidth == pytest.approx([2 * width for width in first.density.bandwidth])
    assert rule_maps(moved, view, RULES)[3].contours
    cache.forget(sample)


AWKWARD = {
    "one event": ([5.0], [7.0], ""),
    "two events": ([5.0, 900], [7.0, -3], ""),
    "a constant channel": (np.zeros(500), RNG.normal(0, 99, 500), "A has the same value in every event."),
    "two constant channels": (np.full(50, 3e8), np.full(50, -2.0), "B has the same value in every event."),
    "mostly missing": (np.where(np.arange(500) < 3, 1.0, np.nan), RNG.random(500), "497 events."),
}


@pytest.mark.parametrize("case", AWKWARD)
@pytest.mark.parametrize("scale", [None, "linear", "log", "arcsinh", "logicle"])
def test_awkward_samples_give_a_plot(case, scale):
    a, b, remark = AWKWARD[case]
    sample = sample_of(A=a, B=b)
    view = view_of(sample).but(
        plane=Plane(x=AxisSettings(channel="A", scale=scale), y=AxisSettings(channel="B"))
    )
    smoothed = smooth(sample, view.plane, view.smoothing)
    assert remark in " ".join(remarks(smoothed.projection))
    for figure in rule_maps(smoothed, view, RULES):
        assert figure.contours or figure.dots.shades.any()
        assert map_figure(figure)["data"]
    for height in HEIGHTS:
        assert np.isfinite((surface := ringed_surface(smoothed, view, height)).heights).all()
        assert surface_figure(surface)["data"]
    assert all(np.isfinite(curve.heights).all() for curve in channel_curves(sample, view))


def test_the_same_channel_twice_is_pointed_out():
    sample = sample_of(A=RNG.normal(50, 9, 500))
    assert remarks(project(sample, view_of(sample).plane)) == ["Both axes show the same channel."]


@pytest.mark.parametrize(
    ("a", "plane", "message"),
    [
        ([], LINEAR, "holds no events"),
        ([np.nan, np.nan], LINEAR, "No event has a value"),
        ([1.0, 2.0], LINEAR.but(zoom=((50, 60), (50, 60))), "no events in this window"),
    ],
)
def test_nothing_to_draw_is_said_plainly(a, plane, message):
    with pytest.raises(FlowvizError, match=message):
        project(sample_of(A=a, B=a), plane)


def test_only_two_large_samples_are_counted_at_once(monkeypatch):
    running, most = set(), []

    def counted(sample, plane, only):
        running.add(sample)
        time.sleep(0.02)
        most.append(len(running))
        running.remove(sample)

    samples = [sample_of(A=np.arange(50), B=np.arange(50)) for _ in range(6)]
    monkeypatch.setattr("flowviz.analysis.projection.LARGE", 50)
    monkeypatch.setattr("flowviz.analysis.projection._counted", counted)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(project, samples, [LINEAR] * 6))
    assert (len(most), max(most) <= 2) == (6, True)
