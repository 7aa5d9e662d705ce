"""Puts the dashboard together."""

import os
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

import flask
from dash import Dash

from flowviz.web import layout
from flowviz.web.access.guard import Guard
from flowviz.web.access.protection import protect
from flowviz.web.config import Config, DataDir
from flowviz.web.downloads import downloads
from flowviz.web.uploads import uploads
from flowviz.web.wiring.registry import register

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
        suppress_callback_exceptions=True,  # `register` checks them, against pages that are not mounted too
        shared_storage=None,
        enable_mcp=False,
    )
    app.index_string = app.index_string.replace("<html>", '<html lang="en">')
    app.layout = layout.shell()
    register(app, layout.everything())

    server: flask.Flask = app.server
    server.register_blueprint(uploads)
    server.register_blueprint(downloads)
    server.add_url_rule("/health", "health", lambda: _health(data))
    plotly_file = str(files("plotly") / "package_data" / "plotly.min.js")
    server.add_url_rule(f"/{plotly_url}", "plotly", lambda: flask.send_file(plotly_file, max_age=_A_YEAR))
    protect(server, Guard(data, config))
    return app


def _health(data: DataDir) -> tuple[str, int]:
    return (
        ("ok", 200) if os.access(data.workspaces, os.W_OK) else ("The data directory cannot be written.", 503)
    )
