"""Every count here is checked against NumPy on the raw events."""

import numpy as np
import pytest

from flowviz import FlowvizError, Sample
from flowviz.analysis.gate_sketches import Sketch, placements, plane_of, reshaped
from flowviz.analysis.projection import project, window_of
from flowviz.analysis.settings import AxisSettings
from flowviz.cytometry.compensation import Spillover
from flowviz.cytometry.gates import Dimension, Gate, GateSet, Rectangle
from flowviz.cytometry.matrix_choice import NamedMatrix
from flowviz.experiment import Document, Experiment, Group, OneSample, SampleEntry
from flowviz.experiment.edits import compensation, gates, panel, samples
from flowviz.experiment.edits.gate_import import import_gates
from flowviz.experiment.history import MemoryStore
from tests.samples import NAMES, SPILL, t_cell_events

EVENTS = {key: t_cell_events(3000, seed) for seed, key in enumerate("abc")}
WRONG = ((1.0, 0.02), (0.03, 1.0))  # leaves most of FITC's spill in PE
OTHER = ((1.0, 0.1), (0.03, 1.0))
RAW = np.eye(2)


def named(rows):
    return NamedMatrix(("FITC-A", "PE-A"), rows)


def pe_positive(key, matrix=SPILL, low=700):
    return int((np.linalg.solve(np.transpose(matrix), EVENTS[key][:, 2:].T)[1] >= low).sum())


def pe_range(low=700, under="file"):
    return Rectangle((Dimension("PE-A", under),), ((low, None),))


def counts(experiment, population="pe"):
    return [experiment.tube(key).count(population).events for key in "abc"]


def do(experiment, edit, *arguments, **options):
    return experiment.edit(lambda document: edit(document, *arguments, **options), edit.__name__)


@pytest.fixture
def experiment():
    files = {
        key: Sample.from_array(x, NAMES, spillover=Spillover([2, 3], SPILL)) for key, x in EVENTS.items()
    }
    files["yeast"] = Sample.from_array(EVENTS["a"][:, :3], ["FSC-A", "SSC-A", "GFP"])
    document = samples.add_samples(Document(), [SampleEntry(id=key, file=key, name=key) for key in files])
    document = gates.add_gate(document, Gate("pe", "PE+", None, pe_range()))
    return Experiment(MemoryStore(document), lambda file, _: files[file])


def draw_pe_gate(experiment, key, low=700):
    tube = experiment.tube(key)
    plane = tube.plane("FITC-A", "PE-A")
    start = float(window_of(tube.sample, plane)[1].scale.forward(low))
    sketch = Sketch(tool="range", points=((0, start), (0, 9)), along=1)
    return do(experiment, gates.draw_gate, tube.sample, plane, sketch).gates.gates[-1].id


def test_a_gate_follows_a_matrix_that_its_tube_is_given_later(experiment):
    gate = draw_pe_gate(experiment, "a")
    do(experiment, compensation.set_matrix, [experiment.tube("a")], named(WRONG))
    assert counts(experiment, gate) == [pe_positive("a", WRONG), pe_positive("b"), pe_positive("c")]
    assert pe_positive("a", WRONG) > 2 * pe_positive("a")
    tube = experiment.tube("a")
    assert placements(tube.sample, tube.plane("FITC-A", "PE-A"), tube.gates.gate(gate).shape)
    assert project(tube.sample, tube.plane("FITC-A", "PE-A", gate)).n_events == pe_positive("a", WRONG)


def test_a_gate_drawn_or_moved_under_one_tubes_matrix_does_not_carry_it_to_the_others(experiment):
    do(experiment, compensation.edit_coefficient, experiment.tube("a"), 0, 1, 0.02)
    gate = draw_pe_gate(experiment, "a")
    assert counts(experiment, gate) == [pe_positive("a", WRONG), pe_positive("b"), pe_positive("c")]
    tube = experiment.tube("a")
    plane = tube.plane("FITC-A", "PE-A")
    start = float(window_of(tube.sample, plane)[1].scale.forward(500))
    sketch = Sketch(tool="range", points=((0, start), (0, 9)))
    do(
        experiment,
        gates.reshape_gate,
        gate,
        reshaped(tube.sample, plane, tube.gates.gate(gate), sketch).shape,
    )
    assert counts(experiment, gate)[:2] == [pe_positive("a", WRONG, 500), pe_positive("b", low=500)]


