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


def read_record(path: Path) -> Record:
    fields: Record = json.loads(path.read_bytes())
    if (version := fields.pop("version")) > FORMAT_VERSION:
        raise FlowvizError(f"The stored data has format {version}, from a newer flowviz. Upgrade to open it.")
    return fields


def write_record(path: Path, fields: Record) -> None:
    draft = path.with_name(secrets.token_hex(8) + DRAFT)
    try:
        draft.touch(mode=0o600)
        draft.write_text(json.dumps({"version": FORMAT_VERSION, **fields}), encoding="ascii")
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
