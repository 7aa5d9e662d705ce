"""An experiment from files, folders, zips or samples, kept in memory."""

import logging
import os
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from flowviz import io
from flowviz.cytometry.gates.checks import MAX_TEXT
from flowviz.cytometry.sample import Sample
from flowviz.errors import FlowvizError
from flowviz.experiment.arrivals import Arrival, is_hidden, unzipped
from flowviz.experiment.document import Document, SampleEntry
from flowviz.experiment.event_tables import tables_of_events
from flowviz.experiment.experiment import Experiment
from flowviz.experiment.history import MemoryStore
from flowviz.experiment.routing import Line, route, starts_an_experiment
from flowviz.experiment.saving import ENDING
from flowviz.experiment.summary import missing_files, summarise
from flowviz.io.mapping import opening

Source = str | os.PathLike[str] | Sample

_log = logging.getLogger(__name__)


def open_experiment(source: Source | Iterable[Source]) -> Experiment:
    """Open samples as one experiment, in natural order. Nothing is written to their files.

    Sample sheets, marker lists and gates among them are applied. The experiment's `report` says what was
    done with each file.

    Args:
        source: A folder, a zip, a saved experiment, a FlowJo workspace, a file, a `Sample`, or a list of any
            of these. A folder gives the samples that lie directly in it or, if there are none, those in its
            subfolders.
    """
    sources = [source] if isinstance(source, str | os.PathLike | Sample) else list(source)
    with ExitStack() as copies:
        found = _Found(copies)
        for each in sources:
            found.add(each)
        only = (
            Path(sources[0]).resolve() if len(sources) == 1 and not isinstance(sources[0], Sample) else None
        )
        name = only and (only.name if only.is_dir() else only.stem)[:MAX_TEXT]
        shelf = _OwnDisk(found.places)
        with opening(len(found.arrivals)):
            routed = route(Document(name=name or Document().name), found.arrivals, shelf)
        for arrival, line in routed.lines.items():
            if line.fate == "broken":
                raise FlowvizError(line.text)
            if line.fate == "left out" and (arrival.loose or starts_an_experiment(arrival)):
                raise FlowvizError(f"{arrival.base_name}: {line.text}")
        if not (routed.document.samples or routed.document.awaited):
            raise FlowvizError(
                f"{only.name} holds no FCS or LMD file, and no table of events."
                if only
                else "An experiment needs at least one sample. Give a folder, a zip or some files."
            )
        experiment = Experiment(MemoryStore(routed.document), shelf.sample, shelf.path_of)
        lines = summarise([*routed.lines.values(), *found.passed_over])
        experiment.report = "\n".join(f"{line.name}: {line.text}" for line in lines)
        if missing := missing_files(routed.document):
            experiment.report += f"\n{missing}"
            _log.warning(
                "%s Put them beside the saved experiment or workspace, or give them with it in a list.",
                missing,
            )
        weakref.finalize(experiment, copies.pop_all().close)
        return experiment


def experiment_of(samples: Sequence[Sample]) -> Experiment:
    """An experiment of samples that are already open. They keep their order and names; ids count from 0."""
    entries = [
        SampleEntry(id=str(n), file=str(n), dataset=each.dataset, name=each.name[-MAX_TEXT:] or "Sample")
        for n, each in enumerate(samples)
    ]
    return Experiment(MemoryStore(Document(samples=tuple(entries))), lambda file, _: samples[int(file)])


@dataclass
class _Found:
    copies: ExitStack  # of the files in zips
    arrivals: list[Arrival] = field(default_factory=list)
    passed_over: list[Line] = field(default_factory=list)
    places: list[Path] = field(default_factory=list)  # the folders of what was given

    def add(self, source: Source) -> None:
        if isinstance(source, Sample):
            self.arrivals.append(Arrival(source.name, None, loose=True, opener=lambda: source))
            return
        if not isinstance(source, str | os.PathLike):
            raise FlowvizError(
                f"An experiment is made of paths and Samples, not {type(source).__name__} objects."
            )
        path = Path(os.path.abspath(source))  # noqa: PTH100 (resolving a link would change the file's name)
        self.places.append(path if path.is_dir() else path.parent)
        if not path.is_dir():
            file = Arrival(f"{path.parent.name or '.'}/{path.name}", path, loose=True)
            self.arrivals += self._unzipped(file) if io.is_archive(path) else [file]
            return
        own, below = list(_files(path, "*")), _files(path, "*/**/*")
        if any(each.is_sample for each in own) or tables_of_events(own):
            reason = "A subfolder. Give it in a list with its folder to open its samples too."
            inner = sorted(each.name for each in path.iterdir() if each.is_dir() and not is_hidden(each.name))
            self.passed_over += [Line(name, "left out", reason) for name in inner]
        else:
            own += below
        for file in own:
            self.arrivals += self._unzipped(file) if file.suffix == ENDING else [file]

    def _unzipped(self, file: Arrival) -> list[Arrival]:
        scratch = self.copies.enter_context(TemporaryDirectory(prefix="flowviz-", ignore_cleanup_errors=True))
        return unzipped(file, Path(scratch))


@dataclass
class _OwnDisk:
    """The `Shelf` of a program: files stay where they are. A sample's id is its name."""

    places: list[Path]
    paths: dict[str, Path | None] = field(default_factory=dict)
    opened: dict[tuple[str, int], Sample] = field(default_factory=dict)

    def keep(self, arrival: Arrival, name: str) -> SampleEntry:
        sample, file = arrival.sample, name
        while file in self.paths:
            file += "'"
        self.paths[file] = arrival.path
        self.opened[file, 0] = self.opened[file, sample.dataset] = sample
        return SampleEntry(id=name, file=file, dataset=sample.dataset, name=name)

    def sample(self, file: str, dataset: int) -> Sample:
        if (file, dataset) not in self.opened:
            if (path := self.paths.get(file)) is None:
                raise FlowvizError(f"Dataset {dataset} of {file} was not given. Open it with flowviz.read.")
            self.opened[file, dataset] = io.read(path, dataset, file)
        return self.opened[file, dataset]

    def path_of(self, file: str) -> Path | None:
        return self.paths.get(file)

    def nearby(self) -> Iterator[Arrival]:
        for pattern in ("*", "*/*", "*/*/*"):
            for place in dict.fromkeys(self.places):
                yield from _files(place, pattern)


def _files(folder: Path, pattern: str) -> Iterator[Arrival]:
    for path in sorted(folder.glob(pattern)):
        inner = path.relative_to(folder).as_posix()
        if path.is_file() and not is_hidden(inner):
            yield Arrival(f"{folder.name or '.'}/{inner}", path)