@pytest.mark.parametrize("pin", ["file", "none", named(OTHER)])
def test_going_to_a_gates_axes_keeps_the_tubes_matrix(experiment, pin):
    do(experiment, compensation.set_matrix, [experiment.tube("a")], named(WRONG))
    plane = plane_of(Gate("g", "", None, pe_range(under=pin)), experiment.tube("a").plane("FSC-A", "SSC-A"))
    assert (plane.x.channel, plane.compensation) == ("PE-A", named(WRONG))


def test_a_tube_keeps_its_settings_while_another_panel_is_worked_on(experiment):
    do(experiment, compensation.set_matrix, [experiment.tube("a")], named(WRONG))
    do(experiment, compensation.switch_compensation, ["a"], False)
    do(experiment, panel.set_axis, AxisSettings(channel="PE-A", scale="arcsinh", cofactor=150))
    do(experiment, panel.change_axis, "PE-A", high=50_000)
    before = experiment.tube("a").plane("FITC-A", "PE-A")
    do(experiment, panel.change_axis, "GFP", scale="log")
    assert experiment.tube("yeast").plane("FSC-A", "GFP").y.scale == "log"
    assert experiment.tube("a").plane("FITC-A", "PE-A") == before
    assert (before.y.cofactor, before.y.high, before.compensation) == (150, 50_000, "none")
    assert experiment.tube("b").plane("FITC-A", "PE-A").y == before.y
    assert counts(experiment)[0] == pe_positive("a", RAW)
    do(experiment, compensation.switch_compensation, ["a"], True)
    assert counts(experiment)[0] == pe_positive("a", WRONG)


def test_each_dataset_keeps_its_own_matrix(experiment):
    do(experiment, compensation.set_matrix, [experiment.tube("a")], named(WRONG))
    do(experiment, samples.set_dataset, "a", 1)
    assert experiment.tube("a").compensation == "file"
    do(experiment, samples.set_dataset, "a", 0)
    assert experiment.tube("a").compensation == named(WRONG)


def test_a_matrix_is_stored_once_and_editing_one_tubes_leaves_the_others(experiment):
    a, b = experiment.tube("a"), experiment.tube("b")
    for tube in (a, b):
        do(experiment, compensation.set_matrix, [tube], named(WRONG))
    assert list(experiment.document.matrices) == ["matrix1"]
    do(experiment, compensation.edit_coefficient, a, 0, 1, 0.1)
    do(experiment, compensation.edit_coefficient, a, 1, 0, 0.5)  # `a` is from before the last edit
    assert list(experiment.document.matrices) == ["matrix1", "matrix2"]
    assert counts(experiment)[:2] == [pe_positive("a", [[1, 0.1], [0.5, 1]]), pe_positive("b", WRONG)]


def test_a_tubes_override_beats_its_groups(experiment):
    do(experiment, samples.set_conditions, {"a": {"Day": "2"}, "b": {"Day": "2"}, "c": {"Day": "1"}})
    do(experiment, gates.reshape_gate, "pe", pe_range(9000), OneSample(sample="a"))
    do(experiment, gates.reshape_gate, "pe", pe_range(12_000), Group(column="Day", value="2"))
    do(experiment, gates.reshape_gate, "pe", pe_range(100))
    lows = {"a": 9000, "b": 12_000, "c": 100}
    assert counts(experiment) == [pe_positive(key, low=low) for key, low in lows.items()]
    assert [experiment.tube(key).adjusted for key in "abc"] == [{"pe"}, {"pe"}, set()]
    do(experiment, gates.reset_override, "pe", experiment.tube("a").scopes["pe"])
    assert counts(experiment)[0] == pe_positive("a", low=12_000)
    assert do(experiment, gates.remove_gate, "pe").overrides == ()


def test_a_quadrant_keeps_its_new_name_in_an_adjusted_tube(experiment):
    tube = experiment.tube("a")
    plane = tube.plane("FITC-A", "PE-A")
    for _ in range(2):  # as from two tabs that show the same revision
        do(experiment, gates.draw_gate, tube.sample, plane, Sketch(tool="quadrant", points=((0.5, 0.5),)))
    shape = experiment.document.gates.gate("gate2").shape
    do(experiment, gates.reshape_gate, "gate2_11", shape, OneSample(sample="a"))
    do(experiment, gates.rename_gate, "gate2_11", "Double positive")
    assert experiment.tube("a").gates.population("gate2_11").name == "Double positive"
    assert len(experiment.tube("a").adjusted) == 4


def test_a_gate_that_cannot_be_counted_gives_a_reason_and_stops_no_other(experiment):
    large = Rectangle((Dimension("FSC-A"),), ((80_000, None),))
    do(experiment, gates.add_gate, Gate("child", "Child", "pe", large))
    do(experiment, gates.add_gate, Gate("large", "Large", None, large))
    yeast = experiment.tube("yeast")
    assert (yeast.count("child").events, yeast.count("child").reason) == (
        None,
        "yeast has no channel “PE-A”.",
    )
    assert yeast.count("large").events == (EVENTS["a"][:, 0] >= 80_000).sum()


