"""A sample's modes with their phenotypes, as the library gives them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from flowviz.analysis.modes import Summary, channels_of, search_modes
from flowviz.analysis.populations import path_name
from flowviz.analysis.settings import ModeSearch, Selection
from flowviz.cytometry.inline import inline_table
from flowviz.cytometry.sample import Sample
from flowviz.density.modes import Mode, Modes
from flowviz.density.modes.options import Progress
from flowviz.experiment import Tube
from flowviz.experiment.lookup import population_named
from flowviz.figures.modes import headline, share_text, spreadsheet_rows

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, eq=False)
class SampleMode(Mode):
    """Its `location` is in original units, with a value for each of the markers searched."""

    phenotype: str
    medians: dict[str, float]  # in original units, by marker


@dataclass(frozen=True, eq=False)
class SampleModes(Modes):
    """Its `labels` has a value for every event of the sample, and −1 for those outside the population."""

    summary: Summary
    sample: str
    population: str

    def __repr__(self) -> str:
        lines = (
            f"{n + 1:3}  {share_text(mode.count, self.summary):>7}  {self.summary.phenotype(n)}"
            for n, mode in enumerate(self)
        )
        return "\n".join([headline(self.summary), *lines])

    def _repr_html_(self) -> str:
        return inline_table(headline(self.summary), self.to_frame())

    @property
    def markers(self) -> tuple[str, ...]:
        """The channels that were searched, in the order of each mode's `location`."""
        return self.summary.markers

    def to_frame(self) -> "DataFrame":
        """The Modes page's table: a row for each mode, and one for the background."""
        import pandas as pd

        return pd.DataFrame(spreadsheet_rows(self.sample, self.population, self.summary))


def sample_modes(
    source: Sample | Tube,
    channels: Sequence[str | int] | None,
    population: str | None,
    options: Mapping[str, object],
    progress: Progress | None,
) -> SampleModes:
    """See `flowviz.find_modes`."""
    tube = source if isinstance(source, Tube) else Tube(source, source.name)
    within = Selection(gates=tube.gates, population=population_named(tube.gates, population))
    keys = [channels] if isinstance(channels, str) else channels
    chosen = None if keys is None else tuple(tube.with_dyes.channel(key).index for key in keys)
    search = ModeSearch.parse({"channels": chosen, **options})
    search = search.but(within=within.essential(), compensation=tube.compensation)
    found = search_modes(tube.sample, search, progress or (lambda _: None))
    summary, searched = found.summary, channels_of(tube.sample, search)
    modes = tuple(
        SampleMode(
            np.array([mode.place[channel.index] for channel in searched], float),
            mode.count,
            mode.count / summary.n_events,
            mode.stability,
            summary.phenotype(index),
            dict(zip(summary.markers, mode.medians, strict=True)),
        )
        for index, mode in enumerate(summary.modes)
    )
    return SampleModes(
        modes,
        found.labels.astype(np.int32),
        search.bins or 0,
        summary.bins.total_bins,
        summary.bins.occupied_bins,
        summary,
        tube.name,
        path_name(tube.gates, within.population),
    )
