import zipfile

from selenium.webdriver.common.keys import Keys

from flowviz.analysis.gate_sketches import Sketch
from flowviz.web.panels.gates import draw_gate, outline_gates
from flowviz.web.panels.statistics import show_statistics
from tests.fcs_writer import fcs_bytes
from tests.matrix_tab import open_matrix
from tests.samples import NAMES, t_cell_events, write_t_cells


def test_compensation_is_switched_edited_loaded_and_borrowed(page, tmp_path):
    singular = {"$SPILLOVER": "2,FITC-A,PE-A,1,1,1,1"}
    page.upload(
        write_t_cells(tmp_path / "broken.fcs", keywords=singular), write_t_cells(tmp_path / "good.fcs")
    )
    assert "singular" in page.text("#compensation-note")
    assert page.note() == "6,000 events · uncompensated, matrix rejected"

    def entry():
        return page.value("#spill-0-1")

    open_matrix(page)
    page.choose("matrix-source", "good.fcs")
    page.until(lambda: "own matrix" in page.text("#matrix-plots .note"))
    page.settle()
    assert (entry(), page.text("#matrix-plots .note")) == ("20", "6,000 events · compensated, own matrix")
    page.type("#spill-0-1", "12,5")
    assert (entry(), page.value("#spill-1-0")) == ("12.5", "3")
    page.type("#spill-0-1", "much")
    assert (entry(), bool(page.text("#notices .notice"))) == ("12.5", True)
    (tmp_path / "matrix.csv").write_text(";FITC-A;PE-A\nFITC-A;100;7\nPE-A;1;100\n")
    page.give_file("#load-matrix", tmp_path / "matrix.csv")
    assert entry() == "7"
    page.go_to("maps")

    page.click("#sample-list .line", "good.fcs")
    assert page.note() == "6,000 events · compensated"
    page.click("#compensated label")
    assert page.note() == "6,000 events · uncompensated"
    page.click("#sample-list .line", "broken.fcs")
    open_matrix(page)
    assert entry() == "7"


def test_boxes_are_edited_refused_with_the_reason_cancelled_and_reset(page):
    automatic = page.layout("map-log")["xaxis"]["range"]
    page.click("#ranges summary")
    page.type("#x-high", "10000")
    assert "right" in page.text("#remarks")
    page.click("#advanced summary")
    refused = [
        ("#x-width", "9", "logicle width must be"),
        ("#x-low", "20000", "20"),
        ("#y-high", "10,000", "with no comma"),
        ("#sensitivity", "7", "Sensitivity must be a number from 0 to 0.5"),
        ("#probability-step", "500", "from 0.5 to 50, not “500”"),
    ]
    for box, typed, reason in refused:
        page.type(box, typed)
        assert reason in page.text("#notices .refused")
        assert (page.value(box), page.text("#maps-refusal")) == ("", "")
    page.find("#x-high").send_keys("0", Keys.ESCAPE, Keys.TAB)
    page.find("#probability-step").send_keys("20", Keys.ESCAPE, Keys.TAB)
    page.settle()
    assert (page.value("#x-high"), page.value("#probability-step")) == ("10000", "")
    assert page.text("#caption-probability").startswith("5\u00a0%")
    page.click("#reset-axes")
    assert page.layout("map-log")["xaxis"]["range"] == automatic
    assert page.find("#x-high").get_attribute("value") == ""


def test_a_zip_opens_as_its_samples_with_datasets_details_and_removal(page, tmp_path):
    keywords = {"$CYT": "<img src=x>", "$DATE": "02-JAN-2027", "$OP": "an operator"}
    first = fcs_bytes(t_cell_events(300), NAMES, keywords=keywords, chained=True)
    with zipfile.ZipFile(tmp_path / "plate.zip", "w") as archive:
        archive.writestr("run/two.fcs", first + fcs_bytes(t_cell_events(200), NAMES))
        archive.writestr("run/one.fcs", fcs_bytes(t_cell_events(100), NAMES))
    page.upload(tmp_path / "plate.zip")
    page.click("#sample-list .line[title$='two.fcs']")
    assert "an operator" not in page.driver.page_source
    page.click("#show-details")
    assert page.texts("#details dd")[1:4] == ["<img src=x>", "02-JAN-2027", "300"]
    assert "an operator" in page.texts("#details td")
    page.click("#details header button")
    page.choose("dataset", "2: 200 events")
    assert page.note() == "200 events"
    page.click("#remove-sample")
    assert page.note() == "100 events"
    assert not any("two.fcs" in line for line in page.texts("#sample-list .line"))


def test_a_pinned_gate_says_so_in_the_statistics_and_on_the_map(visit, tmp_path):
    visit.upload(write_t_cells(tmp_path / "tube.fcs"))
    visit.change(visit.tab.show_channels("FSC-A", "SSC-A"))
    for _ in range(2):
        visit.run(draw_gate, Sketch(tool="range", points=((5e4, 0), (9e4, 0))))
    visit.tab.edit(lambda document: document.but(pins={"gate2": ("none",)}), "Pin")
    names = ["Gate 1", "Gate 2 (pinned)"]
    assert [cell for cell in visit.texts(show_statistics, "statistics-table") if "Gate" in cell] == names
    assert [gate["labels"][0]["name"] for gate in visit.paint(outline_gates).data["gates"]] == names
