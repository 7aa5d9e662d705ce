"""A table definition worked out: a row for each tube, with the readings that it asks for."""

from collections.abc import Sequence
from dataclasses import dataclass

from flowviz.errors import FlowvizError
from flowviz.experiment import measures
from flowviz.experiment.definitions import Definition, Measure, TableDefinition
from flowviz.experiment.document import SampleEntry
from flowviz.experiment.gathering import Gatherer
from flowviz.experiment.measures import Provenance, Reading
from flowviz.experiment.names import well_of
from flowviz.experiment.tube import Tube
from flowviz.io.spreadsheet import plain_numbers

Cells = list[list[object]]


@dataclass(frozen=True)
class TubeRow:
    entry: SampleEntry
    readings: tuple[Reading, ...]
    provenance: Provenance | None  # None if its file cannot be opened
    well: str = ""

    @property
    def states(self) -> list[str]:
        """Its compensation, and its adjusted gates."""
        if (own := self.provenance) is None:
            return ["", ""]
        return ["; ".join([own.compensation, *own.pins]), ", ".join(own.adjusted)]

    @property
    def note(self) -> str:
        notes = " ".join(dict.fromkeys(each.note for each in self.readings if each.note))
        return notes or (self.provenance.differences if self.provenance else "")


@dataclass(frozen=True)
class ResultTable:
    definition: TableDefinition
    conditions: tuple[str, ...]
    titles: list[tuple[str, str]]  # each column's population, and what is measured
    rows: list[TubeRow]

    @property
    def remarks(self) -> list[str]:
        """What a reader must know about how the numbers are defined."""
        used = {each.statistic for each in self.definition.columns}
        remarks = ["Statistics are of all events in a population, in original units."]
        if self.definition.intervals and used & {"count", "percent"}:
            remarks.append(
                "Intervals are exact 95 % limits from counting alone: Poisson for counts, Clopper–Pearson "
                "for percents. They say nothing about the spread between tubes."
            )
        for n in range(len(self.titles)):
            if len(labels := sorted({row.readings[n].channel for row in self.rows} - {""})) > 1:
                remarks.append(f"The tubes label one channel differently: {', '.join(labels)}.")
        if any(row.provenance and row.provenance.simulated for row in self.rows):
            remarks.append(measures.SIMULATED)
        if "robust_cv" in used:
            remarks.append("Robust CV is half the span from percentile 15.87 to 84.13, over the median.")
        return list(dict.fromkeys(remarks)) + [measures.GEOMETRIC_RULE] * ("geometric_mean" in used)

    def wide(self) -> Cells:
        """Headings, and a row for each tube."""
        headings = [
            f"{population}: {what}{extra}"
            for measure, (population, what) in zip(self.definition.columns, self.titles, strict=True)
            for extra in self._parts(measure, Reading(None))
        ]
        cells: Cells = [["Sample", *self.conditions, *headings, "Compensation", "Adjusted gates", "Note"]]
        for row, named in zip(self.rows, self._names(), strict=True):
            pairs = zip(self.definition.columns, row.readings, strict=True)
            numbers = [number for pair in pairs for number in self._parts(*pair).values()]
            cells.append([*named, *numbers, *row.states, row.note])
        return cells

    def long(self) -> Cells:
        """Headings, and a row for each number."""
        headings = ["Population", "Statistic", "Value", "95 % low", "95 % high", "% of values ≤ 0"]
        cells: Cells = [["Sample", *self.conditions, *headings, "Compensation", "Adjusted gates", "Note"]]
        for row, named in zip(self.rows, self._names(), strict=True):
            for title, each in zip(self.titles, row.readings, strict=True):
                numbers = [each.value, *(each.interval or (None, None)), each.not_positive]
                cells.append([*named, *title, *numbers, *row.states, each.note])
        return cells

    def _parts(self, measure: Measure, reading: Reading) -> dict[str, float | None]:
        parts = {"": reading.value}
        if self.definition.intervals and not measure.reads_channel:
            parts[", 95 % low"], parts[", 95 % high"] = reading.interval or (None, None)
        if measure.statistic == "geometric_mean":
            parts[", % of values ≤ 0"] = reading.not_positive
        return parts

    def _names(self) -> list[tuple[object, ...]]:
        values = [[row.entry.conditions.get(name, "") for row in self.rows] for name in self.conditions]
        return list(zip([row.entry.name for row in self.rows], *map(plain_numbers, values), strict=True))


def tube_rows(gatherer: Gatherer, definition: Definition, columns: Sequence[Measure]) -> list[TubeRow]:
    """These `columns` for each tube that the `definition` takes in."""

    def work(tube: Tube) -> tuple[tuple[Reading, ...], Provenance, str]:
        readings = tuple(measures.read(tube, columns))
        state = measures.provenance(tube, (measure.population for measure in columns))
        return readings, state, well_of(tube.name, tube.sample.keywords)

    entries = gatherer.entries(definition)
    return [
        TubeRow(entry, (Reading(None, note=str(found)),) * len(columns), None)
        if isinstance(found, FlowvizError)
        else TubeRow(entry, *found)
        for entry, found in zip(entries, gatherer.each(tuple(columns), entries, work), strict=True)
    ]


def work_out(gatherer: Gatherer, definition: TableDefinition) -> ResultTable:
    """The table that a `definition` describes, in the experiment that the `gatherer` reads."""
    rows, document = tube_rows(gatherer, definition, definition.columns), gatherer.document
    titles = [
        measures.measure_title(document.gates, measure, (row.readings[n] for row in rows))
        for n, measure in enumerate(definition.columns)
    ]
    return ResultTable(definition, document.condition_columns, titles, rows)
