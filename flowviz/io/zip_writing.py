"""A zip made piece by piece, so that neither it nor any member is ever whole in memory."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any

Member = tuple[str, Iterable[bytes]]  # its name, and its content in pieces


class _Outlet(io.RawIOBase):
    """It cannot seek, so zipfile never goes back to what has been handed on."""

    def __init__(self) -> None:
        self.pieces: list[bytes] = []

    def write(self, piece: Any) -> int:
        self.pieces.append(bytes(piece))
        return len(piece)

    def drained(self) -> list[bytes]:
        pieces, self.pieces = self.pieces, []
        return pieces


def zip_chunks(members: Iterable[Member]) -> Iterator[bytes]:
    """The zip's bytes. Events hardly shrink, so no time is spent on compressing them."""
    outlet = _Outlet()
    # Some programs cannot read a member that is streamed unless it is marked as deflated.
    with zipfile.ZipFile(outlet, "w", zipfile.ZIP_DEFLATED, compresslevel=0) as archive:
        for name, pieces in members:
            with archive.open(name, "w", force_zip64=True) as member:
                for piece in pieces:
                    member.write(piece)
                    yield from outlet.drained()
    yield from outlet.drained()


def safe_name(name: str) -> str:
    """`name` as one file's name that any system takes, and that is not hidden."""
    return re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", name)[-150:].lstrip(". ~").rstrip(". ") or "sample"
