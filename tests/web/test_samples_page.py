import shutil

import numpy as np
import pytest
from selenium.webdriver import Keys

from flowviz import FlowvizError
from flowviz.analysis.modes import search_modes
from flowviz.experiment.filling import fields_in, match_name
from flowviz.web.pages import compare
from flowviz.web.pages.samples import fill, panel, table
from flowviz.web.panels.samples import list_samples
from flowviz.web.wiring.actions import Typed
from tests.fcs_writer import write_fcs

TUBES = ["WT_B2", "WT_B10", "KO_C1"]


@pytest.fixture
def files(tmp_path):
    """In natural order they are KO_C1, whose labels are swapped, WT_B2 and WT_B10."""
    paths = []
    for n, name in enumerate(TUBES):
        events = np.random.default_rng(n).normal([5e4, 900, 300], [6e3, 300, 60], (400, 3))
        labels = ["", "CD8", "CD4"] if "KO" in name else ["", "CD4", "CD8"]
        path, keywords = tmp_path / f"Spleen study 2024_{name}.fcs", {"MOUSE": f"m{n}"}
        paths.append(write_fcs(path, events, ["FSC-A", "FITC-A", "PE-A"], labels, keywords))
    return paths


def conditions(visit):
    return [entry.conditions for entry in visit.tab.document.samples]


def test_a_pasted_block_is_one_change_and_one_that_does_not_fit_is_none(visit, files):
    visit.upload(*files)
    ids = tuple(entry.id for entry in visit.tab.document.samples)
    visit.run(table.paste_in_sample_table, table.Block(text="Well\tDose\nB02\t1\n", ids=ids, column=None))
    before = [{}, {"Dose": "1"}, {}]
    with pytest.raises(FlowvizError, match="4 rows"):
        visit.run(table.paste_in_sample_table, table.Block(text="Dose\n1\n2\n3", ids=ids, column="Dose"))
    assert conditions(visit) == before
    block = table.Block(text='0,5\t"a\tb"\r\n\r\n5.0\r\n', ids=ids[::-1], column="Dose")
    visit.run(table.paste_in_sample_table, block)
    assert conditions(visit) == [{"Dose": "5"}, {}, {"Dose": "0.5", "Condition 2": "a\tb"}]
    visit.tab.experiment.undo()
    assert conditions(visit) == before


def test_conditions_are_filled_from_a_pattern_and_from_a_keyword(visit, files):
    visit.upload(*files)
    visit.change(fill.FILL.set(source="pattern", pattern="*_{Strain}_b{Column}.fcs"))
    assert visit.paint(fill.preview_filling).text[fill.Id.FILL_NOTE] == "2 of 3 samples have values."
    visit.run(fill.fill_columns)
    visit.change(fill.FILL.set(source="keyword", keyword="MOUSE"))
    visit.run(fill.fill_columns)
    assert conditions(visit)[::2] == [{"MOUSE": "m2"}, {"Strain": "WT", "Column": "10", "MOUSE": "m1"}]
    assert match_name("a_b_c.fcs", "{x}_{y}") == ["a", "b_c"]
    for unusable in ("plain", "{a}{b}", "{a}_{A}", "{a"):
        with pytest.raises(FlowvizError):
            fields_in(unusable)


def test_lists_show_short_names_and_the_table_notices_a_file_given_twice(visit, files, tmp_path):
    visit.upload(*files)
    assert visit.texts(list_samples, "sample-list")[::2] == ["KO_C1", "WT_B2", "WT_B10"]
    assert visit.texts(compare.list_compared, "compare-chips") == ["KO_C1", "WT_B2", "WT_B10"]
    visit.upload(shutil.copy(files[0], tmp_path / "again.fcs"))
    rows = visit.paint(table.list_sample_rows).data["sampleTable"]["rows"]
    assert rows[0]["notes"] == f"It holds the same events as {files[0].name}."


def test_the_panel_sets_every_tubes_axes_and_names_its_phenotypes(visit, files):
    visit.upload(*files[:2])
    visit.run(panel.name_marker, Typed(about="FITC-A", value="CD69"))
    about = (visit.tab.tube.id, "FITC-A", "high")
    visit.run(panel.change_panel_axis, Typed(about=about, value="20,000"))
    for unusable in ("much", "-1e9"):
        with pytest.raises(FlowvizError):
            visit.run(panel.change_panel_axis, Typed(about=about, value=unusable))
    assert {tube.plane("FITC-A", "PE-A").x.high for tube in visit.tab.experiment.tubes()} == {20_000}
    search = visit.tab.search
    assert set(search_modes(search.opener(), search.settings).summary.markers) == {"CD69", "CD8"}


def cell(row, column):
    return f'#sample-grid [row-index="{row}"] [col-id="{column}"]'


def column_of(page, column):
    return [page.text(cell(row, column)) for row in range(3)]


def paste(page, text):
    script = """const clipboardData = new DataTransfer();
        clipboardData.setData("text/plain", arguments[0]);
        document.activeElement.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }))"""
    page.js(script, text)
    page.settle()


def test_annotating_an_experiment_in_the_browser(page, files, tmp_path):
    page.upload(*files)
    page.go_to("samples")
    page.until(lambda: "swapped" in page.text(cell(0, "notes")))
    page.type("#new-column", "Dose")
    dose = "condition:Dose"

    # The answers to the first two values arrive while the third is half typed.
    page.click(cell(0, dose))
    page.delay(100)
    page.keys("10", Keys.ENTER, "0,5", Keys.ENTER, "2")
    page.settle()
    assert page.js("return document.activeElement.value") == "2"
    page.keys(".5", Keys.ENTER)
    page.until(lambda: column_of(page, dose) == ["10", "0.5", "2.5"])
    page.delay(0)

    page.click(f'.ag-header-cell[col-id="{dose}"]')
    page.until(lambda: column_of(page, dose) == ["0.5", "2.5", "10"])
    page.click(cell(0, dose))
    paste(page, "1\tLPS\n2\tnone\n")
    page.until(lambda: column_of(page, "condition:Condition 2") == ["LPS", "none", ""])
    page.click("#undo")
    page.until(lambda: column_of(page, dose) == ["0.5", "2.5", "10"])

    page.click("#show-fill")
    page.type("#fill-title-1", "Strain")
    page.click("#fill-columns")
    page.until(lambda: column_of(page, "condition:Strain") == ["WT", "WT", "KO"])
    page.click("#show-columns")
    page.type("#condition-1", "<b>Line</b>")
    page.click("dialog .quiet")
    assert "<b>Line</b>" in page.texts(".ag-header-cell-text")
    (sheet := tmp_path / "sheet.csv").write_text("Well;Day\nB02;1\nH12;2\n")
    page.give_file("#load-sample-sheet", sheet)
    assert "H12 (line 3)" in page.text("#sheet-report")

    page.type("#sample-search", "B10")
    page.click(".ag-header-select-all input")
    page.click("#remove-ticked")
    assert page.text("#samples-heading").endswith("2 samples")
    page.click("#undo")
    page.type("#sample-search", "KO")
    page.click(f"{cell(0, 'maps')} button")
    page.until(lambda: "FITC-A is CD8 here and CD4 elsewhere" in page.text("#tube-flag"))

    page.go_to("samples")
    page.click("#samples-tab label", "Panel")
    page.type("#panel-marker-1", "CD69")
    page.click("#panel-differences button")
    page.go_to("maps")
    assert page.text("#tube-flag") == ""
    assert "CD69 FITC-A" in page.text("#x-channel") + page.text("#y-channel")
