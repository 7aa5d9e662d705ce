"""Server callbacks whose function is given a `Tab`, made from all the sections of the view."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, TypeVar

from dash import Input, Output
from dash.exceptions import PreventUpdate

from flowviz.errors import FlowvizError
from flowviz.web.tab import Tab
from flowviz.web.wiring.registry import Json, callback
from flowviz.web.wiring.sections import SECTIONS, Section, Watched

F = TypeVar("F", bound=Callable[..., Any])


def tab_callback(
    outputs: Sequence[Output], inputs: Sequence[Input] = (), watches: Sequence[Watched] = (), **options: Any
) -> Callable[[F], F]:
    """Register `function(tab, *values of inputs)`. A refusal leaves the outputs as they are.

    Args:
        outputs: As for any Dash callback.
        inputs: Component properties that trigger it.
        watches: Sections that trigger it too. The others are passed as state.
        options: For `Dash.callback`.
    """
    watched = list(dict.fromkeys(each.section for each in watches))

    def others() -> list[Section[Any]]:
        return [section for section in SECTIONS.values() if section not in watched]

    def decorate(function: F) -> F:
        @wraps(function)
        def run(*values: Any) -> Any:
            ids = [section.id for section in (*watched, *others())]
            tab = Tab(dict(zip(ids, values[len(inputs) :], strict=True)))
            try:
                return function(tab, *values[: len(inputs)])
            except FlowvizError:
                raise PreventUpdate from None

        callback(
            run,
            lambda: [*outputs, *inputs, *(s.input for s in watched), *(s.state for s in others())],
            **options,
        )
        return function

    return decorate


def request_callback(function: Callable[[Tab, Json], Any], outputs: Sequence[Output], store_id: str) -> None:
    """Register `function(tab, request)` on a store in which a script puts requests, each with the view.

    With every section as the state of every such callback, the dev tools' graph would be too dense to draw.
    """

    @wraps(function)
    def run(request: Json) -> Any:
        return function(Tab(request["view"]), request)

    callback(run, lambda: [*outputs, Input(store_id, "data")], prevent_initial_call=True)
