"""Gating a whole experiment in the browser: scopes, the tree's tools, and the Review page."""

import flowio
import numpy as np
import pytest
from selenium.webdriver.common.keys import Keys

from tests.page import MAP, Page
from tests.reference import DATA, needs_reference_data
from tests.samples import write_t_cells
from tests.server.lab import Server

# Each gate lies within the one before: its name, and its ends along X and Y.
STRATEGY = {
    "Cells": {"FSC-A": (30_000, 150_000), "SSC-A": (5_000, 80_000)},
    "T cells": {"PE-A": (4_000, 100_000), "SSC-A": (5_000, 60_000)},
    "CD4": {"Alexa Fluor 700-A": (1_800, 50_000), "Alexa Fluor 488-A": (-2_000, 1_500)},
    "CD69+": {"7-AAD-A": (1_000, 100_000), "Alexa Fluor 700-A": (1_000, 60_000)},
}


def numpy_counts(path, strategy):
    """With FlowIO's reader and NumPy alone."""
    data = flowio.FlowData(str(path))
    columns = dict(
        zip(data.pnn_labels, np.reshape(data.events, (data.event_count, -1)).astype(float).T, strict=True)
    )
    size, *spill = data.text["spill"].split(",")
    stains, matrix = spill[: int(size)], np.array(spill[int(size) :], float).reshape(int(size), -1)
    columns |= zip(stains, np.linalg.solve(matrix.T, [columns[stain] for stain in stains]), strict=True)
    held, counts = np.ones(data.event_count, bool), {"All events": data.event_count}
    for name, ends in strategy.items():
        for channel, (low, high) in ends.items():
            held &= (low <= columns[channel]) & (columns[channel] < high)
        counts[name] = int(held.sum())
    return counts


def tree_counts(page):
    return {name.lstrip("◆◇"): count for name, count in page.counts().items()}


def step_through(page, expected):
    """Each tube in turn must come to show its counts. This does not wait for the maps, which are slow."""
    page.click("#sample-list .line")
    for name, counts in expected.items():
        page.until(lambda name=name: page.text("#sample-title").startswith(name))
        page.until(lambda counts=counts: tree_counts(page) == counts)
        page.keys(Keys.PAGE_DOWN)
    page.settle()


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


def choose_channel(page, menu, name):
    page.find(f"#{menu}").click()
    page.until(lambda: page.js("return document.activeElement.closest('.dash-dropdown-content')"))
    options = page.until(
        lambda: [o for o in page.texts(".dash-dropdown-content .dash-dropdown-option") if name in o]
    )
    page.click(".dash-dropdown-content .dash-dropdown-option", options[0])


@needs_reference_data
def test_from_the_activation_folder_to_cd69_in_every_tube(tab, tmp_path):
    folder, server = DATA / "activation", Server(tmp_path / "data")
    with server:
        page = Page(tab).without_surface().open(server.url)
        page.click("#show-open")
        page.find("#folder").send_keys(str(folder))
        page.until(lambda: page.text("#sample-title").startswith("Activation_1.fcs"))
        page.settle()
        if page.state("dialog.name"):
            close_dialog(page)
        page.click("#enlarge-probability")  # one map is quicker to draw than four
        for name, ends in STRATEGY.items():
            for menu, channel in zip(("x-channel", "y-channel"), ends, strict=True):
                choose_channel(page, menu, channel)
            page.press("#tool-rectangle", Keys.ENTER)
            page.type("#gate-name", name)
            page.click("#show-numbers")
            for along, (low, high) in enumerate(ends.values()):
                page.type(f"#number-end-0-{along}", "")
                page.type(f"#number-end-1-{along}", str(high))
                page.type(f"#number-end-0-{along}", str(low))
            close_dialog(page)
            page.click("#populations .line", name)
        assert page.texts("#gating-path > *") == ["All events", *STRATEGY]

        page.go_to("review")
        page.click("#populations .line", "CD4")
        page.choose("review-groups", "Treatment")
        tiles_drawn(page)
        assert {f"Treatment Stim-{letter}" for letter in "ABCD"} <= set(page.texts("#review-tiles > h3"))
        gate = ".tile:has(.gate-inside) .gate-inside"
        assert banner_over(page, gate) == "Moves this tube only"
        drag_by(page, gate, 9)
        page.until(lambda: page.text(".tile .adjusted-mark"))
        tiles_drawn(page)
        page.click(".tile:has(.adjusted-mark) h3 button")
        page.until(lambda: page.text("#sample-title"))
        page.settle()
        adjusted = page.text("#sample-title").partition(":")[0]
        page.click("#show-numbers")
        moved = {
            channel: [float(page.value(f"#number-end-{end}-{along}")) for end in (0, 1)]
            for along, channel in enumerate(STRATEGY["CD4"])
        }
        close_dialog(page)

        paths = [folder / f"Activation_{number}.fcs" for number in range(1, 33)]
        shared = {path.name: numpy_counts(path, STRATEGY) for path in paths}
        expected = shared | {adjusted: numpy_counts(folder / adjusted, STRATEGY | {"CD4": moved})}
        assert expected[adjusted]["CD4"] != shared[adjusted]["CD4"]
        assert all(counts["CD69+"] > 0 for counts in expected.values())
        step_through(page, expected)
        assert page.errors() == []
    with server:
        tab.refresh()
        page.settle()
        step_through(page, expected)
        page.click("#undo")
        page.click(f"#sample-list .line[title='{adjusted}']")
        assert tree_counts(page) == shared[adjusted]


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
