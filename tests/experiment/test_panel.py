from dataclasses import replace

import numpy as np
import pytest

import flowviz
from flowviz import FlowvizError, Sample, open_experiment
from flowviz.analysis import cache
from flowviz.analysis.axes import resolve_axis
from flowviz.analysis.channel_choice import default_plane
from flowviz.cytometry.gates import Dimension, Gate, GateSet, Rectangle
from flowviz.cytometry.matrix_choice import NamedMatrix, compensate
from flowviz.experiment import Group
from flowviz.experiment.edits import gates, panel, samples
from flowviz.experiment.peers import LOOKED_AT
from flowviz.experiment.tables import statistics_csv
from tests.reference import DATA, needs_reference_data

NAMES = ["FSC-A", "SSC-A", "FITC-A", "PE-A"]
USUAL = ["", "", "CD4", "CD8"]


def tube(seed, labels=USUAL, gain=1.0, names=NAMES):
    events = np.random.default_rng(seed).normal([5e4, 3e4, 900, 0], [6e3, 4e3, 300, 60], (600, 4)) * gain
    return Sample.from_array(events[:, : len(names)], names, labels=labels[: len(names)], name=f"t{seed}")


def above(channel, low):
    return Rectangle((Dimension(channel, "file"),), ((low, None),))


TREE = GateSet(
    (Gate("cells", "Cells", None, above("FSC-A", 45e3)), Gate("t", "T", "cells", above("FITC-A", 800)))
)


def do(experiment, edit, *arguments):
    experiment.edit(lambda document: edit(document, *arguments), "Edit")


def test_a_marker_named_once_labels_and_finds_the_channel_in_every_tube():
    tubes = [tube(n, ["", "", "B525", ""]) for n in range(2)]
    experiment = open_experiment(tubes)
    experiment.load_gates(GateSet((Gate("t", "T", None, above("B525", 800)),)))
    before = experiment.counts()["count"].tolist()
    do(experiment, panel.set_markers, {"FITC-A": "CD4", "PE-A": "CD8", "Dye": "CD3"})
    one = experiment.tube("t1")
    assert resolve_axis(one.sample, one.axis("FITC-A"), "file").title == "CD4 FITC-A"
    assert one.default_channels == ("FITC-A", "PE-A")
    medians = experiment.statistics(["CD4"]).query("population == 'All events'")["median"]
    assert medians.tolist() == pytest.approx([np.median(each.values("FITC-A")) for each in tubes])
    assert b"Median CD4 FITC-A" in statistics_csv([one])
    assert experiment.counts()["count"].tolist() == before  # a gate may name the file's own label
    unmixing = NamedMatrix(("FITC-A", "PE-A"), ((1.0, 0.2),), ("Dye",))
    assert compensate(one.sample, unmixing).channel("CD3").name == "Dye"
    do(experiment, samples.add_column, "Dose")
    assert experiment.tube("t1").sample is one.sample


def test_closing_a_file_drops_the_results_of_its_relabelled_copies():
    sample = tube(0)
    asked = sample.with_markers({"PE-A": "CD3"}), default_plane(sample).x, "file"
    resolve_axis(*asked)
    assert cache.cached_result(resolve_axis, *asked)
    cache.forget(sample)
    assert cache.cached_result(resolve_axis, *asked) is None


def test_axes_hold_still_and_suit_every_tube_while_a_lone_tube_keeps_its_own():
    tubes = [tube(n, gain=1 + n) for n in range(3)]
    experiment = open_experiment([*tubes, tube(9, names=["a", "b"])])
    drawn = [resolve_axis(t.sample, t.plane("FSC-A", "PE-A").x, "file") for t in list(experiment.tubes())[:3]]
    own = [resolve_axis(each, experiment.tube("t0").axis("FSC-A"), "file") for each in tubes]
    assert len(set(own)) == 3
    assert len(set(drawn)) == 1
    assert drawn[0].limits[1] >= max(each.values("FSC-A").max() for each in tubes)
    assert len({experiment.tube(f"t{n}").plane("FSC-A", "PE-A").y for n in range(3)}) == 1
    assert experiment.tube("t9").plane("a", "b").x == experiment.tube("t9").axis("a")


