import json
from dataclasses import replace

import numpy as np
import pytest
from pydantic import BaseModel, ConfigDict

import flowviz.io
from flowviz.cytometry.gates import (
    Boolean,
    Dimension,
    Ellipsoid,
    Gate,
    GateSet,
    HyperlogTransform,
    LogicleTransform,
    LogTransform,
    Operand,
    Polygon,
    Quadrant,
    Quadrants,
    Rectangle,
    Rings,
    gate_set,
)
from flowviz.cytometry.sample import Sample
from flowviz.errors import FlowvizError
from tests.cytometry.gates.examples import NAMES, OWN_MATRIX, TRANSFORMS, cross, every_kind, simulated
from tests.reference import DATA, needs_reference_data

X, Y = Dimension("FITC-A"), Dimension("PE-A")
RANGE = Rectangle((X,), ((0.0, None),))


def tree():
    return GateSet(
        (
            Gate("leaf", "Leaf", "q_10", RANGE),
            Gate("top", "Top", None, RANGE),
            Gate("other", "Other", None, RANGE),
            cross("q", X, Y, (1, 2), parent="top"),
            Gate("not", "Not", "other", Boolean("not", (Operand("leaf"),))),
        )
    )


class Saved(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
    gates: GateSet


@pytest.mark.parametrize("transform", TRANSFORMS, ids=repr)
def test_gates_travel_as_json(transform):
    gates = every_kind(transform, OWN_MATRIX, clamped=True)
    gates = gates.add(
        Gate("7", "By position", None, Rectangle((Dimension(2), Dimension("2")), ((1, 2),) * 2))
    )
    assert gates.populations  # what it has worked out stays out of the JSON
    text = Saved(gates=gates).model_dump_json(warnings="error")
    assert list(json.loads(text)["gates"]) == ["gates"]
    for back in (Saved.model_validate_json(text), Saved.model_validate(json.loads(text))):
        assert back.gates == gates
        assert hash(back.gates) == hash(gates)


def test_populations_come_in_tree_order():
    listed = [(each.id, each.depth) for each in tree().populations]
    assert listed == [
        ("top", 0),
        ("q_00", 1),
        ("q_01", 1),
        ("q_10", 1),
        ("leaf", 2),
        ("q_11", 1),
        ("other", 0),
        ("not", 1),
    ]
    assert [each.name for each in tree().path("leaf")] == ["Top", "+/−", "Leaf"]
    assert "q_00" in tree()
    assert "q" not in tree()


def test_edits_leave_the_original_alone():
    gates = tree()
    assert gates.rename("q_10", "CD4").population("q_10").name == "CD4"
    assert gates.rename("top", "T").population("top").name == "T"
    assert [each.id for each in gates.remove("q_00").populations] == ["top", "other"]
    assert gates.replace(replace(gates.gate("leaf"), parent=None)).population("leaf").depth == 0
    assert gates.add(cross("gate1", X, Y, (0, 0))).unused_id() == "gate2"
    assert gates == tree()


def test_leading_to_ignores_names_order_and_unrelated_gates():
    gates, key = tree(), tree().leading_to("leaf")
    assert {gate.id for gate in key.gates} == {"top", "q_10", "leaf"}
    edited = gates.rename("top", "T").rename("q_10", "Q").remove("other")
    assert GateSet(edited.gates[::-1]).leading_to("leaf") == key
    assert gates.replace(cross("q", X, Y, (1, 3), parent="top")).leading_to("leaf") != key
    assert gates.leading_to("not").leading_to("leaf") == key


@pytest.mark.parametrize("clamped", [False, True])
@pytest.mark.parametrize("transform", TRANSFORMS[::2], ids=repr)
def test_providers_blocks_and_smallest_sets_all_give_the_same_masks(transform, clamped, monkeypatch):
    gates, sample = every_kind(transform, clamped=clamped), simulated()
    masks = gates.masks(sample)

    def locked(array):
        array.flags.writeable = False
        return array

    for key, mask in masks.items():
        alone = gates.mask(key, lambda d: locked(d.values(sample)), lambda other: locked(masks[other]))
        np.testing.assert_array_equal(alone, mask)
        np.testing.assert_array_equal(gates.leading_to(key).masks(sample)[key], mask)
    monkeypatch.setattr(gate_set, "BLOCK", 7_000)
    np.testing.assert_equal(gates.masks(sample), masks)


def test_a_missing_channel_is_named_even_without_events():
    assert not every_kind().masks(Sample.from_array(np.empty((0, 4)), NAMES))["contour"].size
    with pytest.raises(FlowvizError, match="has no channel 'FITC-A'"):
        tree().masks(Sample.from_array(np.empty((0, 1)), ["PE-A"]))


def chain(length):
    return tuple(Gate(str(n), "", str(n - 1) if n else None, RANGE) for n in range(length))


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: tree().add(Gate("q_00", "", None, RANGE)), "id 'q_00'"),
        (lambda: tree().add(Gate("new", "", "lost", RANGE)), "needs 'lost'"),
        (lambda: tree().add(Gate("new", "", "q", RANGE)), "one of its quadrants"),
        (lambda: tree().replace(Gate("top", "", "not", RANGE)), "circle"),
        (lambda: tree().remove("lost"), "no population 'lost'"),
        (lambda: tree().rename("top", "x" * 501), "500 characters"),
        (lambda: GateSet(chain(101)), "to 100, not 101"),
        (lambda: GateSet(chain(2001)), "to 2,000, not 2,001"),
        (lambda: GateSet((Gate("a", "", None, Rectangle([X], [(0, 1)])),)), "tuples"),
        (lambda: Rectangle((X,), ((np.nan, 1),)), "not nan"),
        (lambda: Rectangle((X,), ((2, 1),)), "wrong way round"),
        (lambda: Polygon((X, Y), ((0, 0), (1, 1))), "vertices"),
        (lambda: Polygon((X, Y), ((0, 0), (1, 1), (np.inf, 0))), "not inf"),
        (lambda: Rings((X, Y), ()), "vertices"),
        (lambda: Ellipsoid((X, Y), (0, 0), ((1, 1), (1, 1))), "flat"),
        (lambda: Ellipsoid.ellipse(X, Y, (0, 0), (1, 0), 0.3), "radii"),
        (lambda: Quadrants((X,), ((2, 1),), (Quadrant("a", "", (0,)),)), "rising"),
        (lambda: Quadrants((X,), ((1,),), (Quadrant("a", "", (2,)),)), "sides"),
        (lambda: Boolean("and", (Operand("a"),)), "operands"),
        (lambda: Dimension("a", "yes"), "not 'yes'"),
        (lambda: LogTransform(0, 4), "T = 0"),
        (lambda: LogicleTransform(width=3), "width"),
        (lambda: HyperlogTransform(1000, 0, 4), "width"),
    ],
)
def test_refusals(build, message):
    with pytest.raises(FlowvizError, match=message):
        build()


