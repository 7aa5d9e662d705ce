"""Where two sides differ, described once for the page, the export and the figure sheet."""

from dataclasses import dataclass

from flowviz.analysis.axes import Axis
from flowviz.analysis.differences import Compared, Counted, compare
from flowviz.analysis.populations import population_name
from flowviz.analysis.projection import project, window_of
from flowviz.analysis.settings import Plane
from flowviz.cytometry.compensation import quoted
from flowviz.cytometry.statistics import ALL_EVENTS
from flowviz.errors import FlowvizError
from flowviz.experiment import Experiment, Tube
from flowviz.experiment.difference_plot import DifferencePlot
from flowviz.experiment.sides import Sides, plane_for, sides_of
from flowviz.figures import difference_wording as wording
from flowviz.figures.captions import events
from flowviz.figures.description import MapFigure, SurfaceFigure
from flowviz.figures.difference_plots import difference_map, difference_surface
from flowviz.figures.legend import states_of
from flowviz.figures.parts import Part

MOST_IN_LEGEND = 12  # regions


@dataclass(frozen=True, eq=False)
class Described:
    names: tuple[str, str]
    tubes: list[Tube]  # those that were compared
    plane: Plane
    compared: Compared
    notes: list[str]  # such as which tubes were left out, and why

    @property
    def axes(self) -> list[Axis]:
        return window_of(self.tubes[0].sample, self.tubes[0].on(self.plane))

    def size(self, side: int) -> str:
        tubes, count = self.compared.tubes[side], events(self.compared.events[side])
        return f"{tubes} tubes, {count}" if tubes > 1 else count

    def plots(self) -> tuple[MapFigure, SurfaceFigure]:
        note = "A: {:,} events · B: {:,}".format(*self.compared.events)
        flat = difference_map(self.compared, self.axes, wording.headline(self.compared), note)
        return flat, difference_surface(self.compared, self.axes)

    def sentences(self) -> str:
        """What was compared and what was found, for a legend."""
        a, b = (f"{name} ({self.size(side)})" for side, name in enumerate(self.names))
        regions = self.compared.regions
        listed = [wording.region_sentence(n, each) for n, each in enumerate(regions[:MOST_IN_LEGEND], 1)]
        opening = f"{population_name(self.plane) or ALL_EVENTS} in A, {a}, and B, {b}."
        found = f"{wording.headline(self.compared)}." * (not regions.too_few_tubes)
        return " ".join(filter(None, [opening, found, *listed, wording.meaning(self.compared), *self.notes]))


def describe_differences(sides: Sides, plane: Plane) -> Described:
    """`plane` must be locked. Its zoom is not part of the test, so zooming cannot fish for a result."""
    counted: tuple[list[Counted], list[Counted]] = ([], [])
    used, left_out = [], []
    for letter, tubes, counts in zip("AB", sides.tubes, counted, strict=True):
        for tube in tubes:
            try:
                counts.append(_counted(tube, plane))
                used.append(tube)
            except FlowvizError as refusal:
                left_out.append((tube.name, refusal.naming(tube.name)))
        if not counts:
            raise FlowvizError(f"There is nothing to compare in {letter}. {left_out[-1][1]}")
    notes = (
        [f"Left out: {quoted([name for name, _ in left_out], most=8)}. {left_out[0][1]}"] if left_out else []
    )
    if len(states_of(used, plane)) > 1:
        notes.append("These tubes are not all compensated alike, which can itself make a difference.")
    return Described(sides.names, used, plane, compare(*counted, sides.replicated), notes)


def _counted(tube: Tube, plane: Plane) -> Counted:
    own = tube.on(plane).but(zoom=None)
    shown = (
        {tube.sample.channel(axis.channel).name for axis in (own.x, own.y)}
        if tube.standing.swapped
        else set()
    )
    if shown & set(tube.standing.swapped) or tube.swapped_above(plane.selection.population):
        raise FlowvizError(tube.standing.differences)
    return Counted.of(project(tube.sample, own))


def describe_plot(experiment: Experiment, plot: DifferencePlot) -> Described:
    """A stored comparison, under the experiment's present gates, scales and compensation."""
    if plot.population is not None and plot.population not in experiment.document.gates:
        raise FlowvizError("Its population’s gate was deleted. Undo brings it back.")
    sides = sides_of(experiment, plot.pairing)
    return describe_differences(sides, plane_for(sides, plot))


def difference_part(experiment: Experiment, plot: DifferencePlot) -> Part:
    """The map and the surface as a part of the figure sheet."""
    described = describe_plot(experiment, plot)
    return Part(
        dict(zip(("map", "surface"), described.plots(), strict=True)),
        described.sentences(),
        [wording.method(described.compared)],
        described.axes,
        described.tubes,
        [plot.population],
    )
