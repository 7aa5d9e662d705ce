"""Puts the dashboard together."""

from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

import flask
from dash import Dash, Input, dcc, html

from flowviz.analysis.channel_choice import default_plane
from flowviz.analysis.settings import View
from flowviz.io.limits import MAX_FILE_BYTES
from flowviz.web import live
from flowviz.web.layout import page_content
from flowviz.web.uploads import uploads
from flowviz.web.workspace import SIMULATED, Workspace

FIRST_SAMPLE = f"{SIMULATED}spleen"
_PACKAGE = Path(__file__).resolve().parents[1]
_A_YEAR = 365 * 24 * 3600


def create_app(data_dir: Path) -> Dash:
    workspace = Workspace(data_dir.resolve() / "workspaces" / "local")
    plotly_url = f"plotly-{version('plotly')}.js"
    app = Dash(
        __name__,
        title="flowviz",
        update_title=None,
        # A wheel carries the assets inside the package; a checkout, beside it.
        assets_folder=str(next(p / "assets" for p in (_PACKAGE, _PACKAGE.parent) if (p / "assets").is_dir())),
        external_scripts=[plotly_url],
        shared_storage=None,
        enable_mcp=False,
    )
    app.index_string = app.index_string.replace("<html>", '<html lang="en">')
    content = page_content()
    app.layout = html.Div([*content, dcc.Store("start", data=_start(workspace))], id="app")
    app.clientside_callback("(start) => { flowviz.start(start); }", Input("start", "data"))
    live.connect(app)

    server: flask.Flask = app.server
    server.config["MAX_CONTENT_LENGTH"] = MAX_FILE_BYTES
    server.register_blueprint(uploads)
    server.before_request(lambda: setattr(flask.g, "workspace", workspace))
    plotly_file = str(files("plotly") / "package_data" / "plotly.min.js")
    server.add_url_rule(f"/{plotly_url}", "plotly", lambda: flask.send_file(plotly_file, max_age=_A_YEAR))
    return app


def _start(workspace: Workspace) -> live.Json:
    view = View(plane=default_plane(workspace.sample(FIRST_SAMPLE)))
    state = {
        **live.default_sections(),
        "sample": live.Choice(id=FIRST_SAMPLE).model_dump(),
        "view": view.model_dump(mode="json"),
    }
    return {**live.wiring(), "state": state, "largestFile": MAX_FILE_BYTES}
