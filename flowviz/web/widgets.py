"""The few kinds of control and container that every panel and page is built from."""

from collections.abc import Mapping, Sequence
from typing import Any

from dash import dcc, html
from dash.development.base_component import Component

from flowviz.figures.screen.parts import Json, node
from flowviz.web.sections import CLOSE_DIALOG, FOCUS

Child = Component | str


def options(titles: Mapping[Any, Any]) -> list[Any]:
    return [{"value": value, "label": title} for value, title in titles.items()]


def menu(control_id: str, titles: Mapping[Any, str], searchable: bool = False) -> dcc.Dropdown:
    return dcc.Dropdown(
        options(titles), id=control_id, clearable=False, searchable=searchable, placeholder=""
    )


def painted_menu(menu_id: str, label: str, titles: Mapping[str, str], chosen: str, sends: Json) -> Json:
    """Its wrapper's id holds what it shows, so that the menu is made anew when that changes."""
    entries = [
        node("option", title, value=value, selected=value == chosen) for value, title in titles.items()
    ]
    menu = node("select", *entries, id=menu_id, aria_label=label, **sends)
    return node("span", menu, id=f"{menu_id}-showing-{chosen}", className="painted-menu")


def segments(control_id: str, titles: Mapping[Any, str], columns: int = 0) -> dcc.RadioItems:
    """Radio buttons drawn as one bar, or as a block with `columns`."""
    style = {"gridTemplateColumns": f"repeat({columns}, 1fr)", "gridAutoFlow": "row"} if columns else {}
    return dcc.RadioItems(options(titles), id=control_id, className="segments", style=style)


def tick(control_id: str, label: str) -> dcc.Checklist:
    """To be bound with the `ticked` codec."""
    return dcc.Checklist(options({"on": label}), id=control_id, className="tick")


def number(control_id: str, placeholder: str = "auto") -> dcc.Input:
    """A text box, because a number box passes on whatever it cannot use as empty, with no reason."""
    return dcc.Input(id=control_id, type="text", debounce=True, placeholder=placeholder, autoComplete="off")


def painted_box(box_id: str, value: str, label: str, **attributes: Any) -> Json:
    """A text box for a `Painting`. Give it an action's `on_change` attributes."""
    return node(
        "input", id=box_id, type="text", value=value, aria_label=label, autocomplete="off", **attributes
    )


def field(label: str, control: Component, hidden: bool = False, **attributes: Any) -> html.Div:
    """A control with its label, which can be `hidden` from all but screen readers."""
    control_id = control.id  # type: ignore[attr-defined]
    title = html.Label(
        label, id=f"{control_id}-label", htmlFor=control_id, className="unseen" if hidden else ""
    )
    named: dict[str, Any] = {"aria-labelledby": f"{control_id}-label", **attributes}
    return html.Div([title, control], className="field", role="group", **named)


def button(label: Child, hint: str = "", look: str = "", **attributes: Any) -> html.Button:
    if hint:
        attributes = {"title": hint, "aria-label": hint, **attributes}
    return html.Button(label, type="button", className=look, **attributes)


def unzoom_button() -> html.Button:
    attributes = FOCUS.set(zoom=None).on_click() | FOCUS["zoom"].differs_from(None).shows()
    return button("Reset zoom", look="unzoom", **attributes)


def row(*children: Child, **attributes: Any) -> html.Div:
    return html.Div(list(children), className="row", **attributes)


def group(title: str, tools: Sequence[Child], *children: Child, **attributes: Any) -> html.Section:
    """A titled part of the sidebar."""
    return html.Section([html.Header([html.H2(title), *tools]), *children], className="group", **attributes)


def plot(plot_id: str, label: str, kind: str = "") -> html.Div:
    """Where a painter's figure goes. A `map` is square and zooms; a `surface` turns. Both take keys."""
    keys = {"map": "Plus and minus zoom, arrows pan, 0 resets.", "surface": "Arrow keys turn it."}.get(
        kind, ""
    )
    attributes: dict[str, Any] = {"aria-label": f"{label}. {keys}".strip(), "tabIndex": 0 if keys else None}
    return html.Div(
        html.Div(id=plot_id, className=f"plot {kind}", role="img", **attributes), className="stage"
    )


def region(region_id: str, children: Sequence[Child], look: str = "", **attributes: Any) -> html.Div:
    """A part of the page that shows a painter's refusal in place of its content."""
    refusal = html.P(id=f"{region_id}-refusal", className="refusal", role="alert")
    return html.Div([*children, refusal], id=region_id, className=f"region {look}", **attributes)


def dialog(dialog_id: str, title: str, *children: Child) -> html.Dialog:
    """Listed in `pages.DIALOGS`, it is mounted while `DIALOG["name"]` is its id."""
    close = CLOSE_DIALOG.on_click()
    header = html.Header([html.H2(title, id=f"{dialog_id}-title"), button("✕", "Close", "quiet", **close)])
    named: dict[str, Any] = {"aria-labelledby": f"{dialog_id}-title"}
    return html.Dialog(
        [header, *children, html.Div(className="notices", role="status")],
        id=dialog_id,
        className="mounted",
        **named,
    )


def table(headings: Sequence[Child], rows: Sequence[Sequence[Child]], look: str = "") -> html.Table:
    head = html.Thead(html.Tr([html.Th(heading, scope="col") for heading in headings]))
    body = html.Tbody([html.Tr([html.Td(cell) for cell in cells]) for cells in rows])
    return html.Table([head, body], className=f"table {look}")
