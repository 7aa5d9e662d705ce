import io
import shutil

import numpy as np
import pandas as pd
import pytest

import flowviz
from flowviz import FlowvizError, open_experiment
from flowviz.analysis.settings import View
from flowviz.cytometry.gates import Dimension, Gate, GateSet, Rectangle
from flowviz.cytometry.matrix_choice import NamedMatrix
from flowviz.experiment import OneSample
from flowviz.experiment.edits.compensation import assign_matrix, store_matrix, switch_compensation
from flowviz.experiment.edits.gates import reshape_gate
from flowviz.experiment.edits.samples import set_conditions
from flowviz.experiment.tables import statistics_csv
from flowviz.figures.legend import write_legend
from flowviz.io.gatingml import write_gates
from tests.samples import NAMES, SPILL, sample_of, t_cell_events, write_t_cells

WELLS = ["A1", "b2", "B10"]
OWN = NamedMatrix(("FITC-A", "PE-A"), ((1.0, 0.02), (0.03, 1.0)))
NOT_EVENTS = {
    "conditions.csv": "name,Dose,Day\n" + "".join(f"{well}.fcs,{n},1\n" for n, well in enumerate(WELLS * 1)),
    "plate map.csv": "Plate 1\n\nWell;Dose;Day\n" + "".join(f"W{n};0,{n};1\n" for n in range(384)),
    "numbers only.tsv": "Tube\tDose\n1\t0\n2\t5\n3\t50\n",
    "with a total.csv": "Tube,Cells,Beads\nA1,1,2\nB2,3,4\nB10,1,1\nTotal,5,7\n",
    "markers.csv": "Channel,Marker\nFITC-A,CD4\nPE-A,CD8\n",
    "matrix.csv": "FITC-A,PE-A\n1,0.2\n0.03,1\n",
    "named matrix.csv": ",FITC-A,PE-A\nFITC-A,100,20\nPE-A,3,100\n",
    "notes.txt": "Stained on day 2.\n",
    "empty.csv": "",
    "gates.xml": "<gates/>",
    "._A1.fcs": "left by a Mac",
}


def events(seed):
    return t_cell_events(2000, seed).astype(np.float32).astype(float)


def above(channel, low, under="file"):
    return Rectangle((Dimension(channel, under),), ((low, None),))


def tree(under="file"):
    cells = Gate("cells", "Cells", None, above("FSC-A", 80_000, "none"))
    return GateSet((cells, Gate("pe", "PE+", "cells", above("PE-A", 700, under))))


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "run 1").mkdir()
    for seed, well in enumerate(WELLS):
        write_t_cells(folder / f"{well}.fcs", 2000, seed)
    return folder


def names(source):
    return [tube.name for tube in open_experiment(source).tubes()]


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize("ending", ["fcs", "csv"])
def test_sheets_and_matrices_are_never_taken_for_events(folder, zipped, ending):
    if ending == "csv":
        for seed, well in enumerate(WELLS):
            (folder / f"{well}.fcs").unlink()
            pd.DataFrame(events(seed)[:50], columns=NAMES).assign(Tube=well).to_csv(folder / f"{well}.csv")
    for name, text in NOT_EVENTS.items():
        (folder / name).write_text(text)
    source = shutil.make_archive(folder, "zip", folder) if zipped else folder
    assert names(source) == [f"{well}.{ending}" for well in WELLS]
    assert open_experiment(source).document.name == "run 1"


def test_a_table_of_events_beside_fcs_files_is_a_sample(folder):
    pd.DataFrame(events(0)[:500, :2], columns=["Size", "GFP"]).to_csv(folder / "yeast.csv", index=False)
    assert names(folder)[-1] == "yeast.csv"


def test_lists_subfolders_and_repeated_names(folder, tmp_path):
    shutil.copytree(folder, tmp_path / "run 2")
    assert names(tmp_path)[2:4] == ["run 1/B10.fcs", "run 2/A1.fcs"]
    assert names([folder / "A1.fcs", str(tmp_path / "run 2" / "A1.fcs")]) == ["run 1/A1.fcs", "run 2/A1.fcs"]
    assert names([sample_of(A=[1, 2]), sample_of(A=[3])]) == ["Array", "Array (2)"]
    assert names(folder / "b2.fcs") == ["b2.fcs"]
    shutil.move(tmp_path / "run 2", folder / "controls")
    assert len(names(folder)) == 3


def test_what_cannot_be_opened_is_named(folder, tmp_path):
    (tmp_path / "bare").mkdir()
    (folder / "cut.fcs").write_bytes((folder / "A1.fcs").read_bytes()[:100])
    cases = [(folder, "cut.fcs"), (tmp_path / "bare", "holds no"), ([], "at least one"), ("absent", "absent")]
    for source, message in [*cases, ([3], "paths and Samples")]:
        with pytest.raises(FlowvizError, match=message):
            open_experiment(source)


