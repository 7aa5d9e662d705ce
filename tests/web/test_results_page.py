import json

import openpyxl
import pandas as pd
import pytest
from selenium.webdriver.support.select import Select

from flowviz import FlowvizError
from flowviz.web.pages.results import condition, histograms, kinds, table
from flowviz.web.wiring import heavy
from flowviz.web.wiring.actions import Typed
from tests.dosed import TUBES, members, percent_positive, prepare, write_tubes
from tests.tabs import visiting

TWO_DONORS = [name for name in TUBES if name[0] in "AB"]


@pytest.fixture
def dosed(visit, tmp_path):
    visit.upload(*write_tubes(tmp_path, TWO_DONORS))
    prepare(visit.tab.experiment)
    return visit


def choose(visit, kind, *path, value):
    setting = kinds.Setting(kind=kind, position=0, path=path, coded=True)
    visit.run(kinds.set_result, Typed(about=setting, value=json.dumps(value)))


def test_each_change_is_one_undo_and_a_bad_one_changes_nothing(dosed):
    experiment = dosed.tab.experiment
    choose(dosed, "table", "columns", 0, "statistic", value="percentile")
    assert experiment.document.tables[0].columns[0].channel == "PE-A"
    with pytest.raises(FlowvizError, match="less than or equal to 100"):
        choose(dosed, "table", "columns", 0, "percentile", value=150)
    with pytest.raises(FlowvizError, match="no longer in the table"):
        choose(dosed, "table", "columns", 50, "statistic", value="mean")
    assert experiment.undo() == "Change the table"
    assert experiment.document.tables == ()


def test_settings_stay_usable_when_their_gate_is_deleted(dosed):
    choose(dosed, "condition", "log_values", value=True)
    choose(dosed, "histograms", "layout", value="overlaid")
    dosed.tab.edit(lambda document: document.but(gates=document.gates.remove("cd4")), "Delete")
    assert "Deleted gate" in dosed.texts(condition.show_condition_settings, "condition-settings")
    assert "Deleted gate" in dosed.texts(histograms.show_histogram_settings, "histograms-settings")
    with pytest.raises(FlowvizError, match="Its gate was deleted"):
        dosed.paint(condition.show_by_condition)
    choose(dosed, "condition", "measure", "population", value="cells")
    assert "Cells, % of all events" in dosed.paint(condition.show_by_condition).text["condition-heading"]


def test_long_work_shows_its_progress_and_asks_again(dosed, monkeypatch):
    monkeypatch.setattr(heavy, "SLICE", -1)
    assert dosed.texts(table.show_table, "table-progress") == ["Reading: 1 of 14 tubes", "Cancel"]
    paintings = [dosed.paint(table.show_table) for _ in range(13)]
    assert [bool(each.again_in) for each in paintings] == [True] * 12 + [False]
    assert paintings[-1].text["table-heading"] == "Table: 14 tubes"


@pytest.fixture
def prepared(tmp_path):
    with visiting(tmp_path / "data") as visit:
        visit.upload(*write_tubes(tmp_path, TWO_DONORS))
        prepare(visit.tab.experiment)


def test_from_gates_to_a_table_histograms_and_a_curve(prepared, page, tmp_path):
    def pick(menu, text):
        Select(page.find(menu)).select_by_visible_text(text)
        page.settle()

    def copied(button):
        page.js("""addEventListener("copy", ({ clipboardData: data }) => {
            const set = data.setData.bind(data);
            data.setData = (type, text) => { (window.copied ??= {})[type] = text; set(type, text); };
        }, true)""")
        page.click(button)
        return [line.split("\t") for line in page.js("return copied['text/plain']").splitlines()]

    page.go_to("results")
    assert f"{percent_positive('A7.fcs'):.1f}" in page.texts("#table-rows tr:nth-child(7) td")
    pick("#table-columns-3-of", "of Cells")
    cells, _, cd69 = members("A1.fcs")
    saved = pd.read_csv(page.download("#table-csv", tmp_path, "*.csv"))
    assert saved["CD69+: % of Cells"][0] == pytest.approx(100 * len(cd69) / len(cells))
    assert copied("#table-copy")[0] == list(saved.columns)
    page.click("#undo")
    assert Select(page.find("#table-columns-3-of")).first_selected_option.text == "of its parent"
    page.click("#table-shape label", "Long")
    assert (
        openpyxl.load_workbook(page.download("#table-xlsx", tmp_path, "*.xlsx"))["Table"].max_row
        == 1 + 14 * 6
    )

    page.click("#results-tab-histograms")
    assert len(page.texts("#histograms-plot .ytick")) == 14
    pick("#histograms-pooled", "Group of tubes")
    assert page.texts("#histograms-plot .ytick") == ["0", "1", "3", "10", "30", "100", "1000"]
    assert page.download("#histograms-pdf", tmp_path, "*.pdf").read_bytes().startswith(b"%PDF")

    page.click("#results-tab-condition")
    assert "EC50" in page.texts("#condition-plot .legendtext")[0]
    assert list(map(float, copied("#condition-copy")[1])) == pytest.approx(
        [0, *map(percent_positive, ["A1.fcs", "B1.fcs"])]
    )
    assert page.clipped_on_small_screens() == []
    page.click("#condition-new")
    pick("#condition-shown-as", "Plate heat map")
    page.driver.refresh()
    page.settle()
    assert len(page.texts("#condition-plot .textpoint")) == 14
    page.click("#condition-settings .chip", "Plot 1")
    assert "EC50" in page.text("#condition-legend")
    page.click("#condition-to-figure")
    assert "Added to the figure as A" in page.text("#notices")
