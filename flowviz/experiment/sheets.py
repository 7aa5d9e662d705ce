"""Sample sheets, and lists of markers and of controls: each gives an edit, and a report of what matched."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from flowviz.cytometry.channel import Channel
from flowviz.cytometry.compensation import quoted
from flowviz.cytometry.controls.names import names_unstained
from flowviz.cytometry.markers import detector_of
from flowviz.cytometry.roles import is_pulse_height
from flowviz.errors import FlowvizError
from flowviz.experiment.document import Document
from flowviz.experiment.edits.compensation import correct_control, mark_controls
from flowviz.experiment.edits.panel import set_markers
from flowviz.experiment.edits.samples import set_conditions
from flowviz.experiment.names import well_named, well_of, without_ending
from flowviz.experiment.tube import Tube
from flowviz.io.keyed_sheet import KeyedTable, Keys, keyed_table
from flowviz.io.sheet import readings

if TYPE_CHECKING:
    from pandas import DataFrame

_SAMPLE_HEADING = re.compile(
    r"(?:fcs|(?:fcs[\W_]*)?(?:file|sample|tube|well|name|path|\$?fil)s?)[\W_]*(?:names?|id)?", re.IGNORECASE
)
_CHANNEL_HEADING = re.compile(
    r"(?:fcs[\W_]*)?(?:channel|detector|parameter|(?:col)?name|\$?pnn|fluoro\w+|dye)s?[\W_]*(?:names?)?",
    re.IGNORECASE,
)
DETECTOR_HEADING = re.compile(r"(?:primary[\W_]*)?(?:channel|detector)s?", re.IGNORECASE)
_MARKER_HEADINGS = ("marker", "antigen", "target", "antibody", "label", "pns", "desc", "stain")
Spelling = Callable[[str], str]


@dataclass(frozen=True, repr=False)
class SheetReport:
    """What became of a sheet. Print it to read the same in words."""

    noun: str  # "sample", "control" or "channel"
    columns: tuple[str, ...]
    matched: tuple[str, ...]  # the names of those that had a row
    unmatched_rows: tuple[tuple[int, str], ...]  # the line and key of each row that matched nothing
    without_row: tuple[str, ...]  # the names of those that had none

    def __repr__(self) -> str:
        total = len(self.matched) + len(self.without_row)
        parts = [f"Read {', '.join(self.columns)} for {len(self.matched)} of {total} {self.noun}s."]
        if rows := [f"{key[:80] or 'no name'} (line {line})" for line, key in self.unmatched_rows]:
            parts.append(f"Rows that matched no {self.noun}: {_listed(rows)}.")
        if self.without_row:
            parts.append(f"{self.noun.capitalize()}s without a row: {_listed(self.without_row)}.")
        return " ".join(parts)


SheetEdit = tuple[Callable[[Document], Document], SheetReport]


def conditions_from_sheet(content: "bytes | DataFrame", tubes: Iterable[Tube]) -> SheetEdit:
    """The edit that gives samples their conditions, and its report. A sheet that names none is refused.

    Args:
        content: A CSV or Excel file's bytes, or a DataFrame. One column names the samples: by name or file
            name, with or without its ending or folder, by `$FIL`, or by well. The others are conditions.
        tubes: The samples that its rows may name, as from `Experiment.readable_tubes`.
    """
    table, names = _by_sample(content, tubes)
    return lambda document: set_conditions(document, table.values), _report("sample", table, names)


def controls_from_sheet(content: bytes, tubes: Sequence[Tube], before: Document) -> SheetEdit:
    """As `conditions_from_sheet`, for a sheet that gives each compensation control's own detector.

    So that a sample sheet with a column of channels is not taken for one, it is refused unless it lists an
    unstained tube, or all its tubes are controls in `before`. A choice that the user has made is kept.
    """
    table, names = _by_sample(content, tubes)
    column = next(filter(DETECTOR_HEADING.fullmatch, table.columns), "")
    listed = [tube for tube in tubes if table.values.get(tube.id, {}).get(column)]
    choices: dict[str, dict[str, object]] = {}
    for tube in listed:
        cell, channels = (
            table.values[tube.id][column],
            {each.name: each.name for each in tube.sample.channels},
        )
        if names_unstained(cell):
            choices[tube.id] = {"unstained": True}
        elif len(found := _channel_finder(channels)(cell)) == 1:
            choices[tube.id] = {"detector": found[0]}
        else:
            raise FlowvizError(f"{tube.name} has no detector “{cell[:80]}”.")
    has_unstained = len(table.columns) == 1 and any("unstained" in each for each in choices.values())
    if not listed or not (has_unstained or all(before.sample(tube.id).is_control for tube in listed)):
        raise FlowvizError("Its tubes are not compensation controls.")

    def edit(document: Document) -> Document:
        for key, chosen in choices.items():
            entry = document.sample(key)
            if entry.control is None:
                document = mark_controls(document, [key])
            if entry.control_choices.detector is None and entry.control_choices.unstained is None:
                document = correct_control(document, key, **chosen)
        return document

    table = KeyedTable([column], {key: table.values[key] for key in choices}, table.unmatched)
    return edit, _report("control", table, {key: names[key] for key in choices})


def _by_sample(content: "bytes | DataFrame", tubes: Iterable[Tube]) -> tuple[KeyedTable, dict[str, str]]:
    """The sheet's rows, and the samples' names, each by sample id."""
    names, files, recorded, wells = {}, {}, {}, {}
    for tube in tubes:
        names[tube.id], files[tube.id] = tube.name, tube.sample.name
        recorded[tube.id] = tube.sample.keywords.get("$FIL", "")
        wells[tube.id] = well_of(tube.sample.name, tube.sample.keywords)
    ways = [(names, spelling) for spelling in (str, _as_path, _in_folder)]
    ways += [(texts, _as_stem) for texts in (names, files, recorded)]
    ways += [(wells, well_named), (names, _as_words)]
    advice = "Name it by its full file name, or rename the samples so that they differ."
    table = keyed_table(readings(content), Keys("sample", names, _finder(ways), _SAMPLE_HEADING, advice))
    return table, names


def markers_from_sheet(content: "bytes | DataFrame", tubes: Iterable[Tube]) -> SheetEdit:
    """As `conditions_from_sheet`, for a column of channels and one of markers. Empty ones are skipped."""
    names = {channel.name: channel.name for tube in tubes for channel in tube.with_dyes.channels}
    keys = Keys("channel", names, _channel_finder(names), _CHANNEL_HEADING, "Write the channel's full name.")
    table = keyed_table(readings(content), keys)
    usual = [column for word in _MARKER_HEADINGS for column in table.columns if word in column.casefold()]
    if not usual and len(table.columns) > 1:
        raise FlowvizError(f"Any of {quoted(table.columns)} could hold the markers. Call one “marker”.")
    column = (usual or table.columns)[0]
    markers = {name: row[column] for name, row in table.values.items() if row[column].strip("-–")}
    report = _report("channel", KeyedTable([column], table.values, table.unmatched), names)
    return lambda document: set_markers(document, markers), report


def _report(noun: str, table: KeyedTable, names: Mapping[str, str]) -> SheetReport:
    matched = tuple(name for key, name in names.items() if key in table.values)
    left = tuple(name for key, name in names.items() if key not in table.values)
    return SheetReport(noun, tuple(table.columns), matched, tuple(table.unmatched), left)


def _listed(items: Sequence[str], most: int = 20) -> str:
    return ", ".join(items[:most]) + (f" and {len(items) - most} more" if len(items) > most else "")


def _finder(ways: Sequence[tuple[Mapping[str, str], Spelling]]) -> Callable[[str], Sequence[str]]:
    """Finds ids by a cell. Each way is a text for each id and how to spell it; the first that fits wins."""
    indexes: list[tuple[dict[str, list[str]], Spelling]] = []
    for texts, spelling in ways:
        indexes.append(({}, spelling))
        for key, text in texts.items():
            if spelled := spelling(text):
                indexes[-1][0].setdefault(spelled, []).append(key)
    return cache(lambda cell: next(filter(None, (index.get(spell(cell)) for index, spell in indexes)), []))


def _channel_finder(names: Mapping[str, str]) -> Callable[[str], Sequence[str]]:
    return _finder([(names, str), (names, _as_words), (names, _as_detector)])


def _as_path(text: str) -> str:
    """macOS stores accents apart from their letters, and spreadsheets do not."""
    plain = " ".join(unicodedata.normalize("NFKC", text).split()).removeprefix("'")
    return without_ending(plain.replace("\\", "/")).casefold()


def _in_folder(text: str) -> str:
    return "/".join(_as_path(text).split("/")[-2:])


def _as_stem(text: str) -> str:
    """Excel turns the name "007" into 7, and pandas makes that 7.0."""
    stem = _as_path(text).rpartition("/")[2]
    number = re.fullmatch(r"(\d+)(?:[.,]0+)?", stem)
    return (number[1].lstrip("0") or "0") if number else stem


def _as_words(text: str) -> str:
    """What "PE-Cy7-A" and R's "PE.Cy7.A" have in common. A sign that ends a word, as in "CD4-", is kept."""
    return re.sub(r"[-_.\s]+(?=[^\W_])", " ", _as_path(text))


def _as_detector(text: str) -> str:
    """A pulse's area may be named by its detector alone, as "PE" is for "PE-A"."""
    channel = Channel(0, text)
    return "" if is_pulse_height(channel) else _as_words(detector_of(channel))
