"""Uploads on their way in. Each claims its room before its first byte, and leaves nothing behind."""

import errno
import secrets
import shutil
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Self

from flowviz.errors import FlowvizError
from flowviz.web.storage.records import flush, lock

DISK_FULL = "The server's disk is full. Remove samples that you no longer need, or tell whoever runs it."
_KEPT_FREE = 256 << 20  # so that views can still be saved once uploads are refused
_FLUSH_EVERY = 32 << 20


class NoRoomError(FlowvizError):
    """The quota or the disk is full."""


def is_disk_full(error: BaseException | None) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Incoming:
    """A scratch folder whose name tells every process how many bytes it will come to hold."""

    def __init__(self, workspace: Path, size: int) -> None:
        self.size = size
        self.folder = workspace / "incoming" / f"{secrets.token_hex(8)}-{size}"
        self.file = self.folder / "upload"
        self._flusher, self._unflushed = ThreadPoolExecutor(1), 0
        self._flushing: Future[None] | None = None
        self.folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._alive = lock(self.folder.with_suffix(".lock"))
        self._alive.acquire()
        try:
            self.folder.mkdir()
        except OSError:
            self.close()
            raise

    def append(self, data: bytes) -> None:
        """The disk is kept busy while bytes arrive, so that little is left to wait for at the end."""
        with self.file.open("ab") as file:
            file.write(data)
        self._unflushed += len(data)
        if self._unflushed >= _FLUSH_EVERY and (self._flushing is None or self._flushing.done()):
            self.settle()
            self._flushing, self._unflushed = self._flusher.submit(flush, self.file), 0

    def settle(self) -> None:
        """Wait for the flush under way, and raise its error: the system reports one only once."""
        if self._flushing is not None:
            self._flushing.result()

    def close(self) -> None:
        self._flusher.shutdown()  # Windows deletes no open file
        shutil.rmtree(self.folder, ignore_errors=True)
        self._alive.release()
        with suppress(OSError):
            Path(self._alive.lock_file).unlink()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def claimed_bytes(workspace: Path) -> int:
    return sum(map(_claim, _scratch_folders(workspace)))


def check_disk(workspace: Path) -> None:
    """Refuse if the disk cannot take what uploads to this workspace and its neighbours have yet to write."""
    awaited = sum(
        max(_claim(folder) - bytes_under(folder), 0)
        for neighbour in workspace.parent.iterdir()
        for folder in _scratch_folders(neighbour)
    )
    disk = shutil.disk_usage(workspace)
    if disk.free - awaited < min(_KEPT_FREE, disk.total // 50):
        raise NoRoomError(DISK_FULL)


def clear_abandoned(workspace: Path) -> None:
    """Delete what a killed process was receiving. A live one still holds its lock."""
    for folder in _scratch_folders(workspace):
        with suppress(OSError):  # which the lock's timeout is too
            with lock(folder.with_suffix(".lock")).acquire(blocking=False):
                shutil.rmtree(folder)
            folder.with_suffix(".lock").unlink()


def bytes_under(folder: Path, pattern: str = "*") -> int:
    total = 0
    with suppress(FileNotFoundError):  # another process may be deleting them
        for path in folder.glob(pattern):
            with suppress(FileNotFoundError):
                total += path.stat().st_size
    return total


def _scratch_folders(workspace: Path) -> list[Path]:
    try:
        return [path for path in (workspace / "incoming").iterdir() if not path.suffix]
    except OSError:
        return []


def _claim(folder: Path) -> int:
    return int(folder.name.partition("-")[2])
