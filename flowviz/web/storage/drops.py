"""The files of one drop, from when each has arrived until the router has put them into an experiment.

They are on the disk all that while, so a tab that closes halfway loses none: the next tab finishes the drop.
"""

import re
import secrets
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from flowviz.errors import FlowvizError
from flowviz.web.storage import incoming
from flowviz.web.storage.failures import patiently, saving
from flowviz.web.storage.records import DamagedRecordError, flush, read_record, write_record

LEFT_AFTER = 5  # seconds without a file, after which its tab is taken to have closed
_ID = re.compile(r"[0-9a-f]{16}")


@dataclass(frozen=True)
class Dropped:
    """One file: a stored sample, a file kept for the router, or only the reason why it is neither."""

    name: str  # with its folders
    loose: bool
    experiment: str  # the one on show when it was dropped
    position: int = 0  # among the drop's uploads
    stored: str = ""  # the sample's id
    refusal: str = ""
    waits: bool = False  # for the experiment to have samples


@dataclass(frozen=True)
class Drop:
    folder: Path

    @classmethod
    def named(cls, workspace: Path, drop_id: str) -> Self:
        if not _ID.fullmatch(drop_id):
            raise FlowvizError("That is not one of this workspace's uploads.")
        return cls(workspace / "drops" / drop_id)

    @classmethod
    def all_in(cls, workspace: Path) -> list[Self]:
        return [cls(path) for path in sorted(workspace.glob("drops/*"))]

    @saving()
    def add(self, file: Dropped, content: Path | None = None) -> None:
        """Note a file, and move in its `content` if that is to be kept."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        path = self.folder / secrets.token_hex(8)
        if content:
            flush(patiently(lambda: content.rename(path.with_suffix(".content"))))
        note(path.with_suffix(".content"), file)

    def files(self) -> dict[Path, Dropped]:
        """By where the content of each is, if it was kept."""
        found = {}
        for record in self.folder.glob("*.json"):
            with suppress(FileNotFoundError, DamagedRecordError):
                found[record.with_suffix(".content")] = Dropped(**read_record(record))
        return dict(sorted(found.items(), key=lambda pair: (pair[1].position, pair[1].name)))

    def is_left(self) -> bool:
        """Whether nothing has been added to it, nor to any upload of the workspace, for a while."""
        uploads = self.folder.parent.parent.glob("incoming/*/upload")
        is_busy = any(incoming.age(upload) < incoming.STALLED_AFTER for upload in uploads)
        return not is_busy and incoming.age(self.folder) > LEFT_AFTER


def note(content: Path, file: Dropped) -> None:
    write_record(content.with_suffix(".json"), asdict(file))


def forget(content: Path) -> None:
    content.with_suffix(".json").unlink(missing_ok=True)
    content.unlink(missing_ok=True)
    with suppress(OSError):  # it holds other files
        content.parent.rmdir()
