"""Giving a saved experiment's awaited samples their files."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import chain
from pathlib import Path

from flowviz.errors import FlowvizError
from flowviz.experiment.arrivals import Arrival
from flowviz.experiment.document import Document, FileIdentity, Override
from flowviz.experiment.edits.samples import add_samples
from flowviz.experiment.flowjo.linking import find_described
from flowviz.experiment.saving import events_digest, file_digest, plain_name


@dataclass
class Matches:
    files: dict[FileIdentity, Arrival] = field(default_factory=dict)
    edited: set[FileIdentity] = field(default_factory=set)  # the same name and events, but other keywords
    used: set[Arrival] = field(default_factory=set)  # with any further copies
    datasets: dict[FileIdentity, int] = field(default_factory=dict)  # where only the file tells which it is
    remarks: dict[Arrival, str] = field(default_factory=dict)


def find_files(
    document: Document, given: Iterable[Arrival], nearby: Callable[[], Iterable[Arrival]]
) -> Matches:
    """A file matches by its content under any name, or else by its name and its events together.

    A FlowJo workspace's file matches by its keywords.
    """
    given = list(given)
    found = _by_digest({each.file for each in document.awaited if not each.file.described}, given, nearby)
    for identity, match in find_described((each.file for each in document.awaited), given, nearby).items():
        found.files[identity], found.datasets[identity] = match.arrival, match.sample.dataset
        found.used.add(match.arrival)
        if not match.evidence.name:
            by = "keywords" if any(match.evidence) else "number of events and its channels alone"
            found.remarks[match.arrival] = f"Linked under another name, by its {by}."
    return found


def _by_digest(
    wanted: set[FileIdentity], given: list[Arrival], nearby: Callable[[], Iterable[Arrival]]
) -> Matches:
    found = Matches()
    sizes = {each.size for each in wanted if each.sha256}
    by_content: dict[str, list[FileIdentity]] = {}
    by_name: dict[str, list[FileIdentity]] = {}
    for identity in wanted:
        by_content.setdefault(identity.sha256, []).append(identity)
        by_name.setdefault(identity.name.casefold(), []).append(identity)

    def while_needed() -> Iterable[Arrival]:
        for arrival in nearby() if len(found.files) < len(wanted) else ():
            yield arrival
            if len(found.files) == len(wanted) and not found.edited:
                return

    for arrival in chain(given, while_needed()) if wanted else ():
        with suppress(FlowvizError, OSError):  # it is not one of them
            path = arrival.path
            if path and path.stat().st_size in sizes and (same := by_content.get(file_digest(path))):
                found.files |= {
                    each: arrival for each in same if each in found.edited or each not in found.files
                }
                found.edited.difference_update(same)
                found.used.add(arrival)
            elif named := by_name.get(plain_name(arrival.name).casefold()):
                digest = events_digest(arrival.sample)
                for identity in (each for each in named if each.events == digest):
                    found.used.add(arrival)
                    if found.files.setdefault(identity, arrival) is arrival and identity.sha256:
                        found.edited.add(identity)
    return found


def copies_of(paths: Iterable[Path], arrivals: Iterable[Arrival]) -> list[Arrival]:
    """The arrivals that have the same content as one of these files."""
    by_size: dict[int, list[Path]] = {}
    for path in paths:
        by_size.setdefault(path.stat().st_size, []).append(path)
    digest = cache(file_digest)
    return [
        each
        for each in arrivals
        if each.path
        and any(digest(each.path) == digest(path) for path in by_size.get(each.path.stat().st_size, ()))
    ]


def link(
    document: Document, files: Mapping[FileIdentity, str], datasets: Mapping[FileIdentity, int]
) -> Document:
    """With the awaited samples of these files among its samples, and their own shapes for gates."""
    linked = [each for each in document.awaited if each.file in files]
    document = document.but(awaited=tuple(each for each in document.awaited if each.file not in files))
    entries = [each.entry.but(file=files[each.file]) for each in linked]
    for n, each in enumerate(linked):
        if dataset := datasets.get(each.file):
            matrices = {dataset: each.entry.matrix} if each.entry.matrix else {}
            entries[n] = entries[n].but(dataset=dataset, matrices=matrices)
    document = add_samples(document, entries)
    overrides = [override for each in linked for override in each.overrides]
    if not _fit(document, overrides):  # a gate was deleted or replaced while they waited
        overrides = [override for override in overrides if _fit(document, [override])]
    return document.but(overrides=(*document.overrides, *overrides))


def _fit(document: Document, overrides: list[Override]) -> bool:
    with suppress(FlowvizError):
        Document.parse({**dict(document), "overrides": (*document.overrides, *overrides)})
        return True
    return False
