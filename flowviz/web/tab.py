"""What a callback knows of the tab that called it: its view, and the workspace and experiment behind that."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from flowviz.analysis.settings import ModeChoice, ModeOptions, Plane, View
from flowviz.cytometry.sample import Sample
from flowviz.errors import FlowvizError
from flowviz.experiment.document import Document
from flowviz.experiment.experiment import Edit, Experiment
from flowviz.experiment.tube import Tube
from flowviz.web import access
from flowviz.web.mode_search import Search
from flowviz.web.sections import COMPARE, CONTOURS, FOCUS, GATING, MODES, REVISION, SESSION, SMOOTHING, Gating
from flowviz.web.storage.experiments import Experiments
from flowviz.web.view import ChannelKey, ChosenMode, Focus, panel_key
from flowviz.web.wiring.sections import Changes, S, Section
from flowviz.web.workspace import Workspace


@dataclass(frozen=True)
class Tab:
    """It lasts for one callback. `tube` and what is built on it are from the revision when first read."""

    stores: Mapping[str, Any]  # each section's data, by its id
    allowed: Workspace | None = None  # for a job, which has no request to tell who is asking

    def read(self, section: Section[S]) -> S:
        return section.model.parse(self.stores.get(section.id) or {})

    def after(self, changes: Changes) -> "Tab":
        """The tab as it will be once the browser has applied these changes."""
        stores = dict(self.stores)
        for location, value in changes.items:
            stores = _with_value(stores, location, value)
        return Tab(stores, self.allowed)

    @cached_property
    def workspace(self) -> Workspace:
        return self.allowed or access.workspace_named(self.read(SESSION).workspace)

    @cached_property
    def experiments(self) -> Experiments:
        return Experiments(self.workspace)

    @cached_property
    def focus(self) -> Focus:
        return self.read(FOCUS)

    @cached_property
    def experiment(self) -> Experiment:
        return self.experiments.open(self.focus.experiment)

    @property
    def document(self) -> Document:
        return self.experiment.document

    def edit(self, function: Edit, label: str) -> Document:
        return self.experiment.edit(function, label)

    @cached_property
    def tube(self) -> Tube:
        if not self.focus.sample:
            raise FlowvizError("This experiment has no samples yet. Drop FCS files anywhere on the page.")
        return self.experiment.tube(self.focus.sample)

    @property
    def sample(self) -> Sample:
        return self.tube.sample

    @cached_property
    def channels(self) -> tuple[ChannelKey, ChannelKey]:
        """X and Y: those last chosen for this kind of tube, or else the pair that suits it."""
        chosen = self.focus.channels.get(panel_key(self.sample))
        dyes = {dye for entry in self.document.matrices.values() for dye in entry.matrix.dyes}
        gone = dyes - {channel.name for channel in self.tube.with_dyes.channels}  # with their matrix
        return chosen if chosen and gone.isdisjoint(chosen) else self.tube.default_channels

    def show_channels(self, x: ChannelKey, y: ChannelKey) -> Changes:
        return FOCUS["channels"][panel_key(self.sample)].set((x, y))

    @cached_property
    def search(self) -> Search:
        entry = self.document.sample(self.tube.id)
        plane = self.tube.plane(*self.channels, self.focus.population).but(zoom=self.focus.zoom)
        return Search(self.workspace, entry, self.sample, plane, self.read(MODES))

    @cached_property
    def plane(self) -> Plane:
        return self.search.plane.but(mode=self.search.choice(self.focus.mode))

    @cached_property
    def view(self) -> View:
        return View(plane=self.plane, smoothing=self.read(SMOOTHING), **dict(self.read(CONTOURS)))

    def show_mode(self, choice: ModeChoice | None) -> Changes:
        """The search that found a saved mode, and the mode itself for as long as that search finds it."""
        if choice is None:
            return FOCUS.set(mode=None)
        options = ModeOptions(**{name: getattr(choice.search, name) for name in ModeOptions.model_fields})
        channels = {
            key: each for key, each in self.read(MODES).channels.items() if key != panel_key(self.sample)
        }
        channels |= {panel_key(self.sample): options.channels} if options.channels else {}
        chosen = ChosenMode(index=choice.index, digest=choice.digest)
        return FOCUS.set(mode=chosen) | MODES.set(options=options.but(channels=None), channels=channels)

    @cached_property
    def compared_ids(self) -> tuple[str, ...]:
        ticked = self.read(COMPARE).ticked
        return tuple(entry.id for entry in self.document.samples if ticked is None or entry.id in ticked)

    def compared_tubes(self) -> list[Tube]:
        return [self.experiment.tube(sample_id) for sample_id in self.compared_ids]

    def catch_up(self) -> Changes:
        """What brings the view into line with the experiment, which this tab or another may have changed."""
        if self.experiments.revision(self.focus.experiment) is None:
            opened = self.open_experiment(self.experiments.ids()[0])
            return opened | self.after(opened).catch_up()
        document, focus, changes = self.document, self.focus, Changes()
        samples = [entry.id for entry in document.samples] or [""]
        if focus.sample not in samples:
            changes |= FOCUS.set(sample=samples[0], zoom=None, mode=None)
        if focus.population is not None and focus.population not in document.gates:
            changes |= FOCUS.set(population=None, mode=None)
        if (selected := self.read(GATING).selected) is not None and selected not in document.gates:
            changes |= GATING.set(selected=None)
        if document.revision != self.read(REVISION).number:
            changes |= REVISION.set(number=document.revision)
        return changes

    def open_experiment(self, experiment_id: str) -> Changes:
        focus = Focus(experiment=experiment_id, channels=self.focus.channels)
        return FOCUS.replace(focus) | GATING.replace(Gating()) | COMPARE.set(ticked=None)

    def open_sample(self, sample_id: str) -> Changes:
        """Tubes of one panel keep the axes and the population. Any other shows all its events."""
        opened = FOCUS.set(sample=sample_id, zoom=None, mode=None)
        tube = self.after(opened).tube
        with suppress(FlowvizError):  # the sample on show may be gone
            opened |= self.show_channels(*self.channels)
        if self.focus.population is not None and tube.count(self.focus.population).events is None:
            opened |= FOCUS.set(population=None)
        return opened

    def refresh(self) -> Changes:
        return REVISION.set(refreshes=self.read(REVISION).refreshes + 1)


def _with_value(holder: Any, location: tuple[str | int, ...], value: object) -> Any:
    if not location:
        return value
    key, *rest = location
    if isinstance(holder, list) and isinstance(key, int):
        return [*holder[:key], _with_value(holder[key], tuple(rest), value), *holder[key + 1 :]]
    return {**(holder or {}), key: _with_value((holder or {}).get(key), tuple(rest), value)}
