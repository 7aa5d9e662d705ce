"""Small versioned JSON files that a crash or a power cut leaves either old or new, never half."""

import json
import os
import secrets
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from flowviz.errors import FlowvizError
from flowviz.web.storage.failures import patiently, saving

FORMAT_VERSION = 1
DRAFT = ".draft"

Record = dict[str, Any]


class DamagedRecordError(ValueError):
    """Something other than flowviz has emptied or overwritten the file."""


def read_record(path: Path, version: int = FORMAT_VERSION) -> Record:
    """The fields of the record at `path`, without its version. One newer than `version` is refused."""
    return read_versioned(path, version)[1]


def read_versioned(path: Path, version: int = FORMAT_VERSION) -> tuple[int, Record]:
    """As `read_record`, but with the version that the record has, for a caller that migrates it."""
    try:
        fields: Record = json.loads(patiently(path.read_bytes))
        found = int(fields.pop("version"))
    except (ValueError, KeyError, TypeError, AttributeError):
        raise DamagedRecordError(path.name) from None
    if found > version:
        raise FlowvizError(f"The stored data has format {found}, from a newer flowviz. Upgrade to open it.")
    return found, fields


def write_record(path: Path, fields: Record, version: int = FORMAT_VERSION) -> None:
    """Put `fields`, marked with their format's `version`, in place of whatever is at `path`."""
    write_whole(path, json.dumps({"version": version, **fields}).encode())


@saving()
def write_whole(path: Path, content: bytes) -> None:
    """Put `content` at `path` by one rename, once it is on the disk."""
    draft = path.with_name(secrets.token_hex(8) + DRAFT)
    draft.touch(mode=0o600)
    try:
        draft.write_bytes(content)
        flush(draft)
        patiently(lambda: draft.replace(path))
    finally:
        draft.unlink(missing_ok=True)
    flush(path.parent)


def read_or_create(path: Path, make: Callable[[], Record]) -> Record:
    """The record at `path` or, if it is missing or damaged, a new one from `make`.

    Processes that race to create it all get the winner's.
    """
    with suppress(FileNotFoundError, DamagedRecordError):
        return read_record(path)
    with lock(path.with_suffix(".lock")):
        with suppress(FileNotFoundError, DamagedRecordError):
            return read_record(path)
        write_record(path, fields := make())
    return fields


def flush(path: Path) -> None:
    """Wait until a file's content, or a folder's names, are on the disk."""
    if not path.is_dir():
        with path.open("r+b") as file:  # in text mode, Windows would delete a final 0x1A
            os.fsync(file.fileno())
    elif sys.platform != "win32":  # which cannot open a folder, and journals names anyway
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def lock(path: Path, wait: bool = True) -> Iterator[None]:
    """Held across processes, and dropped by the system when its holder dies. The block counts as `saving`.

    Unless it may `wait`, it raises TimeoutError if another holds the lock at `path`.
    """
    from filelock import FileLock  # late, since start-up does not always need it

    with saving(), FileLock(path, blocking=wait):
        yield
