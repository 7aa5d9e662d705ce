"""Server callbacks whose function is given a `Tab`, made from all the sections of the view."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, TypeVar

from dash import Input, Output
from dash.exceptions import PreventUpdate

from flowviz.errors import FlowvizError
from flowviz.web.tab import Tab
from flowviz.web.wiring.registry import callback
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
