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
from flowviz.web.config import LARGEST_BODY, USUAL_PORT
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


def test_a_large_body_is_refused_before_it_is_sent(lab):
    with half_sent(lab, User(lab.url), "uploads/a/b/0", LARGEST_BODY) as connection:
        assert connection.getresponse().status == 413


def test_nothing_is_stored_before_sign_in(lab):
    def written():
        return psutil.Process(lab.process.pid).io_counters().write_chars

    before, size = written(), LARGEST_BODY - 1
    with half_sent(lab, User(lab.url), "uploads/a/b/0", size, sent=size) as connection:
        assert connection.getresponse().status == 401
    assert written() - before < 1 << 20  # late imports may write their bytecode


def test_an_upload_goes_on_after_a_dropped_connection(lab):
    user, content = User(lab.url, PASSWORD), tube(20_000)
    upload_id = user.start_upload(len(content)).json()["id"]
    user.send_chunk(upload_id, 0, content[:1000])
    with half_sent(lab, user, f"uploads/{user.workspace_id}/{upload_id}/1000", 100_000, sent=50_000):
        pass
    assert user.send_chunk(upload_id, 101_000, content[101_000:]).json() == {"received": 1000}
    user.send_chunk(upload_id, 1000, content[1000:])
    [sample_id] = user.finish_upload(upload_id).json()["added"]
    assert next(lab.data_dir.glob(f"*/*/samples/{sample_id}/events")).read_bytes() == content


def test_a_write_that_fails_half_way_is_explained(lab):
    user, process = User(lab.url, PASSWORD), psutil.Process(lab.process.pid)
    before = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (1 << 20, before[1]))
    try:
        assert "disk is full" in user.upload(tube(300_000))["refusal"]
    finally:
        process.rlimit(psutil.RLIMIT_FSIZE, before)
    assert not list(lab.data_dir.glob(f"*/{user.workspace_id}/samples/*"))


def test_logs_hold_no_name_keyword_key_or_chosen_password(lab):
    user = User(lab.url, PASSWORD).begin()
    user.open(tube(keywords={"$OP": "Hidden Operator"}), "patient-17.fcs")
    user.upload(tube()[:-500], "patient-17.fcs")
    key = user.run("show-link")["data"]["private-link"].partition("#")[2]
    assert user.paint("show-details")["html"]
    assert user.ask("reshape-gate", "patient-17")["refusal"]
    assert not re.search(f"patient-17|Hidden Operator|{PASSWORD}|{key}", lab.log)


def test_samples_views_and_sign_ins_survive_kill_9_of_two_workers(tmp_path):
    url = f"http://127.0.0.1:{(port := free_port())}/"
    with Server(tmp_path / "data", public_url=url, port=port, workers=2) as server:
        password = wait_until(lambda: re.search(r"password is (\S+)", server.log))[1]
        user = User(server.url, password).begin()
        user.open(tube())
        user.change({"smoothing.factor": 2})
        user.beat()
        picture = user.paint("draw-maps")
        children = psutil.Process(server.process.pid).children()
        upload_id = user.start_upload(len(tube())).json()["id"]
        user.send_chunk(upload_id, 0, tube()[:1000])
        server.kill()
        wait_until(lambda: all(map(has_ended, children)))
        server.settings["workers"] = 1
        server.start()
        assert user.samples() == ["tube.fcs"]
        assert user.state["smoothing"]["factor"] == 2
        assert user.paint("draw-maps") == picture
        assert password in server.log
        user.send_chunk(upload_id, 1000, tube()[1000:])
        assert user.finish_upload(upload_id).json()["added"]
        assert server.stop() == 0
        assert "Traceback" not in server.log


def test_one_worker_draws_for_each_browser_and_is_replaced_if_killed(tmp_path):
    def maps_of(process):
        return [each for each in process.memory_maps() if file_id in each.path]

    with Server(tmp_path / "data", password=PASSWORD, workers=2) as server:
        user = User(server.url, PASSWORD).begin()
        file_id = user.open(tube(200_000))
        for _ in range(12):
            user.session.close()  # so that either worker may accept the next request
            assert user.paint("name-sample")["text"]
        [worker] = filter(maps_of, psutil.Process(server.process.pid).children())
        wait_until(lambda: not any(each.rss for each in maps_of(worker)))
        worker.kill()
        wait_until(lambda: "Starting another" in server.log)
        user.session.close()
        assert user.paint("draw-maps")["plots"]

        for _ in range(6):  # each new session falls to either worker, with its cookies and its Origin
            user.session.headers["Origin"] = "https://example.org"
            assert "another site" in user.beat()["refusal"]
            del user.session.headers["Origin"]
            user.run("sign-out")
            assert "not signed in" in user.beat()["refusal"]
            user.post("sign-in", data={"password": PASSWORD})
            user.begin()
    assert server.process.returncode == 0


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_two_servers_share_one_volume(lab):
    first = User(lab.url, PASSWORD).begin()
    with Server(lab.data_dir, password=PASSWORD) as twin:
        second = User(twin.url)
        second.session.cookies = first.session.cookies
        second.begin().open(tube(20_000))
        second.beat()
        assert first.samples() == ["tube.fcs"]
        assert first.paint("draw-maps")["plots"] == second.paint("draw-maps")["plots"] != {}

        assert first.paint("follow-search")["again_in"]
        wait_until(lambda: not second.paint("follow-search")["again_in"])
        assert first.paint("list-modes") == second.paint("list-modes")
        assert not first.paint("list-modes")["refusal"]

        first.run("remove-sample")
        first.run("empty-trash")
        assert second.beat()["behind"]
        assert second.paint("draw-maps")["refusal"]


def test_each_setting_is_listed_once_in_the_manual():
    manual = (ROOT / "docs" / "server.md").read_text(encoding="utf-8")
    listed = re.findall(r"^\| `--([a-z-]+)` \| `(\w+)` \|", manual, re.MULTILINE)
    names = [*SETTINGS, "no_browser"]
    assert listed == [(name.replace("_", "-"), f"FLOWVIZ_{name.upper()}") for name in names]
