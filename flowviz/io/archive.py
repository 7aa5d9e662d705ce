"""The samples in a zip file. Member names are only ever shown: no path is made from them."""

import os
import struct
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import IO

from flowviz.errors import FlowvizError
from flowviz.io import limits
from flowviz.io.fcs_text import is_fcs
from flowviz.io.table_layout import NotATableError, find_layout

_SPLIT_IT = "Unzip it, and open the files that you need."
_MAX_INDEX_BYTES = 4 * 2**20
_ANY_RATIO_BYTES = 64 * 2**20  # up to here, a zip may shrink as much as it likes
_SPREADSHEET_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "META-INF/manifest.xml"}
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError, struct.error)


def is_zip(start: bytes) -> bool:
    return start.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def is_spreadsheet(file: IO[bytes]) -> bool:
    """Whether a zip is really an Excel or OpenDocument workbook."""
    with _open(file) as archive:
        return not _SPREADSHEET_PARTS.isdisjoint(archive.namelist())


def expanded_bytes(file: IO[bytes]) -> int:
    """The most that `members` can give."""
    with _open(file) as archive:
        entries = [entry for entry in archive.infolist() if not _is_clutter(entry)]
        _check(entries, file.seek(0, os.SEEK_END))
        return sum(entry.file_size for entry in entries)


def members(file: IO[bytes], everything: bool = False) -> Iterator[tuple[str, IO[bytes]]]:
    """The name and content of each FCS file and table. Each stream is closed when the next is asked for.

    With `everything`, files of any kind are given, each with its folders.
    The sizes checked are the declared ones, and zipfile never reads past those.
    """
    with _open(file) as archive:
        entries = [entry for entry in archive.infolist() if not _is_clutter(entry)]
        _check(entries, file.seek(0, os.SEEK_END))
        wanted = [entry for entry in entries if everything or _is_sample(archive, entry)]
        if not wanted:
            raise FlowvizError("The zip holds no FCS, LMD, CSV or TSV file.")
        uses = Counter(_path(entry).name for entry in wanted)
        for entry in wanted:
            path = _path(entry)
            with archive.open(entry) as stream:
                yield path.name if uses[path.name] == 1 and not everything else str(path), stream


def _open(file: IO[bytes]) -> zipfile.ZipFile:
    # zipfile parses the whole index before anything can be counted, so its size is read from the end first.
    file.seek(max(file.seek(0, os.SEEK_END) - 2**16 - 128, 0))
    tail = file.read()
    end = tail.rfind(b"PK\x05\x06")
    is_zip64 = tail[: max(end, 0)][-76:].startswith(b"PK\x06\x06")
    size = tail[end - 36 : end - 28] if is_zip64 else tail[end + 12 : end + 16]
    if end >= 0 and int.from_bytes(size, "little") > _MAX_INDEX_BYTES:
        raise FlowvizError(f"It has far more than the limit of {limits.MAX_ZIP_MEMBERS:,} files. {_SPLIT_IT}")
    return zipfile.ZipFile(file)


def _path(entry: zipfile.ZipInfo) -> PurePosixPath:
    return PurePosixPath(entry.filename.replace("\\", "/"))


def _is_clutter(entry: zipfile.ZipInfo) -> bool:
    path = _path(entry)
    return (
        entry.filename.endswith(("/", "\\")) or "__MACOSX" in path.parts or path.name.startswith((".", "~$"))
    )


def _check(entries: list[zipfile.ZipInfo], zip_bytes: int) -> None:
    limits.check(len(entries), limits.MAX_ZIP_MEMBERS, "files", _SPLIT_IT)
    allowed = min(limits.MAX_ZIP_BYTES, max(_ANY_RATIO_BYTES, limits.MAX_ZIP_RATIO * zip_bytes))
    limits.check(sum(entry.file_size for entry in entries), allowed, "bytes once unzipped", _SPLIT_IT)
    for entry in entries:
        limits.check(entry.file_size, limits.MAX_FILE_BYTES, "bytes in one file", _SPLIT_IT)
        if entry.flag_bits & 1:
            raise FlowvizError(f"It is protected by a password. {_SPLIT_IT}")
        # Python expands the other methods without a bound on memory, or not at all.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise FlowvizError(f"It is compressed by a method other than Deflate. {_SPLIT_IT}")
        if _path(entry).suffix.lower() == ".zip":
            raise FlowvizError(f"It holds another zip, {_path(entry).name[:80]!r}. {_SPLIT_IT}")
        if not 0 <= entry.header_offset < zip_bytes:
            raise zipfile.BadZipFile


def _is_sample(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bool:
    """Workspaces, reports and notes are passed over. A broken sample is kept, so that it gets its message."""
    suffix = _path(entry).suffix.lower()
    with archive.open(entry) as stream:
        if suffix in (".fcs", ".lmd") or is_fcs(stream.read(6)):
            return True
        if suffix not in (".csv", ".tsv", ".txt"):
            return False
        try:
            find_layout(stream)
        except FlowvizError as error:
            return not isinstance(error, NotATableError)
    return True
