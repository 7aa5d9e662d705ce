"""Parts of the page that the server draws and a clientside callback paints (see painters.js).

A callback straight on a slider would queue a request for every step of a drag, so each painter is three:
a clientside one that keeps a single request in flight, the server's, and the one that paints its answer.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from dash import Input, Output, State, dcc, html, no_update
from dash.development.base_component import Component
from pydantic_core import to_json

from flowviz.web.tab import Tab
from flowviz.web.turns import RightOfWay
from flowviz.web.wiring.callbacks import request_callback
from flowviz.web.wiring.failures import reason_for
from flowviz.web.wiring.registry import Json, callback, script, unrendered
from flowviz.web.wiring.sections import Changes, Condition, Watched

Markup = Component | Json | str

_right_of_way = RightOfWay(0.25)


@dataclass
class Painting:
    """The first three are keyed by the id of an element that Dash leaves empty."""

    plots: dict[str, Json] = field(default_factory=dict)
    text: dict[str, str] = field(default_factory=dict)
    # Plain elements. As Dash components, a table's thousands of cells would slow every other callback.
    html: dict[str, Sequence[Markup]] = field(default_factory=dict)
    data: Json = field(default_factory=dict)  # for scripts that listen with `flowviz.onData`
    changes: Changes = field(default_factory=Changes)
    again_in: float = 0.0  # seconds after which to ask again, to follow long work


class Painter:
    def __init__(self, function: Callable[[Tab], Painting], watches: Sequence[Watched], terms: Json) -> None:
        self.function = function
        self.id = terms.pop("name") or function.__name__.replace("_", "-")
        self._emptied, self._settled = terms.pop("emptied"), terms["settled"]
        self._request, self._painting = f"{self.id}-request", f"{self.id}-painting"
        terms = {**terms, "id": self.id, "watches": [each.location for each in watches]}
        located = [*terms["watches"], *(location for location, *_ in terms["when"])]
        inputs = [Input(section, "data") for section in dict.fromkeys(location[0] for location in located)]
        request, painting = (self._request, "data"), (self._painting, "data")
        callback(
            script("requestPainting", terms),
            lambda: [Output(*request, allow_duplicate=True), *inputs, State(*request)],
            prevent_initial_call="initial_duplicate",
        )
        # The second output has Dash mark the element while the request is in flight.
        outputs = [Output(*painting), Output(f"{self.id}-painter", "title")]
        request_callback(self._answer, outputs, self._request)
        callback(script("applyPainting", self.id), lambda: [Input(*painting)], prevent_initial_call=True)

    def stores(self) -> html.Noscript:
        """Put this in the layout beside what it paints. It runs only while it is mounted."""
        return unrendered([dcc.Store(self._request), dcc.Store(self._painting)], f"{self.id}-painter")

    def _answer(self, tab: Tab, request: Json) -> tuple[Json, Any]:
        try:
            with _right_of_way.passing(urgent=not self._settled):
                painting, refusal = self.function(tab), ""
        except Exception as error:
            painting, refusal = Painting(html=dict.fromkeys(self._emptied, ())), reason_for(error)
        rest = {**vars(painting), "plots": None, "changes": painting.changes.items, "refusal": refusal}
        # As text, Dash does not walk through them, and the browser can tell at once that a plot is the same.
        plots = {key: _text(figure) for key, figure in painting.plots.items()}
        return {"number": request["number"], "plots": plots, "rest": _text(rest)}, no_update


def painter(
    watches: Sequence[Watched],
    when: Condition | None = None,
    region: str = "",
    settled: bool = False,
    name: str = "",
    emptied: Sequence[str] = (),
) -> Callable[[Callable[[Tab], Painting]], Painter]:
    """A decorator for `function(tab)`.

    Args:
        watches: It is asked again when any of these changes.
        when: It is not asked while this does not hold.
        region: The id of the `widgets.region` that shows a refusal.
        settled: It is slow to paint, so it waits until the controls are at rest, and lets other painters by.
        name: The id of its stores, in place of the function's name.
        emptied: The ids of the elements that a refusal empties.
    """
    terms = {"when": when.clauses if when else (), "region": region, "settled": settled, "name": name}
    terms["emptied"] = emptied
    return lambda function: Painter(function, watches, terms)


def _text(value: object) -> str:
    return to_json(value, fallback=Component.to_plotly_json, inf_nan_mode="null").decode()
