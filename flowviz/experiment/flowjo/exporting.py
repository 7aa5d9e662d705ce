"""An experiment as a FlowJo workspace."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import PurePosixPath

from flowviz.cytometry.matrix_choice import compensate
from flowviz.cytometry.scales import AXIS_SCALES
from flowviz.errors import FlowvizError
from flowviz.experiment.document import Document
from flowviz.experiment.flowjo.conditions import GROUP_COLUMN, PERSONAL
from flowviz.experiment.tube import Tube
from flowviz.io.flowjo.restating import Shown
from flowviz.io.flowjo.writing import OutgoingSample, write_workspace


def export_workspace(document: Document, tubes: Iterable[Tube]) -> tuple[bytes, list[str]]:
    """The content of a .wsp for the `tubes` of `document`, and a sentence for each thing left out of it."""
    if not document.samples:
        raise FlowvizError("A FlowJo workspace needs at least one sample. Add the files first.")
    columns = [column for column in document.condition_columns if column != GROUP_COLUMN]
    refusals: list[str] = []
    content, notes = write_workspace(_usable(tubes, refusals), columns)
    if len(refusals) == len(document.samples):
        raise FlowvizError(refusals[0])
    notes += [f"A sample is left out. {refusal}" for refusal in refusals]
    if document.awaited:
        notes.append(f"Samples whose files are missing are left out: {len(document.awaited):,}.")
    return content, notes


def _usable(tubes: Iterable[Tube], refusals: list[str]) -> Iterator[OutgoingSample]:
    """Why each other tube cannot be compensated is added to `refusals`."""
    for tube in tubes:
        try:
            yield _outgoing(tube)
        except FlowvizError as refusal:
            refusals.append(refusal.naming(tube.name))


def _outgoing(tube: Tube) -> OutgoingSample:
    sample = tube.sample
    source = compensate(sample, tube.compensation)
    shown = {}
    for key, axis in tube.axes.items():
        with suppress(FlowvizError):  # another panel's channel
            chosen = AXIS_SCALES.get(axis.scale or "")
            is_set = chosen and len(axis.parameters_for(chosen)) == len(chosen.axis_parameters())
            scale = chosen(**axis.parameters_for(chosen)) if chosen and is_set else None
            shown[source.channel(key).index] = Shown(scale, axis.low, axis.high)
    # A workspace is often sent on without its files.
    keywords = {name: value for name, value in sample.keywords.items() if not PERSONAL.match(name)}
    keywords |= {"$PAR": str(len(sample.recorded_channels)), "$TOT": str(sample.n_events)}
    for channel in sample.recorded_channels:
        keywords |= {f"$P{channel.index + 1}N": channel.name, f"$P{channel.index + 1}S": channel.label}
    for column, value in tube.conditions.items():
        if column != GROUP_COLUMN and not (column.startswith("$") and column.upper() in keywords):
            keywords.pop(column.upper(), None)
            keywords[column] = value
    counts = {each.id: tube.count(each.id).events for each in tube.gates.populations}
    return OutgoingSample(
        tube.name,
        PurePosixPath(sample.name).name,
        sample,
        tube.compensation,
        tube.gates,
        {key: events for key, events in counts.items() if events is not None},
        shown,
        keywords,
        tube.conditions.get(GROUP_COLUMN, ""),
    )
