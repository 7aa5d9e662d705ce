from dataclasses import replace

import pytest

import flowviz
from flowviz.analysis.gate_sketches import Sketch
from flowviz.analysis.settings import Display, FigureChoice
from flowviz.experiment import Document, OneSample
from flowviz.experiment.definitions import ConditionPlot, HistogramPlot, Measure
from flowviz.experiment.edits.compensation import switch_compensation
from flowviz.experiment.edits.figure import add_to_figure, change_figure, change_item, move_item
from flowviz.experiment.edits.gates import draw_gate, remove_gate, reshape_gate
from flowviz.experiment.edits.samples import remove_samples
from flowviz.experiment.figure import MapPlot
from flowviz.figures.figure_sheet import describe_figure, undrawn
from flowviz.figures.paper.sheet import print_sheet
from flowviz.figures.sheets import CONTENTS
from tests.samples import write_t_cells

PAIR = {"x": "FITC-A", "y": "PE-A"}


@pytest.fixture
def experiment(tmp_path):
    """Its figure is a path, two maps, histograms and a plot by condition."""
    made = flowviz.open_experiment([write_t_cells(tmp_path / f"{n}.fcs", 1000, seed=n) for n in range(4)])
    made.annotate(b"file,Dose\n0.fcs,0\n1.fcs,0\n2.fcs,5\n3.fcs,5\n")
    tube, sketch = made.tube("0.fcs"), Sketch(tool="range", points=((0.5, 0), (2, 0)))
    made.edit(lambda d: draw_gate(d, tube.sample, tube.plane("FITC-A", "PE-A"), sketch), "Draw")
    for plot in (
        MapPlot(content="path", samples=("0.fcs",), population="gate1", **PAIR),
        MapPlot(content="grid", samples=("0.fcs", "2.fcs"), **PAIR),
        HistogramPlot(channel="FITC-A"),
        ConditionPlot(measure=Measure(statistic="percent", population="gate1"), x="Dose"),
    ):
        edit(made, add_to_figure, plot)
    return made


def edit(experiment, function, *arguments, **options):
    experiment.edit(lambda document: function(document, *arguments, **options), "Edit")


def printed(experiment, **choice):
    output = experiment.document.figure.output.but(file_format="svg", **choice)
    return print_sheet(describe_figure(experiment)[0], output, Display(), 50)


def test_the_figure_follows_the_gates_and_its_one_legend_says_what_was_adjusted(experiment):
    def percents():
        maps = describe_figure(experiment)[0].panels[1].panels
        return [float(each.gates[0].labels[0].percent.split()[0]) for each in maps]

    before, legend = percents(), describe_figure(experiment)[0].legend
    assert before == [experiment.tube(key).count("gate1").events / 10 for key in ("0.fcs", "2.fcs")]
    assert legend.lower().count("compensated") == legend.count("No gate was adjusted") == 1
    assert [legend.index(f"({letter}) ") for letter in "ABCD"] == sorted(
        legend.index(f"({c}) ") for c in "ABCD"
    )

    shape = replace(experiment.document.gates.gates[0].shape, limits=((0.7, None),))
    edit(experiment, reshape_gate, "gate1", shape, OneSample(sample="2.fcs"))
    edit(experiment, switch_compensation, ["3.fcs"], on=False)
    assert percents()[0] == before[0]
    assert percents()[1] == experiment.tube("2.fcs").count("gate1").events / 10 < before[1]
    legend = describe_figure(experiment)[0].legend
    assert legend.lower().count("adjusted") == 1
    assert "Adjusted gates: Gate 1 in “2.fcs”" in legend.replace("'2.fcs'", "“2.fcs”")
    assert "Compensation differs between the samples" in legend


def test_order_spans_titles_colours_and_labels_reach_the_page(experiment):
    assert [each.title for each in describe_figure(experiment)[0].panels[1].panels] == ["Dose 0", "Dose 5"]
    chosen = {"titles": {"2.fcs": "<b>$5$</b>"}, "colours": {"Gates": "#123456"}, "across": 1}
    edit(experiment, change_item, "2", labels={"2.fcs": {"gate1": (0.3, 0.6)}}, **chosen)
    edit(experiment, move_item, "2", 0)
    edit(experiment, change_figure, letters="lower")
    page = printed(experiment)
    assert page.warnings == []
    assert page.millimetres[0] == 180
    for text in (b"&lt;b&gt;$5$&lt;/b&gt;", b"#123456", b">a<", b">d<"):
        assert text in page.content
    assert [(round(4 * box.x), round(4 * box.width)) for box in page.blocks] == [
        (0, 1),
        (1, 2),
        (1, 2),
        (0, 2),
    ]
    _, _, _, box, plot = next(label for label in page.labels if label[:2] == (0, 1))
    assert (box.x + box.width / 2 - plot.x) / plot.width == pytest.approx(0.3, abs=0.01)
    assert 1 - (box.y + box.height / 2 - plot.y) / plot.height == pytest.approx(0.6, abs=0.01)
    assert Document.model_validate_json(experiment.document.model_dump_json()) == experiment.document
    assert flowviz.plot(experiment).legend == describe_figure(experiment)[0].legend
    assert "smallest text" in printed(experiment, width=88).warnings[0]


def test_a_deleted_gate_or_tube_costs_only_its_own_part(experiment):
    edit(experiment, remove_gate, "gate1")
    edit(experiment, remove_samples, ["2.fcs"])
    sheet, parts = describe_figure(experiment)
    assert [problem[:6] for problem in undrawn(experiment.document.figure, parts)] == ["Part A", "Part D"]
    assert "1 of its 2 tubes left the experiment" in sheet.legend
    assert b"1,000 events" in printed(experiment).content


def test_every_figure_of_the_export_dialog_can_be_a_part(experiment):
    edit(experiment, change_figure, items=())
    for content in CONTENTS:
        edit(experiment, add_to_figure, MapPlot(content=content, samples=("0.fcs", "1.fcs"), **PAIR))
    sheet, parts = describe_figure(experiment)
    assert undrawn(experiment.document.figure, parts) == []
    assert [len(block.panels) for block in sheet.panels] == [4, 1, 1, 1, 1, 1, 2, 1, 4, 2, 1, 2]
    assert print_sheet(sheet, FigureChoice(black_and_white=True), Display(), 40).content.startswith(b"%PDF")
