import csv
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import flowviz
from flowviz.analysis.saved import load_analysis, save_analysis
from flowviz.analysis.settings import Analysis
from flowviz.analysis.tables import contours_csv, events_csv
from flowviz.cli import main
from flowviz.figures.sheets import CONTENTS
from tests.fcs_writer import write_fcs
from tests.geometry import inside_rings
from tests.samples import write_t_cells

ANALYSIS = Path(__file__).with_name("analysis-version-1.json")  # never regenerate: it stands for users' files


@pytest.fixture
def tube(tmp_path):
    labels = ["", "", "$CD4$ <b>&", "CD8"]
    return write_t_cells(tmp_path / "tube.fcs", 3000, labels=labels, keywords={"$OP": "an operator"})


def plot(*words):
    return main(["plot", *map(str, words)])


def texts(svg):
    return [node.text for node in ElementTree.parse(svg).iter("{http://www.w3.org/2000/svg}text")]


def rows_of(content):
    return list(csv.DictReader(content.decode("utf-8-sig").splitlines()))


def test_the_four_maps_are_vectors_with_editable_text(tube, tmp_path):
    svg = tmp_path / "maps.svg"
    assert plot(tube, "-o", svg) == 0
    words = texts(svg)
    assert {"Equal density", "Logarithmic", "Equal area", "Equal probability", "10⁴"} <= set(words)
    assert words.count("$CD4$ <b>& FITC-A") == words.count("3,000 events · compensated") == 4
    assert "<image" not in svg.read_text(encoding="utf-8")
    assert "an operator" not in svg.read_text(encoding="utf-8")


def test_flags_reach_the_figure_and_its_legend(tube, tmp_path):
    flags = "-x ssc-a -y 3 --y-scale arcsinh --y-cofactor 150 --uncompensated --estimator sophe --smoothing 2"
    assert plot(tube, *flags.split(), "--rule", "area", "--area-bands", 3, "-o", tmp_path / "one.svg") == 0
    said = " ".join(texts(tmp_path / "one.svg"))
    for words in (
        "SSC-A, linear",
        "CD8 PE-A, arcsinh (cofactor 150)",
        "No compensation",
        "Sophe",
        "2 × the",
        "3 bands",
    ):
        assert words in said
    assert "Logarithmic" not in said


@pytest.mark.parametrize("content", ["four", "surface", "curves", "path", "estimators", "grid", "overlay"])
def test_every_figure_comes_at_its_size_and_in_black_and_white(content, tube, tmp_path):
    assert content in CONTENTS
    flags = [
        "--analysis",
        ANALYSIS,
        "--figure",
        content,
        "--width",
        127,
        "--black-and-white",
        "--style",
        "filled",
    ]
    assert plot(tube, *flags, "-o", tmp_path / "figure.png") == 0
    pixels = np.asarray(Image.open(tmp_path / "figure.png").convert("RGB"))
    assert pixels.shape[1] == pytest.approx(1500, abs=1)
    assert np.ptp(pixels, axis=2).max() == 0
    assert 0.01 < np.mean(pixels < 128) < 0.3


def test_a_saved_analysis_replays_in_batch_past_a_bad_file(tube, tmp_path, monkeypatch, capsys):
    (tmp_path / "again").mkdir()
    twin = write_t_cells(tmp_path / "again" / "tube.fcs", 2000, seed=1)
    write_fcs(tmp_path / "beads.fcs", np.ones((5, 2)), ["FSC-A", "FL1"])
    monkeypatch.chdir(tmp_path)
    assert plot("--analysis", ANALYSIS, "*.fcs", twin, "--statistics", "all.csv") == 1
    said = capsys.readouterr().err
    assert "3/3" in said
    assert "beads.fcs has no channel" in said
    assert sorted(path.name for path in tmp_path.glob("*.svg")) == ["tube-2.svg", "tube.svg"]
    rows = [row for row in rows_of(Path("all.csv").read_bytes()) if row["Population"] == "'=cells"]
    scatter = flowviz.read(tube).values("FSC-A")
    assert rows[0]["Note"]
    assert int(rows[1]["Count"]) == np.sum((scatter >= 6e4) & (scatter < 1.2e5))
    assert sum(bool(re.fullmatch(r"[\d.]+ %", text)) for text in texts("tube.svg")) == 4


def test_statistics_never_replace_an_input_table(tmp_path, capsys):
    table = tmp_path / "events.csv"
    table.write_text("A,B\n1,2\n30,4\n500,60\n")
    assert plot(table, "-o", tmp_path / "maps.svg", "--statistics", table) == 1
    assert "is one of the inputs" in capsys.readouterr().err
    assert table.read_text().startswith("A,B")


def test_a_marker_is_found_in_a_label_that_also_names_its_dye(tmp_path):
    tube = write_t_cells(tmp_path / "tube.fcs", 500, labels=["", "", "BV785 - CD3", "CD8"])
    assert plot(tube, "-x", "CD3", "--rule", "area", "-o", tmp_path / "one.svg") == 0
    assert "BV785 - CD3 FITC-A" in texts(tmp_path / "one.svg")


def test_the_first_format_opens_whole():
    stored = json.loads(ANALYSIS.read_bytes())
    analysis = load_analysis(ANALYSIS.read_bytes())
    assert [p.name for p in analysis.view.plane.selection.gates.populations][:2] == ["=cells", "CD4− CD8+"]
    assert analysis == Analysis.parse({name: stored[name] for name in Analysis.model_fields})
    assert load_analysis(save_analysis(analysis)) == analysis


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\xff\x00", "not a flowviz analysis"),
        (b"[" * 100_000, "not a flowviz analysis"),
        (b'{"format": "flowviz-analysis", "version": 3}', "Upgrade flowviz"),
        (b'{"format": "flowviz-analysis", "version": 1, "view": {"plane": 3}}', "view plane"),
    ],
    ids=["binary", "nested", "newer", "damaged"],
)
def test_other_files_are_not_taken_for_an_analysis(content, message):
    with pytest.raises(flowviz.FlowvizError, match=message):
        load_analysis(content)


def test_exported_contours_hold_their_share_of_the_exported_events(tube):
    sample, view = flowviz.read(tube), load_analysis(ANALYSIS.read_bytes()).view
    events = np.loadtxt(b"".join(events_csv(sample, view.plane)).splitlines()[1:], delimiter=",")
    assert 6e4 <= events[:, 0].min() < events[:, 0].max() < 1.2e5
    rings = {}
    for row in rows_of(contours_csv(sample, view)):
        if row["Rule"] == "Equal probability" and row["Contour"] == "3":
            rings.setdefault(row["Ring"], []).append([float(cell) for cell in list(row.values())[4:6]])
            own = float(row["% of cells inside this ring"])
            claim = float(row["% of cells inside"])
    assert claim == pytest.approx(70, abs=0.1)
    last = np.array([*rings.values()][-1])
    assert 100 * inside_rings(events[:, 2:], [last]).mean() == pytest.approx(own, abs=0.5)
    assert 100 * inside_rings(events[:, 2:], map(np.array, rings.values())).mean() == pytest.approx(
        claim, abs=0.5
    )


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["-o", "figure.jpg"], "must end in .svg, .pdf or .png"),
        (["-x", "CD99"], "no channel 'CD99'"),
        (["--smoothing", "100"], "smoothing factor"),
        (["--probability-step", "5"], "step must be a fraction"),
        (["--population", "T"], "must name one population"),
        (["-o", "absent/figure.svg"], "No such file"),
    ],
)
def test_mistakes_get_one_plain_line(words, message, tube, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert plot(tube, *words) == 1
    assert message in capsys.readouterr().err
