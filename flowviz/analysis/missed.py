"""A plane's real peaks, found once for all its maps."""

from flowviz.analysis.cache import cached
from flowviz.analysis.projection import project
from flowviz.analysis.settings import Plane
from flowviz.cytometry.sample import Sample
from flowviz.density.peaks.finding import Peak, peaks_in


def peaks_on(sample: Sample, plane: Plane) -> tuple[Peak, ...]:
    return _peaks(sample, plane.essential())


@cached
def _peaks(sample: Sample, plane: Plane) -> tuple[Peak, ...]:
    return peaks_in(project(sample, plane).binned)
