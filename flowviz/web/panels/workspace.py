"""The workspace: its name, its room, its expiry, who can open it, and the views that tabs have left."""

from contextlib import suppress
from datetime import UTC, datetime
from enum import auto

from dash import Output, html
from dash.development.base_component import Component

from flowviz.errors import FlowvizError
from flowviz.figures.description import shortened
from flowviz.web import access
from flowviz.web.jobs import clear_jobs
from flowviz.web.sections import CLOSE_DIALOG, DIALOG, REVISION, SESSION
from flowviz.web.session import restored
from flowviz.web.storage.views import SavedView
from flowviz.web.tab import Tab
from flowviz.web.widgets import button, dialog, painted_box, row, table
from flowviz.web.wiring.actions import Action, Outcome, Typed
from flowviz.web.wiring.callbacks import tab_callback
from flowviz.web.wiring.painters import Painting, painter
from flowviz.web.wiring.registry import Ids
from flowviz.web.wiring.sections import Changes
from flowviz.web.workspace import LONGEST_NAME, Workspace, in_units

_RELOAD = Outcome(data={"start-afresh": True})


class Id(Ids):
    WORKSPACE = auto()
    EXPIRY = auto()
    SHOW_WORKSPACE = auto()
    NAMING = auto()
    WORKSPACE_NAME = auto()
    LEAVING = auto()
    ROOM = auto()
    TRASH = auto()
    SHARING = auto()
    PRIVATE_LINK = auto()
    OTHER_WORKSPACES = auto()
    EARLIER_VIEWS = auto()


def bar_layout() -> html.Div:
    show = button("Workspace", id=Id.SHOW_WORKSPACE, **DIALOG.set(name=Id.WORKSPACE).on_click())
    return html.Div([html.Span(id=Id.EXPIRY), show], id="workspace-bar")


def dialog_layout() -> html.Dialog:
    revoking = "Revoke the link? It stops working, and other browsers that came in by it are shut out."
    link = [
        html.H3("Private link"),
        html.P(
            "With the lab password, it opens this workspace on any computer. Keep a copy: it is the only "
            "way back if this browser's cookies are cleared.",
            className="note",
        ),
        row(
            button("Show the link", id=show_link.name, **show_link.on_click()),
            html.Div(id=Id.PRIVATE_LINK),
            button("Revoke the link", id=revoke_link.name, **revoke_link.on_click(confirm=revoking)),
        ),
        html.H3("This browser"),
        html.Div(id=Id.OTHER_WORKSPACES),
        html.Div(id=Id.LEAVING),
    ]
    afresh = button("Back to the defaults", look="link", id="start-afresh", **open_view.on_click())
    views = [
        row(html.H3("Views"), afresh),
        html.P(
            "A view is what one tab showed, with its display settings. Gates, scales and matrices belong to "
            "the experiment, so deleting a view loses no work.",
            className="note",
        ),
        html.Div(id=Id.EARLIER_VIEWS, className="scrolls"),
    ]
    return dialog(
        Id.WORKSPACE,
        "Workspace",
        html.Div(id=Id.NAMING),
        html.P(id=Id.ROOM),
        html.Div(id=Id.TRASH),
        html.Div(html.Section(link), id=Id.SHARING, hidden=True),
        html.Section(views),
        describe_workspace.stores(),
    )


@tab_callback([Output(Id.EXPIRY, "children")], watches=[SESSION])
def show_expiry(tab: Tab) -> str:
    days = access.server_config().expire_days
    return f"Deleted after {days:g} day{'' if days == 1 else 's'} without a visit" if days else ""


@tab_callback(
    [Output(Id.SHOW_WORKSPACE, "children"), Output(Id.SHOW_WORKSPACE, "title")], watches=[SESSION, REVISION]
)
def show_name(tab: Tab) -> tuple[str, str]:
    """In the header, so that a tab always tells whose work it holds."""
    name = tab.workspace.name
    title = f"Workspace: {name}" if name else "Workspace"
    return title, title


@tab_callback([Output(Id.SHARING, "hidden")], watches=[SESSION])
def hide_sharing(tab: Tab) -> bool:
    return not access.server_config().shared


