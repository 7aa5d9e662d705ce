"""A new scale is one class."""

import argparse
import json
from dataclasses import dataclass
from unittest.mock import patch

import numpy as np
import pytest

from flowviz.analysis.axes import resolve_axis
from flowviz.analysis.comparison import locked
from flowviz.analysis.gate_sketches import Sketch, new_gate, plane_of
from flowviz.analysis.saved import load_analysis, save_analysis
from flowviz.analysis.settings import Analysis, AxisSettings, Plane, Selection, View
from flowviz.cli import plot_options
from flowviz.cytometry.gates import GateSet
from flowviz.cytometry.sample import Sample
from flowviz.cytometry.scales import AXIS_SCALES, SCALES, Logicle, Scale, register
from flowviz.errors import FlowvizError
from flowviz.experiment import Tube
from flowviz.figures.legend import write_legend

EVENTS = np.random.default_rng(0).gamma(2, 3000, (2000, 2)) - 500
SAMPLE = Sample.from_array(EVENTS)


@dataclass(frozen=True)
class Root(Scale):
    name, kind, title = "root", "root", "Root"
    settable = {"degree": "Degree of the root"}  # noqa: RUF012

    degree: float = 2.0

    def forward(self, values):
        return np.sign(values) * np.abs(np.asarray(values, float)) ** (1 / self.degree)

    def inverse(self, positions):
        return np.sign(positions) * np.abs(np.asarray(positions, float)) ** self.degree


@pytest.fixture
def plane():
    with patch.dict(SCALES), patch.dict(AXIS_SCALES):
        register(Root)
        yield Plane(
            x=AxisSettings(channel=0, scale="root", degree=3), y=AxisSettings(channel=1, scale="root")
        )


def test_a_new_scale_serves_an_axis_its_legend_and_the_command(plane):
    axis = resolve_axis(SAMPLE, plane.x, "file")
    assert axis.scale == Root(3)
    assert "10³" in axis.scale.ticks(*axis.bounds).labels
    assert "root (degree 3)" in write_legend(SAMPLE, View(plane=plane), [], one_estimate=False)
    fixed = locked(plane, SAMPLE, []).y
    assert fixed.is_complete
    assert fixed.degree == 2

    parser = argparse.ArgumentParser()
    plot_options.add_arguments(parser)
    arguments = parser.parse_args(["--x-scale", "root", "--x-degree", "4"])
    chosen = plot_options.analysis_for(Tube(SAMPLE, SAMPLE.name), arguments, None).view.plane.x
    assert resolve_axis(SAMPLE, chosen, "file").scale == Root(4)


def test_a_new_scale_serves_a_gate_and_a_stored_gate(plane):
    gate = new_gate(SAMPLE, plane, Sketch(tool="rectangle", points=((10, 30), (20, 80))))
    saved = Analysis(view=View(plane=plane.but(selection=Selection(gates=GateSet((gate,))))))
    loaded = load_analysis(save_analysis(saved))
    assert loaded == saved
    expected = ((EVENTS >= [10**3, 30**2]) & (EVENTS < [20**3, 80**2])).all(axis=1)
    assert expected.any()
    np.testing.assert_array_equal(loaded.view.plane.selection.gates.masks(SAMPLE)[gate.id], expected)
    assert resolve_axis(SAMPLE, plane_of(gate, plane).x, "file").scale == Root(3)


def test_settings_that_mean_the_same_are_equal():
    plain = AxisSettings(channel="a")
    assert AxisSettings(channel="a", width=None) == plain == plain.but(width=1).but(width=None)
    assert plain.but(width=1) != plain.but(width=2)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"scale": "root"}, "no scale 'root'"),
        ({"degree": 2}, "degree"),
        ({"width": "wide"}, "width"),
        ({"width": np.nan}, "width"),
    ],
)
def test_unknown_axis_settings_are_refused(given, message):
    with pytest.raises(FlowvizError, match=message):
        AxisSettings.parse({"channel": "a", **given})


def test_a_stored_scale_keeps_its_form():
    text = '{"top": 262144.0, "width": 1.0, "decades": 4.5, "extra_negative": 0.0, "kind": "logicle"}'
    assert json.dumps(Logicle(width=1).stored()) == text
    for damaged in (
        {"kind": "root"},
        {"kind": "logicle", "degree": 2},
        {"kind": "arcsinh", "cofactor": "5"},
        3,
    ):
        with pytest.raises(FlowvizError):
            Scale.from_stored(damaged)
