"""Sessions, links and names, through Dash callbacks like those of the Workspace dialog."""

import json
import shutil
from http.cookies import SimpleCookie
from pathlib import Path

import pytest
from dash import Dash, Input, Output, dcc

from flowviz.errors import FlowvizError
from flowviz.web import access
from flowviz.web.access.guard import Guard
from flowviz.web.access.protection import protect
from flowviz.web.config import Config, DataDir
from flowviz.web.workspace import Workspace
from tests.server.lab import PASSWORD

RELEASED = json.loads(Path(__file__).with_name("access-release-0.1.json").read_text())
ACTS = {
    "load": lambda _: access.workspace_on_load().id,
    "open": lambda named: access.workspace_named(named).id,
    "switch": access.switch_to,
    "link": lambda named: access.private_link(access.workspace_named(named)),
    "revoke": lambda named: access.revoke_link(access.workspace_named(named)),
    "sign out": lambda named: access.sign_out(access.workspace_named(named)),
    "others": lambda named: [each.id for each in access.other_workspaces(access.workspace_named(named))],
}


@pytest.fixture
def lab(tmp_path):
    DataDir(tmp_path).prepare()
    app = Dash(__name__)
    app.layout = [dcc.Store("asked"), dcc.Store("answer")]
    app.callback(Output("answer", "data"), Input("asked", "data"))(lambda asked: ACTS[asked[0]](asked[1]))
    protect(app.server, Guard(DataDir(tmp_path), Config(password=PASSWORD)))
    return app.server


class Browser:
    def __init__(self, lab, cookies=()):
        self.client, self.cookies = lab.test_client(), {}
        for name, value in dict(cookies).items():
            self.client.set_cookie(name, value)

    def __call__(self, act, workspace_id=None):
        """The callback's answer, or the status of its refusal."""
        message = {
            "output": "answer.data",
            "outputs": {"id": "answer", "property": "data"},
            "inputs": [{"id": "asked", "property": "data", "value": [act, workspace_id]}],
        }
        answer = self.client.post("/_dash-update-component", json=message)
        self.cookies = {
            name: each.value for name, each in SimpleCookie(answer.headers.get("Set-Cookie")).items()
        }
        return answer.json["response"]["answer"]["data"] if answer.status_code == 200 else answer.status_code

    def sign_in(self):
        self.client.post("/sign-in", data={"password": PASSWORD})
        return self("load")

    def follow(self, link, **form):
        return self.client.post("/open", data={"key": link.partition("#")[2], **form}).status_code

    def copy(self):
        name, _, value = self.client.get("/").headers["Set-Cookie"].partition(";")[0].partition("=")
        return Browser(self.client.application, {name: value})


@pytest.fixture
def owner(lab):
    browser = Browser(lab)
    browser.own = browser.sign_in()
    browser.link = browser("link", browser.own)
    return browser


@pytest.fixture
def borrower(lab, owner):
    browser = Browser(lab)
    browser.own = browser.sign_in()
    assert browser.follow(owner.link) == 303
    return browser


def test_knowing_an_id_opens_nothing(lab, owner):
    stranger = Browser(lab)
    assert stranger("open", owner.own) == 401
    assert stranger.sign_in() != owner.own
    for named in (owner.own, f"../workspaces/{owner.own}", "local", "", None, [owner.own]):
        assert stranger("open", named) == stranger("switch", named) == 403
    for key in (owner.own, f"{owner.own}.", f"{owner.own}.é", owner.link.partition("#")[2][:-1], ""):
        assert stranger.follow(f"#{key}") == 404


def test_a_link_needs_the_password_and_each_tab_keeps_its_workspace(lab, owner, borrower):
    assert Browser(lab).follow(owner.link) == 401
    assert borrower("load") == owner.own
    assert borrower("open", borrower.own) == borrower.own
    assert borrower("others", owner.own) == [borrower.own]
    borrower("switch", borrower.own)
    assert (borrower("load"), borrower("open", owner.own)) == (borrower.own, owner.own)


@pytest.mark.parametrize("leaves_from_own", [False, True])
def test_signing_out_forgets_every_borrowed_workspace_and_voids_a_copy(lab, owner, borrower, leaves_from_own):
    third = Browser(lab)
    theirs = third.sign_in()
    borrower.follow(third("link", theirs))
    copy = borrower.copy()
    assert copy("open", owner.own) == owner.own
    borrower("sign out", borrower.own if leaves_from_own else theirs)
    assert borrower("load") == copy("load") == 401
    assert (borrower.sign_in() == borrower.own) != leaves_from_own
    assert copy.sign_in() != borrower.own
    for browser in (borrower, copy):
        assert browser("open", owner.own) == browser("open", theirs) == 403
    assert owner("open", owner.own) == owner.own


