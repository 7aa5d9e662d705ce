"""A user's samples on disk. A sample appears whole, by one rename, or not at all."""

import json
import re
import secrets
import shutil
import tempfile
import time
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import IO

from flowviz import io
from flowviz.analysis.cache import forget
from flowviz.cytometry.sample import Sample
from flowviz.cytometry.simulated import EXPERIMENTS, simulated_sample
from flowviz.errors import FlowvizError

FORMAT_VERSION = 1
SIMULATED = "simulated-"
_STORED_ID = re.compile(r"[0-9a-f]{16}")


@dataclass(frozen=True)
class Entry:
    """One line of the sample list."""

    id: str
    name: str
    event_counts: list[int]  # one for each dataset
    added: float = 0.0

    @property
    def simulated(self) -> bool:
        return self.id.startswith(SIMULATED)


@dataclass(frozen=True)
class Workspace:
    folder: Path

    def entries(self) -> list[Entry]:
        """Uploads in the order they came, then the simulated samples."""
        stored = [_read_entry(path) for path in self.folder.glob("samples/*/sample.json")]
        built_in = [Entry(SIMULATED + key, e.sample_name, [e.n_events]) for key, e in EXPERIMENTS.items()]
        return sorted(stored, key=lambda entry: entry.added) + built_in

    def sample(self, sample_id: str, dataset: int = 0) -> Sample:
        if sample_id.removeprefix(SIMULATED) in EXPERIMENTS:
            return simulated_sample(sample_id.removeprefix(SIMULATED))
        return _open(self._folder_of(sample_id), dataset)

    def add(self, name: str, content: IO[bytes]) -> tuple[list[Entry], list[str]]:
        """Store a file, or each file of a zip. Returns the new entries, and why any were refused."""
        (self.folder / "samples").mkdir(parents=True, exist_ok=True)
        added, refusals = [], []
        with tempfile.TemporaryDirectory(prefix="incoming-", dir=self.folder) as scratch:
            upload = Path(scratch, "upload")
            with upload.open("wb") as file:
                shutil.copyfileobj(content, file, 1 << 20)
            files = io.unpack(upload, scratch, name) if io.is_archive(upload, name) else [(name, upload)]
            for shown, path in files:
                try:
                    added.append(self._keep(shown, path))
                except FlowvizError as refusal:
                    refusals.append(str(refusal))
        return added, refusals

    def remove(self, sample_id: str) -> None:
        folder = self._folder_of(sample_id)
        for dataset in range(len(_read_entry(folder / "sample.json").event_counts)):
            forget(_open(folder, dataset))
        _open.cache_clear()
        (folder / "sample.json").unlink()
        shutil.rmtree(folder)

    def _keep(self, name: str, path: Path) -> Entry:
        first = io.read(path, name=name).n_events
        counts = [first, *(dataset.n_events for dataset in io.datasets(path, name)[1:])]
        entry = Entry(secrets.token_hex(8), name, counts, time.time())
        staged = path.with_name(entry.id)
        staged.mkdir()
        path.rename(staged / "events")
        (staged / "sample.json").write_text(json.dumps({"version": FORMAT_VERSION, **asdict(entry)}))
        staged.rename(self.folder / "samples" / entry.id)
        return entry

    def _folder_of(self, sample_id: str) -> Path:
        folder = self.folder / "samples" / sample_id
        if not (_STORED_ID.fullmatch(sample_id) and (folder / "sample.json").exists()):
            raise FlowvizError("That sample is no longer in this workspace. Choose another from the list.")
        return folder


def _read_entry(path: Path) -> Entry:
    fields = json.loads(path.read_bytes())
    if (version := fields.pop("version")) > FORMAT_VERSION:
        raise FlowvizError(f"This workspace has format {version}, from a newer flowviz. Upgrade to open it.")
    return Entry(**fields)


@lru_cache(maxsize=256)
def _open(folder: Path, dataset: int) -> Sample:
    return io.read(folder / "events", dataset, _read_entry(folder / "sample.json").name)
