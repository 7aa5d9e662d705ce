import json
import os
import re
import socket
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import pytest

from flowviz.cli import main
from flowviz.cli.serve import SETTINGS
from flowviz.web.config import USUAL_PORT
from tests.server.lab import PASSWORD, ROOT, Server, User, free_port, half_sent, tube, wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals and limits")


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("lab") / "data", password=PASSWORD, quota_gb=0.1) as server:
        yield server


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """Started with no port, while the usual one is taken."""
    with ExitStack() as stack:
        with suppress(OSError):
            stack.enter_context(socket.create_server(("127.0.0.1", USUAL_PORT)))
        yield stack.enter_context(Server(tmp_path_factory.mktemp("own") / "data", port=""))


def arriving(server):
    return list(server.data_dir.glob("workspaces/*/incoming/*/upload"))


def test_the_default_command_finds_a_free_port(own):
    assert own.port != USUAL_PORT
    assert User(own.url).get("").status_code == 200
    assert User(own.url).get("", headers={"X-Forwarded-For": "192.0.2.1"}).status_code == 403


def test_a_port_that_was_asked_for_is_not_swapped(own, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(os, "environ", {"FLOWVIZ_PORT": "0"})
    assert main(["--port", str(own.port), "--data-dir", str(tmp_path)]) == 1
    assert f"port {own.port}: Address already in use" in capsys.readouterr().err


def test_another_user_of_the_computer_is_refused(own):
    if os.geteuid() != 0 or not Path("/bin/bash").exists():
        pytest.skip("needs root and bash, to connect as another user")
    ask = f"exec 3<>/dev/tcp/127.0.0.1/{own.port}; "
    ask += r"printf 'GET / HTTP/1.0\r\nHost: localhost\r\n\r\n' >&3; cat <&3"
    answers = [subprocess.check_output(["/bin/bash", "-c", ask], user=user, cwd="/") for user in (0, 65534)]
    assert [answer.split()[1] for answer in answers] == [b"200", b"403"]


@pytest.mark.parametrize(
    ("password", "size", "status", "words"),
    [(None, 10**9, 401, "not signed in"), (PASSWORD, 10**9, 507, "quota"), (PASSWORD, 2**33, 400, "limit")],
)
def test_a_large_body_is_refused_before_it_is_sent(lab, password, size, status, words):
    with half_sent(lab, User(lab.url, password), size) as connection:
        answer = connection.getresponse()
        assert answer.status == status
        assert words in json.load(answer)["refusal"]


def test_a_refused_body_is_never_spooled(lab):
    with half_sent(lab, User(lab.url), 40 << 20, sent=39 << 20) as connection:
        descriptors = Path(f"/proc/{lab.process.pid}/fd").iterdir()
        assert not [link for link in descriptors if str(lab.data_dir) in os.path.realpath(link)]
        assert arriving(lab) == []
        connection.send(bytes(1 << 20))
        assert connection.getresponse().status == 401


def test_a_body_of_no_stated_length_is_refused(lab):
    with half_sent(lab, User(lab.url), 0) as connection:
        connection.getresponse().read()
        connection.request("POST", "/samples", headers={"Transfer-Encoding": "chunked"})
        assert connection.getresponse().status == 411


def test_an_interrupted_upload_leaves_nothing_and_frees_its_room(lab):
    user = User(lab.url, PASSWORD)
    with half_sent(lab, user, 99_990_000, sent=1 << 20):
        wait_until(lambda: arriving(lab))
        assert "quota" in user.upload(tube())["refusal"]
    wait_until(lambda: not list(lab.data_dir.glob("workspaces/*/incoming/*")))
    assert user.samples() == []
    assert user.upload(tube())["added"] == user.samples()


def test_a_write_that_fails_half_way_is_explained(lab):
    user, process = User(lab.url, PASSWORD), psutil.Process(lab.process.pid)
    before = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (1 << 20, before[1]))
    try:
        assert "disk is full" in user.upload(tube(300_000))["refusal"]
    finally:
        process.rlimit(psutil.RLIMIT_FSIZE, before)
    assert (user.samples(), arriving(lab)) == ([], [])


