"""What an experiment keeps of the workspace that it came from."""

import hashlib
from functools import lru_cache

from pydantic import Field

from flowviz.analysis.settings import Settings
from flowviz.cytometry.gates import Shape
from flowviz.cytometry.matrix_choice import Compensation


class FileDescription(Settings):
    """A workspace holds no digest of a file, only a copy of its keywords."""

    events: int | None
    channels: tuple[str, ...]
    names: tuple[str, ...]  # by its path and in the list of samples, in lower case
    marks: tuple[tuple[str, str], ...]  # the keywords that tell one acquisition from another
    is_distinct: bool = False  # no other sample of the workspace has as many events and these channels


class SavedPopulation(Settings):
    path: str
    name: str
    depth: int  # 1 directly under all events
    id: str | None = None  # in the experiment's tree; None where it was not imported
    counts: dict[str, int | None] = Field(default_factory=dict)  # by the id of each sample that has it
    note: str = ""  # why it was not imported
    shapes: tuple[str, ...] = ()  # the `digest` of each shape that its gate came with


class SavedSample(Settings):
    name: str
    count: int | None
    compensation: str  # its `digest`
    note: str = ""


class WorkspaceRecord(Settings):
    file_name: str
    version: str  # of FlowJo
    samples: dict[str, SavedSample]  # by id
    populations: tuple[SavedPopulation, ...]
    notes: tuple[str, ...] = ()


@lru_cache(maxsize=4096)
def digest(part: Shape | Compensation) -> str:
    """A few characters that tell whether a shape or a compensation is still as it was imported."""
    return hashlib.sha256(repr(part).encode()).hexdigest()[:10]
