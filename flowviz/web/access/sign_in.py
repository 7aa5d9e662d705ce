"""The pages of a shared server that come before the dashboard: the password, and private links.

A private link carries its key after the `#`, which a browser puts in no URL, log or Referer header.
"""

import flask
from werkzeug import Response

from flowviz.analysis.settings import Settings
from flowviz.web.access.gate import Gate
from flowviz.web.access.guesses import WINDOW, start_guess

LARGEST_FORM = 16 << 10

sign_in = flask.Blueprint("sign_in", __name__, template_folder=".")


class Switch(Settings):
    folder: str


@sign_in.get("/sign-in")
@sign_in.get("/open")
def ask() -> Response:
    return _form()


@sign_in.post("/sign-in")
@sign_in.post("/open")
def enter() -> Response:
    gate: Gate = flask.g.gate
    request = flask.request
    request.max_content_length = LARGEST_FORM
    if "password" in request.form or not gate.has_pass(request):
        guess = start_guess(gate.data.server / "guesses", gate.credentials.sign("client", _client(gate))[:16])
        if guess is None:
            response = _form("Too many wrong passwords. Wait a minute, then try again.", 429)
            response.headers["Retry-After"] = str(WINDOW)
            return response
        if not gate.credentials.is_password(request.form.get("password", "")):
            return _form("That is not the lab password.", 401)
        guess.unlink(missing_ok=True)
    keys = gate.keys(request)
    if request.path == "/open":
        key = request.form.get("key", "")
        if not gate.opens_workspace(key):
            return _form(
                "This link opens no workspace. It may be cut short, or the workspace has expired.", 404
            )
        keys = [key, *keys]
    response = flask.redirect(gate.config.prefix, 303)
    gate.admit(response, keys)
    return response


@sign_in.post("/switch")
def switch() -> Response:
    """To another of the workspaces that this browser has the key of."""
    gate: Gate = flask.g.gate
    wanted = Switch.parse(flask.request.get_json()).folder
    keys = sorted(gate.keys(flask.request), key=lambda key: gate.workspace_with(key).folder.name != wanted)
    response = flask.jsonify({})
    gate.admit(response, keys)
    return response


@sign_in.post("/sign-out")
def leave() -> Response:
    response = flask.jsonify({})
    flask.g.gate.dismiss(response, flask.g.gate.keys(flask.request))
    return response


def _client(gate: Gate) -> str:
    """Behind a proxy, the address that the proxy saw. Forging it gains only the limit for all clients."""
    forwarded = flask.request.headers.get("X-Forwarded-For", "") if gate.config.public_url else ""
    return forwarded.rpartition(",")[2].strip() or flask.request.remote_addr or ""


def _form(problem: str = "", status: int = 200) -> Response:
    gate: Gate = flask.g.gate
    page = flask.render_template(
        "sign_in.html",
        problem=problem,
        by_link=flask.request.path == "/open",
        key=flask.request.form.get("key", "") if status != 200 else "",
        needs_password=not gate.has_pass(flask.request),
        has_workspace=bool(gate.keys(flask.request)),
    )
    return flask.Response(page, status)
