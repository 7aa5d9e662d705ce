import logging
import os
import re
import stat
import sys
import time

import pytest

from flowviz.errors import FlowvizError
from flowviz.web.access import guesses
from flowviz.web.app import create_app
from flowviz.web.config import Config
from flowviz.web.worker import DiscreetFormatter
from flowviz.web.workspace import Workspace
from tests.server.lab import PASSWORD, User, tube


@pytest.fixture
def own(tmp_path):
    return create_app(tmp_path).server


@pytest.fixture
def lab(tmp_path):
    return create_app(tmp_path, Config(password=PASSWORD)).server


def guess(app, password, client="127.0.0.1", **options):
    environ = {"REMOTE_ADDR": client}
    return User(app).post("sign-in", data={"password": password}, environ_base=environ, **options).status_code


def test_at_localhost_every_browser_and_port_opens_the_same_work(own):
    User(own).begin().open(tube())
    other = User(own)
    other.url = "http://127.0.0.1:9999/"
    assert other.samples() == ["tube.fcs"]
    assert "Set-Cookie" not in User(own).get("").headers


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "lab.example.org"},
        {"Host": "localhost.example.org"},
        {"Host": "127.0.0.1.example.org:8050"},
        {"Origin": "https://example.org"},
        {"Origin": "http://localhost:9999"},
        {"Origin": "null"},
        {"X-Forwarded-For": "192.0.2.1"},
    ],
)
def test_at_localhost_foreign_and_forwarded_requests_are_refused(own, headers):
    assert User(own).get("", headers=headers).status_code == 403
    assert User(own).post("uploads/local", json={"size": 1}, headers=headers).status_code == 403


@pytest.mark.parametrize("host", ["localhost:8050", "127.0.0.1:8050", "[::1]:8050"])
def test_each_name_for_loopback_is_accepted(own, host):
    assert User(own).get("", headers={"Host": host, "Origin": f"http://{host}"}).status_code == 200


@pytest.mark.parametrize(
    "settings",
    [{"host": "0.0.0.0"}, {"host": "::"}, {"password": PASSWORD}, {"public_url": "https://a.test"}],
)
def test_any_way_of_sharing_needs_a_password_on_every_route(tmp_path, settings):
    app = create_app(tmp_path, Config(**settings)).server
    answered = set()
    for rule in app.url_map.iter_rules():
        for method in rule.methods - {"HEAD", "OPTIONS"}:
            response = app.test_client().open(re.sub("<.*?>", "1", rule.rule), method=method)
            if response.status_code not in (401, 404, 303):
                answered.add(rule.rule.split("/")[1].partition("-")[0])
    assert answered <= {"health", "sign", "open", "plotly", "_favicon.ico", "_dash"}
    assert User(app).get("_dash-layout").status_code == 401
    assert User(app).get("").headers["Location"] == "/sign-in"
    assert guess(app, "") == 401
    assert list((tmp_path / "workspaces").iterdir()) == []


def test_cookies_are_closed_to_scripts_other_sites_and_other_paths(tmp_path):
    app = create_app(tmp_path, Config(password=PASSWORD, public_url="https://lab.test:443/fv")).server
    response = User(app).post("sign-in", data={"password": PASSWORD}, headers={"Origin": "https://lab.test"})
    cookies = response.headers.getlist("Set-Cookie")
    assert len(cookies) == 1
    for cookie in cookies:
        assert {"HttpOnly", "Secure", "SameSite=Lax", "Path=/fv/"} <= set(cookie.split("; "))
    assert guess(app, PASSWORD, headers={"Origin": "https://other.test"}) == 403


def test_guesses_are_limited_across_processes_and_forgiven_later(lab, tmp_path):
    twin = create_app(tmp_path, Config(password=PASSWORD)).server
    signed_in = User(lab, PASSWORD)
    assert [guess(app, "wrong") for app in [lab, twin] * 3] == [401] * 5 + [429]
    assert guess(lab, PASSWORD, headers={"X-Forwarded-For": "192.0.2.9"}) == 429
    assert guess(lab, PASSWORD, client="192.0.2.1") == 303
    assert signed_in.samples() == []
    for path in (tmp_path / "server" / "guesses").iterdir():
        os.utime(path, (time.time() - guesses.WINDOW,) * 2)
    assert guess(lab, PASSWORD) == 303


def test_guesses_from_many_addresses_are_limited_too(lab):
    statuses = [guess(lab, "wrong", client=f"192.0.2.{n}") for n in range(guesses.MOST_FROM_ALL + 1)]
    assert statuses == [401] * guesses.MOST_FROM_ALL + [429]


