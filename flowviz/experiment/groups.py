"""Tubes sorted into groups by their conditions, and the tests that a plot asks for between those."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from flowviz.analysis.replicates import holm, p_value
from flowviz.errors import FlowvizError
from flowviz.experiment.definitions import ConditionPlot
from flowviz.experiment.doses import in_order
from flowviz.experiment.result_tables import TubeRow

MOST_TESTS = 300
_CONTROL = re.compile(
    r"control|ctrl|unstim\w*|untreated|vehicle|dmso|mock|wt|wild.?type|none|na[iï]ve|pbs|medi(a|um)", re.I
)

Place = tuple[str, str]  # a series, and a value along X


@dataclass(frozen=True)
class Comparison:
    first: Place
    second: Place
    sizes: tuple[int, int]  # of the tubes that were tested
    difference: float  # the second's mean less the first's
    p: float | None
    adjusted: float | None = None


@dataclass(frozen=True)
class Groups:
    series: list[str]
    along: list[str]
    rows: dict[Place, list[TubeRow]]  # only those with a value

    @classmethod
    def of(cls, placed: Sequence[tuple[Place, TubeRow]]) -> "Groups":
        rows: dict[Place, list[TubeRow]] = {}
        for place, row in placed:
            rows.setdefault(place, []).append(row)
        return cls(control_first(name for name, _ in rows), control_first(x for _, x in rows), rows)

    def values(self, place: Place, logs: bool = False) -> list[float]:
        return [value_of(row, logs) for row in self.rows.get(place, [])]

    def control(self, plot: ConditionPlot) -> str:
        """The value that the others are compared with."""
        choices = self.series if plot.compare == "across" else self.along
        return plot.control if plot.control is not None and plot.control in choices else choices[0]


def control_first(values: Iterable[str]) -> list[str]:
    """A condition's distinct `values` in order, led by any that is named as a control."""
    return sorted(in_order(values), key=lambda value: not _CONTROL.fullmatch(value))


def value_of(row: TubeRow, logs: bool = False) -> float:
    value = row.readings[0].value or 0
    return float(np.log10(value)) if logs else value


def compare(groups: Groups, plot: ConditionPlot) -> list[Comparison]:
    """The tests that a `plot` asks for, adjusted as one family. On a log axis they are of logarithms."""
    if plot.test == "none" or plot.x is None:
        return []
    control = groups.control(plot)
    if plot.compare == "across":
        pairs = [((control, x), (name, x)) for x in groups.along for name in groups.series if name != control]
    elif plot.compare == "along":
        pairs = [((name, control), (name, x)) for name in groups.series for x in groups.along if x != control]
    else:
        pairs = [((name, a), (name, b)) for name in groups.series for a, b in combinations(groups.along, 2)]
    pairs = [pair for pair in pairs if all(place in groups.rows for place in pair)]
    if len(pairs) > MOST_TESTS:
        raise FlowvizError(f"That would be {len(pairs):,} comparisons. Compare fewer groups.")
    found = []
    for first, second in pairs:
        a, b = _samples(groups, first, second, plot)
        difference = float(np.mean(groups.values(second)) - np.mean(groups.values(first)))
        found.append(Comparison(first, second, (len(a), len(b)), difference, p_value(a, b, plot.test)))
    adjusted = iter(holm([each.p for each in found if each.p is not None]))
    return [each if each.p is None else replace(each, adjusted=next(adjusted)) for each in found]


def _samples(groups: Groups, first: Place, second: Place, plot: ConditionPlot) -> list[list[float]]:
    if plot.test != "paired":
        return [groups.values(place, plot.log_values) for place in (first, second)]
    if plot.paired_by is None:
        raise FlowvizError("Choose the condition that pairs the tubes, such as the donor.")
    partners: list[dict[str, float]] = [{}, {}]
    for own, place in zip(partners, (first, second), strict=True):
        for row in groups.rows[place]:
            if (name := row.entry.conditions.get(plot.paired_by, "")) in own:
                raise FlowvizError(
                    f"Two tubes of one group have {plot.paired_by} {name}, so they cannot be paired."
                )
            if name:
                own[name] = value_of(row, plot.log_values)
    shared = [name for name in partners[0] if name in partners[1]]
    return [[own[name] for name in shared] for own in partners]
