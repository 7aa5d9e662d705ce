import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from flowviz.analysis.modes import choose, events_of, findings
from flowviz.analysis.saved import load_analysis
from flowviz.analysis.settings import ModeSearch
from flowviz.web.storage import migration
from flowviz.web.storage.experiments import EXAMPLE, Experiments
from flowviz.web.view import TabView, panel_key
from flowviz.web.workspace import Workspace
from tests.version_1 import RELEASED, counts_of, unpack


@pytest.fixture
def workspaces(tmp_path):
    return unpack(tmp_path) / "data" / "workspaces"


@pytest.fixture
def local(workspaces):
    return Workspace(workspaces / "local")


def opened(workspace, digit):
    state = workspace.views.read(str(digit) * 16).state
    view = TabView.parse({name: state[name] for name in TabView.model_fields})
    return view, Experiments(workspace).open(view.focus.experiment)


@pytest.mark.parametrize("old", RELEASED["views"], ids=lambda view: view["about"])
def test_every_view_opens_with_the_counts_that_the_released_code_gave(workspaces, old):
    workspace = Workspace(workspaces / old["workspace"])
    view, experiment = opened(workspace, old["id"][0])
    experiment.tube(view.focus.sample)
    for sample, counts in old["counts"].items():
        if view.focus.experiment != EXAMPLE or sample.startswith("simulated"):
            assert counts_of(experiment.tube(sample)) == counts


def test_views_with_different_work_become_experiments_and_the_latest_is_listed_first(local):
    experiments = Experiments(local)
    ids = [opened(local, digit)[0].focus.experiment for digit in range(9)]
    assert ids[1] == EXAMPLE
    assert ids[3] == ids[4] == ids[5]
    assert experiments.ids() == [ids[digit] for digit in (8, 7, 6, 5, 2, 0, 1)]
    assert local.views.latest().id == "8" * 16


def test_no_edited_matrix_is_lost(local):
    def given(digit):
        document = opened(local, digit)[1].document
        return {
            (entry.name, dataset): document.matrices[key].matrix.rows[0][1]
            for entry in document.samples
            for dataset, key in entry.matrices.items()
        }

    assert given(6) == {("B10.fcs", 0): 0.02, ("B2.fcs", 0): 0.225}
    assert given(7) == {("two datasets.lmd", 0): 0.15, ("two datasets.lmd", 1): 0.18}
    assert list(given(2).values()) == [0.1]
    [of_removed] = opened(local, 0)[1].document.matrices.values()
    assert (of_removed.name, of_removed.matrix.rows) == (
        "Edited for a removed sample",
        ((1, 0.33), (0.04, 1)),
    )


def test_a_gate_that_was_counted_under_another_matrix_is_marked(local):
    view, experiment = opened(local, 6)
    tube = experiment.tube(view.focus.sample)
    assert (tube.name, tube.compensation, tube.matrix.rows[0][1]) == ("B2.fcs", "none", 0.225)
    assert experiment.document.pins.keys() == {"gate2", "gate3"}
    assert tube.pinned == {"gate2_00", "gate2_01", "gate2_10", "gate2_11", "gate3"}


def test_display_settings_scales_and_the_population_on_show_are_kept(local):
    os.utime(local.folder / "views" / f"{'4' * 16}.json", (2e9, 2e9))  # of one experiment's views, the latest
    view, experiment = opened(local, 4)
    tube = experiment.tube(view.focus.sample)
    assert (view.smoothing.factor, view.contours.style, view.focus.population) == (2, "filled", "gate1")
    assert view.focus.channels == {panel_key(tube.sample): ("FITC-A", "PE-A")}
    assert (tube.axis("FITC-A").scale, tube.axis("FITC-A").cofactor) == ("arcsinh", 150)


def test_a_chosen_mode_holds_the_same_cells(local):
    view, experiment = opened(local, 8)
    tube = experiment.tube(view.focus.sample)
    options = view.modes.options.but(channels=view.modes.channels[panel_key(tube.sample)])
    within = tube.plane("FSC-A", "SSC-A", view.focus.population).selection.essential()
    search = ModeSearch(within=within, compensation=tube.compensation, **dict(options))
    choice = choose(tube.sample, search, findings(tube.sample, search).summary, view.focus.mode.index)
    assert choice.digest == view.focus.mode.digest
    assert events_of(tube.sample, choice).sum() == RELEASED["mode_events"]


