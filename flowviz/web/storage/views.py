"""The views that a workspace's tabs have saved: ids and display settings. Each tab has its own file."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from flowviz.errors import FlowvizError
from flowviz.web.storage.incoming import bytes_under
from flowviz.web.storage.migration import MIGRATED_VIEWS, Files, experiments_root
from flowviz.web.storage.records import Record, lock, read_record, read_versioned, write_record

VERSION = 2
MOST_VIEWS = 5_000
MOST_BYTES = 256 << 20
_VIEW_ID = re.compile(r"[0-9a-f]{16}")


@dataclass(frozen=True)
class SavedView:
    id: str
    revision: int
    saved: float
    state: Record  # a `TabView`, as JSON


@dataclass(frozen=True)
class SavedViews:
    workspace: Files

    def ids(self) -> list[str]:
        """The latest first."""
        times = {}
        for path in self.workspace.folder.glob("views/*.json"):
            with suppress(FileNotFoundError):
                times[path.stem] = path.stat().st_mtime_ns
        return sorted(times, key=times.__getitem__, reverse=True)

    def read(self, view_id: str) -> SavedView | None:
        """None if it is gone, or was damaged by something other than flowviz."""
        path = self._path(view_id)
        try:
            version, fields = read_versioned(path, VERSION)
            if version == 1:
                fields |= read_record(experiments_root(self.workspace) / MIGRATED_VIEWS / path.name, VERSION)
            return SavedView(view_id, fields["revision"], path.stat().st_mtime, fields["state"])
        except FlowvizError:
            raise
        except (FileNotFoundError, ValueError, KeyError):
            return None

    def latest(self) -> SavedView | None:
        return next(filter(None, map(self.read, self.ids())), None)

    def save(self, view_id: str, revision: int, state: Record) -> None:
        """A save that a later one has overtaken is dropped."""
        path = self._path(view_id)
        path.parent.mkdir(mode=0o700, exist_ok=True)
        with lock(self.workspace.folder / "views.lock"):
            before = self.read(view_id)
            if before is None and (len(self.ids()) >= MOST_VIEWS or bytes_under(path.parent) > MOST_BYTES):
                raise FlowvizError("This workspace has too many earlier views. Delete some, under Workspace.")
            if before is None or before.revision < revision:
                write_record(path, {"revision": revision, "state": state}, VERSION)

    def delete(self, view_id: str) -> None:
        experiments_root(self.workspace)  # a version 1 view may hold the only copy of its gates
        self._path(view_id).unlink(missing_ok=True)

    def _path(self, view_id: object) -> Path:
        if not (isinstance(view_id, str) and _VIEW_ID.fullmatch(view_id)):
            raise FlowvizError("That is not one of this workspace's views. Choose one from the list.")
        return self.workspace.folder / "views" / f"{view_id}.json"
