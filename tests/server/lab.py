"""Real servers on loopback, a reverse proxy, and users without a browser."""

import http.client
import itertools
import json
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
from secrets import token_hex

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


def store(workspace, name, content):
    """Keep a file of events in a workspace, and return its entry."""
    with workspace.scratch(len(content)) as upload:
        upload.file.write_bytes(content)
        return workspace.keep_sample(name, upload.file)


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

    def begin(self, kept=None):
        """Load the page, with what a reloaded tab has `kept`. `state` is then its view, by section."""
        listed = self.read(self.get("_dash-dependencies"))
        self.callbacks = [each for each in listed if not each["clientside_function"]]
        self.state = {}
        started = self.read(self.trigger("kept-view", kept or {}))["response"]
        view, self.frame = started["frame"]["children"]
        stores = [store["props"] for store in view["props"]["children"]]
        self.state = {store["id"].removeprefix("view-"): store["data"] for store in stores}
        self.change({"place.page": "maps"})
        return self

    def message(self, callback, value=None):
        """What Dash's renderer posts. Any input that is no section of the view gets `value`."""
        if callback["inputs"][0]["id"].startswith("do-") or callback["inputs"][0]["id"].endswith("-request"):
            request = value if isinstance(value, dict) else {"number": value}
            value = request | {"view": {f"view-{name}": data for name, data in self.state.items()}}

        def filled(dependencies):
            return [
                each | {"value": self.state.get(each["id"].removeprefix("view-"), value)}
                for each in dependencies
            ]

        names = callback["output"].strip(".").split("...")
        outputs = [dict(zip(("id", "property"), name.split("."), strict=True)) for name in names]
        return {
            "output": callback["output"],
            "outputs": outputs if callback["output"].startswith("..") else outputs[0],
            "inputs": filled(callback["inputs"]),
            "state": filled(callback["state"]),
        }

    def callback_on(self, input_id):
        return next(each for each in self.callbacks if each["inputs"][0]["id"] == input_id)

    def trigger(self, input_id, value):
        return self.post("_dash-update-component", json=self.message(self.callback_on(input_id), value))

    def start_upload(self, size):
        return self.post(f"uploads/{self.workspace_id}", json={"size": size})

    def send_chunk(self, upload_id, offset, chunk):
        return self.session.put(f"{self.url}uploads/{self.workspace_id}/{upload_id}/{offset}", data=chunk)

    def finish_upload(self, upload_id, name="tube.fcs"):
        """Each file is a drop of its own, onto the experiment on show."""
        address = f"uploads/{self.workspace_id}/{upload_id}"
        self.drop = token_hex(8)
        to = {"drop": self.drop, "experiment": self.state["focus"]["experiment"]}
        return self.post(address, json={"name": name, "to": to})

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
        return (self if hasattr(self, "state") else self.begin()).state["session"]["workspace"]

    def ask(self, action, argument=None):
        """An action's outcome, which may be a refusal."""
        answer = self.read(self.trigger(f"do-{action}", {"number": 1, "argument": argument}))
        return self.apply(answer["response"]["outcome"]["data"]) if "response" in answer else answer

    def run(self, action, argument=None):
        outcome = self.ask(action, argument)
        assert "refusal" not in outcome, outcome
        return outcome

    def paint(self, painter):
        """A painter's answer. Its plots are left as text."""
        answer = self.read(self.trigger(f"{painter}-request", 1))["response"][f"{painter}-painting"]["data"]
        return self.apply(json.loads(answer["rest"]) | {"plots": answer["plots"]})

    def beat(self):
        """The heartbeat, which also stores the view."""
        answer = self.read(self.trigger("heartbeat", 1))
        return answer["response"]["beat"]["data"] if "response" in answer else answer

    def apply(self, answer):
        self.change({tuple(location): value for location, value in answer["changes"]})
        return answer

    def change(self, changes):
        """Of the view, by paths such as "smoothing.factor"."""
        for path, value in changes.items():
            section, *parents, last = path.split(".") if isinstance(path, str) else path
            part = self.state[section.removeprefix("view-")]
            for key in parents:
                part = part.setdefault(key, {})
            part[last] = value

    def open(self, content, name="tube.fcs"):
        [file_id] = self.upload(content, name)["added"]
        return self.show(file_id)

    def show(self, file_id):
        """Add the file that was last uploaded to the experiment, and open it."""
        self.run("add-uploads", self.drop)
        return file_id

    def samples(self):
        """The names of the uploads in the sample list of a newly loaded page."""
        lines = self.begin().paint("list-samples")["html"]["sample-list"]
        return [name for line in lines if (name := line["props"]["title"]).endswith(".fcs")]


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
def reverse_proxy(port, upstream_ports, drops=lambda request, answered: False):
    """Gives each request to the next server in turn, with that server's own address as its Host.

    It cuts the connection if `drops` says so, which is asked before and after the server has answered.
    """
    turns = itertools.cycle(upstream_ports)

    class Forward(BaseHTTPRequestHandler):
        def forward(self):
            if drops(self, False):
                return
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            headers = {name: value for name, value in self.headers.items() if name.lower() != "host"}
            with closing(http.client.HTTPConnection("127.0.0.1", next(turns))) as upstream:
                upstream.request(self.command, self.path, body, headers | {"X-Forwarded-For": "127.0.0.1"})
                answer = upstream.getresponse()
                if drops(self, True):
                    return
                self.send_response_only(answer.status)
                for name, value in answer.getheaders():
                    if name != "Transfer-Encoding":
                        self.send_header(name, value)
                self.end_headers()
                self.wfile.write(answer.read())

        do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = forward  # noqa: N815

    class Proxy(ThreadingHTTPServer):
        request_queue_size = 64

    with Proxy(("127.0.0.1", port), Forward) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield
        finally:
            proxy.shutdown()
