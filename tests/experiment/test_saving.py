import json
import zipfile
from pathlib import Path

import pytest
from pandas.testing import assert_frame_equal

import flowviz
from flowviz import FlowvizError, open_experiment
from flowviz.cli import main
from flowviz.experiment import OneSample
from flowviz.experiment.edits.compensation import set_matrix
from flowviz.experiment.edits.gates import reshape_gate
from flowviz.experiment.edits.samples import set_conditions
from tests.experiment.test_library import OWN, above, events, folder, tree  # noqa: F401 (a fixture)
from tests.samples import NAMES, write_t_cells

KEPT = Path(__file__).parents[1] / "saved-experiment-1"


def worked_on(source):
    experiment = open_experiment(source)
    experiment.load_gates(tree())
    experiment.edit(lambda d: set_conditions(d, {"A1.fcs": {"Dose": "5"}}), "Annotate")
    experiment.edit(lambda d: set_matrix(d, [experiment.tube("B10.fcs")], OWN), "Compensate")
    experiment.edit(
        lambda d: reshape_gate(d, "cells", above("FSC-A", 9e4), OneSample(sample="b2.fcs")), "Move"
    )
    return experiment


@pytest.fixture
def run(folder):  # noqa: F811
    return folder


def test_with_events_it_opens_anywhere_with_the_same_counts(run, tmp_path):
    (run / "tiny.csv").write_text("FSC-A,PE-A\n90000,800\n1,2\n100000,3\n")
    experiment = worked_on([run, flowviz.Sample.from_array(events(7) / 3 + 6e4, NAMES, name="In memory")])
    counts = experiment.counts()
    assert counts["sample"].nunique() == 5
    experiment.save(tmp_path / "saved.flowviz")
    for file in run.iterdir():
        file.unlink()
    reopened = open_experiment(tmp_path / "saved.flowviz")
    assert_frame_equal(reopened.counts(), counts)
    reopened.save(tmp_path / "saved.flowviz")
    assert_frame_equal(open_experiment(tmp_path / "saved.flowviz").counts(), counts)


def test_without_events_it_finds_files_by_content_and_lists_the_rest(run, tmp_path, tmp_path_factory):
    experiment, saved = worked_on(run), tmp_path / "saved.flowviz"
    counts = experiment.counts()
    experiment.save(saved, events=False)
    assert zipfile.ZipFile(saved).namelist() == ["experiment.json"]
    assert str(tmp_path).encode() not in saved.read_bytes()
    (run / "A1.fcs").rename(run / "renamed")
    write_t_cells(run / "B10.fcs", 2000, 2, keywords={"$OP": "edited"})
    later = (run / "b2.fcs").rename(tmp_path_factory.mktemp("elsewhere") / "b2.fcs")
    write_t_cells(run / "b2.fcs", 2000, 99)
    partial = open_experiment(saved)
    assert [tube.name for tube in partial.tubes()] == ["A1.fcs", "B10.fcs"]
    assert "Missing 1 file: b2.fcs." in partial.report
    assert "B10.fcs: It has the same events, but its keywords" in partial.report
    partial.save(saved, events=False)
    assert_frame_equal(open_experiment([later, saved]).counts(), counts)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "Upgrade"),
        ({"document": 3}, "damaged"),
        ({"document": {"samples": [{"id": "a", "name": "a", "file": "A1.fcs"}]}}, "damaged"),
        ({"document": {"gates": 1}}, "not usable"),
    ],
)
def test_a_file_that_is_newer_or_tampered_with_is_refused(tmp_path, change, message):
    with zipfile.ZipFile(tmp_path / "bad.flowviz", "w") as archive:
        fields = {"format": "flowviz-experiment", "version": 1, "document": {}}
        archive.writestr("experiment.json", json.dumps(fields | change))
    with pytest.raises(FlowvizError, match=message):
        open_experiment(tmp_path / "bad.flowviz")


def test_a_sample_is_never_written_over(run):
    with pytest.raises(FlowvizError, match="one of this experiment's samples"):
        open_experiment(run).save(run / "A1.fcs")


def test_version_1_still_opens():
    experiment = open_experiment(KEPT / "with-events.flowviz")
    assert experiment.counts()["count"].tolist() == json.loads((KEPT / "counts.json").read_text())
    assert experiment.tube("A1.fcs").conditions == {"Dose": "5"}
    assert len(open_experiment(KEPT / "without-events.flowviz").document.awaited) == 3


def test_the_command_saves_and_exports(run, tmp_path):
    worked_on(run).save(saved := tmp_path / "saved.flowviz", events=False)
    assert main(["export", str(saved), "-o", str(tmp_path / "whole.flowviz")]) == 0
    assert (
        main(
            ["export", str(tmp_path / "whole.flowviz"), "--population", "PE+", "-o", str(tmp_path / "pe.zip")]
        )
        == 0
    )
    expected = worked_on(run).counts().query("population == 'Cells/PE+'")["count"]
    assert [sample.n_events for sample in flowviz.read_all(tmp_path / "pe.zip")] == list(expected)
    assert main(["export", str(saved), "--population", "Other", "-o", str(tmp_path / "no.zip")]) == 1
