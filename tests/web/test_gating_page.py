import csv
import json
import re

import numpy as np
import pytest
from selenium.webdriver.common.keys import Keys

import flowviz
from flowviz.cytometry.scales import Logicle
from tests.fcs_writer import write_fcs
from tests.geometry import rings_by_share
from tests.page import MAP
from tests.reference import DATA, needs_reference_data
from tests.samples import write_t_cells


def shown_scale(page, axis):
    return Logicle(width=float(page.find(f"#{axis}-width").get_attribute("placeholder")))


@needs_reference_data
@pytest.mark.surface
def test_from_a_tube_to_a_finished_figure(page, tmp_path):
    truth = json.loads((DATA / "workflow.json").read_text())
    page.upload(DATA / truth["file"])
    page.choose("x-channel", "FSC-H")
    page.choose("y-channel", "SSC-A")
    page.draw("range", (60_000, 5e4), (75_000, 5e4), name="singlets")
    page.click("#populations .line", "singlets")
    page.choose("x-channel", "FSC-A")
    corners = [(6e4, 1e4), (12e4, 1e4), (12e4, 5.5e4), (6e4, 5.5e4), (6e4, 1e4)]
    page.draw("polygon", *corners, name="lymphocytes")
    page.click("#populations .line", "lymphocytes")
    page.choose("x-channel", "CD3")
    page.draw("rectangle", (shown_scale(page, "x").forward(1412), 5e3), (1.02, 7e4), name="CD3+")
    page.click("#populations .line", "CD3+")
    page.choose("x-channel", "CD4 ")
    page.choose("y-channel", "CD8")
    dividers = zip("xy", truth["quadrant"]["divider_compensated"], strict=True)
    page.draw("quadrant", [shown_scale(page, axis).forward(value) for axis, value in dividers])

    expected = {gate["name"]: gate["count"] for gate in truth["gates"]}
    for key, quadrant in truth["quadrant"]["counts"].items():
        expected[key.replace("-", "−").replace("CD8", " CD8")] = quadrant["count"]
    found = page.counts()
    assert found == pytest.approx({"All events": 19225, **expected}, rel=0.02, abs=10)  # drawn to the pixel
    assert page.note() == f"{found['CD3+']:,} events · compensated"

    page.click("#export-maps")
    assert "Gated on singlets / lymphocytes / CD3+." in page.text("#export-legend")
    pdf = page.download("#save-figure", tmp_path, "*.pdf").read_bytes()
    assert pdf.startswith(b"%PDF")
    assert b"/Subtype /Image" not in pdf
    gates = flowviz.read_gates(page.download("#save-gates", tmp_path, "*.xml"))
    masks = gates.masks(flowviz.read(DATA / truth["file"]))
    assert {p.name: masks[p.id].sum() for p in gates.populations} == {name: found[name] for name in expected}


def test_a_gate_is_moved_reshaped_undone_and_deleted(page, tmp_path):
    page.upload(write_t_cells(tmp_path / "tube.fcs"))
    page.draw("ellipse", (0.5, 0.0), (0.85, 0.4), name="=<b>helpers")
    helpers = page.counts()["=<b>helpers"]
    assert helpers == pytest.approx(3000, abs=150)
    page.choose("x-scale", "Arcsinh")
    page.choose("x-channel", "FSC-A")
    page.click("#edit-gate1")
    assert (page.texts(f"#{MAP} .xtitle"), page.text("#x-scale")) == (["CD4 FITC-A"], "Arcsinh")
    assert len(page.texts(f"#{MAP} .handle")) == 2
    assert page.counts()["=<b>helpers"] == helpers
    page.choose("x-scale", "Logicle")
    page.drag(page.pixel(MAP, 0.675, 0.2), page.pixel(MAP, 0.2, 0.68))
    assert page.counts()["=<b>helpers"] == pytest.approx(1800, abs=100)
    handle = page.find(f"#{MAP} .handle").rect
    start = np.array([handle["x"] + 4, handle["y"] + 4])
    page.drag(start.tolist(), (0.1 * start + 0.9 * np.array(page.pixel(MAP, 0.2, 0.68))).tolist())
    assert page.counts()["=<b>helpers"] < 1400
    page.click("#undo")
    page.click("#undo")
    assert page.counts()["=<b>helpers"] == helpers
    page.click("#show-statistics")
    assert page.texts("#statistics tbody tr:last-child td")[:2] == ["=<b>helpers", f"{helpers:,}"]
    page.click("#statistics header button")
    page.click("#populations .line", "=<b>")
    page.click("#delete-gate")
    assert page.counts() == {"All events": 6000}
    assert page.text("#sample-title") == "tube.fcs"


