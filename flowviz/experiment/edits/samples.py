"""Edits to the list of samples, and to the experiment's name."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping

from flowviz.errors import FlowvizError
from flowviz.experiment.document import Document, OneSample, SampleEntry


def natural_order(name: str) -> list[str | int]:
    """A sort key that puts B2 before B10, and ignores case."""
    parts = re.split(r"(\d+)", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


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
    changed = {sample_id: change(document.sample(sample_id)) for sample_id in sample_ids}
    return document.but(samples=tuple(changed.get(entry.id, entry) for entry in document.samples))


def rename_sample(document: Document, sample_id: str, name: str) -> Document:
    return change_samples(document, [sample_id], lambda entry: entry.but(name=checked_name(name, "A sample")))


def set_dataset(document: Document, sample_id: str, dataset: int) -> Document:
    """With another dataset of the sample's file, counted from 0. Each dataset keeps its own matrix."""
    return change_samples(document, [sample_id], lambda entry: entry.but(dataset=dataset))


def set_conditions(document: Document, conditions: Mapping[str, Mapping[str, str]]) -> Document:
    """With these values, by sample id and then by column. A new column goes last; "" clears a value."""

    def annotated(entry: SampleEntry) -> SampleEntry:
        values = {**entry.conditions, **conditions[entry.id]}
        return entry.but(conditions={column: value for column, value in values.items() if value})

    columns = [*document.condition_columns, *(column for row in conditions.values() for column in row)]
    return change_samples(document, conditions, annotated).but(
        condition_columns=tuple(dict.fromkeys(columns))
    )
