import zipfile

import pytest

from tests.fcs_writer import fcs_bytes
from tests.samples import NAMES, t_cell_events, write_t_cells


def note(page):
    return page.texts("#map-log .annotation-text")[0]


def test_compensation_is_switched_edited_loaded_and_borrowed(page, tmp_path):
    singular = {"$SPILLOVER": "2,FITC-A,PE-A,1,1,1,1"}
    page.upload(
        write_t_cells(tmp_path / "broken.fcs", keywords=singular), write_t_cells(tmp_path / "good.fcs")
    )
    assert "singular" in page.text("#compensation-note")
    assert note(page) == "6,000 events · uncompensated, matrix rejected"

    def entry():
        return page.find("#spill-0-1").get_attribute("value")

    page.click("#show-matrix")
    page.choose("matrix-source", "good.fcs")
    assert (entry(), note(page)) == ("20", "6,000 events · compensated, own matrix")
    page.type("#spill-0-1", "12,5")
    assert page.state("view.plane.matrix.rows") == [[1, 0.125], [0.03, 1]]
    page.type("#spill-0-1", "much")
    assert (entry(), bool(page.text("#matrix .notice"))) == ("12.5", True)
    (tmp_path / "matrix.csv").write_text(";FITC-A;PE-A\nFITC-A;100;7\nPE-A;1;100\n")
    page.give_file("#load-matrix", tmp_path / "matrix.csv")
    assert entry() == "7"
    page.click("#matrix header button")

    page.click("#sample-list .line", "good.fcs")
    assert note(page) == "6,000 events · compensated"
    page.click("#compensated label")
    assert note(page) == "6,000 events · uncompensated"
    page.click("#sample-list .line", "broken.fcs")
    assert page.state("view.plane.matrix.rows")[0] == pytest.approx([1, 0.07])


def test_ranges_are_edited_refused_and_reset(page):
    automatic = page.layout("map-log")["xaxis"]["range"]
    page.click("#ranges summary")
    page.type("#x-high", "10000")
    assert "right" in page.text("#remarks")
    page.type("#x-width", "9")
    assert "logicle width must be" in page.text("#maps-refusal")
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
    assert note(page) == "200 events"
    page.find("#remove-sample").click()
    page.driver.switch_to.alert.accept()
    page.settle()
    assert note(page) == "100 events"
    assert not any("two.fcs" in line for line in page.texts("#sample-list .line"))
