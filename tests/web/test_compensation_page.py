"""From dropped controls to compensated tubes, and unmixed dyes as ordinary channels."""

import numpy as np
import pytest
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

import flowviz
from flowviz.cytometry.gates import Dimension, Gate, GateSet, Rectangle
from flowviz.cytometry.simulated.controls import simulate_controls
from flowviz.experiment.definitions import ConditionPlot, TableDefinition
from flowviz.experiment.gathering import Gatherer
from flowviz.figures.gates import describe_gates
from flowviz.io.matrix import read_matrix
from flowviz.web.pages.compensation.controls import apply_computed
from flowviz.web.pages.compensation.matrix import reset_matrix
from flowviz.web.pages.compensation.one_control import name_dye
from flowviz.web.pages.compensation.spectra import set_unmixing
from flowviz.web.pages.modes.options import list_channels
from flowviz.web.wiring.actions import Typed
from tests.cytometry.controls.test_spillover import spectral_panel
from tests.fcs_writer import write_fcs


def written(folder, name, sample):
    names = [channel.name for channel in sample.channels]
    return write_fcs(folder / name, sample.columns(names), names)


def test_controls_become_a_matrix_that_is_corrected_checked_shared_and_saved(page, tmp_path):
    controls = simulate_controls(21, n_events=10_000)
    paths = [
        written(tmp_path, f"Compensation {n}.fcs", each) for n, each in enumerate(controls.stained.values())
    ]
    page.upload(*paths, written(tmp_path, "Compensation none.fcs", controls.unstained))
    page.go_to("compensation")
    assert "Compensation none.fcs gives no row" in page.text("#controls-summary")
    assert not page.find("#apply-computed").is_enabled()
    Select(page.find("#control-detector")).select_by_value("unstained")
    page.settle()
    assert page.text("#controls-summary") == "Spillover of 6 dyes in 6 detectors."

    bright = controls.traits.index("bright")
    page.click("#controls-list .line", f"Compensation {bright}")
    before = page.text("#control-counts")
    page.type("#control-positive-from-0", "25000")
    assert page.text("#control-counts") != before
    page.click("#reset-control")
    assert page.text("#control-counts") == before
    assert page.clipped_on_small_screens() == []
    page.click("#apply-computed")
    saved = read_matrix(page.download("#save-computed", tmp_path, "spillover.csv").read_bytes())
    assert np.abs(saved.rows - controls.matrix).max() < 0.01

    other = bright - 1 if bright else 1
    box = f"#spill-{bright}-{other}"
    page.click("#compensation-tab-matrix")
    right = float(page.value(box))
    page.click("#matrix-edit-all")
    page.click(box)
    page.type(box, f"{right + 2.8:.2f}")
    page.press(box, Keys.UP, Keys.UP)
    assert float(page.value(box)) == pytest.approx(right + 3)
    assert "7 tubes share this matrix" in page.text("#matrix-reach")
    assert "Overcompensated by" in page.text("#matrix-plots")
    page.click("#compensation-tab-check")
    assert page.texts("#worst-pairs h3")[0] == f"FL{bright + 1}-A into FL{other + 1}-A"
    assert len(page.texts("#all-pairs .pair")) == 30
    page.click(f"#suggest-worst-{bright}-{other}")
    assert "none of 30" in page.text("#check-summary")
    page.click("#check-view label", "Spreading")
    assert len(page.texts("#spreading-matrix tr")) == 7
    page.click("#compensation-tab-matrix")
    assert float(page.value(box)) == pytest.approx(right, abs=0.01)
    page.click("#compensation-tab-spectra")
    assert len(page.texts("#spectra-plot .legendtext")) == 6


def test_unmixed_dyes_are_ordinary_channels_and_controls_are_no_replicates(visit, tmp_path):
    controls, mixed, amounts, _ = spectral_panel()
    visit.upload(
        written(tmp_path, "All.fcs", mixed),
        *(written(tmp_path, f"Single stain {c.name}", c) for c in controls),
    )
    for entry, dye in zip(visit.tab.document.samples[1:3], ("CD4 FITC", "CD8 PE"), strict=True):
        visit.run(name_dye, Typed(about=entry.id, value=dye))
    visit.run(set_unmixing, Typed(about="autofluorescence", value=True))
    visit.run(apply_computed, Typed(about=None, value="all"))
    assert set(visit.tab.channels) == {"CD4 FITC", "CD8 PE"}
    assert visit.paint(list_channels).text["mode-channel-count"].startswith("6 chosen")
    experiment = visit.tab.experiment
    assert len(flowviz.find_modes(visit.tab.tube, channels=["CD4 FITC", "CD8 PE"])) == 4

    shape = Rectangle((Dimension("CD4 FITC"),), ((2000, None),))
    experiment.load_gates(GateSet((Gate("cd4", "CD4", None, shape),)))
    tab = visit.tab
    assert tab.tube.count("cd4").events == np.count_nonzero(amounts[:, 0])
    assert [drawn.id for drawn in describe_gates(tab.sample, tab.plane)] == ["cd4"]

    gatherer = Gatherer(experiment.roster)
    assert [entry.name for entry in gatherer.entries(ConditionPlot())] == ["All.fcs"]
    assert len(gatherer.entries(TableDefinition())) == 7
    visit.change(tab.show_channels("CD4 FITC", "Dye 3"))
    visit.run(reset_matrix)
    assert all(key.startswith("V") for key in visit.tab.channels)
