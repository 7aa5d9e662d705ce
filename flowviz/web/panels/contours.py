"""The contour rule, its parameters, and the style."""

from dash import html
from dash.development.base_component import Component

from flowviz.density.contours.rules import RULES, Parameter
from flowviz.figures.maps import STYLE_TITLES
from flowviz.web import live
from flowviz.web.widgets import button, field, group, number, row, segments

_ON_ONE_LINE = {"gridTemplateColumns": "auto 1fr", "alignItems": "center", "columnGap": "8px"}


def layout() -> html.Section:
    rules = segments("rule", {name: rule.title for name, rule in RULES.items()}, columns=2)
    parameters = [
        row(*controls, **live.shown_when(f"view.rule={name}"))
        for name, rule in RULES.items()
        for controls in (
            *([_chooser(name, p)] for p in rule.parameters if p.choices),
            [control for p in rule.parameters if not p.choices for control in _controls(name, p)],
        )
    ]
    style = segments("style", STYLE_TITLES)
    return group(
        "Contours",
        [],
        field("Rule", live.bound(rules, "view.rule"), hidden=True),
        *parameters,
        field("Style", live.bound(style, "view.style")),
    )


def _chooser(rule: str, parameter: Parameter) -> Component:
    titles = {"auto" if name == parameter.default else name: t for name, t in parameter.choices.items()}
    bar = segments(f"{rule}-{parameter.name}", titles)
    path = f"view.parameters.{rule}.{parameter.name}"
    return field(parameter.title, live.bound(bar, path, "automatic"), style=_ON_ONE_LINE)


def _controls(rule: str, parameter: Parameter) -> list[Component]:
    path = f"view.parameters.{rule}.{parameter.name}"
    unit = 1 if parameter.whole else 100
    box = number(
        f"{rule}-{parameter.name}",
        "auto" if parameter.default is None else f"{unit * float(parameter.default):g}",
        min=unit * parameter.low,
        max=unit * parameter.high,
        step=1 if parameter.whole else "any",
    )
    resets = {f"view.parameters.{rule}.{other}": None for other in parameter.replaces}
    title = parameter.title if parameter.whole else f"{parameter.title}, %"
    presets = [
        button(
            f"{unit * value:g} %",
            look="preset",
            **live.sets({path: None if value == parameter.default else value}),
        )
        for value in parameter.presets
    ]
    return [field(title, live.bound(box, path, "same" if parameter.whole else "percent", resets)), *presets]
