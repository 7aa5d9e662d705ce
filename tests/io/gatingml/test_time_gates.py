"""Gating-ML gives time in seconds, while a sample's values stay in ticks."""

import numpy as np
import pytest

import flowviz
from flowviz.analysis.gate_sketches import Sketch, new_gate, reshaped
from flowviz.analysis.settings import AxisSettings, Plane, Selection
from flowviz.cytometry.gates import Dimension, Gate, GateSet, Rectangle
from flowviz.figures.gates import describe_gates
from flowviz.io.gatingml import read_gates, write_gates
from tests.cytometry.gates.examples import TRANSFORMS
from tests.io.gatingml.timed import CLOCKS, gates_on_time, write_timed
from tests.reference import DATA, needs_reference_data


def counts(gates, sample):
    return {key: int(mask.sum()) for key, mask in gates.masks(sample).items()}


@needs_reference_data
@pytest.mark.parametrize("name", ["time_gate.xml", "flowkit_time.xml"])
def test_earlier_files_in_ticks_and_others_in_seconds_hold_the_same_events(name):
    sample, gates = flowviz.read(DATA / "faults" / "D2.fcs"), read_gates(DATA / "faults" / name)
    ticks = sample.values("Time")
    np.testing.assert_array_equal(gates.masks(sample)["t"], (ticks >= 2000) & (ticks < 8000))
    for content in (write_gates(gates), write_gates(gates, sample)):
        assert counts(read_gates(content), sample) == {"t": 600}


@pytest.mark.parametrize("transform", TRANSFORMS, ids=repr)
def test_every_kind_of_gate_keeps_its_events_in_a_file(tmp_path, transform):
    sample, drawn = flowviz.read(write_timed(tmp_path / "a.fcs", CLOCKS[0])), gates_on_time(transform)
    assert read_gates(write_gates(drawn)) == drawn
    timed = read_gates(write_gates(drawn, sample))
    assert counts(timed, sample) == counts(drawn, sample)
    assert timed.gate("whole").shape.limits == ((7, 23),)
    assert read_gates(write_gates(timed)) == timed
    faster = flowviz.read(write_timed(tmp_path / "b.fcs", {"$TIMESTEP": "0.0025"}, ticks_per_event=4))
    assert counts(timed, faster) == counts(drawn, sample) != counts(drawn, faster)


@pytest.mark.parametrize(
    ("keywords", "held"),
    [
        *zip(CLOCKS, [1000, 400, 10, 10], strict=True),
        *(({"$TIMESTEP": s}, n) for s, n in [("0,01", 1000), ("xxx", 10), ("0", 10)]),
    ],
)
def test_seconds_come_from_the_time_step_alone(tmp_path, keywords, held):
    sample = flowviz.read(write_timed(tmp_path / "a.fcs", keywords))
    gate = Gate("t", "", None, Rectangle((Dimension("Time", in_seconds=True),), ((10, 20),)))
    assert counts(GateSet((gate,)), sample) == {"t": held}
    np.testing.assert_array_equal(sample.values("Time"), np.arange(1, 4001))


@pytest.mark.parametrize(
    ("scale", "ends"), [("linear", (1000.5, 2000.5)), ("log", np.log10([1000.5, 2000.5]))]
)
def test_a_gate_drawn_on_time_is_kept_in_seconds_and_shown_where_it_was_drawn(tmp_path, scale, ends):
    sample = flowviz.read(write_timed(tmp_path / "a.fcs", CLOCKS[0]))
    plane = Plane(x=AxisSettings(channel="Time", scale=scale), y=AxisSettings(channel="FSC-A"))
    gate = new_gate(sample, plane, Sketch(tool="range", points=[(end, 0) for end in ends]))
    assert counts(GateSet((gate,)), sample) == {gate.id: 1000}
    slower = flowviz.read(write_timed(tmp_path / "b.fcs", {"$TIMESTEP": "0.02"}))
    assert counts(GateSet((gate,)), slower) == {gate.id: 500}
    (drawn,) = describe_gates(sample, plane.but(selection=Selection(gates=GateSet((gate,)))))
    assert drawn.handles[:, 0] == pytest.approx(ends)
    halved = reshaped(sample, plane, gate, Sketch(tool="range", points=[(ends[0], 0), (np.mean(ends), 0)]))
    assert counts(GateSet((halved,)), sample) == {gate.id: 500 if scale == "linear" else 414}
