from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys

import flowviz
from flowviz.analysis.projection import place
from flowviz.density.contours.rules import RULES
from tests.fcs_writer import write_fcs
from tests.geometry import inside_rings, rings_by_share
from tests.samples import view_of, write_t_cells

MAPS = [f"map-{rule}" for rule in RULES]
CAMERA = "return flowviz.plotly.camera(flowviz.graphOf(arguments[0] ?? 'surface'))"


def drawn_rings(page, plot_id):
    trace = page.trace(plot_id, "contours")
    return rings_by_share(trace["x"], trace["y"], trace["customdata"])


@pytest.mark.surface
def test_the_first_screen_is_a_picture_that_needs_no_scrolling_and_no_other_host(page, url):
    assert page.text("#sample-title") == "Spleen (simulated)"
    for width, height in ((1440, 900), (1280, 720)):
        page.resize(width, height)
        page.until(
            lambda: (
                page.layout(MAPS[0])["width"] == pytest.approx(page.find(f"#{MAPS[0]}").rect["width"], abs=3)
            )
        )
        for element in [*MAPS, "surface", "x-channel", "estimator", "bandwidth", "rule"]:
            box = page.find(f"#{element}").rect
            assert 0 <= box["x"] <= width - box["width"]
            assert 15 < box["height"] <= height - box["y"], element
        for plot_id in MAPS:
            size = page.js("return flowviz.graphOf(arguments[0])._fullLayout._size", plot_id)
            assert size["w"] == pytest.approx(size["h"], abs=1)
            assert len(drawn_rings(page, plot_id)) >= 5
    fetched = page.js("return performance.getEntriesByType('resource').map((entry) => entry.name)")
    assert [address for address in fetched if not address.startswith(url)] == []


def test_an_upload_opens_on_true_contours_and_bad_files_leave_it_usable(page, tmp_path):
    good = write_t_cells(tmp_path / "<i>tube & 1.fcs", labels=["", "", "CD4 <b>x</b>", "CD8"])
    (tmp_path / "notes.fcs").write_bytes(b"\x89PNG\0\0 not a cytometry file")
    empty = write_fcs(tmp_path / "empty.fcs", np.empty((0, 2)), ["A", "B"])
    page.upload(good, tmp_path / "notes.fcs", empty)
    assert page.texts("#sample-list .line")[:2] == ["<i>tube & 1.fcs6,000", "empty.fcs0"]
    assert "notes.fcs. It is not an FCS file" in page.text("#notices")
    assert page.texts("#map-log .xtitle, #map-log .ytitle") == ["CD4 <b>x</b> FITC-A", "CD8 PE-A"]
    assert page.texts("#map-log .annotation-text")[0] == "6,000 events · compensated"

    sample = flowviz.read(good)
    plane = view_of(sample).plane
    points = np.column_stack([place(sample, axis, "file").positions for axis in (plane.x, plane.y)])
    rings = drawn_rings(page, "map-probability")
    held = [100 * inside_rings(points, lines).mean() for lines in rings.values()]
    assert held == pytest.approx(range(95, 0, -5), abs=0.5)
    claim, lines = next(iter(drawn_rings(page, "map-density").items()))
    page.mouse("Moved", *page.pixel("map-density", *lines[0][0]), button="none")
    (told,) = page.until(lambda: page.texts("#map-density .hovertext"))
    assert told.endswith(f" % of cells inside this line{claim:.1f} % at this density or higher")
    assert float(told.split()[0]) == pytest.approx(100 * inside_rings(points, lines[:1]).mean(), abs=0.2)

    page.click("#sample-list .line", "empty.fcs")
    assert "holds no events" in page.text("#maps-refusal")
    page.click("#sample-list .line", "<i>tube")
    assert page.text("#maps-refusal") == ""
    assert drawn_rings(page, "map-probability").keys() == rings.keys()


