"""A file that takes many events to make is made by a job, while the page goes on."""

import pytest

from flowviz.web.wiring import heavy
from tests.samples import write_t_cells


@pytest.fixture
def loaded(page, tmp_path):
    page.upload(write_t_cells(tmp_path / "tube.fcs"))
    page.draw("quadrant", (0.4, 0.4))
    return page


def test_it_is_the_same_file_and_can_be_cancelled(loaded, tmp_path, monkeypatch):
    page = loaded
    page.click("#export-maps")
    saved = page.download("#save-events", tmp_path, "*.csv")
    at_once = saved.read_bytes()
    saved.unlink()

    monkeypatch.setattr(heavy, "MANY_EVENTS", 100)
    page.find("#save-statistics").click()
    page.until(lambda: page.text("#export-words"))
    page.js("document.getElementById('cancel-export').click()")
    page.until(lambda: page.state("exporting.order") is None)

    page.click("#export-maps")
    page.find("#save-events").click()
    page.until(lambda: page.state("exporting.order") and not page.state("dialog.name"))
    page.js("document.querySelector('#swap').click()")
    saved = page.until(lambda: next((tmp_path / "downloads").glob("*.csv"), None))
    assert saved.read_bytes() == at_once
    assert [path.name for path in saved.parent.iterdir()] == ["tube-events.csv"]
