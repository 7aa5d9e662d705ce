"""Edits to the list of samples, and to the experiment's name."""

from collections.abc import Callable, Collection, Iterable, Mapping

from flowviz.cytometry.compensation import quoted
from flowviz.errors import FlowvizError
from flowviz.experiment.document import Document, Group, OneSample, SampleEntry
from flowviz.experiment.edits.results import follow_column
from flowviz.experiment.names import natural_order


def checked_name(name: str, what: str) -> str:
    """`name` without the spaces around it. `what` begins the refusal of an empty one, as in "A sample"."""
    if not name.strip():
        raise FlowvizError(f"{what} needs a name.")
    return name.strip()


def rename_experiment(document: Document, name: str) -> Document:
    return document.but(name=checked_name(name, "An experiment"))


def add_samples(document: Document, entries: Iterable[SampleEntry]) -> Document:
    """With these samples too, all in natural order. One whose id is already there stays as it is."""
    known = {entry.id for entry in document.samples}
    added = [entry for entry in entries if entry.id not in known]
    columns = [*document.condition_columns, *(column for entry in added for column in entry.conditions)]
    samples = sorted([*document.samples, *added], key=lambda entry: natural_order(entry.name))
    return document.but(samples=tuple(samples), condition_columns=tuple(dict.fromkeys(columns)))


def remove_samples(document: Document, sample_ids: Collection[str]) -> Document:
    """Without these samples and their overrides. Their matrices stay."""
    gone = {OneSample(sample=sample_id) for sample_id in sample_ids}
    return document.but(
        samples=tuple(entry for entry in document.samples if OneSample(sample=entry.id) not in gone),
        overrides=tuple(override for override in document.overrides if override.scope not in gone),
    )


def change_samples(
    document: Document, sample_ids: Iterable[str], change: Callable[[SampleEntry], SampleEntry]
) -> Document:
    """With `change` applied to each of these samples. One that is not in the experiment is refused."""
    entries = {entry.id: entry for entry in document.samples}
    changed = {key: change(entries.get(key) or document.sample(key)) for key in sample_ids}
    return document.but(samples=tuple(changed.get(entry.id, entry) for entry in document.samples))


def rename_sample(document: Document, sample_id: str, name: str) -> Document:
    return change_samples(document, [sample_id], lambda entry: entry.but(name=checked_name(name, "A sample")))


def accept_differences(document: Document, sample_ids: Iterable[str], accepted: bool = True) -> Document:
    """With these samples unflagged and counted as the rest are, although their labels or detectors differ."""
    return change_samples(document, sample_ids, lambda entry: entry.but(differences_accepted=accepted))


def set_dataset(document: Document, sample_id: str, dataset: int) -> Document:
    """With another dataset of the sample's file, counted from 0. Each dataset keeps its own matrix."""
    return change_samples(document, [sample_id], lambda entry: entry.but(dataset=dataset))


def set_conditions(document: Document, conditions: Mapping[str, Mapping[str, str]]) -> Document:
    """With these values, by sample id and then by column. "" clears a value.

    A column is found whatever its letter case, and a new one goes last.
    """
    columns = {column: column for column in document.condition_columns}
    folded = {column.casefold(): column for column in document.condition_columns}
    for column in (column for row in conditions.values() for column in row if column not in columns):
        columns[column] = folded.setdefault(column.casefold(), column)

    def annotated(entry: SampleEntry) -> SampleEntry:
        values = entry.conditions | {columns[name]: value for name, value in conditions[entry.id].items()}
        return entry.but(conditions={column: value for column, value in values.items() if value})

    return change_samples(document, conditions, annotated).but(
        condition_columns=tuple(dict.fromkeys(columns.values()))
    )


def add_column(document: Document, name: str) -> Document:
    """With an empty condition column, which goes last."""
    return document.but(condition_columns=(*document.condition_columns, _free_name(document, name)))


def rename_column(document: Document, column: str, name: str) -> Document:
    """With a condition column under another name. Adjusted gates, tables and plots follow it."""
    name = _free_name(document, name, column)
    return follow_column(_with_column_as(document, column, name), column, name)


def delete_column(document: Document, column: str) -> Document:
    """Without a condition column. Refused while a gate is adjusted for one of its groups."""
    gates = {gate.id: gate.name for gate in document.gates.gates}
    if adjusted := [gates[each.gate] for each in document.overrides if _is_group_of(each.scope, column)]:
        raise FlowvizError(
            f"The gate {quoted(adjusted[:1])} is adjusted for a group of {quoted([column])}. "
            "Reset that adjustment first, since deleting the column would change its counts."
        )
    return _with_column_as(document, column, "")


def _is_group_of(scope: OneSample | Group, column: str) -> bool:
    return isinstance(scope, Group) and scope.column == column


def _free_name(document: Document, name: str, own: str = "") -> str:
    name = checked_name(name, "A column")
    if any(name.casefold() == column.casefold() for column in document.condition_columns if column != own):
        raise FlowvizError(f"There is already a column called {quoted([name])}.")
    return name


def _with_column_as(document: Document, column: str, name: str) -> Document:
    """An empty `name` leaves the column out."""
    if column not in document.condition_columns:
        raise FlowvizError(f"This experiment has no condition column {quoted([column])}.")
    names = {each: name if each == column else each for each in document.condition_columns}
    samples = (
        entry.but(conditions={names[key]: value for key, value in entry.conditions.items() if names[key]})
        for entry in document.samples
    )
    overrides = (
        each.but(scope=each.scope.but(column=name)) if _is_group_of(each.scope, column) else each
        for each in document.overrides
    )
    columns = tuple(filter(None, names.values()))
    return document.but(samples=tuple(samples), condition_columns=columns, overrides=tuple(overrides))