@pytest.mark.parametrize(("under", "matrix"), [("file", SPILL), (OWN, OWN.rows), ("none", np.eye(2))])
def test_counts_and_statistics_equal_numpys(folder, tmp_path, under, matrix):
    (tmp_path / "gates.xml").write_bytes(write_gates(tree(under), flowviz.read(folder / "A1.fcs")))
    experiment = open_experiment(folder)
    experiment.load_gates(tmp_path / "gates.xml")
    counts, statistics = experiment.counts(), experiment.statistics(["CD8", "FSC-A"])
    assert list(counts.columns[:3]) == ["sample", "population", "count"]
    assert list(statistics.columns[:5]) == ["sample", "population", "channel", "median", "mean"]
    assert list(counts.population) == ["All events", "Cells", "Cells/PE+"] * 3
    for seed, well in enumerate(WELLS):
        raw = events(seed)
        cells = raw[:, 0] >= 80_000
        positive = cells & ((raw[:, 2:] @ np.linalg.inv(matrix))[:, 1] >= 700)
        rows = counts[counts["sample"] == f"{well}.fcs"]
        assert list(rows["count"]) == [2000, cells.sum(), positive.sum()]
        assert rows.percent_of_parent.iloc[2] == pytest.approx(100 * positive.sum() / cells.sum())
        shown = (raw[:, 2:] @ np.linalg.inv(SPILL if under == "none" else matrix))[positive, 1]
        row = statistics.set_index(["sample", "population", "channel"]).loc[f"{well}.fcs", "Cells/PE+", "CD8"]
        assert [row["median"], row["mean"]] == pytest.approx([np.median(shown), shown.mean()])
    stated = {"file": "compensated", OWN: "compensated, own matrix"}
    assert counts.compensation[2] == stated.get(under, "compensated; PE+ is pinned to no compensation")
    assert list(counts.pinned[:3]) == [False, False, under == "none"]


def test_rows_carry_conditions_adjustments_and_reasons(folder):
    experiment = open_experiment([folder / "A1.fcs", sample_of(**{"FSC-A": [1e5, 1], "GFP": [1, 2]})])
    experiment.load_gates(tree())
    experiment.edit(lambda d: set_conditions(d, {"A1.fcs": {"Dose": "5", "count": "high"}}), "Annotate")
    experiment.edit(
        lambda d: reshape_gate(d, "cells", above("FSC-A", 1e9), OneSample(sample="A1.fcs")), "Move"
    )
    counts = experiment.counts()
    assert list(counts.columns[-2:]) == ["Dose", "count (condition)"]
    assert list(counts["count"].fillna(-1)) == [2000, 0, 0, 2, 1, -1]
    assert list(counts.adjusted) == [False, True, True, False, False, False]
    assert (counts.Dose[0], counts.note[5]) == (5, "Array has no channel “PE-A”.")
    statistics = experiment.statistics("GFP")
    assert list(statistics["median"].fillna(-1)) == [-1, -1, -1, 1.5, 1, -1]
    assert "no channel 'GFP'" in statistics.note[0]
    with pytest.raises(FlowvizError, match="no channel 'RFP'"):
        experiment.statistics(["RFP"])


def test_the_spreadsheet_and_the_legend_state_each_tubes_own_gates_and_compensation(folder):
    experiment = open_experiment(folder)
    experiment.edit(lambda d: switch_compensation(d, ["b2.fcs"], False), "Switch off")
    experiment.load_gates(tree("none"))
    experiment.edit(
        lambda d: reshape_gate(d, "cells", above("FSC-A", 0), OneSample(sample="B10.fcs")), "Move"
    )
    tubes = list(experiment.tubes())
    table = pd.read_csv(io.BytesIO(statistics_csv(tubes)))
    assert list(table.Count) == list(experiment.counts()["count"])
    assert list(table["Adjusted gates"].fillna("")) == [""] * 7 + ["Cells"] * 2
    assert list(table.Compensation.str.endswith("PE+ is pinned to no compensation.")) == [
        n in (2, 8) for n in range(9)
    ]
    view = View(plane=tubes[1].plane("FITC-A", "PE-A", "pe"))
    assert "pinned" not in write_legend(tubes[1].sample, view, [])
    legend = write_legend(tubes[1].sample, view, [], one_estimate=False, tubes=tubes)
    assert legend.count("Compensation differs") == legend.count("PE+ is pinned to no compensation.") == 1


def test_a_matrix_that_does_not_fit_one_sample_costs_only_its_counts(folder):
    experiment = open_experiment([folder / "A1.fcs", sample_of(**{"FSC-A": [1e5, 1], "PE-A": [1, 2]})])
    experiment.load_gates(tree())
    experiment.edit(
        lambda d: assign_matrix(store_matrix(d, OWN)[0], ["A1.fcs", "Array"], "matrix1"), "Assign"
    )
    table = experiment.statistics("PE-A")
    assert list(table["count"].isna()) == [False] * 4 + [True] * 2
    assert (
        list(table["median"].isna()) == list(table.note.str.contains("not match")) == [False] * 3 + [True] * 3
    )
