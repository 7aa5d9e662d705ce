"""The estimator and its bandwidth."""

import math
from enum import auto
from typing import Any

from dash import dcc, html

from flowviz.analysis.settings import FACTOR_RANGE
from flowviz.density.estimate import PILOT, SENSITIVITY, WIDTH_RULES
from flowviz.density.estimators import ESTIMATORS
from flowviz.web.sections import PLACE, SMOOTHING
from flowviz.web.widgets import button, field, group, menu, number, row
from flowviz.web.wiring.controls import Control, Number, bind
from flowviz.web.wiring.registry import Ids

ESTIMATOR_TITLES = {name: estimator.title for name, estimator in ESTIMATORS.items()}
_TUNING = ((SENSITIVITY, "Sensitivity"), (PILOT, "Pilot width ×"))


class Id(Ids):
    ESTIMATOR = auto()
    BANDWIDTH = auto()
    WIDTH_RULE = auto()
    WIDTH_NOTE = auto()


def bandwidth_slider(slider_id: str) -> dcc.Slider:
    """A factor on the automatic width, to be bound with the `log2` codec."""
    low, high = map(math.log2, FACTOR_RANGE)
    marks: Any = {-3: "÷8", -2: "÷4", -1: "÷2", 0: "auto", 1: "×2", 2: "×4", 3: "×8"}
    return dcc.Slider(low, high, 0.1, marks, id=slider_id, included=False, allow_direct_input=False)


def layout() -> html.Section:
    adaptive = SMOOTHING["estimator"].equals(*(name for name, each in ESTIMATORS.items() if each.adaptive))
    advanced = [
        html.Summary("Advanced"),
        field("Automatic width by", menu(Id.WIDTH_RULE, WIDTH_RULES)),
        row(*(field(title, number(o.name, f"{o.default:g}")) for o, title in _TUNING), **adaptive.shows()),
    ]
    estimator = field("Estimator", menu(Id.ESTIMATOR, ESTIMATOR_TITLES), hidden=True)
    return group(
        "Smoothing",
        [button("Automatic", "Reset the bandwidth", "link", **SMOOTHING.set(factor=1).on_click())],
        html.Div(estimator, **PLACE["page"].differs_from("estimators").shows()),
        field("Bandwidth", bandwidth_slider(Id.BANDWIDTH)),
        html.P(id=Id.WIDTH_NOTE, className="note", **PLACE["page"].equals("maps").shows()),
        html.Details(advanced, id="advanced"),
    )


bind(
    Control(Id.BANDWIDTH, SMOOTHING["factor"], "log2"),
    Control(Id.ESTIMATOR, SMOOTHING["estimator"]),
    Control(Id.WIDTH_RULE, SMOOTHING["width_rule"]),
    *(Control(o.name, SMOOTHING[o.name], Number(title, o.low, o.high)) for o, title in _TUNING),
)
