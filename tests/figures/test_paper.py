"""The right values of the exported figures."""

import base64
import io
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import TextPath
from PIL import Image
from scipy.ndimage import binary_dilation

import flowviz
from flowviz.analysis.gate_sketches import Sketch
from flowviz.analysis.settings import Analysis, AxisSettings, Display, FigureChoice, View
from flowviz.cli import main
from flowviz.experiment import OneSample
from flowviz.experiment.edits.gates import draw_gate, reshape_gate
from flowviz.figures import palette, sheets
from flowviz.figures.description import Blank, Sheet
from flowviz.figures.paper import dots
from flowviz.figures.paper.layout import grid_places
from flowviz.figures.paper.lettering import USUAL_FONT, fonts_for
from flowviz.figures.paper.sheet import print_sheet
from flowviz.figures.paper.short_font import pdf_font
from flowviz.figures.sheets import Subject, describe_sheet
from tests.fcs_writer import write_fcs
from tests.samples import write_t_cells

PNG = FigureChoice(file_format="png", legend=False)


@pytest.fixture
def experiment(tmp_path):
    return flowviz.open_experiment([write_t_cells(tmp_path / f"{n}.fcs", 3000, seed=n) for n in range(6)])


def draw(experiment, tool, *points, along=0, channels=("FITC-A", "PE-A"), within=None):
    tube, sketch = next(experiment.tubes()), Sketch(tool=tool, points=points, along=along)
    plane = tube.plane(*channels, within)
    return experiment.edit(lambda d: draw_gate(d, tube.sample, plane, sketch), "Draw").gates.gates[-1]


def sheet_of(experiment, content, population=None, **view):
    tubes = list(experiment.tubes())
    view = View(plane=tubes[0].plane("FITC-A", "PE-A", population), **view)
    analysis = Analysis(view=view, figure=FigureChoice(content=content))
    return describe_sheet(Subject(tubes[0].sample, analysis, tubes, tube=tubes[0]))


def pixels(sheet):
    return np.asarray(Image.open(io.BytesIO(print_sheet(sheet, PNG, Display()).content)).convert("RGB"))


def svg_texts(content):
    return [node.text for node in ElementTree.fromstring(content).iter("{http://www.w3.org/2000/svg}text")]


def test_an_overlay_has_its_gates_and_each_tubes_percentage(experiment):
    gate = draw(experiment, "rectangle", (0.5, -1), (2, 0.5))
    sheet = sheet_of(experiment, "overlay")
    figure = sheet.panels[0].panels[0]
    assert [(each.id, each.colour) for each in figure.gates] == [(gate.id, palette.INK)]
    said = svg_texts(print_sheet(sheet, FigureChoice(file_format="svg"), Display()).content)
    assert gate.name in said
    for tube in experiment.tubes():
        (line,) = (text for text in said if text.startswith(tube.name))
        assert float(line.split()[-2]) == pytest.approx(tube.count(gate.id).events / 30, abs=0.051)

    shape = replace(gate.shape, limits=((0.7, None), (None, 0.4)))
    experiment.edit(lambda d: reshape_gate(d, gate.id, shape, OneSample(sample="2.fcs")), "Adjust")
    figure = sheet_of(experiment, "overlay").panels[0].panels[0]
    assert [each.colour for each in figure.gates] == [each.colour for each in figure.overlays]


def test_an_overlays_caption_and_legend_say_how_far_apart_its_lines_are(experiment):
    sheet = sheet_of(experiment, "overlay")
    figure = sheet.panels[0].panels[0]
    assert np.diff([line.share for line in figure.overlays[0].contours]) == pytest.approx(-0.3, abs=0.01)
    assert figure.caption == "30 % of cells between neighbouring lines"
    assert "30 % of cells between" in sheet.legend
    assert "5 %" not in sheet.legend
    figure = sheet_of(experiment, "overlay", rule="log").panels[0].panels[0]
    outer, inner = figure.overlays[0].contours[:2]
    assert f"{100 * outer.level / inner.level:.3g} % as high" in figure.caption


def test_a_gating_path_keeps_set_ranges_and_a_range_on_y_stays_there(experiment):
    cells = draw(experiment, "rectangle", (5e4, 1e4), (1.5e5, 6e4), channels=("FSC-A", "SSC-A"))
    cd8 = draw(experiment, "range", (0, 0.5), (0, 0.9), along=1, within=cells.id)
    tube = next(experiment.tubes())
    view = View(plane=tube.plane("SSC-A", "FITC-A", cd8.id))
    axes = {"FSC-A": AxisSettings(channel="FSC-A", low=20_000, high=500_000)}
    analysis = Analysis(view=view, figure=FigureChoice(content="path"))
    first, second, _ = describe_sheet(Subject(tube.sample, analysis, tube=replace(tube, axes=axes))).panels
    assert first.x.bounds == (20_000, 500_000)
    assert (second.x.title, second.y.title) == ("CD4 FITC-A", "CD8 PE-A")
    assert [(gate.id, gate.along) for gate in second.gates] == [(cd8.id, 1)]


def test_quadrant_labels_wash_out_no_cell(experiment):
    draw(experiment, "quadrant", (0.5, 0.5))
    (figure,) = sheet_of(experiment, "probability", style="pseudocolour").panels
    (gate,) = figure.gates
    on_cells = tuple(replace(label, x=0.15, y=0.15, across=0.5, up=0.5) for label in gate.labels[:1])
    bare, labelled = (
        pixels(Sheet("", [replace(figure, gates=(replace(gate, labels=labels, colour="#000000"),))], 1, ""))
        for labels in ((), on_cells)
    )
    assert np.count_nonzero((labelled != bare).any(axis=2) & (bare < 250).any(axis=2)) > 50
    assert not (labelled > bare).any()


