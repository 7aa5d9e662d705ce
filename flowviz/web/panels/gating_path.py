"""Where the maps stand: the steps from tube to tube, and the path of gates to the population on show."""

from contextlib import suppress
from enum import auto
from typing import Any

from dash import html

from flowviz.analysis.channel_choice import key_of
from flowviz.analysis.gate_sketches import placements, plane_of
from flowviz.cytometry.statistics import ALL_EVENTS
from flowviz.errors import FlowvizError
from flowviz.web.panels.gate_scope import ADJUSTED
from flowviz.web.sections import FOCUS, GATING
from flowviz.web.tab import Tab
from flowviz.web.view import panel_key
from flowviz.web.widgets import button
from flowviz.web.wiring.actions import Action
from flowviz.web.wiring.registry import Ids
from flowviz.web.wiring.sections import Changes


class Id(Ids):
    PREVIOUS_TUBE = auto()
    NEXT_TUBE = auto()


def stepper_layout() -> html.Div:
    buttons = [
        button("◂", "Previous tube (Page Up, or [)", id=Id.PREVIOUS_TUBE, **step_tube.on_click(-1)),
        button("▸", "Next tube (Page Down, or ])", id=Id.NEXT_TUBE, **step_tube.on_click(1)),
    ]
    return html.Div(buttons, className="choices stepper")


def breadcrumb(tab: Tab) -> html.Nav:
    """A click on an ancestor shows the plot on which the next gate of the path was drawn."""
    path = tab.tube.gates.path(tab.focus.population)
    names = [
        ALL_EVENTS,
        *(f"{step.name} {ADJUSTED * (step.id in tab.tube.adjusted)}".strip() for step in path),
    ]
    parts: list[Any] = []
    for name, step in zip(names, path, strict=False):
        parts += [button(name, look="link", title=name, **edit_gate.on_click(step.id)), "▸"]
    return html.Nav([*parts, html.B(names[-1], title=names[-1])], id="gating-path", title="Gating path")


@Action
def edit_gate(tab: Tab, key: str) -> Changes:
    return show_gate(tab, key)


def show_gate(tab: Tab, key: str) -> Changes:
    """Show a gate over its parent, on the channels that it was drawn on if these cannot show it."""
    sample, gate = tab.tube.with_dyes, tab.tube.gates.gate(key)
    changes = FOCUS.set(population=gate.parent, mode=None) | GATING.set(tool=None, selected=key)
    if not placements(sample, tab.plane, gate.shape) and (drawn_on := plane_of(gate, tab.plane)):
        x, y = (key_of(sample, sample.channel(axis.channel)) for axis in (drawn_on.x, drawn_on.y))
        changes |= tab.show_channels(x, y) | FOCUS.set(zoom=None)
    return changes


@Action
def step_tube(tab: Tab, by: int) -> Changes:
    """It goes round at the ends, passes over an unreadable file, and keeps the zoom within a panel."""
    ids = [entry.id for entry in tab.document.samples]
    start = ids.index(tab.focus.sample) if tab.focus.sample in ids else 0
    for steps in range(1, len(ids)):
        with suppress(FlowvizError):
            opened = tab.open_sample(ids[(start + by * steps) % len(ids)])
            with suppress(FlowvizError):  # the tube on show may be the unreadable one
                if panel_key(tab.after(opened).sample) == panel_key(tab.sample):
                    opened |= FOCUS.set(zoom=tab.focus.zoom)
            return opened
    return Changes()