def test_a_channel_is_found_and_the_bandwidth_moved_by_keyboard_and_a_dropped_file_opens(page):
    page.press("#x-channel", Keys.ENTER)
    page.until(lambda: page.js("return document.activeElement.closest('.dash-dropdown-content')"))
    ActionChains(page.driver).send_keys("b22").perform()
    page.until(lambda: page.texts(".dash-dropdown-option") == ["B220 APC-A"])
    ActionChains(page.driver).send_keys(Keys.ENTER).perform()
    page.settle()
    assert page.texts("#map-area .xtitle") == ["B220 APC-A"]
    page.press("#bandwidth [role=slider]", Keys.END)
    assert page.state("smoothing.factor") == 8

    page.js(
        """const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(["CD3;CD19\\n1,5;2\\n30;4\\n500;60\\n"], "table.csv"));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));"""
    )
    page.settle()
    assert page.texts("#map-area .annotation-text")[0].startswith("3 events")


@pytest.mark.surface
def test_the_controls_redraw_the_maps_and_leave_the_camera(page):
    page.press("#surface", Keys.ARROW_LEFT, Keys.ARROW_UP)
    eye = page.js(CAMERA)["eye"]
    page.click("#swap")
    assert page.texts("#map-area .xtitle, #map-area .ytitle") == ["IgD PE-A", "IgM FITC-A"]
    page.choose("x-channel", "B220")
    page.choose("y-scale", "Linear")
    assert "100K" in page.layout("map-log")["yaxis"]["ticktext"]
    page.click(".preset", "10 %")
    assert list(drawn_rings(page, "map-probability")) == pytest.approx(range(90, 0, -10), abs=0.1)
    page.click("#rule label", "Equal area")
    page.type("#area-bands", "4")
    assert len(drawn_rings(page, "map-area")) == 4
    assert page.text("#caption-area").startswith("4 bands")
    page.choose("estimator", "Sophe")
    assert "negative mass clipped" in page.text("#width-note")
    page.click("#style label", "Filled")
    assert len(page.texts("#map-area .js-fill")) == 4
    page.click("#height label", "A[f]")
    page.click("#projection label", "Orthographic")
    assert page.text("#caption-surface") == "Density ranked by area; rings at equal area levels"
    assert page.js(CAMERA)["projection"]["type"] == "orthographic"
    assert page.js(CAMERA)["eye"] == pytest.approx(eye)
    assert eye["x"] != pytest.approx(-1.05)


def inked_span(page):
    """The shares of the surface's width and height that lie between its outermost marks."""
    pixels = np.asarray(Image.open(BytesIO(page.find("#surface").screenshot_as_png)).convert("L"))[3:-3, 3:-3]
    return [np.ptp(np.flatnonzero((pixels < 245).any(axis=axis))) / pixels.shape[1 - axis] for axis in (0, 1)]


@pytest.mark.surface
def test_the_surface_fills_its_card_and_then_the_window(page):
    assert min(inked_span(page)) > 0.75
    page.click("#enlarge-surface")
    card = page.find("#surface-card").rect
    assert (card["width"], card["height"]) == (1440, 900)
    page.until(lambda: inked_span(page)[1] > 0.9)
    page.press("#surface", Keys.ESCAPE)
    assert page.find("#surface-card").rect["width"] < 500


def test_zoom_is_shared_and_the_chosen_map_enlarges_with_marginals(page):
    whole = page.layout("map-area")["xaxis"]["range"]
    page.drag(page.pixel("map-log", 0.5, 0.4), page.pixel("map-log", 0.9, 0.9))
    for plot_id in MAPS:
        assert page.layout(plot_id)["xaxis"]["range"] == pytest.approx([0.5, 0.9], abs=0.01)
    assert " of 60,000 events" in page.texts("#map-area .annotation-text")[0]
    page.press("#map-density", "0")
    assert page.layout("map-area")["xaxis"]["range"] == whole
    page.click("#enlarge-log")
    assert page.find("#map-log").rect["width"] > 600
    assert not page.find("#map-area").is_displayed()
    assert len(page.trace("map-log", "curve")["x"]) > 200


