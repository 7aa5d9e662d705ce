import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from flowviz import FlowvizError
from flowviz.cytometry.gates import Dimension, Gate, Rectangle
from flowviz.experiment import history
from flowviz.experiment.edits.gates import add_gate, rename_gate
from flowviz.experiment.edits.samples import add_samples, remove_samples, rename_experiment
from flowviz.web.storage import experiments as experiments_module
from flowviz.web.storage import experiments_folder
from flowviz.web.storage.experiments import EXAMPLE, Experiments, sample_entries
from flowviz.web.workspace import Workspace
from tests.fcs_writer import fcs_bytes
from tests.samples import NAMES, t_cell_events
from tests.server.lab import store


def with_gate(document, low=90_000):
    key = document.gates.unused_id()
    return add_gate(document, Gate(key, key, None, Rectangle((Dimension("FSC-A"),), ((low, None),))))


def upload(experiments, experiment_id, name):
    entries = [store(experiments.workspace, name, fcs_bytes(t_cell_events(200), NAMES))]
    if experiment_id:
        experiments.open(experiment_id).edit(lambda d: add_samples(d, sample_entries(entries)), f"Add {name}")
    return entries[0].id


@pytest.fixture
def experiments(tmp_path):
    return Experiments(Workspace(tmp_path / "workspace"))


def test_every_workspace_has_the_example_and_it_can_be_gated(experiments):
    assert experiments.ids() == [EXAMPLE]
    example = experiments.open(EXAMPLE)
    example.edit(with_gate, "Add a gate")
    tube = example.tube("simulated-t-cells")
    assert 0 < tube.count("gate1").events == (tube.sample.values("FSC-A") >= 90_000).sum()
    with pytest.raises(FlowvizError, match="built in"):
        experiments.delete(EXAMPLE)


def test_edits_and_undo_survive_a_restart(experiments):
    key = experiments.create("Doses")
    upload(experiments, key, "a.fcs")
    experiment = experiments.open(key)
    experiment.edit(with_gate, "Add a gate")
    written = experiment.edit(lambda d: rename_gate(d, "gate1", "Cells"), "Rename")
    experiments_folder._documents.clear()
    again = Experiments(Workspace(experiments.workspace.folder)).open(key)
    assert again.document == written
    assert (again.undo(), again.undo_label, again.redo_label) == ("Rename", "Add a gate", "Rename")
    assert experiment.document.gates.gates[0].name == "gate1"
    assert experiments.revision(key) == experiment.document.revision == 4
    assert [(each.name, each.n_samples) for each in experiments.listing()][:-1] == [("Doses", 1)]


def test_no_edit_is_lost_between_threads_and_processes(experiments):
    key = experiments.create("Shared")
    script = (
        "import sys, pathlib; from tests.server.test_experiments import *\n"
        "experiment = Experiments(Workspace(pathlib.Path(sys.argv[1]))).open(sys.argv[2])\n"
        "print(flush=True)\n"
        "for _ in range(10): experiment.edit(with_gate, 'Add')"
    )
    command = [sys.executable, "-c", script, experiments.workspace.folder, key]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as other, ThreadPoolExecutor(3) as pool:
        other.stdout.readline()
        list(pool.map(lambda _: experiments.open(key).edit(with_gate, "Add"), range(12)))
    assert len(experiments.open(key).document.gates.gates) == experiments.revision(key) == 22


@pytest.mark.parametrize("failing", [1, 2])
def test_a_crash_in_an_edit_leaves_the_experiment_as_it_was(experiments, monkeypatch, failing):
    experiment = experiments.open(experiments.create("Safe"))
    before, write, calls = experiment.edit(with_gate, "Add"), experiments_folder.write_record, []

    def crash(*arguments):
        calls.append(arguments)
        if len(calls) == failing:
            raise KeyboardInterrupt
        write(*arguments)

    monkeypatch.setattr(experiments_folder, "write_record", crash)
    with pytest.raises(KeyboardInterrupt):
        experiment.edit(with_gate, "Add")
    assert experiment.document == before
    assert len(experiment.edit(with_gate, "Add").gates.gates) == 2


@pytest.mark.parametrize(
    ("module", "limit", "value", "undos"),
    [(history, "MOST_STEPS", 3, 3), (experiments_folder, "MOST_HISTORY_BYTES", 1, 1)],
)
def test_the_history_is_bounded(experiments, monkeypatch, module, limit, value, undos):
    monkeypatch.setattr(module, limit, value)
    key = experiments.create("0")
    experiment = experiments.open(key)
    for number in range(1, 7):
        experiment.edit(lambda d, n=number: rename_experiment(d, str(n)), "Rename")
    assert len(list((experiments.workspace.folder / "experiments" / key).iterdir())) == undos + 2
    assert len(list(iter(experiment.undo, None))) == undos
    assert experiments.listing()[0].name == str(6 - undos)


def test_a_deleted_experiment_comes_back_whole_and_a_copy_is_independent(experiments):
    key = experiments.create("First")
    experiment = experiments.open(key)
    experiment.edit(with_gate, "Add")
    copy = experiments.duplicate(key)
    experiments.open(copy).edit(with_gate, "Add")
    experiments.delete(key)
    assert (experiments.ids(), experiments.revision(key)) == ([copy, EXAMPLE], None)
    assert [each.name for each in experiments.listing(deleted=True)] == ["First"]
    with pytest.raises(FlowvizError, match="no longer"):
        experiment.edit(with_gate, "From a tab that is still open")
    experiments.restore(key)
    assert (len(experiment.document.gates.gates), experiment.undo_label) == (1, "Add")


@pytest.mark.parametrize("key", ["", "../example", "0" * 16, None])
def test_an_unknown_id_is_refused(experiments, key):
    assert experiments.revision(key) is None
    with pytest.raises(FlowvizError, match="no longer"):
        experiments.open(key)


def test_files_are_freed_only_when_nothing_can_need_them(experiments, monkeypatch):
    key, deleted = experiments.create("Kept"), experiments.create("Deleted")
    kept, removed = upload(experiments, key, "kept.fcs"), upload(experiments, key, "removed.fcs")
    upload(experiments, deleted, "of deleted.fcs")
    upload(experiments, None, "stray.fcs")
    experiment = experiments.open(key)
    experiment.edit(lambda d: remove_samples(d, [removed]), "Remove")
    experiment.edit(with_gate, "Add")
    experiments.delete(deleted)
    assert experiments.unneeded_files() == []  # the stray one may be about to be added
    monkeypatch.setattr(experiments_module, "FRESH_SECONDS", 0)
    assert [entry.name for entry in experiments.free_unneeded_files()] == ["stray.fcs"]
    experiment.undo(), experiment.undo()
    assert experiment.tube(removed).sample.n_events == 200
    experiment.redo(), experiment.redo()

    assert experiments.removed_files() == experiments.empty_trash() != []
    assert (experiments.workspace.stored_ids(), experiments.listing(deleted=True)) == ([kept], [])
    assert list(iter(experiment.undo, None)) == ["Add"]


def test_a_damaged_experiment_hides_no_other_and_frees_no_file(experiments, monkeypatch):
    monkeypatch.setattr(experiments_module, "FRESH_SECONDS", 0)
    damaged, sound = experiments.create("Damaged"), experiments.create("Sound")
    file = upload(experiments, damaged, "a.fcs")
    (experiments.workspace.folder / "experiments" / damaged / "history.json").write_text("")
    assert experiments.ids() == [sound, EXAMPLE]
    with pytest.raises(FlowvizError, match="damaged"):
        experiments.empty_trash()
    assert experiments.workspace.stored_ids() == [file]
