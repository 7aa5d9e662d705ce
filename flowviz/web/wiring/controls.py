"""Keeps Dash controls and their values in step, both ways, with two clientside callbacks (see controls.js).

The controls of one call must be mounted together, and are laid out with no `value`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Literal

from dash import Input, Output, State

from flowviz.web.wiring.actions import Action
from flowviz.web.wiring.registry import Json, callback, script
from flowviz.web.wiring.sections import Changes, Part

# "automatic" shows None as "auto"; "ticked" shows a truth value in a checklist of one.
Codec = Literal["same", "automatic", "ticked", "log2"]


@dataclass(frozen=True)
class Number:
    """What a `widgets.number` box takes. Anything else is refused with the reason, and empty means None."""

    title: str
    low: float | None = None
    high: float | None = None
    whole: bool = False
    unit: float = 1  # 100 shows a fraction as a percentage; the limits are for the fraction


@dataclass(frozen=True)
class Control:
    id: str
    part: Part
    codec: Codec | Number = "same"
    resets: Changes | None = None  # applied with each change


def bind(*controls: Control) -> None:
    """Tie controls to parts of the view, all in one section."""
    (section,) = {control.part.section for control in controls}
    terms = [
        {**_terms(c.id, c.codec), "location": c.part.location, "resets": c.resets.items if c.resets else ()}
        for c in controls
    ]
    inputs = [Input(control.id, "value") for control in controls]
    callback(script("readControls", terms), lambda: [section.output, *inputs], prevent_initial_call=True)
    _show(terms, section.input)


def submit(action: Action, store_id: str, controls: Mapping[str, Codec | Number]) -> None:
    """For values that the server decides. A change runs `action` with a `Typed` about the control's id.

    Some other callback keeps the store `store_id` filled with their values, by id.
    """
    terms = [{**_terms(key, codec), "location": (store_id, key)} for key, codec in controls.items()]
    inputs = [Input(key, "value") for key in controls]
    callback(script("submitControls", action.name, terms), lambda: inputs, prevent_initial_call=True)
    _show(terms, Input(store_id, "data"))


def _terms(control_id: str, codec: Codec | Number) -> Json:
    return {"id": control_id, "codec": asdict(codec) if isinstance(codec, Number) else codec}


def _show(terms: Sequence[Json], source: Input) -> None:
    values = [(each["id"], "value") for each in terms]
    dependencies = [*(Output(*value) for value in values), source, *(State(*value) for value in values)]
    callback(script("showControls", terms), lambda: dependencies)
