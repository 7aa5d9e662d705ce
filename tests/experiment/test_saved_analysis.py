import json

import pytest

import flowviz
from flowviz.analysis.saved import load_analysis, save_analysis
from flowviz.experiment.edits.compensation import edit_coefficient
from flowviz.experiment.edits.gate_import import import_analysis
from tests.version_1 import RELEASED, counts_of, unpack


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    return unpack(tmp_path_factory.mktemp("stored"))


@pytest.fixture
def experiment(stored):
    folder, ids = stored / "data/workspaces/local/samples", RELEASED["analyses"]["plain.json"]["counts"]
    return flowviz.open_experiment([flowviz.read(folder / key / "events", name=key) for key in ids])


def load_onto(experiment, content, sample):
    tubes, onto = list(experiment.tubes()), [experiment.tube(sample)]
    return experiment.edit(lambda d: import_analysis(d, load_analysis(content), tubes, onto), "Load analysis")


@pytest.mark.parametrize("name", RELEASED["analyses"])
def test_a_version_1_analysis_gives_the_same_counts_and_is_saved_whole_as_version_2(stored, experiment, name):
    old, analysis = RELEASED["analyses"][name], load_analysis((stored / name).read_bytes())
    content = save_analysis(analysis)
    assert (json.loads(content)["version"], load_analysis(content)) == (2, analysis)
    load_onto(experiment, content, old["sample"])
    assert counts_of(experiment.tube(old["sample"])) == old["counts"][old["sample"]]


def test_each_matrix_is_saved_once_and_gates_under_it_follow_the_sample(stored):
    content = save_analysis(load_analysis((stored / "edited-matrix.json").read_bytes()))
    gates = json.loads(content)["view"]["plane"]["selection"]["gates"]["gates"]
    assert [gate["shape"]["dimensions"][0]["compensation"] for gate in gates] == ["file", "file", "sample"]
    assert content.count(b"detectors") == 1


@pytest.mark.parametrize("name", ["plain.json", "edited-matrix.json"])
def test_loading_is_one_undo_and_erases_no_edited_matrix(stored, experiment, name):
    tube, other = experiment.tubes()
    before = experiment.edit(lambda d: edit_coefficient(d, tube, 0, 1, 0.31), "Edit the matrix")
    assert load_onto(experiment, (stored / name).read_bytes(), tube.id).gates.gates
    assert experiment.tube(tube.id).compensation.rows[0][1] == 0.31
    assert experiment.tube(other.id).compensation == "file"
    assert experiment.undo() == "Load analysis"
    assert experiment.document.but(revision=before.revision) == before


@pytest.mark.parametrize(
    ("change", "message"),
    [({"version": 3}, "Upgrade"), ({"matrices": []}, "not a flowviz"), ({"view": 1}, "not a flowviz")],
)
def test_a_later_or_damaged_analysis_is_refused(stored, change, message):
    fields = json.loads(save_analysis(load_analysis((stored / "edited-matrix.json").read_bytes())))
    with pytest.raises(flowviz.FlowvizError, match=message):
        load_analysis(json.dumps(fields | change).encode())
