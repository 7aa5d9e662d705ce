import os
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import flowviz
from flowviz.cytometry.simulated.stimulation import DOSE, DRIFTED_WELL, responding_share
from flowviz.web.panels import deletion, experiments, export, loading, undo
from flowviz.web.storage import experiments as storage
from flowviz.web.storage.examples import STIMULATION
from tests.experiment.test_library import folder, tree  # noqa: F401 (a fixture)
from tests.experiment.test_routing import SHEET
from tests.experiment.test_saving import worked_on
from tests.samples import write_t_cells


@pytest.fixture
def run(folder):  # noqa: F811
    (folder / "controls").mkdir()
    write_t_cells(folder / "controls" / "PE.fcs", 100)
    (folder / "conditions.csv").write_text(SHEET)
    (folder / "report.pdf").write_bytes(b"%PDF")
    return folder


def own(visit):
    return {each.name: each.n_samples for each in visit.tab.experiments.own()}


@pytest.mark.parametrize("zipped", [False, True])
def test_a_folder_or_zip_is_one_experiment_and_one_undo(visit, run, zipped):
    summary = visit.drop(Path(shutil.make_archive(run, "zip", run)) if zipped else run)
    assert [line[:2] for line in summary] == [
        ("3 samples from run 1", "added"),
        ("1 sample from run 1/controls", "added"),
        ("conditions.csv", "used"),
        ("report.pdf", "left out"),
    ]
    assert [entry.conditions for entry in visit.tab.document.samples][2:] == [
        {"Dose": "50", "Day": "1"},
        {"Folder": "controls"},
    ]
    assert (own(visit), len(visit.tab.workspace.stored_ids())) == ({"run 1": 4}, 4)
    visit.run(undo.undo)
    assert own(visit) == {"run 1": 0}
    assert not list(visit.tab.workspace.folder.glob("drops/*"))


def test_a_sheet_waits_for_its_samples(visit, run):
    visit.run(experiments.new_experiment)
    assert visit.drop(run / "conditions.csv")[0][1] == "waiting"
    assert visit.paint(loading.find_left_drops).again_in == 0
    visit.drop(run / "b2.fcs")
    assert (own(visit), visit.tab.tube.conditions["Dose"]) == ({"New experiment": 1}, "5")


def test_files_whose_tab_closed_are_kept_and_added_by_the_next(visit, run, monkeypatch):
    drop = visit.send([("run 1/A1.fcs", run / "A1.fcs"), ("run 1/conditions.csv", run / "conditions.csv")])
    monkeypatch.setattr(storage, "FRESH_SECONDS", -1)
    assert visit.tab.experiments.empty_trash() == []
    assert visit.paint(loading.find_left_drops).data == {"left-drops": []}
    os.utime(visit.tab.workspace.folder / "drops" / drop, (0, 0))
    assert visit.paint(loading.find_left_drops).data == {"left-drops": [drop]}
    for _ in range(2):
        visit.run(loading.add_uploads, drop)
    assert (own(visit), visit.tab.tube.conditions["Dose"]) == ({"run 1": 1}, "0")


def test_a_saved_experiment_links_files_that_come_later_and_goes_back_to_python(visit, run, tmp_path):
    original = worked_on(run)
    original.save(tmp_path / "saved.flowviz", events=False)
    assert "Missing 2 files: b2.fcs, B10.fcs" in visit.drop(run / "A1.fcs", tmp_path / "saved.flowviz")[-1][2]
    visit.drop(run)
    first, *_, control = visit.tab.document.samples
    assert (own(visit), first.conditions["Dose"], control.conditions) == (
        {"run 1": 4},
        "5",
        {"Folder": "controls"},
    )
    assert list(visit.tab.experiment.counts()["count"][:9]) == list(original.counts()["count"])
    (tmp_path / "back.flowviz").write_bytes(b"".join(visit.run(experiments.save_experiment, True).chunks))
    assert_frame_equal(
        flowviz.open_experiment(tmp_path / "back.flowviz").counts(), visit.tab.experiment.counts()
    )
    visit.drop(tmp_path / "saved.flowviz")  # its files are in the workspace by now
    assert own(visit) == {"run 1": 4, "run 1 (2)": 3}


def test_undo_takes_back_later_changes_first_and_then_the_deletions(visit, run):
    visit.drop(run)
    first = visit.tab.focus.experiment
    visit.run(experiments.duplicate_experiment, first)
    visit.run(deletion.delete_experiment, visit.tab.focus.experiment)
    visit.run(deletion.delete_experiment, first)
    visit.tab.experiment.load_gates(tree())
    notices = [visit.run(undo.undo).notice for _ in range(3)]
    assert notices == ["Undone: Load gates", "Undone: Delete run 1", "Undone: Delete Copy of run 1"]
    assert own(visit) == {"Copy of run 1": 4, "run 1": 4}


def test_the_simulated_dose_response_follows_its_curve_but_for_one_drifted_tube(visit, tmp_path):
    assert STIMULATION not in visit.tab.experiments.ids()
    visit.run(experiments.show_experiment, STIMULATION)
    counts = visit.tab.experiment.counts()
    assert (own(visit), counts["sample"].str.endswith("(simulated)").all()) == ({}, True)
    wells = counts[counts.Control.fillna("") == ""].set_index(["population", "Well"])
    helpers = wells.loc["Lymphocytes/CD4 T cells"].percent_of_parent
    assert helpers[DRIFTED_WELL] < 30 < 40 < helpers.drop(DRIFTED_WELL).min()
    positive = wells.loc["Lymphocytes/CD4 T cells/CD69+"]
    truth = [
        100 * responding_share(*pair)
        for pair in zip(positive.Treatment, positive[DOSE].astype(float), strict=True)
    ]
    assert 0.5 < np.std(positive.percent_of_parent - truth) < 5
    (tmp_path / "all.zip").write_bytes(b"".join(visit.run(export.save_fcs_zip).download.chunks))
    assert flowviz.read_all(tmp_path / "all.zip")[0].channel("Time").is_time


def test_a_folder_is_dropped_named_exported_deleted_and_brought_back(page, run, tmp_path):
    data = {"items": [], "files": [str(run)], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        page.driver.execute_cdp_cmd(
            "Input.dispatchDragEvent", {"type": step, "x": 700, "y": 400, "data": data}
        )
    page.until(lambda: "report.pdf: Left out." in page.text("#notices"))
    page.settle()
    assert page.texts("#sample-list :is(.name, h3)") == ["A1.fcs", "b2.fcs", "B10.fcs", "controls", "PE.fcs"]
    page.click("#export-maps")
    assert len(zipfile.ZipFile(page.download("#save-fcs-zip", tmp_path, "run 1*.zip")).namelist()) == 4
    page.click("#export header button")

    page.click("#show-open")
    assert "Rows that matched no sample: C3.fcs" in page.text("#drop-summary")
    page.type("#experiment-list input", "Day 1")
    saved = page.download("#save-with-events", tmp_path, "Day 1.flowviz")
    page.click("#experiment-list button", "Delete")
    page.driver.refresh()
    page.settle()
    page.click("#undo")
    assert page.text("#experiment").strip() == "Day 1"

    page.upload(saved)
    assert (page.text("#experiment").strip(), len(page.texts("#sample-list .line"))) == ("Day 1 (2)", 4)
    page.click("#show-open")
    page.find("#folder").send_keys(str(run / "controls"))
    page.until(lambda: page.text("#experiment").strip() == "controls")
