"""Suggested moves for a gate whose population has drifted. None is applied until it is accepted."""

import json
from dataclasses import replace
from enum import auto
from typing import Any

from dash import html
from dash.development.base_component import Component

from flowviz.analysis.settings import Plane, Settings
from flowviz.cytometry.gates import Shape
from flowviz.errors import FlowvizError
from flowviz.experiment.following import Suggestion, accept_moves, check_followable, suggest_move
from flowviz.experiment.gathering import Gatherer, Unfinished
from flowviz.experiment.tube import Tube
from flowviz.figures.description import DrawnGate
from flowviz.figures.gates import describe_gates, gate_percent
from flowviz.figures.screen.parts import node
from flowviz.web.pages.review.subject import named, shared_plane
from flowviz.web.panels.gate_selection import SELECTION, selected_key, selected_population
from flowviz.web.sections import EXPERIMENT
from flowviz.web.tab import Tab
from flowviz.web.widgets import button
from flowviz.web.wiring import heavy
from flowviz.web.wiring.actions import Action, Outcome, Typed
from flowviz.web.wiring.painters import Markup, Painting
from flowviz.web.wiring.registry import Ids
from flowviz.web.wiring.sections import Changes, Section


class Following(Settings):
    about: tuple[str, str | None] = ("", None)  # the experiment and the population that the rest is for
    reference: str = ""
    rejected: tuple[str, ...] = ()
    plane: Plane | None = None  # axes that hold still, so that what is accepted is what was shown


FOLLOWING = Section("following", Following, stored=False)


class Id(Ids):
    DRIFT_BAR = auto()
    DRIFT_PROGRESS = auto()


def layout() -> list[Component]:
    return [
        html.Div(id=Id.DRIFT_BAR, className="gating-bar"),
        heavy.progress_place(Id.DRIFT_PROGRESS),
        offer_moves.stores(),
    ]


def _asked(tab: Tab) -> tuple[Tube, str, Plane] | None:
    """The reference tube, the population and the axes, once the user has asked for suggestions."""
    asked = tab.read(FOLLOWING)
    is_current = asked.about == (tab.focus.experiment, selected_key(tab))
    if not is_current or asked.plane is None or all(e.id != asked.reference for e in tab.document.samples):
        return None
    return tab.experiment.tube(asked.reference), selected_population(tab).id, asked.plane


def _is_followed(tab: Tab, sample_id: str, reference: Tube) -> bool:
    """A compensation control lacks most stains, so its cells are not where the reference's are."""
    return not tab.document.sample(sample_id).is_control or tab.document.sample(reference.id).is_control


def _suggestions(tab: Tab, reference: Tube, key: str, plane: Plane) -> dict[str, Suggestion]:
    """By sample id. After a slice of time it raises `Unfinished`, and the next call goes on from there."""
    check_followable(reference, key, plane)
    gatherer = Gatherer(tab.experiment.roster, heavy.SLICE)
    entries = [entry for entry in gatherer.document.samples if _is_followed(tab, entry.id, reference)]
    job = "following", reference.id, key, plane
    found = gatherer.each(job, entries, lambda tube: suggest_move(reference, tube, key, plane))
    return {
        entry.id: each for entry, each in zip(entries, found, strict=True) if isinstance(each, Suggestion)
    }


def _open_moves(tab: Tab, found: dict[str, Suggestion]) -> dict[str, Shape]:
    rejected = set(tab.read(FOLLOWING).rejected)
    return {key: each.shape for key, each in found.items() if each.shape and key not in rejected}


def _events_followed(tab: Tab) -> int:
    return heavy.every_tube(tab) if tab.read(FOLLOWING).reference else 0


