import random
import shutil
import zipfile

import pandas as pd
import pytest

from flowviz import FlowvizError, open_experiment
from flowviz.experiment.gathering import Gatherer
from flowviz.experiment.suggestions import suggest_histograms
from flowviz.io.gatingml import write_gates
from tests.experiment.test_library import WELLS, events, folder, tree  # noqa: F401 (a fixture)
from tests.samples import NAMES, write_t_cells

SHEET = "name,Dose,Day\nA1.fcs,0,1\nb2.fcs,5,1\nB10.fcs,50,1\nC3.fcs,9,1\n"
MATRIX = ",FITC-A,PE-A\nFITC-A,100,2\nPE-A,3,100\n"


@pytest.fixture
def run(folder):  # noqa: F811
    """The names say nothing of what the files hold."""
    (folder / "1.csv").write_text(SHEET)
    (folder / "2.csv").write_text("Channel,Marker\nFITC-A,CD45\n")
    (folder / "3.csv").write_text(MATRIX)
    (folder / "4.dat").write_bytes(
        write_gates(tree(), next(open_experiment(folder / "A1.fcs").tubes()).sample)
    )
    return folder


@pytest.mark.parametrize("seed", range(3))
def test_loose_files_are_told_apart_by_content_in_any_order(run, seed):
    files = sorted(run.iterdir())
    random.Random(seed).shuffle(files)
    experiment = open_experiment(files)
    tubes = list(experiment.tubes())
    assert [(tube.name, tube.conditions["Dose"]) for tube in tubes] == [
        ("A1.fcs", "0"),
        ("b2.fcs", "5"),
        ("B10.fcs", "50"),
    ]
    assert tubes[0].sample.channel("FITC-A").label == "CD45"
    assert tubes[2].compensation.rows == ((1, 0.02), (0.03, 1))
    assert [each.name for each in experiment.document.gates.populations] == ["Cells", "PE+"]
    assert "C3.fcs (line 5)" in experiment.report


def test_a_folder_keeps_to_its_own_tubes_and_a_zip_marks_its_subfolders(run):
    (run / "controls").mkdir()
    write_t_cells(run / "controls" / "PE.fcs", 100)
    (run / "controls" / "0.csv").write_text("name,channel\nPE.fcs,PE-A\nNone.fcs,Unstained\n")
    (run / "report.pdf").write_bytes(b"%PDF")
    experiment = open_experiment(run)
    assert [tube.compensation for tube in experiment.tubes()] == ["file"] * len(WELLS)
    for words in (
        "3 samples from run 1",
        "kept, but not applied",
        "controls: A subfolder",
        "report.pdf: It is not",
    ):
        assert words in experiment.report
    zipped = open_experiment(shutil.make_archive(run, "zip", run.parent, run.name))
    assert [tube.conditions.get("Folder") for tube in zipped.tubes()] == [None, None, None, "controls"]
    assert [channel.label for channel in zipped.tube("A1.fcs").sample.channels[2:]] == ["CD45", "CD8"]
    assert zipped.tube("PE.fcs").conditions["channel"] == "PE-A"


@pytest.mark.parametrize(
    ("names", "sheet"),
    [
        (("PE", "None"), "name,channel\nPE.fcs,PE-A\nNone.fcs,Unstained\n"),
        (("Comp beads", "Unstained"), "My controls\n\nFile;DETECTOR;Marker\nComp beads.fcs;pe;CD8\n"),
    ],
)
def test_a_list_of_controls_gives_detectors_and_no_condition(run, names, sheet):
    for name in names:
        write_t_cells(run / f"{name}.fcs", 100 + len(name))
    (run / "0.csv").write_text(sheet)
    (run / "5.csv").write_text("name,channel\nA1.fcs,PE-A\nb2.fcs,FITC-A\n")  # where each tube's reporter is
    experiment = open_experiment(run)
    entries = {entry.name: entry for entry in experiment.document.samples}
    stained, unstained = (entries[f"{name}.fcs"] for name in names)
    assert (stained.is_control, stained.control_choices.detector, stained.conditions) == (True, "PE-A", {})
    assert (unstained.is_control, unstained.control_choices.detector) == (True, None)
    reporter = entries["A1.fcs"]
    assert (reporter.is_control, reporter.conditions["channel"]) == (False, "PE-A")
    curves = suggest_histograms(Gatherer(experiment.roster))
    assert set(curves.left_out) == {stained.id, unstained.id}


def test_a_picked_file_that_cannot_be_used_is_refused_by_name(run, tmp_path):
    (tmp_path / "other.csv").write_text("name,Dose,Day\nX.fcs,1,2\nY.fcs,3,4\nZ.fcs,5,6\nW.fcs,7,8\n")
    with pytest.raises(FlowvizError, match=r"other\.csv.*No row of the sheet"):
        open_experiment([run, tmp_path / "other.csv"])
    with pytest.raises(FlowvizError, match="no table of events"):
        open_experiment(run / "3.csv")


def test_a_picked_table_of_events_may_name_its_cells(tmp_path):
    cells = pd.DataFrame(events(0)[:300], columns=NAMES, index=[f"cell{n}" for n in range(300)])
    cells.to_csv(tmp_path / "cells.csv")
    assert open_experiment(tmp_path / "cells.csv").counts()["count"][0] == 300


def test_no_path_in_a_zip_is_followed(folder, tmp_path):  # noqa: F811
    with zipfile.ZipFile(tmp_path / "run.zip", "w") as archive:
        archive.writestr("../escaped.fcs", (folder / "A1.fcs").read_bytes())
    assert [tube.name for tube in open_experiment(tmp_path / "run.zip").tubes()] == ["escaped.fcs"]
    assert not list(tmp_path.parent.glob("**/escaped.fcs"))
