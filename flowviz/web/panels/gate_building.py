"""The dialogs that build gates from other gates: AND, OR and NOT, and copies of a subtree."""

from enum import auto
from typing import Any, Literal

from dash import html
from pydantic import Field

from flowviz.analysis.settings import Settings
from flowviz.cytometry.gates import Boolean, Operand, Population
from flowviz.cytometry.statistics import ALL_EVENTS
from flowviz.errors import FlowvizError
from flowviz.experiment.edits import gate_tree as edits
from flowviz.web.panels.gate_selection import SELECTION, selected_population
from flowviz.web.sections import CLOSE_DIALOG, DIALOG, EXPERIMENT, FOCUS, GATING
from flowviz.web.tab import Tab
from flowviz.web.widgets import button, dialog, field, region, row, segments, tick
from flowviz.web.wiring.actions import Action, Outcome
from flowviz.web.wiring.controls import Control, bind
from flowviz.web.wiring.painters import Painting, painter
from flowviz.web.wiring.registry import Ids, Json
from flowviz.web.wiring.sections import Changes, Section


class Building(Settings):
    operator: edits.Operator = "and"
    terms: dict[str, Literal["in", "out"] | None] = Field(default_factory=dict)  # by population
    editing: str | None = None  # the Boolean gate whose formula this is to replace
    only_beneath: bool = False

    @property
    def operands(self) -> list[Operand]:
        return [Operand(key, side == "out") for key, side in self.terms.items() if side]


BUILDING = Section("building", Building, stored=False)


class Id(Ids):
    COMBINING = auto()
    OPERATOR = auto()
    OPERANDS = auto()
    FORMULA = auto()
    COPYING = auto()
    COPY_REGION = auto()
    COPY_TARGETS = auto()
    COPY_NOTE = auto()
    ONLY_BENEATH = auto()


def indented(population: Population | None) -> Json:
    """The style of a line in a tree."""
    return {"paddingLeft": f"{8 + 12 * min(population.depth + 1, 10) if population else 8}px"}


def start_combining(key: str | None) -> Changes:
    return BUILDING.replace(Building(terms={key: "in"} if key else {})) | DIALOG.set(name=Id.COMBINING)


def edit_formula(key: str, shape: Boolean) -> Changes:
    terms = {operand.id: "out" if operand.complement else "in" for operand in shape.operands}
    return BUILDING.set(operator=shape.operator, terms=terms, editing=key) | DIALOG.set(name=Id.COMBINING)


def combining_layout() -> html.Dialog:
    operators = {"and": "AND: all of them", "or": "OR: any of them", "not": "NOT: none of them"}
    return dialog(
        Id.COMBINING,
        "Combine populations",
        field("Take the events that meet", segments(Id.OPERATOR, operators)),
        html.Div(id=Id.OPERANDS, className="scrolls"),
        row(
            html.P(id=Id.FORMULA, className="note"),
            button("Make the gate", look="primary", id=combine_gates.name, **combine_gates.on_click()),
        ),
        list_operands.stores(),
    )


@painter([*EXPERIMENT, BUILDING])
def list_operands(tab: Tab) -> Painting:
    building, gates = tab.read(BUILDING), tab.document.gates
    gates = gates.remove(building.editing) if building.editing else gates
    rows: list[Any] = []
    for population in gates.populations:
        sides = []
        for side, title in (("in", "In"), ("out", "Not in")):
            pressed = building.terms.get(population.id) == side
            toggle = BUILDING["terms"][population.id].set(None if pressed else side).on_click()
            state = {
                "aria-pressed": str(pressed).lower(),
                "aria-label": f"{title} {population.name}",
                **toggle,
            }
            sides.append(button(title, id=f"{side}-{population.id}", **state))
        name = html.Span(population.name, style=indented(population))
        rows.append(html.Div([html.Span(sides, className="choices"), name], className="operand"))
    try:
        gate = edits.combination(gates, building.operator, building.operands)
        note = f"{gate.name}, under {gates.population(gate.parent).name if gate.parent else ALL_EVENTS}"
    except FlowvizError as refusal:
        note = str(refusal)
    return Painting(html={Id.OPERANDS: rows}, text={Id.FORMULA: note})


@Action
def combine_gates(tab: Tab) -> Changes:
    chosen = tab.read(BUILDING)
    label = (
        f"Change {tab.document.gates.gate(chosen.editing).name}" if chosen.editing else "Combine populations"
    )
    after = tab.edit(
        lambda document: edits.combine(document, chosen.operator, chosen.operands, chosen.editing), label
    )
    key = chosen.editing or after.gates.gates[-1].id
    return CLOSE_DIALOG | GATING.set(selected=key) | FOCUS.set(population=key, mode=None)


def copying_layout() -> html.Dialog:
    return dialog(
        Id.COPYING,
        "Copy gates",
        html.P(id=Id.COPY_NOTE),
        tick(Id.ONLY_BENEATH, "Copy only the gates beneath it"),
        region(Id.COPY_REGION, [html.Div(id=Id.COPY_TARGETS, className="scrolls gate-form")]),
        list_parents.stores(),
    )


@painter([*EXPERIMENT, *SELECTION, BUILDING["only_beneath"]], region=Id.COPY_REGION)
def list_parents(tab: Tab) -> Painting:
    name = selected_population(tab).name
    what = f"the gates beneath {name}" if tab.read(BUILDING).only_beneath else f"{name} and all beneath it"
    lines: list[Any] = []
    for parent in (None, *tab.document.gates.populations):
        key, title = (parent.id, parent.name) if parent else (None, ALL_EVENTS)
        copy = copy_gates.on_click(key)
        lines.append(
            html.Button(title, id=f"copy-to-{key or ''}", className="line", style=indented(parent), **copy)
        )
    note = f"Click the new parent for a copy of {what}. Adjustments for tubes and groups are copied too."
    return Painting(html={Id.COPY_TARGETS: [html.Div(lines)]}, text={Id.COPY_NOTE: note})


@Action
def copy_gates(tab: Tab, parent: str | None) -> Outcome:
    source, before, beneath = selected_population(tab), tab.document.gates, tab.read(BUILDING).only_beneath
    after = tab.edit(
        lambda document: edits.copy_subtree(document, source.id, parent, beneath), f"Copy {source.name}"
    ).gates
    added = [population.id for population in after.populations if population.id not in before]
    under = after.population(parent).name if parent else ALL_EVENTS
    notice = f"Copied {len(added)} population{'s' * (len(added) > 1)} under {under}."
    return Outcome(CLOSE_DIALOG | GATING.set(selected=added[0]), notice)


bind(Control(Id.OPERATOR, BUILDING["operator"]))
bind(Control(Id.ONLY_BENEATH, BUILDING["only_beneath"], "ticked"))
