"""The experiment that the page, the commands and the library all work on."""

import logging
import os
import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from flowviz.analysis.settings import ModeOptions
from flowviz.cytometry.gates import GateSet, Shape
from flowviz.cytometry.inline import inline_table
from flowviz.cytometry.matrix_choice import compensate
from flowviz.errors import FlowvizError
from flowviz.experiment import exporting, runs, saving, tables
from flowviz.experiment.definitions import TableDefinition
from flowviz.experiment.document import Document
from flowviz.experiment.edits.gate_adjustment import NewLimits, adjust_gate, gate_at, scope_named
from flowviz.experiment.edits.gate_import import gate_file_summary, import_gate_file
from flowviz.experiment.edits.gates import reset_override
from flowviz.experiment.edits.modes import Numbers, keep_modes
from flowviz.experiment.flags import flags_of
from flowviz.experiment.flowjo.exporting import export_workspace
from flowviz.experiment.flowjo.report import report_frame, report_rows
from flowviz.experiment.gathering import Gatherer
from flowviz.experiment.history import Step, Store
from flowviz.experiment.lookup import population_named
from flowviz.experiment.pooling import SharedModes, chosen_entries, shared_modes
from flowviz.experiment.resolver import resolver_of
from flowviz.experiment.result_tables import work_out
from flowviz.experiment.roster import Roster
from flowviz.experiment.sheets import SheetReport, conditions_from_sheet, markers_from_sheet
from flowviz.experiment.suggestions import suggest_table
from flowviz.experiment.survey import OpenSample, Survey
from flowviz.experiment.tube import ChannelKey, Tube
from flowviz.experiment.validation import validated
from flowviz.io.gatingml import read_gate_file
from flowviz.io.gatingml.gate_file import GateFile
from flowviz.io.sheet import content_of

if TYPE_CHECKING:
    from pandas import DataFrame

Edit = Callable[[Document], Document]


