"""A user's samples on disk. A sample appears whole, by one rename, or not at all."""

import gc
import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from flowviz import io
from flowviz.cytometry.sample import Sample
from flowviz.cytometry.simulated import simulated_sample, simulated_setups
from flowviz.errors import FlowvizError
from flowviz.web.storage import incoming, opened
from flowviz.web.storage.entries import SIMULATED, Entry, read_entry, write_entry
from flowviz.web.storage.failures import NoRoomError, NotSavedError, patiently, saving
from flowviz.web.storage.incoming import Incoming
from flowviz.web.storage.records import (
    DRAFT,
    DamagedRecordError,
    flush,
    read_or_create,
    read_record,
    write_record,
)
from flowviz.web.storage.views import SavedViews

__all__ = ["LONGEST_NAME", "SIMULATED", "Entry", "Workspace", "in_units"]

LONGEST_NAME = 80
_STORED_ID = re.compile(r"[0-9a-f]{16}")
_OLDEST_DRAFT = 3600  # seconds


@dataclass(frozen=True)
class Workspace:
    folder: Path
    quota: int | None = field(default=None, compare=False)  # bytes

    @property
    def id(self) -> str:
        """Tells it from the server's other workspaces. It never changes, and knowing it opens nothing."""
        return self.folder.name

    @property
    def name(self) -> str:
        """What its users call it. Empty until they name it."""
        try:
            return str(read_record(self.folder / "workspace.json").get("name", ""))
        except (FileNotFoundError, DamagedRecordError):
            return ""

    def rename(self, name: str) -> None:
        """Give it a `name`, or none if that is blank."""
        if len(name := " ".join(name.split())) > LONGEST_NAME:
            raise FlowvizError(f"That name is too long. Give one of up to {LONGEST_NAME} characters.")
        self.visit()
        record = self.folder / "workspace.json"
        write_record(record, read_or_create(record, dict) | {"name": name})

    @property
    def views(self) -> SavedViews:
        return SavedViews(self)

    def visit(self) -> str:
        """Create it if need be, and put off its expiry. Returns its id."""
        with suppress(NotSavedError), saving():  # one that cannot be written can still be looked at
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            read_or_create(self.folder / "workspace.json", dict)
            (self.folder / "workspace.json").touch()
        return self.id

    def last_used(self) -> float:
        return (self.folder / "workspace.json").stat().st_mtime

    def stored_ids(self) -> list[str]:
        return sorted(path.parent.name for path in self.folder.glob("samples/*/sample.json"))

    def entries(self) -> list[Entry]:
        """Uploads in the order they came, then the simulated samples."""
        stored = []
        for sample_id in self.stored_ids():
            with suppress(FileNotFoundError):  # another tab has just removed it
                stored.append(read_entry(self.folder / "samples" / sample_id))
        built_in = [
            Entry(SIMULATED + key, e.sample_name, [e.n_events]) for key, e in simulated_setups().items()
        ]
        return sorted(stored, key=lambda entry: entry.added) + built_in

    def n_events(self, sample_id: str) -> int:
        """In the file's largest dataset, without opening it. 0 if it is gone."""
        if setup := simulated_setups().get(sample_id.removeprefix(SIMULATED)):
            return setup.n_events
        with suppress(FlowvizError, FileNotFoundError):
            return max(read_entry(self._folder_of(sample_id)).event_counts)
        return 0

    def has(self, sample_id: str) -> bool:
        return sample_id.removeprefix(SIMULATED) in simulated_setups() or self._stores(sample_id)

    def sample(self, sample_id: str, dataset: int = 0) -> Sample:
        if sample_id.removeprefix(SIMULATED) in simulated_setups():
            return simulated_sample(sample_id.removeprefix(SIMULATED))
        return opened.open_sample(self._folder_of(sample_id), dataset)

    def path_of(self, sample_id: str) -> Path | None:
        """Where a sample's file is. A simulated one has none."""
        return None if sample_id.startswith(SIMULATED) else self._folder_of(sample_id) / "events"

    def used_bytes(self) -> int:
        return sum(
            incoming.bytes_under(self.folder, each) for each in ("samples/*/events", "drops/*/*.content")
        )

    def receive(self, size: int, in_place_of: int = 0) -> Incoming:
        """Claim room for `size` bytes, less `in_place_of` bytes of another claim that will be given up."""
        self.visit()
        upload = Incoming.start(self.folder, size)  # before the count, so that racing uploads see it
        try:
            with suppress(NoRoomError):
                self._check_room(size, in_place_of)
                return upload
            incoming.clear_idle(self.folder, incoming.STALLED_AFTER)
            self._check_room(size, in_place_of)
        except BaseException:
            upload.discard()
            raise
        return upload

    @saving()
    def remove(self, sample_id: str) -> None:
        folder = self._folder_of(sample_id)
        patiently(lambda: (folder / "sample.json").replace(folder / "removed"))
        opened.close_samples(lambda other: other == folder)
        if not _delete(folder):
            gc.collect()  # a cycle may hold the file's map, and Windows deletes no mapped file
            _delete(folder)  # or else `clear_leftovers` will

    def clear_leftovers(self) -> None:
        incoming.clear_idle(self.folder)
        for marker in list(self.folder.glob("samples/*/removed")):
            _delete(marker.parent)
        for draft in list(self.folder.glob(f"views/*{DRAFT}")):
            if draft.stat().st_mtime < time.time() - _OLDEST_DRAFT:
                draft.unlink()

    def _check_room(self, size: int, in_place_of: int) -> None:
        if self.quota is not None:
            others = incoming.claimed_bytes(self.folder) - size - in_place_of + self.used_bytes()
            if others + size > self.quota:
                left = in_units(max(self.quota - others, 0))
                raise NoRoomError(
                    f"It needs {in_units(size)}, and this workspace has {left} left of its quota of "
                    f"{in_units(self.quota)}. Remove samples that you no longer need."
                )
        incoming.check_disk(self.folder)

    @contextmanager
    def scratch(self, size: int, in_place_of: int = 0) -> Iterator[Incoming]:
        upload = self.receive(size, in_place_of)
        try:
            with upload.held():
                yield upload
        finally:
            upload.discard()

    @saving()
    def keep_sample(self, name: str, path: Path) -> Entry:
        """Move a file of events, which is somewhere in the workspace's folder, among its samples."""
        sample = io.read(path, name=name)
        table = sample if opened.is_table(sample) else None  # slow to parse again
        counts = (
            [sample.n_events]
            if table is not None
            else [dataset.n_events for dataset in io.datasets(path, name)]
        )
        del sample  # Windows renames no mapped file
        entry = Entry(secrets.token_hex(8), name, counts, time.time())
        staged, folder = path.with_name(entry.id), self.folder / "samples" / entry.id
        staged.mkdir()
        flush(patiently(lambda: path.rename(staged / "events")))
        write_entry(staged, entry)
        folder.parent.mkdir(mode=0o700, exist_ok=True)
        patiently(lambda: staged.rename(folder))
        flush(folder.parent)
        if table is not None:
            opened.keep_open(folder, table)
        return entry

    def _stores(self, sample_id: str) -> bool:
        record = self.folder / "samples" / sample_id / "sample.json"
        return bool(_STORED_ID.fullmatch(sample_id)) and record.exists()

    def _folder_of(self, sample_id: str) -> Path:
        if not self._stores(sample_id):
            raise FlowvizError("That sample is no longer in this workspace. Choose another from the list.")
        return self.folder / "samples" / sample_id


def in_units(size: float) -> str:
    unit, factor = ("GB", 1e9) if size >= 999.5e6 else ("MB", 1e6) if size >= 999.5e3 else ("kB", 1e3)
    return f"{float(f'{size / factor:.3g}'):g} {unit}"


def _delete(folder: Path) -> bool:
    """The marker of a removed sample outlasts its events, so that a failure here is tried again."""
    try:
        (folder / "events").unlink(missing_ok=True)
    except PermissionError:
        return False
    shutil.rmtree(folder, ignore_errors=True)
    return True
