from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import multivariate_t

import flowviz
from flowviz import FlowvizError
from flowviz.analysis.modes import search_modes
from flowviz.analysis.settings import ModeSearch
from flowviz.cytometry.gates import Boolean, Dimension, Gate, GateSet, Operand, Rectangle
from flowviz.cytometry.gates.classifier import Classifier, Cloud
from flowviz.experiment.edits import gates as edits
from flowviz.experiment.edits.gate_tree import copy_subtree
from flowviz.experiment.edits.modes import keep_modes
from flowviz.experiment.following import check_followable
from flowviz.io.gatingml import read_gates, write_gates
from tests.fcs_writer import spillover_keyword, write_fcs
from tests.samples import LABELS, NAMES, SPILL, t_cell_events, write_t_cells

KEPT = {"CD4 T": 1, "Others": [2, 3]}
LARGE = Gate("large", "Large", None, Rectangle((Dimension("FSC-A"),), ((70_000, None),)))


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "tubes").mkdir()
    for seed in range(3):
        write_t_cells(folder / f"tube {seed}.fcs", 1500, seed)
    return folder


@pytest.fixture
def kept(folder):
    experiment = flowviz.open_experiment(folder)
    experiment.edit(lambda document: edits.add_gate(document, LARGE), "Gate")
    experiment.keep_modes(found := experiment.find_modes("Large"), KEPT)
    return experiment, found


def counts_of(experiment, population):
    counts = experiment.counts()
    return counts[counts.population == population]["count"].tolist()


def id_of(experiment, name):
    return next(each.id for each in experiment.document.gates.populations if each.name == name)


def test_the_classifier_picks_the_densest_student_t_within_its_fence():
    rng = np.random.default_rng(0)
    points, clouds, densities, inside = rng.normal(0, 3, (3, 500)), [], [], []
    for weight in (1, 5, 0.2):
        centre, white = (
            rng.normal(0, 2, 3),
            np.tril(rng.normal(0, 0.3, (3, 3)), -1) + np.diag(rng.uniform(0.5, 2, 3)),
        )
        height = np.log(weight * np.linalg.det(white))
        clouds.append(Cloud(tuple(centre), tuple(white[np.tril_indices(3)]), height, 30.0, 8.0))
        densities.append(weight * multivariate_t(centre, np.linalg.inv(white.T @ white), 8).pdf(points.T))
        inside.append(((white @ (points - centre[:, None])) ** 2).sum(axis=0) <= 30)
    best = np.argmax(densities, axis=0)
    expected = np.where(np.array(inside)[best, np.arange(500)], best, -1)
    assert set(expected) == {-1, 0, 1, 2}
    assert (Classifier(tuple(clouds)).judge(points)[0] == expected).all()


def test_kept_populations_have_the_searchs_counts_also_when_saved_and_exported(kept, tmp_path):
    experiment, found = kept
    table = found.by_sample()
    assert found.to_frame().phenotype.tolist() == ["CD4+ CD8−", "CD4− CD8+", "CD4− CD8−"]
    assert table.sum(axis=1).tolist() == counts_of(experiment, "Large")
    experiment.save(tmp_path / "saved.flowviz")
    for each in (experiment, flowviz.open_experiment(tmp_path / "saved.flowviz")):
        assert counts_of(each, "Large/CD4 T") == table[1].tolist()
        assert counts_of(each, "Large/Others") == (table[2] + table[3]).tolist()
    experiment.export_events(tmp_path / "cd4.fcs", "CD4 T", "tube 1.fcs")
    assert next(flowviz.open_experiment(tmp_path / "cd4.fcs").tubes()).sample.n_events == table[1].iloc[1]
    assert experiment.document.model_dump_json().count('"classifier"') == 1


def test_each_tube_is_under_its_own_matrix_and_gates_and_controls_are_left_out(folder):
    write_t_cells(folder / "Unstained control.fcs", 1500, 9)
    events, strong = t_cell_events(1500, 0), [[1, 0.9], [0.03, 1]]
    events[:, 2:] = events[:, 2:] @ np.linalg.inv(SPILL) @ strong
    write_fcs(
        folder / "tube 3.fcs", events, NAMES, LABELS, {"$SPILLOVER": spillover_keyword(NAMES[2:], strong)}
    )
    write_t_cells(folder / "tube 4.fcs", 1500, 4, labels=["", "", "CD8", "CD4"])
    experiment = flowviz.open_experiment(folder)
    experiment.edit(lambda document: edits.add_gate(document, LARGE), "Gate")
    experiment.adjust_gate("Large", {"FSC-A": (1e9, None)}, sample="tube 1.fcs")
    found = experiment.find_modes("Large")
    table = found.by_sample()
    assert list(table.index) == [f"tube {n}.fcs" for n in range(4)]
    assert table.iloc[3].tolist() == table.iloc[0].tolist()
    assert table.iloc[1].sum() == 0 < table.iloc[2].sum()
    assert ["swapped" in why for why in found.left_out.values()] == [True]


def test_a_tube_that_was_not_searched_is_counted_and_gated_further(folder):
    experiment = flowviz.open_experiment(folder)
    found = experiment.find_modes(sample="tube 0.fcs", together=False)
    experiment.keep_modes(found, KEPT)
    within = replace(LARGE, parent=id_of(experiment, "CD4 T"))
    experiment.edit(lambda document: edits.add_gate(document, within), "Gate")
    events = t_cell_events(1500, 2)
    truth = (events[:, 2:] @ np.linalg.inv(SPILL))[:, 0] > 1000
    assert list(found.by_sample().index) == ["tube 0.fcs"]
    assert counts_of(experiment, "CD4 T")[2] == pytest.approx(truth.sum(), abs=3)
    assert counts_of(experiment, "CD4 T/Large")[2] == pytest.approx(
        (truth & (events[:, 0] >= 7e4)).sum(), abs=3
    )


