"""The tree of populations, with their counts, and the edits that are made in it."""

from enum import auto
from functools import cache
from typing import Any

from dash import html
from dash.development.base_component import Component

from flowviz.analysis.settings import Settings
from flowviz.cytometry.gates import Boolean, KeptModes, Population
from flowviz.cytometry.statistics import ALL_EVENTS
from flowviz.experiment.edits import gates as edits
from flowviz.experiment.edits.gate_tree import formula
from flowviz.experiment.scopes import scopes_in_force
from flowviz.figures.gates import gate_percent
from flowviz.web.panels import backgating, gate_building, gate_numbers, statistics
from flowviz.web.panels.gate_scope import ADJUSTED, OverrideOf, override_mark, reset_gate, share_gate
from flowviz.web.panels.gate_selection import selected_key
from flowviz.web.panels.gating_path import edit_gate
from flowviz.web.sections import DIALOG, DISPLAY, FOCUS, GATING, PLACE, PLANE
from flowviz.web.tab import Tab
from flowviz.web.widgets import button, painted_box
from flowviz.web.wiring.actions import Action, Typed
from flowviz.web.wiring.painters import Painting, painter
from flowviz.web.wiring.registry import Ids
from flowviz.web.wiring.sections import Changes, Section

_PINNED = "This gate keeps the compensation that it came with. Click to make it follow each sample’s."


class Tree(Settings):
    tall: bool = False  # its card takes the surface's place too


TREE = Section("tree", Tree)


class Id(Ids):
    POPULATIONS = auto()
    SELECTED_GATE = auto()
    GATE_COMMANDS = auto()


@cache  # two pages show it, and an id may belong to only one component
def layout() -> list[Component]:
    headings = [html.Span(text) for text in ("Click to show", "Events", "Of parent", "")]
    show = DIALOG.set(name=statistics.Id.STATISTICS).on_click()
    footer = [
        html.Span(id=Id.SELECTED_GATE),
        html.Span(id=Id.GATE_COMMANDS),
        button("Statistics…", look="link", id="show-statistics", **show),
    ]
    return [
        html.Div(headings, className="population headings"),
        html.Div(id=Id.POPULATIONS, className="scrolls"),
        html.Footer(footer),
        list_populations.stores(),
    ]


def room_buttons() -> list[html.Button]:
    grow = TREE.set(tall=True).on_click()
    grow |= (TREE["tall"].equals(False) & DISPLAY["lower"].equals("populations")).shows()
    shrink = TREE.set(tall=False).on_click() | TREE["tall"].equals(True).shows()
    return [
        button("⤢", "Give the tree the whole column", "quiet", id="enlarge-tree", **grow),
        button("Show the surface", look="link", id="shrink-tree", **shrink),
    ]


@painter([*PLANE, GATING["selected"]])
def list_populations(tab: Tab) -> Painting:
    gates, key = tab.tube.gates, selected_key(tab)
    rows = [_row(tab, population) for population in (None, *gates.populations)]
    if not gates.gates:
        rows.append(
            html.Div("Pick a gate above the maps, and draw it on any of them.", className="note empty")
        )
    tools: list[Any] = []
    if key is not None:
        name, label = gates.population(key).name, "Name of the selected population"
        tools = [
            painted_box("gate-name", name, label, maxlength=200, **rename_gate.on_change(key)),
            button("Delete", look="link", id=delete_gate.name, **delete_gate.on_click(key)),
        ]
    commands = _commands(tab, key) if key else []
    painted: dict[str, Any] = {Id.POPULATIONS: rows, Id.SELECTED_GATE: tools, Id.GATE_COMMANDS: commands}
    return Painting(html=painted, data={"gate-named": key})


def _commands(tab: Tab, key: str) -> list[Any]:
    gate = tab.tube.gates.gate(key)
    edit = "Numbers…", "Type the gate’s limits", DIALOG.set(name=gate_numbers.Id.GATE_NUMBERS)
    if isinstance(gate.shape, Boolean):
        edit = "Formula…", "Change what it combines", gate_building.edit_formula(key, gate.shape)
    commands = {
        "show-numbers": edit,
        "show-combining": ("Combine…", "AND, OR and NOT", gate_building.start_combining(key)),
        "show-copying": ("Copy…", "Copy it under another parent", DIALOG.set(name=gate_building.Id.COPYING)),
        "show-backgating": (
            "Backgate…",
            "See it on its ancestors",
            DIALOG.set(name=backgating.Id.BACKGATING),
        ),
    }
    return [
        button(title, look="link", id=name, title=hint, **changes.on_click())
        for name, (title, hint, changes) in commands.items()
    ]