@needs_reference_data
def test_the_reference_workflow_gives_its_counts():
    workflow = json.loads((DATA / "workflow.json").read_text(encoding="utf-8"))
    logicle = LogicleTransform(*(workflow["logicle"][letter] for letter in "TWMA"))
    gates, parent = GateSet(), None
    for step in workflow["gates"]:
        transforms = {"linear": TRANSFORMS[0], "logicle": logicle}
        dimensions = tuple(Dimension(d["channel"], "file", transforms[d["scale"]]) for d in step["dims"])
        shape = Rectangle(dimensions, tuple((d["min"], d["max"]) for d in step["dims"]))
        gates, parent = gates.add(Gate(step["name"], "", parent, shape)), step["name"]
    quadrant = workflow["quadrant"]
    x, y = (Dimension(quadrant[axis], "file", logicle) for axis in ("x_CD4", "y_CD8"))
    gates = gates.add(cross("q", x, y, quadrant["divider_logicle"], parent))
    expected = {step["name"]: step["count"] for step in workflow["gates"]} | {
        f"q_{i}{j}": quadrant["counts"][f"CD4{'-+'[i]}CD8{'-+'[j]}"]["count"] for i in (0, 1) for j in (0, 1)
    }
    masks = gates.masks(flowviz.io.read(DATA / workflow["file"]))
    assert {key: mask.sum() for key, mask in masks.items()} == expected
