"""The route that takes files, streamed to disk and never held in memory."""

from urllib.parse import unquote

import flask

from flowviz.errors import FlowvizError
from flowviz.figures.description import shortened

uploads = flask.Blueprint("uploads", __name__)


@uploads.post("/samples")
def add_samples() -> flask.Response:
    # The name travels in a header, because URLs end up in proxies' logs.
    name = shortened(unquote(flask.request.headers.get("X-File-Name", "")), 200) or "Unnamed file"
    try:
        added, refusals = flask.g.workspace.add(name, flask.request.stream)
    except FlowvizError as refusal:
        added, refusals = [], [str(refusal)]
    return flask.jsonify(added=[entry.id for entry in added], refusals=refusals)