@pytest.mark.parametrize("content", ["grid", "overlay"])
def test_a_comparison_is_drawn_although_its_first_file_lacks_a_channel(content, tmp_path):
    beads = write_fcs(tmp_path / "beads.fcs", np.random.default_rng(0).random((50, 2)), ["FSC-A", "FL1"])
    tube, output = write_t_cells(tmp_path / "tube.fcs", 2000), tmp_path / "all.svg"
    flags = ["-x", "CD4", "-y", "CD8", "--figure", content, "-o", str(output)]
    assert main(["plot", str(beads), str(tube), *flags]) == 0
    said = " ".join(svg_texts(output.read_bytes()))
    assert "beads.fcs has no channel" in said
    assert "2,000 events" in said

    tubes = list(flowviz.open_experiment([beads, tube]).tubes())
    analysis = Analysis(
        view=View(plane=tubes[1].plane("FITC-A", "PE-A")), figure=FigureChoice(content="grid")
    )
    lacking, drawn = describe_sheet(Subject(tubes[0].sample, analysis, tubes)).panels
    assert isinstance(lacking, Blank)
    assert len(drawn.contours) == 19


def test_small_text_is_warned_of_and_the_usual_widths_have_none(experiment):
    sheet = sheet_of(experiment, "four")
    assert print_sheet(sheet, PNG.but(legend=True), Display(), 50).warnings == []
    narrow = print_sheet(sheet, FigureChoice(file_format="svg", width=60), Display())
    assert "The smallest text is 3.4 pt" in narrow.warnings[0]
    assert b"font-size: 3.48" in narrow.content


@pytest.mark.skipif(bool(fonts_for("脾臓細胞")[1]), reason="this system has no font for Japanese")
def test_other_scripts_print_in_the_systems_fonts():
    one, other = (Sheet("", [Blank(title, "")], 1, "") for title in ("脾臓", "細胞"))
    assert not np.array_equal(pixels(one), pixels(other))  # boxes in their place would be the same
    printed = print_sheet(one, FigureChoice(), Display())
    assert printed.warnings == []
    assert b"LastResort" not in printed.content


@pytest.mark.skipif(not fonts_for("\U00016a40")[1], reason="this system has a font for Mro")
def test_a_character_that_no_font_has_is_named():
    (warning,) = print_sheet(Sheet("\U00016a40", [], 1, ""), PNG, Display(), 50).warnings
    assert "has \U00016a40." in warning


def test_blocks_keep_their_reading_order_and_never_overlap():
    assert grid_places([(2, 2), (1, 1), (1, 1), (2, 1), (3, 1)], 3) == [
        (0, 0),
        (0, 2),
        (1, 2),
        (2, 0),
        (3, 0),
    ]


def test_a_crowded_grid_is_small_and_keeps_its_titles_as_text(experiment, monkeypatch):
    usual = sheet_of(experiment, "grid", style="pseudocolour")
    monkeypatch.setattr(sheets, "MANY_TUBES", 5)
    crowded = sheet_of(experiment, "grid", style="pseudocolour")
    large, small = (
        print_sheet(s, FigureChoice(file_format="svg"), Display()).content for s in (usual, crowded)
    )
    assert len(small) < len(large) / 2
    assert (large.count(b"<image"), small.count(b"<image")) == (0, 6)
    assert {tube.short_name for tube in experiment.tubes()} <= set(svg_texts(small))


def test_labels_that_are_stamped_lie_where_text_would(experiment):
    sheet = sheet_of(experiment, "grid")
    sheet = replace(sheet, panels=list(sheet.panels))
    text, stamped = (pixels(each).min(axis=2) < 128 for each in (sheet, replace(sheet, crowded=True)))
    for one, other in ((text, stamped), (stamped, text)):
        assert (one & ~binary_dilation(other, iterations=3)).sum() < one.sum() / 1000


def test_an_image_of_dots_has_each_where_its_event_is(experiment, monkeypatch):
    monkeypatch.setattr(dots, "MOST_VECTOR_DOTS", 0)
    (figure,) = sheet_of(experiment, "probability").panels
    shades = np.zeros((512, 512), np.uint8)
    shades[400, 100] = 1
    sheet = Sheet("", [replace(figure, dots=replace(figure.dots, shades=shades))], 1, "")
    page = ElementTree.fromstring(print_sheet(sheet, FigureChoice(file_format="svg"), Display()).content)
    (image,) = page.iter("{http://www.w3.org/2000/svg}image")
    encoded = image.get("{http://www.w3.org/1999/xlink}href").partition(",")[2]
    inked = np.argwhere(np.asarray(Image.open(io.BytesIO(base64.b64decode(encoded))))[..., 0] < 255)
    wide, _, _, high, left, top = map(float, re.findall(r"-?[\d.]+", image.get("transform")))
    row, column = inked.mean(axis=0) + 0.5
    x, y, side, _ = map(float, next(page.iter("{http://www.w3.org/2000/svg}rect")).attrib.values())
    assert (left + wide * column - x) / side == pytest.approx(400.5 / 512, abs=1e-3)
    assert 1 - (top + high * row - y) / side == pytest.approx(100.5 / 512, abs=1e-3)


def test_the_short_font_sets_text_as_the_whole_one_does():
    text = "AVATAR Ty, CD4−γδ 10⁴"
    short = pdf_font(text)
    assert short != USUAL_FONT
    assert pdf_font("Živa") == USUAL_FONT
    whole, cut = (
        TextPath((0, 0), text, prop=FontProperties(family=[family])) for family in (USUAL_FONT, short)
    )
    np.testing.assert_allclose(cut.vertices, whole.vertices, atol=0.01)
