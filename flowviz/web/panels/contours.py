"""The contour rule, its parameters, and the style."""

from enum import auto

from dash import html
from dash.development.base_component import Component

from flowviz.density.contours.rules import RULES, Parameter
from flowviz.figures.maps import STYLE_TITLES
from flowviz.web.sections import CONTOURS
from flowviz.web.widgets import button, field, group, number, row, segments
from flowviz.web.wiring.controls import Codec, Control, Number, bind
from flowviz.web.wiring.registry import Ids
from flowviz.web.wiring.sections import Changes

_ON_ONE_LINE = {"gridTemplateColumns": "auto 1fr", "alignItems": "center", "columnGap": "8px"}


class Id(Ids):
    RULE = auto()
    STYLE = auto()


def layout() -> html.Section:
    rules = segments(Id.RULE, {name: rule.title for name, rule in RULES.items()}, columns=2)
    parameters = [
        row(*controls, **CONTOURS["rule"].equals(name).shows())
        for name, rule in RULES.items()
        for controls in (
            *([_chooser(name, p)] for p in rule.parameters if p.choices),
            [control for p in rule.parameters if not p.choices for control in _box_and_presets(name, p)],
        )
    ]
    style = field("Style", segments(Id.STYLE, STYLE_TITLES))
    return group("Contours", [], field("Rule", rules, hidden=True), *parameters, style)


def _chooser(rule: str, parameter: Parameter) -> Component:
    titles = {"auto" if name == parameter.default else name: t for name, t in parameter.choices.items()}
    return field(parameter.title, segments(f"{rule}-{parameter.name}", titles), style=_ON_ONE_LINE)


def _number(parameter: Parameter) -> Number:
    title, unit = (parameter.title, 1) if parameter.whole else (f"{parameter.title}, %", 100)
    return Number(title, parameter.low, parameter.high, parameter.whole, unit)


def _box_and_presets(rule: str, parameter: Parameter) -> list[Component]:
    taken, part = _number(parameter), CONTOURS["parameters"][rule][parameter.name]
    default = "auto" if parameter.default is None else f"{taken.unit * float(parameter.default):g}"
    presets = []
    for value in parameter.presets:
        stored = None if value == parameter.default else value
        pressed = part.set(stored).on_click() | part.equals(stored, value).marks()
        presets.append(button(f"{taken.unit * value:g} %", look="preset", **pressed))
    return [field(taken.title, number(f"{rule}-{parameter.name}", default)), *presets]


def _control(rule: str, parameter: Parameter) -> Control:
    parameters, resets = CONTOURS["parameters"][rule], Changes()
    for other in parameter.replaces:
        resets |= parameters[other].set(None)
    codec: Codec | Number = "automatic" if parameter.choices else _number(parameter)
    return Control(f"{rule}-{parameter.name}", parameters[parameter.name], codec, resets)


bind(
    Control(Id.RULE, CONTOURS["rule"]),
    Control(Id.STYLE, CONTOURS["style"]),
    *(_control(name, parameter) for name, rule in RULES.items() for parameter in rule.parameters),
)
