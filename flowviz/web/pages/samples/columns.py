"""The dialog in which condition columns are renamed and deleted."""

from enum import auto

from dash import html

from flowviz.experiment.edits import samples as edits
from flowviz.figures.screen.parts import node
from flowviz.web.sections import EXPERIMENT
from flowviz.web.tab import Tab
from flowviz.web.widgets import dialog, painted_box
from flowviz.web.wiring.actions import Action, Typed
from flowviz.web.wiring.painters import Markup, Painting, painter
from flowviz.web.wiring.registry import Ids


class Id(Ids):
    CONDITION_COLUMNS = auto()
    CONDITION_LIST = auto()


def dialog_layout() -> html.Dialog:
    listed = html.Div(id=Id.CONDITION_LIST, className="scrolls")
    return dialog(Id.CONDITION_COLUMNS, "Condition columns", listed, list_conditions.stores())


@painter(EXPERIMENT)
def list_conditions(tab: Tab) -> Painting:
    lines: list[Markup] = []
    for at, column in enumerate(tab.document.condition_columns):
        name = painted_box(
            f"condition-{at}", column, f"Rename {column}", **rename_condition.on_change(column)
        )
        deletes = delete_condition.on_click(column)
        delete = node("button", "Delete", type="button", id=f"delete-condition-{at}", **deletes)
        lines.append(node("div", name, delete, className="row"))
    new = painted_box(
        "condition-new", "", "Add a column", placeholder="+ New column", **add_condition.on_change()
    )
    return Painting(
        html={Id.CONDITION_LIST: [*lines, node("div", new, className="row", id="condition-adder")]}
    )


@Action
def add_condition(tab: Tab, name: Typed[None]) -> None:
    tab.edit(lambda document: edits.add_column(document, str(name.value)), f"Add the column {name.value}")


@Action
def rename_condition(tab: Tab, name: Typed[str]) -> None:
    label = f"Rename the column {name.about}"
    tab.edit(lambda document: edits.rename_column(document, name.about, str(name.value)), label)


@Action
def delete_condition(tab: Tab, column: str) -> None:
    tab.edit(lambda document: edits.delete_column(document, column), f"Delete the column {column}")
