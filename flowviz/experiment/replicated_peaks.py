"""A tube's replicates, and which of them have a peak where it has one."""

from dataclasses import dataclass, field

from flowviz.analysis.bumps import has_peak_like
from flowviz.analysis.projection import project
from flowviz.analysis.settings import Plane
from flowviz.density.peaks.finding import Peak
from flowviz.errors import FlowvizError
from flowviz.experiment.document import Document, SampleEntry
from flowviz.experiment.experiment import Experiment
from flowviz.experiment.suggestions import REPLICATE
from flowviz.experiment.tube import Tube

MOST_READ = 12  # tubes, so that the answer comes while the user waits


@dataclass(frozen=True)
class Replication:
    """The lists hold tubes' short names."""

    shared: dict[str, str]  # the conditions that make them replicates
    n_replicates: int
    seen: list[str] = field(default_factory=list)
    unseen: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)  # such as those that lack a channel


def replicates_of(document: Document, sample_id: str) -> tuple[dict[str, str], list[SampleEntry]]:
    """A tube's conditions, less those such as "Donor" or "Well", and the other tubes that share them.

    A compensation control, or a tube with no conditions, is no replicate of anything.
    """

    def defining(entry: SampleEntry) -> dict[str, str] | None:
        if entry.is_control or not any(entry.conditions.values()):
            return None
        return {
            name: value for name, value in entry.conditions.items() if value and not REPLICATE.search(name)
        }

    shared = defining(document.sample(sample_id))
    if shared is None:
        return {}, []
    return shared, [each for each in document.samples if each.id != sample_id and defining(each) == shared]


def replication(experiment: Experiment, tube: Tube, plane: Plane, peak: Peak) -> Replication:
    """Looks for a `peak` of a `tube`'s `plane` in its replicates, each under its own gates and matrix."""
    shared, entries = replicates_of(experiment.document, tube.id)
    found, grid = Replication(shared, len(entries)), project(tube.sample, plane).binned.grid
    for entry in entries[:MOST_READ]:
        try:
            other = experiment.tube(entry.id)
            seen = has_peak_like(other.sample, other.on(plane), peak, grid)
        except FlowvizError:
            found.unread.append(entry.name)
        else:
            (found.seen if seen else found.unseen).append(other.short_name)
    return found