def test_a_whole_lab_can_sign_in_from_one_address(lab):
    assert {guess(lab, PASSWORD) for _ in range(20)} == {303}


@pytest.mark.parametrize("names_it", [False, True])
def test_no_callback_reaches_another_workspace(lab, tmp_path, names_it):
    owner, other = User(lab, PASSWORD).begin(), User(lab, PASSWORD).begin()
    file_id = owner.open(tube(marker="Secretin"), "patient-17.fcs")
    owner.beat()
    assert "Secretin" in str(owner.paint("draw-maps"))  # which also fills the cache
    folder = tmp_path / "workspaces" / owner.workspace_id
    before = {path: path.read_bytes() for path in folder.rglob("*.json")}
    other.state = owner.state | ({} if names_it else {"session": other.state["session"]})
    focus, view_id = owner.state["focus"], owner.state["session"]["view"]
    kept = {f"view-{name}": section for name, section in other.state.items()}
    arguments = (
        None,
        focus["sample"],
        view_id,
        owner.workspace_id,
        owner.drop,
        file_id,
        {"about": None, "value": "x"},
    )
    for callback in other.callbacks:
        trigger = callback["inputs"][0]["id"]
        sent = [{"number": 1, "argument": each} for each in arguments] if trigger.startswith("do-") else [1]
        for value in [kept] if trigger == "kept-view" else sent * (trigger != "do-sign-out"):
            answer = other.post("_dash-update-component", json=other.message(callback, value))
            assert answer.status_code != 401
            assert not re.search("Secretin|patient-17", answer.text), trigger
    assert ("can no longer open" if names_it else "no longer in") in other.paint("draw-maps")["refusal"]
    assert other.post(f"uploads/{owner.workspace_id}", json={"size": 1}).status_code == 403
    assert {path: path.read_bytes() for path in folder.rglob("*.json")} == before


def test_a_new_password_signs_everyone_out_and_loses_nothing(lab, tmp_path):
    user = User(lab, PASSWORD).begin()
    user.open(tube())
    user.session.application = create_app(tmp_path, Config(password="battery staple")).server
    assert "not signed in" in user.beat()["refusal"]
    user.post("sign-in", data={"password": "battery staple"})
    assert user.samples() == ["tube.fcs"]


def test_the_policy_names_no_host_and_fits_a_proxy(lab):
    page = User(lab, PASSWORD).get("")
    policy = page.headers["Content-Security-Policy"]
    sources = {source for directive in policy.split("; ") for source in directive.split()[1:]}
    assert {s for s in sources if "nonce" not in s} == {
        "'self'",
        "'none'",
        "'unsafe-inline'",
        "data:",
        "blob:",
    }
    assert "unsafe" not in policy.partition("script-src")[2]
    assert len(str(page.headers)) < 2048
    assert page.headers["Cache-Control"] == "no-store"


def test_a_fault_shows_no_traceback_and_logs_no_name(own, monkeypatch, caplog):
    user = User(own).begin()
    user.open(tube(), name := "patient-17.fcs")
    monkeypatch.setattr(Workspace, "entries", lambda _: {}[name])
    caplog.handler.setFormatter(DiscreetFormatter())
    with caplog.at_level(logging.ERROR):
        painting = user.paint("list-samples")
        choices = next(each for each in user.callbacks if "sample-values" in each["output"])
        response = user.post("_dash-update-component", json=user.message(choices))
    assert response.status_code == 500
    assert response.json["refusal"] == painting["refusal"]
    assert painting["refusal"].startswith("Something went wrong")
    assert caplog.text.count("KeyError") == 2
    assert "patient-17" not in caplog.text


@pytest.mark.parametrize("path", ["uploads/local", f"uploads/local/{'0' * 16}-1"])
@pytest.mark.parametrize("body", [b"", b"[1]", b'{"id": "../workspace", "size": "x"}'])
def test_a_malformed_message_is_refused_in_words(own, path, body):
    response = User(own).post(path, data=body, content_type="application/json")
    assert response.status_code == 400
    assert response.json["refusal"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such permission bits")
def test_the_data_is_closed_to_other_users_of_the_computer(lab, tmp_path):
    User(lab, PASSWORD).upload(tube())
    assert {stat.S_IMODE(path.stat().st_mode) for path in tmp_path.iterdir()} == {0o700}


@pytest.mark.parametrize(
    "settings",
    [
        {"password": "short"},
        {"port": 70000},
        {"quota_gb": -1},
        {"expire_days": float("nan")},
        {"public_url": "/fv"},
    ],
)
def test_a_bad_setting_is_refused(settings):
    with pytest.raises(FlowvizError, match="Give"):
        Config(**settings)
