"""Gates, matrices and axes belong to the experiment, whatever any tab does."""

import numpy as np
import pytest

from flowviz.web.app import create_app
from tests import version_1
from tests.fcs_writer import write_fcs
from tests.matrix_tab import open_matrix
from tests.page import MAP, Page
from tests.samples import LABELS, NAMES, t_cell_events, write_t_cells

CD4_ONLY = (0.5, 0.0), (0.9, 0.4)


def edit_matrix(page, percent):
    open_matrix(page)
    page.type("#spill-0-1", percent)
    page.go_to("maps")


def test_gates_follow_each_tubes_own_matrix_and_nothing_takes_a_matrix_away(page, tmp_path):
    bare = write_fcs(tmp_path / "bare.fcs", t_cell_events(), NAMES, LABELS)
    page.upload(write_t_cells(tmp_path / "good.fcs"), bare)
    page.click("#export-maps")
    saved = page.download("#save-analysis", tmp_path, "*.json")
    page.click("#export header button")
    edit_matrix(page, "0")
    page.draw("rectangle", *CD4_ONLY, name="CD4")
    assert page.counts()["CD4"] < 100  # the spill lifts them out of it
    page.click("#populations .quiet", "✎")
    assert page.note() == "6,000 events · compensated, own matrix"

    page.click("#show-open")
    page.give_file("#load-analysis", saved)
    page.click("#undo")
    assert page.note() == "6,000 events · compensated, own matrix"
    page.click("#lower label", "Populations")
    open_matrix(page)
    assert page.value("#spill-0-1") == "0"
    page.click("#reset-matrix")
    page.go_to("maps")
    right = page.counts()["CD4"]
    assert right == pytest.approx(3000, abs=150)

    page.click("#sample-list .line", "bare.fcs")
    assert page.counts()["CD4"] < 100
    open_matrix(page)
    page.choose("matrix-source", "good.fcs")
    page.go_to("maps")
    assert page.counts()["CD4"] == right  # the two files hold the same events
    assert page.texts(f"#{MAP} .gate-label tspan") == ["CD4", f"{right / 60:.1f} %"]

    edit_matrix(page, "0")
    page.draw("rectangle", (0.5, 0.42), (0.9, 0.9), name="both")
    assert page.counts()["both"] > 2500
    page.click("#sample-list .line", "good.fcs")
    assert page.counts()["both"] < 30


def test_a_visit_to_another_panel_changes_nothing_and_undo_outlasts_a_reload(page, tmp_path):
    other = write_fcs(tmp_path / "other.fcs", t_cell_events(500), ["FSC-H", "SSC-H", "APC-A", "BV421-A"])
    page.upload(write_t_cells(tmp_path / "tube.fcs"), other)
    page.choose("x-channel", "SSC-A")
    page.choose("y-scale", "Arcsinh")
    page.click("#ranges summary")
    page.type("#y-high", "50000")
    page.click("#compensated label")

    def shown():
        return page.texts(f"#{MAP} .xtitle"), page.layout(MAP)["yaxis"], page.note()

    before = shown()
    page.click("#sample-list .line", "other.fcs")
    assert page.note().startswith("500 events")
    page.click("#sample-list .line", "tube.fcs")
    assert shown() == before
    page.driver.refresh()
    page.settle()
    assert shown() == before
    page.click("#undo")
    assert (before[2], page.note()) == ("6,000 events · uncompensated", "6,000 events · compensated")
    page.click("#redo")
    assert shown() == before


def test_an_old_tab_never_brings_back_its_older_gates(page, url, tmp_path):
    driver = page.driver
    page.upload(write_t_cells(tmp_path / "tube.fcs"))
    page.draw("rectangle", *CD4_ONLY, name="first")
    page.until(lambda: any("populations" in path.read_text() for path in tmp_path.rglob("views/*.json")))
    old = driver.current_window_handle
    page.js("dash_clientside.set_props('heartbeat', { disabled: true })")  # as in a tab that is hidden
    driver.switch_to.new_window("tab")
    new = driver.current_window_handle
    Page(driver).without_surface().open(url)
    page.draw("rectangle", (0.0, 0.5), (0.4, 0.9), name="second")
    both = page.counts()
    assert list(both) == ["All events", "first", "second"]

    driver.switch_to.window(old)
    page.mouse("Moved", *page.pixel(MAP, 0.2, 0.2), button="none")
    page.click(".preset", "10 %")
    page.until(lambda: page.counts() == both)
    for view in tmp_path.rglob("views/*.json"):
        view.unlink()
    driver.switch_to.window(new)
    page.js("sessionStorage.clear(); Storage.prototype.setItem = () => {}")
    page.open(url)
    page.click("#lower label", "Populations")
    assert page.counts() == both


def test_a_gate_has_one_percentage_everywhere(page, tmp_path):
    points = np.random.default_rng(0).normal(5e4, 5e3, (2000, 2))
    points[:1529, 0] += 1e5  # 76.45 %, which some ways of rounding take down
    page.upload(write_fcs(tmp_path / "tie.fcs", points, ["FSC-A", "SSC-A"]))
    page.draw("range", (1e5, 5e4), (2e5, 5e4), name="large")
    page.click("#show-statistics")
    places = [f"#{MAP} .gate-label", "#populations", "#statistics-table"]
    assert all("76.5 %" in page.texts(place)[0] for place in places)
    page.click("#statistics header button")
    page.click("#export-maps")
    page.click("#figure-format label", "SVG")
    assert "76.5 %" in page.download("#save-figure", tmp_path, "*.svg").read_text(encoding="utf-8")


class TestReleasedDataFolder:
    @pytest.fixture
    def app(self, tmp_path):
        return create_app(version_1.unpack(tmp_path) / "data")

    def test_it_opens_on_its_latest_view_with_the_same_counts(self, page):
        latest = [view for view in version_1.RELEASED["views"] if view["workspace"] == "local"][-1]
        assert page.text("#maps-refusal") == ""
        page.click("#lower label", "Populations")
        for sample_id, counts in latest["counts"].items():
            page.click(f"#sample-{sample_id}")
            assert list(page.counts().values()) == list(counts.values())
