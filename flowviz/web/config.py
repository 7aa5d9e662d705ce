"""What the person who starts the server can set."""

import ipaddress
import math
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from flowviz.errors import FlowvizError

USUAL_PORT = 8050
SHARED_QUOTA_GB = 20.0
SHORTEST_PASSWORD = 8
SESSION_SECONDS = 400 * 24 * 3600  # the most that browsers allow a cookie; each visit renews it
LARGEST_BODY = 12 << 20  # of a request: a chunk of an upload, or a callback with a file of 8 MiB in base64
_PUBLIC_URL = re.compile(r"https?://([\w.-]+|\[[0-9a-f:]+\])(:\d{1,5})?(/[\w~-][\w.~-]*)*/?", re.I | re.A)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


@dataclass(frozen=True)
class Config:
    """None means automatic."""

    host: str = "127.0.0.1"
    port: int | None = None
    password: str | None = field(default=None, repr=False)
    public_url: str = ""  # the address at a reverse proxy
    quota_gb: float | None = None  # 0 for no quota
    expire_days: float = 0  # 0 for never
    workers: int | None = None
    cache_mb: int = 896

    def __post_init__(self) -> None:
        for name, value, low, high in [
            ("port", self.port, 0, 65535),
            ("quota", self.quota_gb, 0, math.inf),
            ("expiry", self.expire_days, 0, math.inf),
            ("number of workers", self.workers, 1, 60),
            ("cache size", self.cache_mb, 64, math.inf),
        ]:
            if value is not None and not (low <= value <= high and math.isfinite(value)):
                allowed = f"from {low} to {high}" if high < math.inf else f"of {low} or more"
                raise FlowvizError(f"The {name} cannot be {value}. Give a number {allowed}.")
        if self.password is not None and len(self.password) < SHORTEST_PASSWORD:
            raise FlowvizError(
                f"The password is too short. Give one of {SHORTEST_PASSWORD} characters or more."
            )
        if self.public_url and not _PUBLIC_URL.fullmatch(self.public_url):
            raise FlowvizError(
                f"The public URL cannot be {self.public_url!r}. Give one like https://lab.example.org/flowviz/."
            )

    @property
    def shared(self) -> bool:
        """Whether this is a lab's server, with a password and many workspaces, or one person's own."""
        return bool(self.password or self.public_url) or not is_loopback(self.host)

    @property
    def prefix(self) -> str:
        """The path that the pages are under, with a slash at each end."""
        return urlsplit(self.public_url).path.rstrip("/") + "/"

    @property
    def public_origin(self) -> str:
        """As a browser writes it in the Origin header."""
        scheme, address, *_ = urlsplit(self.public_url.lower())
        return f"{scheme}://{address}".removesuffix(":443" if scheme == "https" else ":80") if scheme else ""

    @property
    def quota_bytes(self) -> int | None:
        automatic = SHARED_QUOTA_GB if self.shared else 0
        gigabytes = automatic if self.quota_gb is None else self.quota_gb
        return round(gigabytes * 1e9) if gigabytes else None

    @property
    def processes(self) -> int:
        return self.workers or (min(2, os.cpu_count() or 1) if self.shared else 1)


@dataclass(frozen=True)
class DataDir:
    """Where each thing is under the data directory."""

    root: Path

    @property
    def workspaces(self) -> Path:
        return self.root / "workspaces"

    @property
    def own_workspace(self) -> Path:
        """The one workspace of a server that is not shared."""
        return self.workspaces / "local"

    @property
    def server(self) -> Path:
        return self.root / "server"

    @property
    def sessions(self) -> Path:
        return self.server / "sessions"

    @property
    def spool(self) -> Path:
        return self.server / "spool"

    def prepare(self) -> None:
        """The root may be the user's own folder, so only the folders made in it are closed to others."""
        try:
            for folder in (self.workspaces, self.server, self.spool):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise FlowvizError(
                f"Cannot keep data in {self.root}: {error.strerror}. Choose another folder with --data-dir."
            ) from None
