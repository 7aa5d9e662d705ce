"""Gating a whole experiment in the browser: scopes, the tree's tools, and the Review page."""

import numpy as np
import pytest
from selenium.webdriver.common.keys import Keys

from tests.page import MAP
from tests.samples import write_t_cells


def tree_counts(page):
    return {name.lstrip("◆◇"): count for name, count in page.counts().items()}


def middle_of(page, selector):
    box = page.js("return document.querySelector(arguments[0]).getBoundingClientRect().toJSON()", selector)
    return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])


def drag_by(page, selector, across, down=0):
    start = middle_of(page, selector)
    page.drag(start.tolist(), (start + np.array([across, down])).tolist())


def banner_over(page, selector):
    page.mouse("Moved", *middle_of(page, selector).tolist(), button="none")
    return "".join(page.texts(".gate-scope"))


def tiles_drawn(page):
    page.until(lambda: page.texts(".tile:not(.stale) .percent"))
    page.settle()


def close_dialog(page):
    page.click("dialog > header button")


@pytest.fixture
def gated(page, tmp_path):
    """Five tubes, with a gate on their CD4 cells."""
    page.upload(*(write_t_cells(tmp_path / f"{name}.fcs", 2000, seed) for seed, name in enumerate("ABCDE")))
    page.draw("rectangle", (0.5, 0.02), (0.85, 0.45), name="CD4")
    return page


def test_a_drag_moves_what_it_announces_and_the_review_finds_it(gated):
    page, gate = gated, f"#{MAP} .gate-inside"
    first = tree_counts(page)["CD4"]
    page.press(f"#{MAP}", Keys.ESCAPE, "]")
    second = tree_counts(page)["CD4"]
    assert page.text("#sample-title") == "B.fcs"
    assert banner_over(page, gate) == "Moves all 5 tubes"
    page.click("#move-tube")
    drag_by(page, gate, -45)  # by its inside, though it is not selected
    assert tree_counts(page)["CD4"] < second / 2
    assert "◆" in page.texts(f"#{MAP} .gate-label")[0]

    page.press(f"#{MAP}", Keys.ESCAPE)
    page.click("#move-all")
    assert banner_over(page, gate) == "Moves this tube only"
    drag_by(page, gate, -6)
    assert page.find("#move-all").get_attribute("disabled")
    assert page.clipped_on_small_screens() == []
    page.click("#previous-tube")
    assert page.counts()["◇CD4"] == first
    assert banner_over(page, gate) == "Moves all but 1 adjusted tube"

    page.go_to("review")
    tiles_drawn(page)
    assert page.texts(".tile:has(.unusual) h3") == page.texts(".tile h3")[:1] == ["B.fcs"]
    page.click(".tile .adjusted-mark button")
    page.until(lambda: not page.texts(".tile .unusual, .tile .adjusted-mark"))
    assert page.texts(".tile .caption")[0] == f"{second:,} of 2,000"  # and it has kept its place
    page.driver.refresh()
    page.settle()
    page.click("#undo")
    page.until(lambda: page.texts(".tile:has(.adjusted-mark) h3") == ["B.fcs"])


def test_gates_are_combined_copied_backgated_and_reshaped(gated):
    page = gated
    page.draw("rectangle", (0.02, 0.5), (0.45, 0.85), name="CD8")
    page.click("#show-combining")
    page.click("#operator label", "OR")
    page.click("#in-gate1")
    page.click("#combine-gates")
    counts = page.counts()
    assert counts["ORCD8 OR CD4"] == counts["CD4"] + counts["CD8"]
    page.click("#population-gate1")
    page.click("#show-copying")
    page.click("#copy-to-gate3")
    assert page.texts("#populations .line > :nth-child(2)")[-1] == f"{counts['CD4']:,}"
    page.click("#show-backgating")
    assert page.texts("#ancestors h3") == ["All events", "CD8 OR CD4"]
    close_dialog(page)
    page.click("#enlarge-tree")
    assert not page.find("#surface").is_displayed()

    page.click("#population-")
    page.click("#tool-contour")
    line = {
        axis: values[~np.isnan(values)][0]
        for axis, values in page.trace(MAP, "contours").items()
        if axis in "xy"
    }
    for kind in ("Moved", "Pressed", "Released"):
        page.mouse(
            kind,
            *page.pixel(MAP, line["x"], line["y"]),
            modifiers=8,
            button="none" if kind == "Moved" else "left",
        )
        page.settle()
    page.type("#gate-name", "Level")
    rings = page.find(f"#{MAP} .gate.selected path").get_attribute("d").split("M")[1:]
    before = page.counts()["Level"]
    drag_by(page, f"#{MAP} .handle:last-of-type", 12, 12)
    after = page.find(f"#{MAP} .gate.selected path").get_attribute("d").split("M")[1:]
    assert len(rings) > 1
    assert [old == new for old, new in zip(rings, after, strict=True)] == [True] * (len(rings) - 1) + [False]
    assert page.counts()["Level"] != before
