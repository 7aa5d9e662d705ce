import shutil
from pathlib import Path

import pytest

from flowviz.web.app import create_app
from flowviz.web.workspace import Workspace
from tests.page import Page
from tests.server.lab import PASSWORD, Server, free_port, reverse_proxy, tube

QUICK = "#learn"  # a page with no surface to draw


@pytest.fixture
def upload(tmp_path):
    (tmp_path / "tube.fcs").write_bytes(tube())
    return tmp_path / "tube.fcs"


def factors(workspace):
    return [workspace.views.read(key).state["view"]["smoothing"]["factor"] for key in workspace.views.ids()]


def set_factor(page, factor):
    page.js("flowviz.set({'view.smoothing.factor': arguments[0]})", factor)


def reloading(page, act):
    page.js("window.stale = true")
    act()
    page.until(lambda: page.js("return !window.stale && window.flowviz?.get?.('page')"))
    page.settle()


def sign_in(page):
    page.find("#password").send_keys(PASSWORD)
    reloading(page, page.find("button").click)


def test_tabs_keep_their_own_views_and_closed_ones_stay_reachable(dash_thread_server, tab, tmp_path):
    dash_thread_server(create_app(tmp_path))
    workspace, url = Workspace(tmp_path / "workspaces" / "local"), dash_thread_server.url + QUICK
    page, first = Page(tab).open(url), tab.current_window_handle
    set_factor(page, 2)
    reloading(page, tab.refresh)
    set_factor(page, 2 * page.state("view.smoothing.factor"))
    page.until(lambda: factors(workspace) == [4])  # a reload goes on under the same id

    known = set(tab.window_handles)
    page.js("window.open(location.href)")  # copies the session, as duplicating a tab does
    tab.switch_to.window((set(tab.window_handles) - known).pop())
    page.until(lambda: page.js("return window.flowviz?.get?.('page')"))
    assert page.state("view.smoothing.factor") == 4
    set_factor(page, 0.25)
    page.js("flowviz.set({'view.smoothing.factor': 0.5}); window.close()")
    tab.switch_to.window(first)
    page.until(lambda: factors(workspace) == [0.5, 4])
    reloading(page, tab.refresh)
    assert page.state("view.smoothing.factor") == 4

    tab.close()
    tab.switch_to.window(tab.window_handles[0])
    tab.switch_to.new_window("tab")
    assert page.open(url).state("view.smoothing.factor") == 0.5
    page.click("#show-workspace")
    reloading(page, page.find("#earlier-views tr:nth-child(2) button").click)
    assert page.state("view.smoothing.factor") == 4
    page.until(lambda: factors(workspace) == [4, 0.5, 4])
    assert page.errors() == []


def test_the_page_outlasts_kill_9_and_a_removed_sample(tab, tmp_path, upload):
    workspace = Workspace(tmp_path / "data" / "workspaces" / "local")
    (workspace.folder / "views").mkdir(parents=True)
    shutil.copy(
        Path(__file__).with_name("view-format-1.json"), workspace.folder / "views" / f"{'a' * 16}.json"
    )
    with Server(tmp_path / "data") as server:
        page = Page(tab).open(server.url + "#estimators")
        page.upload(upload)
        server.kill()
        page.until(lambda: "not answering" in page.text("#connection"))  # with nobody touching the page
        server.start()
        page.until(lambda: page.text("#connection") == "")

        server.kill()
        set_factor(page, 3)
        tab.close()
        tab.switch_to.window(tab.window_handles[0])
        tab.switch_to.new_window("tab")
        [sample_id] = workspace.stored_ids()
        workspace.remove(sample_id)
        page.open(server.start().url + QUICK)
        assert page.state("view.smoothing.factor") == 3
        page.until(lambda: "has been removed" in page.text("#notices"))
        assert page.state("sample.id") == "simulated-spleen"
        assert len(page.state("view.plane.selection.gates.gates")) == 4


def test_everything_works_under_the_policy_behind_a_proxy_with_two_servers(tab, tmp_path, upload):
    port, ports = free_port(), [free_port(), free_port()]
    url = f"http://127.0.0.1:{port}/lab/flowviz/"
    settings = {"password": PASSWORD, "public_url": url, "expire_days": 30, "quota_gb": 0.00004}
    with (
        Server(tmp_path / "data", port=ports[0], **settings),
        Server(tmp_path / "data", port=ports[1], **settings),
        reverse_proxy(port, ports),
    ):
        page = Page(tab)
        page.resize(1440, 900)
        tab.get(url)
        sign_in(page)
        assert page.text("#expiry") == "Deleted after 30 days without a visit"
        page.upload(upload, upload)
        assert page.text("#sample-title").startswith("tube.fcs")
        assert "quota of 40 kB" in page.text("#notices")
        assert page.js("return Boolean(flowviz.graphOf('surface')._fullLayout.scene._scene.glplot)")
        page.js("flowviz.run('save-statistics')")
        page.until(lambda: list((tmp_path / "downloads").glob("*.csv")))
        for title in page.texts("#top nav a")[1:]:
            page.click("#top nav a", title)

        page.click("#show-workspace")
        page.click("#show-link")
        link, sample_id = page.find("#private-link input").get_property("value"), page.state("sample.id")
        assert link.startswith(f"{url}open#")
        assert page.js("return document.cookie") == ""
        assert page.errors() == []

        page.js("flowviz.run('sign-out')")
        page.until(lambda: page.text("#sign-in"))
        tab.get(link)
        assert "#" not in tab.current_url
        sign_in(page)
        assert page.state("sample.id") == sample_id
        tab.get("about:blank")
