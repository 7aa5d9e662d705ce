import numpy as np
import pytest
from selenium.webdriver.common.keys import Keys

from flowviz.web.pages.learn import STEPS
from flowviz.web.pages.learn.step import Controls
from tests.page import Page

SLIDE = "#learn article"
MISFITS = """
const shown = [...document.querySelectorAll(`${arguments[0]} :is(h2, h3, p, label, button, .plot)`)]
  .filter((node) => node.checkVisibility());
const outside = (box) => box.left < 0 || box.top < 0 || box.right > innerWidth || box.bottom > innerHeight;
const blank = (node) => node.matches(".plot") && !(node.firstElementChild?.data && node.clientHeight > 250);
const main = document.querySelector("main");
return [
  ...shown.filter((node) => outside(node.getBoundingClientRect()) || blank(node)),
  ...shown.filter((node) => node.matches("h2, h3, p") && node.scrollWidth > node.clientWidth),
  ...(main.scrollHeight > main.clientHeight || main.scrollWidth > main.clientWidth ? [main] : []),
].map((node) => node.id || node.outerHTML.slice(0, 80));"""


@pytest.fixture
def learn(url, tab):
    page = Page(tab).without_surface()
    yield lambda step="": page.open(f"{url}/#learn{step}", 1280, 720)
    assert page.errors() == []


def finding(page):
    return page.text(f"{SLIDE} .finding").replace("\u00a0", " ")


def test_the_arrow_keys_walk_through_every_step_and_each_control_changes_its_finding(learn):
    page = learn()
    uses = {
        1: lambda: page.click("#learn-cells label", "200"),
        2: lambda: page.click("#learn-guess label", "10"),
        3: lambda: page.click("#learn-sliced-by label", "Equal probability"),
        4: lambda: page.click("#learn-discussed label", "Equal area"),
        5: lambda: page.press("#learn-rarity [role=slider]", *[Keys.ARROW_RIGHT] * 3, Keys.ESCAPE),
        6: lambda: page.press("#learn-boundary [role=slider]", Keys.ARROW_RIGHT, Keys.ESCAPE),
        7: lambda: page.click("#learn-channels label", "All three"),
        8: lambda: page.click("#learn-bump label", "A"),
        9: lambda: page.click("#learn-compared label", "3 resting, 3 stimulated"),
    }
    for number, step in STEPS.items():
        assert page.texts(f"{SLIDE} h2") == [step.title]
        assert "(simulated)" in page.text(f"{SLIDE} header")
        assert page.js(MISFITS, SLIDE) == []
        before = finding(page)
        uses[number]()
        assert page.texts(f"{SLIDE} h2") == [step.title]  # a slider keeps its own arrows
        assert finding(page) not in (before, "")
        assert page.js(MISFITS, SLIDE) == []
        assert page.clipped_on_small_screens() == []
        page.press("body", Keys.ARROW_RIGHT)
        assert page.driver.current_url.endswith(f"#learn/{min(number + 1, len(STEPS))}")

    page.go_to("learn/7")
    page.press("body", Keys.ARROW_LEFT)
    page.press("#learn-boundary [role=slider]", Keys.PAGE_DOWN)
    assert page.state("place.step") == "7"
    assert page.state("learn.boundary") == 37
    assert "how many populations" in finding(page)  # the answer is hidden again

    page.click("#learn-reset")
    assert page.state("place.step") == "1"
    assert page.state("learn") == Controls().model_dump()


def test_pointing_at_a_band_lights_it_in_both_pictures(learn):
    page = learn("/3")

    def point(plot, x, y):
        page.mouse("Moved", *page.pixel(plot, x, y), button="none")
        page.settle()

    point("learn-section", 0.95, 0.45)
    assert "between lines 4 and 5" in finding(page)
    (shading,) = page.layout("learn-section")["shapes"]
    assert (shading["y0"], shading["y1"]) == pytest.approx((0.4, 0.5))
    page.press("body", Keys.ARROW_UP)
    assert "between lines 5 and 6" in finding(page)
    point("learn-sliced", 0.9, 0.9)
    assert "outside the outermost line" in finding(page)
    cut = page.layout("learn-sliced")["shapes"][0]["y0"]
    point("learn-sliced", np.nanmean(page.trace("learn-section", "band 9")["x"]), cut)
    assert "inside the innermost line" in finding(page)


def test_try_it_opens_the_view_on_the_steps_sample_or_on_an_upload(learn, tmp_path):
    page = learn("/6")
    page.click("#learn-6-try")
    assert [page.state(path) for path in ("place.page", "contours.rule", "maps.enlarged")] == [
        "maps",
        "area",
        True,
    ]
    page.click("#top nav a", "Learn")
    page.click("#learn-steps a", "5")
    page.click("#learn-5-try")
    assert page.text("#sample-title") == "T cells (simulated)"
    assert page.text("#missed-density") == "A population of 6 % has no contour here"

    page.click("#rule label", "Logarithmic")
    page.click("#log-spacing label", "Cells")
    assert "twice the cells" in page.text("#caption-log")

    table = tmp_path / "mine.csv"
    np.savetxt(
        table, np.random.default_rng(0).normal(size=(2000, 2)), delimiter=",", header="a,b", comments=""
    )
    page.upload(table)
    page.choose("experiment", "Simulated")
    page.click("#sample-simulated-monument")
    page.click("#top nav a", "Learn")
    page.click("#learn-1-try")
    assert page.state("place.page") == "estimators"
    assert page.state("estimators.places")[:3] == ["histogram", "gaussian", "adaptive"]
    assert page.text("#estimators-note").startswith("mine.csv: 1,000")
