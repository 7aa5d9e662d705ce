"""Reading a version 1 view, which was the browser's unchecked state, with gates and matrices inside."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from flowviz.analysis.settings import AxisSettings, ModeChoice, Selection, Settings
from flowviz.cytometry.gates import GateSet
from flowviz.cytometry.matrix_choice import NamedMatrix
from flowviz.errors import FlowvizError
from flowviz.web.storage.records import DamagedRecordError, Record, read_versioned
from flowviz.web.view import ChosenMode, TabView

S = TypeVar("S", bound=Settings)
Dataset = tuple[str, int]  # a stored file's id, and a dataset of it


class _Shown(Settings):
    id: str = ""
    dataset: int = 0


class _Plane(Settings):
    x: AxisSettings | None = None
    y: AxisSettings | None = None
    compensated: bool = True
    matrix: NamedMatrix | None = None
    mode: ModeChoice | None = None


@dataclass(frozen=True)
class OldView:
    id: str
    saved: float
    state: Record
    shown: Dataset
    plane: _Plane
    gates: GateSet
    matrices: dict[Dataset, NamedMatrix]  # those that the user gave

    @property
    def axes(self) -> list[AxisSettings]:
        return [axis for axis in (self.plane.x, self.plane.y) if axis is not None]

    def as_version_2(self, experiment: str, sample: str, panel: str | None) -> Record:
        """Its ids and display settings. `panel` is the `panel_key` of the sample that it had on show."""
        state, view, mode = self.state, _part(self.state, "view"), self.plane.mode
        plane, options = _part(view, "plane"), _part(state, "modes", "options")
        focus: Record = {"experiment": experiment, "sample": sample}
        modes = {**_part(state, "modes"), "options": {**options, "channels": None}}
        if panel is not None:
            modes["channels"] = {panel: options.get("channels")}
            focus |= {
                "channels": {panel: [axis.channel for axis in self.axes]},
                "population": _part(plane, "selection").get("population"),
                "mode": mode and ChosenMode(index=mode.index, digest=mode.digest),
                "zoom": plane.get("zoom"),
            }
        changed = {"focus": focus, "modes": modes, "smoothing": _part(view, "smoothing"), "contours": view}
        sections: Record = {
            name: _salvaged(type(default), changed.get(name) or _part(state, name))
            for name, default in TabView()
        }
        return {**TabView(**sections).model_dump(mode="json"), "learn": _part(state, "learn")}


def old_views(workspace: Path) -> list[OldView]:
    """The latest first. A view that is damaged stays on the disk as it is, and is passed over."""
    views = []
    for path in workspace.glob("views/*.json"):
        with suppress(FileNotFoundError, DamagedRecordError, FlowvizError):  # the last: a later version
            views.append(
                _old_view(path.stem, path.stat().st_mtime, _part(read_versioned(path, 1)[1], "state"))
            )
    return sorted(views, key=lambda view: (view.saved, view.id), reverse=True)


def _old_view(view_id: str, saved: float, state: Record) -> OldView:
    sample, plane = (
        _salvaged(_Shown, _part(state, "sample")),
        _salvaged(_Plane, _part(state, "view", "plane")),
    )
    gates = _salvaged(Selection, _part(state, "view", "plane", "selection")).gates
    shown, matrices = (sample.id, max(sample.dataset, 0)), {}
    for key, fields in _part(state, "matrices").items():
        file, _, dataset = key.rpartition("/")
        if dataset.isdecimal() and (matrix := _salvaged(_Plane, {"matrix": fields}).matrix):
            matrices[file, int(dataset)] = matrix
    if plane.matrix is not None:
        matrices[shown] = plane.matrix
    return OldView(view_id, saved, state, shown, plane, gates, matrices)


def _part(record: Any, *path: str) -> Record:
    for key in path:
        record = record.get(key) if isinstance(record, dict) else None
    return record if isinstance(record, dict) else {}


def _salvaged(model: type[S], given: Mapping[str, Any]) -> S:
    """With the default for each field that is not usable, so that one mistyped number costs nothing else."""
    usable = {}
    for name in model.model_fields.keys() & given.keys():
        with suppress(FlowvizError):
            usable[name] = getattr(model.parse({name: given[name]}), name)
    return model.parse(usable)
