import numpy as np
import pytest

import flowviz
from flowviz.analysis.gate_sketches import Sketch, new_gate, plane_of, reshaped
from flowviz.analysis.gating import count, selected
from flowviz.analysis.projection import place, project, window_of
from flowviz.analysis.settings import AxisSettings, Selection
from flowviz.cytometry.gates import GateSet
from flowviz.figures.gates import describe_gates, gate_percent
from tests.geometry import inside_rings
from tests.samples import view_of, write_t_cells

SKETCHES = {
    "rectangle": [(0.6, 0.05), (0.7, 0.2)],
    "range": [(0.6, 0.3), (0.7, 0.3)],
    "polygon": [(0.5, 0.0), (0.75, 0.1), (0.68, 0.35)],
    "ellipse": [(0.68, 0.17), (0.74, 0.23), (0.66, 0.19)],
    "quadrant": [(0.5, 0.5)],
}


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    return flowviz.read(write_t_cells(tmp_path_factory.mktemp("gates") / "tube.fcs"))


def with_gate(plane, gate):
    return plane.but(selection=Selection(gates=GateSet((gate,))))


def members(sample, gate):
    return selected(sample, Selection(gates=GateSet((gate,)), population=next(iter(gate.population_names))))


def shown_points(sample, plane):
    return np.column_stack([place(sample, axis, plane.compensation).positions for axis in (plane.x, plane.y)])


@pytest.mark.parametrize("tool", ["rectangle", "range", "polygon", "ellipse"])
@pytest.mark.parametrize("change", ["nothing", "scales", "swap"])
def test_a_gate_holds_the_events_inside_its_outline_on_any_axes(sample, tool, change):
    plane = view_of(sample).plane
    gate = new_gate(sample, plane, Sketch(tool=tool, points=SKETCHES[tool]))
    changes = {
        "nothing": {},
        "scales": {"x": plane.x.but(scale="linear"), "y": plane.y.but(scale="arcsinh", cofactor=20)},
        "swap": {"x": plane.y, "y": plane.x},
    }
    plane = with_gate(plane.but(**changes[change]), gate)
    (drawn,), held = describe_gates(sample, plane), members(sample, gate)
    assert 300 < held.sum() < 3000
    assert np.sum(inside_rings(shown_points(sample, plane), drawn.lines) != held) <= 6
    assert drawn.labels[0].percent == gate_percent(held.mean())


@pytest.mark.parametrize("tool", SKETCHES)
def test_putting_a_gate_back_by_its_own_handles_changes_no_count(sample, tool):
    plane = view_of(sample).plane
    gate = new_gate(sample, plane, Sketch(tool=tool, points=SKETCHES[tool]))
    swapped = with_gate(plane.but(x=plane.y, y=plane.x), gate)
    (drawn,) = describe_gates(sample, swapped)
    again = reshaped(sample, swapped, gate, Sketch(tool=tool, points=drawn.handles.tolist()))
    assert (members(sample, again) == members(sample, gate)).all()


@pytest.mark.parametrize("tool", ["rectangle", "polygon"])
def test_a_gate_over_the_edge_holds_the_events_piled_there(sample, tool):
    plane = view_of(sample).plane
    plane = plane.but(x=plane.x.but(scale="log", low=100))
    (x0, _), (y0, y1) = (axis.bounds for axis in window_of(sample, plane))
    corners = [
        (x0 - 0.05, y0 - 0.02),
        (x0 + 0.001, y0 - 0.02),
        (x0 + 0.001, y1 + 0.02),
        (x0 - 0.05, y1 + 0.02),
    ]
    gate = new_gate(sample, plane, Sketch(tool=tool, points=corners[::2] if tool == "rectangle" else corners))
    assert members(sample, gate).sum() == np.sum(sample.values("CD4") < 10**2.001) > 1000


def test_a_gate_keeps_its_compensation_and_is_not_drawn_under_another(sample):
    plane = view_of(sample).plane
    gate = new_gate(sample, plane, Sketch(tool="rectangle", points=SKETCHES["rectangle"]))
    elsewhere = with_gate(plane.but(compensated=False, x=AxisSettings(channel="FITC-A", width=1.5)), gate)
    assert describe_gates(sample, elsewhere) == ()
    inside = elsewhere.but(selection=elsewhere.selection.but(population=gate.id))
    assert project(sample, inside).n_events == members(sample, gate).sum()
    drawn_on = plane_of(gate, elsewhere)
    assert drawn_on.compensation == "none"
    assert window_of(sample, drawn_on.but(compensated=True)) == window_of(sample, plane)


def test_quadrants_are_named_by_marker_and_share_out_their_parent(sample):
    plane = view_of(sample).plane
    gate = new_gate(sample, plane, Sketch(tool="quadrant", points=[(0.5, 0.5)]))
    selection = with_gate(plane, gate).selection
    counts = {
        name: count(sample, selection.but(population=key)) for key, name in gate.population_names.items()
    }
    assert sum(counts.values()) == 6000
    expected = {"CD4− CD8+": 1800, "CD4+ CD8+": 0, "CD4− CD8−": 1200, "CD4+ CD8−": 3000}
    assert counts == pytest.approx(expected, abs=100)


@pytest.mark.parametrize(
    ("share", "text"),
    [(0, "0 %"), (1, "100 %"), (0.67124, "67.1 %"), (0.05, "5.00 %"), (0.000475, "0.0475 %")],
)
def test_percentages_have_three_figures(share, text):
    assert gate_percent(share) == text


def test_a_tie_is_rounded_up_however_the_share_was_worked_out():
    for held in range(201, 2000, 2):
        expected = f"{(held + 1) / 20:.1f} %" if held < 1999 else "100 %"
        assert gate_percent(held / 2000) == gate_percent(100 * held / 2000 / 100) == expected
