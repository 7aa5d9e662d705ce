"""No number is cut on a laptop's screen. The Learn page's steps are checked in its own tests."""

import numpy as np

from flowviz.web.pages import PAGES
from tests.fcs_writer import spillover_keyword, write_fcs
from tests.page import MAP


def write_wide_tube(path):
    """Long labels, large counts, and a matrix that is rejected, which makes the longest note."""
    rng = np.random.default_rng(0)
    names = ["PE-Texas Red-A", "Pacific Blue-A", "PerCP-Cy5-5-A", "Alexa Fluor 700-A"]
    bright = np.array([[1, 0, 1, 0], [0, 1, 1, 0], [0, 0, 0, 1]])[rng.choice(3, 24_000)]
    events = bright * rng.lognormal(9.2, 0.35, bright.shape) + rng.normal(0, 90, bright.shape)
    spill = {"$SPILLOVER": spillover_keyword(names, np.ones((4, 4)))}
    return write_fcs(path, events, names, ["CD45RA", "HLA-DR", "CD197 (CCR7)", "Granzyme B"], spill)


def test_no_page_or_dialog_cuts_a_number(page, tmp_path):
    page.upload(write_wide_tube(tmp_path / "Specimen_001_a long name for a tube.fcs"))
    page.draw("quadrant", (0.45, 0.45))
    page.drag(page.pixel(MAP, 0.05, 0.05), page.pixel(MAP, 0.9, 0.4))
    assert " of 24,000 events" in page.note()
    page.click("#ranges summary")
    cut = {}
    for opener in ("#show-statistics", "#show-details", "#export-maps"):
        page.click(opener)
        cut[opener] = page.clipped_on_small_screens()
        page.click("dialog header button")
    for name in PAGES:
        if name != "learn":
            page.go_to(name)
            if name == "modes":
                page.until(lambda: page.texts("#mode-steps tbody tr"))
                page.click("#mode-0")
            cut[name] = page.clipped_on_small_screens()
    assert {place: texts for place, texts in cut.items() if texts} == {}

    page.go_to("maps")
    page.click("#leave-mode")
    page.resize(1366, 650)
    page.until(lambda: 240 < page.find(f"#{MAP}").rect["height"] < 270)  # nearly half of the room for maps
    page.resize(1280, 720)
    page.settle()
    page.js("document.querySelector('#sample-list .count').style = 'width: 20px; overflow: hidden'")
    page.js("Plotly.relayout(flowviz.graphOf('map-log'), {'annotations[0].xshift': -150})")
    assert len(page.until(lambda: page.clipped()[1:] and page.clipped())) == 2  # the check can fail


def test_a_long_notice_in_a_full_dialog_is_brought_into_view(page):
    page.resize(1366, 650)
    page.find("#export-maps").click()
    page.until(lambda: page.text("#export-legend"))
    page.js("flowviz.notify('A gate was left out. '.repeat(40))")
    below, hidden = page.js(
        """const dialog = document.querySelector("dialog[open]");
        const bottom = (element) => element.getBoundingClientRect().bottom;
        const below = bottom(dialog.querySelector(".notice")) - bottom(dialog);
        return [below, dialog.scrollHeight - dialog.clientHeight];"""
    )
    assert hidden > 20  # or it would be in view anyway
    assert below < 1