@heavy.heavy_painter(
    [*EXPERIMENT, *SELECTION, FOLLOWING], Id.DRIFT_PROGRESS, "Following the cells", _events_followed
)
def offer_moves(tab: Tab) -> Painting:
    if len(tab.document.samples) < 2 or not tab.document.gates.gates:
        return Painting(html={Id.DRIFT_BAR: []})
    if (asked := _asked(tab)) is None:
        note = "Suggests moves that follow the cells from a tube on which the gate is right."
        start = button("Did the gate drift?", id="look-for-drift", **look_for_drift.on_click())
        return Painting(html={Id.DRIFT_BAR: [start, html.P(note, className="note")]})
    chosen = asked[0].id
    names = tab.experiment.roster.short_names
    choices = (node("option", name, value=key, selected=key == chosen) for key, name in names.items())
    # A new id gives a new menu, since one that was used no longer follows its options.
    menu = node("select", *choices, id=f"drift-reference-{chosen}", **choose_reference.on_change())
    buttons = []
    try:
        found = _suggestions(tab, *asked)
    except FlowvizError as refusal:
        words = str(refusal)
    else:
        moves, absent = list(_open_moves(tab, found)), [key for key, each in found.items() if each.is_absent]
        words = f"{len(moves) or 'No'} move{'s' * (len(moves) != 1)} suggested"
        words += f"{named(tab, moves)}{', shown dashed' * bool(moves)}."
        tubes = f"{len(absent)} tube{'s' * (len(absent) > 1)}{named(tab, absent)}"
        words += f" The population is absent from {tubes}." if absent else ""
        if moves:
            tiles: dict[str, Any] = {"data-tiles": json.dumps(moves)}
            buttons.append(button("Show next", id="show-next-move", **tiles))
            buttons.append(button("Accept all", id=accept_all_moves.name, **accept_all_moves.on_click()))
    close = FOLLOWING.replace(Following()).on_click()
    buttons.append(button("Reject all" if buttons else "Close", id="close-drift", **close))
    parts: list[Markup] = [node("label", "Reference tube", menu), html.P(words, id="drift-summary"), *buttons]
    return Painting(html={Id.DRIFT_BAR: parts})


def on_tile(tab: Tab, tube: Tube, plane: Plane) -> tuple[tuple[DrawnGate, ...], list[Markup]]:
    """The suggested outline on the tile of a `tube`, which shows `plane`, and the line beneath it."""
    try:
        if (asked := _asked(tab)) is None or tube.id in tab.read(FOLLOWING).rejected:
            return (), []
        reference, key, axes = asked
        if not _is_followed(tab, tube.id, reference):
            return (), []
        check_followable(reference, key, axes)
        found = suggest_move(reference, tube, key, axes)
    except FlowvizError:  # the bar or the tile says why
        return (), []
    if found.shape is None:
        look = (
            "unusual"
            if found.is_absent
            else "drift-note reference"
            if tube.id == reference.id
            else "drift-note"
        )
        return (), [html.P(found.reason, className=look)] if found.reason else []
    gate = replace(tube.gates.gate(key), shape=found.shape)
    drawn = describe_gates(
        tube.sample, plane.but(selection=plane.selection.but(gates=tube.gates.replace(gate)))
    )
    line = [
        html.Span(f"Move: {gate_percent(found.share)}", title="The share that the dashed gate would hold"),
        button("Accept", look="link", id=f"accept-move-{tube.id}", **accept_move.on_click(tube.id)),
        button("Reject", look="link", id=f"reject-move-{tube.id}", **reject_move.on_click(tube.id)),
    ]
    return tuple(replace(each, labels=()) for each in drawn if each.id == gate.id), [
        html.Div(line, className="drift-offer")
    ]


def _following(tab: Tab, reference: str) -> Changes:
    shown, about = shared_plane(tab), (tab.focus.experiment, selected_key(tab))
    return FOLLOWING.replace(Following(about=about, reference=reference, plane=Plane(x=shown.x, y=shown.y)))


def _still_asked(tab: Tab) -> tuple[Tube, str, Plane]:
    if (asked := _asked(tab)) is None:
        raise FlowvizError("Those suggestions were for another gate. Ask for them again.")
    return asked


@Action
def look_for_drift(tab: Tab) -> Changes:
    return _following(tab, tab.tube.id)


@Action
def choose_reference(tab: Tab, choice: Typed[None]) -> Changes:
    return _following(tab, tab.document.sample(str(choice.value)).id)


@Action
def reject_move(tab: Tab, sample_id: str) -> Changes:
    return FOLLOWING.set(rejected=(*tab.read(FOLLOWING).rejected, sample_id))


@Action
def accept_move(tab: Tab, sample_id: str) -> None:
    (reference, key, plane), tube = _still_asked(tab), tab.experiment.tube(sample_id)
    if (shape := suggest_move(reference, tube, key, plane).shape) is None:
        raise FlowvizError(f"No move is suggested for {tube.name} any more.")
    _accept(tab, key, {tube.id: shape}, tube.name)


@Action
def accept_all_moves(tab: Tab) -> Outcome:
    reference, key, plane = _still_asked(tab)
    try:
        moves = _open_moves(tab, _suggestions(tab, reference, key, plane))
    except Unfinished:
        raise FlowvizError("The suggestions are being worked out again. Try in a moment.") from None
    whose = f"{len(moves)} tube{'s' * (len(moves) != 1)}"
    _accept(tab, key, moves, whose)
    return Outcome(notice=f"Moved the gate for {whose}. Undo takes that back.")


def _accept(tab: Tab, key: str, shapes: dict[str, Shape], whose: str) -> None:
    label = f"Move {tab.document.gates.gate(key).name} for {whose}"
    tab.edit(lambda document: accept_moves(document, key, shapes), label)
