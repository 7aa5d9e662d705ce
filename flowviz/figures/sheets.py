"""The figures that can be exported, each described as a sheet with its legend."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from flowviz.analysis.comparison import locked
from flowviz.analysis.maps import smooth
from flowviz.analysis.populations import population_name
from flowviz.analysis.settings import Analysis, View
from flowviz.cytometry.sample import Sample
from flowviz.density.contours.rules import RULES
from flowviz.errors import FlowvizError
from flowviz.experiment import Tube
from flowviz.figures import panels
from flowviz.figures.description import Mark, Sheet
from flowviz.figures.gates import describe_gates
from flowviz.figures.legend import style_sentence, write_legend

_GATE_NUMBERS = "Numbers at gates are percentages of their parent population."
_LOCKED = "All samples share the same axes and gates, and each is normalised to its own events."


@dataclass(frozen=True)
class Subject:
    sample: Sample
    analysis: Analysis
    tubes: Sequence[Tube] = ()  # what a comparison compares
    marks: tuple[Mark, ...] = ()

    @property
    def view(self) -> View:
        return self.analysis.view

    @property
    def heading(self) -> str:
        return ": ".join(filter(None, [self.sample.name, population_name(self.view.plane)]))

    def locked_view(self) -> View:
        if not self.tubes:
            raise FlowvizError("Tick the samples to compare, on the Compare page.")
        return self.view.but(plane=locked(self.view.plane, self.sample, self.tubes))


@dataclass(frozen=True)
class Content:
    title: str
    describe: Callable[[Subject], Sheet]
    compares: bool = False  # one figure from all the samples, not one from each


def _sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))


def _maps(rules: Sequence[str], subject: Subject) -> Sheet:
    sample, view = subject.sample, subject.view
    gates = describe_gates(sample, view.plane)
    enlarged = subject.analysis.display.enlarged and list(rules) == [view.rule]
    marginals = panels.channel_curves(sample, view) if enlarged else None
    maps = panels.rule_maps(smooth(sample, view.plane, view.smoothing), view, rules)
    return Sheet(
        subject.heading,
        [replace(figure, gates=gates, marks=subject.marks, marginals=marginals) for figure in maps],
        min(len(rules), 2),
        _sentences(write_legend(sample, view, rules), style_sentence(view), _GATE_NUMBERS if gates else ""),
    )


def _surface(subject: Subject) -> Sheet:
    sample, view = subject.sample, subject.view
    figure = panels.ringed_surface(
        smooth(sample, view.plane, view.smoothing), view, subject.analysis.display.height
    )
    return Sheet(
        subject.heading,
        [figure],
        1,
        _sentences(f"{figure.caption}.", write_legend(sample, view, [view.rule])),
    )


def _curves(subject: Subject) -> Sheet:
    x, y = panels.channel_curves(subject.sample, subject.view)
    legend = write_legend(subject.sample, subject.view, [], one_estimate=False)
    return Sheet(subject.heading, [(x,), (y,)], 2, _sentences("Each curve has unit area.", legend))


def _path(subject: Subject) -> Sheet:
    sample, view = subject.sample, subject.view
    steps = panels.gating_path(sample, view)
    legend = _sentences(
        "Each plot shows the events of a gate in the plot before it.",
        _GATE_NUMBERS,
        style_sentence(view),
        "Last plot:",
        write_legend(sample, view, [view.rule]),
    )
    return Sheet(sample.name, steps, len(steps) if len(steps) < 4 else _square(len(steps)), legend)


def _estimators(subject: Subject) -> Sheet:
    sample, view, comparison = subject.sample, subject.view, subject.analysis.estimators
    as_maps = comparison.shown_as == "maps"
    legend = write_legend(
        sample, view, [view.rule] if as_maps else [], one_estimate=False, one_estimator=False
    )
    thinned = f"Thinned at random to at most {comparison.thin_to:,} events." if comparison.thin_to else ""
    legend = _sentences(
        "Four estimators on the same events.", thinned, legend, style_sentence(view) * as_maps
    )
    return Sheet(subject.heading, panels.estimator_panels(sample, view, comparison), 2, legend)


def _grid(subject: Subject) -> Sheet:
    view = subject.locked_view()
    legend = write_legend(subject.sample, view, [view.rule], one_estimate=False, tubes=subject.tubes)
    gated = _GATE_NUMBERS if view.plane.selection.gates.gates else ""
    return Sheet(
        population_name(view.plane),
        (panels.tube_map(tube, view) for tube in subject.tubes),
        len(subject.tubes) if len(subject.tubes) < 4 else _square(len(subject.tubes)),
        _sentences(_LOCKED, legend, style_sentence(view), gated),
    )


def _overlay(subject: Subject) -> Sheet:
    view = subject.locked_view()
    figure, x, y, notes = panels.overlaid(subject.tubes, view)
    legend = write_legend(subject.sample, view, [view.rule], one_estimate=False, tubes=subject.tubes)
    return Sheet(population_name(view.plane), [figure, x, y], 3, _sentences(_LOCKED, legend, *notes))


def _square(count: int) -> int:
    return math.ceil(math.sqrt(count))


CONTENTS = {
    "four": Content("The four maps", partial(_maps, list(RULES))),
    **{name: Content(f"{rule.title} map", partial(_maps, [name])) for name, rule in RULES.items()},
    "surface": Content("The surface", _surface),
    "curves": Content("One-channel curves", _curves),
    "path": Content("The gating path", _path),
    "estimators": Content("The estimator comparison", _estimators),
    "grid": Content("Compared samples, as a grid", _grid, compares=True),
    "overlay": Content("Compared samples, overlaid", _overlay, compares=True),
}


def content_named(name: str) -> Content:
    if name not in CONTENTS:
        raise FlowvizError(f"There is no figure {name!r:.60}. Choose from {', '.join(CONTENTS)}.")
    return CONTENTS[name]


def describe_sheet(subject: Subject) -> Sheet:
    return content_named(subject.analysis.figure.content).describe(subject)
