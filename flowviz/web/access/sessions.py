"""What a shared server remembers of each browser. Its cookie is a random token, and only the hash is kept."""

import hashlib
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

import flask

from flowviz.web.access import links
from flowviz.web.access.guard import Guard
from flowviz.web.storage.failures import NotSavedError, patiently
from flowviz.web.storage.records import DamagedRecordError, lock, read_record, write_record

CREATOR = "creator"  # in place of a link's edition: no revoking shuts out the browser that made a workspace
_MOST_FORMER_KEYS = 50


@dataclass
class Session:
    # By id, the edition of the link that opened each. The last is the one that a new page gets.
    workspaces: dict[str, str] = field(default_factory=dict)
    home: str = ""  # the browser's own workspace; every other is borrowed
    password: str = ""  # a signature of the one that was given, so changing it signs everyone out
    former_cookie: str = ""  # the hash of the cookie of release 0.1 that this took over from
    replaces: str = (
        ""  # the hash of the token before, which is kept until the browser shows that it has this one
    )

    def is_signed_in(self, guard: Guard) -> bool:
        return secrets.compare_digest(self.password.encode(), guard.credentials.password_signature.encode())

    def may_open(self, guard: Guard, workspace_id: str) -> bool:
        edition = self.workspaces.get(workspace_id)
        if edition is None or not guard.has_workspace(workspace_id):
            return False
        return edition in (CREATOR, links.edition_of(guard.workspace(workspace_id)))

    def open_ids(self, guard: Guard) -> list[str]:
        """The latest first."""
        return [each for each in reversed(self.workspaces) if self.may_open(guard, each)]

    def bring_forward(self, workspace_id: str, edition: str) -> None:
        before = self.workspaces.pop(workspace_id, None)
        self.workspaces[workspace_id] = CREATOR if before == CREATOR else edition


def current_session(guard: Guard) -> Session:
    """That of the browser which sent this request. It is empty if the server does not know the browser."""
    if "session" not in flask.g:
        flask.g.session_token = guard.cookie("session")
        flask.g.session = _stored(guard) or _from_former_cookies(guard)
    session: Session = flask.g.session
    return session


@contextmanager
def changing_session(guard: Guard, new_token: bool = False) -> Iterator[Session]:
    """Store what the block does to the session, under a `new_token` if the browser signs in or out."""
    current_session(guard)
    with lock(guard.data.server / "sessions.lock"):
        guard.data.sessions.mkdir(mode=0o700, exist_ok=True)
        stored = _stored(guard)  # again, since another tab may just have signed out
        flask.g.session = session = stored or _from_former_cookies(guard)
        _delete(guard, session.replaces)
        session.replaces = ""
        yield session
        if not (new_token or session.is_signed_in(guard)):
            return
        if new_token or stored is None:
            session.replaces = _hash(flask.g.session_token) if stored else ""
            flask.g.session_token = secrets.token_urlsafe(32)
        if session.workspaces or session.password:
            write_record(_path(guard, _hash(flask.g.session_token)), asdict(session))
        # Signing out voids the old token at once. Signing in cannot: a double click sends it twice.
        if not session.password:
            _delete(guard, session.replaces)
    _send_cookie(guard)


def renew_session(guard: Guard) -> None:
    """Put off the day on which the cookie and its record lapse."""
    with suppress(NotSavedError), changing_session(guard):  # a read-only data folder can still be looked at
        pass


def void_former_cookie(guard: Guard, session: Session) -> None:
    """A copy of it then needs the password, and is worth no more than the private links that it holds."""
    if session.former_cookie:
        (guard.data.sessions / f"{session.former_cookie}.void").touch()


def _send_cookie(guard: Guard) -> None:
    guard.set_cookie("session", flask.g.session_token)
    for name in filter(guard.cookie, ("pass", "workspaces")):
        guard.set_cookie(name, "")


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _path(guard: Guard, token_hash: str) -> Path:
    return guard.data.sessions / f"{token_hash}.json"


def _delete(guard: Guard, token_hash: str) -> None:
    patiently(lambda: _path(guard, token_hash).unlink(missing_ok=True))


def _stored(guard: Guard) -> Session | None:
    try:
        return Session(**read_record(_path(guard, _hash(flask.g.session_token))))
    except (FileNotFoundError, DamagedRecordError):
        return None


def _from_former_cookies(guard: Guard) -> Session:
    """Release 0.1 kept the keys in one cookie, the latest first, and the password's signature in another."""
    if not (keys := guard.cookie("workspaces")):
        return Session()
    session = Session(former_cookie=_hash(keys))
    for key in reversed(keys.split(".")[:_MOST_FORMER_KEYS]):
        session.workspaces |= links.opened_by(guard, key)
    if len(session.workspaces) == 1:  # among several, nothing tells which was the browser's own
        [session.home] = session.workspaces
    if not (guard.data.sessions / f"{session.former_cookie}.void").exists():
        session.password = guard.cookie("pass")
    return session
