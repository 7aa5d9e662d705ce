import logging
import os
import re
import stat
import sys
import time

import pytest

from flowviz.errors import FlowvizError
from flowviz.web import live
from flowviz.web.access import guesses
from flowviz.web.app import create_app
from flowviz.web.config import Config
from flowviz.web.worker import DiscreetFormatter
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
    sample_id = User(own).begin().open(tube())
    other = User(own).post("heartbeat", json={}, headers={"Host": "127.0.0.1:9999"})
    assert other.json["samples"] == [sample_id]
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
    assert User(own).samples() == []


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


def test_no_frame_or_action_reaches_another_workspace(lab):
    owner, other = User(lab, PASSWORD).begin(), User(lab, PASSWORD).begin()
    sample_id = owner.open(tube(marker="Secretin"), "patient-17.fcs")
    owner.save()
    assert "Secretin" in owner.ask("maps").text  # which also fills the cache
    other.state = owner.state | {"compare": owner.state["compare"] | {"ticked": [sample_id]}}
    for name in live._handlers:
        for argument in (None, sample_id, "0" * 16):
            answer = other.ask(name, argument)
            assert not re.search(b"Secretin|patient-17", answer.data + str(answer.headers).encode()), name
    assert "no longer in this workspace" in other.ask("maps").json["refusal"]
    assert (other.samples(), other.stored_view(), other.stored_view("0" * 16)) == ([], None, None)
    assert (owner.samples(), owner.stored_view()["state"]) == ([sample_id], owner.state)


def test_a_private_link_needs_the_password_and_keeps_the_workspace_it_replaces(lab, tmp_path):
    owner, away = User(lab, PASSWORD).begin(), User(lab, PASSWORD).begin()
    first, second = owner.open(tube()), away.open(tube())
    key = owner.run("private-link")["data"]["private-link"]
    assert User(lab).post("open", data={"key": key}).status_code == 401
    assert away.post("open", data={"key": key[::-1]}).status_code == 404
    assert away.samples() == [second]
    away.post("open", data={"key": key})
    assert away.samples() == [first]
    assert away.save().status_code == 409  # a tab that still shows the other workspace
    away.post("switch", json={"folder": next(tmp_path.glob(f"*/*/samples/{second}")).parents[1].name})
    assert away.samples() == [second]
    away.post("sign-out")
    assert away.post("heartbeat", json={}).status_code == 401
    away.post("sign-in", data={"password": PASSWORD})
    assert away.samples() == []
    for path in tmp_path.rglob("*"):
        assert key not in path.name
        assert path.is_dir() or key.encode() not in path.read_bytes()


def test_a_new_password_signs_everyone_out_and_loses_nothing(lab, tmp_path):
    user = User(lab, PASSWORD).begin()
    sample_id = user.open(tube())
    user.session.application = create_app(tmp_path, Config(password="battery staple")).server
    assert user.post("heartbeat", json={}).status_code == 401
    user.post("sign-in", data={"password": "battery staple"})
    assert user.samples() == [sample_id]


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
    monkeypatch.setitem(live._handlers, "fault", lambda request: {}[request.sample.name])
    user = User(own).begin()
    user.open(tube(), "patient-17.fcs")
    caplog.handler.setFormatter(DiscreetFormatter())
    with caplog.at_level(logging.ERROR):
        response = user.ask("fault")
    assert response.status_code == 500
    assert response.json["refusal"].startswith("Something went wrong")
    assert "KeyError" in caplog.text
    assert "patient-17" not in caplog.text + response.text


@pytest.mark.parametrize("path", ["views/save", "views/open", "heartbeat", "uploads/local"])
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