def test_a_double_click_on_sign_in_loses_nothing_and_the_earlier_cookie_then_lapses(lab, owner, borrower):
    borrower("sign out", owner.own)
    earlier = borrower.cookies
    Browser(lab, earlier).sign_in()  # whose answer the browser drops, to send the second
    assert borrower.sign_in() == borrower.own
    borrower.client.get("/")
    assert Browser(lab, earlier).sign_in() != borrower.own


def test_a_computer_that_was_only_borrowed_keeps_nothing(lab, owner):
    browser = Browser(lab)
    browser.follow(owner.link, password=PASSWORD)
    assert browser("load") == owner.own
    browser("sign out", owner.own)
    assert browser.sign_in() != owner.own


def test_revoking_voids_the_link_and_shuts_out_those_who_used_it(owner, borrower):
    new_link = owner("revoke", owner.own)
    assert new_link == owner("link", owner.own) != owner.link
    assert borrower("open", owner.own) == borrower("revoke", owner.own) == 403
    assert (borrower.follow(owner.link), borrower("load")) == (404, borrower.own)
    assert (borrower.follow(new_link), borrower("load")) == (303, owner.own)


def test_a_link_can_be_revoked_from_another_computer_but_never_shuts_out_the_creator(owner, borrower):
    owner.follow(owner.link)
    borrower("revoke", owner.own)
    assert borrower("open", owner.own) == owner("open", owner.own) == owner.own


def test_neither_damage_nor_expiry_revives_a_revoked_link(owner, borrower, tmp_path):
    owner("revoke", owner.own)
    (tmp_path / "workspaces" / owner.own / "link.json").write_bytes(b"")
    assert (borrower.follow(owner.link), owner("load")) == (404, owner.own)
    shutil.rmtree(tmp_path / "workspaces" / owner.own)
    assert owner("load") != owner.own
    assert borrower.follow(owner.link) == 404


def test_no_key_or_token_is_on_the_disk(owner, tmp_path):
    token = owner.client.get("/").headers["Set-Cookie"].partition(";")[0].partition("=")[2]
    on_disk = "".join(f"{path}{path.read_bytes()}" for path in tmp_path.rglob("*") if path.is_file())
    assert token not in on_disk
    assert owner.link.rpartition(".")[2] not in on_disk


def test_a_workspace_takes_a_name(tmp_path):
    workspace = Workspace(tmp_path / "one")
    workspace.rename("  Zoë’s <b>T cells</b>\n")
    workspace.visit()
    with pytest.raises(FlowvizError, match="too long"):
        workspace.rename("x" * 81)
    assert Workspace(tmp_path / "one").name == "Zoë’s <b>T cells</b>"


@pytest.fixture
def released(lab, tmp_path):
    """A data folder, two browsers' cookies and a link, as release 0.1 made them."""
    for name, text in RELEASED["files"].items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    return RELEASED["owner"]["workspace"], RELEASED["borrower"]["workspace"]


def test_the_cookies_and_links_of_the_first_release_still_open(lab, released):
    owned, other = released
    owner, borrower = (Browser(lab, RELEASED[who]["cookies"]) for who in ("owner", "borrower"))
    for _ in ("with the old cookies", "with the session that the page gives in their place"):
        assert owner("load") == borrower("load") == owned
        assert (owner("others", owned), borrower("others", owned)) == ([], [other])
        assert owner.client.get("/").status_code == borrower.client.get("/").status_code == 200
    assert not any(map(owner.client.get_cookie, RELEASED["owner"]["cookies"]))
    visitor, link = Browser(lab), f"#{RELEASED['owner']['link_key']}"
    assert (visitor.follow(link, password=PASSWORD), visitor("load")) == (303, owned)
    owner("revoke", owned)
    assert (visitor.follow(link), visitor("open", owned), borrower("open", owned)) == (404, 403, 403)
    assert Browser(lab, RELEASED["owner"]["cookies"])("open", owned) == 403
    assert owner("load") == owned


def test_a_first_release_cookie_without_its_pass_opens_after_the_password(lab, released):
    browser = Browser(lab, {k: v for k, v in RELEASED["owner"]["cookies"].items() if "pass" not in k})
    assert (browser("load"), browser.sign_in()) == (401, released[0])


def test_signing_out_voids_a_copy_of_a_first_release_cookie(lab, released):
    borrower, copy = (Browser(lab, RELEASED["borrower"]["cookies"]) for _ in range(2))
    borrower("sign out", released[1])
    assert copy("load") == 401
    assert borrower.sign_in() not in released
