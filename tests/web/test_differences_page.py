import numpy as np
import pytest

from flowviz import FlowvizError
from flowviz.cytometry.simulated.stimulation import DOSE
from flowviz.experiment.applying import _on_new_tubes
from flowviz.figures.differences import describe_plot
from flowviz.figures.figure_sheet import describe_figure, part_name, undrawn
from flowviz.web.pages.compare.choosing import swap_sides, tick_side_value
from flowviz.web.pages.compare.differences import draw_differences, gate_region
from flowviz.web.pages.learn import STEPS, different, try_step
from flowviz.web.pages.learn.step import LEARN, Controls
from flowviz.web.pages.results.figure_adding import add_maps_to_figure
from flowviz.web.pairing import PAIRING, difference_plot
from flowviz.web.panels.experiments import show_experiment
from flowviz.web.panels.export import open_export, save_figure
from flowviz.web.sections import COMPARE, FIGURE, FOCUS, PLACE
from flowviz.web.storage.examples import STIMULATION

RESTING, STIMULATED = ({DOSE: (dose,), "Treatment": ("Vehicle",)} for dose in ("0", "100"))


@pytest.fixture
def dosed(visit):
    """Three resting and three stimulated tubes of CD4 T cells."""
    visit.run(show_experiment, STIMULATION)
    visit.change(visit.tab.show_channels("FITC-A", "PE-A") | FOCUS.set(population="gate2"))
    visit.change(PAIRING.set(between="groups", groups=(RESTING, STIMULATED)))
    return visit


def regions(visit):
    return describe_plot(visit.tab.experiment, difference_plot(visit.tab)).compared.regions


def said(visit):
    return " ".join(visit.texts(draw_differences, "difference-list"))


def test_a_gate_holds_the_cells_of_its_region_whatever_the_zoom(dosed):
    gained = max(regions(dosed), key=lambda region: region.ratio)
    assert gained.ratio > 10
    assert "fold more in B" in said(dosed)
    dosed.change(FOCUS.set(zoom=((0.5, 0.7), (0.1, 0.3))))
    dosed.run(gate_region, gained.location)
    gate = dosed.tab.document.gates.gates[-1]
    assert (gate.name, gate.parent) == ("Gained 1", "gate2")
    tubes = describe_plot(dosed.tab.experiment, difference_plot(dosed.tab)).tubes[3:]
    assert sum(tube.count(gate.id).events for tube in tubes) == pytest.approx(gained.cells[1], rel=0.005)
    with pytest.raises(FlowvizError, match="has changed"):
        dosed.run(gate_region, (0.0, 0.0))
    dosed.run(swap_sides)
    assert min(region.ratio for region in regions(dosed)) == pytest.approx(1 / gained.ratio, rel=0.2)


def test_a_gate_on_a_pile_holds_its_events(visit, tmp_path):
    rng = np.random.default_rng(0)
    for name, piled in (("a", 20), ("b", 400)):
        points = rng.normal(500, 60, (3000, 2))
        points[:piled, 0] = 1023
        np.savetxt(tmp_path / f"{name}.csv", points, delimiter=",", header="FSC-A,SSC-A", comments="")
    visit.upload(tmp_path / "a.csv", tmp_path / "b.csv")
    assert regions(visit)[0].cells[1] > 390
    visit.run(gate_region, regions(visit)[0].location)
    gate = visit.tab.document.gates.gates[-1].id
    counts = [tube.count(gate).events for tube in visit.tab.experiment.tubes()]
    assert counts == pytest.approx(regions(visit)[0].cells, abs=2)


def test_it_says_what_a_comparison_can_and_cannot_tell(dosed):
    assert "With only 3 tubes" in said(dosed)
    dosed.run(tick_side_value, (1, "Replicate", "1"))
    assert "too few tubes" in said(dosed)
    assert "fold" not in said(dosed)
    dosed.run(tick_side_value, (1, DOSE, "0"))
    with pytest.raises(FlowvizError, match="1 tube is in both groups"):
        said(dosed)
    dosed.change(PAIRING.set(between="tubes"))
    assert "these two tubes, not of their treatments" in said(dosed)


def test_it_is_exported_and_added_to_the_figure(dosed):
    dosed.change(PLACE.set(page="compare") | COMPARE.set(shown_as="differences"))
    dosed.run(open_export)
    dosed.change(FIGURE.set(file_format="svg"))
    saved = b"".join(dosed.run(save_figure).download.chunks).decode()
    assert "Region 1" in saved
    assert "1↑" in saved
    dosed.run(add_maps_to_figure, None)
    document = dosed.tab.document
    sheet, parts = describe_figure(dosed.tab.experiment)
    assert undrawn(document.figure, parts) == []
    assert len(sheet.panels[0].panels) == 2
    assert part_name(document, document.figure.items[0]) == "Differences: CD4 T cells"
    assert "Dose (nM) 100, Treatment Vehicle (3 tubes" in sheet.legend
    assert "5 % for the whole map" in sheet.legend


def test_two_tubes_of_a_figure_find_their_counterparts_in_a_new_run(dosed):
    dosed.change(PAIRING.set(between="tubes"))
    dosed.run(add_maps_to_figure, "differences")
    old = dosed.tab.document.samples
    new = [entry.but(id=f"new {entry.id}") for entry in reversed(old)]
    item, matched = _on_new_tubes(dosed.tab.document.figure.items[0], old, new)
    assert matched
    assert item.plot.pairing.tubes == (f"new {old[0].id}", f"new {old[1].id}")


def test_choosing_groups_and_gating_a_region_in_the_browser(page, tmp_path):
    sheet = tmp_path / "conditions.csv"
    sheet.write_text("file,Drug\n0.csv,none\n1.csv,none\n2.csv,<b>x</b>\n3.csv,<b>x</b>\n")
    rng = np.random.default_rng(0)
    for n in range(4):
        points = rng.normal(400, 50, (3000, 2))
        points[: 600 * (n // 2)] += 300
        np.savetxt(tmp_path / f"{n}.csv", points, delimiter=",", header="FSC-A,SSC-A", comments="")
    page.upload(*(tmp_path / f"{n}.csv" for n in range(4)), sheet)
    page.go_to("compare")
    page.click("#compare-as label", "Differences")
    assert page.text("#difference-headline") == "No difference beyond chance"
    page.click("#difference-between label", "Two groups")
    assert page.texts("#side-b [aria-pressed=true]") == ["<b>x</b>"]
    assert "Only in B" in page.text("#difference-list")
    assert not page.clipped_on_small_screens()
    page.click("#gate-region-1")
    assert "“Gained 1” is now a gate" in page.text("#app")
    page.press("#compare-population", "G")
    page.go_to("maps")
    assert page.text("#populations [aria-current=true] .name") == "Gained 1"


def test_the_lesson_finds_what_it_says_and_opens_on_the_dose_response(visit):
    findings = [different.draw(None, Controls(compared=each)).finding for each in different.WELLS]
    assert [each.startswith("No difference") for each in findings] == [False, True, False]
    assert "fold more in B" in findings[2]
    visit.change(LEARN.set(compared="treated"))
    visit.run(try_step, list(STEPS.values()).index(different.STEP) + 1)
    assert "fold more in B" in said(visit)
