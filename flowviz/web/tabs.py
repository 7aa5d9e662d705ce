"""The routes that keep a tab's view on the server, and its heartbeat (see persistence.js)."""

from dataclasses import asdict
from typing import Any

import flask

from flowviz.analysis.settings import Settings
from flowviz.web.workspace import Workspace

tabs = flask.Blueprint("tabs", __name__)


class Wanted(Settings):
    id: str | None = None  # or else the latest


class Save(Settings):
    workspace: str
    id: str
    revision: int
    state: dict[str, Any]


class Beat(Settings):
    sample: str = ""


@tabs.post("/views/open")
def open_view() -> flask.Response:
    workspace: Workspace = flask.g.workspace
    wanted = Wanted.parse(flask.request.get_json()).id
    view = workspace.views.read(wanted) if wanted else workspace.views.latest()
    return flask.jsonify(view=view and asdict(view))


@tabs.post("/views/save")
def save_view() -> flask.Response:
    workspace: Workspace = flask.g.workspace
    save = Save.parse(flask.request.get_json())
    if save.workspace != workspace.visit():
        flask.abort(409, "This browser has moved to another workspace. Reload the page.")
    workspace.views.save(save.id, save.revision, save.state)
    return flask.jsonify({})


@tabs.post("/heartbeat")
def heartbeat() -> flask.Response:
    workspace: Workspace = flask.g.workspace
    sample = Beat.parse(flask.request.get_json()).sample
    return flask.jsonify(
        workspace=workspace.visit(), samples=workspace.stored_ids(), hasSample=workspace.has(sample)
    )
