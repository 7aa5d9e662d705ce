"""The dialog in which a gate is edited by its numbers."""

from enum import auto
from typing import Any

import numpy as np
from dash import html

from flowviz.analysis.gate_numbers import Entry, numbers_of, with_numbers
from flowviz.analysis.settings import Settings
from flowviz.cytometry.gates import Dimension, Ratio, Rectangle
from flowviz.cytometry.gates.classifier import FIXED_BORDERS, KeptModes
from flowviz.cytometry.matrix_choice import compensate
from flowviz.cytometry.roles import title_of
from flowviz.errors import FlowvizError
from flowviz.experiment.document import Scope
from flowviz.experiment.tube import Tube
from flowviz.figures.gates import gate_percent
from flowviz.web.panels.gate_scope import MOVES, announcement, move_gate, scope_buttons, scope_on
from flowviz.web.panels.gate_selection import SELECTION, selected_population
from flowviz.web.sections import TUBE
from flowviz.web.tab import Tab
from flowviz.web.widgets import dialog, painted_box, region, table
from flowviz.web.wiring.actions import Action, Typed
from flowviz.web.wiring.painters import Markup, Painting, painter
from flowviz.web.wiring.registry import Ids


class Id(Ids):
    GATE_NUMBERS = auto()
    NUMBERS_REGION = auto()
    NUMBERS = auto()


class NumberOf(Settings):
    gate: str
    sample: str
    entry: Entry
    scope: Scope | None


def dialog_layout() -> html.Dialog:
    content = region(Id.NUMBERS_REGION, [html.Div(id=Id.NUMBERS, className="gate-form")])
    return dialog(Id.GATE_NUMBERS, "The gate’s numbers", content, show_numbers.stores())


@painter([*TUBE, *SELECTION, MOVES], region=Id.NUMBERS_REGION)
def show_numbers(tab: Tab) -> Painting:
    tube, key = tab.tube, selected_population(tab).id
    gate = tube.gates.gate(key)
    if isinstance(gate.shape, KeptModes):
        raise FlowvizError(f"{gate.population_names[key]} has no numbers to type. {FIXED_BORDERS}")
    scope = scope_on(tab, tube, gate.id)
    titles = [_title(tube, dimension) for dimension in gate.shape.dimensions]
    rows: dict[str, list[Any]] = {}
    for entry, value in numbers_of(gate.shape).items():
        name = (
            ("From", "To")[entry.index] if entry.kind == "end" else f"{entry.kind.title()} {entry.index + 1}"
        )
        text = "" if value is None else np.format_float_positional(value, 6, fractional=False, trim="-")
        edit = type_gate_number.on_change(NumberOf(gate=gate.id, sample=tube.id, entry=entry, scope=scope))
        box_id = f"number-{entry.kind}-{entry.index}-{entry.dimension}"
        box = painted_box(box_id, text, f"{name}, {titles[entry.dimension]}", placeholder="open", **edit)
        rows.setdefault(name, [name, *[""] * len(titles)])[entry.dimension + 1] = box
    held, parent = tube.count(key), tube.count(gate.parent).events
    counted = held.reason or f"{held.events:,} events"
    counted += f", {gate_percent(held.events / parent)} of the parent" if held.events and parent else ""
    advice = " Empty a box to leave that side open." * isinstance(gate.shape, Rectangle)
    parts: list[Markup] = [
        html.P([html.B(tube.gates.population(key).name), f" in {tube.name}: {counted}"]),
        html.Div(scope_buttons(tab, tube, gate.id, "type-for"), className="scope"),
        html.Div(table(["", *titles], list(rows.values())), className="scrolls"),
        html.P(f"In original units, after compensation.{advice}", className="note"),
        html.P(f"{announcement(tab, gate.id, scope)}.", className="note"),
    ]
    return Painting(html={Id.NUMBERS: parts})


def _title(tube: Tube, dimension: Dimension) -> str:
    if isinstance(dimension.channel, Ratio):
        return " / ".join(map(str, dimension.channels))
    if dimension.in_seconds:
        return "Time (s)"
    return title_of(compensate(tube.sample, dimension.compensation).channel(dimension.channel))


@Action
def type_gate_number(tab: Tab, typed: Typed[NumberOf]) -> None:
    about, text = typed.about, str(typed.value).strip()
    try:
        value = float(text.replace("−", "-")) if text else None
    except ValueError:
        raise FlowvizError(f"{text!r:.40} is not a number. Write it like 1500, -20.5 or 1e4.") from None
    tube = tab.experiment.tube(about.sample)
    shape = with_numbers(tube.gates.gate(about.gate).shape, {about.entry: value})
    move_gate(tab, tube, about.gate, shape, about.scope)
