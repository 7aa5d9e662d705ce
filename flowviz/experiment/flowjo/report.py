"""FlowJo's saved counts beside ours, with the reason for any difference."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from flowviz.cytometry.gates import Boolean, Ellipsoid, Gate, Polygon
from flowviz.cytometry.statistics import ALL_EVENTS
from flowviz.errors import FlowvizError
from flowviz.experiment.document import Document
from flowviz.experiment.edits.gates import following
from flowviz.experiment.flowjo.record import SavedPopulation, SavedSample, WorkspaceRecord, digest
from flowviz.experiment.names import natural_order
from flowviz.experiment.tube import Count, Tube
from flowviz.io.spreadsheet import csv_bytes

if TYPE_CHECKING:
    from pandas import DataFrame

CLOSE_SHARE, CLOSE_EVENTS = 0.005, 3
_COLUMNS = {
    "sample": "str",
    "population": "str",
    "flowjo_count": "Int64",
    "count": "Int64",
    "difference": "Int64",
    "status": "str",
    "explanation": "str",
}


class Status(StrEnum):
    EQUAL = "equal"
    CLOSE = "close"
    DIFFERENT = "different"
    EDITED = "edited since"
    UNSAVED = "no saved count"
    NOT_IMPORTED = "not imported"
    NOT_COUNTED = "not counted"
    MISSING = "file missing"


@dataclass(frozen=True)
class ReportRow:
    sample: str
    population: str  # its path in FlowJo
    flowjo_count: int | None
    count: int | None
    status: Status
    explanation: str = ""
    name: str = ALL_EVENTS  # the last part of the path
    depth: int = 0

    @property
    def difference(self) -> int | None:
        return None if self.count is None or self.flowjo_count is None else self.count - self.flowjo_count


def record_of(document: Document) -> WorkspaceRecord:
    """What the `document` keeps of its workspace. It is refused if it came from none."""
    if document.flowjo is None:
        raise FlowvizError(
            "This experiment did not come from a FlowJo workspace, so it has no import report."
        )
    return document.flowjo


def report_samples(document: Document) -> list[str]:
    """The ids of the workspace's samples: those that are here, then those whose files are missing."""
    here, awaited = {each.id for each in document.samples}, {each.entry.id for each in document.awaited}
    kept = here.union(awaited).intersection(record_of(document).samples)
    return sorted(kept, key=lambda key: (key in awaited, natural_order(key), key))


def report_rows(document: Document, tube_of: Callable[[str], Tube]) -> list[ReportRow]:
    """The `sample_rows` of all the `report_samples`. `tube_of` is the experiment's `tube`."""
    return [row for key in report_samples(document) for row in sample_rows(document, key, tube_of)]


def sample_rows(document: Document, key: str, tube_of: Callable[[str], Tube]) -> Iterator[ReportRow]:
    """All events, then each population that FlowJo has in the sample with the id `key`, as counted now."""
    record = record_of(document)
    saved = record.samples[key]
    populations = [each for each in record.populations if key in each.counts]
    tube, lost = None, "Its file has not been found. Add it, under any name, and it is linked."
    try:
        tube = tube_of(key) if any(entry.id == key for entry in document.samples) else None
    except FlowvizError as refusal:
        lost = str(refusal)
    if tube is None:
        yield ReportRow(saved.name, ALL_EVENTS, saved.count, None, Status.MISSING, lost)
        for each in populations:
            status = Status.NOT_IMPORTED if each.note else Status.MISSING
            yield ReportRow(
                saved.name, each.path, each.counts[key], None, status, each.note, each.name, each.depth
            )
        return
    total, file_name = tube.sample.n_events, PurePosixPath(tube.sample.name).name
    notes = [
        saved.note,
        f"Its file is {file_name}." if file_name != saved.name else "",
        "FlowJo counted another number of events." if saved.count not in (None, total) else "",
    ]
    yield ReportRow(
        tube.name, ALL_EVENTS, saved.count, total, _status(saved.count, total), " ".join(filter(None, notes))
    )
    comparison = _Comparison(tube, saved, {each.id: each for each in populations if each.id}, document)
    yield from map(comparison.row, populations)


