"""Things that the user does: each is a server callback on a store of its own (see actions.js).

The browser writes to those stores one at a time. Dash would otherwise run them side by side and drop the
answer of any that is repeated, so that quick edits could be lost or land in the wrong order.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from enum import auto
from functools import cached_property
from typing import Any, Generic, TypeVar, get_type_hints

from dash import Input, Output, dcc, html, no_update
from pydantic import Base64Bytes, TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python
from werkzeug.exceptions import HTTPException

from flowviz.analysis.settings import Settings
from flowviz.errors import FlowvizError
from flowviz.web.downloads import Download, offer
from flowviz.web.tab import Tab
from flowviz.web.wiring.callbacks import request_callback
from flowviz.web.wiring.failures import reason_for
from flowviz.web.wiring.registry import Ids, Json, callback, script, unrendered
from flowviz.web.wiring.sections import SECTIONS, Changes

A = TypeVar("A")


class Id(Ids):
    ACTIONS = auto()
    OUTCOME = auto()


@dataclass(frozen=True)
class Outcome:
    changes: Changes = field(default_factory=Changes)
    notice: str = ""  # news, not a refusal: for that, raise FlowvizError
    download: Download | None = None
    data: Json = field(default_factory=dict)  # for scripts that listen with `flowviz.onData`


class Typed(Settings, Generic[A]):
    """The argument of an action that a box or a control runs."""

    about: A
    value: Any


class SmallFile(Settings):
    name: str
    content: Base64Bytes


Result = Outcome | Changes | Download | None
_actions: list["Action"] = []


class Action:
    """A decorator for `function(tab)` or `function(tab, argument)`, whose annotation checks the argument."""

    def __init__(self, function: Callable[..., Result]) -> None:
        self.function = function
        self.name = function.__name__.replace("_", "-")
        self.id = f"do-{self.name}"
        _actions.append(self)
        outputs = [
            Output(Id.OUTCOME, "data", allow_duplicate=True),
            Output(Id.ACTIONS, "title", allow_duplicate=True),  # so that Dash marks it while this runs
        ]
        request_callback(self._answer, outputs, self.id)

    def on_click(self, argument: object = None, confirm: str = "") -> Json:
        """Attributes that make a click run it, after asking the `confirm` question if there is one."""
        return {"data-run": json.dumps([self.name, to_jsonable_python(argument), confirm])}

    def on_change(self, about: object = None) -> Json:
        """Attributes for a painted box, which runs it with a `Typed` when left with new text."""
        return {"data-change": json.dumps([self.name, to_jsonable_python(about)])}

    def on_file(self, accept: str) -> Json:
        """Attributes that make a click ask for a file with one of these endings, and pass a `SmallFile`."""
        return {"data-read": json.dumps([self.name, accept])}

    @cached_property
    def _argument_types(self) -> list[TypeAdapter[Any]]:
        hints = [hint for name, hint in get_type_hints(self.function).items() if name != "return"]
        return [TypeAdapter(hint) for hint in hints[1:]]

    def _answer(self, tab: Tab, sent: Json) -> tuple[Json, Any]:
        try:
            answer = self.outcome(tab, sent["argument"])
        except Exception as error:
            # Asking again puts back any control that shows the refused value.
            answer = {"refusal": reason_for(error), "changes": tab.refresh().items}
        return {**answer, "number": sent["number"]}, no_update

    def outcome(self, tab: Tab, given: object) -> Json:
        """Run it, write any file, and say what the browser should do."""
        return described(tab, self.run(tab, given))

    def run(self, tab: Tab, given: object) -> Result:
        """With the argument that the browser has `given`."""
        try:
            arguments = [kind.validate_python(given) for kind in self._argument_types]
        except ValidationError as error:
            raise FlowvizError(f"That value cannot be used: {error.errors()[0]['msg'].lower()}.") from None
        return self.function(tab, *arguments)


def _as_outcome(result: Result) -> Outcome:
    if isinstance(result, Changes):
        return Outcome(result)
    return result if isinstance(result, Outcome) else Outcome(download=result)


def delivered(tab: Tab, result: Result, token: str = "") -> Json:
    """A result's notice, and the address of its file once that is written. For `token`, see `offer`."""
    outcome = _as_outcome(result)
    return {
        "notice": outcome.notice,
        "download": outcome.download and offer(tab.workspace, outcome.download, token),
    }


def described(tab: Tab, result: Result) -> Json:
    outcome = _as_outcome(result)
    changes = outcome.changes
    with suppress(HTTPException):  # the action was to sign out
        changes |= tab.after(changes).catch_up()
    return {"changes": changes.items, "data": to_jsonable_python(outcome.data), **delivered(tab, outcome)}


def layout() -> html.Noscript:
    stores = [dcc.Store(Id.OUTCOME), *(dcc.Store(action.id) for action in _actions)]
    return unrendered(stores, Id.ACTIONS)


callback(
    script("applyOutcome"),
    lambda: [*(section.output for section in SECTIONS.values()), Input(Id.OUTCOME, "data")],
    prevent_initial_call=True,
)
