"""The routes that take files, streamed to disk and never held in memory."""

from urllib.parse import unquote

import flask

from flowviz.analysis.settings import Settings
from flowviz.errors import FlowvizError
from flowviz.figures.description import shortened
from flowviz.io.limits import MAX_FILE_BYTES
from flowviz.web.storage.incoming import Incoming, NoRoomError
from flowviz.web.workspace import Workspace

UPLOAD_PATH = "/samples"

uploads = flask.Blueprint("uploads", __name__)


class Announcement(Settings):
    size: int


@uploads.post(f"{UPLOAD_PATH}/room")
def check_room() -> flask.Response:
    """Asked first, because a browser reads no refusal until it has sent the whole file."""
    size = Announcement.parse(flask.request.get_json()).size
    try:
        flask.g.workspace.receive(min(max(size, 0), 1 << 50)).close()
    except NoRoomError as refusal:
        return flask.jsonify(refusal=str(refusal))
    return flask.jsonify({})


@uploads.post(UPLOAD_PATH)
def add_samples() -> flask.Response:
    request = flask.request
    workspace: Workspace = flask.g.workspace
    # The name travels in a header, because URLs end up in proxies' logs.
    name = shortened(unquote(request.headers.get("X-File-Name", "")), 200) or "Unnamed file"
    body = request.environ["wsgi.input"]
    try:
        if isinstance(body, Incoming):  # the server has already written it into the workspace
            with body:
                added, refusals = workspace.keep(name, body)
        else:
            request.max_content_length = MAX_FILE_BYTES
            added, refusals = workspace.add(name, request.stream, request.content_length or 0)
    except NoRoomError:
        raise
    except FlowvizError as refusal:
        added, refusals = [], [str(refusal)]
    return flask.jsonify(added=[entry.id for entry in added], refusals=refusals)