def summary(rows: Sequence[ReportRow]) -> str:
    """The populations of a report in a sentence or two."""
    tally = Counter(row.status for row in rows if row.depth)
    compared = sum(tally[status] for status in (Status.EQUAL, Status.CLOSE, Status.DIFFERENT))
    words = {
        Status.CLOSE: f"Within {100 * CLOSE_SHARE:g} % or {CLOSE_EVENTS} events",
        Status.DIFFERENT: "Further off",
        Status.EDITED: "Edited since the import",
        Status.UNSAVED: "Without a saved count",
        Status.NOT_IMPORTED: "Not imported",
        Status.NOT_COUNTED: "Not counted",
        Status.MISSING: "In missing files",
    }
    first = (
        f"{tally[Status.EQUAL]:,} of {compared:,} counts equal FlowJo's."
        if compared
        else "No count to compare."
    )
    return " ".join(
        [first, *(f"{text}: {tally[status]:,}." for status, text in words.items() if tally[status])]
    )


def report_frame(rows: Iterable[ReportRow]) -> "DataFrame":
    import pandas as pd  # late, since the page starts without it

    return pd.DataFrame.from_records(list(map(_cells, rows)), columns=list(_COLUMNS)).astype(_COLUMNS)


def report_csv(rows: Iterable[ReportRow]) -> bytes:
    return csv_bytes([list(_COLUMNS), *map(_cells, rows)])


def _cells(row: ReportRow) -> list[object]:
    return [row.status.value if name == "status" else getattr(row, name) for name in _COLUMNS]


def _status(theirs: int | None, ours: int) -> Status:
    if theirs is None:
        return Status.UNSAVED
    if ours == theirs:
        return Status.EQUAL
    return Status.CLOSE if abs(ours - theirs) <= max(CLOSE_EVENTS, CLOSE_SHARE * theirs) else Status.DIFFERENT


@dataclass(frozen=True)
class _Comparison:
    tube: Tube
    saved: SavedSample
    populations: dict[str, SavedPopulation]  # by id
    document: Document

    def row(self, population: SavedPopulation) -> ReportRow:
        key, theirs = population.id, population.counts[self.tube.id]
        ours = self.tube.count(key) if key in self.tube.gates else Count(None, "Its gate has been deleted.")
        if key is None:
            status, explanation = Status.NOT_IMPORTED, population.note
        elif ours.events is None:
            status, explanation = Status.NOT_COUNTED, ours.reason
        elif (status := _status(theirs, ours.events)) in (Status.EQUAL, Status.UNSAVED):
            explanation = "FlowJo had not counted it when the workspace was saved." if theirs is None else ""
        elif explanation := self._edit(key):
            status = Status.EDITED
        else:
            explanation = self._cause(key, ours.events - (theirs or 0), status)
        return ReportRow(
            self.tube.name,
            population.path,
            theirs,
            ours.events,
            status,
            explanation,
            population.name,
            population.depth,
        )

    def _edit(self, key: str) -> str:
        gates = self.tube.gates
        for gate in gates.leading_to(key).gates:
            saved = self.populations.get(gate.id)
            if saved is None or digest(following(gate.shape)) not in saved.shapes:
                return f"The gate “{gates.population(gate.id).name}” has been changed since the import."
        if digest(self.tube.compensation) != self.saved.compensation:
            return "The sample's compensation has been changed since the import."
        return ""

    def _cause(self, key: str, difference: int, status: Status) -> str:
        gate = self.tube.gates.gate(key)
        inherited = {needed: self._difference(needed) for needed in gate.needs}
        worst = max(inherited, key=lambda needed: abs(inherited[needed]), default=None)
        above = ""
        if worst is not None and inherited[worst]:
            name = self.tube.gates.population(worst).name
            above = f"It depends on “{name}”, which differs by {inherited[worst]:+,}. "
        if isinstance(gate.shape, Boolean) or abs(difference) <= sum(map(abs, inherited.values())):
            return above.strip() or _STALE
        if status is Status.CLOSE:
            return above + _edge_rule(gate)
        return f"{above}{_edge_rule(gate)} {_STALE}"

    def _difference(self, key: str) -> int:
        theirs, ours = self.populations[key].counts[self.tube.id], self.tube.count(key).events
        return 0 if theirs is None or ours is None else ours - theirs


_STALE = "A larger difference can mean that FlowJo saved an old count: recalculate there, and save again."


def _edge_rule(gate: Gate) -> str:
    if isinstance(gate.shape, Ellipsoid):
        return "FlowJo counts an ellipse on binned data, by a rule that is not known. Here it is exact."
    if isinstance(gate.shape, Polygon) and not gate.shape.bins:
        return "FlowJo counts on binned data. This polygon names no bins that are known, so it is exact here."
    return "Events on the gate's edge can fall on either side, as FlowJo rounds their values differently."
