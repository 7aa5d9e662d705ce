"""One revision's samples seen side by side: their short names, their panels, and which are alike."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import cached_property

from flowviz.cytometry.sample import Sample
from flowviz.errors import FlowvizError
from flowviz.experiment.document import Document, SampleEntry
from flowviz.experiment.names import short_names
from flowviz.experiment.panels import Standing, setup_of, standings
from flowviz.experiment.peers import LOOKED_AT, Peers
from flowviz.experiment.survey import Survey


class Roster:
    """Made by `Experiment.roster`."""

    def __init__(self, document: Document, survey: Survey) -> None:
        self.document, self.survey = document, survey
        self._alike: dict[object, dict[Hashable, list[SampleEntry]]] = {}

    @cached_property
    def short_names(self) -> dict[str, str]:
        """By id."""
        names = tuple((entry.id, entry.name) for entry in self.document.samples)
        return self.survey.decided(
            ("names", names), lambda: dict(zip(dict(names), short_names([n for _, n in names]), strict=True))
        )

    @cached_property
    def markers(self) -> dict[str, str]:
        """Those that the user named, by the channel's name."""
        return {str(line.axis.channel): line.marker for line in self.document.panel if line.marker}

    def standing(self, entry: SampleEntry) -> Standing:
        """With no differences, once the user has accepted them."""
        standing = self._standings.get(entry.id, Standing())
        return Standing(standing.peers) if entry.differences_accepted else standing

    def found_differences(self, entry: SampleEntry) -> str:
        """How its labels or detectors differ from the rest, whether or not that was accepted."""
        return self._standings.get(entry.id, Standing()).differences

    def sample(self, entry: SampleEntry) -> Sample:
        """Under the panel's markers. A label that differs from the rest stays until it is accepted."""
        usual = dict(self._standings.get(entry.id, Standing()).labelled_otherwise)
        if entry.differences_accepted:
            markers = usual | self.markers
        else:
            markers = {name: marker for name, marker in self.markers.items() if name not in usual}
        return self.survey.sample(entry).with_markers(markers)

    def peers(self, entry: SampleEntry) -> Peers | None:
        """None for a tube that is the only one of its panel."""
        ids = self.standing(entry).peers
        if len(ids) < 2:
            return None
        count = min(len(ids), LOOKED_AT)
        chosen = [self._entries[ids[n * (len(ids) - 1) // (count - 1)]] for n in range(count)]
        looks = tuple((each, self.document.compensation(each.compensation)) for each in chosen)
        return Peers(self.survey, looks, self.markers)

    def alike(self, entry: SampleEntry, question: Callable[[Sample], Hashable]) -> list[SampleEntry]:
        """The samples, this one included, whose files give the same answer to `question`."""
        if question not in self._alike:
            groups = self._alike.setdefault(question, {})
            for each in self.document.samples:
                with suppress(FlowvizError):
                    groups.setdefault(self.survey.about(each, question), []).append(each)
        return self._alike[question].get(self.survey.about(entry, question), [])

    @cached_property
    def _entries(self) -> dict[str, SampleEntry]:
        return {entry.id: entry for entry in self.document.samples}

    @cached_property
    def _standings(self) -> dict[str, Standing]:
        def compare() -> dict[str, Standing]:
            setups = {}
            for entry in self.document.samples:
                with suppress(FlowvizError):  # whoever asks for that tube is told why
                    setups[entry.id] = self.survey.about(entry, setup_of)
            return standings(setups)

        files = tuple((entry.id, entry.file, entry.dataset) for entry in self.document.samples)
        return self.survey.decided(("standings", files), compare)
