import csv
from dataclasses import replace

import pytest

import flowviz
from flowviz.analysis.gate_sketches import Sketch
from flowviz.cli import main
from flowviz.experiment import OneSample
from flowviz.experiment.definitions import ConditionPlot, Measure, TableDefinition
from flowviz.experiment.edits.figure import add_to_figure, change_item
from flowviz.experiment.edits.gates import draw_gate, reshape_gate
from flowviz.experiment.figure import MapPlot
from tests.samples import write_t_cells


def folder_of(path, treatments, seed):
    path.mkdir()
    for n in range(4):
        write_t_cells(path / f"tube{n}.fcs", 1000, seed=seed + n)
    if treatments:
        rows = "".join(f"tube{n}.fcs,{each}\n" for n, each in enumerate(treatments))
        (path / "sheet.csv").write_text(f"file,Treatment\n{rows}")
    return path


@pytest.fixture
def saved(tmp_path):
    experiment = flowviz.open_experiment(folder_of(tmp_path / "monday", ["none", "none", "drug", "drug"], 0))
    tube, count = experiment.tube("tube0.fcs"), Measure(population="gate1")

    def build(document):
        sketch = Sketch(tool="range", points=((0.5, 0), (2, 0)))
        document = draw_gate(document, tube.sample, tube.plane("FITC-A", "PE-A"), sketch)
        moved = replace(document.gates.gates[0].shape, limits=((0.99, None),))
        document = reshape_gate(document, "gate1", moved, OneSample(sample="tube1.fcs"))
        document = add_to_figure(document, MapPlot(samples=("tube3.fcs",), x="FITC-A", y="PE-A"))
        document = change_item(document, "1", titles={"tube3.fcs": "Treated"})
        document = add_to_figure(document, ConditionPlot(measure=count, x="Treatment"))
        return document.but(tables=(TableDefinition(columns=(count,), left_out=("tube2.fcs",)),))

    experiment.edit(build, "Build")
    experiment.save(tmp_path / "monday.flowviz", events=False)
    return tmp_path / "monday.flowviz"


def apply(saved, *words):
    output = saved.with_name("results")
    status = main(["apply", str(saved), *map(str, words), "-o", str(output), "--format", "svg"])
    rows = list(csv.reader((output / "table-1.csv").read_text(encoding="utf-8-sig").splitlines()))[1:]
    return (
        status,
        rows,
        (output / "figure.svg").read_text(encoding="utf-8"),
        (output / "legend.txt").read_text("utf-8"),
    )


def test_new_tubes_get_the_gates_tables_and_figure_but_nothing_meant_for_one_tube(saved, tmp_path, capsys):
    tuesday = folder_of(tmp_path / "tuesday", ["drug", "drug", "none", "none"], 10)
    status, rows, figure, legend = apply(saved, tuesday)
    assert status == 0
    for name, _, count, *_ in rows:
        assert int(count) == sum(flowviz.read(tuesday / name).values("CD4") > 1500)
    assert [row[1] for row in rows] == ["drug", "drug", "none", "none"]
    assert ">Treated<" in figure
    assert "All events in tube0.fcs (Treatment drug)" in legend
    assert "No gate was adjusted" in legend
    assert "4/4" in capsys.readouterr().err


def test_conditions_are_carried_over_by_name_only_when_asked(saved, tmp_path, capsys):
    tuesday = folder_of(tmp_path / "tuesday", [], 10)
    status, _, figure, _ = apply(saved, tuesday)
    assert status == 1
    assert "Treated" not in figure
    assert "have no conditions" in capsys.readouterr().err
    status, rows, figure, _ = apply(saved, tuesday, "--same-layout")
    assert (status, [row[1] for row in rows]) == (0, ["none", "none", "drug", "drug"])


def test_its_own_tubes_keep_their_adjustments(saved):
    status, rows, _, legend = apply(saved)
    assert (status, [row[0] for row in rows], rows[1][2]) == (0, ["tube0.fcs", "tube1.fcs", "tube3.fcs"], "0")
    assert "Adjusted gates: Gate 1 in" in legend


def test_another_file_is_not_taken_for_a_saved_experiment(tmp_path, capsys):
    assert main(["apply", str(write_t_cells(tmp_path / "a.fcs", 10)), "-o", str(tmp_path / "out")]) == 1
    assert "is not a saved experiment" in capsys.readouterr().err
