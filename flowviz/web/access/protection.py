"""What holds for every request: the guard before it, safe headers after it, and errors that tell nothing."""

import mimetypes
import secrets

import flask
from werkzeug import Response
from werkzeug.exceptions import HTTPException, InternalServerError, Unauthorized

from flowviz.errors import FlowvizError
from flowviz.web.access.browser import signed_in_session, workspace_on_load
from flowviz.web.access.guard import Guard, install
from flowviz.web.access.owner import admit_owner
from flowviz.web.access.sessions import renew_session
from flowviz.web.access.sign_in import sign_in
from flowviz.web.config import LARGEST_BODY
from flowviz.web.storage.experiments import Experiments
from flowviz.web.storage.failures import NotSavedError, refusal_to_save

_PUBLIC_PATHS = ("/health", "/sign-in", "/open")
_CODE_PATHS = ("/assets/", "/_dash-component-suites/", "/plotly-", "/_favicon.ico")  # the same for everyone
_POLICY = (
    "default-src 'self'; img-src 'self' data: blob:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'; "
    "style-src 'self' 'unsafe-inline'"  # Dash and Plotly write their own style elements
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # under "no-referrer", a form's Origin is "null"
    "X-Content-Type-Options": "nosniff",
}


def protect(server: flask.Flask, guard: Guard) -> None:
    def let_in() -> Response | None:
        request = flask.request
        guard.check_source(request)
        if request.endpoint == "/<path:path>":  # Dash would serve the page at any address
            flask.abort(404)
        if not guard.config.shared and request.path != "/health" and (onward := admit_owner(guard)):
            return onward
        if request.path in _PUBLIC_PATHS or request.path.startswith(_CODE_PATHS):
            return None
        try:
            if guard.config.shared:
                signed_in_session(guard)
                if request.path == "/":
                    renew_session(guard)
        except Unauthorized:
            if request.path == "/":
                return flask.redirect(f"{guard.config.prefix}sign-in", 303)
            raise
        if request.path == "/":
            _check_page_can_start()
        return None

    def finish(response: Response) -> Response:
        response.headers.update(_HEADERS)
        if not flask.request.path.startswith(_CODE_PATHS):
            response.headers["Cache-Control"] = "no-store"
        if flask.request.path == "/" and response.status_code == 200:
            _allow_own_scripts(response)
        return response

    install(guard, server)
    _use_standard_media_types()
    server.config["MAX_CONTENT_LENGTH"] = LARGEST_BODY
    server.before_request_funcs.setdefault(None, []).insert(0, let_in)
    server.after_request(finish)
    server.register_error_handler(HTTPException, refusal_for)
    server.register_error_handler(FlowvizError, refusal_for)
    if guard.config.shared:
        server.register_blueprint(sign_in)


def _check_page_can_start() -> None:
    """A workspace's first visit writes to it. Failing in the first callback would leave the page blank."""
    try:
        Experiments(workspace_on_load()).ids()
    except NotSavedError:
        raise
    except FlowvizError:  # the tab may belong to another workspace
        return


def _use_standard_media_types() -> None:
    """Windows' registry may call a script plain text, which a browser then refuses to run."""
    for extension, media_type in mimetypes.MimeTypes().types_map[True].items():
        mimetypes.add_type(media_type, extension)


def _allow_own_scripts(page: Response) -> None:
    """Dash's page, which holds no user's text, has a script for each control.

    A nonce allows them all. Their hashes would not fit in the 4 kB that nginx keeps for headers.
    """
    nonce = secrets.token_urlsafe(16)
    page.set_data(page.get_data(as_text=True).replace("<script", f'<script nonce="{nonce}"'))
    page.headers["Content-Security-Policy"] = f"{_POLICY}; script-src 'self' 'nonce-{nonce}'"


def explain(error: Exception) -> tuple[int, str]:
    """The status and the words for an error. Only a refusal's own message is ever shown."""
    if isinstance(error, InternalServerError) and isinstance(error.original_exception, Exception):
        return explain(error.original_exception)
    error = refusal_to_save(error) or error
    if isinstance(error, FlowvizError):
        return 507 if isinstance(error, NotSavedError) else 400, str(error)
    if isinstance(error, HTTPException):
        return error.code or 500, error.description or error.name
    return 500, "Something went wrong on the server. Your samples and gates are safe."


def refusal_for(error: Exception) -> Response:
    status, words = explain(error)
    if "text/html" in flask.request.headers.get("Accept", ""):
        return flask.Response(words, status, mimetype="text/plain")
    return flask.make_response({"refusal": words}, status)
