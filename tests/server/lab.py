"""Real servers on loopback, a reverse proxy, and users without a browser."""

import http.client
import itertools
import os
import re
import socket
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from pathlib import Path

import numpy as np
import requests

from tests.fcs_writer import fcs_bytes

ROOT = Path(__file__).resolve().parents[2]
PASSWORD = "correct horse"
PATIENCE = 60  # seconds


def tube(n_events=2000, marker="CD4", keywords=None):
    """A simulated FCS file, of 12 bytes an event."""
    events = np.random.default_rng(0).normal(50_000, 8_000, (n_events, 3))
    return fcs_bytes(events, ["FSC-A", "FL1-A", "FL2-A"], ["", marker, "CD8"], keywords)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError("The condition never held.")
        time.sleep(0.05)
    return result


def own_environment():
    return {name: value for name, value in os.environ.items() if not name.startswith("FLOWVIZ_")}


class Server:
    """`python app.py`, with settings given as its variables. Started again, it takes the same port."""

    def __init__(self, data_dir, **settings):
        self.data_dir = data_dir
        self.settings = {"data_dir": data_dir, "port": 0, "workers": 1, "no_browser": 1, **settings}
        self.log_file = data_dir.with_name(f"server-{os.urandom(4).hex()}.log")

    def start(self):
        variables = {f"FLOWVIZ_{name.upper()}": str(value) for name, value in self.settings.items()}
        with self.log_file.open("wb") as log:
            self.process = subprocess.Popen(
                [sys.executable, ROOT / "app.py"], env=own_environment() | variables, stdout=log, stderr=log
            )
        wait_until(lambda: "flowviz is at" in self.log or self.process.poll() is not None)
        assert self.process.poll() is None, self.log
        self.port = self.settings["port"] or int(re.search(r":(\d+)/", self.log)[1])
        self.settings["port"] = self.port
        self.url = f"http://127.0.0.1:{self.port}/"
        return self

    @property
    def log(self):
        return self.log_file.read_text()

    def stop(self):
        self.process.terminate()
        return self.process.wait(PATIENCE)

    def kill(self):
        self.process.kill()
        self.process.wait(PATIENCE)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()


class User:
    """What the page does, over HTTP or, given a Flask app, with no server."""

    def __init__(self, where, password=None):
        if isinstance(where, str):
            self.url, self.session = where, requests.Session()
            self.session.trust_env = False
        else:
            self.url, self.session = "/", where.test_client()
        if password:
            self.post("sign-in", data={"password": password})

    def get(self, path, **options):
        return self.session.get(self.url + path, **options)

    def post(self, path, **options):
        return self.session.post(self.url + path, **options)

    @staticmethod
    def read(response):
        return response.json() if callable(response.json) else response.json

    def begin(self):
        """What the page starts from: its wiring, its default state and the workspace's tag."""
        children = self.read(self.get("_dash-layout"))["props"]["children"]
        self.start = next(child["props"]["data"] for child in children if child["props"].get("id") == "start")
        self.state = self.start["state"] | {"page": "maps"}
        return self

    def start_upload(self, size):
        return self.post(f"uploads/{self.workspace_id}", json={"size": size})

    def send_chunk(self, upload_id, offset, chunk):
        return self.session.put(f"{self.url}uploads/{self.workspace_id}/{upload_id}/{offset}", data=chunk)

    def finish_upload(self, upload_id, name="tube.fcs"):
        return self.post(f"uploads/{self.workspace_id}/{upload_id}", json={"name": name})

    def send_bytes(self, file, size):
        """Returns the upload's id, or the first refusal."""
        started = self.read(self.start_upload(size))
        offset = 0
        while "refusal" not in started and (chunk := file.read(started["chunkBytes"])):
            started |= self.read(self.send_chunk(started["id"], offset, chunk))
            offset += len(chunk)
        return started

    def upload(self, content, name="tube.fcs"):
        """Of bytes or an open file."""
        file = BytesIO(content) if isinstance(content, bytes) else content
        size = file.seek(0, os.SEEK_END)
        file.seek(0)
        sent = self.send_bytes(file, size)
        return sent if "refusal" in sent else self.read(self.finish_upload(sent["id"], name))

    @property
    def workspace_id(self):
        return (self if hasattr(self, "start") else self.begin()).start["workspace"]

    def ask(self, name, argument=None):
        return self.post(f"live/{name}", json={"state": self.state, "argument": argument})

    def run(self, name, argument=None):
        update = self.read(self.ask(name, argument))
        assert "refusal" not in update, update
        self.change(update["state"])
        return update

    def change(self, changes):
        for path, value in changes.items():
            *parents, last = path.split(".")
            part = self.state
            for key in parents:
                part = part.setdefault(key, {})
            part[last] = value

    def open(self, content, name="tube.fcs"):
        [sample_id] = self.upload(content, name)["added"]
        self.run("open-sample", sample_id)
        return sample_id

    def save(self, view_id="0" * 16, revision=1):
        message = {
            "workspace": self.start["workspace"],
            "id": view_id,
            "revision": revision,
            "state": self.state,
        }
        return self.post("views/save", json=message)

    def stored_view(self, view_id=None):
        return self.read(self.post("views/open", json={"id": view_id})).get("view")

    def samples(self):
        return self.read(self.post("heartbeat", json={}))["samples"]


@contextmanager
def half_sent(server, user, path, size, sent=0):
    """A request that has announced `size` bytes and sent only some."""
    with closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=PATIENCE)) as connection:
        connection.putrequest("PUT", f"/{path}")
        connection.putheader("Content-Length", size)
        connection.putheader("Cookie", "; ".join(f"{c.name}={c.value}" for c in user.session.cookies))
        connection.endheaders(bytes(sent))
        yield connection


@contextmanager
def reverse_proxy(port, upstream_ports):
    """Gives each request to the next server in turn, with that server's own address as its Host."""
    turns = itertools.cycle(upstream_ports)

    class Forward(BaseHTTPRequestHandler):
        def forward(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            headers = {name: value for name, value in self.headers.items() if name.lower() != "host"}
            with closing(http.client.HTTPConnection("127.0.0.1", next(turns))) as upstream:
                upstream.request(self.command, self.path, body, headers | {"X-Forwarded-For": "127.0.0.1"})
                answer = upstream.getresponse()
                self.send_response_only(answer.status)
                for name, value in answer.getheaders():
                    if name != "Transfer-Encoding":
                        self.send_header(name, value)
                self.end_headers()
                self.wfile.write(answer.read())

        do_GET = do_POST = do_PUT = do_DELETE = forward  # noqa: N815

    class Proxy(ThreadingHTTPServer):
        request_queue_size = 64

    with Proxy(("127.0.0.1", port), Forward) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield
        finally:
            proxy.shutdown()
