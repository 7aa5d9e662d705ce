import shutil
import threading
from collections import Counter
from pathlib import Path

import pytest

from flowviz.web.app import create_app
from flowviz.web.uploads import CHUNK_BYTES
from flowviz.web.workspace import Workspace
from tests.page import Page
from tests.server.lab import PASSWORD, PATIENCE, Server, User, free_port, reverse_proxy, tube

QUICK = "#learn"  # a page with no surface to draw


@pytest.fixture
def upload(tmp_path):
    (tmp_path / "tube.fcs").write_bytes(tube())
    return tmp_path / "tube.fcs"


def factors(workspace):
    return [workspace.views.read(key).state["smoothing"]["factor"] for key in workspace.views.ids()]


def set_factor(page, factor):
    page.js("flowviz.set('smoothing', {factor: arguments[0]})", factor)
    page.until(lambda: page.state("smoothing.factor") == factor)


def reloading(page, act):
    page.js("window.stale = true")
    act()
    page.until(lambda: page.js("return !window.stale && document.querySelector('.page')"))
    page.settle()


def confirm(page, selector):
    """Click, and agree. Returns the question."""
    page.find(selector).click()
    question = page.driver.switch_to.alert
    text = question.text
    question.accept()
    return text


def shown_link(page):
    return page.until(lambda: page.js("return document.querySelector('#private-link input')?.value"))


def sign_in(page):
    page.find("#password").send_keys(PASSWORD)
    reloading(page, page.find("button").click)


def test_tabs_keep_their_own_views_and_closed_ones_stay_reachable(dash_thread_server, tab, tmp_path):
    dash_thread_server(create_app(tmp_path))
    workspace, url = Workspace(tmp_path / "workspaces" / "local"), dash_thread_server.url + QUICK
    page, first = Page(tab).open(url), tab.current_window_handle
    set_factor(page, 2)
    reloading(page, tab.refresh)
    set_factor(page, 2 * page.state("smoothing.factor"))
    page.until(lambda: factors(workspace) == [4])  # a reload goes on under the same id

    tab.switch_to.new_window("tab")
    assert page.open(url).state("smoothing.factor") == 4
    set_factor(page, 0.5)
    page.until(lambda: factors(workspace) == [0.5, 4])
    tab.close()
    tab.switch_to.window(first)
    reloading(page, tab.refresh)
    assert page.state("smoothing.factor") == 4
    page.click("#show-workspace")
    page.click("#earlier-views button", "Open")
    assert page.state("smoothing.factor") == 0.5
    assert page.errors() == []


def test_the_page_opens_a_first_release_view_and_outlasts_kill_9(tab, tmp_path, upload):
    workspace = Workspace(tmp_path / "data" / "workspaces" / "local")
    (workspace.folder / "views").mkdir(parents=True)
    shutil.copy(
        Path(__file__).with_name("view-format-1.json"), workspace.folder / "views" / f"{'a' * 16}.json"
    )
    with Server(tmp_path / "data") as server:
        page = Page(tab).without_surface().open(server.url)
        assert page.state("smoothing.factor") == 2
        server.kill()
        page.until(lambda: "not answering" in page.text("#connection"))  # with nobody touching the page
        set_factor(page, 3)
        page.find("#files").send_keys(str(upload))
        server.start()
        page.until(lambda: page.text("#sample-title").startswith("tube.fcs"))
        page.until(lambda: page.text("#connection") == "" and factors(workspace)[0] == 3)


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
        assert shown_link(page).startswith(f"{url}open#")
        assert page.js("return document.cookie") == ""
        assert page.errors() == []
        tab.get("about:blank")


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """Its address is that of a proxy, which each test starts."""
    url = f"http://127.0.0.1:{(proxy_port := free_port())}/"
    data_dir = tmp_path_factory.mktemp("lab") / "data"
    with Server(data_dir, password=PASSWORD, public_url=url, port=free_port()) as server:
        server.public_url, server.proxy_port = url, proxy_port
        yield server


def signed_in(tab, url):
    page = Page(tab).without_surface()
    page.resize(1366, 650)
    tab.get(url)
    sign_in(page)
    return page, page.state("session.workspace")


def test_an_upload_outlasts_dropped_connections_and_sends_no_whole_chunk_again(lab, tab, tmp_path):
    (tmp_path / "large.fcs").write_bytes(content := tube(CHUNK_BYTES // 12 + 1000))
    seen, offsets = Counter(), []

    def drops(request, answered):
        """The second chunk twice on its way in, and then the answer to the last request."""
        if "/uploads/" not in request.path:
            return False
        seen[request.path, answered] += 1
        if request.command == "PUT" and not answered:
            offsets.append(int(request.path.rpartition("/")[2]))
            return offsets[-1] > 0 and seen[request.path, answered] <= 2
        is_last = request.command == "POST" and "-" in request.path
        return is_last and answered and seen[request.path, answered] == 1

    with reverse_proxy(lab.proxy_port, [lab.port], drops):
        page, own = signed_in(tab, lab.public_url)
        page.upload(tmp_path / "large.fcs")
        assert page.text("#sample-title").startswith("large.fcs")
        assert page.text("#notices") == ""
    assert offsets == [0, *[CHUNK_BYTES] * 3]
    assert [path.read_bytes() for path in lab.data_dir.glob(f"*/{own}/samples/*/events")] == [content]


def test_a_borrowed_workspace_gets_no_queued_upload_and_is_forgotten_at_sign_out(lab, tab, upload):
    owner, release = User(lab.url, PASSWORD).begin(), threading.Event()
    owner.run("rename-workspace", {"about": None, "value": "<b>Spleens</b>"})
    link = owner.run("show-link")["data"]["private-link"]

    def holds_uploads(request, answered):
        return "/uploads/" in request.path and not release.wait(PATIENCE)

    with reverse_proxy(lab.proxy_port, [lab.port], holds_uploads):
        (page, own), first = signed_in(tab, lab.public_url), tab.current_window_handle
        page.find("#files").send_keys("\n".join([str(upload)] * 3))
        tab.switch_to.new_window("tab")
        page.without_surface()
        tab.get(link)
        assert "#" not in tab.current_url
        reloading(page, page.find("button").click)
        assert page.text("#show-workspace") == "Workspace: <b>Spleens</b>"
        second = tab.current_window_handle

        tab.switch_to.window(first)
        release.set()
        page.until(lambda: len(page.texts("#sample-list .line")) == 3)
        page.settle()
        reloading(page, tab.refresh)
        assert page.state("session.workspace") == own
        assert not list(lab.data_dir.glob(f"*/{owner.workspace_id}/samples/*"))

        page.click("#show-workspace")
        page.type("#workspace-name", "Blood")
        assert page.text("#show-workspace") == "Workspace: Blood"
        page.click("#show-link")
        revoked = shown_link(page)
        confirm(page, "#revoke-link")
        page.until(lambda: shown_link(page) != revoked)
        keys = [each.partition("#")[2] for each in (revoked, shown_link(page))]
        assert [owner.post("open", data={"key": key}, allow_redirects=False).status_code for key in keys] == [
            404,
            303,
        ]

        tab.switch_to.window(second)
        page.click("#show-workspace")
        assert "“Blood”, with 3 uploaded samples" in page.text("#other-workspaces")
        question = confirm(page, "#sign-out")
        assert ("Spleens" in question, "Blood" in question) == (True, False)
        page.until(lambda: page.text("#sign-in"))
        sign_in(page)
        assert page.state("session.workspace") == own
        page.click("#show-workspace")
        assert page.text("#other-workspaces") == ""
