"""Undo and redo, for every change to the experiment, whichever tab made it."""

from dash import Output, html

from flowviz.web.panels.deletion import last_deleted, restored
from flowviz.web.sections import EXPERIMENT
from flowviz.web.tab import Tab
from flowviz.web.widgets import button
from flowviz.web.wiring.actions import Action, Outcome
from flowviz.web.wiring.callbacks import tab_callback


def layout() -> html.Div:
    buttons = [
        button("↶ Undo", id=undo.name, **undo.on_click()),
        button("↷ Redo", id=redo.name, **redo.on_click()),
    ]
    return html.Div(buttons, id="history")


@Action
def undo(tab: Tab) -> Outcome:
    if deleted := last_deleted(tab):
        return Outcome(restored(tab, deleted.id), f"Undone: Delete {deleted.name}")
    label = tab.experiment.undo()
    return Outcome(notice=f"Undone: {label}" if label else "")


@Action
def redo(tab: Tab) -> Outcome:
    label = tab.experiment.redo()
    return Outcome(notice=f"Done again: {label}" if label else "")


@tab_callback(
    [Output(each.name, prop) for each in (undo, redo) for prop in ("disabled", "title")], watches=EXPERIMENT
)
def name_steps(tab: Tab) -> tuple[bool, str, bool, str]:
    back, forward = tab.experiment.undo_label, tab.experiment.redo_label
    if deleted := last_deleted(tab):
        back = f"Delete {deleted.name}"
    return not back, f"Undo: {back}" if back else "", not forward, f"Redo: {forward}" if forward else ""
