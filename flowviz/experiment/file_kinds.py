"""Every kind of file, other than events, that an experiment takes. A new kind is one entry in `KINDS`."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from flowviz.analysis import saved as saved_analysis
from flowviz.analysis.settings import Analysis
from flowviz.cytometry.matrix_choice import compensate
from flowviz.errors import FlowvizError
from flowviz.experiment import saving
from flowviz.experiment.arrivals import Arrival
from flowviz.experiment.document import Document
from flowviz.experiment.edits.compensation import set_matrix, store_matrix
from flowviz.experiment.edits.gate_import import import_analysis
from flowviz.experiment.edits.samples import set_conditions
from flowviz.experiment.event_tables import TABLE_ENDINGS
from flowviz.experiment.experiment import Experiment
from flowviz.experiment.flowjo.importing import import_workspace
from flowviz.experiment.sheets import DETECTOR_HEADING, controls_from_sheet
from flowviz.io import limits
from flowviz.io.flowjo.reading import ENDINGS, looks_like_workspace
from flowviz.io.gatingml.vocabulary import MAX_BYTES
from flowviz.io.matrix import read_matrix
from flowviz.io.sheet import MAX_SHEET_BYTES, readings

_MOST_ANALYSIS_BYTES = 8 << 20
_MARKER_HEADING = re.compile(
    r"(?<![a-z])(marker|antigen|target|antibod|label|pns|desc|stains?\b)", re.IGNORECASE
)


@dataclass(frozen=True)
class Kind:
    """A file that several kinds recognise is tried as each in turn. They refuse with a FlowvizError.

    Attributes:
        title: How the summary names it, as in "a sample sheet".
        recognises: Whether a file could be one, judged quickly and with no samples to go by.
        apply: Edits the experiment, which already has the new samples, and says what it did.
        start: In place of `apply`, for a file that holds a whole experiment. Its samples are `awaited`,
            and the router finds their files.
    """

    title: str
    recognises: Callable[[Arrival], bool]
    apply: Callable[[Experiment, Arrival], str] | None = None
    start: Callable[[Arrival], Document] | None = None


def kinds_of(file: Arrival) -> list[Kind]:
    return [] if file.is_sample else [kind for kind in KINDS if kind.recognises(file)]


def _has_format(name: str, file: Arrival) -> bool:
    return re.match(rb'\W*format"\s*:\s*"' + name.encode(), file.head) is not None


def _is_table(file: Arrival) -> bool:
    return file.suffix in (*TABLE_ENDINGS, ".xlsx", ".xlsm", ".xls")


def _table(file: Arrival) -> bytes:
    return file.content(MAX_SHEET_BYTES + 1)


def _is_matrix(file: Arrival) -> bool:
    with suppress(FlowvizError):
        return file.suffix in TABLE_ENDINGS and bool(read_matrix(file.content(limits.MAX_MATRIX_BYTES + 1)))
    return False


def _load_matrix(experiment: Experiment, file: Arrival) -> str:
    """One that only lies in a folder may be a draft or another day's, and would change every count."""
    matrix, name = read_matrix(_table(file)), file.base_name[-100:]
    tubes, fitting, refusal = list(experiment.readable_tubes()), [], FlowvizError("No sample can be read.")
    for tube in tubes:
        try:
            compensate(tube.sample, matrix)
            fitting.append(tube)
        except FlowvizError as error:
            refusal = error
    if not fitting:
        raise refusal
    if not file.loose:
        experiment.edit(lambda document: store_matrix(document, matrix, name)[0], "Keep a matrix")
        return "It was kept, but not applied. Open it by itself to compensate the samples with it."
    experiment.edit(lambda document: set_matrix(document, fitting, matrix, name), "Load a matrix")
    return f"It now compensates {len(fitting):,} of {len(tubes):,} samples."


