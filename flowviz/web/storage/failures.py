"""Why a write to the data folder fails, in words for the user, and the one failure that is worth a wait."""

import errno
import random
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from flowviz.errors import FlowvizError

DISK_FULL = "The server's disk is full. Remove samples that you no longer need, or tell whoever runs it."
READ_ONLY = "Nothing was saved, because the data folder is read-only. Tell whoever runs the server."
_PATIENCE = 3.0 if sys.platform == "win32" else 0.0  # seconds

T = TypeVar("T")


class NotSavedError(FlowvizError):
    """The data folder did not take a change."""


class NoRoomError(NotSavedError):
    """The quota or the disk is full."""


def is_disk_full(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def refusal_to_save(error: BaseException) -> NotSavedError | None:
    """What to tell the user, if `error` comes from a full or read-only disk."""
    if is_disk_full(error):
        return NoRoomError(DISK_FULL)
    is_read_only = isinstance(error, OSError) and error.errno in (errno.EROFS, errno.EACCES, errno.EPERM)
    return NotSavedError(READ_ONLY) if is_read_only else None


@contextmanager
def saving() -> Iterator[None]:
    """Around writes to the data folder: a full or read-only disk becomes a NotSavedError."""
    try:
        yield
    except OSError as error:
        if refusal := refusal_to_save(error):
            raise refusal from error
        raise


def patiently(act: Callable[[], T]) -> T:
    """Windows will not replace or delete a file that is open, nor open one that is being replaced."""
    deadline = time.monotonic() + _PATIENCE
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            return act()
        time.sleep(random.uniform(0, 0.01))
    return act()
