"""Collects callbacks as their modules are imported, to give them to each app that is made.

`dash.callback` would hand them to the first app alone, and the tests make many.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from dash import Dash, Input, Output, State, dcc, html
from dash.development.base_component import Component

Json = dict[str, Any]
Dependency = Input | Output | State


class Ids(StrEnum):
    """A module's element ids: `GATE_NAME = auto()` is "gate-name"."""

    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[Any]) -> str:
        return name.lower().replace("_", "-")


@dataclass(frozen=True)
class Callback:
    run: Callable[..., Any] | str  # a Python function, or JavaScript for a clientside callback
    dependencies: Callable[[], list[Dependency]]  # asked for once every module has declared its sections
    options: Json


_callbacks: list[Callback] = []


def callback(run: Callable[..., Any] | str, dependencies: Callable[[], list[Any]], **options: Any) -> None:
    _callbacks.append(Callback(run, dependencies, options))


def script(function: str, *constants: object) -> str:
    """A clientside callback that calls `flowviz.<function>` with these constants, then with Dash's values."""
    return f"(...values) => flowviz.{function}({''.join(f'{json.dumps(c)}, ' for c in constants)}...values)"


def unrendered(stores: list[dcc.Store], holder_id: str) -> html.Noscript:
    """Holds stores where React does not render them, so that they add nothing to each callback's cost."""
    return html.Noscript(stores, id=holder_id)


def register(app: Dash, layouts: Iterable[Component]) -> None:
    """Give the app every callback, after checking it against `layouts`: all that can ever be mounted."""
    components: dict[object, Any] = {}
    for component in _with_ids(list(layouts)):
        if components.setdefault(component.id, component) is not component:
            raise ValueError(f"Two components have the id {component.id!r}.")
    for each in _callbacks:
        dependencies = each.dependencies()
        for dependency in dependencies:
            component = components.get(dependency.component_id)
            if component is None or dependency.component_property not in component.available_properties:
                raise ValueError(f"A callback uses {dependency}, which is in no layout.")
        if isinstance(each.run, str):
            app.clientside_callback(each.run, *dependencies, **each.options)
        else:
            app.callback(*dependencies, **each.options)(each.run)


def _with_ids(node: Any) -> Iterator[Any]:
    if isinstance(node, list | tuple):
        for child in node:
            yield from _with_ids(child)
    elif isinstance(node, Component):
        if getattr(node, "id", None):
            yield node
        yield from _with_ids(getattr(node, "children", None))
