"""Uploads on their way in. Each claims its room before its first byte, and any process can add to it."""

import os
import re
import secrets
import shutil
import time
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Self

from flowviz.errors import FlowvizError
from flowviz.web.storage.failures import DISK_FULL, NoRoomError, NotSavedError, saving
from flowviz.web.storage.records import lock

ABANDONED_AFTER = 3600  # seconds without a chunk
STALLED_AFTER = 60  # from then on, it gives way to an upload that needs its room
_KEPT_FREE = 256 << 20  # so that gates can still be saved once uploads are refused
_ID = re.compile(r"[0-9a-f]{16}-[0-9]{1,16}")


@dataclass(frozen=True)
class Incoming:
    """A scratch folder whose name, its id, tells every process how many bytes it will come to hold."""

    folder: Path

    @classmethod
    def start(cls, workspace: Path, size: int) -> Self:
        upload = cls(workspace / "incoming" / f"{secrets.token_hex(8)}-{size}")
        with saving():
            upload.folder.mkdir(mode=0o700, parents=True)
            upload.file.touch()
        return upload

    @classmethod
    def named(cls, workspace: Path, upload_id: str) -> Self:
        if not _ID.fullmatch(upload_id):
            raise FlowvizError("That is not one of this workspace's uploads.")
        return cls(workspace / "incoming" / upload_id)

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def size(self) -> int:
        return int(self.id.partition("-")[2])

    @property
    def file(self) -> Path:
        return self.folder / "upload"

    @property
    def receipt(self) -> Path:
        """Where to note what became of it. That outlasts the folder."""
        return self.folder.with_suffix(".json")

    def received(self) -> int:
        return self.file.stat().st_size

    def held(self, wait: bool = True) -> AbstractContextManager[None]:
        """While it is held, no other request writes to it, and nothing takes it for abandoned."""
        return lock(self.folder.with_suffix(".lock"), wait)

    def write(self, offset: int, chunk: IO[bytes], length: int) -> int:
        """Store a `chunk` of `length` bytes at `offset`, and return the offset of the next.

        A chunk may be sent twice. One that would leave a gap is not stored, and the answer
        is then where to go on from.
        """
        if not 0 <= offset <= self.size - length:
            raise FlowvizError("The chunk lies outside the size that was announced.")
        with self.held(), self.file.open("r+b") as file:
            if offset > (received := self.received()):
                return received
            file.seek(offset)
            shutil.copyfileobj(chunk, file)
            file.flush()
            os.fsync(file.fileno())  # so what is acknowledged is safe, and the end has little to wait for
        return offset + length

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def claimed_bytes(workspace: Path) -> int:
    return sum(upload.size for upload in _uploads(workspace))


def check_disk(workspace: Path) -> None:
    """Refuse if the disk cannot take what uploads to this workspace and its neighbours have yet to write."""
    awaited = sum(
        max(upload.size - bytes_under(upload.folder), 0)
        for neighbour in workspace.parent.iterdir()
        for upload in _uploads(neighbour)
    )
    disk = shutil.disk_usage(workspace)
    if disk.free - awaited < min(_KEPT_FREE, disk.total // 50):
        raise NoRoomError(DISK_FULL)


def clear_idle(workspace: Path, seconds: float = ABANDONED_AFTER) -> None:
    """Delete the uploads that have had no chunk for `seconds`, and the locks and receipts of old ones."""
    for upload in _uploads(workspace):
        if min(age(upload.file), age(upload.folder)) > seconds:
            with suppress(TimeoutError, NotSavedError), upload.held(wait=False):
                upload.discard()
    for path in list(workspace.glob("incoming/*.*")):
        if age(path) > ABANDONED_AFTER and not path.with_suffix("").exists():
            with suppress(OSError):
                path.unlink()


def age(path: Path) -> float:
    """Seconds since the file was changed, or infinity if there is none."""
    try:
        return time.time() - path.stat().st_mtime
    except (FileNotFoundError, PermissionError):  # Windows raises the second for one that is being deleted
        return float("inf")


def bytes_under(folder: Path, pattern: str = "*") -> int:
    total = 0
    with suppress(FileNotFoundError):  # another process may be deleting them
        for path in folder.glob(pattern):
            with suppress(FileNotFoundError):
                total += path.stat().st_size
    return total


def _uploads(workspace: Path) -> list[Incoming]:
    try:
        return [Incoming(path) for path in (workspace / "incoming").iterdir() if _ID.fullmatch(path.name)]
    except OSError:
        return []
