"""Adjusting, combining and copying gates, against counts made with NumPy."""

import numpy as np
import pytest

from flowviz import FlowvizError, Sample, open_experiment
from flowviz.analysis.gate_numbers import Entry, numbers_of, with_numbers
from flowviz.cytometry.gates import (
    Dimension,
    Ellipsoid,
    Gate,
    GateSet,
    LogicleTransform,
    Operand,
    Polygon,
    Quadrant,
    Quadrants,
    Rectangle,
    Rings,
)
from flowviz.experiment import Document
from flowviz.experiment.edits.gate_tree import combine, copy_subtree
from flowviz.experiment.edits.gates import remove_gate
from flowviz.experiment.edits.samples import set_conditions

EVENTS = {name: np.random.default_rng(seed).uniform(0, 1000, (2000, 2)) for seed, name in enumerate("ABC")}
X, Y = Dimension("x"), Dimension("y")
CURVED = Dimension("x", transform=LogicleTransform())
GATES = (
    Gate("right", "Right", None, Rectangle((X,), ((500, None),))),
    Gate("top", "Top", "right", Rectangle((Y,), ((700, None),))),
    Gate("low", "Low", "right", Rectangle((Y,), ((None, 200),))),
    Gate("left", "Left", None, Rectangle((X,), ((None, 300),))),
    Gate("cross", "Cross", "top", Quadrants((X, Y), ((800,), (900,)), (Quadrant("q", "Corner", (1, 1)),))),
)


@pytest.fixture
def experiment():
    made = open_experiment(
        [Sample.from_array(events, ["x", "y"], name=name) for name, events in EVENTS.items()]
    )
    made.load_gates(GateSet(GATES))
    doses = {entry.id: {"Dose": "0" if entry.name == "A" else "5"} for entry in made.document.samples}
    made.edit(lambda document: set_conditions(document, doses), "Set doses")
    return made


def counts(experiment, population):
    return experiment.counts().query("population == @population")["count"].tolist()


def expected(rule, *settings):
    return [
        int(rule(*events.T, at).sum()) for events, at in zip(EVENTS.values(), settings or "ABC", strict=True)
    ]


def test_a_tube_beats_its_group_which_beats_the_shared_gate(experiment):
    experiment.adjust_gate("Right", {"x": (600, None)}, sample="C")
    experiment.adjust_gate("Right", {"x": (400, None)}, group=("Dose", 5))
    experiment.adjust_gate("Right", {"x": (450, None)})
    assert counts(experiment, "Right") == expected(lambda x, y, at: x >= at, 450, 400, 600)
    experiment.reset_gate("Right", sample="C")
    assert counts(experiment, "Right") == expected(lambda x, y, at: x >= at, 450, 400, 400)
    experiment.reset_gate("Right")
    assert counts(experiment, "Right") == expected(lambda x, y, at: x >= at, 450, 450, 450)


@pytest.mark.parametrize(
    ("population", "to", "scope", "message"),
    [
        ("Rigth", {"x": (1, 2)}, {}, "no population"),
        ("Right", {"y": (1, 2)}, {}, "does not lie on y"),
        ("Right", {"x": (2, 1)}, {}, "must run upwards"),
        ("Right", {"x": 2}, {}, "a low and a high end"),
        ("Right", {"x": (np.nan, 2)}, {}, "cannot lie"),
        ("Corner", {"x": None}, {}, "open end"),
        ("Right", {"x": (1, 2)}, {"sample": "D"}, "not in this experiment"),
        ("Right", {"x": (1, 2)}, {"group": ("Dose", 7)}, "No sample has 7"),
    ],
)
def test_a_refused_adjustment_changes_nothing(experiment, population, to, scope, message):
    before = experiment.document
    with pytest.raises(FlowvizError, match=message):
        experiment.adjust_gate(population, to, **scope)
    assert experiment.document == before


@pytest.mark.parametrize(
    ("operator", "operands", "path", "rule"),
    [
        ("or", ["top", "low"], "Right/Top OR Low", lambda x, y, _: (x >= 500) & ((y >= 700) | (y < 200))),
        ("and", ["right", "-top"], "Right AND NOT Top", lambda x, y, _: (x >= 500) & (y < 700)),
        ("not", ["top"], "Right/NOT Top", lambda x, y, _: (x >= 500) & (y < 700)),
        ("not", ["left", "right"], "NOT Left AND NOT Right", lambda x, y, _: (x >= 300) & (x < 500)),
    ],
)
def test_combinations(experiment, operator, operands, path, rule):
    terms = [Operand(key.lstrip("-"), key.startswith("-")) for key in operands]
    experiment.edit(lambda document: combine(document, operator, terms), "Combine")
    assert counts(experiment, path) == expected(rule)


def test_a_copy_takes_its_overrides_along_and_is_then_independent(experiment):
    experiment.edit(lambda document: combine(document, "or", [Operand("top"), Operand("low")]), "Combine")
    experiment.adjust_gate("Top", {"y": (600, None)}, sample="B")
    experiment.adjust_gate("Corner", {"x": 100}, sample="C")
    experiment.edit(lambda document: copy_subtree(document, "right", "left", only_beneath=True), "Copy")
    experiment.adjust_gate("Right/Top", {"y": (10, None)})
    either = expected(lambda x, y, at: (x < 300) & ((y >= at) | (y < 200)), 700, 600, 700)
    assert counts(experiment, "Left/Top OR Low") == either
    corner = expected(lambda x, y, at: (x < 300) & (x >= at) & (y >= 900), 800, 800, 100)
    assert counts(experiment, "Left/Top/Corner") == corner
    experiment.edit(lambda document: copy_subtree(document, "right", None), "Copy beside itself")
    assert counts(experiment, "Right (2)/Top/Corner") == counts(experiment, "Right/Top/Corner")


SQUARE = ((0.3, 100), (0.6, 100), (0.6, 500), (0.3, 500))


@pytest.mark.parametrize(
    "shape",
    [
        Rectangle((CURVED, Y), ((0.3, 0.6), (100, 500))),
        Polygon((CURVED, Y), SQUARE),
        Rings((CURVED, Y), (SQUARE, ((0.4, 200), (0.5, 200), (0.5, 300)))),
        Ellipsoid.ellipse(CURVED, Y, (0.45, 300), (0.15, 200)),
    ],
)
def test_typed_ends_are_in_original_units_and_leave_the_other_channel_alone(shape):
    ends = [Entry(kind="end", index=index, dimension=along) for along in (0, 1) for index in (0, 1)]
    numbers = numbers_of(with_numbers(shape, {ends[0]: -50, ends[1]: 20_000}))
    assert [numbers[end] for end in ends] == pytest.approx([-50, 20_000, 100, 500])


def test_a_new_gate_never_takes_the_id_of_a_deleted_one():
    """A table that still names the deleted gate would otherwise show the new one's numbers."""
    band = Rectangle((Dimension("FSC-A"),), ((0, None),))
    document = Document(gates=GateSet((Gate("gate1", "A", None, band), Gate("gate2", "B", None, band))))
    document = combine(remove_gate(document, "gate1"), "not", [Operand("gate2")])
    assert [gate.id for gate in document.gates.gates] == ["gate2", "gate3"]
