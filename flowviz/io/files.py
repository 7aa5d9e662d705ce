"""Opening a file as whatever its content shows it to be."""

import logging
import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from flowviz.cytometry.sample import Sample
from flowviz.errors import FlowvizError
from flowviz.io import archive, fcs, fcs_text, limits, table

StrPath = str | os.PathLike[str]

_log = logging.getLogger(__name__)

_SPREADSHEET = "It is a spreadsheet. Save the sheet of events as CSV, and open that."
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": _SPREADSHEET,
    b"\x1f\x8b": "It is not an FCS file but a gzip archive. Unpack it first.",
    b"7z\xbc\xaf": "It is not an FCS file but a 7-Zip archive. Unpack it first.",
    b"Rar!": "It is not an FCS file but a RAR archive. Unpack it first.",
    b"%PDF": "It is not an FCS file but a PDF. Choose an FCS, LMD, CSV or TSV file.",
}


@dataclass(frozen=True)
class DatasetInfo:
    """One dataset of a file. One that cannot be opened has no channels, and `read` says why."""

    index: int
    n_events: int
    n_channels: int


def read(path: StrPath, dataset: int = 0, name: str | None = None) -> Sample:
    """Open one dataset of an FCS or LMD file, or a CSV or TSV table.

    A large file stays mapped until the sample is dropped, so do not write to it before then.

    Args:
        path: The file. Its content decides how it is read, not its extension.
        dataset: Which dataset, counting from 0. If dataset 0 is damaged, the next that opens takes its
            place, with a logged warning. The sample's `dataset` tells which it is.
        name: What stands for the file in the sample and in messages. By default, its own name.
    """
    name = name or Path(path).name
    with _opened(path, name) as file:
        if dataset == 0:
            return next(_samples(file, name))
        found = list(fcs_text.walk(file, through=dataset)) if _is_fcs(file) else []
        count = len(found) or 1
        if dataset not in range(count):
            raise FlowvizError(f"It has no dataset {dataset!r}. Choose one from 0 to {count - 1}.")
        return (
            fcs.open_dataset(file, found[dataset], name, dataset) if found else table.open_table(file, name)
        )


def datasets(path: StrPath, name: str | None = None) -> list[DatasetInfo]:
    """What a file offers, without decoding its events. A table has one dataset, counted by its lines."""
    with _opened(path, name or Path(path).name) as file:
        shapes = [fcs.shape(found) for found in fcs_text.walk(file)] if _is_fcs(file) else [table.shape(file)]
    return [DatasetInfo(index, *shape) for index, shape in enumerate(shapes)]


def read_all(path: StrPath, name: str | None = None) -> list[Sample]:
    """Every dataset of a file, or of every file in a zip.

    A damaged dataset is left out with a logged warning, provided that another in its file opens.

    Args:
        path: The file or zip.
        name: What stands for it in messages. By default, its own name.
    """
    name = name or Path(path).name
    zipped = is_archive(path, name)
    with _opened(path, name) as file:
        if not zipped:
            return list(_samples(file, name))
        samples: list[Sample] = []
        for member, stream in archive.members(file):
            # The system deletes the copy once the last sample that maps it is dropped.
            with tempfile.TemporaryFile() as copy:
                shutil.copyfileobj(stream, copy)
                try:
                    samples += _samples(copy, member)
                except FlowvizError as error:
                    raise FlowvizError(f"The trouble is in {member}. {error}") from None
        return samples


def is_archive(path: StrPath, name: str | None = None) -> bool:
    """Whether the file is a zip for `unpack`. A workbook, though a zip inside, is not."""
    with _opened(path, name or Path(path).name) as file:
        try:
            return archive.is_zip(file.read(4)) and not archive.is_spreadsheet(file)
        except (FlowvizError, *archive.DAMAGE):
            return True  # `unpack` says what is wrong with it


def unpacked_bytes(path: StrPath, name: str | None = None) -> int:
    """The most room that `unpack` will take."""
    with _opened(path, name or Path(path).name) as file:
        return archive.expanded_bytes(file)


def unpack(
    path: StrPath, directory: StrPath, name: str | None = None, everything: bool = False
) -> list[tuple[str, Path]]:
    """Copy a zip's samples into `directory` under generated names, as (name to show, file) pairs.

    With `everything`, its other files come too, and each name has its folders.
    After a refusal, none of them is left behind.
    """
    unpacked = []
    with _opened(path, name or Path(path).name) as file, ExitStack() as undo:
        Path(directory).mkdir(parents=True, exist_ok=True)
        for member, stream in archive.members(file, everything):
            target = Path(directory) / uuid.uuid4().hex
            undo.callback(target.unlink, missing_ok=True)
            with target.open("xb") as copy:
                shutil.copyfileobj(stream, copy)
            unpacked.append((member, target))
        undo.pop_all()
    return unpacked


@contextmanager
def _opened(path: StrPath, name: str) -> Iterator[IO[bytes]]:
    """The open file. Whatever goes wrong with it is reported under `name`, never under its path."""
    try:
        with Path(path).open("rb") as file:
            limits.check_bytes(os.fstat(file.fileno()).st_size)
            yield file
    except FlowvizError as error:
        raise FlowvizError(f"Cannot open {name}. {error}") from None
    except OSError as error:
        raise FlowvizError(f"Cannot open {name}. {error.strerror or 'It cannot be read'}.") from None
    except archive.DAMAGE:
        raise FlowvizError(f"Cannot open {name}. The zip is damaged or incomplete. Copy it again.") from None


def _is_fcs(file: IO[bytes]) -> bool:
    """True for FCS, False for what may be a table; anything else is refused."""
    file.seek(0)
    start = file.read(6)
    if not start:
        raise FlowvizError(f"It is empty. {fcs_text.COPY_AGAIN}")
    if archive.is_zip(start):
        raise FlowvizError(
            _SPREADSHEET if archive.is_spreadsheet(file) else "It is a zip. Use read_all on it."
        )
    for signature, message in _OTHER_FORMATS.items():
        if start.startswith(signature):
            raise FlowvizError(message)
    return fcs_text.is_fcs(start)


def _samples(file: IO[bytes], name: str) -> Iterator[Sample]:
    """Each dataset that opens. The others are logged or, if none opens, the first one's refusal is raised."""
    if not _is_fcs(file):
        yield table.open_table(file, name)
        return
    room, any_opened = file.seek(0, os.SEEK_END), False
    refusals: list[tuple[int, FlowvizError]] = []
    for index, found in enumerate(fcs_text.walk(file)):
        sample = None
        try:
            sample = fcs.open_dataset(file, found, name, index)
            any_opened = True
        except FlowvizError as refusal:
            refusals.append((index, refusal))
        while any_opened and refusals:
            _log.warning("%r: dataset %d (counting from 0) is left out. %s", name, *refusals.pop(0))
        if sample is not None:
            room -= sample.n_events * len(sample.channels)
            if room < 0:  # or a small file could be copied once for each of its datasets
                raise fcs_text.damaged("its datasets overlap")
            yield sample
    if refusals:
        raise refusals[0][1]
