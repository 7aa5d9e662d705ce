"""Small versioned JSON files that a crash or a power cut leaves either old or new, never half."""

import json
import os
import secrets
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from flowviz.errors import FlowvizError

if TYPE_CHECKING:
    from filelock import BaseFileLock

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
        fields: Record = json.loads(path.read_bytes())
        found = int(fields.pop("version"))
    except (ValueError, KeyError, TypeError, AttributeError):
        raise DamagedRecordError(path.name) from None
    if found > version:
        raise FlowvizError(f"The stored data has format {found}, from a newer flowviz. Upgrade to open it.")
    return found, fields


def write_record(path: Path, fields: Record, version: int = FORMAT_VERSION) -> None:
    """Put `fields`, marked with their format's `version`, in place of whatever is at `path`."""
    draft = path.with_name(secrets.token_hex(8) + DRAFT)
    try:
        draft.touch(mode=0o600)
        draft.write_text(json.dumps({"version": version, **fields}), encoding="ascii")
        flush(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    flush(path.parent)


def read_or_create(path: Path, make: Callable[[], Record]) -> Record:
    """Processes that race to create a record all get the winner's."""
    if not path.exists():
        with lock(path.with_suffix(".lock")):
            if not path.exists():
                write_record(path, make())
    return read_record(path)


def flush(path: Path) -> None:
    """Wait until a file's content, or a folder's names, are on the disk."""
    if path.is_dir() and sys.platform == "win32":  # which cannot open a folder, and journals names anyway
        return
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def lock(path: Path) -> "BaseFileLock":
    """Held across processes, and dropped by the system when its holder dies."""
    from filelock import FileLock  # late, since start-up does not always need it

    return FileLock(path, thread_local=False)