def test_the_look_is_bounded_and_is_taken_once():
    reads = []

    class Counted:
        def __init__(self, events):
            self.events = events

        def __len__(self):
            return len(self.events)

        def read(self, positions, rows):
            reads.append(self)
            return self.events.read(positions, rows)

    experiment = open_experiment(
        [replace(each, events=Counted(each.events)) for each in map(tube, range(40))]
    )
    reads.clear()
    first = experiment.tube("t0")
    first.plane(*first.default_channels)
    assert len(set(reads)) == LOOKED_AT
    reads.clear()
    do(experiment, samples.add_column, "Dose")
    experiment.tube("t0").plane(*first.default_channels)
    assert not reads


def test_swapped_labels_are_not_counted_until_the_user_accepts_them():
    odd = tube(0, ["", "", "CD8", "CD4"])
    experiment = open_experiment([odd, tube(1), tube(2, ["", "", "cd4 FITC", "CD8"])])
    experiment.load_gates(TREE)
    do(experiment, panel.set_marker, "FITC-A", "CD4")  # which must not hide the swap
    counts = experiment.counts()
    assert counts["count"].isna().tolist() == [False, False, True] + [False] * 6
    assert ["FITC-A is CD8 here and CD4 elsewhere" in note for note in counts.note] == [True] * 3 + [
        False
    ] * 6
    assert experiment.tube("t0").sample.channel("CD4").name == "PE-A"
    assert b"Not counted" in statistics_csv([experiment.tube("t0")])
    do(experiment, samples.accept_differences, ["t0"])
    inside = (odd.values("FSC-A") >= 45e3) & (odd.values("FITC-A") >= 800)
    assert (experiment.counts()["count"][2], experiment.flags()) == (inside.sum(), {})
    assert experiment.tube("t0").sample.channel("CD8").name == "PE-A"


def test_other_differences_are_flagged_and_still_counted():
    others = [tube(2, ["", "", "Isotype", "CD8"]), tube(3, names=NAMES[:3]), replace(tube(0), name="again")]
    experiment = open_experiment([tube(0), tube(1), *others])
    experiment.load_gates(TREE)
    assert experiment.counts()["count"].notna().all()
    assert experiment.flags() == {
        "again": ["It holds the same events as t0."],
        "t0": ["It holds the same events as again."],
        "t2": ["Its labels differ: FITC-A is Isotype here and CD4 elsewhere."],
        "t3": ["Its detectors differ from the other tubes’: it lacks PE-A."],
    }


def test_a_renamed_column_keeps_its_groups_gates_and_cannot_be_deleted_under_them():
    experiment = open_experiment([tube(0), tube(1)])
    experiment.load_gates(TREE)
    do(experiment, samples.set_conditions, {"t0": {"Dose": "5", "Day": "1"}})
    do(experiment, gates.reshape_gate, "t", above("FITC-A", 100), Group(column="Dose", value="5"))
    before = experiment.counts()["count"].tolist()
    do(experiment, samples.rename_column, "Dose", "OVA")
    do(experiment, samples.delete_column, "Day")
    assert experiment.counts()["count"].tolist() == before
    assert experiment.document.samples[0].conditions == {"OVA": "5"}
    with pytest.raises(FlowvizError, match="adjusted for a group"):
        do(experiment, samples.delete_column, "OVA")
    with pytest.raises(FlowvizError, match="already a column"):
        do(experiment, samples.add_column, "ova")


@needs_reference_data
def test_the_activation_tubes_open_on_cd4_and_cd8_with_the_same_axes():
    experiment = flowviz.open_experiment(DATA / "activation")
    experiment.load_markers(DATA / "activation/markers.csv")
    planes = {each.plane(*each.default_channels) for each in experiment.tubes()}
    assert [(each.x.channel, each.y.channel) for each in planes] == [
        ("Alexa Fluor 700-A", "Alexa Fluor 488-A")
    ]
    assert experiment.flags() == {}


@pytest.mark.parametrize(("n_usual", "flagged"), [(2, set()), (4, {"t8", "t9"})])
def test_another_panel_is_flagged_only_as_a_minority(n_usual, flagged):
    others = [tube(n, names=["FSC-A", "GFP"]) for n in (8, 9)]
    assert set(open_experiment([*map(tube, range(n_usual)), *others]).flags()) == flagged