def _overrides(tab: Tab, population: Population) -> list[Any]:
    """The gate's override in this tube and, if it is selected, what can be done with all of them."""
    key, gate_id = population.id, population.gate.id
    marks = override_mark(tab, tab.tube, gate_id, f"reset-{key}")
    tubes = len(scopes_in_force(tab.document, gate_id))
    if tubes and key == selected_key(tab):
        reset = reset_gate.on_click(OverrideOf(gate=gate_id, scope=None))
        parts: list[Any] = [
            html.Span(f"◇ In {tubes} tube{'s' * (tubes > 1)}"),
            button("Reset all", "Remove every adjustment of this gate", "link", id="reset-all", **reset),
        ]
        if marks:
            hint = "Make this tube’s shape the shared one"
            parts.append(button("Use for all", hint, "link", id=share_gate.name, **share_gate.on_click(key)))
        marks.append(html.Div(parts, className="adjusted-mark"))
    return marks


def _row(tab: Tab, population: Population | None) -> html.Div:
    tube = tab.tube
    key, name = (population.id, population.name) if population else (None, ALL_EVENTS)
    cells: list[Any] = [_name(tab, population) if population else html.Span(name, className="name")]
    held, parents = tube.count(key), tube.count(population.parent).events if population else None
    if held.events is None:
        cells.append(
            html.Span(
                "labels swapped" if tube.swapped_above(key) else "not in this sample",
                className="count lacking",
                title=held.reason,
            )
        )
    else:
        share = gate_percent(held.events / parents) if parents else ""
        cells += [html.Span(f"{held.events:,}", className="count"), html.Span(share, className="count")]
    shown = key == tab.focus.population and tab.plane.mode is None
    reviewing = tab.read(PLACE).page == "review"
    shown = key == selected_key(tab) if reviewing else shown
    show = FOCUS.set(population=key, mode=None) | GATING.set(selected=key)
    state = {"aria-current": str(shown).lower(), **show.on_click()}
    line = {"id": f"population-{key or ''}", "style": gate_building.indented(population), **state}
    parts: list[Any] = [html.Button(cells, className="line", **line)]
    if population and not reviewing:
        shape = population.gate.shape
        edit = (
            gate_building.edit_formula(population.id, shape).on_click()
            if isinstance(shape, Boolean)
            else edit_gate.on_click(key)
        )
        parts.append(button("✎", f"Edit the gate of {name}", "quiet", id=f"edit-{key}", **edit))
    if population:
        parts += _overrides(tab, population)
    if key in tube.pinned:
        parts.append(
            button("Pinned: release", _PINNED, "link pin", id=f"release-{key}", **release_gate.on_click(key))
        )
    return html.Div(parts, className="population")


def _name(tab: Tab, population: Population) -> html.Span:
    gate, hint = population.gate, population.name
    parts: list[Any] = [population.name]
    if isinstance(gate.shape, Boolean):
        parts.insert(0, html.Span(gate.shape.operator.upper(), className="operator"))
        hint = formula(tab.tube.gates, gate.shape)
    if tubes := len(scopes_in_force(tab.document, gate.id)):
        parts.insert(0, html.Span(ADJUSTED if gate.id in tab.tube.scopes else "◇", className="adjusted"))
        hint += f": adjusted in {tubes} tube{'s' * (tubes > 1)}"
    return html.Span(parts, className="name", title=hint)


@Action
def rename_gate(tab: Tab, typed: Typed[str]) -> None:
    before = tab.document.gates.population(typed.about).name
    tab.edit(lambda document: edits.rename_gate(document, typed.about, str(typed.value)), f"Rename {before}")


@Action
def delete_gate(tab: Tab, key: str) -> Changes:
    """If the population on show goes with it, its nearest ancestor takes its place."""
    before = tab.document.gates
    gate = before.gate(key)
    name = gate.population_names.get(key, gate.name) if isinstance(gate.shape, KeptModes) else gate.name
    after = tab.edit(lambda document: edits.remove_gate(document, key), f"Delete {name}").gates
    left = [population.id for population in before.path(tab.focus.population) if population.id in after]
    return FOCUS.set(population=left[-1] if left else None)


@Action
def release_gate(tab: Tab, key: str) -> None:
    tab.edit(
        lambda document: edits.release_gate(document, key), f"Release {tab.document.gates.gate(key).name}"
    )
