"""Clears away what crashes left and, only if an expiry is set, workspaces that nobody opens."""

import secrets
import shutil
import time
from contextlib import suppress

from flowviz.web.config import SESSION_SECONDS, Config, DataDir
from flowviz.web.storage.incoming import age
from flowviz.web.storage.opened import close_samples
from flowviz.web.storage.records import Record, read_or_create, write_record
from flowviz.web.workspace import Workspace

_DAY = 24 * 3600
_EXPIRED = "expired-"


def tidy(data: DataDir, config: Config) -> None:
    # One process may have removed a sample that another has open.
    close_samples(lambda folder: not (folder / "sample.json").exists())
    cutoff = _cutoff(data, config.expire_days)
    for folder in list(data.workspaces.iterdir()):
        with suppress(OSError):  # another process may be tidying too
            workspace = Workspace(folder)
            workspace.clear_leftovers()
            # A workspace that this kind of server cannot open has never shown the expiry.
            reachable = (folder != data.own_workspace) == config.shared
            if cutoff and reachable and workspace.last_used() < cutoff:
                close_samples(lambda sample, folder=folder: sample.is_relative_to(folder))  # type: ignore[misc]
                folder.rename(folder.with_name(_EXPIRED + secrets.token_hex(8)))
    for folder in list(data.workspaces.glob(f"{_EXPIRED}*")):
        shutil.rmtree(folder, ignore_errors=True)
    for session in list(data.sessions.glob("*.json")):
        if age(session) > SESSION_SECONDS:  # its cookie has lapsed too
            session.unlink(missing_ok=True)


def _cutoff(data: DataDir, days: float) -> float | None:
    """Workspaces last used before this time have expired. A new expiry counts from when it was set."""
    path = data.server / "expiry.json"
    if not days:
        if path.exists():
            path.unlink(missing_ok=True)
        return None

    def start() -> Record:
        return {"days": days, "since": time.time()}

    if (expiry := read_or_create(path, start))["days"] != days:
        write_record(path, expiry := start())
    cutoff = time.time() - days * _DAY
    return cutoff if expiry["since"] < cutoff else None
