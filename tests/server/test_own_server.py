"""A server with no password: who gets in, and what holds on every system."""

import mimetypes
import os
import re
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from flowviz.errors import FlowvizError
from flowviz.web import local_user
from flowviz.web.app import create_app
from flowviz.web.config import Config, DataDir
from flowviz.web.credentials import Credentials
from flowviz.web.jobs import Job
from flowviz.web.workspace import Workspace
from tests import job_tasks
from tests.server.lab import Server, User, tube

NOBODY = 65534
UNKNOWN_PEER = {"REMOTE_PORT": "0", "SERVER_SOFTWARE": "test"}  # no connection has this port
needs_root = pytest.mark.skipif(
    sys.platform != "linux" or os.geteuid() != 0, reason="needs root on Linux, to act as another user"
)


def test_the_printed_address_and_the_plain_one_both_open(tmp_path):
    with Server(tmp_path / "data") as server:
        printed = re.search(r"flowviz is at (\S+)", server.log)[1]
        assert (printed == server.url) == (sys.platform == "linux")
        for address in (printed, server.url):
            user = User(address)
            page = user.get("")
            assert (page.status_code, page.url, len(user.session.cookies)) == (200, server.url, 0)
        assert user.upload(tube())["added"]


def test_where_the_system_cannot_tell_only_the_key_opens(tmp_path):
    client = create_app(tmp_path).server.test_client()
    client.environ_base |= UNKNOWN_PEER
    for path in ("/", "/_dash-layout", "/?key=", "/?key=é"):
        assert client.get(path).status_code == 403
    answer = client.get(f"/?key={Credentials.load(DataDir(tmp_path), Config()).owner_key}")
    assert (answer.status_code, answer.location) == (303, "/")
    assert "HttpOnly" in answer.headers["Set-Cookie"]
    assert client.get("/_dash-layout").status_code == 200
    client.set_cookie(answer.headers["Set-Cookie"].partition("=")[0], "0" * 32)
    assert client.get("/_dash-layout").status_code == 403


def test_a_server_that_gives_no_port_is_refused(tmp_path):
    client = create_app(tmp_path).server.test_client()
    assert client.get("/", environ_base={"SERVER_SOFTWARE": "test"}).status_code == 403


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as listening:
        yield listening


def test_a_connection_of_this_user_is_known_only_while_it_is_open(listener):
    with socket.create_connection(listener.getsockname()) as client:
        client.sendall(b"GET")
        ports = client.getsockname()[1], listener.getsockname()[1]
        environ = {"REMOTE_PORT": ports[0], "SERVER_PORT": ports[1]}
        assert local_user.is_held_by_own_process(*ports)
        assert local_user.is_from_this_user(environ)
    assert not local_user.is_held_by_own_process(*ports)
    assert not local_user.is_from_this_user(environ)


@needs_root
def test_another_users_connection_is_known_by_both_methods(listener):
    port = listener.getsockname()[1]
    command = ["/bin/bash", "-c", f"exec 3<>/dev/tcp/127.0.0.1/{port}; read <&3"]
    with subprocess.Popen(command, user=NOBODY, cwd="/"):
        connection, (_, client_port) = listener.accept()
        with connection:
            assert not local_user.is_held_by_own_process(client_port, port)
            assert not local_user.is_from_this_user({"REMOTE_PORT": client_port, "SERVER_PORT": port})


@contextmanager
def read_only(folder):
    """Root can write anywhere, so the block runs as another user."""
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o555)
    os.seteuid(NOBODY)
    try:
        yield
    finally:
        os.seteuid(0)


@needs_root
def test_a_read_only_data_folder_can_be_looked_at_and_says_that_nothing_was_saved():
    with tempfile.TemporaryDirectory() as folder:
        user = User(create_app(Path(folder)).server)
        sample_id = user.begin().open(tube())
        user.beat()
        picture = user.paint("draw-maps")
        workspace = Workspace(DataDir(Path(folder)).own_workspace)
        with read_only(Path(folder)):
            assert user.begin().paint("draw-maps") == picture
            assert user.ask("remove-sample")["refusal"].startswith("Nothing was saved")
            user.change({"smoothing.factor": 2})
            assert user.beat()["complaint"].startswith("Nothing was saved")
            assert user.upload(tube())["refusal"].startswith("Nothing was saved")
            for change in (
                lambda: workspace.rename("New"),
                lambda: workspace.remove(sample_id),
                lambda: Job.named(workspace.folder, "work").follow(job_tasks.refuse),
            ):
                with pytest.raises(FlowvizError, match=r"Nothing was saved.*read-only"):
                    change()
        assert workspace.stored_ids() == [sample_id]


@needs_root
def test_a_read_only_folder_with_nothing_to_show_says_so_in_place_of_the_page():
    with tempfile.TemporaryDirectory() as folder:
        user = User(create_app(Path(folder)).server)
        with read_only(Path(folder)):
            assert user.get("", headers={"Accept": "text/html"}).text.startswith("Nothing was saved")


def test_scripts_and_styles_keep_their_types_whatever_the_system_calls_them(tmp_path):
    for extension in (".js", ".css"):
        mimetypes.add_type("text/plain", extension)  # as reading Windows' registry does
    user = User(create_app(tmp_path).server)
    addresses = re.findall(r'(?:src|href)="/?([^"]+\.(?:js|css)\b[^"]*)"', user.get("").text)
    assert {address.split("/")[0] for address in addresses} >= {"assets", "_dash-component-suites"}
    for address in addresses:
        assert user.get(address).mimetype.endswith("css" if ".css" in address else "javascript"), address
