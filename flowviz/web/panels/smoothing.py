"""The estimator and its bandwidth."""

import math
from typing import Any

from dash import dcc, html

from flowviz.analysis.settings import FACTOR_RANGE
from flowviz.density.estimate import PILOT, SENSITIVITY, WIDTH_RULES
from flowviz.density.estimators import ESTIMATORS
from flowviz.web import live
from flowviz.web.widgets import button, field, group, menu, number, row

ESTIMATOR_TITLES = {name: estimator.title for name, estimator in ESTIMATORS.items()}


def bandwidth_slider(slider_id: str) -> dcc.Slider:
    """A factor on the automatic width, to be bound with the `log2` codec."""
    low, high = map(math.log2, FACTOR_RANGE)
    marks: Any = {-3: "÷8", -2: "÷4", -1: "÷2", 0: "auto", 1: "×2", 2: "×4", 3: "×8"}
    return dcc.Slider(
        low, high, 0.1, marks, 0, id=slider_id, updatemode="drag", included=False, allow_direct_input=False
    )


def layout() -> html.Section:
    path = "view.smoothing"
    adaptive = "|".join(name for name, estimator in ESTIMATORS.items() if estimator.adaptive)
    tuning = [
        field(title, live.bound(number(o.name, f"{o.default:g}", min=o.low, max=o.high), f"{path}.{o.name}"))
        for o, title in ((SENSITIVITY, "Sensitivity"), (PILOT, "Pilot width ×"))
    ]
    advanced = [
        html.Summary("Advanced"),
        field("Automatic width by", live.bound(menu("width-rule", WIDTH_RULES), f"{path}.width_rule")),
        row(*tuning, **live.shown_when(f"{path}.estimator={adaptive}")),
    ]
    reset = button("Automatic", "Reset the bandwidth", "link", **live.sets({f"{path}.factor": 1}))
    estimator = live.bound(menu("estimator", ESTIMATOR_TITLES), f"{path}.estimator")
    return group(
        "Smoothing",
        [reset],
        html.Div(field("Estimator", estimator, hidden=True), **live.shown_when("page!=estimators")),
        field("Bandwidth", live.bound(bandwidth_slider("bandwidth"), f"{path}.factor", "log2")),
        html.P(id="width-note", className="note", **live.shown_when("page=maps")),
        html.Details(advanced, id="advanced"),
    )
