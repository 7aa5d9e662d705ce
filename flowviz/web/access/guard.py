"""What one server knows about access: its settings, its secrets, its cookies, and whom it never answers."""

import re
from functools import cached_property
from urllib.parse import urlsplit

import flask
from werkzeug import Request, Response
from werkzeug.exceptions import Forbidden

from flowviz.web.config import SESSION_SECONDS, Config, DataDir, is_loopback
from flowviz.web.credentials import Credentials
from flowviz.web.workspace import Workspace

HOW_TO_SHARE = "To share it, start it with --public-url, --host or a password."
_WORKSPACE_ID = re.compile(r"[0-9a-f]{32}")
_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP", "Via")


class Guard:
    def __init__(self, data: DataDir, config: Config) -> None:
        self.data = data
        self.config = config

    @cached_property
    def credentials(self) -> Credentials:
        return Credentials.load(self.data, self.config)

    @property
    def own_workspace(self) -> Workspace:
        return Workspace(self.data.own_workspace, self.config.quota_bytes)

    def workspace(self, workspace_id: str) -> Workspace:
        return Workspace(self.data.workspaces / workspace_id, self.config.quota_bytes)

    def has_workspace(self, workspace_id: str) -> bool:
        """Whether the id, which may be any text, is that of one of a shared server's workspaces."""
        return bool(_WORKSPACE_ID.fullmatch(workspace_id)) and self.workspace(workspace_id).folder.is_dir()

    def check_source(self, request: Request) -> None:
        """Refuse what another site's page sends, and anything indirect to a server with no password."""
        if not self.config.shared:
            if not is_loopback(urlsplit(f"//{request.host}").hostname or ""):
                raise Forbidden(f"This flowviz answers only at localhost. {HOW_TO_SHARE}")
            if any(name in request.headers for name in _PROXY_HEADERS):
                raise Forbidden(f"This flowviz has no password, so it refuses a proxy. {HOW_TO_SHARE}")
        origin, host = request.headers.get("Origin"), request.headers.get("Host")
        if origin not in (None, f"http://{host}", f"https://{host}", self.config.public_origin):
            raise Forbidden(
                "The request came from another site. Behind a proxy, start flowviz with --public-url."
            )

    def cookie(self, name: str) -> str:
        return flask.request.cookies.get(self._cookie_name(name), "")

    def set_cookie(self, name: str, value: str) -> None:
        """Set it on the answer to this request, be that a route's or a callback's. No value deletes it."""

        @flask.after_this_request
        def add(response: Response) -> Response:
            response.set_cookie(
                self._cookie_name(name),
                value,
                SESSION_SECONDS if value else 0,
                path=self.config.prefix,
                secure=self.config.public_origin.startswith("https:"),
                httponly=True,
                samesite="Lax",
            )
            return response

    def _cookie_name(self, name: str) -> str:
        """Cookies ignore ports, so two servers on one machine need different names."""
        return f"flowviz-{name}-{self.credentials.sign('cookie')[:8]}"


def current_guard() -> Guard:
    guard: Guard = flask.current_app.extensions[__name__]
    return guard


def install(guard: Guard, server: flask.Flask) -> None:
    server.extensions[__name__] = guard