def _first_cells(file: Arrival) -> list[str]:
    """Those of a table's first rows, among which are its headings. Empty for any other file."""
    with suppress(FlowvizError):
        rows = [row for sheet in readings(_table(file)) for row in sheet.rows[:10]] if _is_table(file) else []
        return [cell for row in rows for cell in row.cells]
    return []


def _lists_markers(file: Arrival) -> bool:
    texts = _first_cells(file)
    names_files = any(text.lower().endswith(".fcs") for text in texts)  # as a sheet of controls does
    return any(map(_MARKER_HEADING.search, texts)) and not names_files


def _lists_controls(file: Arrival) -> bool:
    return any(map(DETECTOR_HEADING.fullmatch, _first_cells(file)))


def _load_controls(experiment: Experiment, file: Arrival) -> str:
    edit, report = controls_from_sheet(_table(file), list(experiment.readable_tubes()), experiment.document)
    experiment.edit(edit, "Load a list of controls")
    return str(report)


def _load_markers(experiment: Experiment, file: Arrival) -> str:
    if any(channel.marker for channel in experiment.document.panel) and not file.loose:
        raise FlowvizError("The experiment has markers already. Open this file by itself to replace them.")
    return str(experiment.load_markers(_table(file)))


def _load_sheet(experiment: Experiment, file: Arrival) -> str:
    """One that only lies in a folder replaces no value, such as a correction saved with the experiment."""
    before = {entry.id: entry.conditions for entry in experiment.document.samples}
    report, annotated = experiment.annotate(_table(file)), experiment.document
    if file.loose or experiment.edit(lambda document: set_conditions(document, before), "Keep") is annotated:
        return str(report)
    return f"{report} Where a sample had another value already, that was kept."


def _check_free_of_gates(experiment: Experiment, file: Arrival) -> None:
    if experiment.document.gates.gates and not file.loose:
        raise FlowvizError("The experiment has gates already. Open this file by itself to replace them.")


def _load_gates(experiment: Experiment, file: Arrival) -> str:
    _check_free_of_gates(experiment, file)
    return experiment.load_gates(file.content(MAX_BYTES + 1))


def _is_workspace(file: Arrival) -> bool:
    """A template or a FlowJo 9 file that only lies in a folder does not keep the folder from opening."""
    return file.suffix == ".wsp" or (
        file.loose and (file.suffix in ENDINGS or looks_like_workspace(file.head))
    )


def analysis_in(file: Arrival) -> Analysis:
    return saved_analysis.load_analysis(file.content(_MOST_ANALYSIS_BYTES))


def _load_analysis(experiment: Experiment, file: Arrival) -> str:
    _check_free_of_gates(experiment, file)
    analysis, tubes, onto = analysis_in(file), list(experiment.readable_tubes()), []
    for tube in tubes:
        with suppress(FlowvizError):  # a tube of another panel keeps its compensation
            compensate(tube.sample, analysis.view.plane.compensation)
            onto.append(tube)
    experiment.edit(partial(import_analysis, analysis=analysis, tubes=tubes, onto=onto), "Load an analysis")
    return "Its gates, scales and compensation were loaded."


ANALYSIS = Kind("a saved analysis", partial(_has_format, saved_analysis.FORMAT), _load_analysis)

# In the order in which they are applied.
KINDS = [
    Kind(
        "a saved experiment",
        partial(_has_format, saving.FORMAT),
        start=lambda file: saving.read_manifest(Path(str(file.path))),
    ),
    Kind(
        "a FlowJo workspace",
        _is_workspace,
        start=lambda file: import_workspace(Path(str(file.path)), file.base_name),
    ),
    Kind("a spillover matrix", _is_matrix, _load_matrix),
    Kind("a list of markers", _lists_markers, _load_markers),
    Kind("a list of controls", _lists_controls, _load_controls),
    Kind("a sample sheet", _is_table, _load_sheet),
    Kind("Gating-ML", lambda file: re.search(rb"<(\w+:)?Gating-ML\b", file.head) is not None, _load_gates),
    ANALYSIS,
]