def test_a_workspace_with_samples_and_no_view_gets_its_experiment(workspaces):
    experiments = Experiments(Workspace(workspaces / RELEASED["workspace_without_views"]))
    own, example = experiments.ids()
    assert [(tube.name, tube.sample.n_events) for tube in experiments.open(own).tubes()] == [
        ("shared.fcs", 500)
    ]
    assert example == EXAMPLE


def test_a_crash_changes_no_old_file_and_the_next_use_starts_again(local, monkeypatch):
    before = {path: path.read_bytes() for path in local.folder.rglob("*") if path.is_file()}
    with monkeypatch.context() as patch:
        patch.setattr(migration, "flush", lambda _: sys.exit())
        with pytest.raises(SystemExit):
            Experiments(local).ids()
    assert len(Experiments(local).ids()) == 7
    assert {path: path.read_bytes() for path in before} == before


def test_two_processes_that_start_at_once_get_the_same_experiments(local):
    script = (
        "import sys, pathlib; from tests.server.test_migration import *; print(flush=True)\n"
        "print(*Experiments(Workspace(pathlib.Path(sys.argv[1]))).ids())"
    )
    with subprocess.Popen([sys.executable, "-c", script, local.folder], stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        assert Experiments(local).ids() == other.stdout.read().decode().split()


def test_deleting_an_old_view_before_anything_else_loses_no_gates(local):
    for view_id in local.views.ids():
        local.views.delete(view_id)
    assert len(Experiments(local).ids()) == 7


def test_a_mistyped_setting_or_a_damaged_view_costs_no_gates(local):
    path = local.folder / "views" / f"{'8' * 16}.json"
    record = json.loads(path.read_bytes())
    record["state"]["view"]["smoothing"] |= {"factor": 500, "estimator": "gaussian"}
    record["state"]["view"]["plane"]["x"] = {"channel": None}
    record["state"] |= {"modes": {"options": {"bins": 2.5}}, "maps": 7, "matrices": {"x": 1, "y/0": []}}
    path.write_text(json.dumps(record))
    (local.folder / "views" / f"{'b' * 16}.json").write_text("[")
    view, experiment = opened(local, 8)
    assert (view.smoothing.factor, view.smoothing.estimator) == (1, "gaussian")
    assert counts_of(experiment.tube(view.focus.sample)) == RELEASED["views"][8]["counts"][view.focus.sample]


def test_a_workspace_with_only_simulated_samples_keeps_its_gates(tmp_path):
    (tmp_path / "views").mkdir()
    shutil.copy(Path(__file__).with_name("view-format-1.json"), tmp_path / "views" / f"{'a' * 16}.json")
    view, experiment = opened(Workspace(tmp_path), "a")
    tube = experiment.tube(view.focus.sample)
    assert [gate.shape.kind for gate in tube.gates.gates] == [
        "rectangle",
        "polygon",
        "ellipsoid",
        "quadrants",
    ]
    assert (tube.id, tube.compensation.rows[0][1], view.smoothing.factor) == ("simulated-spleen", 0.2, 2)
    assert not tube.pinned


def test_version_2_opens_whole(local):
    stored, experiments = Path(__file__).parents[1] / "version-2", Experiments(local)
    experiments.ids()
    shutil.copytree(stored / "experiment", local.folder / "experiments" / ("c" * 16))
    experiment = experiments.open("c" * 16)
    counts = {tube.id: counts_of(tube) for tube in experiment.tubes()}
    assert counts == json.loads((stored / "counts.json").read_bytes())
    assert (experiment.document.panel[-1].marker, experiment.undo()) == ("CD8a", "Adjust")
    assert {tube.id: counts_of(tube) for tube in experiment.tubes()} == RELEASED["views"][6]["counts"]
    saved = (stored / "analysis.json", local.folder.parents[2] / "edited-matrix.json")
    assert len({load_analysis(path.read_bytes()).model_dump_json() for path in saved}) == 1
