import pytest

import flowviz
from flowviz.cytometry.gates import Dimension, Gate, Ratio, Rectangle
from flowviz.cytometry.matrix_choice import NamedMatrix
from flowviz.experiment.edits.compensation import assign_matrix, store_matrix
from flowviz.experiment.edits.gates import add_gate
from tests.experiment.flowjo.outgoing import every_kind
from tests.workspaces import counts_of


@pytest.mark.parametrize("unmixed", [False, True])
def test_an_exported_workspace_opens_with_the_same_counts_and_conditions(tmp_path, unmixed):
    experiment = every_kind(tmp_path, unmixed)
    assert experiment.export_flowjo(tmp_path / "w.wsp") == []
    again = flowviz.open_experiment(tmp_path / "w.wsp")
    counts = counts_of(experiment)
    assert None not in counts.values()
    assert {key: counts_of(again).get(key) for key in counts} == counts
    assert again.tube("tube 1.fcs").conditions == {"Group": "B", "Dose": "1"}
    assert "operator" not in (tmp_path / "w.wsp").read_text("utf-8")


def test_a_gate_that_flowjo_cannot_hold_is_named(tmp_path):
    experiment = every_kind(tmp_path)
    ratio = Gate("r", "Shape", None, Rectangle((Dimension(Ratio("FSC-A", "SSC-A")),), ((2, None),)))
    experiment.edit(lambda document: add_gate(document, ratio), "Add")
    (note,) = experiment.export_flowjo(tmp_path / "w.wsp")
    assert "“Shape” is left out" in note


def test_a_sample_whose_matrix_does_not_fit_is_named_and_the_others_are_written(tmp_path):
    experiment = every_kind(tmp_path)
    first, *others = experiment.tubes()
    foreign = NamedMatrix(("V1-A", "V2-A"), ((1.0, 0.1), (0.0, 1.0)))
    document, key = store_matrix(experiment.document, foreign)
    experiment.edit(lambda _: assign_matrix(document, [first.id], key), "Assign")
    (note,) = experiment.export_flowjo(tmp_path / "w.wsp")
    assert note.startswith(f"A sample is left out. {first.name}")
    again = flowviz.open_experiment(tmp_path / "w.wsp")
    assert [tube.name for tube in again.tubes()] == [tube.name for tube in others]
