"""Decides, from a request's headers alone, whether to answer it and which workspace it is for."""

import hashlib
import hmac
import re
import secrets
from functools import cached_property
from urllib.parse import urlsplit

from werkzeug import Request, Response
from werkzeug.exceptions import Forbidden, Unauthorized

from flowviz.web.access.credentials import Credentials
from flowviz.web.config import Config, DataDir, is_loopback
from flowviz.web.workspace import Workspace

HOW_TO_SHARE = "To share it, start it with --public-url, --host or a password."
_KEY = re.compile(r"[\w-]{32}", re.ASCII)
_MOST_KEYS = 50  # in one cookie
_COOKIE_AGE = 400 * 24 * 3600  # the most that browsers allow; each visit renews it
_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP", "Via")


class Gate:
    """A browser holds a pass, which shows that it gave the password, and the keys of its workspaces.

    The first key is the workspace in use. The server keeps only each key's hash, as the folder's name.
    """

    def __init__(self, data: DataDir, config: Config) -> None:
        self.data = data
        self.config = config

    @cached_property
    def credentials(self) -> Credentials:
        return Credentials.load(self.data, self.config)

    def check_source(self, request: Request) -> None:
        """Refuse what another site's page sends, and anything indirect to a server with no password."""
        if not self.config.shared:
            if not is_loopback(urlsplit(f"//{request.host}").hostname or ""):
                raise Forbidden(f"This flowviz answers only at localhost. {HOW_TO_SHARE}")
            if any(name in request.headers for name in _PROXY_HEADERS):
                raise Forbidden(f"This flowviz has no password, so it refuses a proxy. {HOW_TO_SHARE}")
        origin, host = request.headers.get("Origin"), request.headers.get("Host")
        if origin is not None and origin not in (
            f"http://{host}",
            f"https://{host}",
            self.config.public_origin,
        ):
            raise Forbidden(
                "The request came from another site. Behind a proxy, start flowviz with --public-url."
            )

    def workspace_for(self, request: Request) -> Workspace:
        if not self.config.shared:
            return Workspace(self.data.own_workspace, self.config.quota_bytes)
        keys = self.keys(request)
        if not (keys and self.has_pass(request)):
            raise Unauthorized("You are not signed in. Reload the page, and give the lab password.")
        return self.workspace_with(keys[0])

    def workspace_with(self, key: str) -> Workspace:
        name = hashlib.sha256(key.encode()).hexdigest()[:32]
        return Workspace(self.data.workspaces / name, self.config.quota_bytes)

    def opens_workspace(self, key: str) -> bool:
        return bool(_KEY.fullmatch(key)) and self.workspace_with(key).folder.is_dir()

    def keys(self, request: Request) -> list[str]:
        if not self.config.shared:
            return []
        return list(filter(_KEY.fullmatch, request.cookies.get(self._cookie("workspaces"), "").split(".")))

    def has_pass(self, request: Request) -> bool:
        return hmac.compare_digest(
            request.cookies.get(self._cookie("pass"), "").encode(), self._pass.encode()
        )

    def admit(self, response: Response, keys: list[str]) -> None:
        """Sign a browser in to the first of these workspaces, or to a new one."""
        keys = list(dict.fromkeys(keys))[:_MOST_KEYS] or [secrets.token_urlsafe(24)]
        self._set_cookies(response, {"pass": self._pass, "workspaces": ".".join(keys)}, _COOKIE_AGE)

    def dismiss(self, response: Response, keys: list[str]) -> None:
        """Forget the workspace in use. The others stay: on a borrowed computer they are its owner's."""
        self._set_cookies(response, {"pass": ""}, 0)
        self._set_cookies(response, {"workspaces": ".".join(keys[1:])}, _COOKIE_AGE if keys[1:] else 0)

    @property
    def _pass(self) -> str:
        """Changing the password voids it, and leaves the keys good."""
        return self.credentials.sign("pass", self.credentials.password)

    def _cookie(self, name: str) -> str:
        """Cookies ignore ports, so two servers on one machine need different names."""
        return f"flowviz-{name}-{self.credentials.sign('cookie')[:8]}"

    def _set_cookies(self, response: Response, values: dict[str, str], age: int) -> None:
        secure = self.config.public_origin.startswith("https:")
        for name, value in values.items():
            response.set_cookie(
                self._cookie(name),
                value,
                age,
                path=self.config.prefix,
                secure=secure,
                httponly=True,
                samesite="Lax",
            )
