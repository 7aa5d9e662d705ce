"""The tree of populations, with their counts, and the edits that are made in it."""

from enum import auto
from typing import Any

from dash import html
from dash.development.base_component import Component

from flowviz.analysis.channel_choice import key_of
from flowviz.analysis.gate_sketches import placements, plane_of
from flowviz.cytometry.gates import Population
from flowviz.cytometry.statistics import ALL_EVENTS
from flowviz.experiment.edits import gates as edits
from flowviz.figures.gates import gate_percent
from flowviz.web.panels import statistics
from flowviz.web.sections import DIALOG, FOCUS, GATING, PLANE
from flowviz.web.tab import Tab
from flowviz.web.widgets import button, painted_box
from flowviz.web.wiring.actions import Action, Typed
from flowviz.web.wiring.painters import Markup, Painting, painter
from flowviz.web.wiring.registry import Ids
from flowviz.web.wiring.sections import Changes

_PINNED = "This gate keeps the compensation that it came with. Click to make it follow each sample’s."


class Id(Ids):
    POPULATIONS = auto()
    SELECTED_GATE = auto()


def layout() -> list[Component]:
    headings = [html.Span(text) for text in ("Click to show", "Events", "Of parent", "")]
    show = DIALOG.set(name=statistics.Id.STATISTICS).on_click()
    footer = [
        html.Span(id=Id.SELECTED_GATE),
        button("Statistics…", look="link", id="show-statistics", **show),
    ]
    return [
        html.Div(headings, className="population headings"),
        html.Div(id=Id.POPULATIONS, className="scrolls"),
        html.Footer(footer),
        list_populations.stores(),
    ]


@painter([*PLANE, GATING["selected"]])
def list_populations(tab: Tab) -> Painting:
    gates, key = tab.tube.gates, tab.read(GATING).selected
    rows = [_row(tab, population) for population in (None, *gates.populations)]
    if not gates.gates:
        rows.append(
            html.Div("Pick a gate above the maps, and draw it on any of them.", className="note empty")
        )
    tools: list[Markup] = []
    if key is not None and key in gates:
        name, label = gates.population(key).name, "Name of the selected population"
        tools = [
            painted_box("gate-name", name, label, maxlength=200, **rename_gate.on_change(key)),
            button("Delete", look="link", id=delete_gate.name, **delete_gate.on_click(key)),
        ]
    return Painting(html={Id.POPULATIONS: rows, Id.SELECTED_GATE: tools}, data={"gate-named": key})


def _row(tab: Tab, population: Population | None) -> html.Div:
    tube = tab.tube
    key, name = (population.id, population.name) if population else (None, ALL_EVENTS)
    cells: list[Any] = [html.Span(name, className="name", title=name)]
    held, parents = tube.count(key), tube.count(population.parent).events if population else None
    if held.events is None:
        cells.append(html.Span("not in this sample", className="count lacking", title=held.reason))
    else:
        share = gate_percent(held.events / parents) if parents else ""
        cells += [html.Span(f"{held.events:,}", className="count"), html.Span(share, className="count")]
    shown = key == tab.focus.population and tab.plane.mode is None
    show = FOCUS.set(population=key, mode=None) | GATING.set(selected=key)
    state = {"aria-current": str(shown).lower(), **show.on_click()}
    indent = {"paddingLeft": f"{8 + 12 * min(population.depth + 1, 10) if population else 8}px"}
    parts = [html.Button(cells, id=f"population-{key or ''}", className="line", style=indent, **state)]
    if population:
        parts.append(
            button("✎", f"Edit the gate of {name}", "quiet", id=f"edit-{key}", **edit_gate.on_click(key))
        )
    if key in tube.pinned:
        parts.append(
            button("Pinned: release", _PINNED, "link pin", id=f"release-{key}", **release_gate.on_click(key))
        )
    return html.Div(parts, className="population")


@Action
def rename_gate(tab: Tab, typed: Typed[str]) -> None:
    before = tab.document.gates.population(typed.about).name
    tab.edit(lambda document: edits.rename_gate(document, typed.about, str(typed.value)), f"Rename {before}")


@Action
def delete_gate(tab: Tab, key: str) -> Changes:
    """If the population on show goes with it, its nearest ancestor takes its place."""
    before = tab.document.gates
    after = tab.edit(
        lambda document: edits.remove_gate(document, key), f"Delete {before.gate(key).name}"
    ).gates
    left = [population.id for population in before.path(tab.focus.population) if population.id in after]
    return FOCUS.set(population=left[-1] if left else None)


@Action
def release_gate(tab: Tab, key: str) -> None:
    tab.edit(
        lambda document: edits.release_gate(document, key), f"Release {tab.document.gates.gate(key).name}"
    )


@Action
def edit_gate(tab: Tab, key: str) -> Changes:
    """Show a gate over its parent, on the channels that it was drawn on if these cannot show it."""
    sample, gate = tab.sample, tab.tube.gates.gate(key)
    changes = FOCUS.set(population=gate.parent, mode=None) | GATING.set(tool=None, selected=key)
    if not placements(sample, tab.plane, gate.shape) and (drawn_on := plane_of(gate, tab.plane)):
        x, y = (key_of(sample, sample.channel(axis.channel)) for axis in (drawn_on.x, drawn_on.y))
        changes |= tab.show_channels(x, y) | FOCUS.set(zoom=None)
    return changes
