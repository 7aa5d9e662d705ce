"""An experiment as one file: a zip of `experiment.json` and, if wanted, each sample's own file.

In `experiment.json` every sample is an awaited one, which knows its file by content and name. So the files
are found the same way whether they are in the zip, beside it, or come later. No path in it is followed.
"""

import hashlib
import json
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath

import numpy as np

from flowviz.cytometry.sample import Sample
from flowviz.cytometry.spread_rows import spread_rows
from flowviz.errors import FlowvizError
from flowviz.experiment.document import AwaitedSample, Document, FileIdentity, OneSample, Override
from flowviz.io import limits
from flowviz.io.fcs_writing import fcs_chunks
from flowviz.io.zip_writing import Member, safe_name, zip_chunks
from flowviz.progress import stage, tracked

FORMAT = "flowviz-experiment"
VERSION = 1
ENDING = ".flowviz"
MANIFEST = "experiment.json"
MAX_MANIFEST_BYTES = 64 << 20
_DAMAGED = "That saved experiment is damaged. Copy or save it again."
_DIGESTED_EVENTS = 2_000
_PIECE = 1 << 20  # bytes


def saved_chunks(
    document: Document,
    open_sample: Callable[[str, int], Sample],
    path_of: Callable[[str], Path | None],
    events: bool,
) -> Iterator[bytes]:
    """The file's bytes, piece by piece. A sample that has no file of its own is written as FCS."""
    if events:
        _check_size(document, open_sample, path_of)
    with stage(0, 0.4 if events else 1):
        manifest, members = _manifest(document, open_sample, path_of)

    def content() -> Iterator[Member]:
        yield MANIFEST, [manifest]
        yield from tracked(members if events else (), 0.4)

    return zip_chunks(content())


def _check_size(
    document: Document, open_sample: Callable[[str, int], Sample], path_of: Callable[[str], Path | None]
) -> None:
    """From the files' sizes, since taking their digests reads them whole."""
    sizes: dict[object, int] = {}
    for entry in document.samples:
        if path := path_of(entry.file):
            sizes[path] = path.stat().st_size
        else:
            sample = open_sample(entry.file, entry.dataset)
            sizes[sample] = 8 * sample.n_events * len(sample.channels)
    if sum(sizes.values()) > 0.99 * limits.MAX_FILE_BYTES or len(sizes) >= limits.MAX_ZIP_MEMBERS:
        raise FlowvizError(
            f"With its events, a saved experiment holds under {limits.MAX_FILE_BYTES >> 30} GiB and "
            f"{limits.MAX_ZIP_MEMBERS:,} files. Save this one without them, and keep it beside its files."
        )


def _manifest(
    document: Document, open_sample: Callable[[str, int], Sample], path_of: Callable[[str], Path | None]
) -> tuple[bytes, list[Member]]:
    """The content of `experiment.json`, and the files that it awaits."""
    own: dict[object, list[Override]] = {}
    for override in document.overrides:
        own.setdefault(override.scope, []).append(override)
    awaited, members = [], dict[FileIdentity, Member]()
    for entry in tracked(document.samples):
        path = path_of(entry.file)
        sample = open_sample(entry.file, 0 if path else entry.dataset)
        identity = FileIdentity(
            name=plain_name(sample.name),
            size=path.stat().st_size if path else 0,
            sha256=file_digest(path) if path else "",
            events=events_digest(sample),
        )
        if identity not in members:
            content = _pieces(path) if path else fcs_chunks(sample, all_keywords=True)
            members[identity] = f"events/{len(members) + 1}/{identity.name}", content
        stored = entry if path else entry.but(dataset=0, matrices={0: entry.matrix} if entry.matrix else {})
        overrides = tuple(own.get(OneSample(sample=entry.id), ()))
        awaited.append(AwaitedSample(entry=stored.but(file=""), file=identity, overrides=overrides))
    shared = tuple(each for each in document.overrides if not isinstance(each.scope, OneSample))
    emptied = document.but(revision=0, samples=(), overrides=shared, awaited=(*awaited, *document.awaited))
    manifest = {"format": FORMAT, "version": VERSION, "document": emptied.model_dump(mode="json")}
    return json.dumps(manifest).encode(), list(members.values())


def read_manifest(path: Path) -> Document:
    """The document in an `experiment.json`, with all of its samples awaited."""
    limits.check(path.stat().st_size, MAX_MANIFEST_BYTES, "bytes of settings", _DAMAGED)
    try:
        fields = json.loads(path.read_bytes())
        version, stored = fields["version"], dict(fields["document"])
    except (ValueError, RecursionError, KeyError, TypeError):
        raise FlowvizError(_DAMAGED) from None
    if version != VERSION:
        raise FlowvizError(f"That experiment has format version {version!r:.20}. Upgrade flowviz to open it.")
    if stored.get("samples"):  # they would name files that are not the experiment's own
        raise FlowvizError(_DAMAGED)
    return Document.parse(stored)


def plain_name(name: str) -> str:
    """A file's name without its folders, as it is kept and compared."""
    return safe_name(PurePosixPath(name).name)


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def events_digest(sample: Sample) -> str:
    """Stays the same when only a file's keywords are edited, as when it is anonymised."""
    rows = spread_rows(sample.n_events, _DIGESTED_EVENTS)
    values = sample.columns(range(len(sample.recorded_channels)), compensated=False, rows=rows)
    shape = f"{sample.n_events} {values.shape[1]}".encode()
    return hashlib.sha256(shape + np.nan_to_num(values).astype("<f8").tobytes()).hexdigest()


def _pieces(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        for _ in tracked(range(0, path.stat().st_size, _PIECE)):
            yield file.read(_PIECE)
