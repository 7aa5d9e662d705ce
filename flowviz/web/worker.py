"""One process of the server: the dashboard under waitress, with its chores in the background."""

import gc
import itertools
import logging
import socket
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Sequence
from importlib import import_module
from typing import Any
from wsgiref.types import WSGIApplication

from threadpoolctl import threadpool_limits
from waitress.server import create_server

from flowviz.analysis import cache
from flowviz.io.mapping import release_pages
from flowviz.web.allocator import return_freed_memory
from flowviz.web.app import create_app
from flowviz.web.config import LARGEST_BODY, Config, DataDir
from flowviz.web.relay import relaying
from flowviz.web.seating import Seating
from flowviz.web.storage.housekeeping import tidy

_THREADS = 16
_CONNECTIONS = 480  # a browser opens six, and Windows can watch 512
_FIRST_PAGE_SECONDS = 1.5
_RELEASE_SECONDS = 0.25
_RELEASES_PER_TRIM = 6
_TIDY_SECONDS = 60
# NumPy lets go of the interpreter hundreds of times in a slider's move. Beside a thread that is busy in
# Python, each of those would cost the usual 5 ms.
_SWITCH_SECONDS = 0.0005
_SLOW_IMPORTS = ("pandas", "fcsparser.api")

_log = logging.getLogger(__name__)


class DiscreetFormatter(logging.Formatter):
    """Logs where an exception came from but not its message, which may quote a name or a keyword."""

    def format(self, record: logging.LogRecord) -> str:
        record.exc_text = None  # another handler may have left the whole text there
        return super().format(record)

    def formatException(self, ei: Any) -> str:  # noqa: N802
        kind, error, trace = ei
        code = f" (errno {error.errno})" if isinstance(error, OSError) else ""
        return f"{''.join(traceback.format_tb(trace))}{kind.__name__}{code}"


def work(
    listener: socket.socket,
    data: DataDir,
    config: Config,
    inboxes: Sequence[socket.socket] = (),
    seating: Seating | None = None,
    number: int = 0,
) -> None:
    """Serve until interrupted. Worker `number` also answers at its own of the `inboxes` (see relay.py)."""
    handler = logging.StreamHandler()
    handler.setFormatter(DiscreetFormatter("%(asctime)s %(levelname)s %(message)s"))
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    tempfile.tempdir = str(data.spool)  # parsed tables and large answers belong on the data volume
    cache.set_budget((config.cache_mb << 20) // config.processes)
    sys.setswitchinterval(_SWITCH_SECONDS)
    threadpool_limits(1)  # the requests already use every core
    app: WSGIApplication = create_app(data.root, config).server
    if inboxes and seating:
        # With threads of its own, or two workers could each use all theirs in waiting for the other.
        threading.Thread(target=_waitress(app, inboxes[number], config).run, daemon=True).start()
        ports = [inbox.getsockname()[1] for inbox in inboxes]
        app = relaying(app, ports, ports[number], seating)
    server = _waitress(app, listener, config)
    threading.Thread(target=_keep_returning_memory, daemon=True).start()
    threading.Thread(target=_do_chores, args=(data, config), daemon=True).start()
    gc.freeze()
    gc.enable()
    server.run()


def _waitress(app: WSGIApplication, listener: socket.socket, config: Config) -> Any:
    return create_server(
        app,
        sockets=[listener],
        threads=_THREADS,
        connection_limit=_CONNECTIONS,
        asyncore_use_poll=True,
        url_prefix=config.prefix.rstrip("/"),
        # Waitress reads a body before the application can refuse it, so none may be spooled to disk.
        max_request_body_size=LARGEST_BODY,
        inbuf_overflow=2 * LARGEST_BODY,
        recv_bytes=1 << 20,
        clear_untrusted_proxy_headers=False,  # the guard reads them, to notice a proxy
        ident="flowviz",
    )


def _keep_returning_memory() -> None:
    for turn in itertools.count():
        time.sleep(_RELEASE_SECONDS)
        release_pages()
        if turn % _RELEASES_PER_TRIM == 0:
            return_freed_memory()


def _do_chores(data: DataDir, config: Config) -> None:
    _tidy(data, config)
    time.sleep(_FIRST_PAGE_SECONDS)
    for name in _SLOW_IMPORTS:  # or the first upload would wait for them
        import_module(name)
    while True:
        time.sleep(_TIDY_SECONDS)
        _tidy(data, config)


def _tidy(data: DataDir, config: Config) -> None:
    try:
        tidy(data, config)
    except Exception:
        _log.exception("Could not tidy the data directory")
