"""What is typed or clicked is never lost, however slow the network, and notices keep out of the way."""

import numpy as np
from selenium.webdriver.common.keys import Keys

from tests.fcs_writer import spillover_keyword, write_fcs
from tests.matrix_tab import open_matrix
from tests.page import MAP
from tests.samples import write_t_cells


def test_under_latency_no_key_and_no_click_is_lost_and_escape_cancels(page, tmp_path):
    names = [f"FL{n}-A" for n in range(1, 6)]
    events = np.random.default_rng(0).lognormal(7, 1, (2000, 5))
    spill = {"$SPILLOVER": spillover_keyword(names, np.eye(5) + 0.01 * (1 - np.eye(5)))}
    page.upload(write_fcs(tmp_path / "five.fcs", events, names, keywords=spill))
    page.delay(100)
    open_matrix(page)
    page.js("document.getElementById('spill-0-1').focus(); document.activeElement.select()")
    row = ["22.5", "13.25", "4.75", "10.5"]
    for key in Keys.TAB.join(row) + Keys.TAB:
        page.keys(key)
        page.driver.execute_async_script("setTimeout(arguments[0], 60)")  # answers arrive between keys
    page.keys("77", Keys.ESCAPE)
    page.settle()
    assert page.value("#spill-1-0") == "1"
    page.go_to("maps")
    open_matrix(page)  # as the server has it
    assert [page.value(f"#spill-0-{column}") for column in range(1, 5)] == row
    assert page.value("#spill-1-0") == "1"
    page.go_to("maps")

    page.draw("rectangle", (0.3, 0.3), (0.7, 0.7))
    page.keys("bright")
    line = page.js("return document.querySelectorAll('#populations .line')[1]").rect
    at = line["x"] + 30, line["y"] + line["height"] / 2
    page.mouse("Pressed", *at)
    page.until(lambda: "bright" in page.counts())  # the name is saved and painted before the release
    page.mouse("Released", *at)
    page.settle()
    assert page.note().startswith(f"{page.counts()['bright']:,} events")
    assert page.counts()["bright"] < 2000

    page.find("#gate-name").send_keys(" and wrong", Keys.ESCAPE)
    page.settle()
    assert list(page.counts()) == ["All events", "bright"]


def test_a_nudge_under_a_narrowed_axis_keeps_the_side_that_is_out_of_view(page, tmp_path):
    points = np.random.default_rng(0).uniform(0, 2.6e5, (8000, 2))
    page.upload(write_fcs(tmp_path / "even.fcs", points, ["FSC-A", "SSC-A"]))
    page.draw("rectangle", (5e4, 5e4), (15e4, 20e4), name="box")
    drawn = page.counts()["box"]
    page.click("#ranges summary")
    page.type("#x-high", "100000")
    page.press(f"#{MAP}", Keys.ARROW_RIGHT)
    assert page.find("#undo").get_attribute("title") == "Undo: Move box"
    assert abs(page.counts()["box"] - drawn) < 40  # opened, it would hold twice as many


def test_notices_cover_nothing_and_leave(page, tmp_path):
    page.resize(1280, 720)
    bad = [tmp_path / f"notes {n}.fcs" for n in range(5)]
    for path in bad:
        path.write_bytes(b"\x89PNG\0\0")
    page.upload(*bad)
    [refusal] = page.texts("#notices .refused")  # one drop has one notice
    assert all(f"Cannot open {path.name}" in refusal for path in bad)
    assert page.covered("#notices") == []
    page.go_to("learn/4")
    assert page.texts("#notices .refused")
    assert page.covered("#notices") == []
    page.go_to("maps")
    page.upload(write_t_cells(tmp_path / "tube.fcs"))
    assert page.texts(".notice") == []

    height = page.find("main").rect["height"]
    page.click("#compensated label")
    page.type("#probability-step", "0")
    assert len(page.texts("#notices .refused")) == 1
    assert page.find("main").rect["height"] == height
    page.find("#undo").click()
    page.until(lambda: page.text("#notices p").startswith("Undone: Switch compensation"))
    assert page.texts("#notices .refused") == []
    page.until(lambda: page.texts(".notice") == [])
