"""The pages of a shared server that come before the dashboard: the password, and private links.

A private link carries its key after the `#`, which a browser puts in no URL, log or Referer header.
"""

import flask
from werkzeug import Response

from flowviz.web.access import links
from flowviz.web.access.guard import Guard, current_guard
from flowviz.web.access.guesses import WINDOW, start_guess
from flowviz.web.access.sessions import changing_session, current_session

_LARGEST_FORM = 16 << 10

sign_in = flask.Blueprint("sign_in", __name__, template_folder=".")


@sign_in.get("/sign-in")
@sign_in.get("/open")
def ask() -> Response:
    return _form()


@sign_in.post("/sign-in")
@sign_in.post("/open")
def enter() -> Response:
    guard = current_guard()
    request = flask.request
    request.max_content_length = _LARGEST_FORM
    gave_password = "password" in request.form or not current_session(guard).is_signed_in(guard)
    if gave_password:
        guess = start_guess(
            guard.data.server / "guesses", guard.credentials.sign("client", _client(guard))[:16]
        )
        if guess is None:
            response = _form("Too many wrong passwords. Wait a minute, then try again.", 429)
            response.headers["Retry-After"] = str(WINDOW)
            return response
        if not guard.credentials.is_password(request.form.get("password", "")):
            return _form("That is not the lab password.", 401)
        guess.unlink(missing_ok=True)
    opened = links.opened_by(guard, request.form.get("key", "")) if request.path == "/open" else {}
    if request.path == "/open" and not opened:
        return _form("This link opens no workspace. It may be cut short, revoked or expired.", 404)
    with changing_session(guard, new_token=gave_password) as session:
        if gave_password:
            session.password = guard.credentials.password_signature
        for workspace_id, edition in opened.items():
            session.bring_forward(workspace_id, edition)
    return flask.redirect(guard.config.prefix, 303)


def _client(guard: Guard) -> str:
    """Behind a proxy, the address that the proxy saw. Forging it gains only the limit for all clients."""
    forwarded = flask.request.headers.get("X-Forwarded-For", "") if guard.config.public_url else ""
    return forwarded.rpartition(",")[2].strip() or flask.request.remote_addr or ""


def _form(problem: str = "", status: int = 200) -> Response:
    guard = current_guard()
    page = flask.render_template(
        "sign_in.html",
        problem=problem,
        by_link=flask.request.path == "/open",
        key=flask.request.form.get("key", "") if status != 200 else "",
        needs_password=not current_session(guard).is_signed_in(guard),
        has_workspace=bool(current_session(guard).open_ids(guard)),
    )
    return flask.Response(page, status)
