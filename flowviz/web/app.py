"""Puts the dashboard together."""

import os
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

import flask
from dash import Dash, Input, dcc, html

from flowviz.analysis.channel_choice import default_plane
from flowviz.analysis.settings import View
from flowviz.cytometry.simulated import simulated_sample
from flowviz.web import live
from flowviz.web.access.guard import Guard
from flowviz.web.access.protection import protect
from flowviz.web.config import Config, DataDir
from flowviz.web.layout import page_content
from flowviz.web.tabs import tabs
from flowviz.web.uploads import uploads
from flowviz.web.workspace import SIMULATED

FIRST_SAMPLE = f"{SIMULATED}spleen"
_PACKAGE = Path(__file__).resolve().parents[1]
_A_YEAR = 365 * 24 * 3600


def create_app(data_dir: Path, config: Config | None = None) -> Dash:
    """With no `config`, one person's dashboard on loopback."""
    data, config = DataDir(data_dir.resolve()), config or Config()
    data.prepare()
    plotly_url = f"plotly-{version('plotly')}.js"
    app = Dash(
        __name__,
        title="flowviz",
        update_title=None,
        # A wheel carries the assets inside the package; a checkout, beside it.
        assets_folder=str(next(p / "assets" for p in (_PACKAGE, _PACKAGE.parent) if (p / "assets").is_dir())),
        external_scripts=[plotly_url],
        requests_pathname_prefix=config.prefix,
        routes_pathname_prefix="/",
        suppress_callback_exceptions=True,  # or every page would carry a second copy of the layout
        shared_storage=None,
        enable_mcp=False,
    )
    app.index_string = app.index_string.replace("<html>", '<html lang="en">')
    content = page_content()

    def layout() -> html.Div:
        # Dash also calls this to check the ids, outside any workspace.
        is_visit = flask.has_request_context() and flask.request.path == "/_dash-layout"
        start = _start(flask.g.workspace.visit()) if is_visit else None
        return html.Div([*content, dcc.Store("start", data=start)], id="app")

    app.layout = layout
    app.clientside_callback("(start) => { flowviz.start(start); }", Input("start", "data"))

    server: flask.Flask = app.server
    server.register_blueprint(live.routes)
    server.register_blueprint(uploads)
    server.register_blueprint(tabs)
    server.add_url_rule("/health", "health", lambda: _health(data))
    plotly_file = str(files("plotly") / "package_data" / "plotly.min.js")
    server.add_url_rule(f"/{plotly_url}", "plotly", lambda: flask.send_file(plotly_file, max_age=_A_YEAR))
    protect(server, Guard(data, config))
    return app


def _health(data: DataDir) -> tuple[str, int]:
    return (
        ("ok", 200) if os.access(data.workspaces, os.W_OK) else ("The data directory cannot be written.", 503)
    )


@cache
def _first_view() -> View:
    return View(plane=default_plane(simulated_sample(FIRST_SAMPLE.removeprefix(SIMULATED))))


def _start(workspace_tag: str) -> live.Json:
    state = {
        **live.default_sections(),
        "sample": live.Choice(id=FIRST_SAMPLE).model_dump(),
        "view": _first_view().model_dump(mode="json"),
    }
    return {**live.wiring(), "state": state, "workspace": workspace_tag}
