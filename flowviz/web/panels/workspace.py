"""The workspace: its room, its expiry, its private link, and the views that tabs have left."""

from dataclasses import replace
from datetime import UTC, datetime

from dash import html
from dash.development.base_component import Component

from flowviz.errors import FlowvizError
from flowviz.figures.description import shortened
from flowviz.web import access, live
from flowviz.web.live import Request, Update
from flowviz.web.panels.samples import open_sample
from flowviz.web.storage.views import SavedView
from flowviz.web.widgets import button, dialog, row, table
from flowviz.web.workspace import Workspace, in_units


def bar_layout() -> html.Div:
    show = button("Workspace", id="show-workspace", **live.sets({"dialog": "workspace"}))
    return html.Div([html.Span(id="expiry"), show], id="workspace-bar")


def dialog_layout() -> html.Dialog:
    leaving = "Sign out? Only its private link opens this workspace again, so keep that first."
    link = [
        html.H3("Private link"),
        html.P(
            "With the lab password, it opens this workspace on any computer. Keep a copy: it is the only "
            "way back if this browser's cookies are cleared.",
            className="note",
        ),
        row(
            button("Show the link", id="show-link", **live.runs("private-link")),
            html.Div(id="private-link"),
            button("Sign out", id="sign-out", **live.runs("sign-out", confirm=leaving)),
        ),
        html.Div(id="other-workspaces"),
    ]
    views = [
        row(
            html.H3("Views"), button("Start afresh", look="link", id="start-afresh", **live.runs("open-view"))
        ),
        html.P(
            "Each tab keeps its own settings, matrices and gates. A new tab starts from the latest.",
            className="note",
        ),
        html.Div(id="earlier-views", className="scrolls"),
    ]
    return dialog(
        "workspace",
        "Workspace",
        html.P(id="room"),
        html.Div(html.Section(link), id="sharing", hidden=True),
        html.Section(views),
    )


@live.frame("expiry", watches=[])
def show_expiry(request: Request) -> Update:
    days = access.server_config().expire_days
    notice = f"Deleted after {days:g} day{'' if days == 1 else 's'} without a visit" if days else ""
    return Update(text={"expiry": notice})


@live.frame("workspace", watches=["dialog"], when="dialog=workspace")
def describe_workspace(request: Request) -> Update:
    shared = access.server_config().shared
    workspace = request.workspace
    names = {entry.id: entry.name for entry in workspace.entries()}
    views = filter(None, map(workspace.views.read, workspace.views.ids()))
    rows = [_view_row(view, names, request.state.get("tab")) for view in views]
    others = [
        row(
            html.P(f"Another workspace of this browser: {_contents(other)}."),
            button("Switch to it", look="link", **live.runs("switch-workspace", other.folder.name)),
        )
        for other in access.other_workspaces(workspace)
        if other.stored_ids() or other.views.ids()
    ]
    where = "" if shared else f" All your browsers open it. It is in {workspace.folder}."
    used = in_units(workspace.used_bytes())
    quota = f" of {in_units(workspace.quota)}" if workspace.quota else ""
    listing = (
        table(["Changed", "Sample", "Gates", ""], rows) if rows else html.P("Nothing has been changed yet.")
    )
    return Update(
        text={"room": f"It holds {_contents(workspace)}, taking {used}{quota}.{where}"},
        html={"earlier-views": [listing], "other-workspaces": others},
        props={"sharing": {"hidden": not shared}},
        data={"saved-times": True},
    )


def _contents(workspace: Workspace) -> str:
    count = len(workspace.stored_ids())
    return f"{count:,} uploaded sample{'' if count == 1 else 's'}"


def _view_row(view: SavedView, names: dict[str, str], own_id: object) -> list[Component | str]:
    try:
        stored = view.state["view"]["plane"]
        sample = names.get(view.state["sample"]["id"], "A removed sample")
        shown = f"{sample}: {stored['x']['channel']} × {stored['y']['channel']}"
        gates = str(len(stored["selection"]["gates"]["gates"]))
    except (KeyError, TypeError):
        shown = gates = ""
    deleting = "Delete this view, with its gates and matrices? The samples are not touched."
    tools = [
        button("Open", look="link", **live.runs("open-view", view.id)),
        button("Delete", look="link", **live.runs("delete-view", view.id, confirm=deleting)),
    ]
    changed = html.Time(dateTime=datetime.fromtimestamp(view.saved, UTC).isoformat(timespec="seconds"))
    return [changed, shortened(shown, 160), gates, "This tab" if view.id == own_id else html.Span(tools)]


@live.action("open-view")
def open_view(request: Request) -> Update:
    """With no id, the default view."""
    if request.argument is None:
        return Update(data={"restart-from": {}})
    if (view := request.workspace.views.read(request.argument)) is None:
        raise FlowvizError("That view has been deleted. Choose another from the list.")
    return Update(data={"restart-from": view.state})


@live.action("delete-view")
def delete_view(request: Request) -> Update:
    request.workspace.views.delete(request.argument)
    return Update(data={"views-changed": True})


@live.action("replace-lost-sample")
def replace_lost_sample(request: Request) -> Update | live.Download:
    if request.workspace.has(request.choice.id):  # the page has moved on since the heartbeat
        return Update()
    update = open_sample(replace(request, argument=request.workspace.entries()[0].id))
    notice = "The sample that this view showed has been removed. Its gates are kept."
    return replace(update, data={"notice": notice}) if isinstance(update, Update) else update


@live.action("private-link")
def private_link(request: Request) -> Update:
    return Update(data={"private-link": access.private_link(request.workspace).partition("#")[2]})


@live.action("switch-workspace")
def switch_workspace(request: Request) -> Update:
    return Update(data={"leave-workspace": {"path": "switch", "folder": request.argument}})


@live.action("sign-out")
def sign_out(request: Request) -> Update:
    return Update(data={"leave-workspace": {"path": "sign-out"}})