@pytest.mark.surface
def test_a_drag_shows_frames_throughout_and_never_queues(page):
    page.js(
        """window.seen = { flying: 0, most: 0, maps: 0, surfaces: 0, painted: 0 };
        const send = fetch, paint = flowviz.paint;
        window.fetch = async (address, request) => {
          const answers = (name) => String(request?.body).includes(`draw-${name}-painting`);
          seen.surfaces += answers("surface");
          if (!answers("maps")) return send(address, request);
          seen.maps += 1;
          seen.most = Math.max(seen.most, ++seen.flying);
          await new Promise((go) => setTimeout(go, 150));  // a slow server
          return send(address, request).finally(() => seen.flying--);
        };
        flowviz.paint = (id, figure) => ((seen.painted += id === "map-area"), paint(id, figure));"""
    )
    before = page.trace("map-area", "contours")["x"]
    thumb = page.find("#bandwidth [role=slider]").rect
    x, y = thumb["x"] + thumb["width"] / 2, thumb["y"] + thumb["height"] / 2
    page.mouse("Pressed", x, y)
    for stretch in range(3):
        for step in range(8):
            page.mouse("Moved", x + 4 * (8 * stretch + step + 1), y, buttons=1)
        page.until(lambda stretch=stretch: page.js("return seen.painted") > stretch)
    assert page.js("return seen.surfaces") == 0
    page.mouse("Released", x + 96, y)
    page.settle()
    seen = page.js("return seen")
    assert (seen["most"], seen["surfaces"]) == (1, 1)
    assert page.state("smoothing.factor") > 3
    assert not np.array_equal(before, page.trace("map-area", "contours")["x"])
    assert page.texts(".preview") == []


def test_a_preview_is_the_picture_that_plotly_then_draws(page):
    paths = """const graph = flowviz.graphOf("map-log");
        const numbers = (selector) => [...graph.querySelectorAll(selector)]
          .flatMap((path) => path.getAttribute("d").match(/-?[\\d.]+/g).map(Number));
        return [numbers(arguments[0]), graph.querySelector("image").href.baseVal];"""
    page.js("window.finish = flowviz.finishOnePreview; flowviz.finishOnePreview = () => {}")
    page.js("flowviz.set('smoothing', { factor: 1.2 })")
    page.until(lambda: page.texts("#map-log .preview"))
    preview, dots = page.js(paths, ".preview path")
    page.js("flowviz.finishOnePreview = finish")
    page.settle()
    final, final_dots = page.js(paths, ".js-line")
    preview = np.round(preview, 2).tolist()  # as Plotly writes them
    assert {*zip(final[::2], final[1::2], strict=True)} == {*zip(preview[::2], preview[1::2], strict=True)}
    assert dots == final_dots


def test_four_estimators_are_compared_on_a_thinned_sample(page):
    page.click("nav a", "Estimators")
    assert [page.text(f"#place-{i}") for i in range(4)] == ["Histogram", "Gaussian kernel", "Fophe", "Sophe"]
    assert "negative mass clipped" in page.text("#width-3")
    page.choose("place-0", "Adaptive")
    page.click("#thin-to label", "1,000")
    assert page.texts("#estimator-map-0 .annotation-text") == ["1,000 events · compensated"]
    page.click("#shown-as label", "Surfaces")
    assert page.js("return flowviz.graphOf('estimator-surface-3').data[0].type") == "surface"

    def eyes():
        return np.array([list(page.js(CAMERA, f"estimator-surface-{i}")["eye"].values()) for i in range(4)])

    box, first = page.find("#estimator-surface-1").rect, eyes()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.drag((x, y), (x + 60, y), slowly=True)
    page.until(lambda: np.ptp(eyes(), axis=0).max() < 0.01)
    dragged = eyes()
    page.press("#estimator-surface-2", Keys.ARROW_UP)
    page.until(lambda: np.ptp(eyes(), axis=0).max() < 0.01)
    assert min(abs(dragged - first)[0].max(), abs(eyes() - dragged)[0].max()) > 0.1


@pytest.mark.surface
def test_without_webgl_the_maps_work_and_the_surface_says_why(page):
    no_webgl = """{ const get = HTMLCanvasElement.prototype.getContext;
        HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
          return kind.includes("webgl") ? null : get.call(this, kind, ...rest); } }"""
    page.driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": no_webgl})
    page.driver.refresh()
    page.settle()
    page.click(".preset", "10 %")
    assert len(drawn_rings(page, "map-probability")) == 9
    notice = page.find("#surface .no-webgl")
    assert "needs WebGL" in page.js("return getComputedStyle(arguments[0], '::after').content", notice)
    page.js("window.open = () => { throw new Error('Another site was opened.') }")
    ActionChains(page.driver).move_to_element(notice).click().perform()
    page.press("#surface", Keys.ARROW_LEFT)
    assert page.errors() == []
