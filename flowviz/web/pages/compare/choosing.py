"""The controls that choose the two tubes, or the two groups, whose differences are shown."""

from enum import auto
from typing import Any, Literal

from dash import html

from flowviz.experiment.difference_plot import Pairing
from flowviz.experiment.sides import members, values_of
from flowviz.figures.screen.parts import Json, node
from flowviz.web.pairing import PAIRING, pairing_of
from flowviz.web.sections import COMPARE, EXPERIMENT
from flowviz.web.tab import Tab
from flowviz.web.widgets import button, field, segments
from flowviz.web.wiring.actions import Action, Typed
from flowviz.web.wiring.controls import Control, bind
from flowviz.web.wiring.painters import Markup, Painting, painter
from flowviz.web.wiring.registry import Ids
from flowviz.web.wiring.sections import Changes

AS_DIFFERENCES = COMPARE["shown_as"].equals("differences")
Side = Literal[0, 1]


class Id(Ids):
    DIFFERENCE_BETWEEN = auto()
    SIDE_A = auto()
    SIDE_B = auto()


def chooser() -> html.Div:
    between = segments(Id.DIFFERENCE_BETWEEN, {"tubes": "Two tubes", "groups": "Two groups"}, columns=1)
    parts = [
        field("Compare", between, hidden=True),
        html.Div(id=Id.SIDE_A, className="compared-side"),
        button("⇄", "Swap A and B", "quiet", id="swap-sides", **swap_sides.on_click()),
        html.Div(id=Id.SIDE_B, className="compared-side"),
        list_sides.stores(),
    ]
    return html.Div(parts, id="difference-chooser", **AS_DIFFERENCES.shows())


@painter([*EXPERIMENT, PAIRING], AS_DIFFERENCES)
def list_sides(tab: Tab) -> Painting:
    pairing = pairing_of(tab)
    chooser = _tube_menu if pairing.between == "tubes" else _condition_chips
    return Painting(html={Id.SIDE_A: chooser(tab, pairing, 0), Id.SIDE_B: chooser(tab, pairing, 1)})


def _heading(side: int, remark: str) -> Json:
    return node("header", node("b", "AB"[side]), node("small", remark))


def _tube_menu(tab: Tab, pairing: Pairing, side: int) -> list[Markup]:
    chosen = pairing.tubes[side]
    options = [
        node("option", " · ".join([e.name, *e.conditions.values()]), value=e.id, selected=e.id == chosen)
        for e in tab.document.samples
    ]
    # The id changes with the value, since a menu that has been used no longer follows its options.
    named: dict[str, Any] = {"id": f"side-{side}-{chosen}", "aria_label": f"Tube {'AB'[side]}"}
    return [_heading(side, ""), node("select", *options, **named, **choose_side_tube.on_change(side))]


def _condition_chips(tab: Tab, pairing: Pairing, side: int) -> list[Markup]:
    where, lines = pairing.groups[side], []
    for row, (column, values) in enumerate(values_of(tab.document).items()):
        chips = [
            node(
                "button",
                value,
                type="button",
                className="chip",
                id=f"side-{side}-{row}-{number}",
                aria_pressed=str(value in where.get(column, ())).lower(),
                **tick_side_value.on_click((side, column, value)),
            )
            for number, value in enumerate(values)
        ]
        named: dict[str, Any] = {"role": "group", "aria_label": f"{column} of group {'AB'[side]}"}
        lines += [node("span", column, title=column), node("div", *chips, **named)]
    count = len(members(tab.document, where))
    return [_heading(side, f"{count} tube{'s' * (count != 1)}"), node("div", *lines, className="conditions")]


@Action
def choose_side_tube(tab: Tab, typed: Typed[Side]) -> Changes:
    tubes = list(pairing_of(tab).tubes)
    tubes[typed.about] = str(typed.value)
    return PAIRING.set(tubes=tubes)


@Action
def tick_side_value(tab: Tab, choice: tuple[Side, str, str]) -> Changes:
    """`choice` is the side, a condition, and the value to add or take away."""
    side, column, value = choice
    groups = [dict(where) for where in pairing_of(tab).groups]
    groups[side][column] = tuple(sorted(set(groups[side].get(column, ())) ^ {value}))
    return PAIRING.set(groups=groups)


@Action
def swap_sides(tab: Tab) -> Changes:
    pairing = pairing_of(tab)
    return PAIRING.set(tubes=pairing.tubes[::-1], groups=pairing.groups[::-1])


bind(Control(Id.DIFFERENCE_BETWEEN, PAIRING["between"]))