def test_logs_hold_no_name_keyword_key_or_chosen_password(lab):
    user = User(lab.url, PASSWORD).begin()
    user.open(tube(keywords={"$OP": "Hidden Operator"}), "patient-17.fcs")
    user.upload(tube()[:-500], "patient-17.fcs")
    key = user.run("private-link")["data"]["private-link"]
    user.run("details")
    assert user.ask("reshape-gate", "patient-17").status_code in (200, 500)
    assert not re.search(f"patient-17|Hidden Operator|{PASSWORD}|{key}", lab.log)


def test_samples_views_and_sign_ins_survive_kill_9_of_two_workers(tmp_path):
    url = f"http://127.0.0.1:{(port := free_port())}/"
    with Server(tmp_path / "data", public_url=url, port=port, workers=2) as server:
        password = wait_until(lambda: re.search(r"password is (\S+)", server.log))[1]
        user = User(server.url, password).begin()
        sample_id = user.open(tube())
        user.save()
        picture = user.run("maps")
        children = psutil.Process(server.process.pid).children()
        with half_sent(server, user, 10**8, sent=1 << 20):
            wait_until(lambda: arriving(server))
            server.kill()
            wait_until(lambda: all(map(has_ended, children)))
        server.settings["workers"] = 1
        server.start()
        assert user.samples() == [sample_id]
        assert user.stored_view()["state"] == user.state
        assert user.run("maps") == picture
        assert password in server.log
        wait_until(lambda: not arriving(server))
        with half_sent(server, user, 10**8, sent=1 << 20):
            wait_until(lambda: arriving(server))
            assert server.stop() == 0
        assert arriving(server) == []
        assert "Traceback" not in server.log


def test_workers_divide_the_workspaces_and_a_killed_one_is_replaced(tmp_path):
    def holders(sample_id):
        return [p for p in supervisor.children() if any(sample_id in m.path for m in p.memory_maps())]

    with Server(tmp_path / "data", password=PASSWORD, workers=2) as server:
        supervisor = psutil.Process(server.process.pid)
        users = [User(server.url, PASSWORD).begin() for _ in range(3)]
        ids = [user.open(tube(200_000)) for user in users]
        for user in users * 6:
            user.session.close()  # so that either worker may accept the next request
            user.run("title")
        held = [holders(sample_id) for sample_id in ids]
        assert [len(processes) for processes in held] == [1, 1, 1]
        assert len({process.pid for [process] in held}) == 2
        [worker] = held[0]
        wait_until(lambda: not any(m.rss for m in worker.memory_maps() if ids[0] in m.path))
        worker.kill()
        wait_until(lambda: "Starting another" in server.log)
        users[0].session.close()
        assert users[0].run("maps")["plots"]
    assert server.process.returncode == 0


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_two_servers_share_one_volume(lab):
    first = User(lab.url, PASSWORD).begin()
    with half_sent(lab, first, 10**6, sent=1000):
        wait_until(lambda: arriving(lab))
        with Server(lab.data_dir, password=PASSWORD) as twin:
            second = User(twin.url)
            second.session.cookies, second.state = first.session.cookies, first.state
            sample_id = second.open(tube(20_000))
            assert len(arriving(lab)) == 1  # not taken for a crash's leftover
            first.save()
            assert second.stored_view()["state"] == first.state
            assert first.run("maps") == second.run("maps")

            assert first.run("mode-search")["again_in"]
            wait_until(lambda: second.run("mode-search")["state"]["modes.found"])
            assert first.run("mode-table") == second.run("mode-table")

            first.ask("remove-sample")
            assert sample_id not in second.samples()
            assert "no longer" in second.ask("maps").json()["refusal"]


def test_each_setting_is_listed_once_in_the_manual():
    manual = (ROOT / "docs" / "server.md").read_text(encoding="utf-8")
    listed = re.findall(r"^\| `--([a-z-]+)` \| `(\w+)` \|", manual, re.MULTILINE)
    names = [*SETTINGS, "no_browser"]
    assert listed == [(name.replace("_", "-"), f"FLOWVIZ_{name.upper()}") for name in names]
