"""The record beside each stored sample's file."""

from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from flowviz import io
from flowviz.errors import FlowvizError
from flowviz.web.storage.failures import NotSavedError
from flowviz.web.storage.records import DamagedRecordError, read_record, write_record

SIMULATED = "simulated-"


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


def read_entry(folder: Path) -> Entry:
    """A damaged record is made again from the sample's file, so only the name is lost."""
    with suppress(DamagedRecordError, TypeError):
        return Entry(**read_record(folder / "sample.json"))
    name, counts = f"Recovered sample {folder.name[:4]}", [0]
    with suppress(FlowvizError):  # it is listed all the same, so that it can be removed
        counts = [dataset.n_events for dataset in io.datasets(folder / "events", name)]
    entry = Entry(folder.name, name, counts, (folder / "events").stat().st_mtime)
    with suppress(NotSavedError):
        write_entry(folder, entry)
    return entry


def write_entry(folder: Path, entry: Entry) -> None:
    write_record(folder / "sample.json", asdict(entry))