@pytest.mark.parametrize("kind", ["gaps", "log display", "far from zero", "constant"])
def test_one_tubes_modes_are_kept_event_for_event(kind):
    rng = np.random.default_rng(1)
    values = t_cell_events(4000)[:, 2:] @ np.linalg.inv(SPILL)
    if kind == "gaps":
        values[:30, 0] = np.tile([np.nan, np.inf, -np.inf], 10)
    elif kind == "log display":
        values = np.round(np.log10(values.clip(0) + 1) / 4.5 * 1023).clip(0, 1023)
    elif kind == "far from zero":
        values = 1.7e9 + rng.normal(size=(4000, 2)) + 5 * (values > 1000)
    else:
        values = np.column_stack([values, np.ones(4000)])
    names = ["Time", "Time2"] if kind == "far from zero" else ["CD4", "CD8", "CD3"][: values.shape[1]]
    experiment = flowviz.open_experiment([flowviz.Sample.from_array(values, names)])
    found = search_modes(next(experiment.tubes()).sample, ModeSearch(channels=tuple(names)))
    assert bool(found.summary.keepable.classifier.displays) == (kind == "log display")
    wanted = {f"Mode {n}": n for n in range(1, len(found.summary.modes) + 1)}
    experiment.edit(lambda document: keep_modes(document, found.summary, None, wanted), "Keep")
    tube = next(experiment.tubes())
    masks = list(tube.gates.masks(tube.sample).values())
    assert len(masks) >= 3
    assert all((mask == (found.labels == n)).all() for n, mask in enumerate(masks))
    assert [mode.count for mode in found.summary.modes] == [mask.sum() for mask in masks]
    assert len(experiment.find_modes(channels=names).summary.modes) == len(masks)


def test_kept_modes_are_updated_renamed_copied_and_removed_one_by_one(kept):
    experiment, found = kept
    table, cd4, others = found.by_sample(), id_of(experiment, "CD4 T"), id_of(experiment, "Others")
    experiment.keep_modes(found, {"Helpers": 1, "Others": 3, "CD8 T": 2})
    assert (id_of(experiment, "Helpers"), id_of(experiment, "Others")) == (cd4, others)
    experiment.edit(lambda document: edits.rename_gate(document, cd4, "Th"), "Rename")
    experiment.edit(lambda document: edits.add_gate(document, replace(LARGE, id="in", parent=others)), "Gate")
    experiment.edit(lambda document: edits.remove_gate(document, others), "Delete")
    experiment.keep_modes(found, {"Neither": 3})
    assert id_of(experiment, "Neither") != others  # which a table may still refer to
    experiment.edit(lambda document: copy_subtree(document, cd4, "large"), "Copy")
    names = [each.name for each in experiment.document.gates.populations]
    assert names[:4] == ["Large", "Th", "CD8 T", "Neither"]
    assert len(set(names)) == 7
    assert (
        counts_of(experiment, f"Large/{names[4]}") == counts_of(experiment, "Large/Th") == table[1].tolist()
    )


def test_other_formats_get_the_rest_of_the_tree_and_name_all_that_is_left_out(kept, tmp_path, caplog):
    experiment, cd4 = kept[0], id_of(kept[0], "CD4 T")
    beside = replace(LARGE, id="beside", name="Beside", parent="large")
    both = Gate("both", "Both", "large", Boolean("and", (Operand("beside"), Operand(cd4))))
    for gate in (replace(LARGE, id="within", name="Within", parent=cd4), beside, both):
        experiment.edit(lambda document, gate=gate: edits.add_gate(document, gate), "Gate")
    assert read_gates(write_gates(experiment.document.gates)).gates == (LARGE, beside)
    for notes in (caplog.text, " ".join(experiment.export_flowjo(tmp_path / "tubes" / "out.wsp"))):
        assert "“CD4 T” is left out, and with it 'Within', 'Both'. It was kept from modes" in notes
        assert "“Others” is left out. It was kept from modes" in notes
    again = flowviz.open_experiment(tmp_path / "tubes" / "out.wsp")
    assert counts_of(again, "Large/Beside") == counts_of(experiment, "Large/Beside")
    with pytest.raises(FlowvizError, match=r"none of these gates.*CD4 T.*Others"):
        write_gates(GateSet((replace(experiment.document.gates.gate(cd4), parent=None),)))


def test_what_cannot_be_done_with_a_kept_mode_is_refused(kept):
    experiment, found = kept
    for to in ({"CD4": (0, 1)}, LARGE.shape):
        with pytest.raises(FlowvizError, match="no outline"):
            experiment.adjust_gate("CD4 T", to, sample="tube 0.fcs")
    for wrong in (0, 4, [], "1", [1, 2.5]):
        with pytest.raises(FlowvizError, match="numbered from 1 to 3"):
            experiment.keep_modes(found, {"More": wrong})
    with pytest.raises(FlowvizError, match="already a population"):
        experiment.keep_modes(experiment.find_modes(), {"Large": 1})


def test_a_kept_mode_is_not_followed_as_a_gate_that_drifts(kept):
    experiment, _ = kept
    tube = next(experiment.tubes())
    with pytest.raises(FlowvizError, match="CD4 T"):
        check_followable(tube, id_of(experiment, "CD4 T"), tube.plane("FITC-A", "PE-A"))
