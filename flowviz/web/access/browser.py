"""What the browser that sent this request may do with workspaces. All of it works inside a Dash callback."""

import secrets

import flask
from werkzeug.exceptions import Forbidden, Unauthorized

from flowviz.errors import FlowvizError
from flowviz.web.access import links
from flowviz.web.access.guard import Guard, current_guard
from flowviz.web.access.sessions import (
    CREATOR,
    Session,
    changing_session,
    current_session,
    void_former_cookie,
)
from flowviz.web.config import Config
from flowviz.web.workspace import Workspace

_CLOSED = "This browser can no longer open this tab's workspace. Reload the page."


def server_config() -> Config:
    """The settings that the server was started with."""
    return current_guard().config


def workspace_named(workspace_id: object) -> Workspace:
    """The workspace whose id a tab has sent. Raises Unauthorized or Forbidden unless it may open it."""
    guard = current_guard()
    if not guard.config.shared:
        if workspace_id == guard.own_workspace.id:
            return guard.own_workspace
    elif signed_in_session(guard).may_open(guard, str(workspace_id)):
        return guard.workspace(str(workspace_id))
    raise Forbidden(_CLOSED)


def workspace_on_load() -> Workspace:
    """The workspace for a newly loaded page: the last one opened, or else a new one. It counts as a visit."""
    guard = current_guard()
    if not guard.config.shared:
        workspace = guard.own_workspace
    else:
        workspace = guard.workspace((signed_in_session(guard).open_ids(guard) or [_create(guard)])[0])
    workspace.visit()
    return workspace


def other_workspaces(workspace: Workspace) -> list[Workspace]:
    """Those that this browser can switch to from `workspace`, the latest first."""
    guard = current_guard()
    ids = signed_in_session(guard).open_ids(guard) if guard.config.shared else []
    return [guard.workspace(other) for other in ids if other != workspace.id]


def switch_to(workspace_id: object) -> None:
    """Give the workspace with this id to the pages that this browser loads next. Open tabs keep theirs."""
    workspace = workspace_named(workspace_id)
    with changing_session(_shared_guard()) as session:
        if workspace.id in session.workspaces:
            session.bring_forward(workspace.id, session.workspaces[workspace.id])


def private_link(workspace: Workspace) -> str:
    """The address that, with the lab password, opens `workspace` in any browser."""
    guard = _shared_guard()
    root = guard.config.public_url or flask.request.headers.get("Origin") or flask.request.host_url
    return f"{root.rstrip('/')}/open#{links.key_of(guard, workspace.id, links.edition_of(workspace))}"


def revoke_link(workspace: Workspace) -> str:
    """Void the links to `workspace`, shut out the other browsers that came by one, and return a new link."""
    guard = _shared_guard()
    with changing_session(guard) as session:
        if not session.may_open(guard, workspace.id):
            raise Forbidden(_CLOSED)
        edition = links.new_edition(workspace)
        if session.workspaces[workspace.id] != CREATOR:
            session.workspaces[workspace.id] = edition
    return private_link(workspace)


def forgotten_by_sign_out(workspace: Workspace) -> list[Workspace]:
    """What signing out from a tab of `workspace` forgets: that one, and every borrowed one."""
    home = current_session(_shared_guard()).home
    return [workspace, *(other for other in other_workspaces(workspace) if other.id != home)]


def sign_out(workspace: Workspace) -> None:
    """Sign out from a tab of `workspace`, and void every copy of the cookie. The page should then reload.

    Someone who leaves a borrowed workspace leaves the browser its own, behind the lab password.
    """
    guard = _shared_guard()
    with changing_session(guard, new_token=True) as session:
        void_former_cookie(guard, session)
        session.home = "" if session.home == workspace.id else session.home
        session.workspaces = {each: way for each, way in session.workspaces.items() if each == session.home}
        session.password = ""


def signed_in_session(guard: Guard) -> Session:
    session = current_session(guard)
    if not session.is_signed_in(guard):
        raise Unauthorized("You are not signed in. Reload the page, and give the lab password.")
    return session


def _create(guard: Guard) -> str:
    with changing_session(guard):
        session = signed_in_session(guard)
        if not session.open_ids(guard):  # or else another tab has just made one
            session.home = secrets.token_hex(16)
            session.workspaces = {session.home: CREATOR}
            guard.workspace(session.home).visit()
    return session.open_ids(guard)[0]


def _shared_guard() -> Guard:
    guard = current_guard()
    if not guard.config.shared:
        raise FlowvizError("Only a shared server has private links and sign-ins.")
    return guard