def test_a_range_limits_the_axis_that_it_was_dragged_along(page, tmp_path):
    points = np.random.default_rng(0).normal((1e5, 6e4), 2e4, (8000, 2))
    page.upload(write_fcs(tmp_path / "one.fcs", points, ["FSC-A", "SSC-A"]))
    page.draw("range", (1e5, 4e4), (1.05e5, 8e4), name="upwards")
    page.draw("range", (1.3e5, 1e5), (1.1e5, 1.02e5), name="across")
    between = {"upwards": abs(points[:, 1] - 6e4) < 2e4, "across": abs(points[:, 0] - 1.2e5) < 1e4}
    expected = {"All events": 8000, **{name: inside.sum() for name, inside in between.items()}}
    assert page.counts() == pytest.approx(expected, abs=120)  # drawn to the pixel


def test_a_clicked_contour_becomes_a_gate_that_holds_its_share(page, tmp_path):
    points = np.random.default_rng(0).normal(1e5, 2e4, (8000, 2))
    page.upload(write_fcs(tmp_path / "one.fcs", points, ["FSC-A", "SSC-A"]))
    page.click(".preset", "10 %")
    trace = page.trace(MAP, "contours")
    claim, (ring,) = list(rings_by_share(trace["x"], trace["y"], trace["customdata"]).items())[1]
    page.click("#tool-contour")
    page.mouse("Moved", *page.pixel(MAP, *ring[0]), button="none")
    page.until(lambda: page.texts(f"#{MAP} .hovertext"))
    page.click_at(page.pixel(MAP, *ring[0]))
    page.until(lambda: "Gate 1" in page.counts())
    page.settle()
    assert page.counts()["Gate 1"] / 80 == pytest.approx(claim, abs=0.5)


def test_samples_are_compared_and_an_analysis_is_restored(page, tmp_path):
    other = write_fcs(tmp_path / "other.fcs", np.ones((9, 2)), ["FSC-A", "SSC-A"])
    page.upload(write_t_cells(tmp_path / "a.fcs"), write_t_cells(tmp_path / "b.fcs", 3000, seed=1), other)
    page.press("#tool-quadrant", Keys.ENTER)
    drawn = page.counts()
    page.click("nav a", "Compare")
    page.until(lambda: len(page.texts(".tile:not(.stale)")) == 3)
    assert page.texts(".tile .caption") == ["6,000 events · compensated", "3,000 events · compensated"]
    assert page.text(".tile .reason") == "other.fcs has no channel “FITC-A”."
    assert len(re.findall("CD4. CD8.", page.texts(".tile")[1])) == 4
    page.click("#compare-as label", "Overlay")
    assert page.js("return flowviz.graphOf('overlay-x').data.length") == 2
    assert "other.fcs has no channel" in page.text("#overlay-key")

    page.click("#export-comparison")
    with page.download("#save-compared-statistics", tmp_path, "*.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert {r["Population"]: int(r["Count"]) for r in rows if r["Sample"] == "a.fcs"} == drawn
    saved = page.download("#save-analysis", tmp_path, "*.json")
    page.click("#export header button")
    page.click("nav a", "Maps")
    page.click("#undo")
    page.click("#sample-list .line", "b.fcs")
    page.choose("x-channel", "SSC-A")
    page.click("#show-open")
    page.give_file("#load-analysis", saved)
    assert page.counts().keys() == drawn.keys()
    assert page.counts()["All events"] == 3000
    assert page.texts(f"#{MAP} .xtitle") == ["CD4 FITC-A"]

    page.click("#sample-list .line", "other.fcs")
    page.click("#show-open")
    page.give_file("#load-analysis", saved)
    assert "no channel 'FITC-A'" in page.text("#maps-refusal")
    page.choose("x-channel", "FSC-A")
    page.choose("y-channel", "SSC-A")
    assert page.text("#maps-refusal") == ""
    assert page.texts("#populations .lacking") == ["not in this sample"] * 4
