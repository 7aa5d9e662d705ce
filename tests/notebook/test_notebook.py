import ast
import base64
import io
import json
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import flowviz
from flowviz.analysis.gate_sketches import Sketch
from flowviz.analysis.modes import search_modes
from flowviz.analysis.projection import window_of
from flowviz.analysis.settings import ModeSearch
from flowviz.density import modes
from flowviz.experiment.edits.gates import draw_gate, rename_gate
from tests.samples import view_of, write_t_cells

ROOT = Path(__file__).parents[2]


@pytest.fixture
def sample(tmp_path):
    return flowviz.read(write_t_cells(tmp_path / "tube.fcs", 3000))


@pytest.fixture
def tube(sample):
    experiment = flowviz.open_experiment(sample)
    plane = experiment.tube("tube.fcs").plane("FITC-A", "PE-A")
    sketch = Sketch(tool="rectangle", points=((0.5, -1), (2, 0.5)))
    experiment.edit(lambda d: rename_gate(draw_gate(d, sample, plane, sketch), "gate1", "Helpers"), "Draw")
    return experiment.tube("tube.fcs")


def test_a_plot_has_the_pages_axes_shows_inline_and_saves(sample, tmp_path):
    plot = flowviz.plot(sample, "CD4", "CD8")
    (figure,) = plot.sheet.panels
    assert [figure.x.bounds, figure.y.bounds] == [a.bounds for a in window_of(sample, view_of(sample).plane)]
    assert "CD4 FITC-A, logicle" in plot.legend
    assert flowviz.plot(sample).legend == plot.legend
    shown = Image.open(io.BytesIO(base64.b64decode(plot._repr_mimebundle_()["image/png"])))
    assert 0.02 < np.mean(np.asarray(shown.convert("L")) < 128) < 0.3
    plot.save(tmp_path / "one.PDF")
    assert (tmp_path / "one.PDF").read_bytes().startswith(b"%PDF")
    with pytest.warns(UserWarning, match="smallest text"):
        flowviz.plot(sample, figure="four", width=50).save(tmp_path / "small.svg")


def test_a_plot_takes_the_pages_options(sample):
    options = {"y_scale": "arcsinh", "y_cofactor": 150, "estimator": "sophe", "smoothing": 2}
    plot = flowviz.plot(
        sample, "ssc-a", 3, x_range=(0, 1e5), rule="area", bands=3, compensated=False, **options
    )
    assert plot.sheet.panels[0].x.bounds == (0, 1e5)
    for words in ("arcsinh (cofactor 150)", "No compensation", "Sophe", "2 × the", "3 bands"):
        assert words in plot.legend
    assert len(flowviz.plot([sample] * 3, "CD4", "CD8").sheet.panels) == 3


def test_a_tube_is_drawn_with_its_gates_or_as_one_population(tube):
    count = tube.count("gate1").events
    (gate,) = flowviz.plot(tube, "CD4", "CD8").sheet.panels[0].gates
    assert gate.labels[0].percent == f"{count / 30:.1f} %"
    assert flowviz.plot(tube, population="Helpers").sheet.panels[0].note.startswith(f"{count:,} events")
    found = flowviz.find_modes(tube, population="Helpers")
    assert 0.95 * count < np.count_nonzero(found.labels >= 0) <= count


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"x": "CD99"}, "no channel"),
        ({"population": "T"}, "There are .Helpers"),
        ({"colour": "red"}, "no option 'colour'"),
        ({"smoothing": 100}, "smoothing factor"),
        ({"x_scale": "root"}, "no scale"),
        ({"figure": "pie"}, "no figure"),
    ],
)
def test_mistakes_are_named(options, message, tube):
    with pytest.raises(flowviz.FlowvizError, match=message):
        flowviz.plot(tube, **options)


def test_a_samples_modes_are_the_pages_and_an_arrays_are_as_before(sample):
    found, on_page = flowviz.find_modes(sample), search_modes(sample, ModeSearch())
    assert [mode.phenotype for mode in found] == ["CD4+ CD8−", "CD4− CD8+", "CD4− CD8−"]
    np.testing.assert_array_equal(found.labels, on_page.labels)
    assert found[0].location[0] == pytest.approx(found[0].medians["CD4"], rel=0.15)
    assert list(found.to_frame()["Events"][:3]) == [mode.count for mode in found]
    assert len(flowviz.find_modes(sample, channels=["CD4"])) == 2
    frame = np.arcsinh(sample.to_frame().iloc[:, 2:] / 150)
    np.testing.assert_array_equal(flowviz.find_modes(frame).labels, modes.find_modes(frame.to_numpy()).labels)


def test_samples_and_experiments_give_frames_and_print_without_personal_keywords(tmp_path):
    labels, keywords = ["", "", "<b>CD4</b>", "CD8"], {"$OP": "an operator"}
    sample = flowviz.read(write_t_cells(tmp_path / "a&b.fcs", 100, labels=labels, keywords=keywords))
    np.testing.assert_array_equal(sample.to_frame()["PE-A"], sample.values("CD8"))
    np.testing.assert_array_equal(sample.to_frame(False, labels=True)["CD8"], sample.values("CD8", False))
    assert "100 events in 4 channels" in repr(sample)
    assert "&lt;b&gt;CD4" in sample._repr_html_()
    experiment = flowviz.open_experiment(sample)
    experiment.annotate(b"file,Treatment\na&b.fcs,<i>none\n")
    assert experiment.to_frame().to_dict("records") == [{"sample": "a&b.fcs", "Treatment": "<i>none"}]
    for html in (sample._repr_html_(), experiment._repr_html_()):
        assert "a&amp;b.fcs" in html
        assert not re.search("<b>|<i>|operator", html)
    assert "operator" not in repr([sample, experiment, *experiment.tubes()])


def test_the_example_notebook_runs_and_is_stored_without_outputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cells = json.loads((ROOT / "examples" / "tour.ipynb").read_bytes())["cells"]
    names, pictures = {}, 0
    for cell in (cell for cell in cells if cell["cell_type"] == "code"):
        assert cell["outputs"] == []
        *steps, last = ast.parse("".join(cell["source"])).body
        exec(compile(ast.Module(steps, []), "cell", "exec"), names)
        shown = eval(compile(ast.Expression(last.value), "cell", "eval"), names)
        if hasattr(shown, "_repr_mimebundle_"):
            pictures += "image/png" in shown._repr_mimebundle_()
        else:
            assert "<table" in shown._repr_html_()
    assert pictures == 3
    assert (tmp_path / "t-cells.pdf").exists()


def test_the_readmes_first_example_runs(sample, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec((ROOT / "README.md").read_text(encoding="utf-8").split("```python")[1].split("```")[0], {})
    assert "CD4+ CD8−" in capsys.readouterr().out
    assert (tmp_path / "figure.pdf").exists()
