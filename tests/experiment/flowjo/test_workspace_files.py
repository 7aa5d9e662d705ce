"""Finding a workspace's files, from the library, the commands and the page."""

import csv
import zipfile

import pytest

import flowviz
from flowviz.cli import main
from flowviz.web.pages import export, import_report
from tests import workspaces as w
from tests.fcs_writer import fcs_bytes
from tests.samples import NAMES, t_cell_events, write_t_cells
from tests.tabs import visiting


@pytest.fixture
def run(tmp_path):
    """A folder with a workspace and three tubes of equal size, each with its own gate and its saved count."""
    folder, samples = tmp_path / "run", []
    folder.mkdir()
    for n, name in enumerate("abc"):
        tube = write_t_cells(folder / f"{name}.fcs", 500, n, keywords={"$BTIM": f"10:0{n}:00"})
        end = 70_000 + 9000 * n
        count = (flowviz.read(tube).values("FSC-A") >= end).sum()
        samples.append(w.sample(tube, w.population("big", w.rectangle(("FSC-A", end)), count=count)))
    w.write_workspace(folder / "w.wsp", *samples)
    return folder


def statuses(source):
    report = flowviz.open_experiment(source).flowjo_report().query("population == 'big'")
    return dict(zip(report["sample"], report["status"], strict=True))


ALL_EQUAL = dict.fromkeys(["a.fcs", "b.fcs", "c.fcs"], "equal")


def test_files_are_found_when_renamed_swapped_or_in_a_subfolder(run):
    (run / "sub").mkdir()
    (run / "a.fcs").rename(run / "sub" / "other.fcs")
    (run / "b.fcs").rename(run / "a.fcs")
    assert statuses(run / "w.wsp") == statuses(run) == ALL_EQUAL
    experiment = flowviz.open_experiment(run / "w.wsp")
    assert "Linked under another name" in experiment.report
    notes = experiment.flowjo_report().query("population == 'All events'")["explanation"]
    assert notes.tolist() == ["Its file is other.fcs.", "Its file is a.fcs.", ""]


@pytest.mark.parametrize("name", ["run.zip", "run.acs"])
def test_an_archive_opens(run, tmp_path, name):
    with zipfile.ZipFile(tmp_path / name, "w") as archive:
        archive.writestr("TOC1.xml", "<TOC/>")
        for path in run.iterdir():
            archive.write(path, path.name)
    assert statuses(tmp_path / name) == ALL_EQUAL


def test_another_recording_under_the_same_name_is_not_taken(run):
    write_t_cells(run / "c.fcs", 500, 9, keywords={"$BTIM": "11:00:00"})
    assert statuses(run / "w.wsp") == ALL_EQUAL | {"c.fcs": "file missing"}


def test_files_that_nothing_tells_apart_are_not_guessed(tmp_path):
    tubes = [write_t_cells(tmp_path / f"{n}.fcs", 500, n) for n in range(2)]
    path = w.write_workspace(tmp_path / "w.wsp", *map(w.sample, tubes))
    tubes[0].rename(tmp_path / "renamed.fcs")
    assert [entry.name for entry in flowviz.open_experiment(path).document.samples] == ["1.fcs"]


def test_no_path_in_a_workspace_is_followed(tmp_path):
    tube = write_t_cells(tmp_path / "a.fcs")
    (tmp_path / "inner").mkdir()
    samples = [w.sample(tube, uri=uri) for uri in (tube.as_uri(), "file:../a.fcs")]
    document = flowviz.open_experiment(w.write_workspace(tmp_path / "inner" / "w.wsp", *samples)).document
    assert (len(document.samples), len(document.awaited)) == (0, 2)


def test_the_dataset_that_flowjo_read_is_the_one_linked(tmp_path):
    first = fcs_bytes(t_cell_events(40), NAMES, chained=True)
    (tube := tmp_path / "a.lmd").write_bytes(first + fcs_bytes(t_cell_events(70), NAMES))
    experiment = flowviz.open_experiment(w.write_workspace(tmp_path / "w.wsp", w.sample(tube, dataset=1)))
    assert w.counts_of(experiment) == {("a.lmd", "All events"): 70}


def test_the_commands_take_a_workspace(run, tmp_path, capsys):
    workspace, table = str(run / "w.wsp"), tmp_path / "report.csv"
    assert main(["flowjo", workspace, "-o", str(table)]) == 0
    assert "3 of 3 counts equal FlowJo's." in capsys.readouterr().out
    assert {row["status"] for row in csv.DictReader(table.read_text("utf-8-sig").splitlines())} == {"equal"}
    options = ["--population", "big", "--figure", "log", "-o", str(tmp_path / "map.svg")]
    assert main(["plot", workspace, *options]) == 0
    assert len(list(tmp_path.glob("map-*.svg"))) == 3
    assert main(["modes", workspace]) == 0
    assert "c.fcs" in capsys.readouterr().out
    assert main(["export", workspace, "-o", str(run / "back.wsp")]) == 0
    assert statuses(run / "back.wsp") == ALL_EQUAL


def test_the_page_links_files_that_come_before_or_after(run, tmp_path):
    with visiting(tmp_path / "data") as visit:

        def headline():
            return visit.texts(import_report.show_import_report, "import-summary")[0]

        visit.drop(run / "a.fcs")
        visit.drop(run / "w.wsp")
        assert headline() == "1 of 1 counts equal FlowJo's. In missing files: 2."
        visit.drop((run / "b.fcs").rename(run / "late.fcs"), run / "c.fcs")
        assert headline() == "3 of 3 counts equal FlowJo's."
        (run / "back.wsp").write_bytes(b"".join(visit.run(export.save_flowjo).download.chunks))
    assert statuses(run / "back.wsp") == ALL_EQUAL
