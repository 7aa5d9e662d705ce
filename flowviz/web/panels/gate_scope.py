"""Which tubes a move of a gate reaches: the choice, the words that announce it, and overrides' marks."""

from typing import Any

from dash import html
from pydantic import Field

from flowviz.analysis.settings import Settings
from flowviz.cytometry.gates import Shape
from flowviz.errors import FlowvizError
from flowviz.experiment.document import Group, OneSample, Scope
from flowviz.experiment.edits import gates as edits
from flowviz.experiment.names import numbers_of
from flowviz.experiment.scopes import samples_moved, scope_name, scope_of_move
from flowviz.experiment.tube import Tube
from flowviz.figures.description import shortened
from flowviz.web.sections import PLACE
from flowviz.web.tab import Tab
from flowviz.web.widgets import button
from flowviz.web.wiring.actions import Action
from flowviz.web.wiring.sections import Section

ADJUSTED = "◆"


class Reach(Settings):
    """With neither field, a move reaches all tubes."""

    one_tube: bool = False
    column: str | None = None  # the tubes that share the dragged one's value in this condition column


class Moves(Settings):
    # On the Review page, a drag is usually meant for the one tile that it is on.
    by_page: dict[str, Reach] = Field(default_factory=lambda: {"review": Reach(one_tube=True)})


class OverrideOf(Settings):
    gate: str
    scope: Scope | None  # None is each of the gate's overrides


# Not stored: a choice from yesterday must not narrow today's first drag.
MOVES = Section("moves", Moves, stored=False)


def chosen_reach(tab: Tab) -> Reach:
    reach = tab.read(MOVES).by_page.get(tab.read(PLACE).page, Reach())
    return reach if reach.column in (None, *tab.document.condition_columns) else Reach(one_tube=True)


def _scope(reach: Reach, tube: Tube) -> Scope | None:
    if reach.column is not None and reach.column in tube.conditions:
        return Group(column=reach.column, value=tube.conditions[reach.column])
    return None if reach == Reach() else OneSample(sample=tube.id)


def scope_on(tab: Tab, tube: Tube, gate_id: str) -> Scope | None:
    """What a move of this gate on this tube would change."""
    return scope_of_move(tube, gate_id, _scope(chosen_reach(tab), tube))


def announcement(tab: Tab, gate_id: str, scope: Scope | None) -> str:
    """Such as "Moves all 33 tubes"."""
    moved, kept = samples_moved(tab.document, gate_id, scope)
    if isinstance(scope, OneSample) or (scope is None and moved + kept == 1):
        return "Moves this tube only" if scope else "Moves the gate"
    if scope is None:
        return f"Moves all but {kept} adjusted tube{'s' * (kept > 1)}" if kept else f"Moves all {moved} tubes"
    return f"Moves {moved} tube{'s' * (moved != 1)} with {shortened(scope.value, 16)}"


def move_gate(tab: Tab, tube: Tube, gate_id: str, shape: Shape, scope: Scope | None) -> None:
    """Give the gate a `shape` made on `tube`, for the `scope` that the page showed, or else not at all."""
    name = tube.gates.gate(gate_id).name
    if scope_of_move(tube, gate_id, scope) != scope:
        raise FlowvizError(f"{name} has just been adjusted for {tube.name}, so it was not moved. Try again.")
    label = f"Move {name} for {scope_name(tab.document, scope)}" if scope else f"Move {name}"
    tab.edit(lambda document: edits.reshape_gate(document, gate_id, shape, scope), label)


def scope_buttons(tab: Tab, tube: Tube | None, gate_id: str | None, prefix: str = "move") -> list[Any]:
    """The choice of scope. For one `tube` and gate, any that its override would hide is disabled."""
    columns = [c for c in tab.document.condition_columns if tube is None or c in tube.conditions]
    choices = {"all": ("All tubes", Reach())}
    for index, column in enumerate(columns):
        title = tube.conditions[column] if tube else f"Same {column}"
        title = f"{column} {title}" if numbers_of([title]) else title  # a bare number would say nothing
        choices[f"group-{index}"] = (shortened(title, 24), Reach(column=column))
    choices["tube"] = ("This tube" if tube else "One tube", Reach(one_tube=True))
    buttons = []
    for key, (title, reach) in choices.items():
        pressed, hidden = reach == chosen_reach(tab), False
        if tube:
            scope = _scope(reach, tube)
            pressed = scope == scope_on(tab, tube, gate_id or "")
            hidden = scope != scope_of_move(tube, gate_id or "", scope)
        choose = MOVES["by_page"][tab.read(PLACE).page].set(reach).on_click()
        state = {"aria-pressed": str(pressed).lower(), "disabled": hidden, **choose}
        state |= {"title": f"The tubes with the same {reach.column}"} if reach.column else {}
        buttons.append(button(title, id=f"{prefix}-{key}", **state))
    return [html.Span("Move for", className="note"), html.Span(buttons, className="choices")]


def override_mark(tab: Tab, tube: Tube, gate_id: str, reset_id: str) -> list[Any]:
    """Says whose override the gate has in this tube, if any, with the button that resets it."""
    if (scope := tube.scopes.get(gate_id)) is None:
        return []
    whose = "this tube" if isinstance(scope, OneSample) else scope_name(tab.document, scope)
    reset = reset_gate.on_click(OverrideOf(gate=gate_id, scope=scope))
    parts = [
        html.Span(f"{ADJUSTED} Adjusted for {whose}", title=f"Adjusted for {whose}"),
        button("Reset", f"Remove the adjustment for {whose}", "link", id=reset_id, **reset),
    ]
    return [html.Div(parts, className="adjusted-mark")]


@Action
def reset_gate(tab: Tab, override: OverrideOf) -> None:
    name = f"{tab.document.gates.gate(override.gate).name} for {scope_name(tab.document, override.scope)}"
    tab.edit(lambda document: edits.reset_override(document, override.gate, override.scope), f"Reset {name}")


@Action
def share_gate(tab: Tab, key: str) -> None:
    gate = tab.tube.gates.gate(key)
    if scope := tab.tube.scopes.get(gate.id):
        tab.edit(
            lambda document: edits.share_override(document, key, scope), f"Use {gate.name} for all tubes"
        )
