"""An experiment from files, folders, zips or samples, kept in memory."""

import os
import weakref
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from flowviz import io
from flowviz.cytometry.gates.checks import MAX_TEXT
from flowviz.cytometry.sample import Sample
from flowviz.errors import FlowvizError
from flowviz.experiment.document import Document, SampleEntry
from flowviz.experiment.edits.samples import add_samples
from flowviz.experiment.event_tables import Opened, names_its_rows, only_events
from flowviz.experiment.experiment import Experiment
from flowviz.experiment.history import MemoryStore
from flowviz.io.fcs_text import is_fcs
from flowviz.io.table_layout import NotATableError, find_layout

Source = str | os.PathLike[str] | Sample
_TABLES = (".csv", ".tsv", ".txt")


def open_experiment(source: Source | Iterable[Source]) -> Experiment:
    """Open samples as one experiment, in natural order. Nothing is written to their files.

    Args:
        source: A folder, a zip, a file, a `Sample`, or a list of any of these. A folder gives the samples
            that lie directly in it or, if there are none, those in its subfolders. Sample sheets, marker
            lists and matrices in a folder or a zip are passed over.
    """
    sources = [source] if isinstance(source, str | os.PathLike | Sample) else list(source)
    with ExitStack() as copies:
        found = [pair for each in sources for pair in _samples(each, copies)]
        if not found:
            raise FlowvizError("An experiment needs at least one sample. Give a folder, a zip or some files.")
        only = Path(sources[0]) if len(sources) == 1 and not isinstance(sources[0], Sample) else None
        experiment = _experiment(found, (only and only.resolve().stem) or Document().name)
        weakref.finalize(experiment, copies.pop_all().close)
        return experiment


def experiment_of(samples: Sequence[Sample]) -> Experiment:
    """An experiment of samples that are already open. They keep their order and names; ids count from 0."""
    entries = [
        SampleEntry(id=str(n), file=str(n), dataset=each.dataset, name=each.name[-MAX_TEXT:] or "Sample")
        for n, each in enumerate(samples)
    ]
    return Experiment(MemoryStore(Document(samples=tuple(entries))), lambda file, _: samples[int(file)])


def _experiment(found: list[tuple[Sample, Path | None]], name: str) -> Experiment:
    """Each sample's id and file reference are its name, which is made distinct."""
    uses = Counter(sample.name for sample, _ in found)
    opened, paths, entries = {}, {}, []
    for sample, path in found:
        in_folder = (
            f"{path.parent.name}/" if path and path.name == sample.name and uses[path.name] > 1 else ""
        )
        stem = f"{in_folder}{sample.name}"[-MAX_TEXT + 10 :] or "Sample"
        key = next(key for n in count(1) if (key := stem if n == 1 else f"{stem} ({n})") not in paths)
        opened[key, sample.dataset], paths[key] = sample, path
        entries.append(SampleEntry(id=key, file=key, dataset=sample.dataset, name=key))

    def open_sample(file: str, dataset: int) -> Sample:
        if (file, dataset) not in opened:
            if (path := paths.get(file)) is None:
                raise FlowvizError(f"Dataset {dataset} of {file} was not given. Open it with flowviz.read.")
            opened[file, dataset] = io.read(path, dataset, file)
        return opened[file, dataset]

    return Experiment(MemoryStore(add_samples(Document(name=name), entries)), open_sample)


def _samples(source: Source, copies: ExitStack) -> list[tuple[Sample, Path | None]]:
    if isinstance(source, Sample):
        return [(source, None)]
    if not isinstance(source, str | os.PathLike):
        raise FlowvizError(
            f"An experiment is made of paths and Samples, not {type(source).__name__} objects."
        )
    path = Path(source)
    if path.is_dir():
        files = _events_in((each.name, each) for each in _visible(path, "*")) or _events_in(
            (each.relative_to(path).as_posix(), each) for each in _visible(path, "*/**/*")
        )
    elif io.is_archive(path):
        folder = copies.enter_context(TemporaryDirectory(prefix="flowviz-", ignore_cleanup_errors=True))
        files = _events_in(io.unpack(path, folder))
    else:
        files = [Opened(path, io.read(path))]
    if not files:
        raise FlowvizError(f"{path.resolve().name} holds no FCS or LMD file, and no table of events.")
    return [(each.sample, each.path.absolute()) for each in files]


def _visible(folder: Path, pattern: str) -> Iterator[Path]:
    for path in sorted(folder.glob(pattern)):
        hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in path.relative_to(folder).parts)
        if path.is_file() and not hidden:
            yield path


def _events_in(files: Iterable[tuple[str, Path]]) -> list[Opened]:
    """A broken sample is refused by name, so that no tube goes missing unnoticed."""
    opened = []
    for name, path in files:
        suffix = Path(name).suffix.lower()
        with path.open("rb") as file:
            is_table = not (suffix in (".fcs", ".lmd") or is_fcs(file.read(6)))
        if is_table and not (suffix in _TABLES and _holds_numbers(path)):
            continue
        try:
            opened.append(Opened(path, io.read(path, name=name)))
        except FlowvizError:
            if not (is_table and names_its_rows(path)):
                raise
    return only_events(opened)


def _holds_numbers(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            find_layout(file)
    except FlowvizError as refusal:
        return not isinstance(refusal, NotATableError)
    return True
