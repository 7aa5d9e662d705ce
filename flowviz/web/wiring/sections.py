"""A tab's view is a few `dcc.Store`s, its sections, each holding one model of settings.

Naming a field that the model lacks is an error, so a mistyped one in a layout stops the app from starting.
"""

import json
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from dash import Input, Output, State
from pydantic_core import to_jsonable_python

from flowviz.analysis.settings import Settings
from flowviz.web.wiring.registry import Json

S = TypeVar("S", bound=Settings)
Location = tuple[str | int, ...]  # a section's id, a field, and any keys within that

SECTIONS: dict[str, "Section[Any]"] = {}


@dataclass(frozen=True)
class Changes:
    """New values for parts of the view. Join them with `|`."""

    items: tuple[tuple[Location, Any], ...] = ()

    def __or__(self, other: "Changes") -> "Changes":
        return Changes(self.items + other.items)

    def on_click(self) -> Json:
        """Attributes that make a click apply them, without asking the server."""
        return {"data-set": json.dumps(self.items)}


@dataclass(frozen=True)
class Condition:
    """Something about the view that the browser can tell by itself. Join them with `&`."""

    clauses: tuple[tuple[Location, tuple[Any, ...], bool], ...] = ()  # where, values, and whether it has one

    def __and__(self, other: "Condition") -> "Condition":
        return Condition(self.clauses + other.clauses)

    def shows(self) -> Json:
        """Attributes that show an element only while it holds."""
        return {"data-when": json.dumps(self.clauses)}

    def marks(self) -> Json:
        """Attributes that give an element `data-marked`, and a button `aria-pressed`, while it holds."""
        return {"data-mark": json.dumps(self.clauses)}


@dataclass(frozen=True)
class Part:
    """One field of a section, or an entry within one."""

    location: Location

    @property
    def section(self) -> "Section[Any]":
        return SECTIONS[str(self.location[0])]

    def __getitem__(self, key: str | int) -> "Part":
        return Part((*self.location, key))

    def set(self, value: object) -> Changes:
        return Changes(((self.location, to_jsonable_python(value)),))

    def equals(self, *values: object) -> Condition:
        """That it has any of these values."""
        return Condition(((self.location, values, True),))

    def differs_from(self, *values: object) -> Condition:
        return Condition(((self.location, values, False),))


class Section(Generic[S]):
    """One store of the view.

    Args:
        name: Its key in a stored view.
        model: What it holds. Every field needs a default.
        stored: Whether it is kept for a reload and for the next visit.
    """

    def __init__(self, name: str, model: type[S], stored: bool = True) -> None:
        self.name, self.model, self.stored = name, model, stored
        self.id = f"view-{name}"
        if SECTIONS.setdefault(self.id, self) is not self:
            raise ValueError(f"Two sections are called {name!r}.")

    @property
    def location(self) -> Location:
        return (self.id,)

    @property
    def section(self) -> "Section[S]":
        return self

    def __getitem__(self, field: str) -> Part:
        if field not in self.model.model_fields:
            raise KeyError(f"{self.model.__name__} has no field {field!r}.")
        return Part((self.id, field))

    def set(self, **fields: object) -> Changes:
        return Changes(
            tuple(item for field, value in fields.items() for item in self[field].set(value).items)
        )

    def replace(self, settings: S) -> Changes:
        return self.set(**dict(settings))

    @property
    def input(self) -> Input:
        return Input(self.id, "data")

    @property
    def state(self) -> State:
        return State(self.id, "data")

    @property
    def output(self) -> Output:
        return Output(self.id, "data", allow_duplicate=True)


Watched = Section[Any] | Part