@painter([REVISION])
def describe_workspace(tab: Tab) -> Painting:
    workspace = tab.workspace
    rows = [_view_row(tab, view) for view in filter(None, map(workspace.views.read, workspace.views.ids()))]
    box = painted_box(
        Id.WORKSPACE_NAME,
        workspace.name,
        "Name of this workspace",
        placeholder="Unnamed",
        maxlength=LONGEST_NAME,
        **rename_workspace.on_change(),
    )
    where = (
        "" if access.server_config().shared else f" All your browsers open it. It is in {workspace.folder}."
    )
    used = in_units(workspace.used_bytes())
    quota = f" of {in_units(workspace.quota)}" if workspace.quota else ""
    listing = table(["Changed", "Showing", ""], rows) if rows else html.P("Nothing has been changed yet.")
    return Painting(
        text={Id.ROOM: f"It holds {_contents(workspace)}, taking {used}{quota}.{where}"},
        html={
            Id.NAMING: [html.Label("Name", htmlFor=Id.WORKSPACE_NAME), box],
            Id.EARLIER_VIEWS: [listing],
            Id.TRASH: _trash(tab),
            Id.OTHER_WORKSPACES: list(map(_other_row, access.other_workspaces(workspace))),
            Id.LEAVING: [_sign_out_row(workspace)] if access.server_config().shared else [],
        },
        data={"saved-times": True},
    )


def _contents(workspace: Workspace) -> str:
    count = len(workspace.stored_ids())
    return f"{count:,} uploaded sample{'' if count == 1 else 's'}"


def _called(workspace: Workspace) -> str:
    name = f"“{workspace.name}”" if workspace.name else "an unnamed workspace"
    return f"{name}, with {_contents(workspace)}"


def _other_row(other: Workspace) -> Component:
    switch = button("Switch to it", look="link", **switch_workspace.on_click(other.id))
    return row(html.P(f"It can also open {_called(other)}."), switch)


def _sign_out_row(workspace: Workspace) -> Component:
    forgotten = "".join(f"\n• {_called(each)}" for each in access.forgotten_by_sign_out(workspace))
    question = (
        f"Sign out? This browser forgets:{forgotten}\n\nOnly a private link opens one again, so keep that."
    )
    note = html.P("Signing out forgets this workspace, and every one opened by a link.", className="note")
    return row(note, button("Sign out", id=sign_out.name, **sign_out.on_click(confirm=question)))


def _trash(tab: Tab) -> list[Component]:
    if not (count := len(tab.experiments.removed_files())):
        return []
    kept = f"Removed files, kept so that Undo can bring them back: {count:,}."
    question = "Delete removed files and deleted experiments for good? Your own copies are not touched."
    empty = button("Delete for good", id=empty_trash.name, **empty_trash.on_click(confirm=question))
    return [row(html.P(kept), empty)]


def _view_row(tab: Tab, view: SavedView) -> list[Component | str]:
    then, shown = tab.after(restored(view.state)), "A removed sample"
    with suppress(FlowvizError):
        shown = f"{then.document.name}: {then.document.sample(then.focus.sample).name}"
    tools = [
        button("Open", look="link", **open_view.on_click(view.id)),
        button("Delete", look="link", **delete_view.on_click(view.id)),
    ]
    changed = html.Time(dateTime=datetime.fromtimestamp(view.saved, UTC).isoformat(timespec="seconds"))
    return [
        changed,
        shortened(shown, 160),
        "This tab" if view.id == tab.read(SESSION).view else html.Span(tools),
    ]


@Action
def open_view(tab: Tab, view_id: str | None) -> Changes:
    """With no id, the default view."""
    if view_id is None:
        return restored({"focus": {"experiment": tab.focus.experiment}}) | CLOSE_DIALOG
    if (view := tab.workspace.views.read(view_id)) is None:
        raise FlowvizError("That view has been deleted. Choose another from the list.")
    return restored(view.state) | CLOSE_DIALOG


@Action
def delete_view(tab: Tab, view_id: str) -> Changes:
    tab.workspace.views.delete(view_id)
    return tab.refresh()


@Action
def empty_trash(tab: Tab) -> Changes:
    tab.experiments.empty_trash()
    clear_jobs(tab.workspace.folder)
    return tab.refresh()


@Action
def show_link(tab: Tab) -> Outcome:
    return Outcome(data={"private-link": access.private_link(tab.workspace)})


@Action
def revoke_link(tab: Tab) -> Outcome:
    link = access.revoke_link(tab.workspace)
    return Outcome(notice="The old link no longer works. Keep this new one.", data={"private-link": link})


@Action
def rename_workspace(tab: Tab, typed: Typed[None]) -> Changes:
    tab.workspace.rename(str(typed.value))
    return tab.refresh()


@Action
def switch_workspace(tab: Tab, workspace_id: str) -> Outcome:
    access.switch_to(workspace_id)
    return _RELOAD


@Action
def sign_out(tab: Tab) -> Outcome:
    access.sign_out(tab.workspace)
    return _RELOAD
