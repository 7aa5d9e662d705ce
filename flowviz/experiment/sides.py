"""The tubes on the two sides of a comparison."""

from collections.abc import Sequence
from dataclasses import dataclass

from flowviz.analysis.comparison import locked
from flowviz.analysis.settings import Plane
from flowviz.errors import FlowvizError
from flowviz.experiment.difference_plot import DifferencePlot, Pairing, Where
from flowviz.experiment.document import Document, SampleEntry
from flowviz.experiment.doses import doses_of, in_order
from flowviz.experiment.experiment import Experiment
from flowviz.experiment.groups import control_first
from flowviz.experiment.tube import Tube


@dataclass(frozen=True)
class Sides:
    names: tuple[str, str]
    tubes: tuple[Sequence[Tube], Sequence[Tube]]
    replicated: bool  # whether they are groups, in which the tube is the unit

    @classmethod
    def of_tubes(cls, a: Tube, b: Tube) -> "Sides":
        return cls((a.name, b.name), ([a], [b]), replicated=False)

    @property
    def all_tubes(self) -> list[Tube]:
        return [*self.tubes[0], *self.tubes[1]]


def values_of(document: Document) -> dict[str, list[str]]:
    """Each condition that has several values, with those in order and any control first."""
    values = {
        column: control_first(in_order(filter(None, (e.conditions.get(column) for e in document.samples))))
        for column in document.condition_columns
    }
    return {column: each for column, each in values.items() if len(each) > 1}


def members(document: Document, where: Where) -> list[SampleEntry]:
    """A group's tubes. It has none until a value is chosen."""
    return [
        entry
        for entry in document.samples
        if where and all(entry.conditions.get(column) in values for column, values in where.items())
    ]


def completed(document: Document, pairing: Pairing) -> Pairing:
    """With a likely choice in place of any that is not yet made, or that this experiment does not have."""
    ids = [entry.id for entry in document.samples]
    spare = iter(key for key in ids if key not in pairing.tubes)
    tubes = [key if key in ids else next(spare, "") for key in pairing.tubes]
    known = values_of(document)
    groups = [
        {
            column: kept
            for column, values in where.items()
            if (kept := tuple(value for value in known.get(column, ()) if value in values))
        }
        for where in pairing.groups
    ]
    if known and not any(groups):
        column = next(
            (column for column, values in known.items() if 0 in _amounts(values)), next(iter(known))
        )
        groups = [{column: (known[column][end],)} for end in (0, -1)]
    return pairing.but(tubes=tuple(tubes), groups=tuple(groups))


def _amounts(values: list[str]) -> list[float]:
    doses = doses_of(values)
    return list(doses.amounts.values()) if doses else []


def sides_of(experiment: Experiment, pairing: Pairing) -> Sides:
    """Refused unless each side has a tube, and no tube is on both."""
    document = experiment.document
    if len(document.samples) < 2:
        raise FlowvizError("A difference needs two tubes. Drop another file on the page.")
    if pairing.between == "tubes":
        if not set(pairing.tubes) <= {entry.id for entry in document.samples}:
            raise FlowvizError("One of its two tubes is not in the experiment.")
        if pairing.tubes[0] == pairing.tubes[1]:
            raise FlowvizError("A and B are the same tube. Choose two different ones.")
        return Sides.of_tubes(*map(experiment.tube, pairing.tubes))
    if not values_of(document):
        raise FlowvizError("Groups are chosen by their conditions. Give the tubes some on the Samples page.")
    a, b = ([entry.id for entry in members(document, where)] for where in pairing.groups)
    for letter, ids, where in zip("AB", (a, b), pairing.groups, strict=True):
        if not ids:
            raise FlowvizError(
                f"No tube has {_named(where)}." if where else f"Choose group {letter}’s conditions."
            )
    if shared := len(set(a) & set(b)):
        tubes = f"{shared} tubes are" if shared > 1 else "1 tube is"
        raise FlowvizError(f"{tubes} in both groups. Choose conditions that set the groups apart.")
    names = _named(pairing.groups[0]), _named(pairing.groups[1])
    return Sides(names, ([*map(experiment.tube, a)], [*map(experiment.tube, b)]), replicated=True)


def _named(where: Where) -> str:
    return ", ".join(f"{column} {' or '.join(values)}" for column, values in where.items())


def plane_for(sides: Sides, plot: DifferencePlot) -> Plane:
    """Axes that suit all the tubes, on the scales of the first that has both channels."""
    refusals = []
    for tube in sides.all_tubes:
        try:
            plane = tube.on(tube.plane(plot.x, plot.y, plot.population))
            return locked(plane, tube.sample, sides.all_tubes).but(zoom=plot.zoom)
        except FlowvizError as refusal:
            refusals.append(refusal)
    raise refusals[0]