class Experiment:
    """Samples with their conditions, panel, matrices and gates. `flowviz.open_experiment` makes one.

    Args:
        store: Keeps the document and its undo history.
        open_sample: Gives the events of a sample's `file` and `dataset`. Results are cached by the object
            that it returns, so it should return the same one each time.
        path_of: Gives where a sample's `file` is on the disk, or None if it was made in memory.

    Attributes:
        report: What `open_experiment` did with each file that it was given, in words.
    """

    def __init__(
        self, store: Store, open_sample: OpenSample, path_of: Callable[[str], Path | None] = lambda _: None
    ) -> None:
        self.report = ""
        self._path_of = path_of
        self._store = store
        self._open_sample = open_sample
        self._roster: Roster | None = None

    def __repr__(self) -> str:
        document = self.document
        sizes = f"samples={len(document.samples)}, populations={len(document.gates.populations)}"
        return f"Experiment({document.name!r}, {sizes})"

    def _repr_html_(self) -> str:
        document = self.document
        sizes = f"{len(document.samples):,} samples and {len(document.gates.populations):,} populations"
        return inline_table(f"{document.name}: {sizes}", self.to_frame())

    def to_frame(self) -> "DataFrame":
        """A row for each sample, with its name and its conditions. It opens no file."""
        import pandas as pd  # late, since the page starts without it

        document = self.document
        columns = document.condition_columns
        rows = [[entry.name, *map(entry.conditions.get, columns)] for entry in document.samples]
        return pd.DataFrame(rows, columns=["sample", *columns])

    @property
    def document(self) -> Document:
        """The latest revision, whoever made it."""
        return self._store.read()[1]

    def tube(self, sample_id: str) -> Tube:
        """The sample with this id, with its gates, scales and compensation as they now stand."""
        return self._tube(self.document, sample_id)

    def tubes(self) -> Iterator[Tube]:
        """Every sample in order, all from one revision. Each file is opened when its turn comes."""
        document = self.document
        return (self._tube(document, entry.id) for entry in document.samples)

    def readable_tubes(self) -> Iterator[Tube]:
        """As `tubes`, without those whose file is missing or damaged."""
        document = self.document
        for entry in document.samples:
            with suppress(FlowvizError):
                yield self._tube(document, entry.id)

    @property
    def roster(self) -> Roster:
        """The latest revision's samples, side by side."""
        return self._roster_of(self.document)

    def flags(self) -> dict[str, list[str]]:
        """What deserves a second look, such as swapped labels or one file given twice, by sample id."""
        roster = self.roster
        runs.check_runs(roster)
        return {entry.id: found for entry in roster.document.samples if (found := flags_of(roster, entry))}

    def unsteady_stretches(self) -> "DataFrame":
        """A row for each clog, burst or shift of signal in each sample's run."""
        return runs.runs_table(self.roster)

    def gate_steady_flow(self, above_gates: bool = False) -> None:
        """Make the gate "Steady flow", which leaves out each sample's unsteady stretches, or update it.

        Args:
            above_gates: Whether to put all other gates beneath it. Otherwise their counts do not change.
        """

        def gated(document: Document) -> Document:
            document = runs.gate_steady_flow(document, self._roster_of(document))
            return runs.move_under_steady_flow(document) if above_gates else document

        self.edit(gated, "Gate the steady flow")

    def annotate(self, sheet: "str | os.PathLike[str] | bytes | DataFrame") -> SheetReport:
        """Give the samples conditions, as one change, and report the rows and samples that did not match.

        Args:
            sheet: A CSV or Excel file, as its path or its content, or a DataFrame. One column names the
                samples, by name, `$FIL` or well. The others become condition columns.
        """
        edit, report = conditions_from_sheet(content_of(sheet), self.readable_tubes())
        self.edit(edit, "Load a sample sheet")
        return report

    def load_markers(self, sheet: "str | os.PathLike[str] | bytes | DataFrame") -> SheetReport:
        """Name the channels' markers for all samples, as one change, and report what did not match.

        Args:
            sheet: As for `annotate`, with a column of channels and a column of markers.
        """
        edit, report = markers_from_sheet(content_of(sheet), self.readable_tubes())
        self.edit(edit, "Load markers")
        return report

    def load_gates(self, source: str | os.PathLike[str] | bytes | GateSet, label: str = "Load gates") -> str:
        """Put these gates in place of the present ones, as one change that can be undone.

        A matrix that comes with the gates becomes the samples' where it can. Where it cannot, the gates
        are pinned to it, and `counts` says so. It returns what was loaded, left out or assumed, in words.

        Args:
            source: A Gating-ML file, as its path or its content, or the gates that `read_gates` gave.
                Cytobank's gates that are tailored to one file become that sample's overrides.
            label: Names the change for Undo.
        """
        found = GateFile(source) if isinstance(source, GateSet) else read_gate_file(source)
        tubes = list(self.readable_tubes())
        summary = gate_file_summary(self.document, found, tubes)
        self.edit(lambda document: import_gate_file(document, found, tubes), label)
        return summary

    def flowjo_report(self) -> "DataFrame":
        """For an experiment from a FlowJo workspace, a row for each population of each of its samples.

        The columns are sample, population, flowjo_count, count, difference, status and explanation.
        """
        return report_frame(report_rows(self.document, self.tube))

    def export_flowjo(self, path: str | os.PathLike[str]) -> list[str]:
        """Write a FlowJo workspace, and return a sentence for each thing that it cannot hold.

        Args:
            path: Ends in ".wsp". The samples' files are not copied, so put it in their folder.
        """
        content, notes = export_workspace(self.document, self.tubes())
        self._write(path, iter([content]))
        for note in notes:
            logging.getLogger(__name__).warning("%s", note)
        return notes

    def adjust_gate(
        self,
        population: str,
        to: NewLimits | Shape,
        *,
        sample: str | None = None,
        group: tuple[str, object] | None = None,
    ) -> None:
        """Change a gate for one sample or one group or, with neither, for all that have no adjustment.

        Args:
            population: Its path, as in `counts`, or its name if no other has that.
            to: New ends by channel, in original units, such as `{"CD4": (1500, None)}`. None leaves a
                rectangle's side open, and a polygon or an ellipse is stretched to the ends. A quadrant
                takes one number for a channel. It can also be a whole new shape.
            sample: A sample's name.
            group: A condition column and a value, such as `("Treatment", "Stim-A")`.
        """

        def adjusted(document: Document) -> Document:
            gate, scope = gate_at(document.gates, population), scope_named(document, sample, group)
            return adjust_gate(document, self.tube, gate, to, scope)

        self.edit(adjusted, f"Move {population}")

    def reset_gate(
        self, population: str, *, sample: str | None = None, group: tuple[str, object] | None = None
    ) -> None:
        """Remove a gate's adjustment for one sample or one group or, with neither, all its adjustments.

        Args:
            population: As for `adjust_gate`.
            sample: A sample's name.
            group: A condition column and a value.
        """

        def reset(document: Document) -> Document:
            gate = gate_at(document.gates, population)
            return reset_override(document, gate.id, scope_named(document, sample, group))

        self.edit(reset, f"Reset {population}")

    def find_modes(
        self,
        population: str | None = None,
        channels: Sequence[ChannelKey] | None = None,
        *,
        sample: str | None = None,
        together: bool = True,
    ) -> SharedModes:
        """Search the tubes of one panel together, without the controls, so that a mode is the same in each.

        Args:
            population: The path or name of the one to search. By default, all events.
            channels: Names, labels or positions. By default, every stain.
            sample: The name of a tube, whose panel is searched. By default, the panel with the most tubes.
            together: False searches that one tube alone.
        """
        roster, keys = self.roster, [channels] if isinstance(channels, str) else channels
        key = population_named(roster.document.gates, population)
        entries, options = chosen_entries(roster, sample, together), ModeOptions.parse({"channels": keys})
        return shared_modes(lambda each: self._tube(roster.document, each), entries, key, options)

    def keep_modes(self, found: SharedModes, names: Mapping[str, Numbers]) -> None:
        """Add modes to the gate tree, beneath the population that was searched, as one change.

        Args:
            found: What `find_modes` gave.
            names: Each new population's name, and the number of its mode or a list of those to merge.
        """
        self.edit(lambda document: keep_modes(document, found.summary, found.parent, names), "Keep modes")

    def counts(self, percent_of: str | None = None) -> "DataFrame":
        """A row for each population of each sample, with the sample's conditions in the last columns.

        The others are sample, population (a path, or "All events"), count, percent_of_parent,
        percent_of_total, their 95 % counting intervals (count_low, count_high and so on), compensation,
        pinned, adjusted, and a note, which says why a count is missing or how the sample's labels or
        detectors differ from the rest.

        Args:
            percent_of: A population's path or name. Those within it get a percent_of_ancestor too.
        """
        ancestor = population_named(self.document.gates, percent_of)
        rows = ((tube, row) for tube in self.tubes() for row in tables.count_rows(tube, ancestor).values())
        return tables.data_frame(rows, tables.count_columns(bool(ancestor)), self.document.condition_columns)

    def statistics(
        self,
        channels: ChannelKey | Sequence[ChannelKey],
        percentiles: Sequence[float] = (),
        percent_of: str | None = None,
    ) -> "DataFrame":
        """As `counts`, with a row for each channel too: its median, mean, robust_cv and geometric_mean.

        The robust CV is in percent. The geometric mean leaves out values of zero or less, and
        percent_not_positive says how many those were.

        Args:
            channels: Names, labels or positions. Their values are compensated, and in original units.
                A channel that no sample has is refused.
            percentiles: From 0 to 100. Each gets a column, such as percentile_95.
            percent_of: As for `counts`.
        """
        keys = [channels] if isinstance(channels, str | int) else list(channels)
        for key in keys:
            if refusal := _lacked_by_all(self.tubes(), key):
                raise refusal
        ancestor = population_named(self.document.gates, percent_of)
        columns = tables.statistics_columns(percentiles, bool(ancestor))
        rows = (
            (tube, row)
            for tube in self.tubes()
            for row in tables.statistics_rows(tube, keys, percentiles, ancestor)
        )
        return tables.data_frame(rows, columns, self.document.condition_columns)

    def table(self, definition: TableDefinition | None = None, long: bool = False) -> "DataFrame":
        """A table of the Results page, with the same headings as when it is saved there.

        Args:
            definition: Its columns and tubes. By default, those that the page shows first.
            long: Whether each number gets a row of its own, in place of each tube.
        """
        import pandas as pd  # late, since the page starts without it

        gatherer = Gatherer(self.roster)
        chosen = definition or next(iter(gatherer.document.tables), None) or suggest_table(gatherer)
        table = work_out(gatherer, chosen)
        headings, *rows = table.long() if long else table.wide()
        return pd.DataFrame(rows, columns=list(map(str, headings)))

    def save(self, path: str | os.PathLike[str], events: bool = True) -> None:
        """Write the whole experiment as one file, which `open_experiment` and the page open.

        Args:
            path: By custom, it ends in ".flowviz".
            events: Whether the samples' files go in too. If not, they are looked for when it is opened.
        """
        self._write(path, self.saved_chunks(events))

    def saved_chunks(self, events: bool = True) -> Iterator[bytes]:
        """What `save` writes, piece by piece."""
        return saving.saved_chunks(self.document, self._open_sample, self._path_of, events)

    def export_events(
        self,
        path: str | os.PathLike[str],
        population: str | None = None,
        sample: str | None = None,
        all_keywords: bool = False,
    ) -> None:
        """Write a population's events as FCS 3.1, uncompensated and with the matrix that is in force.

        Args:
            path: Ends in ".fcs" for one tube, or in ".zip" for a file from each. With ".csv", one tube's
                events are written as a table, and are compensated.
            population: Its path or its name. By default, all events.
            sample: The name of the one tube to export. By default, all of them.
            all_keywords: Whether to keep keywords that may be personal, such as the operator and dates.
        """
        key, ending = population_named(self.document.gates, population), Path(path).suffix.lower()
        tubes = [self.tube(entry.id) for entry in self.document.samples if sample in (None, entry.name)]
        if sample is not None and not tubes:
            raise FlowvizError(f"This experiment has no sample called {sample!r:.100}.")
        if ending == ".zip":
            self._write(path, exporting.population_zip(tubes, key, all_keywords))
            if note := exporting.left_out(tubes, key):
                logging.getLogger(__name__).warning("%s", note)
        elif ending == ".fcs" and len(tubes) == 1:
            self._write(path, exporting.population_fcs(tubes[0], key, all_keywords))
        elif ending == ".csv" and len(tubes) == 1:
            self._write(path, exporting.population_csv(tubes[0], key))
        else:
            raise FlowvizError(
                "Give a path that ends in .zip, or else one in .fcs or .csv and a single sample's name."
            )

    def _write(self, path: str | os.PathLike[str], chunks: Iterator[bytes]) -> None:
        exporting.write_file(path, chunks, (self._path_of(entry.file) for entry in self.document.samples))

    def edit(self, function: Edit, label: str) -> Document:
        """Make one change that can be undone, and return the new document. A refusal changes nothing.

        Args:
            function: Is given the latest document, and returns the changed one. `flowviz.experiment.edits`
                has the usual ones. It may read this experiment, but not edit it.
            label: Names the change for Undo, such as "Move T cells".
        """
        with self._store.lock():
            history, before = self._store.read()
            after = validated(function(before), before)
            if after == before:
                return before
            history = history.then(Step(label, secrets.token_hex(8)))
            self._store.write(history, after.but(revision=history.revision))
            return self.document

    @property
    def undo_label(self) -> str | None:
        """The change that `undo` would take back, or None if there is none."""
        return self._store.read()[0].undo_label

    @property
    def redo_label(self) -> str | None:
        """The change that `redo` would make again, or None if there is none."""
        return self._store.read()[0].redo_label

    def undo(self) -> str | None:
        """Take back the last change, and return its label. With none, do nothing and return None."""
        return self._move(-1)

    def redo(self) -> str | None:
        """Make the last undone change again, and return its label. With none, return None."""
        return self._move(+1)

    def _move(self, by: int) -> str | None:
        with self._store.lock():
            history, _ = self._store.read()
            label = history.undo_label if by < 0 else history.redo_label
            if label is not None:
                self._store.write(history.moved(by))
            return label

    def _tube(self, document: Document, sample_id: str) -> Tube:
        resolver = resolver_of(document)
        return resolver.tube(resolver.entry(sample_id), self._roster_of(document))

    def _roster_of(self, document: Document) -> Roster:
        if (roster := self._roster) is None or roster.document is not document:
            roster = self._roster = Roster(document, Survey(self._store, self._open_sample))
        return roster


def _lacked_by_all(tubes: Iterator[Tube], channel: ChannelKey) -> FlowvizError | None:
    first = None
    for tube in tubes:
        try:
            compensate(tube.sample, tube.compensation).channel(channel)
        except FlowvizError as refusal:
            first = first or refusal
        else:
            return None
    return first
