"""Files that an action makes. Each waits on disk until the browser fetches it, once.

`dcc.Download` would hold the whole file in memory at both ends, and exported events can be gigabytes.
"""

import io
import re
import secrets
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import flask
from werkzeug.wsgi import wrap_file

from flowviz.web import access
from flowviz.web.workspace import Workspace

_LONGEST_WAIT = 600  # seconds

downloads = flask.Blueprint("downloads", __name__)


@dataclass(frozen=True)
class Download:
    name: str
    chunks: Iterable[bytes]


def offer(workspace: Workspace, download: Download, token: str = "") -> dict[str, str]:
    """Write the file. Its address has a `token` and not its name, since addresses end up in proxies' logs."""
    path = _path(workspace, token or secrets.token_hex(16))
    path.parent.mkdir(mode=0o700, exist_ok=True)
    for old in path.parent.iterdir():
        with suppress(OSError):
            if old.stat().st_mtime < time.time() - _LONGEST_WAIT:
                old.unlink()
    try:
        with path.open("wb") as file:
            file.writelines(download.chunks)
    except BaseException:
        path.unlink(missing_ok=True)
        raise
    return {"href": f"downloads/{workspace.id}/{path.name}", "download": download.name}


def withdraw(workspace: Workspace, token: str) -> None:
    """Delete a file that will not be fetched, whole or not."""
    with suppress(OSError):  # Windows deletes no open file; a later `offer` will
        _path(workspace, token).unlink()


def _path(workspace: Workspace, token: str) -> Path:
    if not re.fullmatch("[0-9a-f]{32}", token):
        flask.abort(404)
    return workspace.folder / "downloads" / token


@downloads.get("/downloads/<workspace_id>/<token>")
def send(workspace_id: str, token: str) -> flask.Response:
    path = _path(access.workspace_named(workspace_id), token)
    if not path.exists():
        flask.abort(404)
    headers = {"Content-Length": str(path.stat().st_size)}
    # Given the file itself, waitress sends it with no thread, so slow downloads cannot use them all up.
    content = wrap_file(flask.request.environ, _ReadOnce(path), 1 << 20)
    return flask.Response(content, 200, headers, "application/octet-stream", direct_passthrough=True)


class _ReadOnce(io.FileIO):
    def close(self) -> None:
        super().close()
        with suppress(OSError):
            Path(str(self.name)).unlink()
