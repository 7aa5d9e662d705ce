"""A drag changes only what it moves, whatever part of the gate is on screen."""

import numpy as np
import pytest

from flowviz.analysis.gate_sketches import Sketch, new_gate, reshaped
from flowviz.analysis.projection import window_of
from flowviz.analysis.settings import AxisSettings, Plane, Selection
from flowviz.cytometry.gates import GateSet
from flowviz.cytometry.sample import Sample
from flowviz.figures.gates import describe_gates

SAMPLE = Sample.from_array(np.random.default_rng(0).uniform(-300, 1300, (100_000, 2)), ["a", "b"])
WIDE = Plane(
    **{axis: AxisSettings(channel=c, scale="linear", low=-200, high=1000) for axis, c in ("xa", "yb")}
)
PLANES = {
    "narrowed": WIDE.but(x=WIDE.x.but(low=450, high=700)),
    "zoomed": WIDE.but(zoom=((450, 700), (300, 600))),
    "narrowed on another scale": WIDE.but(x=WIDE.x.but(scale="arcsinh", cofactor=1e5, low=480, high=560)),
}
SKETCHES = {
    "rectangle": [(100, 200), (600, 800)],
    "range": [(100, 0), (600, 0)],
    "polygon": [(-100, 200), (600, 100), (520, 800), (50, 700)],
    "ellipse": [(400, 500), (650, 600), (350, 700)],
    "quadrant": [(100, 500)],
}
PIXELS = 250


def draw(tool, points=None):
    return new_gate(SAMPLE, WIDE, Sketch(tool=tool, points=points or SKETCHES[tool]))


def drag(gate, plane, change):
    """As the page does it: in pixels, which Plotly rounds to hundredths."""
    plane = plane.but(selection=Selection(gates=GateSet((gate,))))
    (drawn,) = describe_gates(SAMPLE, plane)
    low, high = np.transpose([axis.bounds for axis in window_of(SAMPLE, plane)])
    pixels = np.round((drawn.handles - low) / (high - low) * PIXELS, 2)
    points = np.array(change(pixels)) / PIXELS * (high - low) + low
    return reshaped(SAMPLE, plane, gate, Sketch(tool=drawn.tool, points=points.tolist()))


def by(across, up):
    return lambda pixels: pixels + np.array([across, up])


def held(gate):
    return next(iter(GateSet((gate,)).masks(SAMPLE).values()))


@pytest.mark.parametrize("view", PLANES)
@pytest.mark.parametrize("tool", SKETCHES)
def test_a_nudge_moves_the_gate_as_it_would_with_all_of_it_on_screen(tool, view):
    gate, plane = draw(tool), PLANES[view]
    axis = window_of(SAMPLE, plane)[0]
    expected = draw(tool, [(x + 3 / PIXELS * np.ptp(axis.limits), y) for x, y in SKETCHES[tool]])
    assert (held(expected) != held(gate)).sum() > 10
    assert (held(drag(gate, plane, by(3, 0))) != held(expected)).sum() <= 1


@pytest.mark.parametrize("tool", ["rectangle", "polygon", "quadrant"])
def test_a_log_axis_keeps_the_negative_parts_that_it_cannot_show(tool):
    gate = draw(tool, [(-100, 200), *SKETCHES[tool][1:]])
    plane = WIDE.but(x=WIDE.x.but(scale="log", low=10))
    assert drag(gate, plane, by(0, 0)) == gate
    shape = drag(gate, plane, by(3, 0)).shape
    (points,) = (getattr(shape, name) for name in ("limits", "vertices", "dividers") if hasattr(shape, name))
    assert points[0][0] == pytest.approx(-100)


@pytest.mark.parametrize("plane", [WIDE, *PLANES.values()])
def test_an_open_side_stays_open_when_the_whole_gate_moves(plane):
    gate = draw("rectangle", [(-250, 200), (520, 800)])
    low, high = drag(gate, plane, by(40, 0)).shape.limits[0]
    assert low is None
    assert high == pytest.approx(520 + 40 / PIXELS * np.ptp(window_of(SAMPLE, plane)[0].limits), abs=0.1)


def test_a_side_opens_and_closes_when_it_is_dragged_over_the_end():
    def corner_to(x):
        return lambda pixels: [pixels[1], (x, pixels[0, 1])]

    opened = drag(draw("rectangle"), WIDE, corner_to(-6))
    assert opened.shape.limits == ((None, 600), (200, 800))
    assert drag(opened, WIDE, corner_to(125)).shape.limits == ((400, 600), (200, 800))
    assert drag(opened, WIDE, corner_to(225)).shape.limits == ((600, 880), (200, 800))
    assert drag(opened, WIDE, corner_to(256)).shape.limits == ((600, None), (200, 800))
    narrowed = drag(draw("rectangle"), PLANES["narrowed"], lambda p: [p[0], (256, p[1, 1])])
    assert narrowed.shape.limits == ((100, None), (200, 800))


def test_a_polygon_keeps_its_clamp_and_gains_one_only_where_it_is_carried_over_an_end():
    gate = draw("polygon", [(-250, 200), (600, 100), (520, 800)])
    assert drag(gate, PLANES["narrowed"], by(3, 0)).shape.dimensions[0].clamp == (-200, None)
    carried = drag(gate, PLANES["narrowed"], lambda p: [p[0], (256, p[1, 1]), p[2]])
    assert carried.shape.dimensions[0].clamp == (-200, 700)
    assert drag(gate, WIDE, by(40, 0)).shape.dimensions[0].clamp == (None, None)


def test_adding_or_removing_a_vertex_leaves_the_others_in_their_places():
    gate, plane = draw("polygon"), PLANES["narrowed on another scale"]
    added = drag(gate, plane, lambda pixels: np.insert(pixels, 2, (125, 125), axis=0))
    assert added.shape.vertices[2] == pytest.approx((520, 400), abs=0.01)
    assert added.shape.vertices[:2] + added.shape.vertices[3:] == gate.shape.vertices
    assert drag(added, plane, lambda pixels: np.delete(pixels, 2, axis=0)) == gate
