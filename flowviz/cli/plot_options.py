"""The flags of `flowviz plot` that stand for the dashboard's controls."""

import argparse
from typing import Any, get_args

from flowviz.analysis.channel_choice import key_of
from flowviz.analysis.settings import FACTOR_RANGE, Analysis, FigureChoice, Plane, Style, View
from flowviz.cytometry.scales import AXIS_SCALES, settable_parameters
from flowviz.density.contours.rules import RULES
from flowviz.density.estimate import WIDTH_RULES
from flowviz.density.estimators import ESTIMATORS
from flowviz.experiment import Tube
from flowviz.experiment.lookup import population_named
from flowviz.figures.description import format_of
from flowviz.figures.sheets import CONTENTS
from flowviz.figures.surfaces import HEIGHTS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """A flag whose `dest` has dots sets that path in the analysis."""
    add = parser.add_argument_group("axes (default: as the dashboard chooses)").add_argument
    for axis in "xy":
        path = f"view.plane.{axis}"
        add(f"-{axis}", metavar="CHANNEL", help="name, marker, or position counting from 0")
        add(f"--{axis}-scale", dest=f"{path}.scale", choices=AXIS_SCALES)
        add(f"--{axis}-range", nargs=2, type=float, metavar=("LOW", "HIGH"), help="in original units")
        for name, title in settable_parameters().items():
            flag = f"--{axis}-{name.replace('_', '-')}"
            add(flag, dest=f"{path}.{name}", type=float, metavar="N", help=title.lower())
    add("--own-axes", action="store_true", help="choose for each sample alone, not for all of a panel")
    add("--uncompensated", action="store_true")
    add("--population", metavar="NAME", help="which of the analysis's populations to show")

    add = parser.add_argument_group("smoothing").add_argument
    factors = "times the automatic bandwidth, from {:g} to {:g}".format(*FACTOR_RANGE)
    add("--estimator", dest="view.smoothing.estimator", choices=ESTIMATORS)
    add("--smoothing", dest="view.smoothing.factor", type=float, metavar="FACTOR", help=factors)
    add("--width-rule", dest="view.smoothing.width_rule", choices=WIDTH_RULES)
    for name in ("sensitivity", "pilot"):
        add(
            f"--{name}", dest=f"view.smoothing.{name}", type=float, metavar="X", help="of the adaptive kernel"
        )

    add = parser.add_argument_group("contours").add_argument
    add("--rule", dest="view.rule", choices=RULES, help="draw this rule alone, or use it in --figure")
    for name, rule in RULES.items():
        for parameter in rule.parameters:
            number = {"type": float, "metavar": "N" if parameter.whole else "FRACTION"}
            kind: dict[str, Any] = {"choices": parameter.choices} if parameter.choices else number
            add(f"--{name}-{parameter.name}", dest=f"view.parameters.{name}.{parameter.name}", **kind)
    add("--style", dest="view.style", choices=get_args(Style))

    add = parser.add_argument_group("figure").add_argument
    add("--figure", choices=CONTENTS, help="default: the four maps")
    add("--height", dest="display.height", choices=HEIGHTS, help="of the surface")
    add("--width", type=float, metavar="MM")
    add("--black-and-white", action="store_const", const=True)
    add("--no-legend", dest="legend", action="store_const", const=False)


def figure_choice(arguments: argparse.Namespace, saved: Analysis | None) -> FigureChoice:
    given = {name: vars(arguments)[name] for name in ("width", "black_and_white", "legend")}
    given["content"] = arguments.figure or vars(arguments)["view.rule"]
    if arguments.output is not None:
        given["file_format"] = format_of(arguments.output)
    start = saved.figure if saved else FigureChoice()
    return FigureChoice.parse(start.model_dump() | {name: v for name, v in given.items() if v is not None})


def _usual_analysis(tube: Tube) -> Analysis:
    x, y = map(tube.axis, tube.default_channels)
    return Analysis(view=View(plane=Plane(x=x, y=y)))


def analysis_for(tube: Tube, arguments: argparse.Namespace, saved: Analysis | None) -> Analysis:
    sample = tube.sample
    fields = (saved or _usual_analysis(tube)).model_dump()
    plane, given = fields["view"]["plane"], vars(arguments)
    for axis in "xy":
        if (word := given[axis]) is not None:
            plane |= {axis: {"channel": key_of(sample, sample.channel(word))}, "zoom": None}
        if saved is None:  # a workspace's own scale, if it has one
            plane[axis] = tube.axis(plane[axis]["channel"]).model_dump()
        if (limits := given[f"{axis}_range"]) is not None:
            plane[axis] |= {"low": limits[0], "high": limits[1]}
        if given[f"view.plane.{axis}.scale"] is not None:
            plane["zoom"] = None
    if arguments.population is not None:
        plane["selection"]["population"], plane["mode"] = (
            population_named(tube.gates, arguments.population),
            None,
        )
    for path, value in given.items():
        if "." in path and value is not None:
            *parents, name = path.split(".")
            part: dict[str, Any] = fields
            for parent in parents:
                part = part.setdefault(parent, {})
            part[name] = value
    analysis = Analysis.parse(fields)
    own = tube.own(analysis.view.plane)
    return analysis.but(view=analysis.view.but(plane=own.but(x=tube.shared(own.x), y=tube.shared(own.y))))
