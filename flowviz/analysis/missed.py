"""A plane's real populations, found once for all its maps."""

from flowviz.analysis.cache import cached
from flowviz.analysis.projection import project
from flowviz.analysis.settings import Plane
from flowviz.cytometry.sample import Sample
from flowviz.density.peaks.missed import Peak, find_populations


def populations_on(sample: Sample, plane: Plane) -> tuple[Peak, ...]:
    return _populations(sample, plane.essential())


@cached
def _populations(sample: Sample, plane: Plane) -> tuple[Peak, ...]:
    return find_populations(project(sample, plane).binned)
