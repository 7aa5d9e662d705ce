"""The files that a user hands over, loose or in a folder or a zip, before anything is made of them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Protocol

from flowviz import io
from flowviz.cytometry.sample import Sample
from flowviz.experiment.document import SampleEntry
from flowviz.io.fcs_text import is_fcs

_HEAD_BYTES = 4096


@dataclass(frozen=True, eq=False)
class Arrival:
    """One file.

    Attributes:
        name: With the folders that it came in, as in "run 1/controls/PE.fcs". It is never used as a path.
        path: Where its content is. A sample that was made in memory has none.
        loose: Whether the user picked this very file, and not a folder or a zip that holds it.
        opener: Gives its events, if it is already known to be a sample.
        file: What the shelf calls it, if it is already there.
    """

    name: str
    path: Path | None
    loose: bool = False
    opener: Callable[[], Sample] | None = None
    file: str = ""

    @property
    def base_name(self) -> str:
        return PurePosixPath(self.name).name if self.path else self.name

    @property
    def folders(self) -> tuple[str, ...]:
        return PurePosixPath(self.name).parts[:-1] if self.path else ()

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @cached_property
    def head(self) -> bytes:
        return self.content(_HEAD_BYTES)

    def content(self, most: int) -> bytes:
        """Up to `most` bytes from its start."""
        if self.path is None:
            return b""
        with self.path.open("rb") as file:
            return file.read(most)

    @property
    def is_sample(self) -> bool:
        """Whether it is meant as events whatever lies beside it. A broken FCS file is."""
        return self.opener is not None or self.suffix in (".fcs", ".lmd") or is_fcs(self.head)

    @cached_property
    def sample(self) -> Sample:
        return self.opener() if self.opener else io.read(str(self.path), name=self.base_name)


class Shelf(Protocol):
    """Where an experiment's files are kept: a workspace on a server, or the user's own disk."""

    def keep(self, arrival: Arrival, name: str) -> SampleEntry:
        """Take in a file of events, and return it as a sample called `name`."""

    def sample(self, file: str, dataset: int) -> Sample: ...

    def path_of(self, file: str) -> Path | None: ...

    def nearby(self) -> Iterable[Arrival]:
        """Other files, among which a saved experiment may find its own."""


def is_hidden(name: str) -> bool:
    """Whether a file, given with its folders, is one that a system or Excel leaves behind."""
    parts = PurePosixPath(name).parts
    return any(
        part.startswith((".", "~$", "__MACOSX")) or part in ("Thumbs.db", "desktop.ini") for part in parts
    )


def unzipped(arrival: Arrival, scratch: Path) -> list[Arrival]:
    """A zip's files, copied into `scratch`, as if they were in a folder of the zip's name."""
    folder = PurePosixPath(*arrival.folders * (not arrival.loose), PurePosixPath(arrival.name).stem)
    members = io.unpack(str(arrival.path), scratch, arrival.base_name, everything=True)
    return [Arrival(f"{folder}/{name.lstrip('/')}", path) for name, path in members]
