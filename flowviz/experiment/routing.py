"""The one way in: makes of each file what its content shows it to be, in any order of arrival."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count, takewhile
from typing import Literal

from flowviz.cytometry.gates.checks import MAX_TEXT
from flowviz.errors import FlowvizError
from flowviz.experiment import relinking
from flowviz.experiment.arrivals import Arrival, Shelf
from flowviz.experiment.document import Document
from flowviz.experiment.edits.samples import add_samples
from flowviz.experiment.event_tables import tables_of_events
from flowviz.experiment.experiment import Experiment
from flowviz.experiment.file_kinds import KINDS, Kind, kinds_of
from flowviz.experiment.history import MemoryStore
from flowviz.progress import tracked

FOLDER_COLUMN = "Folder"
UNKNOWN_KIND = "It is not a kind of file that flowviz opens."

# "broken" is a sample that cannot be read, and "waiting" a file that needs samples while there are none.
Fate = Literal["added", "linked", "used", "waiting", "left out", "broken"]


@dataclass(frozen=True)
class Line:
    """What became of one file."""

    name: str
    fate: Fate
    text: str = ""


@dataclass
class Routed:
    document: Document
    lines: dict[Arrival, Line] = field(default_factory=dict)
    first_sample: str = ""  # the id of the first that was picked or, from a folder, the first in order

    def note(self, arrival: Arrival, fate: Fate, text: str = "") -> None:
        self.lines[arrival] = Line(arrival.base_name if arrival.loose else arrival.name, fate, text)


def starts_an_experiment(arrival: Arrival) -> bool:
    """Whether the file holds a whole experiment, and so cannot join another."""
    return any(kind.start for kind in kinds_of(arrival))


def route(document: Document, arrivals: Sequence[Arrival], shelf: Shelf) -> Routed:
    """`document` with all that these files bring. A file that cannot be used changes nothing.

    A whole experiment among them takes the place of `document`, so give an empty one in that case.
    """
    routed, known = Routed(document), {entry.id for entry in document.samples}
    _start(routed, [each for each in arrivals if starts_an_experiment(each)])
    _link(routed, [each for each in arrivals if each not in routed.lines], shelf)
    rest = [each for each in arrivals if each not in routed.lines]
    tables = tables_of_events(rest)
    samples = [each for each in rest if each.is_sample or each in tables]
    linked = [each for each in arrivals if each in routed.lines and routed.lines[each].fate == "linked"]
    levels = zip(*(each.folders for each in (*samples, *linked) if not each.loose), strict=False)
    depth = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    _add(routed, samples, depth, shelf)
    new = (entry.id for entry in routed.document.samples if entry.id not in known)
    routed.first_sample = routed.first_sample or next(new, "")
    _apply(routed, [each for each in rest if each not in routed.lines], shelf)
    return routed


def _start(routed: Routed, wholes: list[Arrival]) -> None:
    for arrival in wholes:
        kind, start = next((kind, kind.start) for kind in kinds_of(arrival) if kind.start)
        try:
            if len(wholes) > 1:
                raise FlowvizError("Several experiments came together. Open one at a time.")
            routed.document = start(arrival)
            routed.note(arrival, "used", f"Opened as {kind.title}.")
        except FlowvizError as refusal:
            routed.note(arrival, "left out", str(refusal))


def _link(routed: Routed, arrivals: list[Arrival], shelf: Shelf) -> None:
    found = relinking.find_files(routed.document, arrivals, shelf.nearby)
    if found.files:  # a folder that brings the missing files brings again those that were found before
        present = filter(None, (shelf.path_of(entry.file) for entry in routed.document.samples))
        found.used.update(relinking.copies_of(present, arrivals))
    kept = {each: shelf.keep(each, each.base_name[-MAX_TEXT:]).file for each in set(found.files.values())}
    if kept:
        files = {identity: kept[arrival] for identity, arrival in found.files.items()}
        routed.document = relinking.link(routed.document, files, found.datasets)
    for arrival in [*(each for each in arrivals if each in found.used), *found.files.values()]:
        routed.note(arrival, "linked", found.remarks.get(arrival, ""))
    for identity in found.edited:
        edited = "It has the same events, but its keywords, and so perhaps its matrix, have been edited."
        routed.note(found.files[identity], "linked", edited)


def _add(routed: Routed, arrivals: list[Arrival], depth: int, shelf: Shelf) -> None:
    """`depth` counts the folders that all samples share. Any below those become a condition."""
    document, entries = routed.document, []
    present = [*document.samples, *(each.entry for each in document.awaited)]
    taken = {text for entry in present for text in (entry.id, entry.name)}
    awaited = {each.file.name for each in document.awaited}
    uses = Counter(each.base_name for each in arrivals)
    for arrival in tracked(arrivals):
        parts = [*arrival.folders[-1:] * (uses[arrival.base_name] > 1), arrival.base_name]
        stem = "/".join(parts)[-MAX_TEXT + 10 :] or "Sample"
        name = next(name for n in count(1) if (name := stem if n == 1 else f"{stem} ({n})") not in taken)
        try:
            entry = shelf.keep(arrival, name)
        except FlowvizError as refusal:
            routed.note(arrival, "broken", str(refusal))
            continue
        folder = "" if arrival.loose else "/".join(arrival.folders[depth:])[-MAX_TEXT:]
        entries.append(entry.but(conditions={FOLDER_COLUMN: folder} if folder else {}))
        taken.add(name)
        if arrival.loose:
            routed.first_sample = routed.first_sample or entry.id
        namesake = "It has the name of a missing file but other events, so it was added as a new sample."
        routed.note(arrival, "added", namesake if arrival.base_name in awaited else "")
    routed.document = add_samples(document, entries)


def _apply(routed: Routed, arrivals: list[Arrival], shelf: Shelf) -> None:
    """Sheets, matrices and gates, in the order of `KINDS`, once the samples are there."""
    experiment = Experiment(MemoryStore(routed.document), shelf.sample)
    kinds = {arrival: kinds_of(arrival) for arrival in arrivals}
    for arrival in sorted(
        arrivals, key=lambda each: ([KINDS.index(k) for k in kinds[each]][:1], each.folders, each.name)
    ):
        if not kinds[arrival]:
            routed.note(arrival, "left out", why_unknown(arrival))
        elif not experiment.document.samples:
            routed.note(arrival, "waiting", "It will be used when the experiment has samples.")
        else:
            routed.note(arrival, *_first_that_fits(kinds[arrival], experiment, arrival))
    routed.document = experiment.document


def why_unknown(arrival: Arrival) -> str:
    """For a file that the user picked, the reader's reason, which says what to do about it."""
    try:
        return UNKNOWN_KIND if not arrival.loose or arrival.sample else ""
    except FlowvizError as refusal:
        return str(refusal)


def _first_that_fits(kinds: Iterable[Kind], experiment: Experiment, arrival: Arrival) -> tuple[Fate, str]:
    refusals = []
    for kind in kinds:
        try:
            if kind.apply:
                return "used", f"Used as {kind.title}. {kind.apply(experiment, arrival)}"
        except FlowvizError as refusal:
            refusals.append(f"It cannot be used as {kind.title}. {refusal}")
    return "left out", " ".join(refusals)
