"""A server with no password answers only the user who started it."""

import secrets

import flask
from werkzeug import Response
from werkzeug.exceptions import Forbidden

from flowviz.web.access.guard import HOW_TO_SHARE, Guard
from flowviz.web.local_user import is_from_this_user


def admit_owner(guard: Guard) -> Response | None:
    """Refuse anyone else. Where the system cannot tell who is asking, the key in the printed address does.

    Only then is there a cookie, because a browser sends one to every port of localhost.
    """
    request = flask.request
    key = request.args.get("key") if request.path == "/" else None
    if not (_is_key(guard, key) or _has_cookie(guard) or is_from_this_user(request.environ)):
        raise Forbidden(
            "This flowviz belongs to another user of this computer. If it is yours, open the whole "
            f"address that it printed when it started. {HOW_TO_SHARE}"
        )
    if key is None:
        return None
    if not is_from_this_user(request.environ):
        guard.set_cookie("owner", guard.credentials.owner_key)
    return flask.redirect(guard.config.prefix, 303)


def _has_cookie(guard: Guard) -> bool:
    is_offered = any(name.startswith("flowviz-owner") for name in flask.request.cookies)
    return is_offered and _is_key(guard, guard.cookie("owner"))  # or else no secret need be read or made


def _is_key(guard: Guard, key: str | None) -> bool:
    return key is not None and secrets.compare_digest(key.encode(), guard.credentials.owner_key.encode())
