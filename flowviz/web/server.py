"""Starts the server: its socket, its processes, and what it tells the person who started it."""

import gc
import multiprocessing
import os
import signal
import socket
import sys
import threading
import time
import webbrowser
from contextlib import suppress
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

from flowviz.errors import FlowvizError
from flowviz.web.allocator import use_one_pool
from flowviz.web.config import USUAL_PORT, Config, DataDir
from flowviz.web.credentials import Credentials
from flowviz.web.local_user import can_tell_users_apart
from flowviz.web.seating import Seating

_SPARE_PORTS = 20
_STOP_SECONDS = 8  # Docker kills a container after 10


def serve(data_dir: Path, config: Config, open_browser: bool) -> None:
    data = DataDir(data_dir.expanduser().resolve())
    data.prepare()
    # These reach the libraries that load later, and the workers; `work` limits those already loaded.
    os.environ.update(dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"], "1"))
    use_one_pool()
    with _listen(config) as listener, suppress(KeyboardInterrupt):
        _stop_on_signal()
        url = config.public_url or _url(listener)
        if not (config.shared or (sys.platform == "linux" and can_tell_users_apart())):
            url += f"?key={Credentials.load(data, config).owner_key}"
        print(f"flowviz is at {url} (Ctrl+C stops it)\nIt keeps its data in {data.root}", flush=True)
        if not os.access(data.workspaces, os.W_OK):
            print("That folder is read-only, so nothing will be saved.", flush=True)
        if config.shared and config.password is None:
            print(f"The lab password is {Credentials.load(data, config).password}", flush=True)
        if open_browser and not config.shared:  # its request waits at the socket until the page is ready
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        if config.processes == 1:
            _work(listener, data, config)
        else:
            _supervise(listener, data, config)


def _listen(config: Config) -> socket.socket:
    """A lab's server stays at the address that people know. One person's own moves to a free port."""
    ports = [USUAL_PORT if config.port is None else config.port]
    if config.port is None and not config.shared:
        ports = [*range(USUAL_PORT, USUAL_PORT + _SPARE_PORTS), 0]
    family = socket.AF_INET6 if ":" in config.host else socket.AF_INET
    for port in ports:
        try:
            return socket.create_server((config.host, port), family=family, backlog=1024)
        except OSError as error:
            reason = str(error.strerror).partition(" (")[0]
    raise FlowvizError(
        f"Cannot listen at {config.host}, port {ports[0]}: {reason}. Try another --port or --host."
    )


def _url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "localhost", "::": "localhost"}.get(host, f"[{host}]" if ":" in host else host)
    return f"http://{host}:{port}/"


def _stop_on_signal() -> None:
    def stop(*_: object) -> None:
        for name in (signal.SIGTERM, signal.SIGINT):  # a second one must not cut the clearing up short
            signal.signal(name, lambda *_: None)
        raise KeyboardInterrupt

    for name in (signal.SIGTERM, signal.SIGINT):
        signal.signal(name, stop)


def _work(*arguments: Any) -> None:
    gc.disable()  # importing makes many objects and no garbage; `work` turns it on again
    from flowviz.web.worker import work  # late, so that a supervisor never loads Dash

    work(*arguments)


def _work_for_supervisor(*arguments: Any) -> None:
    def follow_supervisor() -> None:
        if supervisor := multiprocessing.parent_process():
            supervisor.join()
            os._exit(1)  # it was killed outright, and its successor needs the port

    use_one_pool()
    threading.Thread(target=follow_supervisor, daemon=True).start()
    with suppress(KeyboardInterrupt):
        _stop_on_signal()
        _work(*arguments)


def _supervise(listener: socket.socket, data: DataDir, config: Config) -> None:
    """Keep the workers running, all accepting from one socket."""
    # With no password there is one user, and a relayed request would pass for that user's own.
    inboxes = [socket.create_server(("127.0.0.1", 0)) for _ in range(config.processes) if config.shared]
    shared = listener, data, config, inboxes, Seating(config.processes)
    workers: list[BaseProcess] = []

    def start(number: int) -> BaseProcess:
        context = multiprocessing.get_context("spawn")
        worker = context.Process(target=_work_for_supervisor, args=(*shared, number))
        worker.start()
        return worker

    try:
        workers.extend(map(start, range(config.processes)))
        while True:
            wait([worker.sentinel for worker in workers], timeout=1)
            for number, worker in enumerate(workers):
                if worker.exitcode == 1:  # its own fault, which another would only repeat
                    raise FlowvizError("A worker failed. The lines above say why.")
                if worker.exitcode is not None:
                    print(
                        f"A worker stopped with status {worker.exitcode}. Starting another.", file=sys.stderr
                    )
                    workers[number] = start(number)
    finally:
        deadline = time.monotonic() + _STOP_SECONDS
        for worker in workers:
            worker.terminate()
        for worker in workers:
            worker.join(max(deadline - time.monotonic(), 0))
            worker.kill()