def imported(experiment, *compensations):
    tree = [Gate(f"g{n}", f"g{n}", None, pe_range(under=each)) for n, each in enumerate(compensations)]
    tree.append(Gate("cells", "Cells", None, Rectangle((Dimension("FSC-A", "none"),), ((0, None),))))
    return do(experiment, import_gates, GateSet(tuple(tree)), list(experiment.tubes()))


def test_an_imported_gates_matrix_becomes_the_samples(experiment):
    assert imported(experiment, named(WRONG)).pins == {}
    assert [tube.compensation for tube in experiment.tubes()] == [named(WRONG)] * 3 + ["file"]
    assert counts(experiment, "g0") == [pe_positive(key, WRONG) for key in "abc"]


def test_an_imported_copy_of_the_files_matrix_changes_nothing(experiment):
    document = imported(experiment, named(tuple(map(tuple, SPILL))))
    assert (document.pins, document.matrices) == ({}, {})


def test_an_imported_gate_is_pinned_where_its_matrix_cannot_be_the_samples(experiment):
    do(experiment, compensation.set_matrix, [experiment.tube("a")], named(OTHER))
    imported(experiment, named(WRONG), named(WRONG), "none", "file")
    assert experiment.tube("a").compensation == named(OTHER)
    for gate, matrix in {"g0": WRONG, "g2": RAW, "g3": SPILL}.items():
        assert counts(experiment, gate) == [pe_positive(key, matrix) for key in "abc"]
    assert [experiment.tube(key).pinned for key in "ab"] == [{"g0", "g1", "g2", "g3"}, {"g2", "g3"}]
    do(experiment, gates.release_gate, "g0")
    assert counts(experiment, "g0")[:2] == [pe_positive("a", OTHER), pe_positive("b", WRONG)]
    assert "g0" not in experiment.tube("a").pinned


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda d, e: compensation.set_matrix(d, list(e.tubes()), named(WRONG)), "does not match"),
        (lambda d, e: compensation.edit_coefficient(d, e.tube("a"), 0, 1, 1 / 0.03), "singular"),
        (lambda d, e: compensation.edit_coefficient(d, e.tube("a"), 0, -1, 0), "no such entry"),
        (lambda d, e: compensation.edit_coefficient(d, e.tube("a"), 0, 1, np.nan), "nan"),
        (lambda d, _: gates.rename_gate(d, "pe", " "), "needs a name"),
        (lambda d, _: gates.reshape_gate(d, "pe", pe_range(), OneSample(sample="z")), "not in this"),
        (lambda d, _: gates.reshape_gate(d, "pe", pe_range(), Group(column="Z", value="")), "no condition"),
        (lambda d, _: samples.set_dataset(d, "a", -1), "dataset"),
        (lambda d, _: d.but(gates=GateSet((Gate("g", "", None, pe_range(under="none")),))), "carries"),
        (lambda d, _: d.but(pins={"pe": ("matrix9",)}), "no matrix"),
    ],
)
def test_a_refused_edit_changes_nothing(experiment, edit, message):
    before = experiment.document
    with pytest.raises(FlowvizError, match=message):
        experiment.edit(lambda document: edit(document, experiment), "Refused")
    assert experiment.document is before
    assert experiment.undo_label is None


def test_undo_and_redo_name_their_steps_and_an_edit_that_changes_nothing_is_none(experiment):
    do(experiment, gates.rename_gate, "pe", "PE+")
    do(experiment, panel.set_axis, AxisSettings(channel="PE-A"))
    assert (experiment.document.revision, experiment.undo()) == (0, None)
    do(experiment, samples.remove_samples, ["b"])
    do(experiment, gates.remove_gate, "pe")
    assert (experiment.undo(), experiment.undo(), experiment.redo()) == (
        "remove_gate",
        *["remove_samples"] * 2,
    )
    assert [tube.id for tube in experiment.tubes()] == ["a", "c", "yeast"]
    do(experiment, samples.rename_sample, "a", "First")
    assert (experiment.redo_label, experiment.document.revision) == (None, 6)


def test_tubes_share_their_gates_for_as_long_as_nothing_changes(experiment):
    do(experiment, compensation.switch_compensation, ["a", "b"], False)
    assert experiment.tube("a").gates is experiment.tube("a").gates is experiment.tube("b").gates
