"""The figures that can be exported, each described as a sheet with its legend."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from flowviz.analysis.cache import forget
from flowviz.analysis.comparison import locked
from flowviz.analysis.maps import smooth
from flowviz.analysis.populations import population_name
from flowviz.analysis.settings import Analysis, View
from flowviz.cytometry.sample import Sample
from flowviz.density.contours.rules import RULES
from flowviz.errors import FlowvizError
from flowviz.experiment import Tube
from flowviz.experiment.sides import Sides
from flowviz.figures import difference_wording, panels
from flowviz.figures.description import Blank, Block, MapFigure, Mark, Sheet
from flowviz.figures.differences import describe_differences
from flowviz.figures.gates import describe_gates
from flowviz.figures.legend import (
    compensation_sentence,
    rule_sentence,
    states_of,
    style_sentence,
    write_legend,
)
from flowviz.figures.overlay import check_overlay, overlaid
from flowviz.figures.thinning import lightened
from flowviz.progress import tracked

MANY_TUBES = 96
GATE_NUMBERS = "Numbers at gates are percentages of their parent population."
_LOCKED = "All samples share the same axes and gates, and each is normalised to its own events."


@dataclass(frozen=True)
class Subject:
    sample: Sample
    analysis: Analysis
    tubes: Sequence[Tube] = ()  # what a comparison compares
    marks: tuple[Mark, ...] = ()
    tube: Tube | None = None  # the sample's, whose axes a gating path keeps
    sides: Sides | None = None  # whose differences are shown, if not those of just two `tubes`

    @property
    def view(self) -> View:
        return self.analysis.view

    @property
    def heading(self) -> str:
        return ": ".join(filter(None, [self.sample.name, population_name(self.view.plane)]))

    def locked(self) -> "Subject":
        """For a comparison: on axes that suit every tube, with the scales of one that has both channels."""
        if not self.tubes:
            raise FlowvizError("Tick the samples to compare, on the Compare page.")
        refusals = []
        for tube in [None, *self.tubes]:
            sample = tube.sample if tube else self.sample
            try:
                plane = locked(tube.on(self.view.plane) if tube else self.view.plane, sample, self.tubes)
            except FlowvizError as refusal:
                refusals.append(refusal)
            else:
                return replace(
                    self, sample=sample, analysis=self.analysis.but(view=self.view.but(plane=plane))
                )
        raise refusals[0]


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
        _sentences(write_legend(sample, view, rules), style_sentence(view), GATE_NUMBERS if gates else ""),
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
    steps = panels.gating_path(sample, view, subject.tube)
    legend = _sentences(
        "Each plot shows the events of a gate in the plot before it.",
        GATE_NUMBERS,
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
    subject = subject.locked()
    view = subject.view
    legend = write_legend(subject.sample, view, [view.rule], one_estimate=False, tubes=subject.tubes)
    gated = GATE_NUMBERS if view.plane.selection.gates.gates else ""
    crowded = len(subject.tubes) > MANY_TUBES

    def maps() -> Iterator[MapFigure | Blank]:
        for tube in tracked(subject.tubes):
            figure = panels.tube_map(tube, view, small=crowded)
            if crowded:  # so many would push everything else out of the cache, and then each other
                forget(tube.sample)
            yield lightened(figure) if crowded else figure

    return Sheet(
        population_name(view.plane),
        maps(),
        len(subject.tubes) if len(subject.tubes) < 4 else _square(len(subject.tubes)),
        _sentences(_LOCKED, legend, style_sentence(view), gated),
        crowded=crowded,
    )


def _overlay(subject: Subject) -> Sheet:
    check_overlay(len(subject.tubes))
    subject = subject.locked()
    view = subject.view
    figure, x, y, notes = overlaid(subject.tubes, view)
    legend = write_legend(subject.sample, view, [], one_estimate=False, tubes=subject.tubes)
    lines = rule_sentence(figure.title, figure.caption)
    gated = "The key gives each gate’s percentage of its parent population." if figure.gates else ""
    return Sheet(
        population_name(view.plane),
        [Block([figure, x, y], across=3)],
        3,
        _sentences(_LOCKED, legend, lines, gated, *notes),
    )


def _differences(subject: Subject) -> Sheet:
    if subject.sides is None and len(subject.tubes) != 2:
        raise FlowvizError(f"Differences are found between two samples, not {len(subject.tubes)}.")
    plane = subject.view.plane if subject.sides else subject.locked().view.plane
    described = describe_differences(subject.sides or Sides.of_tubes(*subject.tubes), plane)
    legend = _sentences(
        described.sentences(),
        difference_wording.method(described.compared),
        compensation_sentence(states_of(described.tubes, plane)),
    )
    return Sheet(population_name(plane), described.plots(), 2, legend)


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
    "differences": Content("Where two samples differ", _differences, compares=True),
}


def content_named(name: str) -> Content:
    if name not in CONTENTS:
        raise FlowvizError(f"There is no figure {name!r:.60}. Choose from {', '.join(CONTENTS)}.")
    return CONTENTS[name]


def describe_sheet(subject: Subject) -> Sheet:
    return content_named(subject.analysis.figure.content).describe(subject)
