import csv

import numpy as np

from tests.fcs_writer import write_fcs
from tests.samples import write_t_cells

PHENOTYPES = "#mode-table tbody td:nth-child(2)"
HOSTILE = "<img src=x onerror=alert(1)><b>"


def open_modes(page, path):
    page.upload(path)
    page.click("nav a", "Modes")


def notes_on(page, plot_id):
    return page.texts(f"#{plot_id} .annotation-text")


def test_from_opening_the_page_to_one_modes_maps_and_back(page, tmp_path):
    open_modes(page, write_t_cells(tmp_path / "tube.fcs"))
    page.until(lambda: page.texts("#mode-steps tbody tr"))
    page.settle()
    assert page.texts(PHENOTYPES) == ["CD4+ CD8−", "CD4− CD8+", "CD4− CD8−"]
    assert page.texts("#mode-steps td:nth-child(3)") == ["2", "3"]
    assert page.texts("#mode-heat-map .xtick") == ["CD4", "CD8"]
    assert {"1", "2", "3"} <= set(notes_on(page, "mode-map"))

    page.click("#download-modes")
    saved = tmp_path / "downloads" / "tube modes.csv"
    page.until(saved.exists)
    rows = list(csv.DictReader(saved.read_text(encoding="utf-8-sig").splitlines()))
    counts = [f"{int(row['Events']):,}" for row in rows]
    assert counts == page.texts("#mode-table td:nth-child(3)")

    page.click("#mode-map .annotation-text-g", "1")
    assert page.text("#mode-on-show-name") == "Mode 1 · CD4+ CD8−"
    cell = page.pixel("mode-heat-map", 0, 2)
    page.mouse("Pressed", *cell)
    page.mouse("Released", *cell)
    page.until(lambda: page.state("focus.mode.index") == 2)
    page.settle()
    page.click("#mode-1")
    page.click("#mode-on-show a")
    assert {f"{counts[1]} events · compensated", "2"} <= set(notes_on(page, "map-probability"))
    page.click("#leave-mode")
    assert {"6,000 events · compensated", "1", "2", "3"} <= set(notes_on(page, "map-probability"))

    page.go_to("modes")
    page.click("#mode-1")
    assert page.covered("#status-line") == []
    page.click("#compensated label")  # which is another search
    page.until(lambda: not page.find("#mode-on-show").is_displayed())
    page.go_to("maps")
    assert page.note() == "6,000 events · uncompensated"
    page.upload(write_t_cells(tmp_path / "other.fcs", 3000, seed=1))
    assert notes_on(page, "map-probability") == ["3,000 events · compensated"]


def test_channels_are_chosen_and_labels_stay_text(page, tmp_path):
    open_modes(page, write_t_cells(tmp_path / "tube.fcs", labels=["", "", HOSTILE, "CD8"]))
    page.click("#show-mode-options")
    page.click("#mode-no-channels")
    page.click("#find-modes")
    assert "No channel is chosen" in page.text("#modes-status")
    page.click("#show-mode-options")
    page.type("#mode-bins", "2.5")
    assert "must be a whole number" in page.text("#mode-options .refused")
    page.click("#mode-channel-2")
    page.click("#find-modes")
    page.until(lambda: page.texts("#mode-steps tbody tr"))
    page.settle()
    assert sorted(page.texts(PHENOTYPES)) == [f"{HOSTILE}+", f"{HOSTILE}−"]
    assert page.texts("#mode-heat-map .xtick")[0].startswith("<img src")
    page.click("#mode-0")
    assert HOSTILE in page.text("#mode-on-show-name")
    assert page.texts("main img, #top img, #mode-table b") == []


def test_a_search_is_cancelled_taken_up_again_and_finished_behind_the_maps(page, tmp_path):
    rng = np.random.default_rng(0)
    events = rng.normal(0, 100, (60_000, 12)) + 9000 * rng.integers(0, 2, (60_000, 1))
    page.upload(write_fcs(tmp_path / "wide.fcs", events, [f"FL{i}-A" for i in range(12)]))
    page.find("nav a[href='#modes']").click()
    page.until(lambda: page.js("const b = document.querySelector('#cancel-modes'); b?.click(); return b"))
    page.until(lambda: "Cancelled" in page.text("#modes-status"))
    page.until(lambda: not list(tmp_path.rglob("*.progress")))
    assert list(tmp_path.rglob("*.result")) == []

    page.find("#modes-status button").click()
    page.until(lambda: list(tmp_path.rglob("*.progress")))
    page.find("nav a[href='#maps']").click()
    page.until(lambda: {"1", "2"} <= set(notes_on(page, "map-probability")))
